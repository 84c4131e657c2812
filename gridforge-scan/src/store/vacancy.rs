//! Whether there is room in a voxel.

use glam::IVec3;
use gridforge_core::internal::{GridIndexing, IndexBox};
use gridforge_core::{Grid, ObstacleMask};

use super::Store;
use crate::OccupantError;

/// `lacks_vacancy` gives up on larger ranges. Its caller then halves the range and asks again.
const MAX_SEARCHED_VOXELS: u64 = 4096;

impl Store {
    /// Refuses a voxel that stops `mask` or is full. It must exist.
    #[inline(always)]
    pub fn check_vacancy(
        &self,
        grid: &Grid,
        voxel: IVec3,
        mask: ObstacleMask,
    ) -> Result<(), OccupantError> {
        if grid.blocks(voxel, mask) {
            return Err(OccupantError::Blocked { voxel: grid.handle(voxel) });
        }
        match grid.voxel_capacity() {
            Some(capacity) if self.is_full(grid, voxel, capacity) => {
                Err(OccupantError::Full { voxel: grid.handle(voxel), capacity })
            }
            _ => Ok(()),
        }
    }

    /// Stops counting at the capacity, and skips the count if the whole world has fewer occupants.
    #[inline]
    fn is_full(&self, grid: &Grid, voxel: IVec3, capacity: u32) -> bool {
        let capacity = capacity as usize;
        self.entries.len() >= capacity
            && self.registered_in(grid.view(voxel)).take(capacity).count() == capacity
    }

    /// Returns `true` only if no voxel of `range` has vacancy. `false` may mean "unknown", except
    /// for a single voxel.
    pub fn lacks_vacancy(&self, grid: &Grid, range: IndexBox, mask: ObstacleMask) -> bool {
        let is_closed =
            |voxel| !grid.has_voxel(voxel) || self.check_vacancy(grid, voxel, mask).is_err();
        let is_filled = |part: IndexBox, capacity: u32| {
            self.registered_among(grid, part, None).count() as u64
                == part.volume() * u64::from(capacity)
        };
        match grid.voxel_capacity() {
            Some(0) => true,
            Some(_) if range.min == range.max => is_closed(range.min),
            Some(capacity) if range.volume() <= MAX_SEARCHED_VOXELS => {
                let cells = grid.cell_layout().cells_of(range).points();
                let mut parts =
                    cells.filter_map(|it| grid.cell_layout().voxels_of(it).intersection(range));
                is_closed(range.min)
                    && is_closed(range.max)
                    && parts.all(|part| is_filled(part, capacity) || part.points().all(is_closed))
            }
            _ => grid.planes(mask).blocks_all(range),
        }
    }
}
