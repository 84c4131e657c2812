use bevy_ecs::entity::Entity;

use crate::{GlobalId, Hit, Neighbor};

/// Leads from what a query of the [`TrackedWorld`](super::TrackedWorld) found to its entity.
///
/// An occupant's id is its entity's bits, so the other way is [`Entity::to_bits`], as in
/// `scan.except(entity.to_bits())`. This trait is sealed.
///
/// <div class="warning">
///
/// In a [`SpatialWorld`](super::spatial::SpatialWorld), an id may be a [`SpatialId`](super::spatial::SpatialId).
/// This would take that for an entity's bits, and name the wrong entity or panic. There, use
/// [`SpatialWorld::entity`](super::spatial::SpatialWorld::entity).
///
/// </div>
pub trait ToEntity: Sealed {
    /// The entity that this stands for, in a `TrackedWorld`. In a `SpatialWorld`, use
    /// [`SpatialWorld::entity`](super::spatial::SpatialWorld::entity) instead.
    ///
    /// # Panics
    ///
    /// It may, if the id did not come from an entity.
    fn entity(&self) -> Entity;
}

pub trait Sealed {}

impl Sealed for GlobalId {}
impl<T> Sealed for Hit<'_, T> {}
impl Sealed for Neighbor {}

impl ToEntity for GlobalId {
    #[inline]
    fn entity(&self) -> Entity {
        Entity::from_bits(self.get())
    }
}

impl<T> ToEntity for Hit<'_, T> {
    #[inline]
    fn entity(&self) -> Entity {
        self.id().entity()
    }
}

impl ToEntity for Neighbor {
    #[inline]
    fn entity(&self) -> Entity {
        self.id.entity()
    }
}
