//! For 2D games: `use gridforge::plane::*` adds [`flat`] for the way in, and `.xz()` for the way out.
//!
//! A 2D game's x and y are the world's x and z. Hexes, and the fastest scans, views and paths, lie on
//! that plane.
//!
//! ```
//! use gridforge::plane::*;
//! use gridforge::prelude::*;
//!
//! let mut world: VoxelWorld = VoxelWorld::new();
//! world.add_grid(GridConfiguration::new(flat([0.0, 0.0]), flat([64.0, 48.0])))?;
//! world.register(Occupant::new(1, flat([3.0, 4.0])))?;
//!
//! let hit = world.scan_radius(flat(Vec2::ZERO), 5.0).nearest().unwrap();
//! assert_eq!(hit.position().xz(), Vec2::new(3.0, 4.0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[doc(no_inline)]
pub use glam::{Vec2, Vec3Swizzles};

use crate::Vec3;

/// A 2D position or direction as the world has it: `(x, 0, y)`.
#[inline]
pub fn flat(vector: impl Into<Vec2>) -> Vec3 {
    let Vec2 { x, y } = vector.into();
    Vec3::new(x, 0.0, y)
}
