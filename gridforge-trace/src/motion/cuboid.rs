//! The time of impact and the overlap of a box with one voxel, by separating axes.
//!
//! The axes are x, y, z and the normals of a hex's sides. On each, the two overlap while the box's centre is
//! in an interval, a *slab*. So a sweep is the slab test of a ray.

use glam::{BVec3, DVec3, Vec3Swizzles};
use gridforge_core::internal::GridIndexing;

use super::{Contact, Mover, Overlap, PARALLEL, RESOLUTION, Solid, Terrain};

/// Two normals whose dot product is below this are of different faces, which meet at an edge.
const SAME_FACE: f64 = 0.99;

/// One separating axis. Everything is measured along `axis`, at the voxel itself and not its periodic image.
#[derive(Clone, Copy)]
struct Slab {
    /// From 0 to 2 for x, y and z, and higher for the sides of a hex.
    nth: usize,
    axis: DVec3,
    /// Where the box's centre is, and the solid's two ends.
    at: f64,
    ends: [f64; 2],
    /// Where the centre is when the box just touches, at each end. Both are outside.
    whole: [f64; 2],
    /// The same for its core.
    core: [f64; 2],
    /// Whether the box has no thickness along it.
    is_flat: bool,
}

/// Calls `f` with each slab, until it returns `None`.
#[inline]
fn try_each_slab(
    solid: &Solid,
    mover: &Mover,
    mut flat: BVec3,
    mut f: impl FnMut(Slab) -> Option<()>,
) -> Option<()> {
    let center = mover.center - solid.image.shift;
    let Mover { mut extent, mut tolerance, .. } = *mover;
    if solid.prism.is_some() {
        // No float is exactly on the side of a hex, so even a point keeps a little away from it.
        let error = solid.image.grid.geometry().rounding_error(solid.bounds.center());
        tolerance = tolerance.max(DVec3::splat(error.xz().max_element().into()).with_y(0.0));
        extent = extent.max((tolerance * 2.0).with_y(0.0));
        flat &= BVec3::new(false, true, false);
    }
    // Most of what is near a character is under its feet, which y rules out.
    for nth in [1, 0, 2] {
        let ends = [solid.bounds.min[nth].into(), solid.bounds.max[nth].into()];
        let slab =
            Slab::new(nth, DVec3::AXES[nth], center[nth], ends, [extent[nth], tolerance[nth]]);
        f(if flat.test(nth) { slab.flattened(solid.image.shift[nth]) } else { slab })?;
    }
    for (axis, ends) in solid.hex_sides() {
        let margins = [extent.dot(axis.abs()), tolerance.dot(axis.abs())];
        f(Slab::new(3, axis, axis.dot(center), ends, margins))?;
    }
    Some(())
}

#[inline]
pub(super) fn contact(
    solid: &Solid,
    mover: &Mover,
    flat: BVec3,
    heading: DVec3,
) -> Option<Contact> {
    let mut entry = Contact::SUNK;
    let mut entry_nth = 0;
    let mut exit = f64::INFINITY;
    try_each_slab(solid, mover, flat, |slab| {
        let speed = if slab.nth < 3 { heading[slab.nth] } else { slab.axis.dot(heading) };
        if speed.abs() <= PARALLEL {
            return slab.holds_core(solid).then_some(());
        }
        let near = usize::from(speed < 0.0);
        let core_time = (slab.core[near] - slab.at) / speed;
        entry.time = entry.time.max((slab.whole[near] - slab.at) / speed);
        exit = exit.min((slab.core[1 - near] - slab.at) / speed);
        let is_tie = core_time == entry.core_time;
        entry.is_on_edge = is_tie || entry.is_on_edge && core_time < entry.core_time;
        if core_time > entry.core_time || is_tie && slab.nth >= entry_nth {
            entry_nth = slab.nth;
            entry.core_time = core_time;
            entry.normal = slab.axis * -speed.signum();
            entry.plane = (slab.nth < 3).then(|| slab.whole[near] + solid.image.shift[slab.nth]);
        }
        (entry.core_time <= exit && exit > 0.0).then_some(())
    })?;
    Some(if entry.is_sunk() { Contact::SUNK } else { entry })
}

/// How the box overlaps the solid. The way out is the shallowest axis on which its centre is outside.
#[inline]
pub(super) fn overlap(solid: &Solid, mover: &Mover, flat: BVec3, terrain: Terrain) -> Overlap {
    let mut way_out = None;
    let mut grazed = None::<DVec3>;
    let is_near = try_each_slab(solid, mover, flat, |slab| {
        let [low, high] = slab.ends;
        let is_within =
            if slab.is_flat { slab.holds_core(solid) } else { (low..high).contains(&slab.at) };
        if is_within {
            return Some(());
        }
        let (normal, depth) = if slab.at < low {
            (-slab.axis, slab.at - slab.whole[0])
        } else {
            (slab.axis, slab.whole[1] - slab.at)
        };
        let tolerance = mover.tolerance_along(normal).max(slab.core[0] - slab.whole[0]);
        let is_at_edge = depth <= tolerance
            && grazed.replace(normal).is_some_and(|other| other.dot(normal) < SAME_FACE);
        if depth < -tolerance * Mover::TOUCHING || is_at_edge {
            return None;
        }
        // A wall of hexes is not flat, so no other face hides an internal side. It is ranked last instead.
        let is_joint =
            depth > tolerance && solid.prism.is_some() && is_covered(solid, normal, terrain);
        let rank = (is_joint, depth);
        if way_out.is_none_or(|(best, _)| rank < best) {
            way_out = Some((rank, normal));
        }
        Some(())
    });
    match way_out {
        _ if is_near.is_none() => Overlap::Apart,
        Some(((_, depth), normal)) => Overlap::Touching { normal, depth },
        None => Overlap::Buried,
    }
}

/// Whether the side or corner of a hex that faces along `normal` lies against another blocked voxel.
fn is_covered(solid: &Solid, normal: DVec3, terrain: Terrain) -> bool {
    let middle = solid.bounds.center().as_dvec3();
    let outward = normal * (solid.reach_along(normal) - normal.dot(middle));
    let aside = outward.cross(DVec3::Y) * 0.1;
    let is_blocked = |point: DVec3| terrain.is_open(point.as_vec3()) == Some(false);
    [aside, -aside].into_iter().any(|aside| is_blocked(middle + outward * 1.1 + aside))
}

impl Slab {
    #[inline]
    fn new(nth: usize, axis: DVec3, at: f64, ends: [f64; 2], [reach, tolerance]: [f64; 2]) -> Self {
        let whole = [ends[0] - reach, ends[1] + reach];
        let core = [whole[0] + tolerance, whole[1] - tolerance];
        Self { nth, axis, at, ends, whole, core, is_flat: false }
    }

    /// The same for a box with no thickness, which is inside where `locate` would say so of a point.
    fn flattened(self, shift: f64) -> Self {
        let [low, high] = self.ends;
        let reach = low - self.whole[0];
        let tolerance = self.core[0] - self.whole[0];
        // A voxel holds its minimum face, so the last place outside is the float before, in either period.
        let before = f64::from(((low + shift) as f32).next_down()) - shift;
        // Next to 0 that is too close to tell from the plane, for a centre that comes from further off.
        let before = before.min((low as f32).next_down().into()).min(low - tolerance * RESOLUTION);
        let outside = if (before..low).contains(&self.at) { self.at } else { before };
        let core = [outside.midpoint(low), high];
        Self { whole: [before - reach, high + reach], core, is_flat: true, ..self }
    }

    /// Whether the core overlaps the solid along it.
    #[inline]
    fn holds_core(&self, solid: &Solid) -> bool {
        let [low, high] = self.core;
        low < self.at && self.at < high
            || self.at == high && self.is_flat && solid.holds_max_face(self.nth)
    }
}
