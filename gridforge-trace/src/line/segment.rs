//! The segment or ray that is traced, the grids that its ends are in, and its parametric form.

use glam::{BVec3, DVec3, IVec3, Vec3};
use gridforge_core::internal::{
    AabbMath, GridIndexing, GridLookup, GridWrapping, IndexBox, Lattice, Periods,
};
use gridforge_core::{Aabb, Grid, GridWorld};

use crate::wrapping::{max_travel, travel, warn_of_cut};

/// How far `f32` rounding can put a plane or an end from its true place, relative to its coordinate.
pub(super) const PLANE_ROUNDING: f64 = 1.0 / (1 << 20) as f64;
/// The same for the `f64` arithmetic of [`Parametric`].
const CLIP_ROUNDING: f64 = 1.0 / (1u64 << 40) as f64;
/// A lattice's planes can be a rounding error outside its grids. So a segment is traced if it comes
/// this near the world's bounds, relative to their coordinates.
const BOUNDS_MARGIN: f32 = 1.0 / 65536.0;

/// The grid that each end belongs to, and its index there.
pub(super) type Owners<'w> = [Option<(&'w Grid, IVec3)>; 2];

/// A segment between two points, or the start of a ray.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Segment {
    pub from: Vec3,
    /// For a ray, a rounded point past the last that matters. It decides no voxel.
    pub to: Vec3,
    /// For a ray, its exact direction.
    pub direction: Option<Vec3>,
}

impl Segment {
    #[inline]
    pub fn between(from: Vec3, to: Vec3) -> Self {
        Self { from, to, direction: None }
    }

    /// The segment to trace, or `None` if an end is not finite or it misses the world.
    #[inline]
    pub(super) fn checked(self, world: &GridWorld) -> Option<Self> {
        if !(self.from.is_finite() & self.to.is_finite()) {
            warn_not_finite(self.from, self.to);
            return None;
        }
        if let Some(periods) = world.periods() {
            return Some(self.nearest_image(world, periods));
        }
        let bounds = world.bounding_box()?;
        let meets = || {
            Parametric::new(&self).clip(&bounds.grown(bounds.magnitude() * BOUNDS_MARGIN)).is_some()
        };
        (bounds.contains(self.from) || meets()).then_some(self)
    }

    /// In a world that wraps: the segment cut to [`max_travel`], and replaced by a periodic image if it
    /// starts far from the period. Rays arrive that way already.
    #[inline(never)]
    fn nearest_image(self, world: &GridWorld, periods: &Periods) -> Self {
        if self.direction.is_some() {
            return self;
        }
        let wrapped = periods.wrapped(self.from);
        let [mut from, mut to] = [self.from, self.to];
        let extent = to.as_dvec3() - from.as_dvec3();
        let length = travel(periods, extent);
        let distance = travel(periods, (from - wrapped).as_dvec3());
        // The limit is never below two periods.
        let is_long = length.max(distance) > 2.0 * periods.span(DVec3::ONE).max_element();
        let limit = if is_long { max_travel(world, periods) } else { f64::INFINITY };
        if distance > limit {
            from = wrapped;
            to = Vec3::select(periods.axes(), (wrapped.as_dvec3() + extent).as_vec3(), to);
        }
        if length > limit {
            warn_of_cut(limit);
            to = (from.as_dvec3() + extent * (limit / length)).as_vec3();
        }
        // A fixed coordinate is compared with the faces of grids, so it must be within the period.
        let fixed = self.fixed_axes();
        Self::between(Vec3::select(fixed, wrapped, from), Vec3::select(fixed, wrapped, to))
    }

    /// The axes that it does not move along.
    #[inline]
    pub(super) fn fixed_axes(&self) -> BVec3 {
        self.direction.map_or(self.from.cmpeq(self.to), |direction| direction.cmpeq(Vec3::ZERO))
    }

    /// From its start to its end. For a ray that is exactly its direction, and several voxels long.
    #[inline]
    pub(super) fn extent(&self, voxel_size: Vec3) -> DVec3 {
        let extent = self.to.as_dvec3() - self.from.as_dvec3();
        self.direction.map_or(extent, |direction| {
            let length = extent.length().max(16.0 * f64::from(voxel_size.max_element()));
            direction.as_dvec3() * (length / direction.as_dvec3().length())
        })
    }

    /// The fast path: the grid that it starts in and the places of both ends. `None` unless that grid is
    /// dense, no end is on the boundary of a grid, and the segment can meet only that lattice of boxes.
    #[inline(always)]
    pub(super) fn ends_in_dense_boxes<'w>(
        &self,
        world: &'w GridWorld,
    ) -> Option<(&'w Grid, [IVec3; 2])> {
        let (grid, index) = world.sure_owner(self.from)?;
        let geometry = grid.geometry();
        if geometry.is_hex() || grid.is_sparse() {
            return None;
        }
        let goal = match geometry.sure_index(self.to) {
            Some(index) => geometry.first() + index,
            None if world.has_one_lattice() => {
                world.sure_owner(self.to).map(|(grid, index)| grid.geometry().first() + index)?
            }
            None => return None,
        };
        Some((grid, [geometry.first() + index, goal]))
    }

    /// The owners of its ends, and if it can meet only one lattice, a grid of that. This is so when the
    /// world has one lattice, or both ends are well inside one grid of boxes.
    pub(super) fn owners<'w>(&self, world: &'w GridWorld) -> (Owners<'w>, Option<&'w Grid>) {
        let first = world.sure_owner(self.from);
        let mut last = None;
        let mut is_inside = false;
        if let Some((grid, _)) = first
            && let Some(index) = grid.geometry().sure_index(self.to)
        {
            last = Some((grid, index));
            is_inside = !grid.geometry().is_hex();
        } else if self.direction.is_none() {
            last = world.owner(self.to);
        }
        let first = first.or_else(|| world.owner(self.from));
        let only = first.map(|(grid, _)| grid).or_else(|| world.grids().next());
        let only = only.filter(|_| is_inside || world.has_one_lattice());
        ([first, last.filter(|_| self.direction.is_none())], only)
    }
}

#[cold]
fn warn_not_finite(from: Vec3, to: Vec3) {
    tracing::warn!(%from, %to, "a line with an end that is not finite covers nothing");
}

/// A segment as `point = base + slope * time`, for clipping and for sorting voxels of different lattices.
///
/// Time is the coordinate on the axis that the segment moves furthest along, negated if it decreases.
/// Unlike a fraction of the length, that stays precise inside the world however far away the ends
/// are. The reverse segment has the same `base`, and exactly the negated times.
pub(super) struct Parametric {
    /// The times of the ends. The second is infinite for a ray.
    pub span: [f64; 2],
    /// The time of the segment's `to`.
    pub to_time: f64,
    pub slope: DVec3,
    base: DVec3,
    /// The lowest and highest y.
    heights: [f64; 2],
}

impl Parametric {
    #[inline]
    pub fn new(segment: &Segment) -> Self {
        let a = segment.from.as_dvec3();
        let b = segment.to.as_dvec3();
        let heading = segment.direction.map_or(b - a, |direction| direction.as_dvec3());
        let axis = heading.abs().max_position();
        let length = heading[axis].abs();
        let [start, to_time] = [a, b].map(|end| end[axis] * heading[axis].signum());
        // Products of two `f32` are exact in `f64`, so each difference rounds once.
        let (base, end, last_y) = match segment.direction {
            None => (a * to_time - b * start, to_time, b.y),
            Some(_) => (a * length - heading * start, f64::INFINITY, a.y + heading.y * 1e200),
        };
        let moves = heading.cmpne(DVec3::ZERO);
        Self {
            span: [start, end],
            to_time,
            slope: DVec3::select(moves, heading / length, DVec3::ZERO),
            base: DVec3::select(moves, base / length, a),
            heights: [a.y.min(last_y), a.y.max(last_y)],
        }
    }

    pub fn point(&self, time: f64) -> DVec3 {
        self.base + self.slope * time
    }

    /// A point between the ends. Rounding does not carry it onto an end's height, which may be a
    /// plane's.
    pub fn inner_point(&self, time: f64) -> DVec3 {
        let point = self.point(time);
        let [low, high] = self.heights;
        if low == high {
            point
        } else {
            point.with_y(point.y.clamp(low.next_up(), high.next_down()))
        }
    }

    /// When it enters and leaves a place that it passes.
    pub fn interval(&self, lattice: &Lattice, place: IVec3) -> [f64; 2] {
        let narrow = |[enter, leave]: [f64; 2], (normal, on_face): (DVec3, DVec3)| {
            let approach = self.slope.dot(normal);
            let time = (on_face - self.base).dot(normal) / approach;
            [
                if approach < 0.0 { enter.max(time) } else { enter },
                if approach > 0.0 { leave.min(time) } else { leave },
            ]
        };
        let range = IndexBox::around(place, place);
        let interval = if lattice.hex().is_some() {
            lattice.prism(range).faces().fold(self.span, narrow)
        } else {
            let Aabb { min, max } = lattice.bounds(range);
            let low = (min.as_dvec3() - self.base) / self.slope;
            let high = (max.as_dvec3() - self.base) / self.slope;
            let moves = self.slope.cmpne(DVec3::ZERO);
            [
                DVec3::select(moves, low.min(high), DVec3::NEG_INFINITY).max_element(),
                DVec3::select(moves, low.max(high), DVec3::INFINITY).min_element(),
            ]
        };
        interval.map(|time| time.max(self.span[0]).min(self.span[1]))
    }

    /// The first and last time inside `area`, rounded outward, if the segment meets it.
    pub fn clip(&self, area: &Aabb) -> Option<[f64; 2]> {
        let (min, max) = (area.min.as_dvec3(), area.max.as_dvec3());
        let slack = |planes: DVec3| (planes.abs() + self.base.abs()) * CLIP_ROUNDING;
        let (min, max) = (min - slack(min), max + slack(max));
        clip_to_box(self.span, self.base, self.slope, [min, max])
    }

    /// A box that is sure to touch whatever [`clip`](Self::clip) finds between two times.
    pub fn bounds_between(&self, times: [f64; 2]) -> Aabb {
        let [a, b] = times.map(|time| self.point(time).as_vec3());
        let tight = Aabb::new(a, b);
        tight.grown((tight.magnitude() + self.base.abs().as_vec3()) * PLANE_ROUNDING as f32)
    }
}

/// The slab test: narrows `span` to the times when `base + slope * time` lies within a box.
#[inline(always)]
pub(super) fn clip_to_box(
    span: [f64; 2],
    base: DVec3,
    slope: DVec3,
    [min, max]: [DVec3; 2],
) -> Option<[f64; 2]> {
    let span = clip_to_slab(span, base.x, slope.x, [min.x, max.x])?;
    let span = clip_to_slab(span, base.y, slope.y, [min.y, max.y])?;
    clip_to_slab(span, base.z, slope.z, [min.z, max.z])
}

#[inline]
fn clip_to_slab(span: [f64; 2], base: f64, slope: f64, planes: [f64; 2]) -> Option<[f64; 2]> {
    if slope == 0.0 {
        return (planes[0] <= base && base <= planes[1]).then_some(span);
    }
    let [a, b] = planes.map(|plane| (plane - base) / slope);
    let (enter, leave) = (span[0].max(a.min(b)), span[1].min(a.max(b)));
    (enter <= leave).then_some([enter, leave])
}
