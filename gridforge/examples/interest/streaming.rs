//! Keeps grids only where the players are, and keeps the occupants of the others for later.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use gridforge::prelude::*;

use crate::server::Entity;

/// The side of a chunk, in world units. Each loaded chunk is one grid.
const CHUNK_SIDE: f32 = 32.0;
/// How much further than it was needed a chunk stays, so that pacing does not reload it.
const LINGER: f32 = 16.0;

/// A chunk's place along x and z. The maps are ordered by it, so that runs repeat exactly.
type Chunk = [i32; 2];

#[derive(Default)]
pub struct Streamer {
    pub loads: u64,
    pub unloads: u64,
    loaded: BTreeMap<Chunk, GridId>,
    parked: BTreeMap<Chunk, Vec<Entity>>,
}

impl Streamer {
    /// Puts an entity away until its chunk is next loaded.
    pub fn park(&mut self, entity: Entity) {
        self.parked.entry(chunk_at(entity.position)).or_default().push(entity);
    }

    pub fn parked(&self) -> impl Iterator<Item = &Entity> {
        self.parked.values().flatten()
    }

    /// Loads every chunk within `reach` of a player, and unloads those well beyond it.
    pub fn follow(
        &mut self,
        world: &mut VoxelWorld<Entity>,
        players: &[Vec3],
        reach: f32,
    ) -> Result<()> {
        let kept = chunks_near(players, reach + LINGER);
        let (staying, leaving) =
            self.loaded.iter().partition::<BTreeMap<_, _>, _>(|(chunk, _)| kept.contains(*chunk));
        self.loaded = staying;
        for (chunk, grid) in leaving {
            let removed = world.remove_grid(grid).context("a loaded grid is missing")?;
            // Filed under the grid they were in: one who stands on its far edge belongs to it,
            // but has the position of the next chunk.
            self.parked.entry(chunk).or_default().extend(removed.occupants);
            self.unloads += 1;
        }
        for chunk in chunks_near(players, reach) {
            if !self.loaded.contains_key(&chunk) {
                self.load(world, chunk)?;
            }
        }
        Ok(())
    }

    fn load(&mut self, world: &mut VoxelWorld<Entity>, chunk @ [x, z]: Chunk) -> Result<()> {
        let corner = |x, z| Vec3::new(x as f32, 0.0, z as f32) * CHUNK_SIDE;
        let grid = world.add_grid(GridConfiguration::new(corner(x, z), corner(x + 1, z + 1)))?;
        self.loaded.insert(chunk, grid);
        self.loads += 1;
        for entity in self.parked.remove(&chunk).unwrap_or_default() {
            world.register(entity)?;
        }
        Ok(())
    }
}

fn chunk_at(position: Vec3) -> Chunk {
    [position.x, position.z].map(|coordinate| (coordinate / CHUNK_SIDE).floor() as i32)
}

fn chunks_near(players: &[Vec3], reach: f32) -> BTreeSet<Chunk> {
    let around = |&player: &Vec3| {
        let ([x0, z0], [x1, z1]) = (chunk_at(player - reach), chunk_at(player + reach));
        (x0..=x1).flat_map(move |x| (z0..=z1).map(move |z| [x, z]))
    };
    players.iter().flat_map(around).collect()
}
