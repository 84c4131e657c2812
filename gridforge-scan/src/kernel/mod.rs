//! The distance test, eight occupants at a time.
//!
//! Whether the next occupant is in range is a coin toss that the processor cannot predict, and a
//! wrong guess costs more than the arithmetic. So the kernel never branches on it:
//!
//! 1. It takes one [`Points`], which is eight positions stored axis by axis, and works out all
//!    eight squared distances at once.
//! 2. Comparing them with the limit gives a *mask*: a byte with a bit for each lane in range.
//! 3. The masks of consecutive blocks lie side by side, so the caller reads eight as one `u64`
//!    and visits its [`SetBits`]. That is one loop to mispredict for every 64 candidates.
//!
//! Unused lanes hold NaN, which is in range of nothing, so there is no tail to handle. Batch
//! queries go one step further, in [`crowd`].
//!
//! The code is written once, and `fearless_simd` compiles it for each instruction set and picks one
//! at run time. It uses the operations of `Vec3::distance_squared` in the same order, with no fused
//! multiply-add, so every level gives the same bits as scalar code.

mod compare;
mod crowd;
mod level;
mod prefetch;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8, mask32x8};
use glam::Vec3;
use gridforge_core::Aabb;

pub(crate) use compare::{count_smaller, equal_lanes};
pub(crate) use crowd::{Candidates, Crowd};
pub use level::SimdLevel;
pub(crate) use prefetch::prefetch;

/// How many occupants are tested at once.
pub(crate) const LANES: usize = 8;

/// Eight positions, axis by axis.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(32))]
pub(crate) struct Points([[f32; LANES]; 3]);

impl Points {
    pub const NOWHERE: Self = Self([[f32::NAN; LANES]; 3]);

    #[inline(always)]
    pub fn axes(&self) -> [&[f32; LANES]; 3] {
        [&self.0[0], &self.0[1], &self.0[2]]
    }

    #[inline]
    pub fn get(&self, lane: usize) -> Vec3 {
        Vec3::new(self.0[0][lane], self.0[1][lane], self.0[2][lane])
    }

    #[inline]
    pub fn set(&mut self, lane: usize, point: Vec3) {
        (self.0[0][lane], self.0[1][lane], self.0[2][lane]) = point.into();
    }
}

/// What distances are measured from.
pub(crate) trait Target: Copy {
    /// The target's closest coordinate to each of `values`, on one axis.
    fn closest<S: Simd>(&self, simd: S, axis: usize, values: f32x8<S>) -> f32x8<S>;
}

impl Target for Vec3 {
    #[inline(always)]
    fn closest<S: Simd>(&self, simd: S, axis: usize, _: f32x8<S>) -> f32x8<S> {
        f32x8::splat(simd, self[axis])
    }
}

impl Target for Aabb {
    /// Levels differ in how they clamp a NaN, but subtracting it gives NaN on all of them.
    #[inline(always)]
    fn closest<S: Simd>(&self, _: S, axis: usize, values: f32x8<S>) -> f32x8<S> {
        values.max(self.min[axis]).min(self.max[axis])
    }
}

/// Accepts the points whose squared distance from `target` is at most `limit`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Probe<T> {
    pub target: T,
    pub limit: f32,
}

impl<T: Target> Probe<T> {
    #[inline(always)]
    fn accepts<S: Simd>(&self, simd: S, [x, y, z]: [&[f32; LANES]; 3]) -> mask32x8<S> {
        let (x, y, z) = (self.gap(simd, x, 0), self.gap(simd, y, 1), self.gap(simd, z, 2));
        (x * x + y * y + z * z).simd_le(self.limit)
    }

    #[inline(always)]
    fn gap<S: Simd>(&self, simd: S, values: &[f32; LANES], axis: usize) -> f32x8<S> {
        let values = f32x8::load_array_ref(simd, values);
        self.target.closest(simd, axis, values) - values
    }
}

/// Takes blocks from the front of `spans` into `listed` until that is full, writes the mask that
/// `probe` gives for each, and returns how many it took.
#[inline(always)]
pub(crate) fn sift<'w, B: AsRef<Points>, const N: usize>(
    level: SimdLevel,
    probe: &Probe<impl Target>,
    spans: &mut [Option<&'w [B]>],
    listed: &mut [&'w B; N],
    masks: &mut [u8; N],
) -> usize {
    dispatch!(level.0, simd => {
        let (probe, mut len) = (*probe, 0);
        for span in spans {
            let blocks = span.unwrap_or_default();
            let (taken, left) = blocks.split_at(blocks.len().min(N - len));
            for ((block, listed), mask) in taken.iter().zip(&mut listed[len..]).zip(&mut masks[len..]) {
                (*listed, *mask) = (block, probe.accepts(simd, block.as_ref().axes()).to_bitmask() as u8);
            }
            (*span, len) = (Some(left), len + taken.len());
        }
        len
    })
}

/// The positions of the set bits of a word, lowest first.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct SetBits(pub u64);

impl Iterator for SetBits {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let bit = std::num::NonZero::new(self.0)?.trailing_zeros();
        self.0 &= self.0 - 1;
        Some(bit as usize)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl AsRef<Points> for Points {
        fn as_ref(&self) -> &Points {
            self
        }
    }

    fn accepted(level: SimdLevel, probe: Probe<impl Target>, blocks: &[Points]) -> Vec<usize> {
        let mut masks = [0; 8];
        sift(level, &probe, &mut [Some(blocks)], &mut [&blocks[0]; 8], &mut masks);
        SetBits(u64::from_le_bytes(masks)).collect()
    }

    #[test]
    fn every_level_agrees_with_scalar_code() {
        let mut rng = fastrand::Rng::with_seed(3);
        let mut point = || Vec3::from_array([(); 3].map(|()| rng.f32() * 8.0));
        for _ in 0..200 {
            let mut blocks = [Points::NOWHERE; 5];
            (0..37).for_each(|n| blocks[n / LANES].set(n % LANES, point()));
            let at = |n: usize| blocks[n / LANES].get(n % LANES);
            let (center, area) = (point(), Aabb::new(point(), point()));
            // A limit that one point meets exactly shows any difference in rounding.
            let limit = at(0).distance_squared(center);
            let near_point: Vec<_> =
                (0..37).filter(|&n| at(n).distance_squared(center) <= limit).collect();
            let near_box: Vec<_> = (0..37)
                .filter(|&n| at(n).distance_squared(area.closest_point(at(n))) <= 2.0)
                .collect();
            for level in SimdLevel::available() {
                assert_eq!(
                    accepted(level, Probe { target: center, limit }, &blocks),
                    near_point,
                    "{level:?}"
                );
                assert_eq!(
                    accepted(level, Probe { target: area, limit: 2.0 }, &blocks),
                    near_box,
                    "{level:?}"
                );
            }
        }
    }
}
