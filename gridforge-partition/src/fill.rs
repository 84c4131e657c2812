//! Giving every voxel of a grid a value at once.

use std::any::type_name;

use gridforge_core::internal::{GridIndexing, MAX_BULK_VOXELS};
use gridforge_core::{Grid, GridId, GridWorld, VoxelIndex};

use crate::column::{notify_added, notify_removed};
use crate::linear_index::Numbering;
use crate::values::Values;
use crate::{PartitionError, PartitionProvider, VoxelPartition};

/// Filling must not take more memory than this.
const MAX_BYTES: u64 = 1 << 32;

impl PartitionProvider {
    /// Gives every voxel of a grid the value that `make` returns for it, and then runs each value's
    /// callbacks as [`add`](Self::add) does.
    ///
    /// On a dense grid it goes along x, then y, then z, and the values are then
    /// [one slice](crate::PartitionView::as_slice) until one of them is removed.
    ///
    /// ```
    /// # use gridforge_core::*;
    /// # use gridforge_partition::*;
    /// #[derive(Clone)]
    /// struct Height(i32);
    /// impl VoxelPartition for Height {}
    ///
    /// # let (mut grids, mut partitions) = (GridWorld::new(), PartitionProvider::new());
    /// let grid = grids.add_grid(GridConfiguration::new([0.0; 3], [4.0, 0.0, 4.0]))?;
    /// partitions.fill(&grids, grid, |index| Height(index.x + index.z))?;
    /// assert_eq!(partitions.view::<Height>(&grids).as_slice(grid).unwrap()[2 * 4 + 3].0, 5);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the grid is gone, a voxel has a `T` already, the values would be over 2^30 or take over
    /// 4 GiB, or a callback fails. Nothing is added, and the values whose `on_add_to_voxel` had
    /// succeeded get their `on_remove_from_voxel`.
    #[inline]
    pub fn fill<T: VoxelPartition>(
        &mut self,
        world: &GridWorld,
        grid: GridId,
        mut make: impl FnMut(VoxelIndex) -> T,
    ) -> Result<(), PartitionError> {
        let live = world.grid(grid).ok_or(PartitionError::NoSuchGrid { grid })?;
        if let Some((voxel, _)) = self.view::<T>(world).in_grid(grid).next() {
            return Err(PartitionError::AlreadyAttached { voxel, type_name: type_name::<T>() });
        }
        let mut values = allocate_values::<T>(live)?;
        if live.is_sparse() {
            values.extend(live.voxels().map(|voxel| make(voxel.index())));
            notify_all(live, &mut values, || {
                [live.voxels().map(|voxel| voxel.index())].into_iter()
            })?;
            live.voxels().zip(values).for_each(|(voxel, value)| self.store(voxel, value));
        } else {
            let rows = || Numbering::of(live).rows();
            rows().for_each(|row| values.extend(row.map(&mut make)));
            notify_all(live, &mut values, rows)?;
            self.column_to_fill().put(Box::new(Values::new(live, values)));
        }
        Ok(())
    }
}

fn allocate_values<T>(grid: &Grid) -> Result<Vec<T>, PartitionError> {
    let voxels = grid.voxel_count();
    let mut values = Vec::new();
    let fits = voxels <= MAX_BULK_VOXELS
        && voxels.saturating_mul(size_of::<T>() as u64) <= MAX_BYTES
        && values.try_reserve_exact(voxels as usize).is_ok();
    let too_large =
        PartitionError::TooLarge { grid: grid.id(), voxels, type_name: type_name::<T>() };
    if fits { Ok(values) } else { Err(too_large) }
}

/// Runs the add callbacks of all values. If one fails, runs the remove callbacks of those before
/// it. It goes row by row, so that the compiler can remove the loops for a type without callbacks.
#[inline]
fn notify_all<T: VoxelPartition, R: Iterator<Item = impl Iterator<Item = VoxelIndex>>>(
    grid: &Grid,
    values: &mut [T],
    rows: impl Fn() -> R,
) -> Result<(), PartitionError> {
    let count = values.len();
    let mut rest = values.iter_mut();
    let outcome = rows().try_for_each(|row| {
        let values = std::mem::take(&mut rest).into_slice();
        let mut done = 0;
        let outcome = row.zip(values.iter_mut()).try_for_each(|(index, value)| {
            done += 1;
            notify_added(value, grid.view(index.into()))
        });
        rest = values[done..].iter_mut();
        outcome
    });
    let asked = count - rest.len();
    outcome.inspect_err(|_| {
        let added = rows().flatten().zip(&mut values[..asked - 1]);
        added.for_each(|(index, value)| notify_removed(value, grid.view(index.into())));
    })
}
