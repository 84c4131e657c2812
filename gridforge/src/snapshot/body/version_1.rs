//! What version 1 stores in another way.

use std::any::type_name;

use gridforge_core::internal::SavedObstacles;
use gridforge_partition::internal::ProviderPersistence;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::columns::grid_in_slot;
use super::{Decoder, records};
use crate::{GridWorld, PartitionProvider, SnapshotError, VoxelPartition, WorldVoxelIndex};

pub(super) type World = records::World<Obstacles, NoMask>;

/// Each with its index and token.
#[derive(Deserialize)]
pub(super) struct Obstacles(Vec<([i32; 3], u64)>);

impl From<Obstacles> for SavedObstacles {
    fn from(Obstacles(all): Obstacles) -> Self {
        Self::Voxels(all.into_iter().map(|(index, token)| (index.into(), token)).collect())
    }
}

/// Takes no bytes. Nothing passes such a blocker.
#[derive(Deserialize)]
pub(super) struct NoMask;

impl From<NoMask> for u32 {
    fn from(_: NoMask) -> Self {
        0
    }
}

/// Each value comes with its grid's slot and its index.
pub(super) fn decode_column<T: VoxelPartition + DeserializeOwned>(
    grids: &GridWorld,
    partitions: &mut PartitionProvider,
    input: &mut Decoder,
) -> Result<(), SnapshotError> {
    input.each(|input| {
        let (slot, index): (u32, [i32; 3]) = input.take("a partition's voxel")?;
        let voxel = WorldVoxelIndex::new(grid_in_slot(grids, slot)?.id(), index.into());
        partitions
            .restore(grids, voxel, input.take::<T>(type_name::<T>())?)
            .map_err(SnapshotError::invalid)
    })
}
