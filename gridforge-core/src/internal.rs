//! What the other GridForge crates build on. It is not public API, and may change in any release.
//!
//! The public types have no hidden methods. A layer gets what it needs of them from these traits:
//!
//! | Trait | On | Gives |
//! | --- | --- | --- |
//! | [`GridIndexing`] | `Grid` | its geometry, and its voxels by plain index |
//! | [`GridLookup`] | `GridWorld` | the grids at a point or in a box |
//! | [`GridWrapping`] | `GridWorld` | its periods, and the grids under an area that crosses their edges |
//! | [`GridEditing`] | `GridWorld` | changes in steps, so that a layer can still refuse one |
//! | [`WorldPersistence`] | `GridWorld` | checksums and snapshots |
//! | [`GridIdParts`] | `GridId` | its slot and its world |
//! | [`AabbMath`] | `Aabb` | growing and clamping |
//!
//! To read the terrain across seams, use a [`MapReader`]. A [`TerrainDigest`] tells whether it has changed.

pub use crate::collections::{BitTree, BoxTree, KeyTable, Leaves, SortKey, push_compact};
pub use crate::digest::Digest;
pub use crate::events::{Audience, Channel};
pub use crate::grid::{Extent, GridIdParts, GridIndexing, MAX_BULK_VOXELS};
pub use crate::lock::Lock;
pub use crate::space::{
    AabbMath, Geometry, HexLattice, IndexBox, Lattice, Prism, Rows, WideBox, floor, nearest, round,
    rounding_error, widen,
};
pub use crate::terrain::{
    Bits, MapReader, ObstacleRecord, Planes, TileBits, TileView, Tiling, reserved_token,
};
pub use crate::world::{
    Closest, GridEditing, GridLookup, GridState, GridWrapping, RemovalEpoch, RestoreBudget,
    RestoreError, SavedObstacles, TerrainDigest, WorldPersistence, WorldState, is_clear_around,
    steps,
};
pub use crate::wrap::{LatticePeriod, Periods, Pieces};
pub use crate::{impl_rejection, impl_reusing_clone};
