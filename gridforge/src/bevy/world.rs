use std::ops::{Deref, DerefMut};

use bevy_ecs::prelude::*;

use super::sync::Host;
use super::{PlacementRefused, Tracked};
use crate::{GlobalId, GroupId, VoxelWorld};

/// The resource that holds the [`VoxelWorld`]. It starts with no grids.
///
/// Scan through `Res`; set up grids, obstacles and partitions through `ResMut`. The occupants are
/// the plugin's: [`GridForgeSystems`](super::GridForgeSystems) undoes any registration, move or
/// removal that the entities do not reflect. So it is safe to replace or roll back the whole world.
#[derive(Resource, Debug, Default)]
pub struct TrackedWorld(VoxelWorld);

/// For code that rolls back any resource. The methods of the same names reach the world inside.
impl Clone for TrackedWorld {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }

    fn clone_from(&mut self, source: &Self) {
        self.0.clone_from(&source.0);
    }
}

impl TrackedWorld {
    /// A copy of the world inside. `Clone::clone` gives one of the resource.
    #[allow(clippy::should_implement_trait, reason = "it does, but that has another type")]
    pub fn clone(&self) -> VoxelWorld {
        self.0.clone()
    }

    // These too would reach the world inside, but for `Clone`.
    #[doc(hidden)]
    pub fn to_owned(&self) -> VoxelWorld {
        self.0.clone()
    }

    #[doc(hidden)]
    pub fn clone_into(&self, target: &mut VoxelWorld) {
        target.clone_from(&self.0);
    }

    /// Rolls the world inside back to `source`.
    pub fn clone_from(&mut self, source: &VoxelWorld) {
        self.0.clone_from(source);
    }
}

impl Deref for TrackedWorld {
    type Target = VoxelWorld;

    #[inline]
    fn deref(&self) -> &VoxelWorld {
        &self.0
    }
}

impl DerefMut for TrackedWorld {
    #[inline]
    fn deref_mut(&mut self) -> &mut VoxelWorld {
        &mut self.0
    }
}

impl Host for TrackedWorld {
    type Marker = Tracked;
    type Report = PlacementRefused;

    const IS_PORTABLE: bool = false;

    fn group(marker: &Tracked) -> GroupId {
        marker.group
    }

    fn report(refusal: PlacementRefused) -> PlacementRefused {
        refusal
    }

    fn world(&self) -> &VoxelWorld {
        self
    }

    fn world_mut(&mut self) -> &mut VoxelWorld {
        self
    }

    fn holder(&self, id: GlobalId) -> Option<Entity> {
        Entity::try_from_bits(id.get())
    }

    fn set_holder(&mut self, _: GlobalId, _: Option<Entity>) {}
}
