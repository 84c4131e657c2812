//! The owner of the occupants. Each file adds one kind of operation to [`OccupantManager`].

mod independent_move;
mod movement;
mod occupancy;
mod persistence;
mod queries;
mod registration;
mod removal;
mod reorder;
mod transfer;
mod update_all;

use std::fmt;

use gridforge_core::internal::Channel;
use gridforge_core::{Subscription, WorldVoxelIndex};

pub use occupancy::ScanCell;
pub use persistence::{
    IndexedOccupant, ManagerPersistence, ManagerState, ManagerTesting, RegistrationState,
};
pub use registration::{Registration, Ticket};
pub use reorder::Reordering;
pub use transfer::{residents, transfer_occupants};

use crate::query::HitSource;
use crate::scratch::ScratchPool;
use crate::store::Store;
use crate::{GlobalId, Occupant, OccupantEvent};

/// Owns the occupants of one [`GridWorld`](gridforge_core::GridWorld) and keeps them indexed.
///
/// It hands out `&mut O` only inside an update, so the index cannot go stale. Calls that need the
/// grids borrow the world, which should be the same one each time.
///
/// When you remove a grid, call [`evict_grid`](Self::evict_grid) too. Until then its occupants are still owned,
/// but are nobody's hits or neighbours.
///
/// ```
/// # use gridforge_core::*;
/// # use gridforge_scan::*;
/// let mut grids = GridWorld::new();
/// grids.add_grid(GridConfiguration::new([0.0; 3], [32.0; 3]))?;
/// let mut birds = OccupantManager::new();
/// for id in 0..10 {
///     birds.register(&grids, Occupant::new(id, [id as f32, 5.0, 5.0]))?;
/// }
/// let refused = birds.update_all(&grids, |bird| bird.position.y += 1.0);
/// assert!(refused.is_empty());
/// assert_eq!(birds.scan_radius(&grids, [0.0, 6.0, 5.0], 3.0).count(), 4);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct OccupantManager<O = Occupant> {
    /// By ordinal, like the store's entries.
    pub(crate) values: Vec<O>,
    pub(crate) store: Store,
    pub(crate) scratch: ScratchPool,
    /// Scratch for bulk updates. It grows with the occupants, so that not even the first allocates.
    marks: Vec<update_all::Marks>,
    events: Events,
}

impl<O> OccupantManager<O> {
    /// A manager with no occupants.
    pub fn new() -> Self {
        Self {
            values: Vec::new(),
            store: Store::default(),
            scratch: ScratchPool::default(),
            marks: Vec::new(),
            events: Events::default(),
        }
    }

    /// The occupant with this id.
    #[inline]
    pub fn occupant(&self, id: impl Into<GlobalId>) -> Option<&O> {
        self.store.ordinal(id.into()).map(|ordinal| &self.values[ordinal])
    }

    /// All occupants. Their order changes only when one is registered or removed, or by
    /// [`sort_by_place`](Self::sort_by_place).
    #[inline]
    pub fn occupants(&self) -> impl ExactSizeIterator<Item = &O> + Clone {
        self.values.iter()
    }

    /// Starts a queue of the occupants entering and leaving any voxel.
    pub fn subscribe(&self) -> Subscription<OccupantEvent> {
        self.events.0.subscribe(None)
    }

    /// Starts a queue of the occupants entering and leaving one voxel.
    pub fn subscribe_at(&self, voxel: WorldVoxelIndex) -> Subscription<OccupantEvent> {
        self.events.0.subscribe(Some(voxel))
    }

    #[inline]
    pub(crate) fn hit_source(&self) -> HitSource<'_, O> {
        HitSource::new(&self.store, &self.values)
    }
}

#[derive(Debug, Default)]
struct Events(Channel<OccupantEvent>);

impl Events {
    #[inline]
    fn entered(&mut self, id: GlobalId, voxel: WorldVoxelIndex) {
        self.0.publish(Some(voxel), OccupantEvent::Entered { id, voxel });
    }

    #[inline]
    fn left(&mut self, id: GlobalId, voxel: WorldVoxelIndex) {
        self.0.publish(Some(voxel), OccupantEvent::Left { id, voxel });
    }
}

impl<O> Default for OccupantManager<O> {
    fn default() -> Self {
        Self::new()
    }
}

impl<O: Clone> Clone for OccupantManager<O> {
    /// A copy with no subscribers.
    fn clone(&self) -> Self {
        Self {
            values: self.values.clone(),
            store: self.store.clone(),
            marks: self.marks.clone(),
            ..Self::new()
        }
    }

    /// Reuses memory, keeps this manager's subscribers and sends them [`OccupantEvent::Replaced`].
    /// If an occupant's `clone` panics, this manager is left empty.
    fn clone_from(&mut self, source: &Self) {
        self.events.0.broadcast(OccupantEvent::Replaced);
        let mut values = std::mem::take(&mut self.values);
        let mut store = std::mem::take(&mut self.store);
        values.clone_from(&source.values);
        store.clone_from(&source.store);
        self.values = values;
        self.store = store;
    }
}

impl<O> fmt::Debug for OccupantManager<O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("OccupantManager")
            .field("occupants", &self.values.len())
            .finish_non_exhaustive()
    }
}
