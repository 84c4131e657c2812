//! Which grid, and which voxel, a position belongs to.

use glam::{BVec3, IVec3, Vec3, Vec3A};
use smallvec::SmallVec;

use crate::grid::{GridIdParts, GridIndexing};
use crate::space::{Lattice, widen};
use crate::wrap::Cycle;
use crate::{Aabb, Grid, GridWorld, VoxelPlace, WorldVoxelIndex};

impl GridWorld {
    /// The box voxel at a place on the world's lattice, if it exists.
    ///
    /// Coordinates count voxels from the origin, so with tiles of 16 units `[2, 0, 1]` starts at
    /// x = 32, z = 16. In a world with several sizes they count the smallest, unless the place is
    /// [given a size](VoxelPlace::with_voxel_size).
    #[inline]
    pub fn voxel_at(&self, place: impl Into<VoxelPlace>) -> Option<WorldVoxelIndex> {
        let place = place.into();
        let lattice = Lattice::of_boxes(place.voxel_size().or_else(|| self.smallest_boxes())?);
        let (grid, index) = self.grid_around(&lattice, IVec3::new(place.x, place.y, place.z))?;
        grid.has_voxel(index).then(|| grid.handle(index))
    }

    /// By volume and then by their sides, so that the map's order has no say.
    #[inline]
    fn smallest_boxes(&self) -> Option<Vec3> {
        let sizes = self.lattices.keys().filter(|it| it.hex().is_none()).map(Lattice::size);
        // Positive floats are in the order of their bits.
        sizes.min_by_key(|size| [size.element_product(), size.x, size.y, size.z].map(f32::to_bits))
    }

    /// The voxel that holds `position`, or `None` outside all grids and in the gaps of sparse ones.
    ///
    /// A position on a seam belongs to the upper grid, and one on a maximum face with no grid
    /// beyond it to the last voxel. Among chunks of one size, the cost hardly grows with their number.
    #[inline(always)]
    pub fn locate(&self, position: impl Into<Vec3>) -> Option<WorldVoxelIndex> {
        let point = position.into();
        let voxel =
            |(grid, index): (&Grid, IVec3)| grid.has_voxel(index).then(|| grid.handle(index));
        // `owner` passes its result through memory. Reading that back stalls until the grid is loaded,
        // and then the cache misses of successive calls do not overlap.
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

    /// Among grids that have `point` on their rim it goes by their shapes and places, so the order
    /// they were added in does not matter. The point comes in registers, so that no caller spills it.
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

    /// The [`owner`](Self::owner), unless `point` is on a rim where another grid could have a claim,
    /// or has yet to be wrapped.
    fn sure_owner(&self, point: Vec3) -> Option<(&Grid, IVec3)>;

    /// A quick guess at the grid that holds `point`, for the caller to check.
    fn likely_owner(&self, point: Vec3A) -> Option<&Grid>;

    /// The grid of a lattice that is around a place, and the index there.
    fn grid_around(&self, lattice: &Lattice, place: IVec3) -> Option<(&Grid, IVec3)>;

    /// Whether all grids are on one lattice.
    #[inline]
    fn has_one_lattice(&self) -> bool {
        self.lattice_count() == 1
    }

    /// How many lattices have grids.
    fn lattice_count(&self) -> usize;

    /// The grids whose bounds share a point with `area`, once each.
    fn grids_touching(&self, area: Aabb) -> impl Iterator<Item = &Grid> + Send + Sync;

    /// The box around all grids.
    fn hull(&self) -> Option<Aabb>;

    /// The live grid in a slot.
    fn grid_in_slot(&self, slot: usize) -> Option<&Grid>;
}

impl GridLookup for GridWorld {
    #[inline]
    fn owner(&self, point: Vec3) -> Option<(&Grid, IVec3)> {
        self.guess_owner(point).or_else(|| self.search_for_owner(point.x, point.y, point.z))
    }

    #[inline(always)]
    fn sure_owner(&self, point: Vec3) -> Option<(&Grid, IVec3)> {
        self.guess_owner(point).or_else(|| self.search_for_sure_owner(point))
    }

    #[inline(always)]
    fn likely_owner(&self, point: Vec3A) -> Option<&Grid> {
        self.grid_in_slot(self.directory.guess(point)?)
    }

    #[inline(never)]
    fn grid_around(&self, lattice: &Lattice, place: IVec3) -> Option<(&Grid, IVec3)> {
        let cycle = self.periods.as_ref().map(|periods| Cycle::new(periods, lattice.size()));
        let place = cycle.transpose().ok()?.map_or(place, |cycle| cycle.wrapped(place));
        let reach = IVec3::splat(1 << 23);
        let center = lattice.center(place.clamp(-reach, reach));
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
    fn grids_touching(&self, area: Aabb) -> impl Iterator<Item = &Grid> + Send + Sync {
        let near = self.directory.near(area.into()).filter_map(|id| self.grid_in_slot(id.slot()));
        near.filter(move |grid| grid.bounds().intersects(&area))
    }

    #[inline]
    fn hull(&self) -> Option<Aabb> {
        self.directory.hull()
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
