//! The scenes that GridForge is measured on.

mod game;
mod scene;

pub use game::{Game, GameWorld, Unit};
pub use scene::{Scene, Walkers};
