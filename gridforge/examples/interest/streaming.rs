//! Keeps grids only where the players are, and parks the others with all that is in them.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use gridforge::GridContents;
use gridforge::prelude::*;

/// The side of a chunk, in world units. Each loaded chunk is one grid.
const CHUNK_SIDE: f32 = 32.0;
/// How much further than it was needed a chunk stays, so that pacing does not reload it.
const LINGER: f32 = 16.0;

/// A chunk's place along x and z. The maps are ordered by it, so that runs repeat exactly.
type Chunk = [i32; 2];

pub struct Streamer<O> {
    pub loads: u64,
    pub unloads: u64,
    loaded: BTreeMap<Chunk, GridId>,
    parked: BTreeMap<Chunk, GridContents<O>>,
}

impl<O: VoxelOccupant> Streamer<O> {
    /// Starts with everyone parked in their chunks.
    pub fn new(everyone: impl IntoIterator<Item = O>) -> Result<Self> {
        let mut world = VoxelWorld::new();
        let mut grids = BTreeMap::new();
        for occupant in everyone {
            let chunk = chunk_at(occupant.position());
            if let Entry::Vacant(entry) = grids.entry(chunk) {
                entry.insert(world.add_grid(configuration(chunk))?);
            }
            world.register(occupant).map_err(|it| it.reason)?;
        }
        let parked = grids
            .into_iter()
            .filter_map(|(chunk, grid)| Some((chunk, world.take_grid(grid)?)))
            .collect();
        Ok(Self { loads: 0, unloads: 0, loaded: BTreeMap::new(), parked })
    }

    pub fn parked(&self) -> impl Iterator<Item = &O> {
        self.parked.values().flat_map(GridContents::occupants)
    }

    /// Loads every chunk within `reach` of a player, and unloads those well beyond it.
    pub fn follow(
        &mut self,
        world: &mut VoxelWorld<O>,
        players: &[Vec3],
        reach: f32,
    ) -> Result<()> {
        let kept = chunks_near(players, reach + LINGER);
        let (staying, leaving) =
            self.loaded.iter().partition::<BTreeMap<_, _>, _>(|(chunk, _)| kept.contains(*chunk));
        self.loaded = staying;
        for (chunk, grid) in leaving {
            self.parked.insert(chunk, world.take_grid(grid).context("a loaded grid is missing")?);
            self.unloads += 1;
        }
        for chunk in chunks_near(players, reach) {
            if let Entry::Vacant(entry) = self.loaded.entry(chunk) {
                entry.insert(match self.parked.remove(&chunk) {
                    Some(contents) => world.put_grid(contents).map_err(|it| it.reason)?,
                    None => world.add_grid(configuration(chunk))?,
                });
                self.loads += 1;
            }
        }
        Ok(())
    }
}

fn configuration([x, z]: Chunk) -> GridConfiguration {
    let corner = |x, z| Vec3::new(x as f32, 0.0, z as f32) * CHUNK_SIDE;
    GridConfiguration::new(corner(x, z), corner(x + 1, z + 1))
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
