use glam::Vec3;
use gridforge_core::Voxel;
use gridforge_core::internal::WideBox;
use gridforge_trace::internal::SphereBounds;
use gridforge_trace::shape::{Shape, Sphere};

/// Where a [`Scan`](crate::Scan) looks: any [`Shape`], or a voxel. Name it to pass scans to your
/// own functions. This trait is sealed; for a region of your own, implement [`Shape`].
pub trait ScanRegion: Region {}

impl<R: Region> ScanRegion for R {}

/// The part of the world in which the kernel looks for homes.
#[derive(Clone, Copy, Debug)]
pub struct Space {
    pub(crate) bounds: WideBox,
    /// What it tests, if not the bounds.
    pub(crate) sphere: Option<Sphere>,
}

impl Space {
    #[inline]
    pub(crate) fn around(sphere: Sphere) -> Self {
        Self { bounds: sphere.wide_bounds(), sphere: Some(sphere) }
    }
}

/// Cannot be named outside the crate, which seals [`ScanRegion`].
#[doc(hidden)]
pub trait Region {
    /// The voxel whose registrations are the candidates, if it is one.
    fn voxel(&self) -> Option<Voxel<'_>>;

    /// Else, where the candidates are. `None` if the region is unusable, which is logged.
    fn space(&self) -> Option<Space>;

    /// The point that hits are measured from.
    fn measured_from(&self) -> Vec3;

    /// The exact test, for a candidate from the region's space. A sphere need not read its position.
    fn confirms(&self, position: impl FnOnce() -> Vec3) -> bool
    where
        Self: Sized;

    /// Whether a sensor may keep someone at `position` who was in the region before.
    fn keeps(&self, position: Vec3, margin: f32) -> bool;
}

impl<S: Shape> Region for S {
    #[inline]
    fn voxel(&self) -> Option<Voxel<'_>> {
        None
    }

    #[inline]
    fn space(&self) -> Option<Space> {
        if let Some(flaw) = self.flaw() {
            warn_unusable(flaw);
            return None;
        }
        let whole_box = || Space { bounds: self.bounds().into(), sphere: None };
        Some(self.as_sphere().map_or_else(whole_box, Space::around))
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
    fn confirms(&self, _: impl FnOnce() -> Vec3) -> bool {
        true
    }

    fn keeps(&self, position: Vec3, margin: f32) -> bool {
        self.0.is_some_and(|voxel| voxel.bounds().is_near(position, margin))
    }
}
