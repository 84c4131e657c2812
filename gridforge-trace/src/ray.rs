use glam::{DVec3, Vec3};
use gridforge_core::internal::{GridIndexing, GridLookup, GridWrapping, IndexBox};
use gridforge_core::{GridWorld, ObstacleMask, Voxel, WorldVoxelIndex};

use crate::line::{Segment, first_blocked};
use crate::metric::place_of;
use crate::wrapping::{max_travel, travel, warn_of_cut};

/// The traced segment is this much longer than the ray, for the rounding of a hit's distance and of an end
/// that is close to a plane.
const OVERSHOOT: f64 = 1.000_01;
/// A ray whose unit direction has less than this along a side's normal runs along that side.
const ALONG_SIDE: f64 = 1e-9;

/// Where a ray, or a shape that was swept, met a blocked voxel.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayHit {
    /// The blocked voxel.
    pub voxel: WorldVoxelIndex,
    /// How far the ray, or the shape's centre, had gone, in world units.
    pub distance: f32,
    /// Where it touches the voxel, or the ray's origin if that is inside.
    pub point: Vec3,
    /// The outward unit normal of the voxel there, or zero if a ray began inside.
    pub normal: Vec3,
}

pub(crate) fn cast(
    world: &GridWorld,
    origin: Vec3,
    direction: Vec3,
    range: f32,
    mask: ObstacleMask,
) -> Option<RayHit> {
    let origin = world.wrapped(origin);
    let start = origin.as_dvec3();
    let unit = direction.as_dvec3() / direction.as_dvec3().length();
    if unit.is_nan() || range.is_nan() || range < 0.0 {
        tracing::warn!(%direction, range, "a ray needs a direction and a range of 0 or more");
        return None;
    }
    let world_bounds = world.bounding_box()?;
    let farthest = (world_bounds.min.as_dvec3() - start)
        .abs()
        .max((world_bounds.max.as_dvec3() - start).abs());
    let (length, cut) = match world.periods().filter(|periods| travel(periods, unit) > 0.0) {
        None => (farthest.length().min(range.into()), None),
        Some(periods) => {
            // Only the other axes lead out of the world.
            let exits = DVec3::select(periods.axes(), DVec3::INFINITY, farthest / unit.abs());
            let length = exits.min_element().min(range.into());
            let limit = max_travel(world, periods);
            let longest = limit / travel(periods, unit);
            (length.min(longest), (length > longest).then_some(limit))
        }
    };
    let end = start + unit * length * OVERSHOOT;
    let end = end.as_vec3().map(|v| v.clamp(f32::MIN, f32::MAX));
    let end = Vec3::select(
        direction.cmpgt(Vec3::ZERO) & end.cmplt(Vec3::MAX),
        end.map(f32::next_up),
        end,
    );
    let end = Vec3::select(
        direction.cmplt(Vec3::ZERO) & end.cmpgt(Vec3::MIN),
        end.map(f32::next_down),
        end,
    );
    let ray = Segment { from: origin, to: end, direction: Some(direction) };
    let found = first_blocked(world, ray, mask, |voxel| !is_leaving_hex(voxel, start, unit));
    let Some((voxel, place)) = found else {
        cut.into_iter().for_each(warn_of_cut);
        return None;
    };

    // A ray is inside a convex shape once it is past the last of the faces that it meets head-on.
    let lattice = voxel.grid().geometry().lattice();
    let unwrapped = IndexBox::around(place, place);
    let (distance, normal) = lattice
        .prism(unwrapped)
        .faces()
        .filter(|(normal, _)| normal.dot(unit) < 0.0)
        .map(|(normal, on_face)| ((on_face - start).dot(normal) / normal.dot(unit), normal))
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .filter(|&(distance, _)| distance >= 0.0)
        .unwrap_or((0.0, DVec3::ZERO));
    // Adding zero turns -0.0 into 0.0.
    let bounds = lattice.bounds(range_of(&voxel));
    let normal = normal.as_vec3() + 0.0;
    let back = world.periods().map_or(DVec3::ZERO, |periods| {
        periods.span(periods.nearest_wraps((lattice.center(place) - bounds.center()).as_dvec3()))
    });
    // Exactly on the face, so that a ray from there leaves it.
    let point = bounds.closest_point((start + unit * distance - back).as_vec3());
    let point = Vec3::select(normal.cmpeq(Vec3::NEG_ONE), bounds.min, point);
    let point = Vec3::select(normal.cmpeq(Vec3::ONE), bounds.max, point);
    let distance = (distance as f32).abs();
    let point = if normal == Vec3::ZERO { origin } else { world.wrapped(point) };
    (distance <= range).then(|| RayHit { voxel: voxel.world_index(), distance, point, normal })
}

fn range_of(voxel: &Voxel) -> IndexBox {
    IndexBox::around(place_of(voxel), place_of(voxel))
}

/// Whether a ray starts on a side of a hex and points out. No `f32` is exactly on such a side, so
/// a start within rounding of it counts.
fn is_leaving_hex(voxel: &Voxel, start: DVec3, unit: DVec3) -> bool {
    let lattice = voxel.grid().geometry().lattice();
    lattice.hex().is_some() && {
        let error = f64::from(lattice.rounding_error(start.as_vec3()).with_y(0.0).max_element());
        lattice.prism(range_of(voxel)).faces().any(|(normal, on_face)| {
            normal.y == 0.0
                && normal.dot(unit) > ALONG_SIDE
                && (on_face - start).dot(normal) <= error
        })
    }
}
