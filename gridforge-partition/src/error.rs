use gridforge_core::{GridId, WorldVoxelIndex};

/// What a partition's callback fails with. Any error, or a string, converts into it.
pub type CallbackError = Box<dyn std::error::Error + Send + Sync>;

/// Why a partition was not added. The voxel is unchanged.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PartitionError {
    /// The voxel's grid is gone, or does not have it.
    #[error("{voxel} does not exist, or its grid is no longer in the world")]
    NoSuchVoxel {
        /// The handle given.
        voxel: WorldVoxelIndex,
    },
    /// The voxel already has a partition of this type.
    #[error("{voxel} already has a partition of type {type_name}")]
    AlreadyAttached {
        /// The voxel given.
        voxel: WorldVoxelIndex,
        /// The partition's type.
        type_name: &'static str,
    },
    /// The partition's `on_add_to_voxel` failed.
    #[error("{type_name} refused to be added to {voxel}: {error}")]
    CallbackFailed {
        /// The voxel given.
        voxel: WorldVoxelIndex,
        /// The partition's type.
        type_name: &'static str,
        /// What the callback returned.
        error: CallbackError,
    },
    /// The grid was removed, or belongs to another world.
    #[error("{grid} is not in this world")]
    NoSuchGrid {
        /// The handle given.
        grid: GridId,
    },
    /// The grid is too large to fill.
    #[error(
        "a {type_name} on all {voxels} voxels of {grid} is over the limit of 2^30 values or 4 GiB, or more than memory holds"
    )]
    TooLarge {
        /// The grid given.
        grid: GridId,
        /// How many voxels it has.
        voxels: u64,
        /// The partition's type.
        type_name: &'static str,
    },
}

/// A refused partition, handed back.
#[non_exhaustive]
pub struct PartitionRejected<T> {
    /// The value, as its callbacks left it.
    pub partition: T,
    /// Why it was refused.
    pub reason: PartitionError,
}

gridforge_core::impl_rejection!(PartitionRejected, PartitionError);
