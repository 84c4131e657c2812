//! A flow field: one search that shows a whole army the way round walls and water.

use gridforge::prelude::*;
use gridforge::{DistanceField, Navigator};

use crate::battle::Unit;
use crate::level::WALK;
use crate::map::Terrain;

/// What each comrade adds to a tile's cost, so that the rear flows round a jam. A road costs 1.
const CROWD_COST: f32 = 0.5;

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
#[derive(Default)]
pub struct FlowField {
    navigator: Navigator,
    pub field: DistanceField,
}

impl FlowField {
    /// Searches outward from all of an army's enemies at once.
    pub fn plan(&mut self, world: &VoxelWorld<Unit>, army: GroupId) {
        let terrain = world.partition_view::<Terrain>();
        let cost = |voxel| {
            let crowd = world.scan_voxel(voxel).groups([army]).count();
            terrain.get(voxel).map_or(0.0, |&it| 1.0 / pace(it) + CROWD_COST * crowd as f32)
        };
        let enemies = world.occupants().filter(|unit| unit.group != army);
        let goals = enemies.filter_map(|unit| world.locate(unit.position));
        let tracer = world.trace().stopped_by(WALK);
        self.navigator.weighted(cost).field_into(tracer, goals, f32::INFINITY, &mut self.field);
    }
}
