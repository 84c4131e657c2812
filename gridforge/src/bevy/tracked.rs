use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
#[cfg(feature = "bevy_reflect_0_20")]
use bevy_reflect::prelude::ReflectDefault;
use bevy_transform::prelude::*;

use super::{TrackedWorld, sync};
use crate::GroupId;

/// Makes an entity an occupant of the [`TrackedWorld`], at its global translation, until it is
/// despawned, disabled or loses this component. The default is group 0.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(
    feature = "bevy_reflect_0_20",
    derive(bevy_reflect::Reflect),
    reflect(Component, Clone, Debug, Default, PartialEq),
    type_path = "gridforge::bevy::tracked"
)]
#[component(on_despawn = leave)]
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

/// A hook, because an observer is an entity, and one more would change the ids of all later ones.
fn leave(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    sync::remove(world.get_resource_mut::<TrackedWorld>(), entity.to_bits().into(), entity);
}
