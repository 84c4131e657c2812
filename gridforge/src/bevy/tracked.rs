//! The marker component, and where the entities that have it are.

use bevy_ecs::prelude::*;
use bevy_ecs::system::{SystemChangeTick, SystemParam};
use bevy_transform::prelude::*;

use crate::{GroupId, Occupant};

/// Makes an entity an occupant of the [`TrackedWorld`](super::TrackedWorld), at its global
/// translation, until it is despawned, disabled or loses this component. The default is group 0.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[require(Transform)]
#[non_exhaustive]
pub struct Tracked {
    /// Its group. It may be changed at any time.
    pub group: GroupId,
}

impl Tracked {
    /// The marker for an entity in this group.
    pub const fn in_group(group: GroupId) -> Self {
        Self { group }
    }
}

type Components =
    (Entity, &'static Tracked, Ref<'static, Transform>, Ref<'static, GlobalTransform>);

/// The tracked entities, seen as the occupants that they should be.
#[derive(SystemParam)]
pub(super) struct TrackedEntities<'w, 's> {
    components: Query<'w, 's, Components>,
    hierarchy: TransformHelper<'w, 's>,
    ticks: SystemChangeTick,
}

impl TrackedEntities<'_, '_> {
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Entity> {
        self.components.iter().map(|(entity, ..)| entity)
    }

    /// What `entity` should be registered as, or `None` if it is not tracked.
    pub fn occupant(&self, entity: Entity) -> Option<Occupant> {
        let (_, tracked, local, global) = self.components.get(entity).ok()?;
        // It is stale without `TransformPlugin`, or after a spawn or move that missed propagation.
        let is_fresh =
            global.last_changed().is_newer_than(local.last_changed(), self.ticks.this_run());
        let position = if is_fresh {
            global.translation()
        } else {
            self.hierarchy.compute_global_transform(entity).unwrap_or(*global).translation()
        };
        Some(Occupant::new(entity.to_bits(), position).with_group(tracked.group))
    }
}
