//! The registrations in one voxel: the lanes of its cell that carry its tag.

use glam::IVec3;
use gridforge_core::Grid;

use super::{Block, LaneRef, Store, TAGGED_CELL_SIZE, split_cell, voxel_tag};
use crate::OccupantError;
use crate::kernel::{LANES, equal_lanes};

/// How many blocks are compared at a time. Two hold nearly every cell of a usual size, so the loop
/// over them rarely turns twice.
const STRIDE: usize = 2;

#[derive(Clone, Debug)]
pub(crate) struct VoxelLanes<'w> {
    store: &'w Store,
    /// The cell's blocks from the ones being compared onward, and how many lanes of them are in use.
    blocks: &'w [Block],
    len: usize,
    /// A bit for each lane that matched and is still to be yielded.
    matches: u32,
    index: IVec3,
    /// Whether the cell is so large that two of its voxels can share a tag.
    is_ambiguous: bool,
}

impl Store {
    #[inline(always)]
    pub fn voxel_lanes(&self, grid: &Grid, index: IVec3) -> VoxelLanes<'_> {
        let (place, cell) = split_cell(grid.overlay().cell_of(index));
        let is_ambiguous = grid.overlay().size() > TAGGED_CELL_SIZE;
        let mut lanes =
            VoxelLanes { store: self, blocks: &[], len: 0, matches: 0, index, is_ambiguous };
        if let Some(row) = self.rows.find(grid.id(), place) {
            (lanes.blocks, lanes.len) = (&row.blocks[row.span(cell, cell)], row.cell_len(cell));
            lanes.compare();
        }
        lanes
    }

    /// Refuses a voxel that is blocked or full. It must exist.
    #[inline]
    pub fn check_vacancy(&self, grid: &Grid, index: IVec3) -> Result<(), OccupantError> {
        if grid.is_blocked(index) {
            return Err(OccupantError::Blocked { voxel: grid.handle(index) });
        }
        self.check_capacity(grid, index)
    }

    #[inline]
    pub fn check_capacity(&self, grid: &Grid, index: IVec3) -> Result<(), OccupantError> {
        let Some(capacity) = grid.voxel_capacity() else { return Ok(()) };
        let (lanes, limit) = (self.voxel_lanes(grid, index), capacity as usize);
        // A cell with fewer than the capacity settles it without a count.
        if lanes.len >= limit && lanes.take(limit).count() == limit {
            return Err(OccupantError::Full { voxel: grid.handle(index), capacity });
        }
        Ok(())
    }
}

impl VoxelLanes<'_> {
    #[inline(always)]
    fn compare(&mut self) {
        let Some(last) = self.blocks.len().checked_sub(1) else { return };
        let mut matches = 0;
        for step in 0..STRIDE {
            let block = &self.blocks[step.min(last)];
            block.prefetch();
            matches |= u32::from(equal_lanes(&block.tags, voxel_tag(self.index))) << (step * LANES);
        }
        self.matches = matches & ((1 << self.len.min(STRIDE * LANES)) - 1);
    }
}

impl<'w> Iterator for VoxelLanes<'w> {
    type Item = LaneRef<'w>;

    #[inline(always)]
    fn next(&mut self) -> Option<LaneRef<'w>> {
        loop {
            while self.matches == 0 {
                if self.len <= STRIDE * LANES {
                    return None;
                }
                (self.blocks, self.len) = (&self.blocks[STRIDE..], self.len - STRIDE * LANES);
                self.compare();
            }
            let rank = self.matches.trailing_zeros() as usize;
            self.matches &= self.matches - 1;
            let lane = LaneRef::new(&self.blocks[rank / LANES], rank);
            if !self.is_ambiguous || self.store.entries[lane.owner()].index == self.index {
                return Some(lane);
            }
        }
    }
}
