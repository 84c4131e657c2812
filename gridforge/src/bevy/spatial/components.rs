use std::fmt;
use std::marker::PhantomData;

use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
#[cfg(feature = "bevy_reflect_0_20")]
use bevy_reflect::prelude::{ReflectDefault, ReflectDeserialize, ReflectSerialize};
use bevy_transform::prelude::*;

use super::SpatialWorld;
use crate::bevy::sync;
use crate::{Body, GlobalId, GroupId, ObstacleMask};

/// Makes an entity an occupant of a [`SpatialWorld`], until it is despawned, disabled or loses this
/// component. It is where its `Transform` and those of its ancestors put it. The default is group 0.
#[derive(Component)]
#[cfg_attr(
    feature = "bevy_reflect_0_20",
    derive(bevy_reflect::Reflect),
    reflect(Component, Clone, Debug, Default, type_path = false, no_field_bounds)
)]
#[component(on_despawn = leave::<W>)]
#[require(Transform)]
pub struct Spatial<W: 'static = ()> {
    /// Its group. It may be changed at any time.
    pub group: GroupId,
    #[cfg_attr(feature = "bevy_reflect_0_20", reflect(ignore))]
    world: PhantomData<fn() -> W>,
}

impl Spatial {
    /// The marker for an entity in this group.
    pub const fn in_group(group: GroupId) -> Self {
        Self { group, world: PhantomData }
    }

    /// The same for the world that `W` names. An entity may be in several.
    pub const fn in_world<W>(self) -> Spatial<W> {
        Spatial { group: self.group, world: PhantomData }
    }
}

fn leave<W: 'static>(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let id = SpatialId::or_bits(world.get(entity), entity);
    sync::remove(world.get_resource_mut::<SpatialWorld<W>>(), id, entity);
}

// By hand, since a derive would ask the same of `W`.
impl<W> Default for Spatial<W> {
    fn default() -> Self {
        Spatial::in_group(0).in_world()
    }
}

impl<W> Clone for Spatial<W> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<W> Copy for Spatial<W> {}

impl<W> fmt::Debug for Spatial<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Spatial").field("group", &self.group).finish()
    }
}

/// An entity's id in every [`SpatialWorld`] that it is in. Of two with the same id, the later is refused.
///
/// Without one the id is [`Entity::to_bits`], which differs between peers and after a rollback or a load.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(
    feature = "bevy_reflect_0_20",
    derive(bevy_reflect::Reflect),
    reflect(Component, Clone, Debug, Default, PartialEq, Hash, Serialize, Deserialize),
    type_path = "gridforge::bevy::spatial::components"
)]
pub struct SpatialId(pub u64);

impl SpatialId {
    #[inline]
    pub(in crate::bevy) fn or_bits(own: Option<&Self>, entity: Entity) -> GlobalId {
        GlobalId::new(own.map_or(entity.to_bits(), |id| id.0))
    }
}

/// So that it can be given to `except`, `occupant` and the like.
impl From<SpatialId> for GlobalId {
    fn from(id: SpatialId) -> Self {
        Self::new(id.0)
    }
}

/// As a query gives it.
impl From<&SpatialId> for GlobalId {
    fn from(id: &SpatialId) -> Self {
        Self::from(*id)
    }
}

/// An entity's size and what stops it, in every world that it is in, a
/// [`TrackedWorld`](crate::bevy::TrackedWorld) too. Its transform's scale plays no part.
///
/// Without one it is a [point](Body::POINT).
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[cfg_attr(
    feature = "bevy_reflect_0_20",
    derive(bevy_reflect::Reflect),
    reflect(Component, Clone, Debug, Default, PartialEq),
    type_path = "gridforge::bevy::spatial::components"
)]
pub struct SpatialBody {
    // Plain numbers, which an inspector can edit.
    radius: f32,
    stopped_by: u32,
}

impl SpatialBody {
    /// The component for a body.
    pub const fn new(body: Body) -> Self {
        Self { radius: body.radius(), stopped_by: body.mask().bits() }
    }

    /// The body.
    #[inline]
    pub const fn get(self) -> Body {
        Body::ball(self.radius).stopped_by(ObstacleMask::from_bits(self.stopped_by))
    }
}

impl Default for SpatialBody {
    fn default() -> Self {
        Self::new(Body::POINT)
    }
}
