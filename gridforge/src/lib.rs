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
//! | How does an army get there? | [`crowd`] |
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
//! `use gridforge::game::*` imports all that a whole game needs.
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
//! | `rayon` | Batches on all cores: `par_update`, `par_map`, `par_filter_map` and `par_step` |
//! | `serde` | `VoxelWorld::save` and `load`; serde for ids, indices and configurations |
//! | `bevy_0_20` | The `bevy` module: plugins that follow entities' transforms. Needs Rust 1.95 |
//! | `bevy_reflect_0_20` | The same, with `Reflect` for inspectors and scenes. It turns `serde` on |
#![forbid(unsafe_code)]
#![cfg_attr(docsrs, feature(doc_cfg))]

#[cfg(feature = "bevy_0_20")]
pub mod bevy;
pub mod crowd;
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
    self, Body, Cast, GlobalId, GroupId, Hit, Impact, ImpactTarget, Impacts, NearbyHits, Neighbor,
    Neighborhoods, Occupant, OccupantError, OccupantEvent, OccupantManager, Pairs, Registration,
    Rejected, Reordering, Scan, ScanCell, ScanFilter, ScanIter, ScanRegion, Sensor, Ticket,
    Touching, UpdateRejected, VoxelOccupant,
};
pub use gridforge_trace::{
    self, BlockerId, Blockers, Coverable, DistanceField, GridTracer, Navigator, Path, PathError,
    RayHit, Slide, Step, StepWeights, WeightedNavigator, Weights, shape,
};
#[cfg(feature = "serde")]
pub use snapshot::{SnapshotError, SnapshotSchema};
pub use voxel_ref::VoxelRef;
pub use world::{
    Checksum, GridContents, GridRejected, Layers, LayersMut, NeighborhoodsMut, PutGridError,
    RemovedGrid, VoxelWorld,
};

/// One import for a whole game: the [`prelude`], and the names for bodies, shapes, paths and crowds.
///
/// Like that, it never gains a name, and one of your own takes precedence. The shapes stay in [`shape`], since Bevy has some of their names.
///
/// ```
/// use gridforge::game::*;
///
/// let mut world: VoxelWorld = VoxelWorld::new();
/// world.add_grid(GridConfiguration::new([0.0, 0.0, 0.0], [16.0, 0.0, 16.0]))?;
/// world.register_with(Occupant::new(1, [2.0, 0.0, 2.0]), Body::ball(0.4))?;
/// let field = Navigator::new().field(world.trace(), world.locate([9.0, 0.0, 9.0]), f32::INFINITY);
/// Crowd::new().step(&mut world, |_| Intent::follow(&field, 0.1));
/// assert!(world.trace().sweep(shape::Sphere::new([2.0, 0.5, 2.0], 0.4), Vec3::X).is_none());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub mod game {
    #[doc(no_inline)]
    pub use crate::crowd::{Crowd, Intent, Status};
    #[doc(no_inline)]
    pub use crate::glam::{IVec2, IVec3, Vec2, Vec3Swizzles};
    #[doc(no_inline)]
    pub use crate::prelude::*;
    #[doc(no_inline)]
    pub use crate::{
        Body, DistanceField, GridContents, Impact, ImpactTarget, Navigator, ObstacleMask, Path,
        PathError, Slide, Step, VoxelPlace, Wrap, shape,
    };
}

/// The names for grids, occupants and partitions. It never gains one, and none clashes with Bevy's prelude.
///
/// For a whole game, import [`game`] instead.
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
