//! A world as plain data, for checksums and snapshots.

use std::cmp::Reverse;
use std::sync::atomic::Ordering;

use super::NEXT_IDENTITY;
use crate::digest::Digest;
use crate::grid::{Extent, GridIdParts, GridIndexing};
use crate::{
    Grid, GridConfiguration, GridError, GridId, GridWorld, ObstacleToken, VoxelIndex,
    WorldVoxelIndex,
};

/// Everything that decides how a world behaves from here on, but for blockers.
#[derive(Debug)]
#[allow(missing_docs)]
pub struct WorldState {
    pub identity: u32,
    pub grids_added: u32,
    pub tokens_reserved: u64,
    pub slots: Vec<Option<Box<GridState>>>,
}

/// One grid of a [`WorldState`].
#[derive(Debug)]
#[allow(missing_docs)]
pub struct GridState {
    pub serial: u32,
    pub version: u64,
    pub extent: Extent,
    pub hex_anchor: Option<[f32; 2]>,
    pub scan_cell_size: u32,
    pub voxel_capacity: Option<u32>,
    pub sparse_voxels: Option<Vec<VoxelIndex>>,
    pub obstacles: Vec<(VoxelIndex, u64)>,
}

/// Checksums and snapshots of the grids.
pub trait WorldPersistence: Sized {
    /// Covers the grids, their voxels and the obstacles that callers placed.
    fn checksum(&self) -> u64;

    /// The world as plain data.
    fn to_state(&self) -> WorldState;

    /// Rebuilds a world, with every check that the calls which made it had to pass.
    /// `place_blockers` runs before the grids' versions are put back.
    fn from_state<T>(
        state: WorldState,
        place_blockers: impl FnOnce(&mut Self) -> Result<T, GridError>,
    ) -> Result<(Self, T), GridError>;
}

impl WorldPersistence for GridWorld {
    fn checksum(&self) -> u64 {
        Digest::sum(self.grids().map(|grid| {
            let sparse = grid.sparse.iter().flat_map(|set| set.within(grid.geometry().indices()));
            let obstacles = grid.obstacles.placed_by_callers();
            grid.fingerprint()
                .word(grid.scan_cell_size().into())
                .word(grid.voxel_capacity().map_or(u64::MAX, u64::from))
                .word(grid.is_sparse().into())
                .word(Digest::sum(sparse.map(|at| Digest::new(b"voxl").integers(at))))
                .word(Digest::sum(
                    obstacles.map(|(at, token)| Digest::new(b"obst").integers(at).word(token)),
                ))
        }))
    }

    fn to_state(&self) -> WorldState {
        let describe = |grid: &Grid| GridState {
            serial: grid.id.serial,
            version: grid.version,
            extent: grid.extent,
            hex_anchor: grid.geometry().hex().map(|hex| hex.anchor.point),
            scan_cell_size: grid.scan_cell_size(),
            voxel_capacity: grid.voxel_capacity(),
            sparse_voxels: grid.is_sparse().then(|| grid.voxels().map(|v| v.index()).collect()),
            obstacles: grid
                .obstacles
                .placed_by_callers()
                .map(|(at, token)| (at.into(), token))
                .collect(),
        };
        WorldState {
            identity: self.identity,
            grids_added: self.grids_added,
            tokens_reserved: self.tokens_reserved,
            slots: self
                .slots
                .iter()
                .map(|slot| slot.as_deref().map(describe).map(Box::new))
                .collect(),
        }
    }

    fn from_state<T>(
        state: WorldState,
        place_blockers: impl FnOnce(&mut Self) -> Result<T, GridError>,
    ) -> Result<(Self, T), GridError> {
        // An earlier run of the program counted out the same identities as this one will.
        NEXT_IDENTITY.fetch_max(state.identity.wrapping_add(1), Ordering::Relaxed);
        let mut world = Self::with_identity(state.identity);
        (world.grids_added, world.tokens_reserved) = (state.grids_added, state.tokens_reserved);
        let mut versions = Vec::new();
        for (slot, saved) in (0..).zip(state.slots) {
            world.slots.push(None);
            match saved {
                Some(saved) => {
                    versions.push(saved.version);
                    world.restore_grid(slot, *saved)?;
                }
                None => world.free_slots.push(Reverse(slot)),
            }
        }
        let blockers = place_blockers(&mut world)?;
        for (grid, version) in world.slots.iter_mut().flatten().zip(versions) {
            grid.version = version;
        }
        Ok((world, blockers))
    }
}

impl GridWorld {
    fn restore_grid(&mut self, slot: u32, saved: GridState) -> Result<(), GridError> {
        let id = GridId { slot, serial: saved.serial, world: self.identity };
        let config = GridConfiguration {
            extent: saved.extent,
            scan_cell_size: saved.scan_cell_size,
            voxel_capacity: saved.voxel_capacity,
            sparse_voxels: saved.sparse_voxels,
        };
        let grid = Grid::new(id, config, saved.hex_anchor.into_iter())?;
        self.check_clear(&grid)?;
        self.directory.insert(&grid);
        self.slots[id.slot()] = Some(Box::new(grid));
        for (index, token) in saved.obstacles {
            self.add_obstacle(WorldVoxelIndex::new(id, index), ObstacleToken::new(token))?;
        }
        Ok(())
    }
}
