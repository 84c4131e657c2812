use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use bevy_ecs::prelude::*;
use hashbrown::HashMap;

use super::{Spatial, SpatialRefusal};
use crate::bevy::PlacementRefused;
use crate::bevy::sync::Host;
use crate::{GlobalId, GroupId, VoxelWorld};

/// The resource that holds a [`VoxelWorld`], and knows the entity of each id. It starts with no grids.
///
/// Scan through `Res`; set up grids, obstacles and partitions through `ResMut`. The occupants are the
/// plugin's, which undoes any change to them that the entities do not reflect. To move them as a crowd, use a
/// [`CrowdStep`](crate::bevy::crowds::CrowdStep).
///
/// Roll it back by cloning it, or assign a loaded world to `**resource`. At the plugin's next run each
/// occupant passes, as it stands, to the entity that has its id.
#[derive(Resource)]
#[cfg_attr(
    feature = "bevy_reflect_0_20",
    derive(bevy_reflect::Reflect),
    reflect(opaque, Resource, Clone, type_path = false)
)]
pub struct SpatialWorld<W: 'static = ()> {
    world: VoxelWorld,
    entities: HashMap<GlobalId, Entity>,
    name: PhantomData<fn() -> W>,
}

impl<W> SpatialWorld<W> {
    /// The entity that had this id when the plugin last ran. Use it and not
    /// [`ToEntity`](crate::bevy::ToEntity), which takes an id for an entity's bits.
    #[inline]
    pub fn entity(&self, id: impl Into<GlobalId>) -> Option<Entity> {
        self.entities.get(&id.into()).copied()
    }
}

impl<W> Host for SpatialWorld<W> {
    type Marker = Spatial<W>;
    type Report = SpatialRefusal<W>;

    const IS_PORTABLE: bool = true;

    fn group(marker: &Spatial<W>) -> GroupId {
        marker.group
    }

    fn report(refusal: PlacementRefused) -> SpatialRefusal<W> {
        SpatialRefusal(refusal, PhantomData)
    }

    fn world(&self) -> &VoxelWorld {
        self
    }

    fn world_mut(&mut self) -> &mut VoxelWorld {
        self
    }

    #[inline]
    fn holder(&self, id: GlobalId) -> Option<Entity> {
        self.entity(id)
    }

    fn set_holder(&mut self, id: GlobalId, entity: Option<Entity>) {
        match entity {
            Some(entity) => self.entities.insert(id, entity),
            None => self.entities.remove(&id),
        };
    }

    fn has_leftovers(&self) -> bool {
        self.entities.len() > self.world.occupants().len()
    }

    fn drop_leftovers(&mut self) {
        self.entities.retain(|&id, _| self.world.occupant(id).is_some());
    }
}

impl<W> Deref for SpatialWorld<W> {
    type Target = VoxelWorld;

    #[inline]
    fn deref(&self) -> &VoxelWorld {
        &self.world
    }
}

impl<W> DerefMut for SpatialWorld<W> {
    #[inline]
    fn deref_mut(&mut self) -> &mut VoxelWorld {
        &mut self.world
    }
}

impl<W> Default for SpatialWorld<W> {
    fn default() -> Self {
        Self { world: VoxelWorld::new(), entities: HashMap::new(), name: PhantomData }
    }
}

impl<W> Clone for SpatialWorld<W> {
    fn clone(&self) -> Self {
        Self { world: self.world.clone(), entities: self.entities.clone(), name: PhantomData }
    }

    fn clone_from(&mut self, source: &Self) {
        self.world.clone_from(&source.world);
        self.entities.clone_from(&source.entities);
    }
}

impl<W> fmt::Debug for SpatialWorld<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("SpatialWorld").field(&self.world).finish()
    }
}
