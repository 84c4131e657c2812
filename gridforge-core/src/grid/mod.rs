//! One grid and its voxels.

mod configuration;
mod handles;
mod indexing;
mod voxel;

use glam::{IVec3, Vec3};

pub use configuration::{Extent, GridConfiguration};
pub use handles::{GridId, GridIdParts, WorldVoxelIndex};
pub use indexing::GridIndexing;
pub use voxel::Voxel;

use crate::collections::BitTree;
use crate::digest::Digest;
use crate::space::{Geometry, ScanCellLayout};
use crate::terrain::Obstacles;
use crate::world::Seams;
use crate::wrap::Periods;
use crate::{Aabb, GridError, HexLayout, VoxelIndex};

const MAX_DENSE_VOXELS: u64 = 1 << 32;
/// The most voxels that one call gives an obstacle or a partition each.
pub const MAX_BULK_VOXELS: u64 = 1 << 30;

/// A grid of a world: its shape, which voxels exist and which are blocked.
///
/// ```
/// # use gridforge_core::*;
/// let mut world = GridWorld::new();
/// let id = world.add_grid(GridConfiguration::new([-0.5, 0.0, 0.0], [3.2, 0.0, 2.0]))?;
/// let grid = world.grid(id).unwrap();
/// // Bounds snap outward to whole voxels.
/// assert_eq!(grid.bounds(), Aabb::new([-1.0, 0.0, 0.0], [4.0, 1.0, 2.0]));
/// assert_eq!(grid.dimensions(), [5, 1, 2]);
/// # Ok::<(), GridError>(())
/// ```
#[derive(Debug)]
// `repr(C)` keeps the fields that moving an occupant reads together, in the first cache lines.
#[repr(C, align(64))]
pub struct Grid {
    pub(crate) id: GridId,
    /// Its dimensions, or zero if it is sparse, so that one test finds most voxels.
    dense_size: IVec3,
    voxel_capacity: Option<u32>,
    /// The voxels that exist, unless all do.
    pub(crate) sparse: Option<Box<BitTree>>,
    geometry: Geometry,
    pub(crate) obstacles: Obstacles,
    pub(crate) seams: Seams,
    cell_layout: ScanCellLayout,
    scan_cell_size: u32,
    pub(crate) extent: Extent,
    pub(crate) version: u64,
    /// The sparse voxels' part of the checksum.
    pub(crate) voxel_sum: u64,
}

impl Grid {
    /// Builds a grid, on the hex lattice of one of `anchors` if it fits.
    pub(crate) fn new(
        id: GridId,
        config: GridConfiguration,
        anchors: impl Iterator<Item = [f32; 2]>,
        periods: Option<&Periods>,
    ) -> Result<Self, GridError> {
        let geometry = config.geometry(anchors)?;
        let geometry = periods.map_or(Ok(geometry), |periods| geometry.within(periods))?;
        let voxels = geometry.indices().volume();
        if config.sparse_voxels.is_none() && voxels > MAX_DENSE_VOXELS {
            return Err(GridError::TooManyVoxels { voxels });
        }
        let mut grid = Self {
            id,
            geometry,
            cell_layout: ScanCellLayout::new(config.scan_cell_size, geometry.dimensions()),
            extent: config.extent,
            scan_cell_size: config.scan_cell_size,
            voxel_capacity: config.voxel_capacity,
            dense_size: geometry.dimensions() * i32::from(config.sparse_voxels.is_none()),
            sparse: None,
            obstacles: Obstacles::new(geometry.dimensions()),
            seams: Seams::new(geometry.period()),
            version: 0,
            voxel_sum: 0,
        };
        if let Some(indices) = config.sparse_voxels {
            grid.sparse.get_or_insert_default().reset(geometry.dimensions());
            for index in indices {
                grid.check_in_bounds(index)?;
                grid.set_voxel(index.into(), true);
            }
        }
        Ok(grid)
    }

    /// The grid's handle.
    #[inline]
    pub fn id(&self) -> GridId {
        self.id
    }

    /// The box around the grid after snapping, gaps of a sparse grid included.
    pub fn bounds(&self) -> Aabb {
        self.geometry.bounds()
    }

    /// The number of voxels along x, y and z; for hexes, along `q`, layers and `r`.
    pub fn dimensions(&self) -> [u32; 3] {
        self.geometry.dimensions().to_array().map(i32::cast_unsigned)
    }

    /// The size of a voxel in world units; for a hex, that of the box around it.
    pub fn voxel_size(&self) -> Vec3 {
        self.geometry.hex().map_or(self.geometry.voxel_size(), |hex| hex.layout.cell_size())
    }

    /// The layout, if this is a hex grid.
    pub fn hex_layout(&self) -> Option<HexLayout> {
        self.geometry.hex().map(|hex| hex.layout)
    }

    /// The side of a scan cell, in voxels.
    pub fn scan_cell_size(&self) -> u32 {
        self.scan_cell_size
    }

    /// How many occupants a voxel takes, if there is a limit.
    #[inline]
    pub fn voxel_capacity(&self) -> Option<u32> {
        self.voxel_capacity
    }

    /// Whether only listed voxels exist.
    #[inline]
    pub fn is_sparse(&self) -> bool {
        self.sparse.is_some()
    }

    /// How many voxels exist.
    pub fn voxel_count(&self) -> u64 {
        self.sparse.as_deref().map_or(self.geometry.indices().volume(), BitTree::count)
    }

    /// A counter that goes up whenever a voxel or an obstacle of this grid comes or goes.
    ///
    /// A cache built at one version is valid while the version stays the same. Occupants and
    /// partitions do not count. Rolling back with `clone_from` also rolls the counter back.
    pub fn version(&self) -> u64 {
        self.version
    }

    /// The voxel at `index`, if it exists.
    #[inline(always)]
    pub fn voxel(&self, index: VoxelIndex) -> Option<Voxel<'_>> {
        self.has_voxel(index.into()).then_some(Voxel::new(self, index.into()))
    }

    /// Every voxel that exists, lazily.
    pub fn voxels(&self) -> impl Iterator<Item = Voxel<'_>> {
        self.existing(self.geometry.indices(), self.bounds()).map(|index| Voxel::new(self, index))
    }

    /// The voxels with an obstacle. The cost follows their number, not the size of the grid.
    pub fn blocked_voxels(&self) -> impl Iterator<Item = Voxel<'_>> {
        self.obstacles.blocked().map(|index| Voxel::new(self, index))
    }

    /// Adds or removes a voxel of a sparse grid, and returns whether that changed anything.
    pub(crate) fn set_voxel(&mut self, index: IVec3, exists: bool) -> bool {
        let Some(set) = &mut self.sparse else { return false };
        let is_changed = if exists { set.insert(index) } else { set.remove(index) };
        if is_changed {
            let fact = Digest::new(b"voxl").integers(index).get();
            self.voxel_sum =
                self.voxel_sum.wrapping_add(if exists { fact } else { fact.wrapping_neg() });
        }
        is_changed
    }

    pub(crate) fn check_in_bounds(&self, index: VoxelIndex) -> Result<(), GridError> {
        if self.geometry.has_index(index.into()) {
            return Ok(());
        }
        Err(GridError::IndexOutOfBounds { index, last: self.geometry.indices().max.into() })
    }
}

crate::impl_reusing_clone!(Grid {
    id,
    geometry,
    cell_layout,
    extent,
    scan_cell_size,
    voxel_capacity,
    dense_size,
    sparse,
    obstacles,
    seams,
    version,
    voxel_sum
});
