use glam::{DVec3, Vec3};
use gridforge_core::internal::{GridIndexing, GridLookup};
use gridforge_core::{GridWorld, WorldVoxelIndex};

use crate::GridTracer;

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

pub(crate) fn cast(world: &GridWorld, origin: Vec3, direction: Vec3, range: f32) -> Option<RayHit> {
    let (start, unit) = (origin.as_dvec3(), direction.as_dvec3() / direction.as_dvec3().length());
    if unit.is_nan() || range.is_nan() || range < 0.0 {
        tracing::warn!(%direction, range, "a ray needs a direction and a range of 0 or more");
        return None;
    }
    let hull = world.hull()?;
    let farthest = (hull.min.as_dvec3() - start).abs().max((hull.max.as_dvec3() - start).abs());
    // A short end that is a power of two times `direction` away rounds the least, so that a ray
    // aimed exactly through a corner meets it.
    let scale = farthest.length().min(range.into()) / direction.as_dvec3().length();
    let end = start + direction.as_dvec3() * next_power_of_two(scale);
    let voxel = GridTracer::new(world)
        .blocked_on(origin, end.as_vec3().map(|v| v.clamp(f32::MIN, f32::MAX)))
        .next()?;

    // A ray is inside a convex shape once it is past the last of the faces that it meets head-on.
    let prism = voxel.grid().geometry().prism(voxel.index().into());
    let (distance, normal) = prism
        .faces()
        .filter(|(normal, _)| normal.dot(unit) < 0.0)
        .map(|(normal, on_face)| ((on_face - start).dot(normal) / normal.dot(unit), normal))
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .filter(|&(distance, _)| distance >= 0.0)
        .unwrap_or((0.0, DVec3::ZERO));
    (distance as f32 <= range).then(|| RayHit {
        voxel: voxel.world_index(),
        distance: (distance as f32).abs(),
        point: voxel.bounds().closest_point((start + unit * distance).as_vec3()),
        // Adding zero turns -0.0 into 0.0.
        normal: normal.as_vec3() + 0.0,
    })
}

fn next_power_of_two(value: f64) -> f64 {
    const MANTISSA: u64 = (1 << 52) - 1;
    f64::from_bits((value.abs().to_bits() + MANTISSA) & !MANTISSA)
}
