use gridforge_core::internal::WorldPersistence;
use gridforge_partition::internal::ProviderPersistence;
use gridforge_scan::internal::{Indexed, ManagerPersistence};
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
    let (grids, index) = (world.grids.to_state(), world.occupants.to_state(&world.grids));
    let blocker = |(serial, region, mask): (u64, Aabb, ObstacleMask)| records::Blocker {
        serial,
        min: region.min.into(),
        max: region.max.into(),
        passes: !mask.bits(),
    };

    let numbered = || (0u32..).zip(&index.occupants);
    let masks = numbered().map(|(ordinal, it)| (ordinal, it.body.mask()));
    let masks = masks.filter(|it| it.1 != ObstacleMask::ALL).map(|(at, mask)| (at, mask.bits()));
    let radii =
        numbered().map(|(ordinal, it)| (ordinal, it.body.radius())).filter(|it| it.1 != 0.0);
    let bits = |it: Indexed| (it.id, it.position.to_array().map(f32::to_bits), it.group);
    let overrides = numbered()
        .zip(world.occupants())
        .filter(|&((_, &indexed), occupant)| bits(claims(occupant)) != bits(indexed))
        .map(|((ordinal, &indexed), _)| (ordinal, indexed.into()));
    let mut extras = vec![
        Extra::Overrides(overrides.collect()),
        Extra::Masks(masks.collect()),
        Extra::Wrap(grids.wrap),
        Extra::Radii(radii.collect()),
    ];
    extras.retain(|extra| !extra.is_empty());

    let mut out = Encoder { bytes: Vec::new(), max_depth: schema.max_depth };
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
