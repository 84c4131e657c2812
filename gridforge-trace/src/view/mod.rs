//! Fields of view.
//!
//! On a flat map of boxes, [`shadowcasting`] finds what is seen a row at a time, and keeps it in a [`bitmap`]. On
//! any other one lattice, [`frustums`] finds the centres that are seen, and [`walls`] adds the rest. Which it is
//! follows from the grids in [`range`]. Where those are of several lattices, or nearly empty, it takes a line to
//! each voxel.

mod bitmap;
mod frustums;
mod range;
mod shadowcasting;
mod walls;

use either::Either;
use glam::IVec3;
use gridforge_core::internal::{GridIndexing, GridLookup, MapReader};
use gridforge_core::{GridWorld, ObstacleMask, Voxel, WorldVoxelIndex};

use crate::metric::{narrow_side, place_of, squared_distance, widened};
use crate::shape::Sphere;
use crate::{GridTracer, sight};
use frustums::Frustums;
use range::Range;
use walls::WithWalls;

/// How far an eye sees at most, in voxels.
const MAX_REACH: f32 = 4096.0;

#[inline]
pub(crate) fn field_of_view(
    world: &GridWorld,
    mask: ObstacleMask,
    eye: WorldVoxelIndex,
    radius: f32,
) -> impl Iterator<Item = WorldVoxelIndex> {
    let eye = world.voxel(eye).and_then(|eye| Some((eye, usable_radius(world, &eye, radius)?)));
    let range = eye.and_then(|(eye, radius)| Range::new(world, eye, radius));
    if let Some(((eye, _), range)) = eye.zip(range.filter(Range::is_flat)) {
        let mut reader = MapReader::new(world, eye.grid());
        let center = place_of(&eye);
        return Either::Left(shadowcasting::seen_from(world, mask, eye, range).filter_map(
            move |offset| {
                let (grid, index) = reader.grid_at(center + IVec3::new(offset.x, 0, offset.y))?;
                Some(grid.handle(index))
            },
        ));
    }
    Either::Right(
        eye.map(|(eye, radius)| in_any_world(world, mask, eye, radius, range))
            .into_iter()
            .flatten(),
    )
}

fn usable_radius(world: &GridWorld, eye: &Voxel, radius: f32) -> Option<f32> {
    if radius.is_nan() || radius < 0.0 {
        tracing::warn!(radius, "the eye sees nothing: its radius is negative or NaN");
        return None;
    }
    let most = narrow_side(eye.grid().geometry().lattice()) * MAX_REACH;
    if radius > most
        && world.bounding_box().is_some_and(|bounds| bounds.size().max_element() > most)
    {
        tracing::warn!(radius, "the view ends after {MAX_REACH} voxels");
    }
    Some(radius.min(most))
}

/// Boxed, so that the view of a flat map is not as large as a search of many grids.
fn in_any_world<'w>(
    world: &'w GridWorld,
    mask: ObstacleMask,
    eye: Voxel<'w>,
    radius: f32,
    range: Option<Range<'w>>,
) -> Box<dyn Iterator<Item = WorldVoxelIndex> + Send + Sync + 'w> {
    let squared_radius = widened(radius) * widened(radius);
    if let Some(range) = range.filter(|range| !range.is_sparse) {
        let centers = Frustums::new(world, mask, eye, range);
        return Box::new(WithWalls::new(world, mask, eye, squared_radius, centers));
    }
    let near = GridTracer::new(world).covered_voxels(Sphere::new(eye.center(), radius));
    let centers = near.filter_map(|voxel| world.voxel(voxel)).filter(move |&voxel| {
        squared_distance(world, &eye, &voxel) <= squared_radius
            && sight::is_clear_between(world, [eye, voxel], mask)
    });
    Box::new(WithWalls::new(world, mask, eye, squared_radius, centers))
}
