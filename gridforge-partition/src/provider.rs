use std::any::{Any, TypeId, type_name};
use std::fmt;

use gridforge_core::{Grid, GridId, GridWorld, Voxel, WorldVoxelIndex};

use crate::column::{AnyColumn, Column, notify_added, notify_removed};
use crate::linear_index::Numbering;
use crate::values::Values;
use crate::view::exists;
use crate::{PartitionError, PartitionRejected, PartitionView, PartitionViewMut, VoxelPartition};

/// The partitions of one [`GridWorld`], keyed by voxel and exact type.
///
/// Before you remove a grid, call [`detach_grid`](Self::detach_grid). Otherwise its values are
/// never served again, but their callbacks do not run. Likewise, check
/// [`has_any`](Self::has_any) before you remove a sparse voxel, or its values return with it.
///
/// ```
/// # use gridforge_core::*;
/// # use gridforge_partition::*;
/// #[derive(Clone)]
/// struct Ore(u32);
/// impl VoxelPartition for Ore {}
///
/// # let mut grids = GridWorld::new();
/// # grids.add_grid(GridConfiguration::new([0.0; 3], [4.0; 3]))?;
/// # let voxel = grids.locate([1.0; 3]).unwrap();
/// let mut partitions = PartitionProvider::new();
/// partitions.add(&grids, voxel, Ore(10))?;
/// partitions.get_mut::<Ore>(&grids, voxel).unwrap().0 -= 3;
/// assert_eq!(partitions.remove::<Ore>(&grids, voxel).unwrap().0, 7);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Default)]
pub struct PartitionProvider {
    /// In the order they got their first value, which unlike `TypeId` order is the same in every
    /// build. A world has few types, so a search beats hashing.
    columns: Vec<(TypeId, Box<dyn AnyColumn>)>,
}

impl PartitionProvider {
    /// A provider with no partitions.
    pub fn new() -> Self {
        Self::default()
    }

    /// Attaches a value to a voxel, after calling its `set_parent_index` and `on_add_to_voxel`.
    ///
    /// # Errors
    ///
    /// Hands the value back if the voxel does not exist, already has one of its type, or the
    /// callback fails. A failed callback is also logged.
    pub fn add<T: VoxelPartition>(
        &mut self,
        world: &GridWorld,
        voxel: WorldVoxelIndex,
        mut partition: T,
    ) -> Result<(), PartitionRejected<T>> {
        // The callbacks cannot reach the provider, so the voxel stays vacant while they run, and
        // one that fails or panics leaves nothing to roll back.
        let admitted = self
            .check_vacant::<T>(world, voxel)
            .and_then(|view| notify_added(&mut partition, view).map(|()| view));
        match admitted {
            Ok(view) => self.store(view, partition),
            Err(reason) => return Err(PartitionRejected { partition, reason }),
        }
        Ok(())
    }

    /// Takes a value off a voxel, calls its `on_remove_from_voxel` and hands it back. If that
    /// fails, the failure is logged and the value stays removed.
    pub fn remove<T: VoxelPartition>(
        &mut self,
        world: &GridWorld,
        voxel: WorldVoxelIndex,
    ) -> Option<T> {
        let view = world.voxel(voxel)?;
        let mut value = self.column_mut::<T>()?.take(voxel)?;
        self.drop_empty_columns();
        notify_removed(&mut value, view);
        Some(value)
    }

    /// The value of type `T` on a voxel.
    #[inline]
    pub fn get<T: VoxelPartition>(&self, world: &GridWorld, voxel: WorldVoxelIndex) -> Option<&T> {
        self.column::<T>()?.get(voxel).filter(|_| exists(world, voxel))
    }

    /// The value of type `T` on a voxel, to change.
    #[inline]
    pub fn get_mut<T: VoxelPartition>(
        &mut self,
        world: &GridWorld,
        voxel: WorldVoxelIndex,
    ) -> Option<&mut T> {
        self.column_mut::<T>()?.get_mut(voxel).filter(|_| exists(world, voxel))
    }

    /// Whether a voxel has a partition of any type.
    pub fn has_any(&self, world: &GridWorld, voxel: WorldVoxelIndex) -> bool {
        self.columns.iter().any(|(_, column)| column.has(voxel)) && exists(world, voxel)
    }

    /// All values of type `T`, for inner loops and for iterating.
    #[inline]
    pub fn view<'w, T: VoxelPartition>(&'w self, world: &'w GridWorld) -> PartitionView<'w, T> {
        PartitionView::new(world, self.column())
    }

    /// All values of type `T`, to change in place.
    #[inline]
    pub fn view_mut<'w, T: VoxelPartition>(
        &'w mut self,
        world: &'w GridWorld,
    ) -> PartitionViewMut<'w, T> {
        PartitionViewMut { world, column: self.column_mut() }
    }

    /// The values of type `W` to change and those of type `R` to read, at once. `None` if the two
    /// are one type.
    pub fn views<'w, W: VoxelPartition, R: VoxelPartition>(
        &'w mut self,
        world: &'w GridWorld,
    ) -> Option<(PartitionViewMut<'w, W>, PartitionView<'w, R>)> {
        let (mut written, mut read) = (None, None);
        for (key, column) in &mut self.columns {
            let column = &mut **column as &mut dyn Any;
            if *key == TypeId::of::<W>() {
                written = column.downcast_mut();
            } else if *key == TypeId::of::<R>() {
                read = column.downcast_ref();
            }
        }
        let views = (PartitionViewMut { world, column: written }, PartitionView::new(world, read));
        (TypeId::of::<W>() != TypeId::of::<R>()).then_some(views)
    }

    /// Removes every partition of a grid, and if the grid is still in the world, runs their remove
    /// callbacks: type by type in the order the types came into use, then along x, y and z.
    ///
    /// If a callback panics, the values after it stay attached.
    pub fn detach_grid(&mut self, world: &GridWorld, grid: GridId) {
        self.columns.iter_mut().for_each(|(_, column)| column.detach_grid(world, grid));
        self.drop_empty_columns();
    }

    fn check_vacant<'w, T: VoxelPartition>(
        &self,
        world: &'w GridWorld,
        voxel: WorldVoxelIndex,
    ) -> Result<Voxel<'w>, PartitionError> {
        let view = world.voxel(voxel).ok_or(PartitionError::NoSuchVoxel { voxel })?;
        match self.column::<T>().and_then(|column| column.get(voxel)) {
            Some(_) => Err(PartitionError::AlreadyAttached { voxel, type_name: type_name::<T>() }),
            None => Ok(view),
        }
    }

    pub(crate) fn store<T: VoxelPartition>(&mut self, voxel: Voxel<'_>, value: T) {
        self.column_to_fill().insert(voxel.grid(), voxel.world_index(), value);
    }

    /// The column of a type that is about to get a value.
    pub(crate) fn column_to_fill<T: VoxelPartition>(&mut self) -> &mut Column<T> {
        if self.column::<T>().is_none_or(Column::is_empty) {
            self.drop_empty_columns();
            self.columns.push((TypeId::of::<T>(), Box::new(Column::<T>::new())));
        }
        self.column_mut::<T>().expect("the column exists or was just made")
    }

    /// Columns are ordered by first use, and snapshots omit empty ones. Keeping one would make a
    /// restored world run its callbacks in another order.
    fn drop_empty_columns(&mut self) {
        self.columns.retain(|(_, column)| !column.is_empty());
    }

    #[inline]
    fn column<T: VoxelPartition>(&self) -> Option<&Column<T>> {
        let (_, column) = self.columns.iter().find(|(key, _)| *key == TypeId::of::<T>())?;
        (&**column as &dyn Any).downcast_ref()
    }

    #[inline]
    fn column_mut<T: VoxelPartition>(&mut self) -> Option<&mut Column<T>> {
        let (_, column) = self.columns.iter_mut().find(|(key, _)| *key == TypeId::of::<T>())?;
        (&mut **column as &mut dyn Any).downcast_mut()
    }
}

/// What snapshots, and moving a grid to another world, need of the partitions. No add or remove
/// callback runs.
pub trait ProviderPersistence {
    /// The types that have values, in the order of their callbacks.
    fn types(&self) -> impl Iterator<Item = (TypeId, &'static str)>;

    /// The [numbers](Numbering) of the voxels of a grid that have a `T`, in ascending order.
    fn numbers<T: VoxelPartition>(&self, grid: &Grid) -> impl Iterator<Item = u64>;

    /// Their values.
    fn values<T: VoxelPartition>(&self, grid: &Grid) -> impl Iterator<Item = &T>;

    /// Attaches saved values, by ascending number, to a grid that has none.
    fn restore_some<T: VoxelPartition>(
        &mut self,
        grid: &Grid,
        values: impl Iterator<Item = (u64, T)>,
    ) -> Result<(), PartitionError>;

    /// Attaches a saved value, without callbacks.
    fn restore<T: VoxelPartition>(
        &mut self,
        world: &GridWorld,
        voxel: WorldVoxelIndex,
        value: T,
    ) -> Result<(), PartitionError>;

    /// Attaches a saved value for each voxel of a dense grid that has none.
    fn restore_all<T: VoxelPartition>(&mut self, grid: &Grid, values: Vec<T>);

    /// Makes the values of `grid` those of `new_grid`, which has the same voxels, in another provider.
    fn transfer_values(&mut self, grid: GridId, to: &mut Self, new_grid: GridId);

    /// Calls `set_parent_index` on each value of a grid.
    fn set_parent_indices(&mut self, grid: GridId);
}

impl ProviderPersistence for PartitionProvider {
    fn types(&self) -> impl Iterator<Item = (TypeId, &'static str)> {
        let in_use = self.columns.iter().filter(|(_, column)| !column.is_empty());
        in_use.map(|(key, column)| (*key, column.type_name()))
    }

    fn numbers<T: VoxelPartition>(&self, grid: &Grid) -> impl Iterator<Item = u64> {
        let values = self.column::<T>().and_then(|column| column.values(grid.id()));
        values.into_iter().flat_map(Values::numbers)
    }

    fn values<T: VoxelPartition>(&self, grid: &Grid) -> impl Iterator<Item = &T> {
        let values = self.column::<T>().and_then(|column| column.values(grid.id()));
        values.into_iter().flat_map(Values::values)
    }

    fn restore_some<T: VoxelPartition>(
        &mut self,
        grid: &Grid,
        saved: impl Iterator<Item = (u64, T)>,
    ) -> Result<(), PartitionError> {
        let mut values = Box::new(Values::new(grid, Vec::new()));
        let numbering = Numbering::of(grid);
        for (number, value) in saved {
            if grid.is_sparse() && grid.voxel(numbering.voxel(number).index()).is_none() {
                return Err(PartitionError::NoSuchVoxel { voxel: numbering.voxel(number) });
            }
            values.paged().insert(number, value);
        }
        if !values.is_empty() {
            self.column_to_fill().put(values);
        }
        Ok(())
    }

    fn restore<T: VoxelPartition>(
        &mut self,
        world: &GridWorld,
        voxel: WorldVoxelIndex,
        value: T,
    ) -> Result<(), PartitionError> {
        self.check_vacant::<T>(world, voxel).map(|view| self.store(view, value))
    }

    fn restore_all<T: VoxelPartition>(&mut self, grid: &Grid, values: Vec<T>) {
        self.column_to_fill().put(Box::new(Values::new(grid, values)));
    }

    fn transfer_values(&mut self, grid: GridId, to: &mut Self, new_grid: GridId) {
        self.columns.iter_mut().for_each(|(_, column)| column.transfer_values(grid, to, new_grid));
        self.drop_empty_columns();
    }

    fn set_parent_indices(&mut self, grid: GridId) {
        self.columns.iter_mut().for_each(|(_, column)| column.set_parent_indices(grid));
    }
}

impl Clone for PartitionProvider {
    /// Clones every value. No callback runs.
    fn clone(&self) -> Self {
        let mut copy = Self::new();
        copy.clone_from(self);
        copy
    }

    /// Reuses memory. If a value's `clone` panics, this provider is left empty.
    fn clone_from(&mut self, source: &Self) {
        let mut columns = std::mem::take(&mut self.columns);
        for (at, (key, column)) in source.columns.iter().enumerate() {
            let old =
                columns.iter().position(|(old, _)| old == key).map(|old| columns.remove(old).1);
            columns.insert(at, (*key, column.clone_reusing(old)));
        }
        columns.truncate(source.columns.len());
        self.columns = columns;
    }
}

impl fmt::Debug for PartitionProvider {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.types().map(|(_, name)| name)).finish()
    }
}
