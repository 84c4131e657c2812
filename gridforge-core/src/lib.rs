#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]
#![cfg_attr(docsrs, feature(doc_cfg))]

mod collections;
mod digest;
mod error;
mod events;
mod grid;
#[doc(hidden)]
pub mod internal;
mod lock;
mod macros;
mod space;
mod terrain;
mod world;
mod wrap;

pub use error::GridError;
pub use events::{GridEvent, Subscription};
pub use glam::Vec3;
pub use grid::{Grid, GridConfiguration, GridId, Voxel, WorldVoxelIndex};
pub use space::{Aabb, CellKey, HexLayout, VoxelDirection, VoxelIndex, VoxelPlace};
pub use terrain::{ObstacleMask, ObstacleToken};
pub use world::GridWorld;
pub use wrap::Wrap;
