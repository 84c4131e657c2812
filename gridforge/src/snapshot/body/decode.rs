//! No count is trusted for allocation: lists grow as their items are read, and each item takes at
//! least a byte, so memory and time follow the size of the file.

use std::any::type_name;
use std::fmt::Display;

use gridforge_core::internal::{SavedObstacles, WorldPersistence, WorldState};
use gridforge_scan::internal::{ManagerPersistence, ManagerState};
use gridforge_trace::internal::BlockersPersistence;
use serde::de::DeserializeOwned;

use super::{Kind, claims, records, version_1};
use crate::{
    Aabb, Blockers, Body, GridWorld, ObstacleMask, OccupantManager, PartitionProvider,
    SnapshotError, SnapshotSchema, VoxelOccupant, VoxelWorld,
};

pub(in crate::snapshot) struct Decoder<'a> {
    rest: &'a [u8],
    pub(super) version: u32,
}

impl Decoder<'_> {
    pub(super) fn take<T: DeserializeOwned>(&mut self, what: &str) -> Result<T, SnapshotError> {
        let (value, rest) = postcard::take_from_bytes(self.rest).map_err(|cause| {
            SnapshotError::invalid(format_args!(
                "could not read {what}; do the types and their fields match those saved? ({cause})"
            ))
        })?;
        self.rest = rest;
        Ok(value)
    }

    /// Reads what `Encoder::put_value` wrote.
    pub(super) fn take_value<T: DeserializeOwned>(&mut self) -> Result<T, SnapshotError> {
        let before = self.rest.len();
        let value = self.take(type_name::<T>())?;
        if self.rest.len() == before {
            self.take::<u8>(type_name::<T>())?;
        }
        Ok(value)
    }

    pub(super) fn each(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Result<(), SnapshotError>,
    ) -> Result<(), SnapshotError> {
        (0..self.take::<u64>("a count")?).try_for_each(|_| item(self))
    }
}

pub(in crate::snapshot) fn decode<O: VoxelOccupant + DeserializeOwned>(
    version: u32,
    kind: Kind,
    body: &[u8],
    schema: &SnapshotSchema,
) -> Result<VoxelWorld<O>, SnapshotError> {
    schema.check()?;
    let mut input = Decoder { rest: body, version };
    match if version == 1 { Kind::World } else { input.take("the kind of snapshot")? } {
        found if found == kind => {}
        Kind::World => {
            return Err(SnapshotError::invalid("it is of a whole world, not of one grid"));
        }
        Kind::Grid => {
            return Err(SnapshotError::invalid("it is of one grid, not of a whole world"));
        }
    }
    let (grids, blockers, tickets_issued) = if version == 1 {
        restore_grids(input.take::<version_1::World>("the grids")?, kind)?
    } else {
        restore_grids(input.take::<records::World>("the grids")?, kind)?
    };
    let mut index = ManagerState {
        tickets_issued,
        occupants: Vec::new(),
        registrations: Vec::new(),
        root_levels: Vec::new(),
        splits: Vec::new(),
    };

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
        for (ordinal, mask) in input.take::<Vec<(u32, u32)>>("the bodies")? {
            let occupant = index.occupants.get_mut(ordinal as usize);
            let occupant =
                occupant.ok_or_else(|| SnapshotError::invalid("a body has no occupant"))?;
            occupant.body = Body::POINT.stopped_by(ObstacleMask::from_bits(mask));
        }
    }
    let occupants =
        OccupantManager::from_state(&grids, values, index).map_err(SnapshotError::invalid)?;

    let mut partitions = PartitionProvider::new();
    input.each(|input| {
        let codec = schema.by_name(&input.take::<String>("a partition's name")?)?;
        (codec.decode)(&grids, &mut partitions, input)
    })?;
    if !input.rest.is_empty() {
        return Err(SnapshotError::invalid("bytes are left over; do the types match those saved?"));
    }
    Ok(VoxelWorld { grids, blockers, occupants, partitions })
}

/// Also returns how many tickets have been issued.
fn restore_grids<T: TryInto<SavedObstacles, Error: Display>, M: Into<u32>>(
    world: records::World<T, M>,
    kind: Kind,
) -> Result<(GridWorld, Blockers, u32), SnapshotError> {
    if kind == Kind::Grid && !(matches!(world.slots[..], [Some(_)]) && world.blockers.is_empty()) {
        return Err(SnapshotError::invalid("it should have one grid and no blockers"));
    }
    let serials = world.blockers.iter().map(|blocker| blocker.serial);
    // No world issues 2^63 blockers, and one that claimed to could overflow its counter.
    if !serials.chain([world.blockers_added, 1 << 63]).is_sorted_by(|a, b| a < b) {
        return Err(SnapshotError::invalid("the blockers' serials are out of order"));
    }
    let blocker = |it: records::Blocker<M>| {
        (it.serial, Aabb::new(it.min, it.max), ObstacleMask::from_bits(!it.passes.into()))
    };
    let blockers = world.blockers.into_iter().map(blocker).collect();
    let slots = world
        .slots
        .into_iter()
        .map(|slot| slot.map(|grid| grid.into_state().map(Box::new)).transpose());
    let state = WorldState {
        identity: world.identity,
        grids_added: world.grids_added,
        tokens_reserved: world.blockers_added,
        slots: slots.collect::<Result<_, _>>().map_err(SnapshotError::invalid)?,
    };
    let (grids, blockers) =
        GridWorld::from_state(state, |grids| Blockers::from_state(grids, blockers))
            .map_err(SnapshotError::invalid)?;
    Ok((grids, blockers, world.tickets_issued))
}
