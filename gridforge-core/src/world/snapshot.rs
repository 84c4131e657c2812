//! A world as plain data, for checksums and snapshots.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::{RestoreBudget, RestoreError, identity};
use crate::digest::Digest;
use crate::grid::{Extent, GridIndexing};
use crate::terrain::{Bits, Edit, ObstacleRecord, TileBits};
use crate::wrap::Periods;
use crate::{
    Grid, GridConfiguration, GridError, GridId, GridWorld, ObstacleMask, ObstacleToken, VoxelIndex,
    Wrap,
};

/// A world as plain data. Blockers are saved by their owner.
#[derive(Debug)]
#[allow(missing_docs)]
pub struct WorldState {
    pub identity: u32,
    pub grids_added: u32,
    pub tokens_reserved: u64,
    /// The minimum and maximum of each axis that wraps.
    pub wrap: [Option<[f32; 2]>; 3],
    pub slots: Vec<Option<Box<GridState>>>,
}

/// A grid as plain data, without the obstacles of blockers.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct GridState {
    pub serial: u32,
    pub version: u64,
    pub extent: Extent,
    pub hex_anchor: Option<[f32; 2]>,
    pub scan_cell_size: u32,
    pub voxel_capacity: Option<u32>,
    pub sparse_voxels: Option<Vec<VoxelIndex>>,
    pub obstacles: SavedObstacles,
}

/// The obstacles that callers placed in a grid.
#[derive(Clone, Debug)]
pub enum SavedObstacles {
    /// By tile, as in memory.
    Tiles(Vec<ObstacleRecord>),
    /// One by one with their tokens, as snapshots of version 1 have them.
    Voxels(Vec<(VoxelIndex, u64)>),
}

impl GridState {
    /// Describes a grid.
    pub fn of(grid: &Grid) -> Self {
        Self {
            serial: grid.id.serial,
            version: grid.version,
            extent: grid.extent,
            hex_anchor: grid.geometry().hex().map(|hex| hex.anchor.point),
            scan_cell_size: grid.scan_cell_size(),
            voxel_capacity: grid.voxel_capacity(),
            sparse_voxels: grid.is_sparse().then(|| grid.voxels().map(|v| v.index()).collect()),
            obstacles: SavedObstacles::Tiles(grid.obstacles.records().collect()),
        }
    }

    /// The grid, with every check that the calls which made it had to pass.
    pub(super) fn build(
        &self,
        id: GridId,
        anchors: impl Iterator<Item = [f32; 2]>,
        periods: Option<&Periods>,
    ) -> Result<Grid, GridError> {
        let &Self { extent, scan_cell_size, voxel_capacity, .. } = self;
        let sparse_voxels = self.sparse_voxels.clone();
        let config = GridConfiguration { extent, scan_cell_size, voxel_capacity, sparse_voxels };
        let mut grid = Grid::new(id, config, anchors, periods)?;
        let mut records = match &self.obstacles {
            SavedObstacles::Tiles(records) => records.clone(),
            SavedObstacles::Voxels(voxels) => group_into_tiles(&grid, voxels)?,
        };
        // Sort, and drop repeats of a voxel within a token. Each record then only appends to its
        // tile, which keeps loading fast whatever the input.
        records.sort_by_key(|record| (record.voxels.tile, record.token));
        for same_token in
            records.chunk_by(|a, b| (a.voxels.tile, a.token) == (b.voxels.tile, b.token))
        {
            let mut held = Bits::NONE;
            for &(mut record) in same_token {
                record.voxels.bits = record.voxels.bits & !held;
                held |= record.voxels.bits;
                restore_obstacles(&mut grid, &record)?;
            }
        }
        Ok(grid)
    }

    /// What restoring the obstacles is charged: each record may shift the bit planes of every mask
    /// on its tile.
    fn cost_of_masks(&self) -> u64 {
        let SavedObstacles::Tiles(records) = &self.obstacles else { return 0 };
        let masks: BTreeSet<_> = records.iter().map(|record| record.mask).collect();
        masks.len() as u64 * records.len() as u64
    }
}

fn group_into_tiles(
    grid: &Grid,
    voxels: &[(VoxelIndex, u64)],
) -> Result<Vec<ObstacleRecord>, GridError> {
    let mut records = Vec::<ObstacleRecord>::new();
    for &(index, token) in voxels {
        grid.check_in_bounds(index)?;
        let (tile, bit) = grid.tiling().split(index.into());
        let voxels = TileBits { tile, bits: Bits::only(bit) };
        match records.last_mut().filter(|last| (last.voxels.tile, last.token) == (tile, token)) {
            Some(last) => last.voxels.bits |= voxels.bits,
            None => records.push(ObstacleRecord { token, mask: ObstacleMask::ALL, voxels }),
        }
    }
    Ok(records)
}

fn restore_obstacles(grid: &mut Grid, record: &ObstacleRecord) -> Result<(), GridError> {
    let tiling = grid.tiling();
    let &ObstacleRecord { token, mask, voxels } = record;
    if mask == ObstacleMask::NONE {
        return Err(GridError::EmptyMask);
    }
    if voxels.tile >= tiling.count() {
        return grid.check_in_bounds(grid.geometry().dimensions().into());
    }
    let is_whole =
        !grid.is_sparse() && tiling.voxels_of(voxels.tile).volume() == u64::from(Bits::LEN);
    if !is_whole && let Some(index) = tiling.indices(voxels).find(|&index| !grid.has_voxel(index)) {
        return Err(GridError::NoSuchVoxel { voxel: grid.handle(index) });
    }
    let edit =
        Edit { token: ObstacleToken::new(token), mask, remove: voxels.bits, add: voxels.bits };
    grid.obstacles.apply(voxels.tile, &edit);
    Ok(())
}

/// Checksums and snapshots of the grids.
pub trait WorldPersistence: Sized {
    /// Covers the wrap, the grids, their voxels and the obstacles that callers placed.
    fn checksum(&self) -> u64;

    /// The world as plain data.
    fn to_state(&self) -> WorldState;

    /// Rebuilds a world, with every check that the calls which made it had to pass.
    /// `place_blockers` runs before the grids' versions are put back.
    fn restored<T>(
        state: WorldState,
        budget: &RestoreBudget,
        place_blockers: impl FnOnce(&mut Self) -> Result<T, RestoreError>,
    ) -> Result<(Self, T), RestoreError>;
}

impl WorldPersistence for GridWorld {
    fn checksum(&self) -> u64 {
        let grids = self.grids().map(|grid| {
            grid.fingerprint()
                .word(grid.scan_cell_size().into())
                .word(grid.voxel_capacity().map_or(u64::MAX, u64::from))
                .word(grid.is_sparse().into())
                .word(grid.voxel_sum)
                .word(grid.obstacles.checksum())
        });
        Digest::sum(grids.chain(self.periods.as_ref().map(Periods::digest)))
    }

    fn to_state(&self) -> WorldState {
        WorldState {
            identity: self.identity,
            grids_added: self.grids_added,
            tokens_reserved: self.tokens_reserved,
            wrap: self.wrap().0,
            slots: self
                .slots
                .iter()
                .map(|slot| slot.as_deref().map(GridState::of).map(Box::new))
                .collect(),
        }
    }

    fn restored<T>(
        state: WorldState,
        budget: &RestoreBudget,
        place_blockers: impl FnOnce(&mut Self) -> Result<T, RestoreError>,
    ) -> Result<(Self, T), RestoreError> {
        let mut world = Self::with_identity(state.identity);
        world.grids_added = state.grids_added;
        world.tokens_reserved = state.tokens_reserved;
        world.set_wrap(Wrap(state.wrap))?;
        let mut versions = Vec::new();
        for (slot, saved) in (0..).zip(state.slots) {
            world.slots.push(None);
            match saved {
                Some(saved) => {
                    versions.push(saved.version);
                    world.restore_grid(slot, &saved, budget)?;
                }
                None => world.free_slots.push(Reverse(slot)),
            }
        }
        let blockers = place_blockers(&mut world)?;
        for (grid, version) in world.slots.iter_mut().flatten().zip(versions) {
            grid.version = version;
        }
        // Every run issues the same sequence of identities, so keep a new world from getting this
        // one.
        identity::reserve(world.identity);
        Ok((world, blockers))
    }
}

impl GridWorld {
    fn restore_grid(
        &mut self,
        slot: u32,
        saved: &GridState,
        budget: &RestoreBudget,
    ) -> Result<(), RestoreError> {
        budget.spend(saved.cost_of_masks())?;
        let id = GridId { slot, serial: saved.serial, world: self.identity };
        let grid = saved.build(id, saved.hex_anchor.into_iter(), self.periods.as_ref())?;
        budget.spend(self.grids_around(&grid).count() as u64 * RestoreBudget::PAIR)?;
        self.check_no_overlap(&grid)?;
        self.insert_grid(grid);
        Ok(())
    }
}
