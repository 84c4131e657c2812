//! The registrations in one voxel: the lanes of its cell that carry its tag.

use glam::IVec3;
use gridforge_core::Grid;

use super::{Block, LaneRef, Store, TAGGED_CELL_SIZE, split_cell, voxel_tag};
use crate::OccupantError;
use crate::kernel::{LANES, equal_lanes};

/// How many blocks are compared at a time. Three span nearly every cell of a usual size, so the
/// loop over them rarely turns twice.
const STRIDE: usize = 3;

#[derive(Clone, Debug)]
pub(crate) struct VoxelLanes<'w> {
    store: &'w Store,
    blocks: &'w [Block],
    /// A bit for each matching lane, counted from offset `base`.
    matches: u32,
    base: usize,
    end: usize,
    index: IVec3,
    /// Whether the cell is so large that two of its voxels can share a tag.
    is_ambiguous: bool,
}

impl Store {
    #[inline]
    pub fn voxel_lanes(&self, grid: &Grid, index: IVec3) -> VoxelLanes<'_> {
        let (place, cell) = split_cell(grid.overlay().cell_of(index));
        let is_ambiguous = grid.overlay().size() > TAGGED_CELL_SIZE;
        let mut lanes = VoxelLanes {
            store: self,
            blocks: &[],
            matches: 0,
            base: 0,
            end: 0,
            index,
            is_ambiguous,
        };
        if let Some(row) = self.rows.find(grid.id(), place) {
            let offsets = row.offsets(cell, cell);
            (lanes.blocks, lanes.base, lanes.end) =
                (&row.blocks, offsets.start / LANES * LANES, offsets.end);
            lanes.compare();
            lanes.matches &= u32::MAX << (offsets.start % LANES);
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
        if lanes.end - lanes.base >= limit && lanes.take(limit).count() == limit {
            return Err(OccupantError::Full { voxel: grid.handle(index), capacity });
        }
        Ok(())
    }
}

impl VoxelLanes<'_> {
    #[inline]
    fn compare(&mut self) {
        let (tag, last) = (voxel_tag(self.index), self.blocks.len() - 1);
        let mut matches = 0;
        for step in 0..STRIDE {
            let block = &self.blocks[(self.base / LANES + step).min(last)];
            matches |= u32::from(equal_lanes(&block.tags, tag)) << (step * LANES);
        }
        self.matches = matches & ((1 << (self.end - self.base).min(STRIDE * LANES)) - 1);
    }
}

impl<'w> Iterator for VoxelLanes<'w> {
    type Item = LaneRef<'w>;

    #[inline]
    fn next(&mut self) -> Option<LaneRef<'w>> {
        loop {
            while self.matches == 0 {
                if self.base + STRIDE * LANES >= self.end {
                    return None;
                }
                self.base += STRIDE * LANES;
                self.compare();
            }
            let offset = self.base + self.matches.trailing_zeros() as usize;
            self.matches &= self.matches - 1;
            let lane = LaneRef::new(&self.blocks[offset / LANES], offset);
            if !self.is_ambiguous || self.store.entries[lane.owner()].index == self.index {
                return Some(lane);
            }
        }
    }
}
