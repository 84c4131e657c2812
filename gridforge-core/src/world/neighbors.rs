//! The voxels around a voxel, and those a whole number of voxels away.

use glam::IVec3;

use super::neighbor_bits::{ALL_STEPS, FACE_STEPS, Neighbors, step_number};
use crate::grid::GridIndexing;
use crate::space::Contact;
use crate::{GridWorld, VoxelDirection, WorldVoxelIndex};

impl GridWorld {
    /// Every voxel that touches this one, even at a corner: 26 inside a box grid, 20 inside a hex
    /// grid. It crosses seams between grids of any kind and wrapped edges, and includes blocked voxels.
    ///
    /// The relation is symmetric. A voxel that does not exist has no neighbours, and none is its own.
    #[inline(always)]
    pub fn neighbors(&self, voxel: WorldVoxelIndex) -> impl Iterator<Item = WorldVoxelIndex> {
        Neighbors::existing(self, voxel, ALL_STEPS, Contact::Touch, None)
    }

    /// The [`neighbors`](Self::neighbors) that share a face with this voxel: 6 inside a box grid,
    /// 8 inside a hex grid.
    #[inline]
    pub fn face_neighbors(&self, voxel: WorldVoxelIndex) -> impl Iterator<Item = WorldVoxelIndex> {
        Neighbors::existing(self, voxel, FACE_STEPS, Contact::Face, None)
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
            self.grid(voxel.grid()).map_or(IVec3::ZERO, |it| it.geometry().period().length());
        let canonical = IVec3::select(period.cmpeq(IVec3::splat(2)), step.abs(), step);
        let canonical = IVec3::select(period.cmpeq(IVec3::ONE), IVec3::ZERO, canonical);
        let steps = ALL_STEPS.map(|all| all & 1 << step_number(canonical));
        Neighbors::existing(self, voxel, steps, Contact::Touch, Some(step))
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
            .checked_add(grid.geometry().period().shortest(offset.into().into()))?;
        let (grid, index) = if grid.geometry().has_index(index) {
            (grid, index)
        } else {
            self.grid_beside(grid, index)?
        };
        grid.has_voxel(index).then(|| grid.handle(index))
    }
}
