//! Which grid, and which voxel, a position belongs to.

use glam::{BVec3, IVec3, Vec3};
use smallvec::SmallVec;

use crate::{Aabb, Grid, GridWorld, WorldVoxelIndex};

impl GridWorld {
    /// The voxel that holds `position`, or `None` outside all grids and in the gaps of sparse ones.
    ///
    /// A position on a seam belongs to the upper grid, and one on a maximum face with no grid
    /// beyond it to the last voxel. The cost does not grow with the number of grids.
    #[inline]
    pub fn locate(&self, position: impl Into<Vec3>) -> Option<WorldVoxelIndex> {
        let (grid, index) = self.owner(position.into())?;
        grid.has_voxel(index).then(|| grid.handle(index))
    }

    /// The grid that `point` belongs to and its index there, which in a sparse grid may be a gap.
    #[doc(hidden)]
    #[inline(always)]
    pub fn owner(&self, point: Vec3) -> Option<(&Grid, IVec3)> {
        self.sure_owner(point).or_else(|| self.settle_claims(point))
    }

    /// The [`owner`](Self::owner), unless `point` is on a rim where another grid could have a claim.
    #[doc(hidden)]
    #[inline(always)]
    pub fn sure_owner(&self, point: Vec3) -> Option<(&Grid, IVec3)> {
        self.directory.find_at(point, |id| {
            let grid = self.grid_in_slot(id.slot())?;
            Some((grid, grid.geometry().sure_index(point)?))
        })
    }

    /// Chooses among the grids that have `point` on their rim. It goes by their shapes and places,
    /// so the order they were added in does not matter.
    #[cold]
    fn settle_claims(&self, point: Vec3) -> Option<(&Grid, IVec3)> {
        let near = self.grids_touching(Aabb { min: point, max: point });
        let claims: SmallVec<[_; 8]> =
            near.filter_map(|grid| Some((grid, grid.geometry().index(point)?))).collect();
        claims.iter().copied().min_by_key(|&(grid, _)| {
            let is_below_another = claims.iter().any(|&(other, _)| beyond(other, grid).any());
            let max_faces = point.cmpge(grid.geometry().sure_max()).bitmask();
            (is_below_another, max_faces.count_ones(), max_faces, grid.fingerprint().get())
        })
    }

    /// Whether `point` is on a maximum face of `grid`, on one of the `axes`, with another grid
    /// beyond it there.
    #[doc(hidden)]
    pub fn is_ceded(&self, grid: &Grid, axes: BVec3, point: Vec3) -> bool {
        let mut near = self.grids_touching(Aabb { min: point, max: point });
        near.any(|other| {
            (beyond(other, grid) & axes).any() && other.geometry().index(point).is_some()
        })
    }
}

/// The axes on which `upper` begins where `lower` ends, or later.
fn beyond(upper: &Grid, lower: &Grid) -> BVec3 {
    upper.bounds().min.cmpge(lower.geometry().sure_max())
}
