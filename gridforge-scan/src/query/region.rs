use glam::Vec3;
use gridforge_core::internal::WideBox;
use gridforge_core::{Aabb, Voxel};
use gridforge_trace::shape::{Shape, Sphere};

use super::Test;
use crate::kernel::Probe;

/// Where a [`Scan`](crate::Scan) looks: any [`Shape`], or a voxel. Name it to pass scans to your
/// own functions. This trait is sealed; for a region of your own, implement [`Shape`].
pub trait ScanRegion: Region {}

impl<R: Region> ScanRegion for R {}

/// How to find the candidates of a region.
#[derive(Clone, Copy, Debug)]
pub enum Area<'a> {
    /// The kernel's test is the exact one.
    Sphere(Sphere),
    /// The kernel tests the box, and the shape does the rest.
    Box(Aabb),
    Voxel(Voxel<'a>),
}

impl<'a> Area<'a> {
    /// Where to look and what the kernel tests there, or else the voxel.
    #[inline]
    pub(super) fn in_space(self) -> Result<(WideBox, Test), Voxel<'a>> {
        match self {
            Self::Sphere(sphere) => Ok((
                sphere.bounds().into(),
                Test::Near(Probe {
                    target: sphere.origin(),
                    limit: sphere.radius() * sphere.radius(),
                }),
            )),
            Self::Box(bounds) => Ok((bounds.into(), Test::Within(bounds))),
            Self::Voxel(voxel) => Err(voxel),
        }
    }
}

/// Cannot be named outside the crate, which seals [`ScanRegion`].
#[doc(hidden)]
pub trait Region {
    /// `None` if the region is unusable, which is logged.
    fn area(&self) -> Option<Area<'_>>;

    /// The point that hits are measured from.
    fn measured_from(&self) -> Vec3;

    /// The exact test, for a candidate from the region's area. A sphere need not read its position.
    fn confirms(&self, position: impl FnOnce() -> Vec3) -> bool;

    /// Whether a sensor may keep someone at `position` who was in the region before.
    fn keeps(&self, position: Vec3, margin: f32) -> bool;
}

impl<S: Shape> Region for S {
    #[inline]
    fn area(&self) -> Option<Area<'_>> {
        if let Some(flaw) = self.flaw() {
            warn_unusable(flaw);
            return None;
        }
        Some(self.as_sphere().map_or_else(|| Area::Box(self.bounds()), Area::Sphere))
    }

    #[inline]
    fn measured_from(&self) -> Vec3 {
        self.origin()
    }

    #[inline]
    fn confirms(&self, position: impl FnOnce() -> Vec3) -> bool {
        self.as_sphere().is_some() || self.contains(position())
    }

    fn keeps(&self, position: Vec3, margin: f32) -> bool {
        self.flaw().is_none() && self.is_near(position, margin)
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
    fn area(&self) -> Option<Area<'_>> {
        self.0.map(Area::Voxel)
    }

    #[inline]
    fn measured_from(&self) -> Vec3 {
        self.0.map_or(Vec3::ZERO, |voxel| voxel.center())
    }

    #[inline]
    fn confirms(&self, _: impl FnOnce() -> Vec3) -> bool {
        true
    }

    fn keeps(&self, position: Vec3, margin: f32) -> bool {
        self.0.is_some_and(|voxel| voxel.bounds().is_near(position, margin))
    }
}
