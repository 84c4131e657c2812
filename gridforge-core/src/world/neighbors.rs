//! The voxels around a voxel, and those a whole number of voxels away.

use glam::IVec3;

use super::around::{ALL, Around, FACES};
use crate::grid::GridIndexing;
use crate::space::Contact;
use crate::{Grid, GridWorld, VoxelDirection, WorldVoxelIndex};

impl GridWorld {
    /// Every voxel that touches this one, even at a corner: 26 inside a box grid, 20 inside a hex
    /// grid. It crosses seams between grids of any kind and wrapped edges, and includes blocked voxels.
    ///
    /// The relation is symmetric. A voxel that does not exist has no neighbours, and none is its own.
    #[inline(always)]
    pub fn neighbors(&self, voxel: WorldVoxelIndex) -> impl Iterator<Item = WorldVoxelIndex> {
        Around::existing(self, voxel, ALL, Contact::Touch, None)
    }

    /// The [`neighbors`](Self::neighbors) that share a face with this voxel: 6 inside a box grid,
    /// 8 inside a hex grid.
    #[inline]
    pub fn face_neighbors(&self, voxel: WorldVoxelIndex) -> impl Iterator<Item = WorldVoxelIndex> {
        Around::existing(self, voxel, FACES, Contact::Face, None)
    }

    /// The [`neighbors`](Self::neighbors) that lie one step away in `direction`.
    ///
    /// That is one voxel at most, except across a seam to a grid of another size or shape, where it
    /// is each neighbour that reaches into the space of that step.
    #[inline]
    pub fn neighbors_toward(
        &self,
        voxel: WorldVoxelIndex,
        direction: VoxelDirection,
    ) -> impl Iterator<Item = WorldVoxelIndex> {
        let step = direction.offset();
        // In a period of one voxel a step goes nowhere, and in one of two both ways are the same.
        let period =
            self.grid(voxel.grid()).map_or(IVec3::ZERO, |it| it.geometry().cycle().period());
        let same = IVec3::select(period.cmpeq(IVec3::splat(2)), step.abs(), step);
        let same = IVec3::select(period.cmpeq(IVec3::ONE), IVec3::ZERO, same);
        let steps = ALL.map(|all| all & 1 << (same.dot(IVec3::new(1, 3, 9)) + 13));
        Around::existing(self, voxel, steps, Contact::Touch, Some(step))
    }

    /// The voxel that is `offset` voxels from this one along x, y and z, or `q`, layers and `r`.
    ///
    /// It crosses seams and gaps to any grid of the same lattice. `None` unless both voxels exist.
    #[inline]
    pub fn offset_voxel(
        &self,
        voxel: WorldVoxelIndex,
        offset: impl Into<[i32; 3]>,
    ) -> Option<WorldVoxelIndex> {
        let grid = self.voxel(voxel)?.grid();
        let index = IVec3::from(voxel.index())
            .checked_add(grid.geometry().cycle().shortest(offset.into().into()))?;
        let (grid, index) = self.grid_in_or_beside(grid, index)?;
        grid.has_voxel(index).then(|| grid.handle(index))
    }

    #[inline]
    fn grid_in_or_beside<'w>(&'w self, grid: &'w Grid, index: IVec3) -> Option<(&'w Grid, IVec3)> {
        if grid.geometry().has_index(index) {
            Some((grid, index))
        } else {
            self.grid_beside(grid, index)
        }
    }
}
