//! A flow field: one search that shows a whole army the way round walls and water.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use gridforge::Vec3;
use gridforge::glam::IVec2;

use crate::level::tile_at;
use crate::map::{Map, Terrain, rectangle};

/// The cost of a tile at full speed.
const BASE_COST: f32 = 4.0;
/// What each comrade adds to a tile's cost, so that the rear flows round a jam.
const CROWD_COST: u32 = 2;

/// The share of its full speed that a unit keeps on a terrain.
pub fn pace(terrain: Terrain) -> f32 {
    match terrain {
        Terrain::Road => 1.0,
        Terrain::Ground => 0.8,
        Terrain::Swamp => 0.5,
        Terrain::Water | Terrain::Trees | Terrain::Wall => 0.0,
    }
}

pub fn is_walkable(terrain: Terrain) -> bool {
    pace(terrain) > 0.0
}

/// For each tile, the first step on the quickest way to an enemy.
pub struct FlowField(Map<IVec2>);

impl FlowField {
    /// Runs Dijkstra's search outward from all the enemies at once.
    pub fn new(map: &Map, comrades: &[IVec2], enemies: &[IVec2]) -> Self {
        let mut crowd = Map::filled(map.size, 0);
        comrades.iter().for_each(|&tile| crowd.set(tile, crowd.get(tile).unwrap_or(0) + 1));
        let is_open = |tile| map.get(tile).is_some_and(is_walkable);

        let mut steps = Map::filled(map.size, IVec2::ZERO);
        let mut best = Map::filled(map.size, u64::MAX);
        let mut frontier = BinaryHeap::new();
        for &tile in enemies {
            best.set(tile, 0);
            frontier.push(Reverse((0, tile.to_array())));
        }
        while let Some(Reverse((total, tile))) = frontier.pop() {
            let tile = IVec2::from(tile);
            let Some(terrain) = map.get(tile).filter(|_| best.get(tile) == Some(total)) else {
                continue;
            };
            let cost =
                (BASE_COST / pace(terrain)) as u32 + CROWD_COST * crowd.get(tile).unwrap_or(0);
            for next in rectangle(tile - 1, IVec2::splat(3)) {
                // 7 to 5 is close to the square root of 2.
                let length = if next.x == tile.x || next.y == tile.y { 5 } else { 7 };
                let total = total + u64::from(cost * length);
                let swept = [next, next.with_x(tile.x), next.with_y(tile.y)];
                if best.get(next) > Some(total) && swept.into_iter().all(is_open) {
                    best.set(next, total);
                    steps.set(next, tile - next);
                    frontier.push(Reverse((total, next.to_array())));
                }
            }
        }
        Self(steps)
    }

    /// The direction to walk in from `position`: of length 1, or 0 on arrival.
    pub fn heading(&self, position: Vec3) -> Vec3 {
        let step = self.0.get(tile_at(position)).unwrap_or_default().as_vec2();
        Vec3::new(step.x, 0.0, step.y).normalize_or_zero()
    }
}
