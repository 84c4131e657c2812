use std::any::type_name;

use gridforge_core::internal::WorldPersistence;
use gridforge_partition::internal::ProviderPersistence;
use gridforge_scan::internal::{Indexed, ManagerPersistence};
use gridforge_trace::internal::BlockersPersistence;
use serde::Serialize;

use super::{Kind, claims, records};
use crate::{Aabb, Body, ObstacleMask, SnapshotError, SnapshotSchema, VoxelOccupant, VoxelWorld};

pub(in crate::snapshot) struct Encoder(Vec<u8>);

impl Encoder {
    pub(super) fn put<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), SnapshotError> {
        match postcard::to_io(value, &mut self.0) {
            Ok(_) => Ok(()),
            Err(cause) => Err(SnapshotError::Unserializable {
                what: type_name::<T>().into(),
                cause: cause.to_string(),
            }),
        }
    }

    /// A value that takes no bytes is followed by one, so that no count can ask for more work than the
    /// snapshot is long.
    pub(super) fn put_value<T: Serialize>(&mut self, value: &T) -> Result<(), SnapshotError> {
        let before = self.0.len();
        self.put(value)?;
        self.0.resize(self.0.len().max(before + 1), 0);
        Ok(())
    }

    pub(super) fn put_count(&mut self, count: usize) -> Result<(), SnapshotError> {
        self.put(&(count as u64))
    }
}

pub(in crate::snapshot) fn encode<O: VoxelOccupant + Serialize>(
    world: &VoxelWorld<O>,
    kind: Kind,
    schema: &SnapshotSchema,
) -> Result<Vec<u8>, SnapshotError> {
    schema.check()?;
    let codecs =
        world.partitions.types().map(|(type_id, type_name)| schema.by_type(type_id, type_name));
    let codecs = codecs.collect::<Result<Vec<_>, _>>()?;
    let (grids, index) = (world.grids.to_state(), world.occupants.to_state(&world.grids));
    let blocker = |(serial, region, mask): (u64, Aabb, ObstacleMask)| records::Blocker {
        serial,
        min: region.min.into(),
        max: region.max.into(),
        passes: !mask.bits(),
    };

    let mut out = Encoder(Vec::new());
    out.put(&kind)?;
    out.put::<records::World>(&records::World {
        identity: grids.identity,
        grids_added: grids.grids_added,
        blockers_added: grids.tokens_reserved,
        tickets_issued: index.tickets_issued,
        slots: grids
            .slots
            .into_iter()
            .map(|slot| slot.map(|grid| Box::new((*grid).into())))
            .collect(),
        blockers: world.blockers.to_state().into_iter().map(blocker).collect(),
    })?;

    out.put_count(index.occupants.len())?;
    for (occupant, indexed) in world.occupants().zip(index.occupants.iter().copied()) {
        let bits = |it: Indexed| (it.id, it.position.to_array().map(f32::to_bits), it.group);
        out.put(
            &(bits(claims(occupant)) != bits(indexed)).then(|| records::Override::from(indexed)),
        )?;
        out.put(occupant)?;
    }
    out.put_count(index.registrations.len())?;
    for registration in index.registrations {
        out.put(&records::Registration::from(registration))?;
    }
    out.put(&(index.root_levels, index.splits))?;
    let bodies = (0u32..).zip(&index.occupants).filter(|(_, it)| it.body != Body::POINT);
    out.put(&bodies.map(|(ordinal, it)| (ordinal, it.body.mask().bits())).collect::<Vec<_>>())?;

    out.put_count(codecs.len())?;
    for codec in codecs {
        out.put(&codec.name)?;
        (codec.encode)(&world.grids, &world.partitions, &mut out)?;
    }
    Ok(out.0)
}
