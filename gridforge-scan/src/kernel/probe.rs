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
    /// Levels differ in how they clamp a NaN, but subtracting it gives NaN on all of them.
    #[inline(always)]
    fn gap<S: Simd>(&self, _: S, axis: usize, values: f32x8<S>) -> f32x8<S> {
        values.max(self.min[axis]).min(self.max[axis]) - values
    }
}

/// A point in the period, measured from the short way round.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Wrapped {
    pub target: Vec3,
    /// The length of the period on each axis, which may be infinite.
    pub period: Vec3,
}

impl Target for Wrapped {
    /// As `Periods::shorten`, to the bit: up to half a period, the other way is not the shorter.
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

    /// The squares of it, for lanes with these radii.
    fn squared<S: Simd>(&self, simd: S, radii: f32x8<S>) -> f32x8<S>;
}

/// A square that is the same for all.
impl Limit for f32 {
    const READS_RADII: bool = false;

    #[inline(always)]
    fn squared<S: Simd>(&self, simd: S, _: f32x8<S>) -> f32x8<S> {
        f32x8::splat(simd, *self)
    }
}

/// Within `gap` of a body with the radius `own`. It leaves out those whose radius is negative.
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

/// In the target itself. It leaves out those whose radius is negative.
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
pub(crate) struct Probe<T, L = f32> {
    pub target: T,
    pub limit: L,
}

impl<T: Target> Probe<T> {
    #[inline]
    pub fn new(target: T, radius: f32) -> Self {
        Self { target, limit: radius * radius }
    }
}

impl<T: Target, L: Limit> Probe<T, L> {
    #[inline(always)]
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

    /// [`accepts`](Self::accepts) for points as high as the target. Adding their zero changes no bit.
    #[inline(always)]
    pub(super) fn accepts_level<S: Simd>(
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
