use glam::{DVec3, IVec3};
use gridforge_core::Aabb;
use gridforge_core::internal::{AabbMath, IndexBox, Lattice};

use super::Segment;

/// Covers the rounding in a time or a point, relative to the coordinates involved.
const ROUNDING: f64 = 1.0 / (1u64 << 40) as f64;

/// A segment as `point = base + slope * time`, for what need not be exact.
///
/// Time is the coordinate on the axis that the segment moves furthest along, negated if it falls.
/// Unlike a fraction of the length, that stays precise inside the world however far away the ends
/// are. The reverse segment has the same `base`, and exactly the negated times.
pub(super) struct Timeline {
    /// The times of the ends. A ray has no last.
    pub span: [f64; 2],
    /// The time of the segment's `to`.
    pub horizon: f64,
    pub slope: DVec3,
    base: DVec3,
    /// The lowest and highest y.
    heights: [f64; 2],
}

impl Timeline {
    #[inline]
    pub fn new(segment: &Segment) -> Self {
        let (a, b) = (segment.from.as_dvec3(), segment.to.as_dvec3());
        let heading = segment.direction.map_or(b - a, |direction| direction.as_dvec3());
        let axis = heading.abs().max_position();
        let (length, [start, horizon]) =
            (heading[axis].abs(), [a, b].map(|end| end[axis] * heading[axis].signum()));
        // Products of two `f32` are exact in `f64`, so each difference rounds once.
        let (base, end, last_y) = match segment.direction {
            None => (a * horizon - b * start, horizon, b.y),
            Some(_) => (a * length - heading * start, f64::INFINITY, a.y + heading.y * 1e200),
        };
        let moves = heading.cmpne(DVec3::ZERO);
        Self {
            span: [start, end],
            horizon,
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
        let (point, [low, high]) = (self.point(time), self.heights);
        if low == high {
            point
        } else {
            point.with_y(point.y.clamp(low.next_up(), high.next_down()))
        }
    }

    /// When it enters and leaves a place that it passes.
    pub fn stay(&self, lattice: &Lattice, place: IVec3) -> [f64; 2] {
        let narrow = |[enter, leave]: [f64; 2], (normal, on_face): (DVec3, DVec3)| {
            let approach = self.slope.dot(normal);
            let time = (on_face - self.base).dot(normal) / approach;
            [
                if approach < 0.0 { enter.max(time) } else { enter },
                if approach > 0.0 { leave.min(time) } else { leave },
            ]
        };
        let range = IndexBox::around(place, place);
        let stay = if lattice.hex().is_some() {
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
        stay.map(|time| time.max(self.span[0]).min(self.span[1]))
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
#[inline]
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
