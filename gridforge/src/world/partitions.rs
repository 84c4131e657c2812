use crate::{
    PartitionRejected, PartitionView, PartitionViewMut, VoxelPartition, VoxelWorld, WorldVoxelIndex,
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
}
