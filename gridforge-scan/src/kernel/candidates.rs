//! The SIMD half of a batch query.
//!
//! [`Candidates::gather`] copies the lanes near a patch into dense arrays, without holes.
//! [`Candidates::neighbors`] then tests each subject of the patch against those arrays, which stay
//! in the L1 cache.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8, mask32x8, u32x8};
use glam::Vec3;
use gridforge_core::Aabb;

use super::search::{STRIDE, Sink};
use super::{DistanceTest, LANES, LaneBlock, Limit, Search, SimdLevel, Target};
use crate::rows::{Lane, Lanes};

/// An occupant whose neighbours are wanted.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Subject {
    pub position: Vec3,
    pub lane: Lane,
    pub ordinal: u32,
}

/// Copies of the lanes that some subject of a patch may reach.
///
/// All arrays have the same length. The first `len` items are candidates, and the next eight are
/// sentinels whose x is NaN, so the last SIMD block needs no mask.
#[derive(Debug, Default)]
pub(crate) struct Candidates {
    axes: [Vec<f32>; 3],
    /// Filled in only if the distance test reads radii.
    radii: Vec<f32>,
    ordinals: Vec<u32>,
    lanes: Vec<Lane>,
    len: usize,
    /// Whether everyone has the same y. If so, the y array is stale and must be ignored.
    is_flat: bool,
}

/// The arrays while they are being filled, cut to one length so that one bounds check serves all.
struct Packer<'a> {
    axes: [&'a mut [f32]; 3],
    radii: &'a mut [f32],
    ordinals: &'a mut [u32],
    lanes: &'a mut [Lane],
    len: usize,
    keeps_heights: bool,
    keeps_radii: bool,
}

impl Sink for Packer<'_> {
    #[inline(always)]
    fn is_full(&self) -> bool {
        self.len + STRIDE + LANES > self.lanes.len()
    }

    #[inline(always)]
    fn add<S: Simd>(
        &mut self,
        _: S,
        _: Lane,
        block: LaneBlock<S>,
        accepted: mask32x8<S>,
        in_run: u8,
    ) {
        let next = self.len..self.len + LANES;
        let [x, y, z] = block.axes;
        block.lanes.compress(accepted).store_slice(&mut self.lanes[next.clone()]);
        block.ordinals.compress(accepted).store_slice(&mut self.ordinals[next.clone()]);
        x.compress(accepted).store_slice(&mut self.axes[0][next.clone()]);
        z.compress(accepted).store_slice(&mut self.axes[2][next.clone()]);
        if self.keeps_heights {
            y.compress(accepted).store_slice(&mut self.axes[1][next.clone()]);
        }
        if self.keeps_radii {
            block.radii.compress(accepted).store_slice(&mut self.radii[next]);
        }
        self.len += (accepted.to_bitmask() as u8 & in_run).count_ones() as usize;
    }
}

impl Candidates {
    /// Empties the list, for copies of `lanes`.
    pub fn clear(&mut self, lanes: &Lanes) {
        self.len = 0;
        self.is_flat = lanes.flat_y().is_some();
        self.reserve(LANES);
        self.write_sentinels();
    }

    /// Appends the lanes of a search that `test` accepts, in order.
    pub fn gather<L: Limit>(&mut self, mut search: Search, test: DistanceTest<Aabb, L>) {
        while !search.is_done() {
            self.reserve(self.len + STRIDE + LANES);
            search.list_runs();
            self.len = dispatch!(search.store.simd.0, simd => {
                let mut packer = self.packer(L::READS_RADII);
                search.run(simd, test, &mut packer);
                packer.len
            });
        }
        self.write_sentinels();
    }

    /// Appends one lane. Its radius is stored without the sign that marks a large body.
    pub fn push(&mut self, lanes: &Lanes, lane: Lane) {
        self.reserve(self.len + 2 * LANES);
        let at = self.len;
        for (axis, value) in self.axes.iter_mut().zip(lanes.position(lane).to_array()) {
            axis[at] = value;
        }
        self.radii[at] = lanes.radius(lane);
        self.ordinals[at] = lanes.ordinal(lane) as u32;
        self.lanes[at] = lane;
        self.len += 1;
        self.write_sentinels();
    }

    #[inline]
    pub fn ordinals(&self) -> &[u32] {
        &self.ordinals[..self.len]
    }

    /// Drops the candidates whose lanes `keep` refuses.
    pub fn retain(&mut self, keep: impl Fn(Lane) -> bool) {
        let mut kept = 0;
        for at in 0..self.len {
            for array in self.axes.iter_mut().chain([&mut self.radii]) {
                array[kept] = array[at];
            }
            self.ordinals[kept] = self.ordinals[at];
            self.lanes[kept] = self.lanes[at];
            kept += usize::from(keep(self.lanes[at]));
        }
        self.len = kept;
        self.write_sentinels();
    }

    /// For each subject, lists the lanes of the other candidates that its `test` accepts.
    ///
    /// `ONLY_AHEAD` finds each pair once: it keeps only candidates with a greater z, or the same z
    /// and a higher ordinal.
    ///
    /// The lists are concatenated in `found`, which grows to fit. `ends[i]` is set to the end of
    /// subject `i`'s list.
    pub fn neighbors<const ONLY_AHEAD: bool, T: Target, L: Limit>(
        &self,
        level: SimdLevel,
        subjects: &[Subject],
        test: impl Fn(Subject) -> DistanceTest<T, L>,
        found: &mut Vec<Lane>,
        ends: &mut [usize],
    ) {
        let capacity = subjects.len() * self.len + LANES;
        if found.len() < capacity {
            found.resize((2 * capacity).next_power_of_two(), 0);
        }
        dispatch!(level.0, simd => {
            if self.is_flat {
                self.list::<_, ONLY_AHEAD, true, T, L>(simd, subjects, test, found, ends);
            } else {
                self.list::<_, ONLY_AHEAD, false, T, L>(simd, subjects, test, found, ends);
            }
        });
    }

    // Unoptimised, all the copies would exceed the locals that a WebAssembly function may have.
    #[cfg_attr(not(all(target_family = "wasm", debug_assertions)), inline(always))]
    fn list<S: Simd, const ONLY_AHEAD: bool, const IS_FLAT: bool, T: Target, L: Limit>(
        &self,
        simd: S,
        subjects: &[Subject],
        test: impl Fn(Subject) -> DistanceTest<T, L>,
        found: &mut [Lane],
        ends: &mut [usize],
    ) {
        let count = self.len.div_ceil(LANES);
        let xs = &self.axes[0].as_chunks().0[..count];
        let ys = &self.axes[1].as_chunks().0[..count];
        let zs = &self.axes[2].as_chunks().0[..count];
        let radii = &self.radii.as_chunks().0[..count];
        let ordinals = &self.ordinals.as_chunks().0[..count];
        let lanes = &self.lanes.as_chunks().0[..count];
        let mut len = 0;
        for (&subject, end) in subjects.iter().zip(ends) {
            let test = test(subject);
            for nth in 0..count {
                let axes = [
                    f32x8::load_array_ref(simd, &xs[nth]),
                    f32x8::load_array_ref(simd, &ys[nth]),
                    f32x8::load_array_ref(simd, &zs[nth]),
                ];
                let radii = f32x8::load_array_ref(simd, &radii[nth]);
                let ordinals = u32x8::load_array_ref(simd, &ordinals[nth]);
                let lanes = u32x8::load_array_ref(simd, &lanes[nth]);
                let is_wanted = if ONLY_AHEAD {
                    let own = subject.position.z;
                    axes[2].simd_gt(own) | axes[2].simd_eq(own) & ordinals.simd_gt(subject.ordinal)
                } else {
                    !lanes.simd_eq(subject.lane)
                };
                let accepted = is_wanted
                    & if IS_FLAT {
                        test.accepts_flat(simd, axes, radii)
                    } else {
                        test.accepts(simd, axes, radii)
                    };
                // The cast through `u32` proves that `at + LANES` cannot overflow, which saves a
                // bounds check.
                let at = len as u32 as usize;
                debug_assert_eq!(at, len);
                lanes.compress(accepted).store_slice(&mut found[at..at + LANES]);
                len += accepted.to_bitmask().count_ones() as usize;
            }
            *end = len;
        }
    }

    #[inline]
    fn reserve(&mut self, capacity: usize) {
        if self.lanes.len() < capacity {
            let capacity = (2 * capacity).next_power_of_two().max(256);
            self.axes
                .iter_mut()
                .chain([&mut self.radii])
                .for_each(|array| array.resize(capacity, 0.0));
            self.ordinals.resize(capacity, 0);
            self.lanes.resize(capacity, 0);
        }
    }

    #[inline(always)]
    fn packer(&mut self, keeps_radii: bool) -> Packer<'_> {
        let Self { axes: [x, y, z], radii, ordinals, lanes, len, is_flat } = self;
        let capacity = lanes.len();
        Packer {
            axes: [&mut x[..capacity], &mut y[..capacity], &mut z[..capacity]],
            radii: &mut radii[..capacity],
            ordinals: &mut ordinals[..capacity],
            lanes,
            len: *len,
            keeps_heights: !*is_flat,
            keeps_radii,
        }
    }

    #[inline]
    fn write_sentinels(&mut self) {
        self.axes[0][self.len..self.len + LANES].fill(f32::NAN);
    }
}
