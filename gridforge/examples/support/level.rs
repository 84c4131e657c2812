//! Turns a map into a world: a voxel for each tile, with the map's y along the world's z.

use anyhow::{Context, Result};
use gridforge::glam::{IVec2, Vec3Swizzles};
use gridforge::prelude::*;

use crate::map::{Map, Terrain, rectangle};

const SCENERY: ObstacleToken = ObstacleToken::new(1);

impl VoxelPartition for Terrain {}

/// Cuts the map into touching grids, `side` tiles across. Blocked tiles get an obstacle, and others
/// their terrain as a partition.
pub fn build<O>(map: &Map, side: i32) -> Result<VoxelWorld<O>> {
    let mut world = VoxelWorld::new();
    for grid in rectangle(IVec2::ZERO, (map.size + side - 1) / side) {
        let first = grid * side;
        let last = (first + side).min(map.size) - 1;
        // Bounds snap outward, so the centres of two corner tiles are enough.
        world.add_grid(GridConfiguration::new(center(first), center(last)))?;
    }
    for (tile, terrain) in map.iter() {
        let voxel = world.locate(center(tile)).context("the grids leave out a tile")?;
        if terrain.is_blocked() {
            world.add_obstacle(voxel, SCENERY)?;
        } else {
            world.add_partition(voxel, terrain)?;
        }
    }
    Ok(world)
}

/// The position in the middle of a tile.
pub fn center(tile: IVec2) -> Vec3 {
    Vec3::new(tile.x as f32, 0.0, tile.y as f32) + 0.5
}

/// The tile under a position.
pub fn tile_at(position: Vec3) -> IVec2 {
    position.xz().floor().as_ivec2()
}
