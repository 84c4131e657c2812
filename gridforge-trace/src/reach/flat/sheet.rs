//! The costs that a flood has found, in a *block* for each page that it came to.
//!
//! A field outlives its borrow of the world, so the sheet also notes where the grids under it are.

use std::ops::Range;

use glam::{IVec2, Vec3Swizzles};
use gridforge_core::internal::GridIndexing;
use gridforge_core::{GridId, VoxelIndex, WorldVoxelIndex};
use hashbrown::HashMap;

use super::atlas::{Flat, Spot};
use super::layout::Layout;
use super::moves::{START, STEPS};
use crate::reach::Path;

/// The cells of a block: 64 x 64, as on its page.
pub(super) const CELLS: usize = 4096;
/// A mark is the direction of the step that led to a cell, with this bit once that is the best.
pub(super) const SETTLED: u8 = 16;
pub(super) const UNREACHED: u8 = 15;

/// Where a flat grid is.
#[derive(Clone, Copy, Debug)]
struct Plot {
    grid: GridId,
    first: IVec2,
    size: IVec2,
}

impl Plot {
    #[inline]
    fn handle(&self, place: IVec2) -> Option<WorldVoxelIndex> {
        let at = place - self.first;
        let is_inside = at.as_uvec2().cmplt(self.size.as_uvec2()).all();
        is_inside.then(|| WorldVoxelIndex::new(self.grid, VoxelIndex::new(at.x, 0, at.y)))
    }
}

#[derive(Clone, Debug)]
pub(super) struct Block {
    /// Its number in the atlas, which holds only while the flood runs.
    pub page: u32,
    corner: IVec2,
    /// Which of the sheet's plots it meets.
    plots: Range<usize>,
}

#[derive(Clone, Debug, Default)]
pub(in crate::reach) struct Sheet {
    layout: Layout,
    pub(super) blocks: Vec<Block>,
    pub(super) marks: Vec<u8>,
    /// The cost of the way to each cell. That of an unreached one may be left over from an earlier flood.
    pub(super) costs: Vec<f64>,
    /// In a weighted flood, the user's cost for each cell, or 0 before it was asked.
    pub(super) weights: Vec<f32>,
    numbers: HashMap<IVec2, u32>,
    plots: Vec<Plot>,
    plot_of: HashMap<GridId, Plot>,
}

impl Sheet {
    pub fn clear(&mut self) {
        self.blocks.clear();
        self.marks.clear();
        self.weights.clear();
        self.numbers.clear();
        self.plots.clear();
        self.plot_of.clear();
    }

    /// The cell for a spot, in a new block if need be.
    pub(super) fn cell_for(&mut self, flat: &Flat, Spot { page, cell: [x, z] }: Spot) -> usize {
        let key = flat.page(page).key;
        let block = self.numbers.get(&key).copied().unwrap_or_else(|| self.add_block(flat, page));
        block as usize * CELLS + (z * 64 + x) as usize
    }

    #[cold]
    fn add_block(&mut self, flat: &Flat, number: u32) -> u32 {
        let (page, block, first_plot) =
            (flat.page(number), self.blocks.len() as u32, self.plots.len());
        flat.map.each_part(page.corner + 1, page.size, |grid, _, _| {
            let (first, size) = (grid.geometry().first().xz(), grid.geometry().dimensions().xz());
            self.plots.push(Plot { grid: grid.id(), first, size });
            self.plot_of.insert(grid.id(), Plot { grid: grid.id(), first, size });
        });
        self.layout = flat.layout;
        self.blocks.push(Block {
            page: number,
            corner: page.corner,
            plots: first_plot..self.plots.len(),
        });
        self.numbers.insert(page.key, block);
        self.marks.resize(self.marks.len() + CELLS, UNREACHED);
        self.costs.resize(self.costs.len().max(self.marks.len()), 0.0);
        block
    }

    #[inline]
    fn cell_at(&self, place: IVec2) -> Option<usize> {
        let (key, cell) = self.layout.split(place);
        Some(*self.numbers.get(&key)? as usize * CELLS + (cell.y * 64 + cell.x) as usize)
    }

    #[inline(always)]
    pub(super) fn place_of(&self, cell: usize) -> IVec2 {
        self.blocks[cell / CELLS].corner + IVec2::new(cell as i32 % 64, cell as i32 / 64 % 64)
    }

    fn handle_of(&self, cell: usize) -> Option<WorldVoxelIndex> {
        let (plots, place) = (self.blocks[cell / CELLS].plots.clone(), self.place_of(cell));
        self.plots[plots].iter().find_map(|plot| plot.handle(place))
    }

    /// The cell of a voxel that is settled, and the plot of its grid.
    #[inline]
    fn find(&self, voxel: WorldVoxelIndex) -> Option<(usize, &Plot)> {
        let (plot, VoxelIndex { x, y, z }) = (self.plot_of.get(&voxel.grid())?, voxel.index());
        let index = IVec2::new(x, z);
        let is_inside = y == 0 && index.as_uvec2().cmplt(plot.size.as_uvec2()).all();
        let cell = self.cell_at(is_inside.then(|| plot.first + index)?)?;
        (self.marks[cell] & SETTLED != 0).then_some((cell, plot))
    }

    #[inline]
    pub fn cost(&self, voxel: WorldVoxelIndex) -> Option<f64> {
        self.find(voxel).map(|(cell, _)| self.costs[cell])
    }

    /// The direction of the step that led to a settled cell, unless it is a source.
    #[inline]
    fn arrival(&self, cell: usize) -> Option<usize> {
        Some(self.marks[cell] & !SETTLED).filter(|&it| it != START).map(usize::from)
    }

    /// The voxel that the flood came from.
    #[inline]
    pub fn next(&self, voxel: WorldVoxelIndex) -> Option<WorldVoxelIndex> {
        let (cell, plot) = self.find(voxel)?;
        let place = self.place_of(cell) - STEPS[self.arrival(cell)?];
        plot.handle(place).or_else(|| self.handle_of(self.cell_at(place)?))
    }

    pub fn costs(&self) -> impl Iterator<Item = (WorldVoxelIndex, f64)> {
        let settled = self.marks.iter().enumerate().filter(|(_, mark)| *mark & SETTLED != 0);
        settled.filter_map(|(cell, _)| Some((self.handle_of(cell)?, self.costs[cell])))
    }

    /// Fills an empty path with the way to a voxel, if the flood has come there.
    pub fn retrace(&self, goal: WorldVoxelIndex, path: &mut Path) -> Option<()> {
        path.cost = self.cost(goal)?;
        path.voxels.extend(std::iter::successors(Some(goal), |&voxel| self.next(voxel)));
        path.voxels.reverse();
        let steps = path.voxels.iter().filter_map(|&voxel| self.arrival(self.find(voxel)?.0));
        path.length = steps.fold(0.0, |sum, direction| sum + self.layout.lengths()[direction]);
        Some(())
    }
}
