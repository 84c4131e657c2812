use std::fmt::Display;

use gridforge_core::internal::{SavedObstacles, WorldPersistence, WorldState};
use gridforge_scan::internal::{IndexedOccupant, ManagerPersistence, ManagerState};
use gridforge_trace::internal::BlockersPersistence;
use serde::de::DeserializeOwned;

use super::index_shape::IndexShape;
use super::records::Extra;
use super::{Kind, claims, records, version_1};
use crate::snapshot::{Decoder, values};
use crate::{
    Aabb, Blockers, Body, GridWorld, ObstacleMask, OccupantManager, PartitionProvider,
    SnapshotError, SnapshotSchema, VoxelOccupant, VoxelWorld,
};

pub(in crate::snapshot) fn decode<O: VoxelOccupant + DeserializeOwned>(
    version: u32,
    kind: Kind,
    body: &[u8],
    schema: &SnapshotSchema,
) -> Result<VoxelWorld<O>, SnapshotError> {
    schema.check()?;
    let input = &Decoder::new(version, body, schema);
    match if version == 1 { Kind::World } else { input.take("the kind of snapshot")? } {
        found if found == kind => {}
        Kind::World => {
            return Err(SnapshotError::invalid("it is of a whole world, not of one grid"));
        }
        Kind::Grid => {
            return Err(SnapshotError::invalid("it is of one grid, not of a whole world"));
        }
    }
    let extras: Vec<Extra> = if version == 1 { Vec::new() } else { input.take("the extras")? };
    let wrap =
        extras.iter().find_map(|it| if let Extra::Wrap(axes) = *it { Some(axes) } else { None });
    let (grids, blockers, tickets_issued) = if version == 1 {
        restore_grids(input, input.take::<version_1::World>("the grids")?, kind, wrap)?
    } else {
        restore_grids(input, input.take::<records::World>("the grids")?, kind, wrap)?
    };

    let (values, occupants) =
        if version == 1 { version_1::decode_occupants(input)? } else { occupants(input, extras)? };
    let mut registrations = Vec::with_capacity(values.len());
    input.each(|| {
        registrations.push(input.take::<records::Registration>("a registration")?.into());
        Ok(())
    })?;
    let (shape, small_limit) = index_shape(input, version)?.map(IndexShape::into_parts).unzip();
    let small_limit = small_limit.unwrap_or_default();
    let index = ManagerState { tickets_issued, occupants, registrations, shape, small_limit };
    let occupants =
        OccupantManager::restored(&grids, values, index).map_err(SnapshotError::invalid)?;

    let mut partitions = PartitionProvider::new();
    input.each(|| {
        let codec = schema.by_name(&input.take::<String>("a partition's name")?)?;
        (codec.decode)(&grids, &mut partitions, input)
    })?;
    if input.left() > 0 {
        return Err(SnapshotError::invalid("bytes are left over; do the types match those saved?"));
    }
    Ok(VoxelWorld { grids, blockers, occupants, partitions })
}

fn index_shape(input: &Decoder, version: u32) -> Result<Option<IndexShape>, SnapshotError> {
    const WHAT: &str = "the shape of the index";
    match version {
        1 => Ok(None),
        // It is that of a tree, and means nothing to the rows.
        2 => input.take::<(Vec<u8>, Vec<u32>)>(WHAT).map(|_| None),
        _ => input.take(WHAT),
    }
}

/// The occupants, and what the index is to hold of each.
fn occupants<O: VoxelOccupant + DeserializeOwned>(
    input: &Decoder,
    extras: Vec<Extra>,
) -> Result<(Vec<O>, Vec<IndexedOccupant>), SnapshotError> {
    let count: u64 = input.take("a count")?;
    // Each has a registration still to come, of seven bytes or more.
    let mut values = Vec::with_capacity(count.min(input.left() as u64 / 8) as usize);
    values::read(input, |reader| {
        (0..count).try_for_each(|_| reader.next().map(|value: O| values.push(value)))
    })?;

    let mut indexed: Vec<_> = values.iter().map(claims).collect();
    let mut change = |ordinal: u32, change: &dyn Fn(IndexedOccupant) -> IndexedOccupant| {
        let occupant = indexed.get_mut(ordinal as usize).map(|it| *it = change(*it));
        occupant.ok_or_else(|| SnapshotError::invalid("it names an occupant that is not there"))
    };
    for extra in extras {
        match extra {
            Extra::Overrides(all) => all.into_iter().try_for_each(|(ordinal, record)| {
                change(ordinal, &|it| IndexedOccupant { body: it.body, ..record.into() })
            })?,
            Extra::Wrap(_) => {}
            Extra::Radii(all) => all.into_iter().try_for_each(|(ordinal, radius)| {
                change(ordinal, &|it| IndexedOccupant {
                    body: Body::ball(radius).stopped_by(it.body.mask()),
                    ..it
                })
            })?,
            Extra::Masks(all) => all.into_iter().try_for_each(|(ordinal, bits)| {
                let mask = ObstacleMask::from_bits(bits);
                change(ordinal, &|it| IndexedOccupant { body: it.body.stopped_by(mask), ..it })
            })?,
        }
    }
    Ok((values, indexed))
}

/// Also returns how many tickets have been issued.
fn restore_grids<T: TryInto<SavedObstacles, Error: Display>, M: Into<u32>>(
    input: &Decoder,
    world: records::World<T, M>,
    kind: Kind,
    wrap: Option<[Option<[f32; 2]>; 3]>,
) -> Result<(GridWorld, Blockers, u32), SnapshotError> {
    let is_bare = world.blockers.is_empty() && wrap.is_none();
    if kind == Kind::Grid && !(matches!(world.slots[..], [Some(_)]) && is_bare) {
        return Err(SnapshotError::invalid("it should have one grid, and no blockers or wrap"));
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
        wrap: wrap.unwrap_or_default(),
        slots: slots.collect::<Result<_, _>>().map_err(SnapshotError::invalid)?,
    };
    let budget = &input.budget;
    let (grids, blockers) =
        GridWorld::restored(state, budget, |it| Blockers::restored(it, blockers, budget))
            .map_err(|error| input.explain(error))?;
    Ok((grids, blockers, world.tickets_issued))
}
