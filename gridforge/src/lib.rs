//! Fast, exact and deterministic voxel grids for games and simulations.
//!
//! A [`VoxelWorld`] holds grids of voxels, and answers these questions every tick:
//!
//! | Question | Start at |
//! | --- | --- |
//! | Who is near this point? | [`VoxelWorld::scan_radius`], [`VoxelWorld::neighborhoods`], [`Sensor`] |
//! | Who touches it, and what does a shot meet? | [`Body`], [`Scan::touching`], [`VoxelWorld::cast`] |
//! | What is attached to this voxel? | [`VoxelWorld::add_partition`], [`VoxelPartition`] |
//! | Which voxels does this shape touch? | [`VoxelWorld::trace`] |
//! | What does an eye see, and where can a walker go? | [`GridTracer::field_of_view`], [`Navigator`] |
//!
//! ```
//! use gridforge::prelude::*;
//!
//! let mut world: VoxelWorld = VoxelWorld::new();
//! world.add_grid(GridConfiguration::new([0.0, 0.0, 0.0], [100.0, 0.0, 100.0]))?;
//! world.register(Occupant::new(1, [10.0, 0.0, 10.0]))?;
//! world.register(Occupant::new(2, [50.0, 0.0, 10.0]).with_group(1))?;
//!
//! world.move_to(2, [13.0, 0.0, 14.0])?;
//! let enemy = world.scan_radius([10.0, 0.0, 10.0], 8.0).groups([1]).nearest().unwrap();
//! assert_eq!((enemy.id().get(), enemy.distance_squared()), (2, 25.0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Y is up. Positions and radii are in world units; indices and scan cell sizes count voxels. For a 2D
//! game, see [`plane`].
//!
//! # Layers
//!
//! This crate re-exports four others, each usable alone: [`gridforge_core`] (grids),
//! [`gridforge_trace`] (coverage), [`gridforge_scan`] (occupants) and [`gridforge_partition`].
//!
//! Examples on their types call a layer directly, as in `units.scan_radius(&grids, center, radius)`.
//! On a [`VoxelWorld`], leave out the `&grids`.
//!
//! # Features
//!
//! None is on by default.
//!
//! | Feature | Adds |
//! | --- | --- |
//! | `rayon` | Batches on all cores: `par_update`, `par_map` and `par_filter_map` |
//! | `serde` | `VoxelWorld::save` and `load`; serde for ids, indices and configurations |
//! | `bevy_0_20` | The `bevy` module: plugins that follow entities' transforms. Needs Rust 1.95 |
//! | `bevy_reflect_0_20` | The same, with `Reflect` on their components, for inspectors and scenes |
#![forbid(unsafe_code)]
#![cfg_attr(docsrs, feature(doc_cfg))]

#[cfg(feature = "bevy_0_20")]
pub mod bevy;
#[cfg(doctest)]
mod manual;
pub mod plane;
#[cfg(feature = "serde")]
mod snapshot;
mod voxel_ref;
mod world;

pub use glam;
pub use gridforge_core::{
    self, Aabb, CellKey, Grid, GridConfiguration, GridError, GridEvent, GridId, GridWorld,
    HexLayout, ObstacleMask, ObstacleToken, Subscription, Vec3, Voxel, VoxelDirection, VoxelIndex,
    VoxelPlace, WorldVoxelIndex, Wrap,
};
pub use gridforge_partition::{
    self, CallbackError, PartitionError, PartitionProvider, PartitionRejected, PartitionView,
    PartitionViewMut, VoxelPartition,
};
pub use gridforge_scan::{
    self, Body, Cast, GlobalId, GroupId, Hit, Impact, Impacts, NearbyHits, Neighbor, Neighborhoods,
    Occupant, OccupantError, OccupantEvent, OccupantManager, Pairs, Registration, Rejected,
    Reordering, Scan, ScanCell, ScanFilter, ScanIter, ScanRegion, Sensor, Ticket, Touching,
    UpdateRejected, VoxelOccupant,
};
pub use gridforge_trace::{
    self, BlockerId, Blockers, Coverable, DistanceField, GridTracer, Navigator, Path, PathError,
    RayHit, Slide, WeightedNavigator, shape,
};
#[cfg(feature = "serde")]
pub use snapshot::{SnapshotError, SnapshotSchema};
pub use voxel_ref::VoxelRef;
pub use world::{
    Checksum, GridContents, GridRejected, Layers, LayersMut, NeighborhoodsMut, PutGridError,
    RemovedGrid, VoxelWorld,
};

/// The names that most programs need. None clashes with Bevy's prelude.
pub mod prelude {
    #[doc(no_inline)]
    pub use crate::{
        Aabb, BlockerId, Blockers, CallbackError, CellKey, GlobalId, GridConfiguration, GridError,
        GridEvent, GridId, GridTracer, GridWorld, GroupId, HexLayout, Hit, Neighbor, ObstacleToken,
        Occupant, OccupantError, OccupantEvent, OccupantManager, PartitionError, PartitionProvider,
        PartitionRejected, PartitionView, PartitionViewMut, RayHit, Registration, Rejected,
        RemovedGrid, ScanCell, Sensor, Subscription, Ticket, UpdateRejected, Vec3, Voxel,
        VoxelDirection, VoxelIndex, VoxelOccupant, VoxelPartition, VoxelRef, VoxelWorld,
        WorldVoxelIndex,
    };
    #[cfg(feature = "serde")]
    #[doc(no_inline)]
    pub use crate::{SnapshotError, SnapshotSchema};
}
