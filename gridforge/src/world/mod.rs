//! [`VoxelWorld`]: the layers under one owner. Each file forwards the calls of one topic.

mod batch_update;
mod checksum;
mod grids;
mod layers;
mod obstacles;
mod occupants;
mod partitions;
mod queries;
mod streaming;
mod voxels;
mod wrapping;

use std::fmt;

pub use batch_update::NeighborhoodsMut;
pub use checksum::Checksum;
pub use grids::RemovedGrid;
pub use layers::{Layers, LayersMut};
pub use streaming::{GridContents, GridRejected, PutGridError};

use crate::{Blockers, GridWorld, Occupant, OccupantManager, PartitionProvider};

/// Grids, their obstacles and partitions, and the occupants of type `O` that move through them.
///
/// Everything that reads takes `&self`, so any number of threads can query at once. A call that is
/// refused sends no event and changes nothing, except that an update keeps your edits to all but the position.
///
/// | Topic | Start at |
/// | --- | --- |
/// | grids | [`add_grid`](Self::add_grid), [`remove_grid`](Self::remove_grid), [`take_grid`](Self::take_grid) |
/// | voxels | [`locate`](Self::locate), [`voxel`](Self::voxel), [`neighbors`](Self::neighbors) |
/// | obstacles | [`add_obstacle`](Self::add_obstacle), [`set_obstacles`](Self::set_obstacles), [`add_blocker`](Self::add_blocker) |
/// | occupants | [`register`](Self::register), [`move_to`](Self::move_to), [`update_all`](Self::update_all) |
/// | queries | [`scan_radius`](Self::scan_radius), [`neighborhoods`](Self::neighborhoods), [`trace`](Self::trace) |
/// | sizes | [`register_with`](Self::register_with), [`cast`](Self::cast), [`move_and_slide`](Self::move_and_slide) |
/// | a whole tick | [`neighborhoods_mut`](Self::neighborhoods_mut) |
/// | partitions | [`add_partition`](Self::add_partition), [`fill_partition`](Self::fill_partition), [`partition_view`](Self::partition_view) |
/// | a torus | [`set_wrap`](Self::set_wrap), [`offset`](Self::offset) |
/// | rollback | [`clone_from`](Clone::clone_from), [`checksum`](Self::checksum) |
///
/// ```
/// use gridforge::prelude::*;
///
/// // Each occupant carries its velocity.
/// let mut world: VoxelWorld<Occupant<Vec3>> = VoxelWorld::new();
/// world.add_grid(GridConfiguration::new([0.0, 0.0, 0.0], [64.0, 0.0, 64.0]))?;
/// world.register(Occupant::new(1, [10.0, 0.0, 10.0]).with_data(Vec3::X))?;
/// world.register(Occupant::new(2, [20.0, 0.0, 10.0]).with_data(Vec3::NEG_X))?;
///
/// let mut meetings = 0;
/// for _tick in 0..5 {
///     world.update_all(|walker| walker.position += walker.data);
///     world.pairs(1.0).for_each(|_, _| meetings += 1);
/// }
/// assert_eq!(meetings, 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct VoxelWorld<O = Occupant> {
    pub(crate) grids: GridWorld,
    pub(crate) blockers: Blockers,
    pub(crate) occupants: OccupantManager<O>,
    pub(crate) partitions: PartitionProvider,
}

impl<O> VoxelWorld<O> {
    /// An empty world with an identity of its own, so that other worlds' handles find nothing in it.
    pub fn new() -> Self {
        Self::on(GridWorld::new())
    }

    /// An empty world that issues the same handles as any other with this identity, given the same
    /// calls, so that lockstep peers can exchange them. Identity affects nothing else.
    pub fn with_identity(identity: u32) -> Self {
        Self::on(GridWorld::with_identity(identity))
    }

    fn on(grids: GridWorld) -> Self {
        Self {
            grids,
            blockers: Blockers::new(),
            occupants: OccupantManager::new(),
            partitions: PartitionProvider::new(),
        }
    }

    /// The identity that this world's handles carry. Clones and snapshots keep it.
    pub fn identity(&self) -> u32 {
        self.grids.identity()
    }
}

impl<O> Default for VoxelWorld<O> {
    fn default() -> Self {
        Self::new()
    }
}

impl<O: Clone> Clone for VoxelWorld<O> {
    /// A copy that accepts the same handles and goes on exactly as this world would. It has no
    /// subscribers.
    fn clone(&self) -> Self {
        Self {
            grids: self.grids.clone(),
            blockers: self.blockers.clone(),
            occupants: self.occupants.clone(),
            partitions: self.partitions.clone(),
        }
    }

    /// Rolls this world back, or forward, to `source`, reusing its memory. It keeps its own
    /// subscribers and sends each a `Replaced` event. No partition callback runs.
    ///
    /// If one of your `clone` methods panics, the world is sound but lacks its partitions, and
    /// perhaps its occupants.
    fn clone_from(&mut self, source: &Self) {
        // Set aside, so that a panic cannot leave old partitions on the new grids.
        let mut partitions = std::mem::take(&mut self.partitions);
        self.grids.clone_from(&source.grids);
        self.blockers.clone_from(&source.blockers);
        self.occupants.clone_from(&source.occupants);
        partitions.clone_from(&source.partitions);
        self.partitions = partitions;
    }
}

impl<O> fmt::Debug for VoxelWorld<O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("VoxelWorld")
            .field("grids", &self.grids().count())
            .field("occupants", &self.occupants().len())
            .field("partitions", &self.partitions)
            .finish_non_exhaustive()
    }
}
