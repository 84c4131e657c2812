//! The SIMD distance test. A [`Target`] says what distances are measured from, and a [`Limit`] how
//! far is in range. Both are types, so each combination compiles to its own loop.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, mask32x8};
use glam::Vec3;
use gridforge_core::Aabb;

/// What distances are measured from.
pub(crate) trait Target: Copy {
    /// How far each of `values` is from the target on one axis, with either sign. NaN gives NaN.
    fn gap<S: Simd>(&self, simd: S, axis: usize, values: f32x8<S>) -> f32x8<S>;
}

impl Target for Vec3 {
    #[inline(always)]
    fn gap<S: Simd>(&self, simd: S, axis: usize, values: f32x8<S>) -> f32x8<S> {
        f32x8::splat(simd, self[axis]) - values
    }
}

impl Target for Aabb {
    /// Instruction sets clamp a NaN differently, but the subtraction gives NaN on all of them.
    #[inline(always)]
    fn gap<S: Simd>(&self, _: S, axis: usize, values: f32x8<S>) -> f32x8<S> {
        values.max(self.min[axis]).min(self.max[axis]) - values
    }
}

/// A point in a wrapping world. Distances from it are measured the shorter way round.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Wrapped {
    pub target: Vec3,
    /// The length of the period on each axis, which may be infinite.
    pub period: Vec3,
}

impl Target for Wrapped {
    /// Must match `Periods::shorten` bit for bit, including the tie at exactly half a period.
    #[inline(always)]
    fn gap<S: Simd>(&self, simd: S, axis: usize, values: f32x8<S>) -> f32x8<S> {
        let straight = self.target.gap(simd, axis, values).abs();
        let around = f32x8::splat(simd, self.period[axis]) - straight;
        around.simd_lt(straight).select(around, straight)
    }
}

/// How far from the target a lane may be.
pub(crate) trait Limit: Copy {
    /// Whether that depends on the lane's radius.
    const READS_RADII: bool;

    /// The squared limit for lanes with these radii.
    fn squared<S: Simd>(&self, simd: S, radii: f32x8<S>) -> f32x8<S>;
}

/// One squared distance for all lanes.
impl Limit for f32 {
    const READS_RADII: bool = false;

    #[inline(always)]
    fn squared<S: Simd>(&self, simd: S, _: f32x8<S>) -> f32x8<S> {
        f32x8::splat(simd, *self)
    }
}

/// Accepts bodies within `gap` of a body whose radius is `own`. It rejects large bodies, whose
/// radius is stored negated, because those are found separately.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Touch {
    pub own: f32,
    pub gap: f32,
}

impl Limit for Touch {
    const READS_RADII: bool = true;

    #[inline(always)]
    fn squared<S: Simd>(&self, simd: S, radii: f32x8<S>) -> f32x8<S> {
        let reach = (radii + self.own) + self.gap;
        radii.simd_ge(0.0).select(reach * reach, f32x8::splat(simd, -1.0))
    }
}

/// Accepts positions inside the target. Like [`Touch`], it rejects large bodies.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Inside;

impl Limit for Inside {
    const READS_RADII: bool = true;

    #[inline(always)]
    fn squared<S: Simd>(&self, simd: S, radii: f32x8<S>) -> f32x8<S> {
        radii.simd_ge(0.0).select(f32x8::splat(simd, 0.0), f32x8::splat(simd, -1.0))
    }
}

/// Accepts the lanes whose squared distance from `target` is at most `limit`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct DistanceTest<T, L = f32> {
    pub target: T,
    pub limit: L,
}

impl<T: Target> DistanceTest<T> {
    #[inline]
    pub fn new(target: T, radius: f32) -> Self {
        Self { target, limit: radius * radius }
    }
}

impl<T: Target, L: Limit> DistanceTest<T, L> {
    // Unoptimised, all the copies would exceed the locals that a WebAssembly function may have.
    #[cfg_attr(not(all(target_family = "wasm", debug_assertions)), inline(always))]
    pub(super) fn accepts<S: Simd>(
        &self,
        simd: S,
        [x, y, z]: [f32x8<S>; 3],
        radii: f32x8<S>,
    ) -> mask32x8<S> {
        let x = self.target.gap(simd, 0, x);
        let y = self.target.gap(simd, 1, y);
        let z = self.target.gap(simd, 2, z);
        (x * x + y * y + z * z).simd_le(self.limit.squared(simd, radii))
    }

    /// [`accepts`](Self::accepts) for points with the target's y. It skips adding a zero, so the
    /// result is identical.
    #[inline(always)]
    pub(super) fn accepts_flat<S: Simd>(
        &self,
        simd: S,
        [x, _, z]: [f32x8<S>; 3],
        radii: f32x8<S>,
    ) -> mask32x8<S> {
        let x = self.target.gap(simd, 0, x);
        let z = self.target.gap(simd, 2, z);
        (x * x + z * z).simd_le(self.limit.squared(simd, radii))
    }
}
