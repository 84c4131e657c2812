//! The scenes that GridForge is measured on.

mod game;
mod scene;
mod tile_map;

pub use game::{Game, GameWorld, Unit};
pub use scene::{Scene, Walkers};
pub use tile_map::TileMap;
