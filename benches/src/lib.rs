//! The scenes that GridForge is measured on.

mod scene;

pub use scene::{Scene, Walkers};
