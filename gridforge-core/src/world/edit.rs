//! Changes within a grid: obstacles and sparse voxels.

use super::GridEditing;
use crate::{GridError, GridEvent, GridWorld, ObstacleToken, WorldVoxelIndex};

impl GridWorld {
    /// Puts an obstacle on a voxel, and returns `false` if that token was already there.
    ///
    /// # Errors
    ///
    /// If the voxel does not exist, or the token is a blocker's.
    pub fn add_obstacle(
        &mut self,
        voxel: WorldVoxelIndex,
        token: ObstacleToken,
    ) -> Result<bool, GridError> {
        self.voxel(voxel).ok_or(GridError::NoSuchVoxel { voxel })?;
        token.get().ok_or(GridError::BlockerToken)?;
        Ok(self.set_obstacle(voxel, token, true))
    }

    /// Takes an obstacle off a voxel, and returns whether it was there. A blocker's stays.
    pub fn remove_obstacle(&mut self, voxel: WorldVoxelIndex, token: ObstacleToken) -> bool {
        token.get().is_some() && self.set_obstacle(voxel, token, false)
    }

    /// Adds a voxel to a sparse grid, and returns `false` if it already existed.
    ///
    /// # Errors
    ///
    /// If the grid is gone or dense, or the index is outside its bounds.
    pub fn add_voxel(&mut self, voxel: WorldVoxelIndex) -> Result<bool, GridError> {
        self.sparse_grid(voxel)?;
        Ok(self.set_voxel(voxel, true))
    }

    /// Removes a voxel from a sparse grid, and returns `false` if it did not exist.
    ///
    /// # Errors
    ///
    /// If the grid is gone or dense, the index is outside its bounds, or the voxel has obstacles
    /// other than those of blockers.
    pub fn remove_voxel(&mut self, voxel: WorldVoxelIndex) -> Result<bool, GridError> {
        let Some(view) = self.sparse_grid(voxel)?.voxel(voxel.index()) else { return Ok(false) };
        let tokens: Vec<_> = view.obstacles().collect();
        if tokens.iter().any(|token| token.get().is_some()) {
            return Err(GridError::VoxelInUse { voxel, what: "obstacles" });
        }
        for token in tokens {
            self.set_obstacle(voxel, token, false);
        }
        Ok(self.set_voxel(voxel, false))
    }

    fn set_voxel(&mut self, voxel: WorldVoxelIndex, exists: bool) -> bool {
        let Some(grid) = self.grid_mut(voxel.grid()) else { return false };
        let (Some(set), index) = (&mut grid.sparse, voxel.index().into()) else { return false };
        let (changed, event) = if exists {
            (set.insert(index), GridEvent::VoxelAdded { voxel })
        } else {
            (set.remove(index), GridEvent::VoxelRemoved { voxel })
        };
        if changed {
            grid.version = grid.version.wrapping_add(1);
            self.events.publish(None, event);
        }
        changed
    }
}
