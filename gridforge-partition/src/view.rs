use std::any::type_name;
use std::fmt;

use gridforge_core::{GridId, GridWorld, WorldVoxelIndex};

use crate::VoxelPartition;
use crate::column::Column;
use crate::values::Values;

/// The partitions of one type. It finds the type once, which suits inner loops.
///
/// ```
/// # use gridforge_core::*;
/// # use gridforge_partition::*;
/// #[derive(Clone)]
/// struct Cost(u8);
/// impl VoxelPartition for Cost {}
///
/// # let mut grids = GridWorld::new();
/// # grids.add_grid(GridConfiguration::new([0.0; 3], [4.0; 3]))?;
/// # let (voxel, mut partitions) = (grids.locate([1.0; 3]).unwrap(), PartitionProvider::new());
/// partitions.add(&grids, voxel, Cost(3))?;
/// let costs = partitions.view::<Cost>(&grids);
/// assert_eq!(costs.get(voxel).map(|cost| cost.0), Some(3));
/// assert_eq!(costs.iter().count(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct PartitionView<'w, T> {
    world: &'w GridWorld,
    column: Option<&'w Column<T>>,
    /// The values, if all are in one dense grid that is known to be live.
    only: Option<&'w Values<T>>,
}

impl<'w, T: VoxelPartition> PartitionView<'w, T> {
    #[inline]
    pub(crate) fn new(world: &'w GridWorld, column: Option<&'w Column<T>>) -> Self {
        let only = match column.map(|column| &column.grids[..]) {
            Some([Some(values)])
                if world.grid(values.grid()).is_some_and(|grid| !grid.is_sparse()) =>
            {
                Some(&**values)
            }
            _ => None,
        };
        Self { world, column, only }
    }

    /// The value on a voxel.
    #[inline]
    pub fn get(&self, voxel: WorldVoxelIndex) -> Option<&'w T> {
        match self.only {
            Some(values) => values.get(voxel),
            None => self.column?.get(voxel).filter(|_| exists(self.world, voxel)),
        }
    }

    /// The values of a dense grid that was filled at once and has lost none: along x, then y, then z.
    pub fn as_slice(&self, grid: GridId) -> Option<&'w [T]> {
        self.world.grid(grid).and(self.column?.values(grid))?.as_slice()
    }

    /// Every value with its voxel: grid by grid, and in each along x, then y, then z.
    pub fn iter(&self) -> impl Iterator<Item = (WorldVoxelIndex, &'w T)> + use<'w, T> {
        let world = self.world;
        let grids = self.column.into_iter().flat_map(|column| &column.grids);
        grids
            .flatten()
            .flat_map(|values| values.iter())
            .filter(move |&(voxel, _)| exists(world, voxel))
    }

    /// The part of [`iter`](Self::iter) that is in one grid, such as one about to be removed.
    pub fn in_grid(
        &self,
        grid: GridId,
    ) -> impl Iterator<Item = (WorldVoxelIndex, &'w T)> + use<'w, T> {
        let world = self.world;
        let values = self.column.and_then(|column| column.values(grid));
        values.into_iter().flat_map(Values::iter).filter(move |&(voxel, _)| exists(world, voxel))
    }
}

/// The partitions of one type, to change in place. No callback runs.
pub struct PartitionViewMut<'w, T> {
    pub(crate) world: &'w GridWorld,
    pub(crate) column: Option<&'w mut Column<T>>,
}

impl<T: VoxelPartition> PartitionViewMut<'_, T> {
    /// The value on a voxel.
    #[inline]
    pub fn get(&self, voxel: WorldVoxelIndex) -> Option<&T> {
        self.column.as_ref()?.get(voxel).filter(|_| exists(self.world, voxel))
    }

    /// The value on a voxel, to change.
    #[inline]
    pub fn get_mut(&mut self, voxel: WorldVoxelIndex) -> Option<&mut T> {
        self.column.as_mut()?.get_mut(voxel).filter(|_| exists(self.world, voxel))
    }

    /// The values of [`PartitionView::as_slice`], to change.
    pub fn as_mut_slice(&mut self, grid: GridId) -> Option<&mut [T]> {
        self.world.grid(grid).and(self.column.as_mut()?.values_mut(grid))?.as_mut_slice()
    }

    /// Every value with its voxel, in the order of [`PartitionView::iter`].
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (WorldVoxelIndex, &mut T)> {
        let world = self.world;
        let grids = self.column.iter_mut().flat_map(|column| &mut column.grids);
        grids
            .flatten()
            .flat_map(|values| values.iter_mut())
            .filter(move |&(voxel, _)| exists(world, voxel))
    }
}

/// Whether the voxel still exists, so that values left behind by a removed grid or voxel are never
/// returned. The index must be within the grid's dimensions.
#[inline]
pub(crate) fn exists(world: &GridWorld, voxel: WorldVoxelIndex) -> bool {
    world
        .grid(voxel.grid())
        .is_some_and(|grid| !grid.is_sparse() || grid.voxel(voxel.index()).is_some())
}

impl<T> Clone for PartitionView<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for PartitionView<'_, T> {}

impl<T> fmt::Debug for PartitionView<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "PartitionView<{}>", type_name::<T>())
    }
}

impl<T> fmt::Debug for PartitionViewMut<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "PartitionViewMut<{}>", type_name::<T>())
    }
}
