//! What the other GridForge crates build on. It is not public API, and may change in any release.
//!
//! The public types have no hidden methods. A layer gets what it needs of them from these traits:
//!
//! | Trait | On | Gives |
//! | --- | --- | --- |
//! | [`GridIndexing`] | `Grid` | its geometry, and its voxels by plain index |
//! | [`GridLookup`] | `GridWorld` | the grids at a point or in a box |
//! | [`GridEditing`] | `GridWorld` | changes in steps, so that a layer can still refuse one |
//! | [`WorldPersistence`] | `GridWorld` | checksums and snapshots |
//! | [`GridIdParts`] | `GridId` | its slot and its world |
//! | [`AabbMath`] | `Aabb` | growing and clamping |

pub use crate::collections::{BitTree, BrickMask, KeyTable};
pub use crate::digest::Digest;
pub use crate::events::{Audience, Channel};
pub use crate::grid::{Extent, GridIdParts, GridIndexing, reserved_token};
pub use crate::space::{
    AabbMath, Geometry, HexLattice, IndexBox, Overlay, Prism, Rows, WideBox, floor, nearest, widen,
};
pub use crate::world::{
    GridEditing, GridLookup, GridState, GridsNear, WorldPersistence, WorldState,
    closest_voxel_among,
};
pub use crate::{impl_rejection, impl_reusing_clone};
