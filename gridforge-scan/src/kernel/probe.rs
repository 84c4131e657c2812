use fearless_simd::prelude::*;
use fearless_simd::{f32x8, mask32x8};
use glam::Vec3;
use gridforge_core::Aabb;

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
    #[inline]
    pub fn new(target: T, radius: f32) -> Self {
        Self { target, limit: radius * radius }
    }

    #[inline(always)]
    pub(super) fn accepts<S: Simd>(&self, simd: S, [x, y, z]: [f32x8<S>; 3]) -> mask32x8<S> {
        let (x, y, z) = (self.gap(simd, x, 0), self.gap(simd, y, 1), self.gap(simd, z, 2));
        (x * x + y * y + z * z).simd_le(self.limit)
    }

    /// [`accepts`](Self::accepts) for points as high as the target. Adding their zero changes no bit.
    #[inline(always)]
    pub(super) fn accepts_level<S: Simd>(&self, simd: S, [x, _, z]: [f32x8<S>; 3]) -> mask32x8<S> {
        let (x, z) = (self.gap(simd, x, 0), self.gap(simd, z, 2));
        (x * x + z * z).simd_le(self.limit)
    }

    #[inline(always)]
    fn gap<S: Simd>(&self, simd: S, values: f32x8<S>, axis: usize) -> f32x8<S> {
        self.target.closest(simd, axis, values) - values
    }
}
