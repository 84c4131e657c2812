use glam::Vec3;
use gridforge_core::ObstacleMask;
use gridforge_trace::shape::Sphere;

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
/// # let mut grids = GridWorld::new();
/// # let mut units = OccupantManager::new();
/// let sea = grids.add_grid(GridConfiguration::new([0.0; 3], [16.0, 0.0, 16.0]))?;
/// grids.set_obstacles(sea, ObstacleToken::new(1), WALK, |_| true)?;
///
/// let unit = Occupant::new(1, [4.0, 0.0, 4.0]);
/// assert!(units.register_with(&grids, unit, Body::POINT.stopped_by(WALK)).is_err());
/// assert!(units.register_with(&grids, unit, Body::ball(3.0).stopped_by(SAIL)).is_ok());
/// assert_eq!(units.scan_radius(&grids, [7.5, 0.0, 4.0], 0.5).touching().count(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # One description of a mover
///
/// A body is the one description of anything that moves. Give the same one to a cast, a slide and a
/// navigator, so that all three use the same size and the same walls:
///
/// ```
/// # use gridforge_core::*;
/// # use gridforge_scan::*;
/// use gridforge_trace::{GridTracer, Navigator};
///
/// const WALK: ObstacleMask = ObstacleMask::bit(0);
/// # let mut grids = GridWorld::new();
/// # let units: OccupantManager = OccupantManager::new();
/// let grid = grids.add_grid(GridConfiguration::new([0.0; 3], [16.0, 0.0, 16.0]))?;
/// grids.set_obstacles(grid, ObstacleToken::new(1), WALK, |at| at.x == 8 && at.z < 10)?;
///
/// let body = Body::ball(0.25).stopped_by(WALK);
/// let from = Vec3::new(4.5, 0.0, 4.5);
/// let motion = Vec3::new(8.0, 0.0, 0.0);
///
/// let impact = units.cast(&grids, from, motion).with_body(body).first().unwrap();
/// assert_eq!(impact.distance(), 3.25);
///
/// let tracer = GridTracer::new(&grids).stopped_by(body.mask());
/// assert_eq!(tracer.slide(body.sphere_at(from), motion).position().x, 7.75);
///
/// let start = grids.locate(from).unwrap();
/// let goal = grids.locate(from + motion).unwrap();
/// assert!(Navigator::new().with_radius(body.radius()).path(tracer, start, goal).is_ok());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Saving
///
/// With the `serde` feature it is a struct of `radius` and `mask`. As with [`ball`](Self::ball), the
/// radius is checked when an occupant is given the body, not when it is read.
///
/// ```
/// # #[cfg(feature = "serde")]
/// #[derive(serde::Serialize, serde::Deserialize)]
/// struct UnitType {
///     speed: f32,
///     body: gridforge_scan::Body,
/// }
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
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

    /// Its shape at `position`, for a tracer's sweeps, slides and coverage. A shape has no mask, so
    /// give that to the tracer.
    ///
    /// ```
    /// # use gridforge_scan::Body;
    /// # use gridforge_trace::shape::Sphere;
    /// assert_eq!(Body::ball(0.5).sphere_at([1.0, 0.0, 2.0]), Sphere::new([1.0, 0.0, 2.0], 0.5));
    /// ```
    #[inline]
    pub fn sphere_at(self, position: impl Into<Vec3>) -> Sphere {
        Sphere::new(position, self.radius)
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
