use gridforge_core::ObstacleMask;

/// How an occupant meets the terrain. The world keeps it, so any type of occupant can have one.
///
/// ```
/// # use gridforge_core::*;
/// # use gridforge_scan::*;
/// const WALK: ObstacleMask = ObstacleMask::bit(0);
/// const SAIL: ObstacleMask = ObstacleMask::bit(1);
///
/// # let (mut grids, mut units) = (GridWorld::new(), OccupantManager::new());
/// let sea = grids.add_grid(GridConfiguration::new([0.0; 3], [8.0, 0.0, 8.0]))?;
/// grids.replace_obstacles(sea, ObstacleToken::new(1), WALK, |_| true)?;
///
/// let unit = Occupant::new(1, [4.0, 0.0, 4.0]);
/// assert!(units.register_with(&grids, unit, Body::POINT.stopped_by(WALK)).is_err());
/// assert!(units.register_with(&grids, unit, Body::POINT.stopped_by(SAIL)).is_ok());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Body {
    mask: ObstacleMask,
}

impl Body {
    /// A point that every obstacle stops, which is what an occupant has unless it is given another.
    pub const POINT: Self = Self { mask: ObstacleMask::ALL };

    /// The same body, kept out of only the voxels that block a bit of `mask`.
    #[must_use]
    pub const fn stopped_by(self, mask: ObstacleMask) -> Self {
        Self { mask }
    }

    /// What stops it.
    #[inline]
    pub const fn mask(self) -> ObstacleMask {
        self.mask
    }
}
