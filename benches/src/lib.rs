//! The scenes that GridForge is measured on.

// What only the left-out rows use is unused on an earlier commit.
#![cfg_attr(not(feature = "since_0_2"), allow(unused))]

mod game;
#[cfg(feature = "unreleased")]
mod hills;
mod scene;
mod tile_map;

pub use game::{Game, GameWorld, Unit};
#[cfg(feature = "unreleased")]
pub use hills::Hills;
pub use scene::{Scene, Walkers};
pub use tile_map::TileMap;
