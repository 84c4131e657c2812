//! Whether there is room in a voxel.

use glam::IVec3;
use gridforge_core::internal::{GridIndexing, IndexBox};
use gridforge_core::{Grid, ObstacleMask};

use super::Store;
use crate::OccupantError;

/// A larger range is not searched for a voxel with room, since its halves will be.
const MOST_SEARCHED: u64 = 4096;

impl Store {
    /// Refuses a voxel that stops `mask` or is full. It must exist.
    #[inline]
    pub fn check_vacancy(
        &self,
        grid: &Grid,
        voxel: IVec3,
        mask: ObstacleMask,
    ) -> Result<(), OccupantError> {
        if grid.blocks(voxel, mask) {
            return Err(OccupantError::Blocked { voxel: grid.handle(voxel) });
        }
        self.check_capacity(grid, voxel)
    }

    #[inline]
    pub fn check_capacity(&self, grid: &Grid, voxel: IVec3) -> Result<(), OccupantError> {
        match grid.voxel_capacity() {
            Some(capacity) if self.count_in(grid, voxel, capacity) >= capacity => {
                Err(OccupantError::Full { voxel: grid.handle(voxel), capacity })
            }
            _ => Ok(()),
        }
    }

    /// Whether it is sure that no voxel of a range has vacancy. For a single one it is exact.
    pub fn lacks_vacancy(&self, grid: &Grid, range: IndexBox, mask: ObstacleMask) -> bool {
        let is_closed = |voxel| self.check_vacancy(grid, voxel, mask).is_err();
        let is_cell_closed = |cell| {
            let voxels = grid.overlay().voxels_of(cell);
            self.is_cell_full(grid, voxels)
                || voxels.intersection(range).is_none_or(|part| part.points().all(is_closed))
        };
        match grid.voxel_capacity() {
            Some(0) => true,
            Some(_) if range.volume() <= MOST_SEARCHED => {
                is_closed(range.min)
                    && is_closed(range.max)
                    && grid.overlay().cells_of(range).points().all(is_cell_closed)
            }
            _ => grid.planes(mask).blocks_all(range),
        }
    }

    /// Whether a scan cell is a bucket with as many registrations as its voxels take.
    fn is_cell_full(&self, grid: &Grid, voxels: IndexBox) -> bool {
        let Some(tree) = self.trees.of_grid(grid.id()).filter(|tree| tree.keys.fits(grid)) else {
            return false;
        };
        let (bucket, shift) = tree.bucket_at(tree.keys.voxel_key(voxels.min), tree.keys.cell_shift);
        let voxels = voxels.intersection(grid.geometry().indices()).map_or(0, |it| it.volume());
        let room = grid.voxel_capacity().map(|each| voxels.saturating_mul(each.into()));
        shift == tree.keys.cell_shift && room == Some(tree[bucket].len.into())
    }
}
