use std::fmt;

use crate::VoxelIndex;

/// Names a grid. Once the grid is removed it finds nothing, even if another takes its place.
///
/// In another world it finds nothing either, unless that is a clone or shares the identity.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[repr(C)]
pub struct GridId {
    pub(crate) slot: u32,
    /// How many grids the world had been given before this one.
    pub(crate) serial: u32,
    pub(crate) world: u32,
}

impl GridId {
    /// `==` for handles that are known to have the same slot. It compiles to one comparison.
    #[inline]
    pub(crate) fn is_same_in_slot(&self, other: &Self) -> bool {
        let rest = |id: &Self| u64::from(id.serial) | u64::from(id.world) << 32;
        rest(self) == rest(other)
    }
}

/// What a grid's handle is made of.
pub trait GridIdParts {
    /// A small number that no other live grid has, for layers to index by.
    fn slot(self) -> usize;

    /// The identity of the world that issued the handle.
    fn identity(self) -> u32;
}

impl GridIdParts for GridId {
    #[inline]
    fn slot(self) -> usize {
        self.slot as usize
    }

    #[inline]
    fn identity(self) -> u32 {
        self.world
    }
}

impl fmt::Debug for GridId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Without the identity, so that logs of equal runs are equal.
        write!(f, "GridId({})", self.serial)
    }
}

impl fmt::Display for GridId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "grid {}", self.serial)
    }
}

/// Names a voxel in a world: a grid and an index in it. It goes stale with its grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct WorldVoxelIndex {
    grid: GridId,
    index: VoxelIndex,
}

impl WorldVoxelIndex {
    /// The handle of voxel `index` in `grid`. Whether it exists is checked when it is used.
    #[inline]
    pub const fn new(grid: GridId, index: VoxelIndex) -> Self {
        Self { grid, index }
    }

    /// The voxel's grid.
    #[inline]
    pub const fn grid(self) -> GridId {
        self.grid
    }

    /// The voxel's place in its grid.
    #[inline]
    pub const fn index(self) -> VoxelIndex {
        self.index
    }
}

impl fmt::Display for WorldVoxelIndex {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "voxel {} of {}", self.index, self.grid)
    }
}
