//! Changes within a grid: obstacles and sparse voxels.

use super::GridEditing;
use crate::grid::{GridIndexing, MAX_BULK_VOXELS};
use crate::space::IndexBox;
use crate::{
    Grid, GridError, GridEvent, GridId, GridWorld, ObstacleMask, ObstacleToken, VoxelIndex,
    WorldVoxelIndex,
};

impl GridWorld {
    /// Puts an obstacle that stops everything on a voxel, and returns `false` if it was already there.
    ///
    /// # Errors
    ///
    /// If the voxel does not exist, or the token is a blocker's.
    pub fn add_obstacle(
        &mut self,
        voxel: WorldVoxelIndex,
        token: ObstacleToken,
    ) -> Result<bool, GridError> {
        self.add_obstacle_with(voxel, token, ObstacleMask::ALL)
    }

    /// Puts an obstacle that stops `mask` on a voxel, and returns `false` if it was already there.
    /// A voxel holds a token once, so this replaces any other mask that it had.
    ///
    /// # Errors
    ///
    /// If the voxel does not exist, the token is a blocker's, or the mask is empty.
    pub fn add_obstacle_with(
        &mut self,
        voxel: WorldVoxelIndex,
        token: ObstacleToken,
        mask: ObstacleMask,
    ) -> Result<bool, GridError> {
        self.voxel(voxel).ok_or(GridError::NoSuchVoxel { voxel })?;
        check_obstacle(token, mask)?;
        Ok(self.set_obstacle(voxel, token, mask))
    }

    /// Leaves `token` on exactly those voxels of a grid that `is_blocked` agrees to, with `mask`.
    ///
    /// It asks about each voxel once, on a dense grid along x, then y, then z. Then it sends one
    /// [`GridEvent::ObstaclesSet`] and raises the grid's version by one.
    ///
    /// ```
    /// # use gridforge_core::*;
    /// let mut world = GridWorld::new();
    /// let chunk = world.add_grid(GridConfiguration::new([0.0; 3], [32.0; 3]))?;
    /// world.set_obstacles(chunk, ObstacleToken::new(1), ObstacleMask::ALL, |index| index.y < 16)?;
    /// assert_eq!(world.grid(chunk).unwrap().blocked_voxels().count(), 32 * 16 * 32);
    /// # Ok::<(), GridError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the grid is gone or has over 2^30 voxels, the token is a blocker's, or the mask is empty.
    pub fn set_obstacles(
        &mut self,
        grid: GridId,
        token: ObstacleToken,
        mask: ObstacleMask,
        mut is_blocked: impl FnMut(VoxelIndex) -> bool,
    ) -> Result<(), GridError> {
        let live = self.grid(grid).ok_or(GridError::NoSuchGrid { grid })?;
        check_obstacle(token, mask)?;
        if live.voxel_count() > MAX_BULK_VOXELS {
            return Err(GridError::TooLargeForBulk { grid, voxels: live.voxel_count() });
        }
        // Call `is_blocked` for every voxel first, so that a panic in it changes nothing.
        let tiles = if live.is_sparse() {
            let voxels = live.voxels().map(|it| it.index()).filter(|&index| is_blocked(index));
            live.tiling().collect(voxels.map(|index| (index.into(), true)))
        } else {
            live.tiling().sample(|index| is_blocked(index.into()))
        };
        let all = |live: &Grid| live.geometry().indices();
        self.change_terrain(grid, all, |live| {
            live.obstacles.replace(token, mask, &tiles);
            live.version = live.version.wrapping_add(1);
        });
        self.events.publish(None, GridEvent::ObstaclesSet { grid, token });
        Ok(())
    }

    /// The former name of [`set_obstacles`](Self::set_obstacles).
    ///
    /// # Errors
    ///
    /// As for `set_obstacles`.
    #[deprecated(since = "0.3.0", note = "renamed to `set_obstacles`")]
    pub fn replace_obstacles(
        &mut self,
        grid: GridId,
        token: ObstacleToken,
        mask: ObstacleMask,
        is_blocked: impl FnMut(VoxelIndex) -> bool,
    ) -> Result<(), GridError> {
        self.set_obstacles(grid, token, mask, is_blocked)
    }

    /// Takes an obstacle off a voxel, and returns whether it was there. A blocker's stays.
    pub fn remove_obstacle(&mut self, voxel: WorldVoxelIndex, token: ObstacleToken) -> bool {
        token.get().is_some() && self.set_obstacle(voxel, token, ObstacleMask::NONE)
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
            self.set_obstacle(voxel, token, ObstacleMask::NONE);
        }
        Ok(self.set_voxel(voxel, false))
    }

    fn set_voxel(&mut self, voxel: WorldVoxelIndex, exists: bool) -> bool {
        let index = voxel.index().into();
        let range = |_: &Grid| IndexBox::around(index, index);
        let changed = self.change_terrain(voxel.grid(), range, |grid| {
            let changed = grid.set_voxel(index, exists);
            grid.version = grid.version.wrapping_add(changed.into());
            changed
        }) == Some(true);
        let event = if exists {
            GridEvent::VoxelAdded { voxel }
        } else {
            GridEvent::VoxelRemoved { voxel }
        };
        if changed {
            self.events.publish(None, event);
        }
        changed
    }
}

fn check_obstacle(token: ObstacleToken, mask: ObstacleMask) -> Result<(), GridError> {
    token.get().ok_or(GridError::BlockerToken)?;
    if mask == ObstacleMask::NONE { Err(GridError::EmptyMask) } else { Ok(()) }
}
