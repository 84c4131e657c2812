//! A box and one solid.
//!
//! They overlap when they do along each axis and along the normal of each side of a hex. That puts the
//! box's centre in a *slab* for each of those, and the rest is a line against slabs.

use glam::{BVec3, DVec3, Vec3Swizzles};
use gridforge_core::internal::GridIndexing;

use super::settle::FURTHEST;
use super::{Contact, Mover, PARALLEL, Solid};

#[derive(Clone, Copy)]
struct Slab {
    axis: DVec3,
    /// Where the centre is along the axis when the box just touches, at each end. Both are outside.
    whole: [f64; 2],
    /// The same for its core.
    core: [f64; 2],
    /// The most that they can overlap along the axis: 0 where the box is flat.
    most_overlap: f64,
}

fn slabs(solid: &Solid, mover: &Mover, mut flat: BVec3) -> impl Iterator<Item = Slab> {
    let Mover { center, mut extent, mut tolerance, .. } = *mover;
    if solid.prism.is_some() {
        // No float is exactly on the side of a hex, so even a point keeps a little away from it.
        let error = solid.grid.geometry().rounding_error(solid.bounds.center()).xz().max_element();
        tolerance = tolerance.max(DVec3::splat(error.into()).with_y(0.0));
        extent = extent.max((tolerance * 2.0).with_y(0.0));
        flat &= BVec3::new(false, true, false);
    }
    let thick = move |(axis, [low, high]): (DVec3, [f64; 2])| {
        let (reach, slack) = (extent.dot(axis.abs()), tolerance.dot(axis.abs()));
        let whole = [low - reach, high + reach];
        let most_overlap = (reach * 2.0).min(high - low);
        Slab { axis, whole, core: [whole[0] + slack, whole[1] - slack], most_overlap }
    };
    let along = move |nth: usize| {
        let (axis, min, max) = (DVec3::AXES[nth], solid.bounds.min[nth], solid.bounds.max[nth]);
        let (low, high, shift) = (f64::from(min), f64::from(max), solid.shift[nth]);
        if !flat.test(nth) {
            return thick((axis, [low, high]));
        }
        // A voxel holds its minimum face, so the last place outside is the float before, in either period.
        let before = f64::from(((low + shift) as f32).next_down()) - shift;
        // Next to 0 that is too close to tell from the plane, for a centre that comes from further off.
        let before = before.min(min.next_down().into()).min(low - tolerance[nth] / 4096.0);
        let outside = if (before..low).contains(&center[nth]) { center[nth] } else { before };
        Slab {
            axis,
            whole: [before - extent[nth], high + extent[nth]],
            core: [outside.midpoint(low), high],
            most_overlap: 0.0,
        }
    };
    (0..3).map(along).chain(solid.hex_sides().map(thick))
}

pub(super) fn contact(
    solid: &Solid,
    mover: &Mover,
    flat: BVec3,
    heading: DVec3,
) -> Option<Contact> {
    let mut entry = Contact::at_start(DVec3::ZERO, f64::INFINITY);
    let mut exit = f64::INFINITY;
    for (nth, slab) in slabs(solid, mover, flat).enumerate() {
        let (at, speed) = (slab.axis.dot(mover.center), slab.axis.dot(heading));
        if speed.abs() <= PARALLEL {
            if !slab.holds(solid, nth, mover.center) {
                return None;
            }
            continue;
        }
        let (near, far) = if speed > 0.0 { (0, 1) } else { (1, 0) };
        let core_time = (slab.core[near] - at) / speed;
        entry.time = entry.time.max((slab.whole[near] - at) / speed);
        exit = exit.min((slab.core[far] - at) / speed);
        if core_time >= entry.core_time {
            entry.is_on_edge = core_time == entry.core_time;
            (entry.core_time, entry.normal) = (core_time, slab.axis * -speed.signum());
            entry.plane = (nth < 3).then(|| slab.whole[near] + solid.shift[nth]);
        }
    }
    if entry.core_time > exit || exit <= 0.0 {
        return None;
    }
    if entry.core_time >= 0.0 {
        return Some(entry);
    }
    // However their overlap changes, its centre must not pass through.
    let point = Mover { extent: DVec3::ZERO, ..*mover };
    let by_center = || (!flat.all()).then(|| contact(solid, &point, BVec3::TRUE, heading))?;
    going_deeper(solid, mover, flat, heading).or_else(by_center)
}

/// A box that starts inside goes deeper if their overlap grows. If that does not change, its centre decides.
fn going_deeper(solid: &Solid, mover: &Mover, flat: BVec3, heading: DVec3) -> Option<Contact> {
    let (mut growth, mut fastest) = (0.0, (0.0, DVec3::ZERO, 0.0));
    for slab in slabs(solid, mover, flat) {
        let (normal, depth) = slab.nearer_end(mover.center);
        if depth < slab.most_overlap {
            let rate = -normal.dot(heading) / depth;
            growth += rate;
            fastest = if rate > fastest.0 { (rate, normal, depth) } else { fastest };
        }
    }
    let (rate, normal, depth) = fastest;
    if growth == 0.0 && solid.closest_point(mover.center) == mover.center {
        let (normal, depth) = solid.face_behind(mover.center, heading)?;
        return Some(Contact::at_start(normal, depth));
    }
    (growth > 0.0 && rate * depth > PARALLEL).then(|| Contact::at_start(normal, depth))
}

pub(super) fn closest_face(solid: &Solid, mover: &Mover, flat: BVec3) -> Option<(DVec3, f64)> {
    let mut closest = None::<(DVec3, f64)>;
    for (nth, slab) in slabs(solid, mover, flat).enumerate() {
        let ((normal, depth), slack) =
            (slab.nearer_end(mover.center), slab.core[0] - slab.whole[0]);
        let is_flat = slab.most_overlap == 0.0;
        if if is_flat { !slab.holds(solid, nth, mover.center) } else { depth <= -FURTHEST * slack }
        {
            return None;
        }
        // `covered_voxels` allows a box some rounding, and a gap of its own width needs that.
        let error =
            solid.grid.geometry().rounding_error(solid.closest_point(mover.center).as_vec3());
        let allowed = if solid.prism.is_some() {
            0.0
        } else {
            normal.abs().dot(error.as_dvec3()).min(slack) / 4.0
        };
        if !is_flat && depth <= 3.0 * slack && closest.is_none_or(|(_, least)| depth < least) {
            closest = Some((normal, if depth > allowed { depth } else { depth - allowed }));
        }
    }
    closest
}

impl Slab {
    /// Whether the core overlaps the solid along this, its `nth` slab.
    fn holds(&self, solid: &Solid, nth: usize, center: DVec3) -> bool {
        let (at, [low, high]) = (self.axis.dot(center), self.core);
        low < at && at < high || at == high && self.most_overlap == 0.0 && solid.holds_max_face(nth)
    }

    /// The outward normal of the end that a centre is nearer to, and how far inside that it is.
    fn nearer_end(&self, center: DVec3) -> (DVec3, f64) {
        let at = self.axis.dot(center);
        let (low, high) = (at - self.whole[0], self.whole[1] - at);
        if low < high { (-self.axis, low) } else { (self.axis, high) }
    }
}
