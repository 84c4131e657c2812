//! What a shape covers of one grid.

use std::collections::BTreeSet;

use either::Either;
use glam::{BVec3, DVec3, IVec3, Vec3, Vec3Swizzles};
use gridforge_core::internal::{
    AabbMath, Bits, GridIndexing, GridLookup, IndexBox, Lattice, TileBits,
};
use gridforge_core::{Aabb, CellKey, Grid, GridId, GridWorld, WorldVoxelIndex};

use super::Volume;
use crate::face_ownership::Face;
use crate::shape::{Shape, Sphere};

/// A box that overlaps a hexagon by less than this share of its size only touches it.
const HEX_TOUCH: f32 = 1e-9;
/// More than the relative error of the few `f64` operations that bound a sphere.
const SPHERE_ROUNDING: f64 = 1e-12;

/// The part of a shape that lies in one grid.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Patch<'w> {
    world: &'w GridWorld,
    grid: &'w Grid,
    sphere: Option<Sphere>,
    /// The shape's box within the grid, less the rounding error on its thick axes.
    area: Aabb,
    range: IndexBox,
    /// The axes on which the shape has no thickness.
    flat: BVec3,
    /// Whether it is flat against a maximum face, where another grid may come first.
    is_contested: bool,
}

impl<'w> Patch<'w> {
    pub(super) fn new(world: &'w GridWorld, grid: &'w Grid, volume: Volume) -> Option<Self> {
        let geometry = grid.geometry();
        let bounds = grid.bounds();
        let (sphere, area, flat) = match volume {
            Volume::Sphere(sphere) => (Some(sphere), around_overlap(sphere, bounds)?, BVec3::FALSE),
            Volume::Box(area) => {
                let (area, flat) = without_rounding(geometry.lattice(), area);
                (None, area, flat)
            }
        };
        let part = area.intersects(&bounds).then(|| area.clamped_to(&bounds))?;
        let slabbed = if geometry.is_hex() { BVec3::new(false, true, false) } else { BVec3::TRUE };
        let is_contested = (flat & slabbed & area.min.cmpge(geometry.sure_max())).any();
        // Where the shape has thickness the lattice decides, so that chunks give the answer of one grid.
        let own = geometry.indices_near(&part);
        let by_lattice = slabbed & !flat;
        let [min, max] = [(area.min, own.min), (area.max, own.max)].map(|(corner, own)| {
            IVec3::select(by_lattice, geometry.lattice().slabs(corner) - geometry.first(), own)
        });
        let range = IndexBox { min, max }.intersection(geometry.indices())?;
        Some(Self { world, grid, sphere, area: part, range, flat, is_contested })
    }

    pub fn grid(&self) -> &'w Grid {
        self.grid
    }

    /// A range that holds every index that it covers.
    pub fn range(&self) -> IndexBox {
        self.range
    }

    /// The part of it in a range of indices.
    pub(super) fn cut_to(self, range: IndexBox) -> Option<Self> {
        Some(Self { range: self.range.intersection(range)?, ..self })
    }

    /// Whether every index in the range is covered.
    fn is_solid(&self) -> bool {
        self.sphere.is_none() && !self.grid.geometry().is_hex() && !self.is_contested
    }

    /// The same patch, were there no grid beyond its faces.
    pub fn uncontested(self) -> Self {
        Self { is_contested: false, ..self }
    }

    /// How many voxels and tiles a box can come to cover as other grids come and go, or some number
    /// of voxels over `limit`. On a dense hex grid it includes some just outside the box.
    pub fn most_voxels_and_tiles(&self, limit: u64) -> [u64; 2] {
        let geometry = self.grid.geometry();
        let tiling = self.grid.tiling();
        let size = |range: IndexBox| [range.volume(), tiling.tiles_of(range).volume()];
        if self.grid.is_sparse() {
            let indices = self.uncontested().indices(self.range);
            let mut voxels = 0;
            let indices = indices.take(limit as usize + 1).inspect(|_| voxels += 1);
            let tiles = tiling.collect(indices.map(|index| (index, false))).len();
            [voxels, tiles as u64]
        } else if geometry.is_hex() {
            let rows = geometry.rows_near(self.range, self.area).map(size);
            let [voxels, tiles] = rows.fold([0; 2], |sum, row| [sum[0] + row[0], sum[1] + row[1]]);
            [voxels, tiles.min(size(self.range)[1])]
        } else {
            size(self.range)
        }
    }

    /// Whether the patch lies on a face that another grid can take over.
    pub fn is_contested(&self) -> bool {
        self.is_contested
    }

    /// The covered voxels, a tile at a time. With `on` false the tiles are all empty. Tiles that
    /// another grid has taken over are listed too, empty, so that stamping them clears them.
    pub fn tiles(mut self, on: bool) -> Vec<TileBits> {
        self.is_contested &= self.world.grids_touching(self.area).nth(1).is_some();
        let tiling = self.grid.tiling();
        if self.is_solid() && !self.grid.is_sparse() {
            let mark = |it| if on { it } else { TileBits { bits: Bits::NONE, ..it } };
            return tiling.range(self.range).map(mark).collect();
        }
        let voxels = self.grid.existing(self.range, self.area);
        tiling.collect(voxels.map(|index| (index, on && self.covers(index))))
    }

    pub fn voxels(self) -> impl Iterator<Item = WorldVoxelIndex> + use<'w> {
        self.indices(self.range).map(move |index| self.grid.handle(index))
    }

    pub fn scan_cells(self) -> impl Iterator<Item = (GridId, CellKey)> + use<'w> {
        let layout = self.grid.cell_layout();
        let keys = if self.grid.is_sparse() {
            let keys = self.indices(self.range).map(move |index| layout.key(layout.cell_of(index)));
            let mut seen = BTreeSet::new();
            Either::Left(keys.filter(move |&key| seen.insert(key)))
        } else {
            let is_covered = move |&cell: &IVec3| {
                let voxels = layout.voxels_of(cell).intersection(self.range);
                self.is_solid() || voxels.is_some_and(|voxels| self.covers_some(voxels))
            };
            Either::Right(
                layout
                    .cells_of(self.range)
                    .points()
                    .filter(is_covered)
                    .map(|cell| layout.key(cell)),
            )
        };
        keys.map(move |key| (self.grid.id(), key))
    }

    /// Whether the shape covers any index of a range. For a sphere it halves the range, and leaves
    /// out the halves that are out of reach.
    fn covers_some(&self, range: IndexBox) -> bool {
        let Some(sphere) = self.sphere.filter(|_| range.min != range.max) else {
            return self.indices(range).next().is_some();
        };
        let geometry = self.grid.geometry();
        reaches(sphere, geometry.bounds_of(range).closest_point(sphere.origin()).as_dvec3())
            && (!geometry.is_hex() || range.halves().into_iter().any(|half| self.covers_some(half)))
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
            return reaches(sphere, geometry.closest_point(index, sphere.origin()));
        }
        (!geometry.is_hex() || self.covers_hexagon(index))
            && (!self.is_contested || self.holds_face(index))
    }

    fn holds_face(&self, index: IVec3) -> bool {
        let geometry = self.grid.geometry();
        let Self { world, flat, .. } = *self;
        let face =
            Face { world, lattice: geometry.lattice(), place: geometry.first() + index, flat };
        let mut owners = face.owners_over(self.area.clamped_to(&geometry.voxel_bounds(index)));
        owners.any(|(grid, _)| grid.id() == self.grid.id())
    }

    fn covers_hexagon(&self, index: IVec3) -> bool {
        let geometry = self.grid.geometry();
        // Finds the hexagon when the box is a point, or a line along its edge.
        let holds_a_point = || {
            let point = self.area.closest_point(geometry.center(index));
            geometry.index(point).is_some_and(|owner| owner.xz() == index.xz())
        };
        holds_a_point()
            || geometry
                .prism(index)
                .floor_overlaps(&self.area.into(), geometry.voxel_size() * HEX_TOUCH)
    }
}

/// Shrinks a box by the rounding error. Also returns the axes on which that leaves no thickness, where
/// the box is flattened to its minimum.
pub(super) fn without_rounding(lattice: &Lattice, Aabb { min, max }: Aabb) -> (Aabb, BVec3) {
    let (low, high) = (min + lattice.rounding_error(min), max - lattice.rounding_error(max));
    let flat = !low.cmplt(high);
    (Aabb { min: Vec3::select(flat, min, low), max: Vec3::select(flat, min, high) }, flat)
}

fn reaches(sphere: Sphere, point: DVec3) -> bool {
    let radius = f64::from(sphere.radius());
    point.distance_squared(sphere.origin().as_dvec3()) < radius * radius
}

/// A tight box around the part of `sphere` in `bounds`. The sphere's own box could span a whole
/// grid that the sphere only grazes.
fn around_overlap(sphere: Sphere, bounds: Aabb) -> Option<Aabb> {
    let center = sphere.origin().as_dvec3();
    let radius = f64::from(sphere.radius());
    let gap = center - bounds.closest_point(sphere.origin()).as_dvec3();
    let spare = radius * radius - gap.length_squared();
    (spare > 0.0).then(|| {
        let reach = (gap * gap + spare).map(f64::sqrt) * (1.0 + SPHERE_ROUNDING);
        let (min, max) = ((center - reach).as_vec3(), (center + reach).as_vec3());
        Aabb { min: min.map(f32::next_down), max: max.map(f32::next_up) }
    })
}
