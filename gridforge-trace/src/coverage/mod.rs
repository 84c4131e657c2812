//! The voxels that a box or a sphere covers, a [`patch`] of one grid at a time.

mod patch;
mod periodic_images;

use glam::Vec3;
use gridforge_core::internal::{GridWrapping, WideBox, widen};
use gridforge_core::{Aabb, GridWorld};

use crate::shape::{Shape, Sphere};
pub(crate) use patch::Patch;

/// A shape whose voxels can be listed, and that can be swept and slid: an [`Aabb`] or a [`Sphere`]. This trait is sealed.
pub trait Coverable {
    #[doc(hidden)]
    fn volume(self) -> Volume;
}

/// Cannot be named outside the crate, which seals [`Coverable`].
#[derive(Clone, Copy, Debug)]
pub enum Volume {
    Box(Aabb),
    Sphere(Sphere),
}

impl Coverable for Aabb {
    #[inline]
    fn volume(self) -> Volume {
        Volume::Box(self)
    }
}

impl Coverable for Sphere {
    #[inline]
    fn volume(self) -> Volume {
        let center = self.origin();
        if self.radius() == 0.0 {
            Volume::Box(Aabb::new(center, center))
        } else {
            Volume::Sphere(self)
        }
    }
}

impl Volume {
    #[inline]
    pub(crate) fn shape(&self) -> &dyn Shape {
        match self {
            Self::Box(aabb) => aabb,
            Self::Sphere(sphere) => sphere,
        }
    }

    #[inline]
    fn bounds(self) -> Aabb {
        self.shape().bounds()
    }

    #[inline]
    pub(crate) fn center_and_bounds(self) -> (Vec3, WideBox) {
        match self {
            Self::Box(aabb) => {
                (aabb.min.as_dvec3().midpoint(aabb.max.as_dvec3()).as_vec3(), aabb.into())
            }
            Self::Sphere(sphere) => {
                let center = widen(sphere.center());
                let radius = sphere.radius();
                (sphere.center(), WideBox { min: center - radius, max: center + radius })
            }
        }
    }
}

/// The parts of `volume` in each grid.
pub(crate) fn patches(world: &GridWorld, volume: Volume) -> impl Iterator<Item = Patch<'_>> {
    let flaw = volume.shape().flaw();
    flaw.inspect(|flaw| tracing::warn!(?volume, "the shape covers nothing: {flaw}"));
    let grids = flaw.is_none().then(|| world.grids_under(volume.bounds()));
    grids.into_iter().flatten().flat_map(move |grid| volume.patches_in(world, grid))
}
