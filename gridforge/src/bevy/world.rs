use std::ops::{Deref, DerefMut};

use bevy_ecs::prelude::*;

use crate::VoxelWorld;

/// The resource that holds the [`VoxelWorld`]. It starts with no grids.
///
/// Scan through `Res`; set up grids, obstacles and partitions through `ResMut`. The occupants are
/// the plugin's: [`GridForgeSystems`](super::GridForgeSystems) undoes any registration, move or
/// removal that the entities do not reflect. So it is safe to replace or roll back the whole world.
#[derive(Resource, Debug, Default)]
pub struct TrackedWorld(VoxelWorld);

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
