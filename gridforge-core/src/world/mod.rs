//! The world of grids. Each file adds one kind of operation to [`GridWorld`].

mod change_log;
mod closest;
mod cross_lattice;
mod directory;
mod edit;
mod edit_steps;
mod identity;
mod locate;
mod neighbor_bits;
mod neighbors;
mod removal_epoch;
mod restore_budget;
mod seams;
mod snapshot;
mod wrapping;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::Vec3;
use hashbrown::HashMap;

pub use change_log::TerrainDigest;
pub use closest::Closest;
pub use edit_steps::GridEditing;
pub use locate::GridLookup;
pub use neighbor_bits::steps;
pub use removal_epoch::RemovalEpoch;
pub use restore_budget::{RestoreBudget, RestoreError};
pub(crate) use seams::Seams;
pub use seams::is_clear_around;
pub use snapshot::{GridState, SavedObstacles, WorldPersistence, WorldState};
pub use wrapping::GridWrapping;

use crate::events::Channel;
use crate::grid::{GridIdParts, GridIndexing};
use crate::space::Lattice;
use crate::wrap::Periods;
use crate::{Grid, GridConfiguration, GridError, GridEvent, GridId, Subscription};
use crate::{Voxel, WorldVoxelIndex};
use change_log::ChangeLog;
use directory::Directory;

/// A set of grids that may touch but never overlap, with their obstacles.
///
/// ```
/// # use gridforge_core::*;
/// let mut world = GridWorld::new();
/// let id = world.add_grid(GridConfiguration::new([0.0; 3], [16.0; 3]))?;
/// let voxel = world.locate([3.5, 0.0, 2.0]).unwrap();
/// assert_eq!(voxel, WorldVoxelIndex::new(id, VoxelIndex::new(3, 0, 2)));
///
/// world.remove_grid(id);
/// assert!(world.voxel(voxel).is_none());
/// # Ok::<(), GridError>(())
/// ```
#[derive(Debug)]
pub struct GridWorld {
    identity: u32,
    epoch: RemovalEpoch,
    slots: Vec<Option<Box<Grid>>>,
    /// The lowest is reused first, so the next handle follows from `slots` alone.
    free_slots: BinaryHeap<Reverse<u32>>,
    grids_added: u32,
    /// How many obstacle tokens have been [reserved](GridEditing::reserve_token).
    tokens_reserved: u64,
    periods: Option<Periods>,
    directory: Directory,
    /// How many grids each lattice has.
    lattices: HashMap<Lattice, u32>,
    /// The size of the smallest box voxels: the unit of a `VoxelPlace` that has no size.
    smallest_boxes: Option<Vec3>,
    /// How many pairs of grids on different lattices may touch.
    lattice_seams: u64,
    change_log: ChangeLog,
    events: Channel<GridEvent>,
}

impl GridWorld {
    /// An empty world with an identity of its own, so that other worlds' handles find nothing in it.
    pub fn new() -> Self {
        Self::with_identity(identity::issue())
    }

    /// An empty world that issues the same handles as any other with this identity, given the same
    /// calls. Identity affects nothing else.
    pub fn with_identity(identity: u32) -> Self {
        Self {
            identity,
            epoch: RemovalEpoch::new(),
            slots: Vec::new(),
            free_slots: BinaryHeap::new(),
            grids_added: 0,
            tokens_reserved: 0,
            periods: None,
            directory: Directory::default(),
            lattices: HashMap::new(),
            smallest_boxes: None,
            lattice_seams: 0,
            change_log: ChangeLog::default(),
            events: Channel::default(),
        }
    }

    /// The identity that this world's handles carry.
    #[inline]
    pub fn identity(&self) -> u32 {
        self.identity
    }

    /// Adds a grid.
    ///
    /// # Errors
    ///
    /// If a setting is unusable, the grid is beyond a limit, or it overlaps another.
    pub fn add_grid(&mut self, config: GridConfiguration) -> Result<GridId, GridError> {
        let grid = self.plan_grid(config)?;
        Ok(self.commit_grid(grid))
    }

    /// Removes a grid with its obstacles, and returns whether it was there.
    pub fn remove_grid(&mut self, grid: GridId) -> bool {
        let slot = self.slots.get_mut(grid.slot());
        let Some(mut removed) = slot.and_then(|slot| slot.take_if(|live| live.id == grid)) else {
            return false;
        };
        self.epoch = RemovalEpoch::new();
        self.directory.remove(&removed);
        self.count_seams(&mut removed, -1);
        self.change_log.note_removed(&removed);
        self.count_lattice(&removed, -1);
        self.free_slots.push(Reverse(grid.slot));
        self.events.publish(None, GridEvent::GridRemoved { grid });
        true
    }

    /// The grid with this handle, unless it is stale.
    #[inline]
    pub fn grid(&self, grid: GridId) -> Option<&Grid> {
        self.slots.get(grid.slot())?.as_deref().filter(|live| live.id.is_same_in_slot(&grid))
    }

    /// All grids, in the order of their handles.
    pub fn grids(&self) -> impl Iterator<Item = &Grid> {
        self.slots.iter().filter_map(Option::as_deref)
    }

    /// The voxel with this handle, if it exists.
    #[inline(always)]
    pub fn voxel(&self, voxel: WorldVoxelIndex) -> Option<Voxel<'_>> {
        self.grid(voxel.grid())?.voxel(voxel.index())
    }

    /// Starts a queue of the changes to grids, voxels and obstacles.
    pub fn subscribe(&self) -> Subscription<GridEvent> {
        self.events.subscribe(None)
    }

    fn grid_mut(&mut self, grid: GridId) -> Option<&mut Grid> {
        self.slots.get_mut(grid.slot())?.as_deref_mut().filter(|live| live.id == grid)
    }

    /// Puts a grid into its slot, which is empty.
    fn insert_grid(&mut self, mut grid: Grid) {
        self.count_seams(&mut grid, 1);
        self.change_log.note_added(&grid);
        self.count_lattice(&grid, 1);
        self.directory.insert(&grid);
        let slot = grid.id.slot();
        self.slots[slot] = Some(Box::new(grid));
    }

    /// Updates the count of grids on a lattice. `change` is 1 for an added grid and -1 for a
    /// removed one.
    fn count_lattice(&mut self, grid: &Grid, change: i32) {
        let lattice = grid.geometry().lattice();
        let count = self.lattices.entry(*lattice).or_default();
        *count = count.wrapping_add_signed(change);
        if *count == 0 {
            self.lattices.remove(lattice);
        } else if *count > 1 {
            return;
        }
        let sizes = self.lattices.keys().filter(|it| it.hex().is_none()).map(Lattice::size);
        // Break ties by side, so that the hash map's order cannot matter. Positive floats sort as
        // their bits do.
        self.smallest_boxes = sizes
            .min_by_key(|size| [size.element_product(), size.x, size.y, size.z].map(f32::to_bits));
    }

    fn check_no_overlap(&self, grid: &Grid) -> Result<(), GridError> {
        let mut near = self.grids_touching(grid.bounds());
        match near.find(|other| other.geometry().overlaps(grid.geometry())) {
            Some(other) => Err(GridError::Overlap { other: other.id }),
            None => Ok(()),
        }
    }
}

impl Default for GridWorld {
    fn default() -> Self {
        Self::new()
    }
}

impl Clone for GridWorld {
    /// A copy with the same identity and no subscribers.
    fn clone(&self) -> Self {
        let mut copy = Self::with_identity(self.identity);
        copy.clone_from(self);
        copy
    }

    /// Reuses memory, keeps this world's subscribers and sends them [`GridEvent::Replaced`].
    fn clone_from(&mut self, source: &Self) {
        self.identity = source.identity;
        self.epoch = RemovalEpoch::new();
        self.slots.clone_from(&source.slots);
        self.free_slots.clone_from(&source.free_slots);
        self.grids_added = source.grids_added;
        self.tokens_reserved = source.tokens_reserved;
        self.periods = source.periods;
        self.directory.clone_from(&source.directory);
        self.lattices.clone_from(&source.lattices);
        self.smallest_boxes = source.smallest_boxes;
        self.lattice_seams = source.lattice_seams;
        self.change_log.restart_from(&source.change_log);
        self.events.broadcast(GridEvent::Replaced);
    }
}
