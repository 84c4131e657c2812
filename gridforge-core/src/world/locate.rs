//! Which grid, and which voxel, a position belongs to.
//!
//! The fast path asks the directory for one likely grid, and accepts it if the position is clear of
//! that grid's maximum faces. Otherwise the slow path wraps the position and compares all grids
//! that touch it. The grid that wins is the position's *owner*.

use glam::{BVec3, IVec3, Vec3, Vec3A};
use smallvec::SmallVec;

use crate::grid::{GridIdParts, GridIndexing};
use crate::space::{Lattice, widen};
use crate::wrap::LatticePeriod;
use crate::{Aabb, Grid, GridWorld, VoxelPlace, WorldVoxelIndex};

/// Well beyond any grid. Clamping a place to this keeps the arithmetic on it from overflowing.
const MAX_PLACE: IVec3 = IVec3::splat(1 << 23);

impl GridWorld {
    /// The box voxel at a place on the world's lattice, if it exists.
    ///
    /// Coordinates count voxels from the origin, so with tiles of 16 units `[2, 0, 1]` starts at
    /// x = 32, z = 16. In a world with several sizes they count the smallest, unless the place is
    /// [given a size](VoxelPlace::with_voxel_size).
    #[inline(always)]
    pub fn voxel_at(&self, place: impl Into<VoxelPlace>) -> Option<WorldVoxelIndex> {
        let place = place.into();
        let size = place.voxel_size().or(self.smallest_boxes)?;
        let place = IVec3::new(place.x, place.y, place.z);
        if let Some(grid) = self.likely_owner((place.as_vec3a() + 0.5) * widen(size)) {
            let geometry = grid.geometry();
            let index = place.wrapping_sub(geometry.first());
            if !geometry.is_hex() && geometry.voxel_size() == size && grid.has_voxel(index) {
                return Some(grid.handle(index));
            }
        }
        let (grid, index) = self.grid_around(&Lattice::of_boxes(size), place)?;
        grid.has_voxel(index).then(|| grid.handle(index))
    }

    /// The voxel that holds `position`, or `None` outside all grids and in the gaps of sparse ones.
    ///
    /// A position on a seam belongs to the upper grid, and one on a maximum face with no grid
    /// beyond it to the last voxel.
    ///
    /// Among chunks of one size it takes the same steps whatever their number, but slows down once
    /// the grids no longer fit the cache: 16,384 grids take about 5 times as long as 16.
    #[inline(always)]
    pub fn locate(&self, position: impl Into<Vec3>) -> Option<WorldVoxelIndex> {
        let point = position.into();
        let voxel =
            |(grid, index): (&Grid, IVec3)| grid.has_voxel(index).then(|| grid.handle(index));
        // Not `self.owner(point)`: that merges both paths' results in memory, and reading them back
        // keeps the cache misses of successive calls from overlapping.
        match self.guess_owner(point) {
            Some(owner) => voxel(owner),
            None => voxel(self.search_for_owner(point.x, point.y, point.z)?),
        }
    }

    /// The owner of `point`, if that is the likely one and no other can have a claim.
    #[inline(always)]
    fn guess_owner(&self, point: Vec3) -> Option<(&Grid, IVec3)> {
        let guess = self.likely_owner(widen(point));
        guess.and_then(|grid| Some((grid, grid.geometry().sure_index(point)?)))
    }

    #[inline(never)]
    fn search_for_sure_owner(&self, point: Vec3) -> Option<(&Grid, IVec3)> {
        let mut near = self.grids_touching(Aabb { min: point, max: point });
        near.find_map(|grid| Some((grid, grid.geometry().sure_index(point)?)))
    }

    /// The slow path. If `point` is on the boundary of several grids, their shapes and positions
    /// decide, so the order they were added in does not matter. The coordinates are separate
    /// arguments so that they stay in registers in the caller.
    #[cold]
    #[inline(never)]
    fn search_for_owner(&self, x: f32, y: f32, z: f32) -> Option<(&Grid, IVec3)> {
        let given = Vec3::new(x, y, z);
        let point = self.wrapped(given);
        if point != given
            && let Some(owner) = self.guess_owner(point)
        {
            return Some(owner);
        }
        let mut claims = SmallVec::<[_; 8]>::new();
        for grid in self.grids_touching(Aabb { min: point, max: point }) {
            if let Some(index) = grid.geometry().sure_index(point) {
                return Some((grid, index));
            }
            claims.extend(grid.geometry().index(point).map(|index| (grid, index)));
        }
        claims.iter().copied().min_by_key(|&(grid, _)| {
            let is_below_another = claims.iter().any(|&(other, _)| beyond(other, grid).any());
            let max_faces = point.cmpge(grid.geometry().sure_max()).bitmask();
            (is_below_another, max_faces.count_ones(), max_faces, grid.fingerprint().get())
        })
    }
}

/// Finding grids by where they are.
pub trait GridLookup {
    /// The grid that `point` belongs to and its index there, which in a sparse grid may be a gap.
    fn owner(&self, point: Vec3) -> Option<(&Grid, IVec3)>;

    /// The [`owner`](Self::owner), unless `point` is so near a boundary that it could be in another
    /// grid, or lies outside the period.
    fn sure_owner(&self, point: Vec3) -> Option<(&Grid, IVec3)>;

    /// A quick guess at the grid that holds `point`, for the caller to check.
    fn likely_owner(&self, point: Vec3A) -> Option<&Grid>;

    /// The grid of `lattice` whose bounds hold `place`, and the index there.
    fn grid_around(&self, lattice: &Lattice, place: IVec3) -> Option<(&Grid, IVec3)>;

    /// Whether all grids are on one lattice.
    #[inline]
    fn has_one_lattice(&self) -> bool {
        self.lattice_count() == 1
    }

    /// How many lattices have grids.
    fn lattice_count(&self) -> usize;

    /// Whether any two grids of different lattices may touch.
    fn has_lattice_seams(&self) -> bool;

    /// The grids whose bounds share a point with `area`, once each.
    fn grids_touching(&self, area: Aabb) -> impl Iterator<Item = &Grid> + Send + Sync;

    /// The box around all grids.
    fn bounding_box(&self) -> Option<Aabb>;

    /// The live grid in a slot.
    fn grid_in_slot(&self, slot: usize) -> Option<&Grid>;
}

impl GridLookup for GridWorld {
    #[inline]
    fn owner(&self, point: Vec3) -> Option<(&Grid, IVec3)> {
        self.guess_owner(point).or_else(|| self.search_for_owner(point.x, point.y, point.z))
    }

    #[inline]
    fn sure_owner(&self, point: Vec3) -> Option<(&Grid, IVec3)> {
        self.guess_owner(point).or_else(|| self.search_for_sure_owner(point))
    }

    #[inline]
    fn likely_owner(&self, point: Vec3A) -> Option<&Grid> {
        self.grid_in_slot(self.directory.guess(point)?)
    }

    #[inline(never)]
    fn grid_around(&self, lattice: &Lattice, place: IVec3) -> Option<(&Grid, IVec3)> {
        let period =
            self.periods.as_ref().map(|periods| LatticePeriod::new(periods, lattice.size()));
        let place = period.transpose().ok()?.map_or(place, |period| period.wrapped(place));
        let center = lattice.center(place.clamp(-MAX_PLACE, MAX_PLACE));
        let index_in = |grid: &Grid| place.wrapping_sub(grid.geometry().first());
        let holds = |grid: &&Grid| {
            grid.geometry().has_index(index_in(grid)) && grid.geometry().lattice() == lattice
        };
        let guess = self.likely_owner(widen(center));
        let search = || self.grids_touching(Aabb { min: center, max: center }).find(holds);
        guess.filter(holds).or_else(search).map(|grid| (grid, index_in(grid)))
    }

    #[inline]
    fn lattice_count(&self) -> usize {
        self.lattices.len()
    }

    #[inline]
    fn has_lattice_seams(&self) -> bool {
        self.lattice_seams > 0
    }

    #[inline]
    fn grids_touching(&self, area: Aabb) -> impl Iterator<Item = &Grid> + Send + Sync {
        let near = self.directory.near(area.into()).filter_map(|id| self.grid_in_slot(id.slot()));
        near.filter(move |grid| grid.bounds().intersects(&area))
    }

    #[inline]
    fn bounding_box(&self) -> Option<Aabb> {
        self.directory.bounds()
    }

    #[inline]
    fn grid_in_slot(&self, slot: usize) -> Option<&Grid> {
        self.slots.get(slot)?.as_deref()
    }
}

/// The axes on which `upper` begins where `lower` ends, or later.
fn beyond(upper: &Grid, lower: &Grid) -> BVec3 {
    upper.bounds().min.cmpge(lower.geometry().sure_max())
}
