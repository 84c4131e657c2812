//! The world of grids. Each file adds one kind of operation to [`GridWorld`].

mod closest;
mod directory;
mod edit;
mod locate;
mod neighbors;
mod state;

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::atomic::{AtomicU32, Ordering};

pub use directory::GridsTouching;
pub use state::{GridState, WorldState};

use crate::events::Channel;
use crate::grid::Extent;
use crate::space::WideBox;
use crate::{Aabb, Grid, GridConfiguration, GridError, GridEvent, GridId, Subscription};
use crate::{Voxel, WorldVoxelIndex};
use directory::Directory;

/// Starts high, to stay clear of the small numbers people give to `with_identity`.
static NEXT_IDENTITY: AtomicU32 = AtomicU32::new(0x9000_0000);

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
    slots: Vec<Option<Box<Grid>>>,
    /// The lowest is reused first, so the next handle follows from `slots` alone.
    free_slots: BinaryHeap<Reverse<u32>>,
    grids_added: u32,
    blockers_added: u64,
    directory: Directory,
    events: Channel<GridEvent>,
}

impl GridWorld {
    /// An empty world with an identity of its own, so that other worlds' handles find nothing in it.
    pub fn new() -> Self {
        Self::with_identity(NEXT_IDENTITY.fetch_add(1, Ordering::Relaxed))
    }

    /// An empty world that issues the same handles as any other with this identity, given the same
    /// calls. Identity affects nothing else.
    pub fn with_identity(identity: u32) -> Self {
        Self {
            identity,
            slots: Vec::new(),
            free_slots: BinaryHeap::new(),
            grids_added: 0,
            blockers_added: 0,
            directory: Directory::default(),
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
        let Some(removed) = slot.and_then(|slot| slot.take_if(|live| live.id == grid)) else {
            return false;
        };
        self.directory.remove(&removed);
        self.free_slots.push(Reverse(grid.slot));
        self.events.publish(None, GridEvent::GridRemoved { grid });
        true
    }

    /// The grid with this handle, unless it is stale.
    #[inline]
    pub fn grid(&self, grid: GridId) -> Option<&Grid> {
        self.slots.get(grid.slot())?.as_deref().filter(|live| live.id == grid)
    }

    /// All grids, in the order of their handles.
    pub fn grids(&self) -> impl Iterator<Item = &Grid> {
        self.slots.iter().filter_map(Option::as_deref)
    }

    /// The voxel with this handle, if it exists.
    #[inline]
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

    fn check_clear(&self, grid: &Grid) -> Result<(), GridError> {
        let mut near = self.grids_touching(grid.bounds());
        match near.find(|other| other.geometry().overlaps(grid.geometry())) {
            Some(other) => Err(GridError::Overlap { other: other.id }),
            None => Ok(()),
        }
    }
}

#[doc(hidden)]
impl GridWorld {
    /// Builds and checks the grid that `add_grid` would add, so that a layer can still refuse it.
    pub fn plan_grid(&self, config: GridConfiguration) -> Result<Grid, GridError> {
        let slot = self.free_slots.peek().map_or(self.slots.len() as u32, |slot| slot.0);
        let id = GridId { slot, serial: self.grids_added, world: self.identity };
        let extent = config.extent;
        let anchors = self.grids().filter_map(|other| match extent {
            Extent::Hexes { layout, .. } => other.geometry().hex()?.anchor_for(layout),
            Extent::Boxes { .. } => None,
        });
        let grid = Grid::new(id, config, anchors)?;
        self.check_clear(&grid)?;
        Ok(grid)
    }

    /// Adds the grid that `plan_grid` has just returned.
    pub fn commit_grid(&mut self, grid: Grid) -> GridId {
        let id = grid.id;
        if self.free_slots.pop().is_none() {
            self.slots.push(None);
        }
        self.grids_added = self.grids_added.wrapping_add(1);
        self.directory.insert(&grid);
        self.slots[id.slot()] = Some(Box::new(grid));
        self.events.publish(None, GridEvent::GridAdded { grid: id });
        id
    }

    /// The grids whose bounds share a point with `area`, once each.
    #[inline]
    pub fn grids_touching(&self, area: Aabb) -> GridsTouching<'_> {
        self.directory.touching(&self.slots, area.into())
    }

    /// Calls `f` with the handles of `grids_touching`, in the same order, and perhaps a few close by.
    #[inline(always)]
    pub fn each_grid_touching<'w>(&'w self, area: &WideBox, f: impl FnMut(&'w GridId)) {
        self.directory.each_touching(area, f);
    }

    /// The box around all grids.
    #[inline]
    pub fn hull(&self) -> Option<Aabb> {
        self.directory.hull()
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
        self.slots.clone_from(&source.slots);
        self.free_slots.clone_from(&source.free_slots);
        self.grids_added = source.grids_added;
        self.blockers_added = source.blockers_added;
        self.directory.clone_from(&source.directory);
        self.events.broadcast(GridEvent::Replaced);
    }
}
