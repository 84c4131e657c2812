//! Turns a map into a world: a voxel for each tile, with the map's y along the world's z.

use anyhow::Result;
use gridforge::ObstacleMask;
use gridforge::glam::IVec2;
use gridforge::prelude::*;

use crate::map::{Map, Terrain, rectangle};

/// What water stops. Land stops `SWIM`, and walls and trees stop everything.
pub const WALK: ObstacleMask = ObstacleMask::bit(0);
pub const SWIM: ObstacleMask = ObstacleMask::bit(1);

impl VoxelPartition for Terrain {}

fn mask_of(terrain: Terrain) -> ObstacleMask {
    match terrain {
        _ if terrain.is_blocked() => ObstacleMask::ALL,
        Terrain::Water => WALK,
        _ => SWIM,
    }
}

/// Cuts the map into touching grids, `side` tiles across, with the terrain as a partition.
pub fn build<O>(map: &Map, side: i32) -> Result<VoxelWorld<O>> {
    let mut world = VoxelWorld::new();
    for grid in rectangle(IVec2::ZERO, (map.size + side - 1) / side) {
        let first = grid * side;
        let last = (first + side).min(map.size) - 1;
        // Bounds snap outward, so the centres of two corner tiles are enough.
        let grid = world.add_grid(GridConfiguration::new(center(first), center(last)))?;
        let terrain = |index: VoxelIndex| {
            map.get(first + IVec2::new(index.x, index.z)).unwrap_or(Terrain::Wall)
        };
        world.fill_partition(grid, terrain)?;
        for (token, mask) in (0..).zip([ObstacleMask::ALL, WALK, SWIM]) {
            world.set_obstacles(grid, ObstacleToken::new(token), mask, |index| {
                mask_of(terrain(index)) == mask
            })?;
        }
    }
    Ok(world)
}

/// The position in the middle of a tile.
pub fn center(tile: IVec2) -> Vec3 {
    Vec3::new(tile.x as f32, 0.0, tile.y as f32) + 0.5
}
