use crate::{
    GridId, PartitionError, PartitionRejected, PartitionView, PartitionViewMut, VoxelIndex,
    VoxelPartition, VoxelWorld, WorldVoxelIndex,
};

/// # Partitions
impl<O> VoxelWorld<O> {
    /// Attaches a value to a voxel, after calling its `set_parent_index` and `on_add_to_voxel`.
    ///
    /// # Errors
    ///
    /// Hands the value back if the voxel does not exist, already has one of its type, or the
    /// callback fails. A failed callback is also logged.
    pub fn add_partition<T: VoxelPartition>(
        &mut self,
        voxel: WorldVoxelIndex,
        partition: T,
    ) -> Result<(), PartitionRejected<T>> {
        self.partitions.add(&self.grids, voxel, partition)
    }

    /// Gives every voxel of a grid the value that `make` returns for it, and runs the callbacks.
    ///
    /// On a dense grid it goes along x, then y, then z, and the values are then
    /// [one slice](PartitionView::as_slice) until one of them is removed.
    ///
    /// # Errors
    ///
    /// If the grid is gone, a voxel has a `T` already, the values would be over 2^30 or take over
    /// 4 GiB, or a callback fails. Nothing is added, and the values whose `on_add_to_voxel` had
    /// succeeded get their `on_remove_from_voxel`.
    pub fn fill_partition<T: VoxelPartition>(
        &mut self,
        grid: GridId,
        make: impl FnMut(VoxelIndex) -> T,
    ) -> Result<(), PartitionError> {
        self.partitions.fill(&self.grids, grid, make)
    }

    /// Takes a value off a voxel, calls its `on_remove_from_voxel` and hands it back. If that
    /// fails, the failure is logged and the value stays removed.
    pub fn remove_partition<T: VoxelPartition>(&mut self, voxel: WorldVoxelIndex) -> Option<T> {
        self.partitions.remove(&self.grids, voxel)
    }

    /// The value of type `T` on a voxel.
    #[inline]
    pub fn partition<T: VoxelPartition>(&self, voxel: WorldVoxelIndex) -> Option<&T> {
        self.partitions.get(&self.grids, voxel)
    }

    /// The value of type `T` on a voxel, to change.
    #[inline]
    pub fn partition_mut<T: VoxelPartition>(&mut self, voxel: WorldVoxelIndex) -> Option<&mut T> {
        self.partitions.get_mut(&self.grids, voxel)
    }

    /// All values of type `T`, for inner loops and for iterating.
    #[inline]
    pub fn partition_view<T: VoxelPartition>(&self) -> PartitionView<'_, T> {
        self.partitions.view(&self.grids)
    }

    /// All values of type `T`, to change in place.
    #[inline]
    pub fn partition_view_mut<T: VoxelPartition>(&mut self) -> PartitionViewMut<'_, T> {
        self.partitions.view_mut(&self.grids)
    }

    /// The values of type `W` to change and those of type `R` to read, at once. `None` if the two
    /// are one type.
    pub fn partition_views<W: VoxelPartition, R: VoxelPartition>(
        &mut self,
    ) -> Option<(PartitionViewMut<'_, W>, PartitionView<'_, R>)> {
        self.partitions.views(&self.grids)
    }
}
