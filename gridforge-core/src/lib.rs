#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]
#![cfg_attr(docsrs, feature(doc_cfg))]

mod collections;
mod digest;
mod error;
mod events;
mod grid;
mod macros;
mod space;
mod world;

pub use error::GridError;
pub use events::{GridEvent, Subscription};
pub use glam::Vec3;
pub use grid::{Grid, GridConfiguration, GridId, ObstacleToken, Voxel, WorldVoxelIndex};
pub use space::{Aabb, CellKey, HexLayout, VoxelDirection, VoxelIndex};
pub use world::GridWorld;

/// What the other GridForge crates build on. Not part of the public API: it may change in any
/// release, as may every other item hidden from the docs.
#[doc(hidden)]
pub mod internal {
    pub use crate::collections::{BitTree, BrickMask, KeyTable, Within};
    pub use crate::digest::Digest;
    pub use crate::events::Channel;
    pub use crate::grid::Extent;
    pub use crate::space::{Geometry, HexLattice, IndexBox, Overlay, Prism, WideBox, nearest};
    pub use crate::world::{GridState, GridsTouching, WorldState};
}
