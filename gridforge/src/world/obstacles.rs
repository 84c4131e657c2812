use crate::{
    Aabb, BlockerId, GridError, GridId, ObstacleMask, ObstacleToken, VoxelIndex, VoxelWorld,
    WorldVoxelIndex,
};

/// # Obstacles and blockers
impl<O> VoxelWorld<O> {
    /// Puts an obstacle that stops everything on a voxel, and returns `false` if it was already there.
    ///
    /// Nobody can enter a blocked voxel or see through it. Those already in it stay.
    ///
    /// # Errors
    ///
    /// If the voxel does not exist, or the token is a blocker's.
    pub fn add_obstacle(
        &mut self,
        voxel: WorldVoxelIndex,
        token: ObstacleToken,
    ) -> Result<bool, GridError> {
        self.grids.add_obstacle(voxel, token)
    }

    /// Puts an obstacle that stops only `mask` on a voxel, and returns `false` if it was already there.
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
        self.grids.add_obstacle_with(voxel, token, mask)
    }

    /// Leaves `token` on exactly those voxels of a grid that `is_blocked` agrees to, with `mask`.
    ///
    /// It asks about each voxel once, on a dense grid along x, then y, then z. Then it sends one
    /// [`ObstaclesSet`](crate::GridEvent::ObstaclesSet) and raises the grid's version by one.
    ///
    /// # Errors
    ///
    /// If the grid is gone or has over 2^30 voxels, the token is a blocker's, or the mask is empty.
    pub fn set_obstacles(
        &mut self,
        grid: GridId,
        token: ObstacleToken,
        mask: ObstacleMask,
        is_blocked: impl FnMut(VoxelIndex) -> bool,
    ) -> Result<(), GridError> {
        self.grids.set_obstacles(grid, token, mask, is_blocked)
    }

    /// Takes an obstacle off a voxel, and returns whether it was there. A blocker's stays.
    pub fn remove_obstacle(&mut self, voxel: WorldVoxelIndex, token: ObstacleToken) -> bool {
        self.grids.remove_obstacle(voxel, token)
    }

    /// Blocks the voxels that `region` [covers](crate::GridTracer::covered_voxels), now and in grids
    /// and voxels added later.
    ///
    /// # Errors
    ///
    /// If the region is not finite or covers over 2^26 voxels, or all blockers together would cover
    /// over 2^28, or reach into over 2^22 tiles of 512 voxels.
    pub fn add_blocker(&mut self, region: Aabb) -> Result<BlockerId, GridError> {
        self.blockers.add(&mut self.grids, region)
    }

    /// Like [`add_blocker`](Self::add_blocker), for only those who are stopped by a bit of `mask`.
    ///
    /// # Errors
    ///
    /// Also if the mask is empty.
    pub fn add_blocker_with(
        &mut self,
        region: Aabb,
        mask: ObstacleMask,
    ) -> Result<BlockerId, GridError> {
        self.blockers.add_with(&mut self.grids, region, mask)
    }

    /// Lifts a blocker, and returns whether it was there. Other obstacles on its voxels stay.
    pub fn remove_blocker(&mut self, blocker: BlockerId) -> bool {
        self.blockers.remove(&mut self.grids, blocker)
    }
}
