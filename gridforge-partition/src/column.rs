//! A column holds all values of one partition type. [`AnyColumn`] is its type-erased interface.

use std::any::{Any, type_name};

use gridforge_core::internal::GridIdParts;
use gridforge_core::{Grid, GridId, GridWorld, Voxel, WorldVoxelIndex};

use crate::values::Values;
use crate::{PartitionError, PartitionProvider, VoxelPartition};

#[derive(Debug)]
pub(crate) struct Column<T> {
    /// By grid slot. `None` where there are no values.
    pub grids: Vec<Option<Box<Values<T>>>>,
    /// How many of `grids` have values.
    grids_in_use: usize,
}

gridforge_core::impl_reusing_clone!(Column<T> { grids, grids_in_use });

impl<T: VoxelPartition> Column<T> {
    pub fn new() -> Self {
        Self { grids: Vec::new(), grids_in_use: 0 }
    }

    pub fn values(&self, grid: GridId) -> Option<&Values<T>> {
        self.grids.get(grid.slot())?.as_deref().filter(|values| values.grid() == grid)
    }

    #[inline]
    pub fn get(&self, voxel: WorldVoxelIndex) -> Option<&T> {
        self.grids.get(voxel.grid().slot())?.as_ref()?.get(voxel)
    }

    #[inline]
    pub fn get_mut(&mut self, voxel: WorldVoxelIndex) -> Option<&mut T> {
        self.grids.get_mut(voxel.grid().slot())?.as_mut()?.get_mut(voxel)
    }

    pub fn values_mut(&mut self, grid: GridId) -> Option<&mut Values<T>> {
        self.grids.get_mut(grid.slot())?.as_deref_mut().filter(|values| values.grid() == grid)
    }

    /// Gives a value to a voxel that has none.
    pub fn insert(&mut self, grid: &Grid, voxel: WorldVoxelIndex, value: T) {
        if let Some(values) = self.values_mut(grid.id()).filter(|values| values.belongs_to(grid)) {
            return values.insert(voxel, value);
        }
        let mut values = Box::new(Values::new(grid, Vec::new()));
        values.insert(voxel, value);
        self.put(values);
    }

    /// Adds the values of a grid that has none. Leftovers of an earlier grid in its slot are dropped.
    pub fn put(&mut self, values: Box<Values<T>>) {
        let slot = values.grid().slot();
        if self.grids.len() <= slot {
            self.grids.resize_with(slot + 1, || None);
        }
        self.grids_in_use += usize::from(self.grids[slot].is_none());
        // Dropped last, so that a panic in a destructor finds everything in order.
        let _leftovers = self.grids[slot].replace(values);
    }

    pub fn take(&mut self, voxel: WorldVoxelIndex) -> Option<T> {
        let values = self.grids.get_mut(voxel.grid().slot())?;
        let value = values.as_mut()?.remove(voxel)?;
        self.grids_in_use -= usize::from(values.take_if(|values| values.is_empty()).is_some());
        Some(value)
    }
}

/// Tells a value that it is being added to a voxel, and logs a refusal.
#[inline]
pub(crate) fn notify_added<T: VoxelPartition>(
    value: &mut T,
    view: Voxel<'_>,
) -> Result<(), PartitionError> {
    let voxel = view.world_index();
    value.set_parent_index(voxel);
    value.on_add_to_voxel(view).map_err(|error| {
        let type_name = type_name::<T>();
        tracing::error!(%voxel, partition = type_name, %error, "on_add_to_voxel failed; nothing was added");
        PartitionError::CallbackFailed { voxel, type_name, error }
    })
}

/// Tells a value that it is off its voxel.
pub(crate) fn notify_removed<T: VoxelPartition>(value: &mut T, voxel: Voxel<'_>) {
    if let Err(error) = value.on_remove_from_voxel(voxel) {
        let voxel = voxel.world_index();
        let partition = type_name::<T>();
        tracing::error!(%voxel, partition, %error, "on_remove_from_voxel failed; the partition stays removed");
    }
}

pub(crate) trait AnyColumn: Any + Send + Sync {
    fn type_name(&self) -> &'static str;
    fn is_empty(&self) -> bool;
    fn has(&self, voxel: WorldVoxelIndex) -> bool;
    fn detach_grid(&mut self, world: &GridWorld, grid: GridId);
    /// Makes the values of `grid` those of `new_grid` in another provider.
    fn transfer_values(&mut self, grid: GridId, to: &mut PartitionProvider, new_grid: GridId);
    fn set_parent_indices(&mut self, grid: GridId);
    /// A copy, in the memory of `old` if that is a column of the same type.
    fn clone_reusing(&self, old: Option<Box<dyn AnyColumn>>) -> Box<dyn AnyColumn>;
}

impl<T: VoxelPartition> AnyColumn for Column<T> {
    fn type_name(&self) -> &'static str {
        type_name::<T>()
    }

    fn is_empty(&self) -> bool {
        self.grids_in_use == 0
    }

    fn has(&self, voxel: WorldVoxelIndex) -> bool {
        self.get(voxel).is_some()
    }

    /// One value at a time, so that after a panic the rest are still attached.
    fn detach_grid(&mut self, world: &GridWorld, grid: GridId) {
        for voxel in self.values(grid).map(Values::voxels).into_iter().flatten() {
            if let (Some(mut value), Some(view)) = (self.take(voxel), world.voxel(voxel)) {
                notify_removed(&mut value, view);
            }
        }
    }

    fn transfer_values(&mut self, grid: GridId, to: &mut PartitionProvider, new_grid: GridId) {
        let slot = self.grids.get_mut(grid.slot());
        if let Some(mut values) = slot.and_then(|slot| slot.take_if(|it| it.grid() == grid)) {
            self.grids_in_use -= 1;
            values.move_to(new_grid);
            to.column_to_fill().put(values);
        }
    }

    fn set_parent_indices(&mut self, grid: GridId) {
        if let Some(values) = self.values_mut(grid) {
            values.iter_mut().for_each(|(voxel, value)| value.set_parent_index(voxel));
        }
    }

    fn clone_reusing(&self, old: Option<Box<dyn AnyColumn>>) -> Box<dyn AnyColumn> {
        let old = old.and_then(|old| (old as Box<dyn Any>).downcast::<Self>().ok());
        let mut copy = old.unwrap_or_else(|| Box::new(Self::new()));
        (*copy).clone_from(self);
        copy
    }
}
