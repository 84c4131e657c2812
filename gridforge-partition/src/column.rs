//! All values of one partition type, and the face that they show once the type is forgotten.

use std::any::{Any, type_name};

use gridforge_core::internal::GridIdParts;
use gridforge_core::{Grid, GridId, GridWorld, Voxel, WorldVoxelIndex};

use crate::VoxelPartition;
use crate::page::Pages;

#[derive(Debug)]
pub(crate) struct Column<T> {
    /// By grid slot. `None` where there are no values.
    pub grids: Vec<Option<Box<Pages<T>>>>,
    /// How many of `grids` have values.
    grids_in_use: usize,
}

gridforge_core::impl_reusing_clone!(Column<T> { grids, grids_in_use });

impl<T: VoxelPartition> Column<T> {
    pub fn new() -> Self {
        Self { grids: Vec::new(), grids_in_use: 0 }
    }

    pub fn pages(&self, grid: GridId) -> Option<&Pages<T>> {
        self.grids.get(grid.slot())?.as_deref().filter(|pages| pages.grid() == grid)
    }

    #[inline]
    pub fn get(&self, voxel: WorldVoxelIndex) -> Option<&T> {
        self.grids.get(voxel.grid().slot())?.as_ref()?.get(voxel)
    }

    #[inline]
    pub fn get_mut(&mut self, voxel: WorldVoxelIndex) -> Option<&mut T> {
        self.grids.get_mut(voxel.grid().slot())?.as_mut()?.get_mut(voxel)
    }

    /// Gives a value to a voxel that has none. Leftovers of an earlier grid in its slot are dropped.
    pub fn insert(&mut self, grid: &Grid, voxel: WorldVoxelIndex, value: T) {
        let slot = grid.id().slot();
        if self.grids.len() <= slot {
            self.grids.resize_with(slot + 1, || None);
        }
        let pages = &mut self.grids[slot];
        self.grids_in_use += usize::from(pages.is_none());
        // Dropped last, so that a panic in a destructor finds everything in order.
        let _leftovers = pages.take_if(|pages| !pages.fits(grid));
        pages.get_or_insert_with(|| Box::new(Pages::new(grid))).insert(voxel, value);
    }

    pub fn take(&mut self, voxel: WorldVoxelIndex) -> Option<T> {
        let pages = self.grids.get_mut(voxel.grid().slot())?;
        let value = pages.as_mut()?.remove(voxel)?;
        self.grids_in_use -= usize::from(pages.take_if(|pages| pages.is_empty()).is_some());
        Some(value)
    }
}

/// Tells a value that it is off its voxel.
pub(crate) fn notify_removed<T: VoxelPartition>(value: &mut T, voxel: Voxel<'_>) {
    if let Err(error) = value.on_remove_from_voxel(voxel) {
        let (voxel, partition) = (voxel.world_index(), type_name::<T>());
        tracing::error!(%voxel, partition, %error, "on_remove_from_voxel failed; the partition stays removed");
    }
}

pub(crate) trait AnyColumn: Any + Send + Sync {
    fn type_name(&self) -> &'static str;
    fn is_empty(&self) -> bool;
    fn has(&self, voxel: WorldVoxelIndex) -> bool;
    fn detach_grid(&mut self, world: &GridWorld, grid: GridId);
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
        for voxel in self.pages(grid).map(Pages::voxels).into_iter().flatten() {
            if let (Some(mut value), Some(view)) = (self.take(voxel), world.voxel(voxel)) {
                notify_removed(&mut value, view);
            }
        }
    }

    fn clone_reusing(&self, old: Option<Box<dyn AnyColumn>>) -> Box<dyn AnyColumn> {
        let old = old.and_then(|old| (old as Box<dyn Any>).downcast::<Self>().ok());
        let mut copy = old.unwrap_or_else(|| Box::new(Self::new()));
        (*copy).clone_from(self);
        copy
    }
}
