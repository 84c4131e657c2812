use either::Either;
use glam::IVec3;

use super::{Extent, Grid, WorldVoxelIndex};
use crate::Aabb;
use crate::collections::BitTree;
use crate::digest::Digest;
use crate::space::{Geometry, IndexBox, Overlay};

/// A grid as the layers see it: geometry, and voxels named by plain indices.
pub trait GridIndexing {
    /// Where its voxels are.
    fn geometry(&self) -> &Geometry;

    /// Its division into scan cells.
    fn overlay(&self) -> &Overlay;

    /// The voxels that exist, unless all do.
    fn sparse_voxels(&self) -> Option<&BitTree>;

    /// The handle of the voxel at `index`.
    fn handle(&self, index: IVec3) -> WorldVoxelIndex;

    /// Whether the voxel at `index` exists.
    fn has_voxel(&self, index: IVec3) -> bool;

    /// Whether the voxel at `index` holds an obstacle.
    fn is_blocked(&self, index: IVec3) -> bool;

    /// Whether an occupant could be refused at `index`, which is within the dimensions. It is quick
    /// and errs toward `true`: the voxel may be missing, full or blocked.
    fn may_refuse(&self, index: IVec3) -> bool;

    /// The voxels that exist in `range`, less most of the hexes that are clear of `area`.
    fn existing(&self, range: IndexBox, area: Aabb) -> impl Iterator<Item = IVec3>;

    /// Tells the grid from every other in its world by its place, since its handle has a history.
    fn fingerprint(&self) -> Digest;
}

impl GridIndexing for Grid {
    #[inline]
    fn geometry(&self) -> &Geometry {
        &self.geometry
    }

    #[inline]
    fn overlay(&self) -> &Overlay {
        &self.overlay
    }

    fn sparse_voxels(&self) -> Option<&BitTree> {
        self.sparse.as_deref()
    }

    #[inline]
    fn handle(&self, index: IVec3) -> WorldVoxelIndex {
        WorldVoxelIndex::new(self.id, index.into())
    }

    #[inline]
    fn has_voxel(&self, index: IVec3) -> bool {
        self.geometry.has_index(index) && self.sparse.as_ref().is_none_or(|set| set.contains(index))
    }

    #[inline]
    fn is_blocked(&self, index: IVec3) -> bool {
        self.obstacles.is_blocked(index)
    }

    #[inline]
    fn may_refuse(&self, index: IVec3) -> bool {
        self.sparse.is_some() | self.voxel_capacity.is_some() | self.obstacles.may_block(index)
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
