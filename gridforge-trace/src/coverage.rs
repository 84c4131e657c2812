//! The voxels that a box or a sphere covers, one grid at a time.

use std::collections::{BTreeMap, BTreeSet};

use either::Either;
use glam::{BVec3, IVec3, Vec3, Vec3Swizzles};
use gridforge_core::internal::{AabbMath, BrickMask, GridIndexing, GridLookup, IndexBox};
use gridforge_core::{Aabb, CellKey, Grid, GridId, GridWorld, WorldVoxelIndex};

use crate::faces::Faces;
use crate::shape::{Shape, Sphere};

/// A shape whose voxels can be listed: an [`Aabb`] or a [`Sphere`]. This trait is sealed.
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
    fn volume(self) -> Volume {
        Volume::Box(self)
    }
}

impl Coverable for Sphere {
    fn volume(self) -> Volume {
        let center = self.origin();
        if self.radius() == 0.0 {
            Volume::Box(Aabb::new(center, center))
        } else {
            Volume::Sphere(self)
        }
    }
}

/// The part of `volume` in each grid.
pub(crate) fn patches(world: &GridWorld, volume: Volume) -> impl Iterator<Item = Patch<'_>> {
    let shape: &dyn Shape = match &volume {
        Volume::Box(aabb) => aabb,
        Volume::Sphere(sphere) => sphere,
    };
    let flaw =
        shape.flaw().inspect(|flaw| tracing::warn!(?volume, "the shape covers nothing: {flaw}"));
    let grids = flaw.is_none().then(|| world.grids_touching(shape.bounds()));
    grids.into_iter().flatten().filter_map(move |grid| Patch::new(world, grid, volume))
}

/// The part of a shape that lies in one grid.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Patch<'w> {
    world: &'w GridWorld,
    grid: &'w Grid,
    sphere: Option<Sphere>,
    /// The shape's box within the grid, less the rounding error on its thick axes.
    area: Aabb,
    range: IndexBox,
    /// The axes on which the shape is flat against a maximum face, where a grid beyond comes first.
    contested: BVec3,
}

impl<'w> Patch<'w> {
    pub fn new(world: &'w GridWorld, grid: &'w Grid, volume: Volume) -> Option<Self> {
        let (geometry, bounds) = (grid.geometry(), grid.bounds());
        let (sphere, area, contested) = match volume {
            Volume::Sphere(sphere) => (Some(sphere), around_overlap(sphere, bounds)?, BVec3::FALSE),
            Volume::Box(aabb) => {
                let error = |corner| geometry.rounding_error(bounds.closest_point(corner));
                let (min, max) = (aabb.min + error(aabb.min), aabb.max - error(aabb.max));
                let flat = !min.cmplt(max);
                let area = Aabb {
                    min: Vec3::select(flat, aabb.min, min),
                    max: Vec3::select(flat, aabb.min, max),
                };
                let faces = if geometry.hex().is_some() {
                    BVec3::new(false, true, false)
                } else {
                    BVec3::TRUE
                };
                (None, area, flat & faces & area.min.cmpge(geometry.sure_max()))
            }
        };
        area.intersects(&bounds).then(|| {
            let area = area.clamped_to(&bounds);
            Self { world, grid, sphere, area, range: geometry.indices_near(&area), contested }
        })
    }

    /// Whether every index in the range is covered.
    fn is_solid(&self) -> bool {
        self.sphere.is_none() && self.grid.geometry().hex().is_none() && !self.contested.any()
    }

    /// The same patch, were there no grid beyond its faces.
    pub fn uncontested(self) -> Self {
        Self { contested: BVec3::FALSE, ..self }
    }

    /// How many voxels a box can come to cover as other grids come and go, or some number over
    /// `limit`. On a dense hex grid it includes those just off the box's rim.
    pub fn most_voxels(&self, limit: u64) -> u64 {
        if self.grid.is_sparse() {
            return self.uncontested().indices(self.range).take(limit as usize + 1).count() as u64;
        }
        match self.grid.geometry() {
            boxes if boxes.hex().is_none() => self.range.volume(),
            hexes => hexes.rows_near(self.range, self.area).map(|row| row.volume()).sum(),
        }
    }

    /// Whether the patch lies on a face that another grid can take over.
    pub fn is_contested(&self) -> bool {
        self.contested.any()
    }

    /// The covered voxels, a brick at a time. With `on` false the bricks are all empty. Bricks that
    /// another grid has taken over are listed too, empty, so that stamping them clears them.
    pub fn bricks(self, on: bool) -> Vec<BrickMask> {
        if self.is_solid() && !self.grid.is_sparse() {
            let bricks = IndexBox { min: self.range.min >> 2, max: self.range.max >> 2 };
            let mask = |brick| {
                if on { BrickMask::of_range(brick, self.range) } else { BrickMask::empty(brick) }
            };
            return bricks.points().map(mask).collect();
        }
        let mut bricks = BTreeMap::new();
        for index in self.grid.existing(self.range, self.area) {
            let brick =
                bricks.entry((index >> 2i32).to_array()).or_insert(BrickMask::empty(index >> 2i32));
            if on && self.covers(index) {
                brick.insert(index);
            }
        }
        bricks.into_values().collect()
    }

    pub fn voxels(self) -> impl Iterator<Item = WorldVoxelIndex> + use<'w> {
        self.indices(self.range).map(move |index| self.grid.handle(index))
    }

    pub fn scan_cells(self) -> impl Iterator<Item = (GridId, CellKey)> + use<'w> {
        let overlay = self.grid.overlay();
        let keys = if self.grid.is_sparse() {
            let keys =
                self.indices(self.range).map(move |index| overlay.key(overlay.cell_of(index)));
            let mut seen = BTreeSet::new();
            Either::Left(keys.filter(move |&key| seen.insert(key)))
        } else {
            let is_covered = move |&cell: &IVec3| {
                let voxels = overlay.voxels_of(cell).intersection(self.range);
                self.is_solid()
                    || voxels.is_some_and(|voxels| self.indices(voxels).next().is_some())
            };
            Either::Right(
                overlay
                    .cells_of(self.range)
                    .points()
                    .filter(is_covered)
                    .map(|cell| overlay.key(cell)),
            )
        };
        keys.map(move |key| (self.grid.id(), key))
    }

    fn indices(self, range: IndexBox) -> impl Iterator<Item = IVec3> + use<'w> {
        let is_solid = self.is_solid();
        self.grid.existing(range, self.area).filter(move |&index| is_solid || self.covers(index))
    }

    /// Whether the shape covers the voxel at `index`, should it exist.
    pub fn covers(&self, index: IVec3) -> bool {
        let geometry = self.grid.geometry();
        if !self.range.contains(index) {
            return false;
        }
        if let Some(sphere) = self.sphere {
            let (center, radius) = (sphere.origin(), f64::from(sphere.radius()));
            return geometry.closest_point(index, center).distance_squared(center.as_dvec3())
                < radius * radius;
        }
        (geometry.hex().is_none() || self.covers_hexagon(index))
            && (!self.contested.any() || {
                let part = self.area.clamped_to(&geometry.voxel_bounds(index));
                Faces { world: self.world, grid: self.grid, axes: self.contested }
                    .keep_some_of_box(part)
            })
    }

    fn covers_hexagon(&self, index: IVec3) -> bool {
        let geometry = self.grid.geometry();
        // Finds the hexagon when the box is a point, or a line along its edge.
        let holds_a_point = || {
            let point = self.area.closest_point(geometry.center(index));
            geometry.index(point).is_some_and(|holder| holder.xz() == index.xz())
        };
        holds_a_point()
            || geometry.prism(index).floor_overlaps(&self.area.into(), geometry.voxel_size() * 1e-9)
    }
}

/// A tight box around the part of `sphere` in `bounds`. The sphere's own box could span a whole
/// grid that the sphere only grazes.
fn around_overlap(sphere: Sphere, bounds: Aabb) -> Option<Aabb> {
    let (center, radius) = (sphere.origin().as_dvec3(), f64::from(sphere.radius()));
    let gap = center - bounds.closest_point(sphere.origin()).as_dvec3();
    let spare = radius * radius - gap.length_squared();
    (spare > 0.0).then(|| {
        let reach = (gap * gap + spare).map(f64::sqrt) * (1.0 + 1e-12);
        let (min, max) = ((center - reach).as_vec3(), (center + reach).as_vec3());
        Aabb { min: min.map(f32::next_down), max: max.map(f32::next_up) }
    })
}
