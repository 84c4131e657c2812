use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8, u32x8};
use glam::Vec3;
use gridforge_core::Aabb;

use super::{Blocks, Field, LANES, Lane, Limit, Probe, SimdLevel, Target};

/// An occupant whose neighbours are wanted.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Subject {
    pub position: Vec3,
    pub lane: Lane,
    pub ordinal: u32,
}

/// Packed copies of some lanes. The columns are equally long, and run on past `len` with eight whose
/// x is NaN.
#[derive(Debug, Default)]
pub(crate) struct Candidates {
    axes: [Vec<f32>; 3],
    /// Filled in only by the probes that read it.
    radii: Vec<f32>,
    ordinals: Vec<u32>,
    lanes: Vec<Lane>,
    len: usize,
    /// Whether every home has the same y. That column is then left as it was.
    level: Option<f32>,
}

/// Eight candidates.
#[derive(Clone, Copy)]
struct Eight<S: Simd> {
    axes: [f32x8<S>; 3],
    radii: f32x8<S>,
    ordinals: u32x8<S>,
    lanes: u32x8<S>,
}

/// The columns while they are being filled, cut to one length so that one bounds check serves all.
struct Packer<'a> {
    axes: [&'a mut [f32]; 3],
    radii: &'a mut [f32],
    ordinals: &'a mut [u32],
    lanes: &'a mut [Lane],
    len: usize,
}

impl Packer<'_> {
    /// Adds those that `probe` accepts.
    #[inline(always)]
    fn add<S: Simd, L: Limit>(
        &mut self,
        simd: S,
        probe: Probe<impl Target, L>,
        eight: Eight<S>,
        is_level: bool,
    ) {
        let accepted = probe.accepts(simd, eight.axes, eight.radii);
        let next = self.len..self.len + LANES;
        if L::READS_RADII {
            eight.radii.compress(accepted).store_slice(&mut self.radii[next.clone()]);
        }
        eight.lanes.compress(accepted).store_slice(&mut self.lanes[next.clone()]);
        eight.ordinals.compress(accepted).store_slice(&mut self.ordinals[next.clone()]);
        eight.axes[0].compress(accepted).store_slice(&mut self.axes[0][next.clone()]);
        eight.axes[2].compress(accepted).store_slice(&mut self.axes[2][next.clone()]);
        if !is_level {
            eight.axes[1].compress(accepted).store_slice(&mut self.axes[1][next]);
        }
        self.len += accepted.to_bitmask().count_ones() as usize;
    }
}

impl Candidates {
    /// Empties the list, for lanes of `blocks`.
    pub fn clear(&mut self, blocks: Blocks) {
        (self.len, self.level) = (0, blocks.is_level().then_some(blocks.level));
    }

    /// Adds the lanes that `probe` accepts in the blocks of `list`, in order.
    pub fn gather(
        &mut self,
        level: SimdLevel,
        probe: Probe<Aabb, impl Limit>,
        blocks: Blocks,
        list: &[Lane],
    ) {
        self.reserve(self.len + (list.len() + 1) * LANES);
        let height = self.level;
        self.len = dispatch!(level.0, simd => {
            let (mut packer, probe, blocks) = (self.packer(), probe, blocks);
            for &first in list {
                blocks.prefetch_ids(first);
                let block = blocks.block(first);
                let lanes = u32x8::load_array_ref(simd, &[0, 1, 2, 3, 4, 5, 6, 7]) + first;
                let (axes, ordinals) = (block.axes(simd, height), block.words(simd, Field::Owner));
                let eight = Eight { axes, radii: block.radii(simd), ordinals, lanes };
                packer.add(simd, probe, eight, height.is_some());
            }
            packer.len
        });
        self.close();
    }

    /// Adds one lane, with its true radius.
    pub fn push(&mut self, blocks: Blocks, lane: Lane) {
        self.reserve(self.len + 2 * LANES);
        let (at, position) = (self.len, blocks.position(lane));
        self.axes.iter_mut().zip(position.to_array()).for_each(|(axis, value)| axis[at] = value);
        (self.radii[at], self.ordinals[at], self.lanes[at]) =
            (blocks.radius(lane), blocks.owner(lane).bits(), lane);
        self.len += 1;
        self.close();
    }

    /// Replaces the candidates with those of `whole` that `probe` accepts, in order.
    pub fn gather_from(
        &mut self,
        level: SimdLevel,
        probe: Probe<impl Target, impl Limit>,
        whole: &Self,
    ) {
        (self.len, self.level) = (0, whole.level);
        self.reserve(whole.len + 2 * LANES);
        self.len = dispatch!(level.0, simd => {
            let (mut packer, columns) = (self.packer(), whole.columns());
            for nth in 0..columns.lanes.len() {
                packer.add(simd, probe, columns.eight(simd, nth, whole.level), whole.level.is_some());
            }
            packer.len
        });
        self.close();
    }

    #[inline]
    pub fn ordinals(&self) -> &[u32] {
        &self.ordinals[..self.len]
    }

    /// Drops the candidates whose lanes `keep` refuses.
    pub fn retain(&mut self, keep: impl Fn(Lane) -> bool) {
        let mut kept = 0;
        for at in 0..self.len {
            self.axes
                .iter_mut()
                .chain([&mut self.radii])
                .for_each(|column| column[kept] = column[at]);
            (self.ordinals[kept], self.lanes[kept]) = (self.ordinals[at], self.lanes[at]);
            kept += usize::from(keep(self.lanes[at]));
        }
        self.len = kept;
        self.close();
    }

    /// For each subject, lists the lanes of the other candidates that its `probe` accepts. With
    /// `ONLY_AHEAD`, only those further along z, or as far and with a higher ordinal.
    ///
    /// The lists follow one another in `found`, which grows to fit, and `ends` gets where each ends.
    pub fn neighbors<const ONLY_AHEAD: bool, T: Target, L: Limit>(
        &self,
        level: SimdLevel,
        subjects: &[Subject],
        probe: impl Fn(Subject) -> Probe<T, L>,
        found: &mut Vec<Lane>,
        ends: &mut [usize],
    ) {
        let room = subjects.len() * self.len + LANES;
        if found.len() < room {
            found.resize((2 * room).next_power_of_two(), 0);
        }
        dispatch!(level.0, simd => {
            if self.level.is_some() {
                self.list::<_, ONLY_AHEAD, true, T, L>(simd, subjects, probe, found, ends);
            } else {
                self.list::<_, ONLY_AHEAD, false, T, L>(simd, subjects, probe, found, ends);
            }
        });
    }

    #[inline(always)]
    fn list<S: Simd, const ONLY_AHEAD: bool, const IS_LEVEL: bool, T: Target, L: Limit>(
        &self,
        simd: S,
        subjects: &[Subject],
        probe: impl Fn(Subject) -> Probe<T, L>,
        found: &mut [Lane],
        ends: &mut [usize],
    ) {
        let (columns, mut len) = (self.columns(), 0);
        for (&subject, end) in subjects.iter().zip(ends) {
            let probe = probe(subject);
            for nth in 0..columns.lanes.len() {
                let Eight { axes, radii, ordinals, lanes } = columns.eight(simd, nth, None);
                let is_wanted = if ONLY_AHEAD {
                    let (z, own) = (axes[2], subject.position.z);
                    z.simd_gt(own) | z.simd_eq(own) & ordinals.simd_gt(subject.ordinal)
                } else {
                    !lanes.simd_eq(subject.lane)
                };
                let accepted = is_wanted
                    & if IS_LEVEL {
                        probe.accepts_level(simd, axes, radii)
                    } else {
                        probe.accepts(simd, axes, radii)
                    };
                // Through `u32`, the compiler knows that the end cannot overflow, and checks only once.
                let at = len as u32 as usize;
                debug_assert_eq!(at, len);
                lanes.compress(accepted).store_slice(&mut found[at..at + LANES]);
                len += accepted.to_bitmask().count_ones() as usize;
            }
            *end = len;
        }
    }

    #[inline]
    fn reserve(&mut self, room: usize) {
        if self.lanes.len() < room {
            let room = (2 * room).next_power_of_two().max(256);
            self.axes
                .iter_mut()
                .chain([&mut self.radii])
                .for_each(|column| column.resize(room, 0.0));
            self.ordinals.resize(room, 0);
            self.lanes.resize(room, 0);
        }
    }

    #[inline(always)]
    fn packer(&mut self) -> Packer<'_> {
        let Self { axes: [x, y, z], radii, ordinals, lanes, len, .. } = self;
        let room = lanes.len();
        Packer {
            axes: [&mut x[..room], &mut y[..room], &mut z[..room]],
            radii: &mut radii[..room],
            ordinals: &mut ordinals[..room],
            lanes,
            len: *len,
        }
    }

    #[inline]
    fn close(&mut self) {
        self.axes[0][self.len..self.len + LANES].fill(f32::NAN);
    }

    #[inline(always)]
    fn columns(&self) -> Columns<'_> {
        let (count, [x, y, z]) = (self.len.div_ceil(LANES), &self.axes);
        let axes = [first(x, count), first(y, count), first(z, count)];
        Columns {
            axes,
            radii: first(&self.radii, count),
            ordinals: first(&self.ordinals, count),
            lanes: first(&self.lanes, count),
        }
    }
}

/// The columns in eights, to read.
#[derive(Clone, Copy)]
struct Columns<'a> {
    axes: [&'a [[f32; LANES]]; 3],
    radii: &'a [[f32; LANES]],
    ordinals: &'a [[u32; LANES]],
    lanes: &'a [[Lane; LANES]],
}

impl Columns<'_> {
    #[inline(always)]
    fn eight<S: Simd>(self, simd: S, nth: usize, level: Option<f32>) -> Eight<S> {
        let [x, y, z] = self.axes;
        let y = match level {
            Some(level) => f32x8::splat(simd, level),
            None => f32x8::load_array_ref(simd, &y[nth]),
        };
        Eight {
            axes: [f32x8::load_array_ref(simd, &x[nth]), y, f32x8::load_array_ref(simd, &z[nth])],
            radii: f32x8::load_array_ref(simd, &self.radii[nth]),
            ordinals: u32x8::load_array_ref(simd, &self.ordinals[nth]),
            lanes: u32x8::load_array_ref(simd, &self.lanes[nth]),
        }
    }
}

#[inline(always)]
fn first<T>(values: &[T], count: usize) -> &[[T; LANES]] {
    &values.as_chunks().0[..count]
}
