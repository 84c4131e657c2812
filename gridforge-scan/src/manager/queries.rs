//! Where queries start.

use glam::Vec3;
use gridforge_core::{GridWorld, WorldVoxelIndex};
use gridforge_trace::shape::{Shape, Sphere};

use crate::batch::BatchQuery;
use crate::query::InVoxel;
use crate::{
    Cast, ManagerNeighborhoodsMut, Neighborhoods, OccupantManager, Pairs, Scan, ScanRegion,
};

impl<O> OccupantManager<O> {
    /// Starts a scan for the occupants with `position.distance_squared(center) <= radius * radius`.
    ///
    /// An infinite radius matches all. A negative one, or a NaN, matches none and logs a warning.
    #[inline]
    pub fn scan_radius<'w>(
        &'w self,
        world: &'w GridWorld,
        center: impl Into<Vec3>,
        radius: f32,
    ) -> Scan<'w, O> {
        self.scan(world, Sphere::new(center, radius))
    }

    /// Starts a scan for the occupants whose position is in `shape` or on its boundary.
    #[inline]
    pub fn scan<'w, S: Shape>(&'w self, world: &'w GridWorld, shape: S) -> Scan<'w, O, S> {
        Scan::new(self, world, shape)
    }

    /// Starts a scan for the occupants registered in one voxel, at home or not. Distances are from
    /// the voxel's centre.
    #[inline]
    pub fn scan_voxel<'w>(
        &'w self,
        world: &'w GridWorld,
        voxel: WorldVoxelIndex,
    ) -> Scan<'w, O, impl ScanRegion + use<'w, O>> {
        Scan::new(self, world, InVoxel(world.voxel(voxel)))
    }

    /// Starts a [`Cast`]: a shot from a point, that meets walls and bodies.
    #[inline]
    pub fn cast<'w>(
        &'w self,
        world: &'w GridWorld,
        from: impl Into<Vec3>,
        motion: impl Into<Vec3>,
    ) -> Cast<'w, O> {
        Cast::new(self, world, from.into(), motion.into())
    }

    /// Starts a pass over every occupant and the others within `radius` of it.
    pub fn neighborhoods<'w>(&'w self, world: &'w GridWorld, radius: f32) -> Neighborhoods<'w, O> {
        BatchQuery::new(radius).neighborhoods(self, world)
    }

    /// Starts a pass that reads every occupant's neighbourhood, and then updates that occupant.
    pub fn neighborhoods_mut<'w>(
        &'w mut self,
        world: &'w GridWorld,
        radius: f32,
    ) -> ManagerNeighborhoodsMut<'w, O> {
        ManagerNeighborhoodsMut::new(self, world, BatchQuery::new(radius))
    }

    /// Starts a pass over every pair of occupants within `radius` of each other.
    pub fn pairs<'w>(&'w self, world: &'w GridWorld, radius: f32) -> Pairs<'w, O> {
        Pairs::new(self, world, BatchQuery::new(radius))
    }
}
