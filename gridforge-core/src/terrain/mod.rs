//! What is blocked.
//!
//! A grid is cut into *tiles* of 512 voxels, and keeps only those that have an obstacle. Each has a
//! *plane* of bits, one cache line long, that tells which of its voxels are blocked. Who blocks them
//! is kept apart, and only a change looks at it.
//!
//! | File | Job |
//! | --- | --- |
//! | [`mask`], [`token`] | what an obstacle stops, and whose it is |
//! | [`tiling`], [`bits`] | which tile and bit stand for a voxel |
//! | [`tile`] | the tokens and masks of one tile |
//! | [`obstacles`] | the tiles of one grid |
//! | [`planes`] | reading them |
//! | [`reader`] | reading all grids of a lattice as one map |

mod bits;
mod mask;
mod obstacles;
mod planes;
mod reader;
mod tile;
mod tiling;
mod token;

pub use bits::Bits;
pub use mask::ObstacleMask;
pub use obstacles::ObstacleRecord;
pub(crate) use obstacles::Obstacles;
pub use planes::{Planes, TileView};
pub use reader::MapReader;
pub(crate) use tile::Edit;
pub use tiling::{TileBits, Tiling};
pub use token::{ObstacleToken, reserved_token};
