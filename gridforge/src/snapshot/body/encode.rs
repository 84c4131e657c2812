use std::any::type_name;

use gridforge_core::internal::{GridIdParts, WorldPersistence};
use gridforge_partition::internal::ProviderPersistence;
use gridforge_scan::internal::{Indexed, ManagerPersistence};
use gridforge_trace::internal::BlockersPersistence;
use serde::Serialize;

use super::{claims, records};
use crate::{
    Aabb, GridWorld, PartitionProvider, SnapshotError, SnapshotSchema, VoxelOccupant,
    VoxelPartition, VoxelWorld,
};

pub(in crate::snapshot) struct Encoder(Vec<u8>);

impl Encoder {
    fn put<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), SnapshotError> {
        match postcard::to_io(value, &mut self.0) {
            Ok(_) => Ok(()),
            Err(cause) => Err(SnapshotError::Unserializable {
                what: type_name::<T>().into(),
                cause: cause.to_string(),
            }),
        }
    }

    fn put_count(&mut self, count: usize) -> Result<(), SnapshotError> {
        self.put(&(count as u64))
    }
}

pub(in crate::snapshot) fn encode<O: VoxelOccupant + Serialize>(
    world: &VoxelWorld<O>,
    schema: &SnapshotSchema,
) -> Result<Vec<u8>, SnapshotError> {
    schema.check()?;
    let codecs =
        world.partitions.types().map(|(type_id, type_name)| schema.by_type(type_id, type_name));
    let codecs = codecs.collect::<Result<Vec<_>, _>>()?;
    let (grids, index) = (world.grids.to_state(), world.occupants.to_state(&world.grids));
    let blocker = |(serial, region): (u64, Aabb)| records::Blocker {
        serial,
        min: region.min.into(),
        max: region.max.into(),
    };

    let mut out = Encoder(Vec::new());
    out.put(&records::World {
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
    for (occupant, indexed) in world.occupants().zip(index.occupants) {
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

    out.put_count(codecs.len())?;
    for codec in codecs {
        out.put(&codec.name)?;
        (codec.encode)(&world.grids, &world.partitions, &mut out)?;
    }
    Ok(out.0)
}

pub(in crate::snapshot) fn encode_column<T: VoxelPartition + Serialize>(
    grids: &GridWorld,
    partitions: &PartitionProvider,
    out: &mut Encoder,
) -> Result<(), SnapshotError> {
    let view = partitions.view::<T>(grids);
    out.put_count(view.iter().count())?;
    view.iter().try_for_each(|(voxel, value)| {
        out.put(&(voxel.grid().slot() as u32, <[i32; 3]>::from(voxel.index())))?;
        out.put(value)
    })
}
