//! The time of impact and the overlap of a ball with one voxel.
//!
//! The distance from a moving point to a convex shape is a convex function of time. So Newton's method,
//! from the start, never overshoots: it finds a face in one step and an edge in a few, or comes to where
//! the distance grows again, which is a miss.

use glam::DVec3;

use super::{Contact, Mover, NORMAL_NOISE, Overlap, PARALLEL, Solid};

/// Newton's method stops within this share of the gap between the ball and its core.
const PRECISION: f64 = 1.0 / 1024.0;

/// Where the ball first meets the solid along `heading`. `core` is the radius of the ball's core.
#[inline]
pub(super) fn contact(solid: &Solid, mover: &Mover, core: f64, heading: DVec3) -> Option<Contact> {
    let center = mover.center - solid.image.shift;
    let radius = mover.extent.x;
    let clear = (mover.extent - mover.tolerance).max(mover.extent / 2.0);
    let below = solid.bounds.min.as_dvec3() - center;
    let above = center - solid.bounds.max.as_dvec3();
    let stays_clear = below.cmpge(clear) & heading.cmple(DVec3::ZERO)
        | above.cmpge(clear) & heading.cmpge(DVec3::ZERO);
    if stays_clear.any() {
        return None;
    }
    let offset = center - solid.closest_point(center);
    let distance = offset.length();
    if distance < core {
        return Some(Contact::SUNK);
    }

    let precision = (radius - core) * PRECISION;
    let approach = |(mut time, mut normal, mut distance): (f64, DVec3, f64), radius: f64| {
        // Only a graze takes more than a few steps, and each then gains two bits.
        for _ in 0..48 {
            let speed = Some(-normal.dot(heading)).filter(|&speed| speed > PARALLEL)?;
            if distance - radius <= 0.0 {
                break;
            }
            let is_last = distance - radius <= precision;
            time += (distance - radius) / speed;
            let at = center + heading * time;
            let offset = at - solid.closest_point(at);
            if is_last || offset == DVec3::ZERO {
                distance = radius;
                break;
            }
            distance = offset.length();
            normal = offset / distance;
        }
        Some((time, normal, distance))
    };
    let touch = approach((0.0, offset / distance, distance), radius)?;
    let (core_time, normal, _) = approach(touch, core)?;
    Some(Contact { time: touch.0, core_time, ..Contact::at_start(snapped_to_axes(normal)) })
}

#[inline]
pub(super) fn overlap(solid: &Solid, mover: &Mover) -> Overlap {
    let from = |center: DVec3| center - solid.closest_point(center);
    let center = mover.center - solid.image.shift;
    let mut offset = from(center);
    if offset.length_squared() > (mover.extent.x + mover.tolerance.element_sum()).powi(2) {
        return Overlap::Apart;
    }
    if offset.abs().cmple(mover.nudge()).all() {
        offset = from(center + mover.nudge());
    }
    let distance = offset.length();
    if distance == 0.0 {
        return Overlap::Buried;
    }
    let normal = snapped_to_axes(offset / distance);
    let depth = mover.extent.x - distance;
    if depth < -mover.tolerance_along(normal) * Mover::TOUCHING {
        return Overlap::Apart;
    }
    Overlap::Touching { normal, depth }
}

/// Zeroes the tiny components of a normal. Over a joint, the edge of one voxel is as near as the face of
/// the next, and would give the face's normal with a slight tilt.
#[inline]
fn snapped_to_axes(normal: DVec3) -> DVec3 {
    let is_tilt = normal.abs().cmplt(DVec3::splat(NORMAL_NOISE)) & normal.cmpne(DVec3::ZERO);
    if is_tilt.any() { DVec3::select(is_tilt, DVec3::ZERO, normal).normalize() } else { normal }
}
