//! Pure geometry: where voxels are, with no knowledge of what they hold.

mod aabb;
mod direction;
mod geometry;
mod hex;
mod index;
mod lattice;
mod place;
mod prism;
mod row_ranges;
mod scan_cells;
mod slabs;

pub use aabb::{Aabb, AabbMath, WideBox, widen};
pub use direction::VoxelDirection;
pub use geometry::Geometry;
pub use hex::{HexLattice, HexLayout};
pub use index::{IndexBox, VoxelIndex};
pub use lattice::Lattice;
pub use place::VoxelPlace;
pub(crate) use prism::Contact;
pub use prism::Prism;
pub use row_ranges::Rows;
pub use scan_cells::{CellKey, ScanCellLayout};
pub use slabs::{floor, nearest, round, rounding_error};
