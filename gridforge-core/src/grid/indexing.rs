use either::Either;
use glam::IVec3;

use super::{Extent, Grid, WorldVoxelIndex};
use crate::collections::BitTree;
use crate::digest::Digest;
use crate::space::{Geometry, IndexBox, ScanCellLayout};
use crate::terrain::{Planes, Tiling};
use crate::{Aabb, ObstacleMask, Voxel};

/// A grid as the layers see it: geometry, and voxels named by plain indices.
pub trait GridIndexing {
    /// Where its voxels are.
    fn geometry(&self) -> &Geometry;

    /// Its division into scan cells.
    fn cell_layout(&self) -> &ScanCellLayout;

    /// The voxels that exist, unless all do.
    fn sparse_voxels(&self) -> Option<&BitTree>;

    /// The handle of the voxel at `index`.
    fn handle(&self, index: IVec3) -> WorldVoxelIndex;

    /// Whether the voxel at `index` exists.
    fn has_voxel(&self, index: IVec3) -> bool;

    /// A view of the voxel at `index`, which must exist.
    fn view(&self, index: IVec3) -> Voxel<'_>;

    /// Whether the voxel at `index` holds an obstacle that stops `mask`.
    fn blocks(&self, index: IVec3, mask: ObstacleMask) -> bool;

    /// The obstacles that stop `mask`, for reading many voxels.
    fn planes(&self, mask: ObstacleMask) -> Planes<'_>;

    /// Its division into the tiles that obstacles are kept in.
    fn tiling(&self) -> Tiling;

    /// Whether an occupant could be refused at `index`, which is within the dimensions. It is quick
    /// and errs toward `true`: the voxel may be missing, full or blocked.
    fn may_refuse(&self, index: IVec3) -> bool;

    /// The voxels that exist in `range`. On a dense hex grid it skips most of those that miss
    /// `area`.
    fn existing(&self, range: IndexBox, area: Aabb) -> impl Iterator<Item = IVec3>;

    /// A hash of the grid's position and shape, which no other grid in its world shares. Unlike the
    /// handle, it does not depend on the order in which grids were added.
    fn fingerprint(&self) -> Digest;
}

impl GridIndexing for Grid {
    #[inline]
    fn geometry(&self) -> &Geometry {
        &self.geometry
    }

    #[inline]
    fn cell_layout(&self) -> &ScanCellLayout {
        &self.cell_layout
    }

    fn sparse_voxels(&self) -> Option<&BitTree> {
        self.sparse.as_deref()
    }

    #[inline]
    fn handle(&self, index: IVec3) -> WorldVoxelIndex {
        WorldVoxelIndex::new(self.id, index.into())
    }

    #[inline(always)]
    fn has_voxel(&self, index: IVec3) -> bool {
        let within = |axis: usize| (index[axis] as u32) < self.dense_size[axis] as u32;
        within(0) && within(1) && within(2) || self.has_sparse_voxel(index.x, index.y, index.z)
    }

    #[inline]
    fn view(&self, index: IVec3) -> Voxel<'_> {
        debug_assert!(self.has_voxel(index));
        Voxel::new(self, index)
    }

    #[inline]
    fn blocks(&self, index: IVec3, mask: ObstacleMask) -> bool {
        self.planes(mask).blocks(index)
    }

    #[inline]
    fn planes(&self, mask: ObstacleMask) -> Planes<'_> {
        Planes { obstacles: &self.obstacles, mask }
    }

    fn tiling(&self) -> Tiling {
        self.obstacles.tiling
    }

    #[inline]
    fn may_refuse(&self, index: IVec3) -> bool {
        self.sparse.is_some()
            | self.voxel_capacity.is_some()
            | (!self.obstacles.is_empty() && self.blocks(index, ObstacleMask::ALL))
    }

    fn existing(&self, range: IndexBox, area: Aabb) -> impl Iterator<Item = IVec3> {
        match &self.sparse {
            Some(set) => Either::Left(set.within(range)),
            None => Either::Right(self.geometry.rows_near(range, area).flat_map(IndexBox::points)),
        }
    }

    fn fingerprint(&self) -> Digest {
        let digest = self.geometry.digest(Digest::new(b"grid"));
        match self.extent {
            Extent::Boxes { .. } => digest,
            // Adding zero turns -0.0 into 0.0.
            Extent::Hexes { origin, .. } => digest.floats(origin + 0.0),
        }
    }
}

impl Grid {
    /// Not inlined, and with scalar arguments that stay in registers, so that callers with a dense
    /// grid pay nothing for it.
    #[cold]
    #[inline(never)]
    fn has_sparse_voxel(&self, x: i32, y: i32, z: i32) -> bool {
        let index = IVec3::new(x, y, z);
        self.geometry.has_index(index)
            && self.sparse.as_ref().is_some_and(|set| set.contains(index))
    }
}
