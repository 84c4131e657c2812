use glam::{DVec3, Vec3};
use gridforge_core::WorldVoxelIndex;

use crate::GridTracer;

/// Longer than any world, and a power of two, so that scaling by it keeps the direction exact.
const ENDLESS: f64 = (1u128 << 100) as f64;

/// Where a ray met a blocked voxel.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayHit {
    /// The blocked voxel.
    pub voxel: WorldVoxelIndex,
    /// From the ray's origin to `point`, in world units.
    pub distance: f32,
    /// Where the ray enters the voxel, or its origin if that is inside.
    pub point: Vec3,
    /// The outward unit normal of the face that was hit, or zero if the ray began inside.
    pub normal: Vec3,
}

pub(crate) fn cast(
    tracer: GridTracer,
    origin: Vec3,
    direction: Vec3,
    range: f32,
) -> Option<RayHit> {
    let (start, unit) = (origin.as_dvec3(), direction.as_dvec3() / direction.as_dvec3().length());
    if unit.is_nan() || range.is_nan() || range < 0.0 {
        tracing::warn!(%direction, range, "a ray needs a direction and a range of 0 or more");
        return None;
    }
    let end = start + unit * f64::from(range).min(ENDLESS);
    let voxel = tracer.first_blocked(origin, end.as_vec3())?;

    // A ray is inside a convex shape once it is past the last of the faces that it meets head-on.
    let prism = voxel.grid().geometry().prism(voxel.world_index().index().into());
    let (distance, normal) = prism
        .faces()
        .filter(|(normal, _)| normal.dot(unit) < 0.0)
        .map(|(normal, on_face)| ((on_face - start).dot(normal) / normal.dot(unit), normal))
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .filter(|&(distance, _)| distance >= 0.0)
        .unwrap_or((0.0, DVec3::ZERO));
    Some(RayHit {
        voxel: voxel.world_index(),
        distance: (distance as f32).abs().min(range),
        point: voxel.bounds().closest_point((start + unit * distance).as_vec3()),
        // Adding zero turns -0.0 into 0.0.
        normal: normal.as_vec3() + 0.0,
    })
}
