//! What version 1 stores in another way.

use gridforge_core::internal::SavedObstacles;
use gridforge_partition::internal::ProviderPersistence;
use gridforge_scan::internal::IndexedOccupant;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::columns::grid_in_slot;
use super::{claims, records};
use crate::snapshot::{Decoder, values};
use crate::{GridWorld, PartitionProvider, SnapshotError};
use crate::{VoxelOccupant, VoxelPartition, WorldVoxelIndex};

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

/// Each comes after its override, if it has one.
pub(super) fn decode_occupants<O: VoxelOccupant + DeserializeOwned>(
    input: &Decoder,
) -> Result<(Vec<O>, Vec<IndexedOccupant>), SnapshotError> {
    let mut occupants = Vec::new();
    let mut indexed = Vec::new();
    each_value(input, || {
        let record: Option<records::Override> = input.take(std::any::type_name::<O>())?;
        let occupant: O = values::read_plain(input)?;
        indexed.push(record.map_or_else(|| claims(&occupant), Into::into));
        occupants.push(occupant);
        Ok(())
    })?;
    Ok((occupants, indexed))
}

/// Each value comes with its grid's slot and its index.
pub(super) fn decode_column<T: VoxelPartition + DeserializeOwned>(
    grids: &GridWorld,
    partitions: &mut PartitionProvider,
    input: &Decoder,
) -> Result<(), SnapshotError> {
    each_value(input, || {
        let (slot, index): (u32, [i32; 3]) = input.take("a partition's voxel")?;
        let voxel = WorldVoxelIndex::new(grid_in_slot(grids, slot)?.id(), index.into());
        partitions
            .restore(grids, voxel, values::read_plain::<T>(input)?)
            .map_err(SnapshotError::invalid)
    })
}

/// Nothing says how deep these are, so they all share one stack that has room.
fn each_value(
    input: &Decoder,
    value: impl FnMut() -> Result<(), SnapshotError>,
) -> Result<(), SnapshotError> {
    input.stack.grow(0, || input.each(value))
}
