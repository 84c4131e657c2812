//! Worlds whose opposite edges meet.

use crate::{GridError, Vec3, VoxelWorld, Wrap};

/// # Wrapping
impl<O> VoxelWorld<O> {
    /// Makes the world wrap around on some axes. Call it before the first grid.
    ///
    /// From then on every position is brought into the period, occupants are told theirs, and every
    /// query looks across the edges. The grids must be of boxes, lie within the period, and have voxels
    /// that divide it.
    ///
    /// ```
    /// # use gridforge::prelude::*;
    /// use gridforge::Wrap;
    ///
    /// let mut world: VoxelWorld = VoxelWorld::new();
    /// world.set_wrap(Wrap::new().x(0.0, 64.0).z(0.0, 64.0))?;
    /// world.add_grid(GridConfiguration::new([0.0; 3], [64.0, 0.0, 64.0]))?;
    /// world.register(Occupant::new(1, [-1.0, 0.0, 8.0]))?;
    /// assert_eq!(world.occupant(1).unwrap().position.x, 63.0);
    ///
    /// let hit = world.scan_radius([2.0, 0.0, 8.0], 5.0).nearest().unwrap();
    /// assert_eq!(hit.offset().x, -3.0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If a period is empty or not finite, or the world has a grid.
    pub fn set_wrap(&mut self, wrap: Wrap) -> Result<(), GridError> {
        self.grids.set_wrap(wrap)
    }

    /// How it wraps, which is `Wrap::new()` if it does not.
    pub fn wrap(&self) -> Wrap {
        self.grids.wrap()
    }

    /// The way from one position to another: `to - from`, or where the world wraps, the short way round.
    ///
    /// Both are brought into the period first. At exactly half a period it is their plain difference.
    #[inline]
    pub fn offset(&self, from: impl Into<Vec3>, to: impl Into<Vec3>) -> Vec3 {
        self.grids.offset(from, to)
    }

    /// The same position within the period, on the axes that wrap. One that would round up to the
    /// maximum is at the minimum.
    #[inline]
    pub fn wrapped(&self, position: impl Into<Vec3>) -> Vec3 {
        self.grids.wrapped(position)
    }
}
