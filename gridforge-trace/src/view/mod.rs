//! Fields of view.
//!
//! [`is_seen`] is the rule, and serves any world a voxel at a time. On a flat map, [`shadows`] finds the
//! same voxels a row at a time, and keeps them in a [`bitmap`].

mod bitmap;
mod shadows;

use either::Either;
use glam::{IVec2, Vec3Swizzles};
use gridforge_core::internal::{GridIndexing, GridLookup};
use gridforge_core::{GridWorld, ObstacleMask, Voxel, WorldVoxelIndex};

use crate::flat::FlatMap;
use crate::metric::{narrow_side, place_of, squared_distance, widened};
use crate::shape::Sphere;
use crate::{GridTracer, sight};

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
    if let Some((eye, radius)) = eye
        && let Some(mut map) = FlatMap::new(world, eye.grid(), mask)
    {
        let center = place_of(&eye).xz();
        let seen = shadows::seen_from(&map, center, widened(radius));
        return Either::Left(seen.filter_map(move |offset: IVec2| map.handle(center + offset)));
    }
    Either::Right(
        eye.map(|(eye, radius)| one_by_one(world, mask, eye, radius)).into_iter().flatten(),
    )
}

fn usable_radius(world: &GridWorld, eye: &Voxel, radius: f32) -> Option<f32> {
    if radius.is_nan() || radius < 0.0 {
        tracing::warn!(radius, "the eye sees nothing: its radius is negative or NaN");
        return None;
    }
    let most = narrow_side(eye.grid().geometry().lattice()) * MAX_REACH;
    if radius > most && world.hull().is_some_and(|hull| hull.size().max_element() > most) {
        tracing::warn!(radius, "the view ends after {MAX_REACH} voxels");
    }
    Some(radius.min(most))
}

/// Boxed, so that the view of a flat map is not as large as a search of many grids.
fn one_by_one<'w>(
    world: &'w GridWorld,
    mask: ObstacleMask,
    eye: Voxel<'w>,
    radius: f32,
) -> Box<dyn Iterator<Item = WorldVoxelIndex> + Send + Sync + 'w> {
    let near = GridTracer::new(world).covered_voxels(Sphere::new(eye.center(), radius));
    let squared_radius = widened(radius) * widened(radius);
    Box::new(near.filter(move |&voxel| {
        world.voxel(voxel).is_some_and(|it| {
            squared_distance(world, &eye, &it) <= squared_radius && is_seen(world, mask, eye, it)
        })
    }))
}

fn is_seen(world: &GridWorld, mask: ObstacleMask, eye: Voxel, voxel: Voxel) -> bool {
    let shows_it = |other: Voxel| {
        !other.blocks(mask)
            && squared_distance(world, &eye, &other) < squared_distance(world, &eye, &voxel)
            && sight::is_clear_between(world, [eye, other], mask)
    };
    sight::is_clear_between(world, [eye, voxel], mask)
        || voxel.blocks(mask)
            && world.neighbors(voxel.world_index()).filter_map(|it| world.voxel(it)).any(shows_it)
}
