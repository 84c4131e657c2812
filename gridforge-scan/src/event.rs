use gridforge_core::WorldVoxelIndex;

use crate::GlobalId;

/// A change to who is registered in a voxel. A move between voxels is a `Left`, then an `Entered`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum OccupantEvent {
    /// An occupant was registered in a voxel.
    #[non_exhaustive]
    Entered {
        /// The occupant.
        id: GlobalId,
        /// The voxel.
        voxel: WorldVoxelIndex,
    },
    /// An occupant's registration in a voxel ended.
    #[non_exhaustive]
    Left {
        /// The occupant.
        id: GlobalId,
        /// The voxel, whose grid may have been removed.
        voxel: WorldVoxelIndex,
    },
    /// `clone_from` replaced the whole state. Rebuild whatever you derived from earlier events.
    Replaced,
}
