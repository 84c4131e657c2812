//! The distance test, eight occupants at a time.
//!
//! A scan is slowed less by arithmetic than by branches: whether the next occupant is in range is a
//! coin toss that the processor cannot predict. So [`sift`] never branches on it:
//!
//! 1. It takes one [`Points`], which is eight positions stored axis by axis, and works out all
//!    eight squared distances at once.
//! 2. Comparing them with the limit gives a byte with one bit per lane in range.
//! 3. That byte indexes [`SET_BITS`], which lists the lanes whose bits are set. All eight entries
//!    are written to the output, but the output only advances by the number of bits. The next
//!    write covers the surplus.
//!
//! The caller then visits a plain list of lane numbers. Unused lanes hold NaN, which is in range of
//! nothing, so there is no tail to handle.
//!
//! The code is written once, and `fearless_simd` compiles it for each instruction set and picks one
//! at run time. It uses the operations of `Vec3::distance_squared` in the same order, with no fused
//! multiply-add, so every level gives the same bits as scalar code.

use std::ops::Add;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8, u16x8};
use glam::Vec3;
use gridforge_core::Aabb;

/// How many occupants are tested at once.
pub(crate) const LANES: usize = 8;

/// For each byte, the positions of its set bits, lowest first.
static SET_BITS: [[u8; LANES]; 256] = {
    let mut table = [[0; LANES]; 256];
    let mut byte = 0;
    while byte < 256 {
        let (mut bits, mut found) = (byte as u8, 0);
        while bits != 0 {
            table[byte][found] = bits.trailing_zeros() as u8;
            bits &= bits - 1;
            found += 1;
        }
        byte += 1;
    }
    table
};

/// Eight positions, axis by axis.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(32))]
pub(crate) struct Points([[f32; LANES]; 3]);

impl Points {
    pub const NOWHERE: Self = Self([[f32::NAN; LANES]; 3]);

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
    /// Levels differ in how they clamp a NaN, but subtracting from it gives NaN on all of them.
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
    fn test<S: Simd>(&self, simd: S, points: &Points) -> u8 {
        let (x, y, z) =
            (self.gap(simd, points, 0), self.gap(simd, points, 1), self.gap(simd, points, 2));
        (x * x + y * y + z * z).simd_le(self.limit).to_bitmask() as u8
    }

    #[inline(always)]
    fn gap<S: Simd>(&self, simd: S, points: &Points, axis: usize) -> f32x8<S> {
        let values = f32x8::load_array_ref(simd, &points.0[axis]);
        values - self.target.closest(simd, axis, values)
    }
}

/// An integer wide enough to number the lanes given to one [`sift`].
pub(crate) trait LaneNumber: Copy + From<u8> + Add<Output = Self> {
    fn new(number: usize) -> Self;
}

impl LaneNumber for u8 {
    #[inline(always)]
    fn new(number: usize) -> Self {
        number as u8
    }
}

impl LaneNumber for u32 {
    #[inline(always)]
    fn new(number: usize) -> Self {
        number as u32
    }
}

/// Writes the numbers of the lanes that `probe` accepts to `out`, in order, and returns how many.
///
/// Lanes are numbered through all of `points`, from 0. `out` needs room for every lane.
#[inline]
pub(crate) fn sift<'a, N: LaneNumber>(
    level: SimdLevel,
    probe: Probe<impl Target>,
    points: impl Iterator<Item = &'a Points>,
    out: &mut [N],
) -> usize {
    dispatch!(level.0, simd => sift_with(simd, probe, points, out))
}

#[inline(always)]
fn sift_with<'a, S: Simd, N: LaneNumber>(
    simd: S,
    probe: Probe<impl Target>,
    points: impl Iterator<Item = &'a Points>,
    out: &mut [N],
) -> usize {
    let (mut found, mut first_lane) = (0, 0);
    for points in points {
        found += append(probe.test(simd, points), first_lane, &mut out[found..]);
        first_lane += LANES;
    }
    found
}

/// Writes the numbers of the `accepted` lanes to the front of `out`, and returns how many.
#[inline(always)]
fn append<N: LaneNumber>(accepted: u8, first_lane: usize, out: &mut [N]) -> usize {
    let lanes = &SET_BITS[usize::from(accepted)];
    let mut numbers = [N::new(first_lane); LANES];
    for lane in 0..LANES {
        numbers[lane] = numbers[lane] + N::from(lanes[lane]);
    }
    out[..LANES].copy_from_slice(&numbers);
    accepted.count_ones() as usize
}

/// [`sift`] around several `centers` in turn, each of which is itself a numbered lane of `points`.
///
/// A centre never finds its own lane, and with `only_later`, none before it. The lists follow one
/// another in `out`, and `ends` gets where each stops.
#[inline]
pub(crate) fn sift_peers(
    level: SimdLevel,
    centers: impl Iterator<Item = (usize, Vec3)>,
    limit: f32,
    only_later: bool,
    points: &[Points],
    out: &mut [u32],
    ends: &mut [usize],
) {
    dispatch!(level.0, simd => {
        let mut found = 0;
        for ((own, target), end) in centers.zip(ends) {
            let (probe, own_block) = (Probe { target, limit }, own / LANES);
            let (first, allowed) = if only_later { (own_block, 0xfe << (own % LANES)) } else { (0, !(1u8 << (own % LANES))) };
            for (block, points) in (first..).zip(&points[first..]) {
                let accepted = probe.test(simd, points) & if block == own_block { allowed } else { 0xff };
                found += append(accepted, block * LANES, &mut out[found..]);
            }
            *end = found;
        }
    });
}

/// A bit for each of `values` that equals `wanted`. The target's baseline is enough for this.
#[inline(always)]
pub(crate) fn equal_lanes(values: &[u16; LANES], wanted: u16) -> u8 {
    #[inline(always)]
    fn compare<S: Simd>(simd: S, values: &[u16; LANES], wanted: u16) -> u8 {
        u16x8::load_array_ref(simd, values).simd_eq(wanted).to_bitmask() as u8
    }
    dispatch!(Level::baseline(), simd => compare(simd, values, wanted))
}

/// An instruction set that this processor has.
#[derive(Clone, Copy, Debug)]
pub struct SimdLevel(Level);

impl SimdLevel {
    /// Every level that can run here, the portable one first.
    pub fn available() -> Vec<Self> {
        let best = Level::new();
        let mut levels = vec![Level::fallback()];
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        {
            levels.extend(best.as_sse2().map(Level::Sse2));
            levels.extend(best.as_sse4_2().map(Level::Sse4_2));
            levels.extend(best.as_avx2().map(Level::Avx2));
        }
        levels.push(best);
        levels.dedup_by_key(|level| std::mem::discriminant(level));
        levels.into_iter().map(Self).collect()
    }
}

impl Default for SimdLevel {
    fn default() -> Self {
        Self(Level::new())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_level_agrees_with_scalar_code() {
        let mut rng = fastrand::Rng::with_seed(3);
        let mut point = || Vec3::from_array([(); 3].map(|()| rng.f32() * 8.0));
        for _ in 0..200 {
            let mut blocks = [Points::NOWHERE; 5];
            (0..37).for_each(|n| blocks[n / LANES].set(n % LANES, point()));
            let at = |n: u32| blocks[n as usize / LANES].get(n as usize % LANES);
            let (center, area) = (point(), Aabb::new(point(), point()));
            // A limit that one point meets exactly shows any difference in rounding.
            let limit = at(0).distance_squared(center);
            let near_point: Vec<_> =
                (0..37).filter(|&n| at(n).distance_squared(center) <= limit).collect();
            let near_box: Vec<_> = (0..37)
                .filter(|&n| at(n).distance_squared(area.closest_point(at(n))) <= 2.0)
                .collect();
            for level in SimdLevel::available() {
                let mut out = [0u32; 40];
                let found = sift(level, Probe { target: center, limit }, blocks.iter(), &mut out);
                assert_eq!(out[..found], near_point, "{level:?}");
                let found =
                    sift(level, Probe { target: area, limit: 2.0 }, blocks.iter(), &mut out);
                assert_eq!(out[..found], near_box, "{level:?}");
            }
        }
    }
}
