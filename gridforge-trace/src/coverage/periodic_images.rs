//! A shape in a world that wraps, as the few images of it that reach into the period.
//!
//! No voxel may be listed twice, so each image keeps only some places. A box keeps those within one period
//! of its minimum, and a sphere those that are nearer to this image than to any other.

use either::Either;
use glam::{DVec3, IVec3, Vec3};
use gridforge_core::internal::{GridIndexing, GridWrapping, IndexBox, Periods};
use gridforge_core::{Aabb, Grid, GridWorld};

use super::patch::without_rounding;
use super::{Patch, Volume};
use crate::shape::Sphere;

/// A centre is clamped to this many voxels from the origin, so that its place cannot overflow.
const MAX_PLACE: f64 = 3e6;

impl Volume {
    /// The parts of it in a grid, which share no voxel. There is one at most, unless the world wraps.
    #[inline]
    pub(crate) fn patches_in<'w>(
        self,
        world: &'w GridWorld,
        grid: &'w Grid,
    ) -> impl Iterator<Item = Patch<'w>> + use<'w> {
        match world.periods_near(&self.bounds().into()) {
            None => Either::Left(Patch::new(world, grid, self).into_iter()),
            Some(periods) => Either::Right(self.wrapped(periods).images_in(world, grid, periods)),
        }
    }

    /// The image whose minimum or centre is in the period. A box is cut to one period.
    fn wrapped(self, periods: &Periods) -> Self {
        match self {
            Self::Sphere(it) => {
                Self::Sphere(Sphere::new(periods.wrapped(it.center()), it.radius()))
            }
            Self::Box(area) => {
                let min = periods.wrapped(area.min);
                let size = area.max.as_dvec3() - area.min.as_dvec3();
                let max =
                    Vec3::select(min.cmpeq(area.min), area.max, (min.as_dvec3() + size).as_vec3());
                let is_whole = periods.axes() & size.cmpge(periods.span(DVec3::ONE));
                Self::Box(Aabb {
                    min: Vec3::select(is_whole, periods.bounds().min, min),
                    max: Vec3::select(is_whole, periods.bounds().max, max),
                })
            }
        }
    }

    fn images_in<'w>(
        self,
        world: &'w GridWorld,
        grid: &'w Grid,
        periods: &'w Periods,
    ) -> impl Iterator<Item = Patch<'w>> + use<'w> {
        let geometry = grid.geometry();
        let lattice = geometry.lattice();
        let period = geometry.period();
        let first = match self {
            Self::Box(area) => {
                let (inner, flat) = without_rounding(lattice, area);
                // Rounding can put the period's minimum just below the plane that it stands for.
                IVec3::select(
                    flat,
                    geometry.first() + geometry.slab(inner.min),
                    lattice.slabs(inner.min),
                )
            }
            Self::Sphere(it) => {
                let size = lattice.size().as_dvec3();
                let middle =
                    it.center().as_dvec3().clamp(size * -MAX_PLACE, size * MAX_PLACE) / size;
                (middle - period.length().as_dvec3() / 2.0).round().as_ivec3()
            }
        };
        let window = IndexBox {
            min: IVec3::select(period.axes(), first, geometry.first()),
            max: IVec3::select(
                period.axes(),
                first + period.length(),
                geometry.first() + geometry.dimensions(),
            ) - 1,
        };
        period.pieces(window).filter_map(move |(piece, shift)| {
            let back = periods.span((shift / period.length().max(IVec3::ONE)).as_dvec3());
            let moved = |point: Vec3| (point.as_dvec3() - back).as_vec3();
            let image = match self {
                Self::Box(Aabb { min, max }) => {
                    Self::Box(Aabb { min: moved(min), max: moved(max) })
                }
                Self::Sphere(it) => Self::Sphere(Sphere::new(moved(it.center()), it.radius())),
            };
            Patch::new(world, grid, image)?.cut_to(piece.shifted(-geometry.first()))
        })
    }
}
