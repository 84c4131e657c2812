use crate::shape::Shape;
use crate::{Cast, Neighborhoods, Pairs, Scan, ScanRegion, Vec3, VoxelWorld, WorldVoxelIndex};

/// # Queries
impl<O> VoxelWorld<O> {
    /// Starts a [`Scan`] for the occupants with
    /// `position.distance_squared(center) <= radius * radius`, in any grid.
    ///
    /// An infinite radius matches all. A negative one, or a NaN, matches none and logs a warning.
    #[inline]
    pub fn scan_radius(&self, center: impl Into<Vec3>, radius: f32) -> Scan<'_, O> {
        self.occupants.scan_radius(&self.grids, center, radius)
    }

    /// Starts a [`Scan`] for the occupants whose position is in a [shape](crate::shape) or on its
    /// boundary.
    #[inline]
    pub fn scan<S: Shape>(&self, shape: S) -> Scan<'_, O, S> {
        self.occupants.scan(&self.grids, shape)
    }

    /// Starts a [`Scan`] for the occupants registered in one voxel, at home or not. Distances are
    /// from the voxel's centre.
    #[inline]
    pub fn scan_voxel(&self, voxel: WorldVoxelIndex) -> Scan<'_, O, impl ScanRegion + use<'_, O>> {
        self.occupants.scan_voxel(&self.grids, voxel)
    }

    /// Starts a [`Cast`]: a shot from a point along `motion`, that meets walls and bodies.
    #[inline]
    pub fn cast(&self, from: impl Into<Vec3>, motion: impl Into<Vec3>) -> Cast<'_, O> {
        self.occupants.cast(&self.grids, from, motion)
    }

    /// Starts a pass over every occupant and the others within `radius` of it. It is several times
    /// faster than a scan for each.
    pub fn neighborhoods(&self, radius: f32) -> Neighborhoods<'_, O> {
        self.occupants.neighborhoods(&self.grids, radius)
    }

    /// Starts a pass over every pair of occupants within `radius` of each other.
    pub fn pairs(&self, radius: f32) -> Pairs<'_, O> {
        self.occupants.pairs(&self.grids, radius)
    }
}
