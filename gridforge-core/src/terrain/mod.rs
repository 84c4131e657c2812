//! What is blocked.
//!
//! A grid is cut into *tiles* of 512 voxels, and stores only those that have an obstacle. Each has
//! a *bit plane*, one cache line long, that tells which of its voxels are blocked. Queries read bit
//! planes. The tokens that say who blocks a voxel are stored apart, so that they stay out of the
//! cache.
//!
//! | File | Job |
//! | --- | --- |
//! | [`mask`], [`token`] | what an obstacle stops, and whose it is |
//! | [`tiling`], [`bits`] | which tile and bit stand for a voxel |
//! | [`tile`] | the tokens and masks of one tile |
//! | [`obstacles`] | the tiles of one grid |
//! | [`bit_planes`] | reading them |
//! | [`map_reader`] | reading all grids of a lattice as one map |

mod bit_planes;
mod bits;
mod map_reader;
mod mask;
mod obstacles;
mod tile;
mod tiling;
mod token;

pub use bit_planes::{Planes, TileView};
pub use bits::Bits;
pub use map_reader::MapReader;
pub use mask::ObstacleMask;
pub use obstacles::ObstacleRecord;
pub(crate) use obstacles::Obstacles;
pub(crate) use tile::Edit;
pub use tiling::{TileBits, Tiling};
pub use token::{ObstacleToken, reserved_token};
