//! No count is trusted for allocation: lists grow as their items are read, and each item takes at
//! least a byte, so memory and time follow the size of the file.

use std::any::type_name;

use gridforge_core::internal::{GridLookup, WorldPersistence, WorldState};
use gridforge_partition::internal::ProviderPersistence;
use gridforge_scan::internal::{ManagerPersistence, ManagerState};
use gridforge_trace::internal::BlockersPersistence;
use serde::de::DeserializeOwned;

use super::{claims, records};
use crate::{
    Aabb, Blockers, GridWorld, OccupantManager, PartitionProvider, SnapshotError, SnapshotSchema,
    VoxelOccupant, VoxelPartition, VoxelWorld, WorldVoxelIndex,
};

pub(in crate::snapshot) struct Decoder<'a>(&'a [u8]);

impl Decoder<'_> {
    fn take<T: DeserializeOwned>(&mut self, what: &str) -> Result<T, SnapshotError> {
        let (value, rest) = postcard::take_from_bytes(self.0).map_err(|cause| {
            SnapshotError::invalid(format_args!(
                "could not read {what}; do the types and their fields match those saved? ({cause})"
            ))
        })?;
        self.0 = rest;
        Ok(value)
    }

    fn each(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Result<(), SnapshotError>,
    ) -> Result<(), SnapshotError> {
        (0..self.take::<u64>("a count")?).try_for_each(|_| item(self))
    }
}

pub(in crate::snapshot) fn decode<O: VoxelOccupant + DeserializeOwned>(
    version: u32,
    body: &[u8],
    schema: &SnapshotSchema,
) -> Result<VoxelWorld<O>, SnapshotError> {
    schema.check()?;
    let mut input = Decoder(body);
    let world: records::World = input.take("the grids")?;
    let mut index = ManagerState {
        tickets_issued: world.tickets_issued,
        occupants: Vec::new(),
        registrations: Vec::new(),
        root_levels: Vec::new(),
        splits: Vec::new(),
    };
    let (grids, blockers) = restore_grids(world)?;

    let mut values = Vec::new();
    input.each(|input| {
        let indexed: Option<records::Override> = input.take(type_name::<O>())?;
        let occupant: O = input.take(type_name::<O>())?;
        index.occupants.push(indexed.map_or_else(|| claims(&occupant), Into::into));
        values.push(occupant);
        Ok(())
    })?;
    input.each(|input| {
        index.registrations.push(input.take::<records::Registration>("a registration")?.into());
        Ok(())
    })?;
    if version >= 2 {
        (index.root_levels, index.splits) = input.take("the shape of the index")?;
    }
    let occupants =
        OccupantManager::from_state(&grids, values, index).map_err(SnapshotError::invalid)?;

    let mut partitions = PartitionProvider::new();
    input.each(|input| {
        let codec = schema.by_name(&input.take::<String>("a partition's name")?)?;
        (codec.decode)(&grids, &mut partitions, input)
    })?;
    if !input.0.is_empty() {
        return Err(SnapshotError::invalid("bytes are left over; do the types match those saved?"));
    }
    Ok(VoxelWorld { grids, blockers, occupants, partitions })
}

fn restore_grids(world: records::World) -> Result<(GridWorld, Blockers), SnapshotError> {
    let serials = world.blockers.iter().map(|blocker| blocker.serial);
    // No world issues 2^63 blockers, and one that claimed to could overflow its counter.
    if !serials.chain([world.blockers_added, 1 << 63]).is_sorted_by(|a, b| a < b) {
        return Err(SnapshotError::invalid("the blockers' serials are out of order"));
    }
    let blockers = world.blockers.iter().map(|it| (it.serial, Aabb::new(it.min, it.max))).collect();
    let state = WorldState {
        identity: world.identity,
        grids_added: world.grids_added,
        tokens_reserved: world.blockers_added,
        slots: world
            .slots
            .into_iter()
            .map(|slot| slot.map(|grid| Box::new((*grid).into())))
            .collect(),
    };
    GridWorld::from_state(state, |grids| Blockers::from_state(grids, blockers))
        .map_err(SnapshotError::invalid)
}

pub(in crate::snapshot) fn decode_column<T: VoxelPartition + DeserializeOwned>(
    grids: &GridWorld,
    partitions: &mut PartitionProvider,
    input: &mut Decoder,
) -> Result<(), SnapshotError> {
    input.each(|input| {
        let (slot, index): (u32, [i32; 3]) = input.take("a partition's voxel")?;
        let grid = grids.grid_in_slot(slot as usize);
        let grid = grid.ok_or_else(|| {
            SnapshotError::invalid("a partition is in a grid that does not exist")
        })?;
        let voxel = WorldVoxelIndex::new(grid.id(), index.into());
        partitions
            .restore(grids, voxel, input.take::<T>(type_name::<T>())?)
            .map_err(SnapshotError::invalid)
    })
}
