//! A ball and one solid.
//!
//! The distance from a moving point to a convex shape is a convex function of time. So Newton's method,
//! from the start, never overshoots: it finds a face in one step and an edge in a few, or comes to where
//! the distance grows again, which is a miss.

use glam::DVec3;

use super::settle::FURTHEST;
use super::{Contact, PARALLEL, Solid};

/// `radius` is that of the whole ball, and `core` that of its core.
#[inline]
pub(super) fn contact(
    solid: &Solid,
    center: DVec3,
    heading: DVec3,
    [radius, core]: [f64; 2],
) -> Option<Contact> {
    let (below, above) =
        (solid.bounds.min.as_dvec3() - center, center - solid.bounds.max.as_dvec3());
    let stays_clear = below.cmpge(DVec3::splat(core)) & heading.cmple(DVec3::ZERO)
        | above.cmpge(DVec3::splat(core)) & heading.cmpge(DVec3::ZERO);
    if stays_clear.any() {
        return None;
    }
    let offset = center - solid.closest_point(center);
    let distance = offset.length();
    if distance == 0.0 {
        let (normal, depth) = solid.face_behind(center, heading)?;
        return Some(Contact::at_start(normal, core + depth));
    } else if distance < core {
        let normal = offset / distance;
        return (normal.dot(heading) < -PARALLEL)
            .then(|| Contact::at_start(normal, core - distance));
    }

    let precision = (radius - core) / 1024.0;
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
    Some(Contact { time: touch.0, core_time, is_on_edge: false, normal, plane: None })
}

pub(super) fn closest_face(
    solid: &Solid,
    center: DVec3,
    radius: f64,
    tolerance: f64,
) -> Option<(DVec3, f64)> {
    let offset = center - solid.closest_point(center);
    let (distance, near) = (offset.length(), -FURTHEST * tolerance..=3.0 * tolerance);
    (distance > 0.0 && near.contains(&(radius - distance)))
        .then(|| (offset / distance, radius - distance))
}
