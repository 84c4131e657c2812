use glam::IVec3;

use crate::grid::GridIndexing;
use crate::space::{IndexBox, Lattice};
use crate::world::GridLookup;
use crate::{Grid, GridWorld};

/// Reads all grids of one lattice as one map, addressed by place, so that callers need not handle
/// seams. In a world that wraps, a place may lie beyond the edge, and is wrapped on look-up.
///
/// It remembers the last grid, so a place near the last one takes no search. What is blocked there
/// is in that grid's [`planes`](GridIndexing::planes).
#[derive(Clone, Copy, Debug)]
pub struct MapReader<'w> {
    world: &'w GridWorld,
    last: &'w Grid,
    /// The place of that grid's first voxel, in the period where it was last read.
    first: IVec3,
}

impl<'w> MapReader<'w> {
    /// A reader of the lattice that `grid` is on.
    #[inline]
    pub fn new(world: &'w GridWorld, grid: &'w Grid) -> Self {
        Self { world, last: grid, first: grid.geometry().first() }
    }

    /// The world that it reads.
    #[inline]
    pub fn world(&self) -> &'w GridWorld {
        self.world
    }

    /// The grid that it last found, and the place that its first voxel had then.
    #[inline]
    pub fn last(&self) -> (&'w Grid, IVec3) {
        (self.last, self.first)
    }

    /// The lattice that it reads.
    #[inline]
    pub fn lattice(&self) -> &'w Lattice {
        self.last.geometry().lattice()
    }

    /// The grid around a place, and its index there, which in a sparse grid may be a gap.
    #[inline(always)]
    pub fn grid_at(&mut self, place: IVec3) -> Option<(&'w Grid, IVec3)> {
        let index = place.wrapping_sub(self.first);
        if self.last.geometry().has_index(index) {
            return Some((self.last, index));
        }
        let found = self.world.grid_beside(self.last, index);
        found.inspect(|&(grid, index)| (self.last, self.first) = (grid, place.wrapping_sub(index)))
    }

    /// Calls `f` with each grid that has a voxel in a range of places, and a box around the part of
    /// the range that is in that grid.
    #[inline]
    pub fn for_each_part(&self, range: IndexBox, mut f: impl FnMut(&'w Grid, IndexBox)) {
        let period = self.last.geometry().period();
        // A range that is longer than the period can meet a grid again and again.
        let repeats = period.axes() & (range.max - range.min).cmpge(period.length());
        for (piece, shift) in period.pieces(range) {
            for grid in self.world.grids_touching(self.lattice().bounds(piece)) {
                let geometry = grid.geometry();
                if geometry.lattice() == self.lattice()
                    && let Some(own) =
                        piece.shifted(-geometry.first()).intersection(geometry.indices())
                    && grid.sparse_voxels().is_none_or(|set| set.within(own).next().is_some())
                {
                    let part = own.shifted(geometry.first() + shift);
                    let min = IVec3::select(repeats, range.min, part.min);
                    let max = IVec3::select(repeats, range.max, part.max);
                    f(grid, IndexBox { min, max });
                }
            }
        }
    }
}
