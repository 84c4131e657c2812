//! Shots: a point or a ball that moves in a straight line, and meets walls and bodies.
//!
//! | File | Job |
//! | --- | --- |
//! | here | the builder |
//! | [`impact`] | what was met |
//! | [`iter`] | putting bodies and the wall in order, and looking no further than is read |
//! | [`body_sweep`] | the bodies that it meets, a segment at a time |

mod body_sweep;
mod impact;
mod iter;

use std::fmt;

use glam::Vec3;
use gridforge_core::{GridWorld, ObstacleMask};

pub use impact::{Impact, ImpactTarget};
pub use iter::Impacts;

use crate::query::{IndexFilter, Keep, Unfiltered};
use crate::{Body, GlobalId, GroupId, Hit, OccupantManager, ScanFilter};

/// A shot in the making: any options, and then [`first`](Self::first), or a loop over all that it meets.
///
/// It meets walls and [bodies](crate::Body) alike. A tie goes to the wall, and then to the lower id. It pays
/// only for its way up to the last impact that is read.
///
/// | It meets | As a point | With a radius |
/// | --- | --- | --- |
/// | a wall | where `raycast` does | where `sweep` does |
/// | a body | where it comes to its surface | where it would begin to overlap it |
/// | a body that it starts in | at once, with a zero normal | the same; if its centre is outside, only by going deeper |
///
/// A start, motion or radius that is not finite, or a negative radius, meets nothing and logs that. Where
/// the world wraps it goes as given, meets each body once, and ends after 64 periods.
///
/// ```
/// # use gridforge_core::*;
/// # use gridforge_scan::*;
/// # let mut grids = GridWorld::new();
/// # let mut units = OccupantManager::new();
/// let grid = grids.add_grid(GridConfiguration::new([0.0; 3], [32.0, 0.0, 32.0]))?;
/// grids.set_obstacles(grid, ObstacleToken::new(1), ObstacleMask::ALL, |index| index.x == 20)?;
/// for (id, x) in [(1, 2.0), (2, 9.0), (3, 15.0), (4, 25.0)] {
///     units.register_with(&grids, Occupant::new(id, [x, 0.0, 4.5]), Body::ball(1.0))?;
/// }
/// let shot = || units.cast(&grids, [2.0, 0.0, 4.5], [30.0, 0.0, 0.0]).except(1);
///
/// let impact = shot().first().unwrap();
/// assert_eq!((impact.occupant().unwrap().id().get(), impact.distance()), (2, 6.0));
///
/// // A piercing shot passes through two, and ends at the wall.
/// assert!(shot().into_iter().map(|impact| impact.point().x).eq([8.0, 14.0, 20.0]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use = "a cast does nothing until it is given an ending"]
pub struct Cast<'w, O, F = Unfiltered> {
    manager: &'w OccupantManager<O>,
    world: &'w GridWorld,
    motion: Vec3,
    radius: f32,
    mask: ObstacleMask,
    /// Its origin is where the cast starts.
    index_filter: IndexFilter,
    filter: F,
}

impl<'w, O> Cast<'w, O> {
    #[inline]
    pub(crate) fn new(
        manager: &'w OccupantManager<O>,
        world: &'w GridWorld,
        from: Vec3,
        motion: Vec3,
    ) -> Self {
        let index_filter = IndexFilter::new(world.wrapped(from));
        let mask = ObstacleMask::ALL;
        Self { manager, world, motion, radius: 0.0, mask, index_filter, filter: Unfiltered }
    }
}

impl<'w, O: 'static, F: ScanFilter<O, Target = O>> Cast<'w, O, F> {
    /// Casts a body. It sets both the [radius](Self::with_radius) and the [mask](Self::stopped_by).
    ///
    /// ```
    /// # use gridforge_core::*;
    /// # use gridforge_scan::*;
    /// # let mut grids = GridWorld::new();
    /// # let mut units = OccupantManager::new();
    /// const WALK: ObstacleMask = ObstacleMask::bit(0);
    /// const FLY: ObstacleMask = ObstacleMask::bit(1);
    /// let grid = grids.add_grid(GridConfiguration::new([0.0; 3], [32.0, 0.0, 32.0]))?;
    /// grids.set_obstacles(grid, ObstacleToken::new(1), WALK, |index| index.x == 5)?;
    /// units.register_with(&grids, Occupant::new(1, [12.0, 0.0, 4.5]), Body::ball(1.0))?;
    ///
    /// // It flies over the fence, and stops with its surface on the unit's.
    /// let fireball = Body::ball(0.5).stopped_by(FLY);
    /// let shot = units.cast(&grids, [2.0, 0.0, 4.5], [20.0, 0.0, 0.0]).with_body(fireball);
    /// assert_eq!(shot.first().unwrap().distance(), 8.5);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn with_body(self, body: Body) -> Self {
        self.with_radius(body.radius()).stopped_by(body.mask())
    }

    /// Casts a ball, and not a point.
    #[inline]
    pub fn with_radius(self, radius: f32) -> Self {
        Self { radius, ..self }
    }

    /// Lets it through the obstacles that share no bit with `mask`. Bodies stop it whatever their masks.
    #[inline]
    pub fn stopped_by(self, mask: ObstacleMask) -> Self {
        Self { mask, ..self }
    }

    /// Lets it through the occupants that are in none of `groups`.
    #[inline]
    pub fn groups(mut self, groups: impl IntoIterator<Item = GroupId>) -> Self {
        self.index_filter.set_groups(self.index_filter.groups().narrowed(groups));
        self
    }

    /// Lets it through one occupant, such as the one who shoots.
    #[inline]
    pub fn except(mut self, id: impl Into<GlobalId>) -> Self {
        self.index_filter.exclude(id.into());
        self
    }

    /// Lets it through the occupants that `predicate` refuses. That is asked only about those that it
    /// meets, once each and in order.
    #[inline]
    pub fn filter<P: FnMut(&O) -> bool>(
        self,
        mut predicate: P,
    ) -> Cast<'w, O, impl ScanFilter<O, Target = O> + use<O, F, P>> {
        let Self { manager, world, motion, radius, mask, index_filter, filter: before } = self;
        let test = move |_: &GridWorld, hit: Hit<'_, O>| predicate(hit.occupant());
        Cast { manager, world, motion, radius, mask, index_filter, filter: Keep { before, test } }
    }

    /// The first wall or body that it meets.
    #[inline]
    pub fn first(self) -> Option<Impact<'w, O>> {
        self.into_iter().next()
    }
}

impl<O, F> fmt::Debug for Cast<'_, O, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { motion, radius, index_filter, .. } = self;
        f.debug_struct("Cast")
            .field("from", &index_filter.origin)
            .field("motion", motion)
            .field("radius", radius)
            .finish_non_exhaustive()
    }
}
