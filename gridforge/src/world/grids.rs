//! Changing the grids. The rules that span layers are here and in [`streaming`](super::streaming).

use gridforge_core::internal::GridEditing;

use crate::{
    Grid, GridConfiguration, GridError, GridEvent, GridId, Occupant, Subscription, VoxelWorld,
    WorldVoxelIndex,
};

/// What a removed grid leaves behind.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RemovedGrid<O = Occupant> {
    /// The occupants whose home was in the grid, by ascending id. They are no longer registered.
    /// To keep a grid for its return, use [`take_grid`](VoxelWorld::take_grid).
    pub occupants: Vec<O>,
}

/// # Grids
impl<O> VoxelWorld<O> {
    /// Adds a grid, and blocks what the blockers cover of it.
    ///
    /// # Errors
    ///
    /// If a setting is unusable, the grid overlaps another, or it is beyond a limit: 2^20 voxels
    /// from the origin, 2^32 voxels if dense, or those of [blockers](Self::add_blocker).
    pub fn add_grid(&mut self, config: GridConfiguration) -> Result<GridId, GridError> {
        let _span = tracing::trace_span!("add_grid").entered();
        self.blockers.add_grid(&mut self.grids, config)
    }

    /// Removes a grid, or returns `None` if it is not in the world.
    ///
    /// Its partitions are detached, with their callbacks. Occupants whose home was there are evicted,
    /// with events, and handed back; others lose only their registrations there. If a callback
    /// panics, the grid stays, with its occupants and the partitions not yet detached.
    pub fn remove_grid(&mut self, grid: GridId) -> Option<RemovedGrid<O>> {
        let _span = tracing::trace_span!("remove_grid").entered();
        self.grids.grid(grid)?;
        self.partitions.detach_grid(&self.grids, grid);
        let occupants = self.occupants.evict_grid(grid);
        self.blockers.remove_grid(&mut self.grids, grid);
        Some(RemovedGrid { occupants })
    }

    /// The grid with this handle, unless it is stale.
    #[inline]
    pub fn grid(&self, grid: GridId) -> Option<&Grid> {
        self.grids.grid(grid)
    }

    /// All grids, in the order of their handles.
    pub fn grids(&self) -> impl Iterator<Item = &Grid> {
        self.grids.grids()
    }

    /// Adds a voxel to a sparse grid, and returns `false` if it already existed. Blockers apply.
    ///
    /// # Errors
    ///
    /// If the grid is gone or dense, the index is outside it, or a blocker would pass its limit.
    pub fn add_voxel(&mut self, voxel: WorldVoxelIndex) -> Result<bool, GridError> {
        self.blockers.add_voxel(&mut self.grids, voxel)
    }

    /// Removes a voxel from a sparse grid, and returns `false` if it did not exist.
    ///
    /// # Errors
    ///
    /// If the grid is gone or dense, the index is outside it, or the voxel is in use: it has
    /// occupants, partitions, or obstacles other than those of blockers.
    pub fn remove_voxel(&mut self, voxel: WorldVoxelIndex) -> Result<bool, GridError> {
        self.grids.sparse_grid(voxel)?;
        if self.voxel(voxel).is_some_and(|voxel| voxel.is_occupied()) {
            return Err(GridError::VoxelInUse { voxel, what: "occupants" });
        }
        if self.partitions.has_any(&self.grids, voxel) {
            return Err(GridError::VoxelInUse { voxel, what: "partitions" });
        }
        self.grids.remove_voxel(voxel)
    }

    /// Starts a queue of the changes to grids, voxels and obstacles.
    pub fn subscribe_grids(&self) -> Subscription<GridEvent> {
        self.grids.subscribe()
    }
}
