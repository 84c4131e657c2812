//! A shape as the region of the bodies that share a point with it.

use glam::Vec3;
use gridforge_trace::shape::Shape;

use super::filter::Unfiltered;
use super::region::{Region, hit_inside};
use super::{IndexFilter, Space, Wanted};
use crate::tolerance::widened;
use crate::{Hit, Scan, ScanFilter};

/// The region of a scan that goes by bodies, from [`Scan::touching`].
#[derive(Clone, Copy, Debug)]
pub struct Touching<S> {
    shape: S,
    is_by_surface: bool,
}

impl<'w, O, S: Shape> Scan<'w, O, S, Unfiltered> {
    /// Finds the occupants whose [body](crate::Body) shares a point with the shape, wherever their
    /// position is. It goes directly after the region.
    ///
    /// With a radius `r`, those are the ones with `distance_squared <= (r + body) * (r + body)`. With a
    /// shape of your own, the ones for which [`is_near(position, body)`](Shape::is_near) holds. Offsets,
    /// distances, `min_range` and sight still go by the position.
    ///
    /// ```
    /// # use gridforge_core::*;
    /// # use gridforge_scan::*;
    /// # let mut grids = GridWorld::new();
    /// # let mut units = OccupantManager::new();
    /// # grids.add_grid(GridConfiguration::new([0.0; 3], [32.0, 0.0, 32.0]))?;
    /// units.register_with(&grids, Occupant::new(1, [10.0, 0.0, 10.0]), Body::ball(3.0))?;
    /// let blast = || units.scan_radius(&grids, [13.25, 0.0, 10.0], 0.5);
    /// assert_eq!((blast().count(), blast().touching().count()), (0, 1));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn touching(self) -> Scan<'w, O, Touching<S>> {
        let Self { manager, world, region: shape, index_filter, filter } = self;
        Scan {
            manager,
            world,
            region: Touching { shape, is_by_surface: false },
            index_filter,
            filter,
        }
    }
}

impl<O, S: Shape, F: ScanFilter<O>> Scan<'_, O, Touching<S>, F> {
    /// Makes [`nearest`](Self::nearest) and [`k_nearest_into`](Self::k_nearest_into) go by
    /// [`Hit::surface_distance`], as a weapon's range does. A [`Neighbor`](crate::Neighbor) then has the
    /// square of that.
    ///
    /// ```
    /// # use gridforge_core::*;
    /// # use gridforge_scan::*;
    /// # let mut grids = GridWorld::new();
    /// # let mut units = OccupantManager::new();
    /// # grids.add_grid(GridConfiguration::new([0.0; 3], [32.0, 0.0, 32.0]))?;
    /// units.register_with(&grids, Occupant::new(1, [5.0, 0.0, 0.0]), Body::ball(0.5))?;
    /// units.register_with(&grids, Occupant::new(2, [0.0, 0.0, 9.0]), Body::ball(6.0))?;
    /// let target = units.scan_radius(&grids, Vec3::ZERO, 8.0).touching().by_surface().nearest().unwrap();
    /// assert_eq!((target.id().get(), target.surface_distance()), (2, 3.0));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn by_surface(mut self) -> Self {
        self.region.is_by_surface = true;
        self
    }
}

impl<S: Shape> Region for Touching<S> {
    #[inline]
    fn space(&self) -> Option<Space> {
        self.shape.space().map(|space| Space { wanted: Wanted::Bodies, ..space })
    }

    #[inline]
    fn measured_from(&self) -> Vec3 {
        self.shape.origin()
    }

    #[inline]
    fn measures_to_surfaces(&self) -> bool {
        self.is_by_surface
    }

    #[inline]
    fn confirm<'w, T>(&self, hit: Hit<'w, T>, filter: &IndexFilter) -> Option<Hit<'w, T>> {
        self.touched(hit, 0.0).filter(|found| filter.is_far_enough(found))
    }

    fn keep<'w, T>(&self, hit: Hit<'w, T>, margin: f32) -> Option<Hit<'w, T>> {
        self.touched(self.shape.flaw().is_none().then_some(hit)?, margin)
    }
}

impl<S: Shape> Touching<S> {
    #[inline(always)]
    fn touched<'w, T>(&self, hit: Hit<'w, T>, margin: f32) -> Option<Hit<'w, T>> {
        let shape = &self.shape;
        let radius = hit.radius();
        if let Some(sphere) = shape.as_sphere() {
            let reach = (sphere.radius() + radius) + margin;
            return (hit.distance_squared() <= reach * reach).then_some(hit);
        }
        let bounds = || widened(shape.bounds().into(), radius + margin).into();
        hit_inside(
            hit,
            || (shape.origin(), bounds()),
            |point| shape.gridforge_meets_ball(point, radius, margin),
        )
    }
}
