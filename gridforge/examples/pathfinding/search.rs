//! A* over voxels. It never mentions a grid: the world's steps cross the seams.

use gridforge::glam::IVec2;
use gridforge::prelude::*;
use pathfinding::prelude::astar;

use crate::level::{SWIM, WALK, center, tile_at};
use crate::map::Terrain;

// Costs must be `Ord`, so they count billionths of a tile.
const STRAIGHT: u64 = 1_000_000_000;
const DIAGONAL: u64 = 1_414_213_562;

pub struct Route {
    /// The centre of each voxel on the way, with both ends.
    pub points: Vec<Vec3>,
    /// In tiles.
    pub length: f64,
}

/// The shortest route between two open tiles, if there is one.
pub fn find_route(world: &VoxelWorld, [start, goal]: [IVec2; 2]) -> Option<Route> {
    let (first, last) = (world.locate(center(start))?, world.locate(center(goal))?);
    let (voxels, cost) = astar(
        &first,
        |&voxel| moves(world, voxel),
        |&voxel| open_ground_cost(goal - tile_of(world, voxel)),
        |&voxel| voxel == last,
    )?;
    let points = voxels.into_iter().map(|voxel| center(tile_of(world, voxel))).collect();
    Some(Route { points, length: cost as f64 / STRAIGHT as f64 })
}

/// The voxels that are one step away, each with its cost.
fn moves(
    world: &VoxelWorld,
    from: WorldVoxelIndex,
) -> impl Iterator<Item = (WorldVoxelIndex, u64)> {
    // The map format allows no step between land and water.
    let mask = if world.partition(from) == Some(&Terrain::Water) { SWIM } else { WALK };
    let here = tile_of(world, from);
    world
        .trace()
        .stopped_by(mask)
        .steps(from)
        .map(move |to| (to, open_ground_cost(tile_of(world, to) - here)))
}

/// The cost of covering `offset` with nothing in the way.
fn open_ground_cost(offset: IVec2) -> u64 {
    let (long, short) = (offset.abs().max_element() as u64, offset.abs().min_element() as u64);
    short * DIAGONAL + (long - short) * STRAIGHT
}

/// A voxel's index counts from its own grid's corner, so the tile comes from its position.
fn tile_of(world: &VoxelWorld, voxel: WorldVoxelIndex) -> IVec2 {
    tile_at(world.voxel(voxel).expect("the handle came from this world").center())
}
