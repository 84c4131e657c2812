use gridforge_core::ObstacleMask;

use crate::OccupantError;

/// An occupant's size, and what stops it. The world keeps it, so any type of occupant can have one.
///
/// It is a ball around the occupant's position, so on a flat map a disc. Only casts, slides and
/// queries with `touching` go by its radius; homes and all other queries go by the position alone.
///
/// ```
/// # use gridforge_core::*;
/// # use gridforge_scan::*;
/// const WALK: ObstacleMask = ObstacleMask::bit(0);
/// const SAIL: ObstacleMask = ObstacleMask::bit(1);
///
/// # let (mut grids, mut units) = (GridWorld::new(), OccupantManager::new());
/// let sea = grids.add_grid(GridConfiguration::new([0.0; 3], [16.0, 0.0, 16.0]))?;
/// grids.replace_obstacles(sea, ObstacleToken::new(1), WALK, |_| true)?;
///
/// let unit = Occupant::new(1, [4.0, 0.0, 4.0]);
/// assert!(units.register_with(&grids, unit, Body::POINT.stopped_by(WALK)).is_err());
/// assert!(units.register_with(&grids, unit, Body::ball(3.0).stopped_by(SAIL)).is_ok());
/// assert_eq!(units.scan_radius(&grids, [7.5, 0.0, 4.0], 0.5).touching().count(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Body {
    radius: f32,
    mask: ObstacleMask,
}

impl Body {
    /// A point that every obstacle stops, which is what an occupant has unless it is given another.
    pub const POINT: Self = Self::ball(0.0);

    /// A ball that every obstacle stops. `radius` is in world units; a world refuses one that is
    /// negative or not finite.
    pub const fn ball(radius: f32) -> Self {
        // Adding zero turns -0.0 into 0.0.
        Self { radius: radius + 0.0, mask: ObstacleMask::ALL }
    }

    /// The same body, kept out of only the voxels that block a bit of `mask`.
    #[must_use]
    pub const fn stopped_by(self, mask: ObstacleMask) -> Self {
        Self { mask, ..self }
    }

    /// Its radius, in world units.
    #[inline]
    pub const fn radius(self) -> f32 {
        self.radius
    }

    /// What stops it.
    #[inline]
    pub const fn mask(self) -> ObstacleMask {
        self.mask
    }

    #[inline]
    pub(crate) fn check(self) -> Result<(), OccupantError> {
        let Self { radius, .. } = self;
        if (0.0..f32::INFINITY).contains(&radius) {
            Ok(())
        } else {
            Err(OccupantError::InvalidRadius { radius })
        }
    }
}
