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
//! Unused lanes hold NaN, which is in range of nothing, so there is no tail to handle.
//!
//! The code is written once, and `fearless_simd` compiles it for each instruction set and picks one
//! at run time. It uses the operations of `Vec3::distance_squared` in the same order, with no fused
//! multiply-add, so every level gives the same bits as scalar code.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8, u16x8};
use glam::Vec3;
use gridforge_core::Aabb;

/// How many occupants are tested at once.
pub(crate) const LANES: usize = 8;

/// Eight positions, axis by axis.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(32))]
pub(crate) struct Points([[f32; LANES]; 3]);

impl AsRef<Points> for Points {
    #[inline(always)]
    fn as_ref(&self) -> &Points {
        self
    }
}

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
    fn test<S: Simd>(&self, simd: S, points: &Points) -> u8 {
        let (x, y, z) =
            (self.gap(simd, points, 0), self.gap(simd, points, 1), self.gap(simd, points, 2));
        (x * x + y * y + z * z).simd_le(self.limit).to_bitmask() as u8
    }

    #[inline(always)]
    fn gap<S: Simd>(&self, simd: S, points: &Points, axis: usize) -> f32x8<S> {
        let values = f32x8::load_array_ref(simd, &points.0[axis]);
        self.target.closest(simd, axis, values) - values
    }
}

/// Writes the mask that `probe` gives for each of `blocks`.
#[inline]
pub(crate) fn sift(
    level: SimdLevel,
    probe: Probe<impl Target>,
    blocks: &[impl AsRef<Points>],
    masks: &mut [u8],
) {
    dispatch!(level.0, simd => sift_with(simd, probe, blocks, masks));
}

/// [`sift`] around each of several centres, each with its own part of `masks`.
#[inline]
pub(crate) fn sift_each<'a>(
    level: SimdLevel,
    centers: impl Iterator<Item = (Vec3, &'a mut [u8])>,
    limit: f32,
    blocks: &[impl AsRef<Points>],
) {
    dispatch!(level.0, simd => {
        for (target, masks) in centers {
            sift_with(simd, Probe { target, limit }, blocks, masks);
        }
    });
}

#[inline(always)]
fn sift_with<S: Simd>(
    simd: S,
    probe: Probe<impl Target>,
    blocks: &[impl AsRef<Points>],
    masks: &mut [u8],
) {
    for (block, mask) in blocks.iter().zip(masks) {
        *mask = probe.test(simd, block.as_ref());
    }
}

/// [`sift`] over several spans, which also lists their blocks in `listed`. It uses up the spans
/// until that is full, and returns how many blocks it took.
#[inline(always)]
pub(crate) fn sift_spans<'w, B: AsRef<Points>, const N: usize>(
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
                (*listed, *mask) = (block, probe.test(simd, block.as_ref()));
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

/// The numbers of the lanes that `masks` marks, whose length is a multiple of 8.
#[inline(always)]
pub(crate) fn marked(masks: &[u8]) -> impl Iterator<Item = usize> {
    let words = masks.as_chunks().0.iter().enumerate();
    words.flat_map(|(nth, &word)| SetBits(u64::from_le_bytes(word)).map(move |bit| nth * 64 + bit))
}

/// For each of the first `len` keys, how many of `keys` are smaller. That sorts a short list with
/// no branch to mispredict.
#[inline]
pub(crate) fn count_smaller<const N: usize>(
    level: SimdLevel,
    keys: &[i32; N],
    len: usize,
) -> [u32; N] {
    dispatch!(level.0, _simd => {
        let mut counts = [0; N];
        for &key in &keys[..len] {
            for (count, &other) in counts.iter_mut().zip(keys) {
                *count += u32::from(key < other);
            }
        }
        counts
    })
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

/// Starts loading the cache line at an address, which need not be valid. It is only a hint.
#[inline(always)]
pub(crate) fn prefetch<T>(value: *const T) {
    #[cfg(target_arch = "x86_64")]
    {
        fearless_simd::kernel!(
            #[inline(always)]
            fn hint(_sse2: Sse2, address: *const i8) {
                use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
                _mm_prefetch::<_MM_HINT_T0>(address);
            }
        );
        if let Some(sse2) = Level::baseline().as_sse2() {
            hint(sse2, value.cast());
        }
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = value;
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
                let mut masks = [0; 8];
                sift(level, Probe { target: center, limit }, &blocks, &mut masks);
                assert!(marked(&masks).eq(near_point.iter().copied()), "{level:?}");
                sift(level, Probe { target: area, limit: 2.0 }, &blocks, &mut masks);
                assert!(marked(&masks).eq(near_box.iter().copied()), "{level:?}");
            }
        }
    }
}
