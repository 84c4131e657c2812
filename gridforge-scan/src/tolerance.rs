//! The allowances that this crate makes for rounding.
//!
//! Most only widen a search, which an exact test then narrows, so they cannot change who is found.

use glam::Vec3A;
use gridforge_core::internal::WideBox;

/// A bound on the relative error of any distance test, each of which is a few `f32` operations.
pub(crate) const DISTANCE_ROUNDING: f32 = 8.0 * f32::EPSILON;

/// The square of a shorter distance underflows, so a test may take that distance for 0.
const UNDERFLOW_DISTANCE: f32 = 1e-20;

/// A radius whose square is this large may overflow a distance test, and then matches everything.
const OVERFLOW_SQUARE: f32 = f32::MAX / 4.0;

/// A bound on the error of the distance to a body's surface, relative to the distance to its
/// centre. A search for the nearest widens each ring by this, so as not to miss a body on its edge.
pub(crate) const SURFACE_DISTANCE_ROUNDING: f32 = 1e-5;

/// A bound on the error of an `f32` point on a body's surface, relative to the radius. A cast that
/// starts no deeper than this counts as outside, so that a shot can bounce from its last impact.
pub(crate) const SURFACE_POINT_ROUNDING: f64 = 1e-6;

/// A cast sweeps for walls this many times as far as the next body, to find a wall that ties with it.
pub(crate) const WALL_SWEEP_OVERSHOOT: f64 = 1.001;

/// A sweep for walls has at least this length, so that it finds a wall that the cast starts in.
pub(crate) const MIN_WALL_SWEEP: f64 = 1e-30;

/// Grows a box to hold every point that a distance test could put within `margin` of it.
#[inline]
pub(crate) fn widened(area: WideBox, margin: f32) -> WideBox {
    let margin = if margin * margin < OVERFLOW_SQUARE {
        margin + margin * DISTANCE_ROUNDING + UNDERFLOW_DISTANCE
    } else {
        f32::INFINITY
    };
    let slack = |corner: Vec3A| (corner.abs() * DISTANCE_ROUNDING).min(Vec3A::MAX) + margin;
    let min = area.min - slack(area.min);
    let max = area.max + slack(area.max);
    // An infinite corner minus an infinite margin is NaN.
    WideBox {
        min: Vec3A::select(min.is_nan_mask(), Vec3A::NEG_INFINITY, min),
        max: Vec3A::select(max.is_nan_mask(), Vec3A::INFINITY, max),
    }
}
