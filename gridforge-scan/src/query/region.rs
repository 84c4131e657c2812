use glam::Vec3;
use gridforge_core::{Aabb, Voxel};
use gridforge_trace::shape::{Shape, Sphere};

use super::periodic_images::{Image, nearest_image};
use super::{IndexFilter, Space, Wanted};
use crate::Hit;
use crate::tolerance::widened;

/// Where a [`Scan`](crate::Scan) looks: any [`Shape`], the bodies that touch one, or a voxel. Name it to pass scans to your
/// own functions. This trait is sealed; for a region of your own, implement [`Shape`].
pub trait ScanRegion: Region {}

impl<R: Region> ScanRegion for R {}

/// Cannot be named outside the crate, which seals [`ScanRegion`].
#[doc(hidden)]
pub trait Region {
    /// The voxel whose registrations are the candidates, if it is one.
    #[inline]
    fn voxel(&self) -> Option<Voxel<'_>> {
        None
    }

    /// Where to search, if the region is not a voxel. `None` if it is unusable, which is logged.
    fn space(&self) -> Option<Space>;

    /// The point that hits are measured from.
    fn measured_from(&self) -> Vec3;

    /// Whether `nearest` ranks by the distance to a body's surface instead of its centre.
    #[inline]
    fn measures_to_surfaces(&self) -> bool {
        false
    }

    /// The exact test of a candidate. In a wrapping world, the returned hit is measured to the
    /// image that the region contains.
    fn confirm<'w, T>(&self, hit: Hit<'w, T>, filter: &IndexFilter) -> Option<Hit<'w, T>>
    where
        Self: Sized;

    /// Like `confirm`, for a sensor: tests any occupant against the region grown by `margin`.
    fn keep<'w, T>(&self, hit: Hit<'w, T>, margin: f32) -> Option<Hit<'w, T>>
    where
        Self: Sized;
}

/// The hit, if `holds` accepts its position. In a wrapping world, the hit for the nearest image
/// that it accepts.
#[inline(always)]
pub(super) fn hit_inside<'w, T>(
    hit: Hit<'w, T>,
    origin_and_bounds: impl FnOnce() -> (Vec3, Aabb),
    holds: impl Fn(Vec3) -> bool,
) -> Option<Hit<'w, T>> {
    let Some(periods) = hit.periods() else { return holds(hit.position()).then_some(hit) };
    match nearest_image(periods, origin_and_bounds(), hit.position(), &holds)? {
        Image::Nearest => Some(hit),
        Image::From(origin) => Some(hit.straight_from(origin)),
    }
}

impl<S: Shape> Region for S {
    #[inline]
    fn space(&self) -> Option<Space> {
        if let Some(flaw) = self.flaw() {
            warn_unusable(flaw);
            return None;
        }
        let whole_box = || Space::in_box(self.bounds().into(), Wanted::Positions);
        Some(self.as_sphere().map_or_else(whole_box, Space::in_sphere))
    }

    #[inline]
    fn measured_from(&self) -> Vec3 {
        self.origin()
    }

    #[inline]
    fn confirm<'w, T>(&self, hit: Hit<'w, T>, filter: &IndexFilter) -> Option<Hit<'w, T>> {
        let found = match self.as_sphere() {
            Some(_) => Some(hit),
            None => {
                hit_inside(hit, || (self.origin(), self.bounds()), |point| self.contains(point))
            }
        };
        found.filter(|found| hit.periods().is_none() || filter.is_far_enough(found))
    }

    fn keep<'w, T>(&self, hit: Hit<'w, T>, margin: f32) -> Option<Hit<'w, T>> {
        let hit = self.flaw().is_none().then_some(hit)?;
        if let Some(sphere) = self.as_sphere() {
            return Sphere::new(Vec3::ZERO, sphere.radius())
                .is_near(hit.offset(), margin)
                .then_some(hit);
        }
        let bounds = || widened(self.bounds().into(), margin).into();
        hit_inside(hit, || (self.origin(), bounds()), |point| self.is_near(point, margin))
    }
}

#[cold]
pub(crate) fn warn_unusable(flaw: &str) {
    tracing::warn!("the query's region matches nothing: {flaw}");
}

/// One voxel, if it exists.
#[derive(Clone, Copy, Debug)]
pub(crate) struct InVoxel<'w>(pub Option<Voxel<'w>>);

impl Region for InVoxel<'_> {
    #[inline]
    fn voxel(&self) -> Option<Voxel<'_>> {
        self.0
    }

    #[inline]
    fn space(&self) -> Option<Space> {
        None
    }

    #[inline]
    fn measured_from(&self) -> Vec3 {
        self.0.map_or(Vec3::ZERO, |voxel| voxel.center())
    }

    #[inline]
    fn confirm<'w, T>(&self, hit: Hit<'w, T>, filter: &IndexFilter) -> Option<Hit<'w, T>> {
        filter.if_active().is_none_or(|filter| filter.allows(&hit)).then_some(hit)
    }

    fn keep<'w, T>(&self, hit: Hit<'w, T>, margin: f32) -> Option<Hit<'w, T>> {
        self.0?.bounds().keep(hit, margin).and(Some(hit))
    }
}
