//! Reporting refusals, each one once.

use std::mem::{discriminant, swap};

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;

use crate::{OccupantError, Vec3};

/// The world refused to register an entity, to move it to where its transform is, or to give it its body.
///
/// The plugin leaves the transform alone and tries again every frame. It reports the entity again
/// only if a position or the kind of reason changes, or after it has been back in step.
#[derive(Message, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PlacementRefused {
    /// The entity that is out of step.
    pub entity: Entity,
    /// Its global translation, which was refused.
    pub position: Vec3,
    /// Where scans still find it, or `None` if it is not registered.
    pub stays_at: Option<Vec3>,
    /// Why it was refused.
    pub reason: OccupantError,
}

impl PlacementRefused {
    fn repeats(&self, earlier: &Self) -> bool {
        // By bits and by kind, because a NaN position equals nothing, and reasons hold it too.
        let bits = |position: Vec3| position.to_array().map(f32::to_bits);
        bits(self.position) == bits(earlier.position)
            && discriminant(&self.reason) == discriminant(&earlier.reason)
            && self.stays_at == earlier.stays_at
    }
}

/// The refusals of this run and the one before.
#[derive(Default)]
pub(super) struct Refusals {
    current: EntityHashMap<PlacementRefused>,
    previous: EntityHashMap<PlacementRefused>,
}

impl Refusals {
    pub fn entities(&self) -> impl Iterator<Item = Entity> {
        self.current.keys().copied()
    }

    pub fn start_run(&mut self) {
        swap(&mut self.current, &mut self.previous);
        self.current.clear();
    }

    /// Notes a refusal, and returns whether it is news. Only an entity's first in a run can be.
    pub fn note(&mut self, refusal: PlacementRefused) -> bool {
        self.current.try_insert(refusal.entity, refusal).is_ok()
            && !self.previous.get(&refusal.entity).is_some_and(|earlier| refusal.repeats(earlier))
    }
}
