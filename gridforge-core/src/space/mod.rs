//! Pure geometry: where voxels are, with no knowledge of what they hold.

mod aabb;
mod direction;
mod geometry;
mod hex;
mod index;
mod lattice;
mod overlay;
mod prism;
mod rows;

pub use aabb::{Aabb, AabbMath, WideBox, widen};
pub use direction::VoxelDirection;
pub use geometry::Geometry;
pub use hex::{HexLattice, HexLayout};
pub use index::{IndexBox, VoxelIndex};
pub use lattice::{floor, nearest};
pub use overlay::{CellKey, Overlay};
pub(crate) use prism::Contact;
pub use prism::Prism;
pub use rows::Rows;
