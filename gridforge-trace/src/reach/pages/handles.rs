//! From cells and points back to the handles that users hold.

use glam::IVec3;
use gridforge_core::internal::{GridIndexing, GridLookup};
use gridforge_core::{Grid, WorldVoxelIndex};

use super::cache::{Cell, Pages};

impl<'w> Pages<'_, 'w> {
    /// The handle of a cell that has a voxel.
    #[inline(always)]
    pub fn handle_of(&mut self, cell: Cell) -> WorldVoxelIndex {
        self.handle_at(self.page(cell.page).layout, self.point_of(cell))
    }

    /// The handle of a point that has a voxel.
    #[inline(always)]
    pub fn handle_at(&mut self, layout: u32, point: IVec3) -> WorldVoxelIndex {
        let (grid, index) = self.grid_at(layout, point);
        grid.handle(index)
    }

    #[inline(always)]
    fn grid_at(&mut self, layout: u32, point: IVec3) -> (&'w Grid, IVec3) {
        let own = &self.cache.layouts[layout as usize];
        let found = if layout == self.home {
            self.reader.grid_at(own.swizzle(point))
        } else {
            self.tracer.world.grid_around(&own.lattice, own.swizzle(point))
        };
        found.expect("a search comes only to voxels")
    }

    /// Adds the handles of `count` points that have voxels, each a `step` from the last. If there are
    /// several, that is a step to a neighbour.
    #[inline]
    pub fn push_handles(
        &mut self,
        layout: u32,
        mut point: IVec3,
        step: IVec3,
        count: u32,
        handles: &mut Vec<WorldVoxelIndex>,
    ) {
        let step_in_grid = self.cache.layouts[layout as usize].swizzle(step);
        let mut left = count as i32;
        while left > 0 {
            let (grid, index) = self.grid_at(layout, point);
            let ahead = grid.geometry().dimensions() - index;
            let room = IVec3::select(step_in_grid.cmpgt(IVec3::ZERO), ahead, index + 1);
            let run = IVec3::select(step_in_grid.cmpeq(IVec3::ZERO), IVec3::MAX, room);
            let run = run.min_element().min(left);
            handles.extend((0..run).map(|nth| grid.handle(index + step_in_grid * nth)));
            point += step * run;
            left -= run;
        }
    }
}
