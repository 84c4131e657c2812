//! Events are data in queues that subscribers drain when it suits them.

mod channel;

pub use channel::{Audience, Channel, Subscription};

use crate::{GridId, ObstacleToken, WorldVoxelIndex};

/// A change to the grids, their voxels or their obstacles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum GridEvent {
    /// A grid was added, with all the voxels it was configured with. One that was put back also
    /// comes with its obstacles.
    #[non_exhaustive]
    GridAdded {
        /// The new grid.
        grid: GridId,
    },
    /// A grid was removed. Its voxels and obstacles went with it, without events of their own.
    #[non_exhaustive]
    GridRemoved {
        /// The handle it had.
        grid: GridId,
    },
    /// A sparse grid gained a voxel.
    #[non_exhaustive]
    VoxelAdded {
        /// The new voxel.
        voxel: WorldVoxelIndex,
    },
    /// A sparse grid lost a voxel.
    #[non_exhaustive]
    VoxelRemoved {
        /// The handle it had.
        voxel: WorldVoxelIndex,
    },
    /// A voxel gained an obstacle, from a caller or a blocker, or one of its obstacles has a new mask.
    #[non_exhaustive]
    ObstacleAdded {
        /// The voxel, which is now blocked.
        voxel: WorldVoxelIndex,
        /// The obstacle's token.
        token: ObstacleToken,
    },
    /// A voxel lost an obstacle.
    #[non_exhaustive]
    ObstacleRemoved {
        /// The voxel, which other obstacles may still block.
        voxel: WorldVoxelIndex,
        /// The obstacle's token.
        token: ObstacleToken,
    },
    /// `clone_from` replaced the whole state. Rebuild whatever you derived from earlier events.
    Replaced,
    /// The voxels of a grid that hold a token were set all at once, without events for each.
    #[non_exhaustive]
    ObstaclesSet {
        /// The grid, any of whose voxels may have changed.
        grid: GridId,
        /// The obstacles' token.
        token: ObstacleToken,
    },
}
