use glam::{IVec3, Vec3};

use crate::space::{Geometry, HexLattice};
use crate::{Aabb, GridError, HexLayout, VoxelIndex};

/// Lengths in this range keep every squared distance in a grid finite and every inverse normal.
const LENGTHS: std::ops::RangeInclusive<f32> = 1e-12..=1e12;

/// The space that a grid was asked to fill.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[allow(missing_docs)]
pub enum Extent {
    Boxes { bounds: Aabb, voxel_size: Vec3 },
    Hexes { origin: Vec3, layout: HexLayout, cells: [u32; 3] },
}

/// Describes a grid to add to a world. It is checked when it is added.
///
/// ```
/// # use gridforge_core::*;
/// let board = GridConfiguration::new([0.0, 0.0, 0.0], [64.0, 0.0, 64.0])
///     .with_voxel_size([2.0, 1.0, 2.0])
///     .with_scan_cell_size(4)
///     .with_voxel_capacity(1);
/// let mut world = GridWorld::new();
/// let id = world.add_grid(board)?;
/// assert_eq!(world.grid(id).unwrap().dimensions(), [32, 1, 32]);
/// # Ok::<(), GridError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[must_use]
pub struct GridConfiguration {
    pub(crate) extent: Extent,
    pub(crate) scan_cell_size: u32,
    pub(crate) voxel_capacity: Option<u32>,
    pub(crate) sparse_voxels: Option<Vec<VoxelIndex>>,
}

impl GridConfiguration {
    /// A grid of box voxels between two corners, given in any order.
    ///
    /// Voxels lie on a lattice anchored at the world origin. The bounds snap outward to whole
    /// voxels, at least one per axis, so equal y gives a flat grid of one layer.
    pub fn new(min: impl Into<Vec3>, max: impl Into<Vec3>) -> Self {
        Self::filling(Extent::Boxes { bounds: Aabb::new(min, max), voxel_size: Vec3::ONE })
    }

    /// A grid of hex prisms: a parallelogram of `[q, layers, r]` cells.
    ///
    /// Cell (0, 0, 0) is centred on `origin` in x and z, and stands on `origin.y`. Hex grids whose
    /// origins are a whole number of cells apart tile; see [`HexLayout::offset`]. Any other grid
    /// must stay out of the notches along its border.
    pub fn hex(origin: impl Into<Vec3>, layout: HexLayout, cells: [u32; 3]) -> Self {
        Self::filling(Extent::Hexes { origin: origin.into(), layout, cells })
    }

    pub(crate) fn filling(extent: Extent) -> Self {
        Self { extent, scan_cell_size: 8, voxel_capacity: None, sparse_voxels: None }
    }

    /// Sets the size of a box voxel in world units. The default is 1 on each axis.
    ///
    /// A hex grid ignores it: its size is in its [`HexLayout`].
    pub fn with_voxel_size(mut self, size: impl Into<Vec3>) -> Self {
        if let Extent::Boxes { voxel_size, .. } = &mut self.extent {
            *voxel_size = size.into();
        }
        self
    }

    /// Sets the side of a scan cell in **voxels**, not world units. The default is 8.
    ///
    /// It groups voxels for `CellKey` and the calls that list scan cells. Scans fit their index to the
    /// crowd, so it changes neither their answers nor their speed.
    pub fn with_scan_cell_size(self, voxels: u32) -> Self {
        Self { scan_cell_size: voxels, ..self }
    }

    /// Limits the occupants of each voxel. By default there is no limit.
    pub fn with_voxel_capacity(self, occupants: u32) -> Self {
        Self { voxel_capacity: Some(occupants), ..self }
    }

    /// Makes the grid sparse: only these voxels exist, and more can be added later.
    pub fn with_sparse_voxels(self, voxels: impl IntoIterator<Item = VoxelIndex>) -> Self {
        Self { sparse_voxels: Some(voxels.into_iter().collect()), ..self }
    }

    /// Checks the settings and works out where the voxels are.
    pub(crate) fn geometry(
        &self,
        anchors: impl Iterator<Item = [f32; 2]>,
    ) -> Result<Geometry, GridError> {
        check_count("scan cell size", self.scan_cell_size)?;
        match self.extent {
            Extent::Boxes { bounds, voxel_size } => {
                [bounds.min, bounds.max].into_iter().try_for_each(check_finite)?;
                voxel_size
                    .to_array()
                    .into_iter()
                    .try_for_each(|v| check_length("voxel size", v))?;
                Geometry::boxes(Aabb::new(bounds.min, bounds.max), voxel_size)
            }
            Extent::Hexes { origin, layout, cells } => {
                check_finite(origin)?;
                check_length("hex radius", layout.radius())?;
                check_length("layer height", layout.layer_height())?;
                cells.into_iter().try_for_each(|count| check_count("a hex grid's side", count))?;
                // Longer sides are out of reach anyway, and would overflow on the way to saying so.
                let dimensions = IVec3::from_array(cells.map(|count| count.min(1 << 22) as i32));
                Geometry::hexes(HexLattice::new(layout, origin, anchors), origin.y, dimensions)
            }
        }
    }
}

fn check_finite(corner: Vec3) -> Result<(), GridError> {
    if corner.is_finite() { Ok(()) } else { Err(GridError::NonFiniteBounds { corner }) }
}

fn check_length(what: &'static str, value: f32) -> Result<(), GridError> {
    if LENGTHS.contains(&value) { Ok(()) } else { Err(GridError::InvalidSize { what, value }) }
}

fn check_count(what: &'static str, count: u32) -> Result<(), GridError> {
    if count > 0 { Ok(()) } else { Err(GridError::ZeroCount { what }) }
}
