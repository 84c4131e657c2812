use std::any::Any;

use gridforge_core::{Voxel, WorldVoxelIndex};

use crate::CallbackError;

/// A value that can be attached to a voxel. A voxel holds at most one of each exact type.
///
/// Every method has a default, so plain data needs only an empty `impl`. Cloning a world clones its
/// partitions; share a closure or anything large through an `Arc`.
///
/// ```
/// use gridforge_core::Voxel;
/// use gridforge_partition::{CallbackError, VoxelPartition};
///
/// #[derive(Clone)]
/// struct Door;
///
/// impl VoxelPartition for Door {
///     fn on_add_to_voxel(&mut self, voxel: Voxel<'_>) -> Result<(), CallbackError> {
///         if voxel.is_blocked() { Err("a door cannot be built into rock".into()) } else { Ok(()) }
///     }
/// }
/// ```
#[allow(unused_variables, reason = "the names show in the docs")]
pub trait VoxelPartition: Any + Clone + Send + Sync {
    /// Tells the value which voxel it is being added to, just before
    /// [`on_add_to_voxel`](Self::on_add_to_voxel). It need not store it.
    fn set_parent_index(&mut self, voxel: WorldVoxelIndex) {}

    /// Runs as the value is added.
    ///
    /// # Errors
    ///
    /// An error cancels the addition. It is logged, and returned with the value.
    fn on_add_to_voxel(&mut self, voxel: Voxel<'_>) -> Result<(), CallbackError> {
        Ok(())
    }

    /// Runs once the value has been taken off its voxel, alone or with the whole grid.
    ///
    /// # Errors
    ///
    /// An error is logged, and the value stays removed.
    fn on_remove_from_voxel(&mut self, voxel: Voxel<'_>) -> Result<(), CallbackError> {
        Ok(())
    }
}
