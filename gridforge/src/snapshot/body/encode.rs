use gridforge_core::internal::WorldPersistence;
use gridforge_partition::internal::ProviderPersistence;
use gridforge_scan::internal::{IndexedOccupant, ManagerPersistence};
use gridforge_trace::internal::BlockersPersistence;
use serde::Serialize;

use super::index_shape::IndexShape;
use super::records::Extra;
use super::{Kind, claims, records};
use crate::snapshot::{Encoder, values};
use crate::{Aabb, ObstacleMask, SnapshotError, SnapshotSchema, VoxelOccupant, VoxelWorld};

pub(in crate::snapshot) fn encode<O: VoxelOccupant + Serialize>(
    world: &VoxelWorld<O>,
    kind: Kind,
    schema: &SnapshotSchema,
) -> Result<Vec<u8>, SnapshotError> {
    schema.check()?;
    let codecs =
        world.partitions.types().map(|(type_id, type_name)| schema.by_type(type_id, type_name));
    let codecs = codecs.collect::<Result<Vec<_>, _>>()?;
    let grids = world.grids.to_state();
    let index = world.occupants.to_state(&world.grids);
    let blocker = |(serial, region, mask): (u64, Aabb, ObstacleMask)| records::Blocker {
        serial,
        min: region.min.into(),
        max: region.max.into(),
        passes: !mask.bits(),
    };

    let mut overrides = Vec::new();
    let mut masks = Vec::new();
    let mut radii = Vec::new();
    let bits = |it: IndexedOccupant| (it.id, it.position.to_array().map(f32::to_bits), it.group);
    for ((ordinal, &indexed), occupant) in (0u32..).zip(&index.occupants).zip(world.occupants()) {
        if bits(claims(occupant)) != bits(indexed) {
            overrides.push((ordinal, indexed.into()));
        }
        if indexed.body.mask() != ObstacleMask::ALL {
            masks.push((ordinal, indexed.body.mask().bits()));
        }
        if indexed.body.radius() != 0.0 {
            radii.push((ordinal, indexed.body.radius()));
        }
    }
    let mut extras = vec![
        Extra::Overrides(overrides),
        Extra::Masks(masks),
        Extra::Wrap(grids.wrap),
        Extra::Radii(radii),
    ];
    extras.retain(|extra| !extra.is_empty());

    // An `Occupant` and its registration take about so much.
    let mut out = Encoder {
        bytes: Vec::with_capacity(48 * index.occupants.len()),
        max_depth: schema.max_depth,
    };
    out.put(&(kind, extras));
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
    });

    out.put_count(index.occupants.len());
    values::write(&mut out, || world.occupants())?;
    out.put_count(index.registrations.len());
    for registration in index.registrations {
        out.put(&records::Registration::from(registration));
    }
    out.put(&index.shape.map(|shape| IndexShape::new(shape, index.small_limit)));

    out.put_count(codecs.len());
    for codec in codecs {
        out.put(&codec.name);
        (codec.encode)(&world.grids, &world.partitions, &mut out)?;
    }
    Ok(out.bytes)
}
