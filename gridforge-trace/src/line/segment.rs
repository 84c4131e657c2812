use glam::{DVec3, IVec3, Vec3};
use gridforge_core::internal::{AabbMath, GridIndexing, GridLookup};
use gridforge_core::{Aabb, Grid, GridWorld};

/// Covers the rounding in a time or a point, relative to the coordinates involved.
const ROUNDING: f64 = 1.0 / (1u64 << 40) as f64;

/// A segment as `point = base + slope * time`.
///
/// Time is the coordinate on the axis that the segment moves furthest along, negated if it falls.
/// Unlike a fraction of the length, that stays precise inside the world however far away the ends
/// are. The reverse segment has the same `base`, and exactly the negated times.
pub(super) struct Segment<'w> {
    pub world: &'w GridWorld,
    pub ends: [Vec3; 2],
    /// The grid and index that each end belongs to.
    pub owners: [Option<(&'w Grid, IVec3)>; 2],
    /// The times of the ends. NaN if the segment is unusable.
    pub span: [f64; 2],
    pub slope: DVec3,
    base: DVec3,
    /// Time per unit of each coordinate.
    pub pace: DVec3,
}

impl<'w> Segment<'w> {
    pub fn new(world: &'w GridWorld, from: Vec3, to: Vec3) -> Self {
        let (a, b) = (from.as_dvec3(), to.as_dvec3());
        let axis = (b - a).abs().max_position();
        let mut span = if b[axis] < a[axis] { [-a[axis], -b[axis]] } else { [a[axis], b[axis]] };
        let length = span[1] - span[0];
        let moves = a.cmpne(b);
        // Products of two `f32` are exact in `f64`, so each difference rounds once.
        let base = DVec3::select(moves, (a * span[1] - b * span[0]) / length, a);
        let slope = DVec3::select(moves, (b - a) / length, DVec3::ZERO);
        if !(from.is_finite() && to.is_finite()) {
            tracing::warn!(%from, %to, "a line with an end that is not finite covers nothing");
            span = [f64::NAN; 2];
        }
        let first = world.owner(from);
        let same = first.and_then(|(grid, _)| Some((grid, grid.geometry().sure_index(to)?)));
        let owners = [first, same.or_else(|| world.owner(to))];
        Self { world, ends: [from, to], owners, span, slope, base, pace: length / (b - a) }
    }

    pub fn point(&self, time: f64) -> DVec3 {
        self.base + self.slope * time
    }

    /// When each coordinate has the given value. Meaningless on an axis that does not move.
    #[inline]
    pub fn times(&self, planes: DVec3) -> DVec3 {
        (planes - self.base) * self.pace
    }

    /// The first and last time inside `area`, a hair generous, if the segment meets it.
    pub fn clip(&self, area: &Aabb) -> Option<[f64; 2]> {
        let (min, max) = (area.min.as_dvec3(), area.max.as_dvec3());
        let slack = |planes: DVec3| (planes.abs() + self.base.abs()) * ROUNDING;
        let (min, max) = (min - slack(min), max + slack(max));
        (0..3).try_fold(self.span, |span, axis| {
            clip_linear(span, self.base[axis], self.slope[axis], [min[axis], max[axis]])
        })
    }

    /// A box that is sure to touch whatever [`clip`](Self::clip) finds between two times.
    pub fn bounds_between(&self, times: [f64; 2]) -> Aabb {
        let [a, b] = times.map(|time| self.point(time).as_vec3());
        let tight = Aabb::new(a, b);
        tight.grown((tight.magnitude() + self.base.abs().as_vec3()) / (1 << 20) as f32)
    }
}

/// Narrows `span` to the times when `base + slope * time` lies within `limits`.
pub(super) fn clip_linear(
    span: [f64; 2],
    base: f64,
    slope: f64,
    limits: [f64; 2],
) -> Option<[f64; 2]> {
    if slope == 0.0 {
        return (limits[0] <= base && base <= limits[1]).then_some(span);
    }
    let [a, b] = limits.map(|limit| (limit - base) / slope);
    let (enter, leave) = (span[0].max(a.min(b)), span[1].min(a.max(b)));
    (enter <= leave).then_some([enter, leave])
}
