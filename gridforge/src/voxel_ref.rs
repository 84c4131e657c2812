use std::fmt;
use std::ops::Deref;

use crate::{ObstacleMask, Occupant, Voxel, VoxelPartition, VoxelWorld};

/// A view of one voxel with what is in it. It dereferences to [`Voxel`], for its place and obstacles.
///
/// ```
/// # use gridforge::prelude::*;
/// let mut world: VoxelWorld = VoxelWorld::new();
/// world.add_grid(GridConfiguration::new([0.0; 3], [4.0; 3]).with_voxel_capacity(1))?;
/// let home = world.register(Occupant::new(1, [1.2, 0.0, 1.2]))?.voxel;
///
/// let voxel = world.voxel(home).unwrap();
/// assert!(voxel.is_occupied() && !voxel.has_vacancy() && !voxel.is_blocked());
/// assert_eq!(voxel.center(), Vec3::new(1.5, 0.5, 1.5));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct VoxelRef<'w, O = Occupant> {
    pub(crate) world: &'w VoxelWorld<O>,
    pub(crate) voxel: Voxel<'w>,
}

impl<'w, O> VoxelRef<'w, O> {
    /// How many occupants are registered in it, at home or not.
    pub fn occupant_count(&self) -> usize {
        self.world.occupants.voxel_occupant_count(self.voxel)
    }

    /// Whether anyone is registered in it.
    pub fn is_occupied(&self) -> bool {
        self.world.occupants.is_voxel_occupied(self.voxel)
    }

    /// Whether an occupant could enter it: it is not blocked, and below its capacity.
    pub fn has_vacancy(&self) -> bool {
        self.world.occupants.has_vacancy(self.voxel)
    }

    /// Whether an occupant who is stopped by `mask` could enter it.
    pub fn has_vacancy_with(&self, mask: ObstacleMask) -> bool {
        self.world.occupants.has_vacancy_with(self.voxel, mask)
    }

    /// Its partition of type `T`.
    pub fn partition<T: VoxelPartition>(&self) -> Option<&'w T> {
        self.world.partition(self.voxel.world_index())
    }
}

impl<'w, O> Deref for VoxelRef<'w, O> {
    type Target = Voxel<'w>;

    #[inline]
    fn deref(&self) -> &Voxel<'w> {
        &self.voxel
    }
}

impl<O> Clone for VoxelRef<'_, O> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<O> Copy for VoxelRef<'_, O> {}

impl<O> fmt::Debug for VoxelRef<'_, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("VoxelRef").field(&self.voxel.world_index()).finish()
    }
}
