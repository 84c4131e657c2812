//! The system that brings the occupants in step with the entities.
//!
//! It compares the two every time instead of following change and removal events. Those miss too
//! much: a removed grid, a lifted obstacle, a disabled entity, a rolled-back world, or the frames
//! in which a run condition held the set back.

use bevy_ecs::prelude::*;

use super::refusal::Refusals;
use super::tracked::TrackedEntities;
use super::{PlacementRefused, ToEntity, TrackedWorld};
use crate::{GlobalId, Occupant, OccupantError, VoxelOccupant, VoxelWorld};

/// The work of one run, kept for its memory.
#[derive(Default)]
pub(super) struct Changes {
    gone: Vec<GlobalId>,
    moved: Vec<Occupant>,
    new: Vec<Occupant>,
}

impl Changes {
    fn find(&mut self, world: &VoxelWorld, entities: &TrackedEntities) {
        for registered in world.occupants() {
            let id = registered.global_id();
            match Entity::try_from_bits(id.get()).and_then(|entity| entities.occupant(entity)) {
                None => self.gone.push(id),
                Some(wanted) if wanted != *registered => self.moved.push(wanted),
                Some(_) => {}
            }
        }
        if world.occupants().len() - self.gone.len() < entities.iter().len() {
            let missing = entities.iter().filter(|e| world.occupant(e.to_bits()).is_none());
            self.new.extend(missing.filter_map(|entity| entities.occupant(entity)));
        }
    }
}

pub(super) fn sync(
    mut world: ResMut<TrackedWorld>,
    entities: TrackedEntities,
    mut changes: Local<Changes>,
    mut refusals: ResMut<Refusals>,
    mut messages: MessageWriter<PlacementRefused>,
) {
    changes.find(&world, &entities);
    refusals.start_run();
    let mut report = |world: &VoxelWorld, wanted: Occupant, reason| {
        let (entity, position) = (wanted.global_id().entity(), wanted.position);
        let stays_at = world.occupant(wanted.global_id()).map(|occupant| occupant.position);
        let refusal = PlacementRefused { entity, position, stays_at, reason };
        if refusals.note(refusal) {
            messages.write(refusal);
        }
    };

    // Removals, then moves, then registrations: each may free a place for the next.
    for id in changes.gone.drain(..) {
        world.deregister(id);
    }
    let mut waiting = usize::MAX;
    while changes.moved.len() < waiting {
        waiting = changes.moved.len();
        changes.moved.retain(|&wanted| match move_occupant(&mut world, wanted) {
            Ok(()) => false,
            // Whoever fills the voxel may be leaving it later in this round.
            Err(OccupantError::Full { .. }) => true,
            Err(reason) => {
                report(&world, wanted, reason);
                false
            }
        });
        // A column on the march clears from its head, which may be at either end of the list.
        changes.moved.reverse();
    }
    for wanted in changes.moved.drain(..) {
        if let Err(reason) = move_occupant(&mut world, wanted) {
            report(&world, wanted, reason);
        }
    }
    for wanted in changes.new.drain(..) {
        if let Err(rejected) = world.register(wanted) {
            report(&world, wanted, rejected.reason);
        }
    }
}

/// The group changes even if the move is refused.
fn move_occupant(world: &mut VoxelWorld, wanted: Occupant) -> Result<(), OccupantError> {
    Ok(world.update(wanted.global_id(), |occupant| *occupant = wanted)?)
}
