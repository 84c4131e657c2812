//! The kernel for many queries over the same few blocks.
//!
//! It pays to pack those first. [`Candidates::gather`] copies the lanes that are in range of any of
//! the queries into blocks with no holes, and [`Candidates::neighbors`] tests each query against those.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8, mask32x8, u32x8};
use glam::Vec3;
use gridforge_core::Aabb;

use super::{Block, LANES, Probe, SimdLevel, lanes_of};

/// An occupant whose neighbours are wanted.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Subject {
    pub position: Vec3,
    pub lane: u32,
    pub ordinal: u32,
}

/// Packed copies of some lanes. The columns are equally long, and run on past `len` with a block
/// whose x is NaN.
#[derive(Debug, Default)]
pub(crate) struct Candidates {
    axes: [Vec<f32>; 3],
    ordinals: Vec<u32>,
    lanes: Vec<u32>,
    len: usize,
    /// Whether they, and all that they were gathered for, have the same y.
    is_level: bool,
}

/// Eight candidates.
#[derive(Clone, Copy)]
struct Eight<'a> {
    axes: [&'a [f32; LANES]; 3],
    ordinals: &'a [u32; LANES],
    lanes: Lanes<'a>,
}

#[derive(Clone, Copy)]
enum Lanes<'a> {
    OfBlock(u32),
    Listed(&'a [u32; LANES]),
}

impl Lanes<'_> {
    #[inline(always)]
    fn load<S: Simd>(self, simd: S) -> u32x8<S> {
        match self {
            Self::OfBlock(block) => lanes_of(simd, block),
            Self::Listed(lanes) => u32x8::load_array_ref(simd, lanes),
        }
    }
}

impl Candidates {
    /// Replaces the candidates with the lanes that `probe` accepts in the blocks `listed`, in order.
    pub fn gather(
        &mut self,
        level: SimdLevel,
        probe: Probe<Aabb>,
        blocks: &[Block],
        listed: &[u32],
    ) {
        let eight = |&nth: &u32| {
            let block = &blocks[nth as usize];
            Eight { axes: block.axes(), ordinals: &block.owners, lanes: Lanes::OfBlock(nth) }
        };
        self.pack(level, probe, listed.iter().map(eight));
    }

    /// Replaces the candidates with those of `whole` that `probe` accepts, in order.
    pub fn gather_from(&mut self, level: SimdLevel, probe: Probe<Aabb>, whole: &Self) {
        self.pack(level, probe, whole.eights());
    }

    /// Drops the candidates whose lanes `keep` refuses.
    pub fn retain(&mut self, keep: impl Fn(u32) -> bool) {
        let mut kept = 0;
        for at in 0..self.len {
            self.axes.iter_mut().for_each(|axis| axis[kept] = axis[at]);
            (self.ordinals[kept], self.lanes[kept]) = (self.ordinals[at], self.lanes[at]);
            kept += usize::from(keep(self.lanes[at]));
        }
        self.len = kept;
        self.axes[0][kept..kept + LANES].fill(f32::NAN);
    }

    #[inline(always)]
    fn eights(&self) -> impl ExactSizeIterator<Item = Eight<'_>> + Clone {
        let (count, [x, y, z]) = (self.len.div_ceil(LANES), &self.axes);
        let (x, y, z) = (first(x, count), first(y, count), first(z, count));
        let (ordinals, lanes) = (first(&self.ordinals, count), first(&self.lanes, count));
        (0..count).map(move |nth| Eight {
            axes: [&x[nth], &y[nth], &z[nth]],
            ordinals: &ordinals[nth],
            lanes: Lanes::Listed(&lanes[nth]),
        })
    }

    #[inline(always)]
    fn pack<'a>(
        &mut self,
        level: SimdLevel,
        probe: Probe<Aabb>,
        source: impl ExactSizeIterator<Item = Eight<'a>>,
    ) {
        let room = (source.len() + 1) * LANES;
        if self.lanes.len() < room {
            let room = room.next_power_of_two();
            self.axes.iter_mut().for_each(|axis| axis.resize(room, 0.0));
            self.ordinals.resize(room, 0);
            self.lanes.resize(room, 0);
        }
        let Self { axes: [x, y, z], ordinals, lanes, .. } = self;
        (self.len, self.is_level) = dispatch!(level.0, simd => {
            // Cut to one length, so that one bounds check serves them all.
            let (probe, x, y, z) = (probe, &mut x[..room], &mut y[..room], &mut z[..room]);
            let (ordinals, lanes, mut len) = (&mut ordinals[..room], &mut lanes[..room], 0);
            let (last, mut is_uneven) = (room - LANES, mask32x8::splat(simd, false));
            for eight in source {
                assert!(len <= last);
                let (accepted, next) = (probe.accepts(simd, eight.axes), len..len + LANES);
                is_uneven |= accepted & !f32x8::load_array_ref(simd, eight.axes[1]).simd_eq(probe.target.min.y);
                f32x8::load_array_ref(simd, eight.axes[0]).compress(accepted).store_slice(&mut x[next.clone()]);
                f32x8::load_array_ref(simd, eight.axes[1]).compress(accepted).store_slice(&mut y[next.clone()]);
                f32x8::load_array_ref(simd, eight.axes[2]).compress(accepted).store_slice(&mut z[next.clone()]);
                u32x8::load_array_ref(simd, eight.ordinals).compress(accepted).store_slice(&mut ordinals[next.clone()]);
                eight.lanes.load(simd).compress(accepted).store_slice(&mut lanes[next]);
                len += accepted.to_bitmask().count_ones() as usize;
            }
            x[len..len + LANES].fill(f32::NAN);
            (len, probe.target.min.y == probe.target.max.y && !is_uneven.any_true())
        });
    }

    /// For each subject, lists the lanes of the other candidates within `limit` of it. With
    /// `ONLY_AHEAD`, only those further along z, or as far and with a higher ordinal.
    ///
    /// The lists follow one another in `found`, which grows to fit, and `ends` gets where each ends.
    pub fn neighbors<const ONLY_AHEAD: bool>(
        &self,
        level: SimdLevel,
        subjects: &[Subject],
        limit: f32,
        found: &mut Vec<u32>,
        ends: &mut [usize],
    ) {
        let room = subjects.len() * self.len + LANES;
        if found.len() < room {
            found.resize(room.next_power_of_two(), 0);
        }
        if self.is_level {
            self.list::<ONLY_AHEAD, true>(level, subjects, limit, found, ends);
        } else {
            self.list::<ONLY_AHEAD, false>(level, subjects, limit, found, ends);
        }
    }

    #[inline]
    fn list<const ONLY_AHEAD: bool, const IS_LEVEL: bool>(
        &self,
        level: SimdLevel,
        subjects: &[Subject],
        limit: f32,
        found: &mut [u32],
        ends: &mut [usize],
    ) {
        dispatch!(level.0, simd => {
            let (found, eights, limit, mut len) = (found, self.eights(), limit, 0);
            let last = found.len().checked_sub(LANES).expect("there is room");
            for (&subject, end) in subjects.iter().zip(ends) {
                let probe = Probe { target: subject.position, limit };
                for eight in eights.clone() {
                    let lanes = eight.lanes.load(simd);
                    let is_wanted = if ONLY_AHEAD {
                        let z = f32x8::load_array_ref(simd, eight.axes[2]);
                        let is_later = u32x8::load_array_ref(simd, eight.ordinals).simd_gt(subject.ordinal);
                        z.simd_gt(subject.position.z) | z.simd_eq(subject.position.z) & is_later
                    } else {
                        !lanes.simd_eq(subject.lane)
                    };
                    let is_near = if IS_LEVEL { probe.accepts_level(simd, eight.axes) } else { probe.accepts(simd, eight.axes) };
                    let accepted = is_near & is_wanted;
                    // One comparison, where the slice's own check would make two.
                    assert!(len <= last);
                    lanes.compress(accepted).store_slice(&mut found[len..][..LANES]);
                    len += accepted.to_bitmask().count_ones() as usize;
                }
                *end = len;
            }
        });
    }
}

#[inline(always)]
fn first<T>(values: &[T], count: usize) -> &[[T; LANES]] {
    &values.as_chunks().0[..count]
}
