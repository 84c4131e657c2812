//! Reading each occupant's neighbourhood, and then writing to that occupant.

use std::fmt;

use gridforge_core::GridWorld;

use super::{BatchQuery, Results};
use crate::{GlobalId, GroupId, Hit, NearbyHits, OccupantError, OccupantManager, VoxelOccupant};

/// A pass that reads every occupant's [neighbourhood](crate::Neighborhoods), and then updates that
/// occupant with what was read: a whole tick in one call.
///
/// ```
/// # use gridforge_core::*;
/// # use gridforge_scan::*;
/// # let mut grids = GridWorld::new();
/// # grids.add_grid(GridConfiguration::new([0.0; 3], [32.0; 3]))?;
/// # let mut birds = OccupantManager::new();
/// for (id, x) in [(1, 10.0), (2, 11.0), (3, 20.0)] {
///     birds.register(&grids, Occupant::new(id, [x, 5.0, 5.0]))?;
/// }
/// birds.neighborhoods_mut(&grids, 2.0).update(
///     |_birds, _me, hits| hits.map(|hit| hit.offset()).sum::<Vec3>(),
///     |bird, pull| bird.position -= pull,
/// );
/// assert!(birds.occupants().map(|bird| bird.position.x).eq([9.0, 12.0, 20.0]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use = "a query does nothing until it is given an ending"]
pub struct ManagerNeighborhoodsMut<'w, O> {
    manager: &'w mut OccupantManager<O>,
    world: &'w GridWorld,
    query: BatchQuery,
}

impl<'w, O> ManagerNeighborhoodsMut<'w, O> {
    pub(crate) fn new(
        manager: &'w mut OccupantManager<O>,
        world: &'w GridWorld,
        query: BatchQuery,
    ) -> Self {
        Self { manager, world, query }
    }

    /// Makes the radius a gap between bodies, as in [`Neighborhoods::touching`](crate::Neighborhoods::touching).
    pub fn touching(self) -> Self {
        Self { query: self.query.touching(), ..self }
    }

    /// Keeps only neighbours in any of `groups`. Every occupant is still updated.
    pub fn groups(self, groups: impl IntoIterator<Item = GroupId>) -> Self {
        Self { query: self.query.groups(groups), ..self }
    }

    /// Keeps only the `k` nearest neighbours, as in [`Neighborhoods::k_nearest`](crate::Neighborhoods::k_nearest).
    pub fn k_nearest(self, k: usize) -> Self {
        Self { query: self.query.k_nearest(k), ..self }
    }
}

impl<O: VoxelOccupant> ManagerNeighborhoodsMut<'_, O> {
    /// Calls `read` for every occupant, and then `write` for every occupant with what `read`
    /// returned for it. Returns the refused moves.
    ///
    /// `read` gets the manager, for further queries, and sees it as it was before the call. `write`
    /// runs as in [`update_all`](OccupantManager::update_all). Room for the results is kept for the
    /// next call, so a warm one does not allocate.
    pub fn update<T: Send + 'static>(
        self,
        mut read: impl for<'r> FnMut(&'r OccupantManager<O>, Hit<'r, O>, NearbyHits<'_, 'r, O>) -> T,
        write: impl FnMut(&mut O, T),
    ) -> Vec<(GlobalId, OccupantError)> {
        let manager = &*self.manager;
        let results = self.query.read(manager, self.world, |me, hits| read(manager, me, hits));
        results.write(self.manager, self.world, write)
    }

    /// Like [`update`](Self::update), on rayon's threads, moves included. The outcome is that of
    /// `update`, for any number of threads.
    #[cfg(feature = "rayon")]
    pub fn par_update<T: Send + 'static>(
        self,
        read: impl for<'r> Fn(&'r OccupantManager<O>, Hit<'r, O>, NearbyHits<'_, 'r, O>) -> T + Sync,
        write: impl Fn(&mut O, T) + Sync,
    ) -> Vec<(GlobalId, OccupantError)>
    where
        O: Send + Sync,
    {
        let manager = &*self.manager;
        let results = self.query.par_read(manager, self.world, |me, hits| read(manager, me, hits));
        results.par_write(self.manager, self.world, write)
    }
}

impl<O> fmt::Debug for ManagerNeighborhoodsMut<'_, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ManagerNeighborhoodsMut")
            .field("radius", &self.query.radius)
            .finish_non_exhaustive()
    }
}

/// The read phase of [`ManagerNeighborhoodsMut::update`]. It is separate so that a type that owns
/// the manager can pass itself to `f`.
impl BatchQuery {
    /// Collects what `f` returns for each occupant.
    pub fn read<'w, O, T: Send + 'static>(
        self,
        manager: &'w OccupantManager<O>,
        world: &'w GridWorld,
        f: impl FnMut(Hit<'w, O>, NearbyHits<'_, 'w, O>) -> T,
    ) -> Box<Results<T>> {
        let mut results = manager.scratch.take::<Results<T>>();
        results.fill(&self.neighborhoods(manager, world), f);
        results
    }

    /// The same on rayon's threads.
    #[cfg(feature = "rayon")]
    pub fn par_read<'w, O: Sync, T: Send + 'static>(
        self,
        manager: &'w OccupantManager<O>,
        world: &'w GridWorld,
        f: impl Fn(Hit<'w, O>, NearbyHits<'_, 'w, O>) -> T + Sync,
    ) -> Box<Results<T>> {
        let mut results = manager.scratch.take::<Results<T>>();
        results.par_fill(&self.neighborhoods(manager, world), f);
        results
    }
}

const HAS_RESULT: &str = "each occupant has a result";

/// The write phase. No occupant may have been registered or removed since the read phase.
impl<T: Send + 'static> Results<T> {
    /// Updates each occupant with its result.
    pub fn write<O: VoxelOccupant>(
        mut self: Box<Self>,
        manager: &mut OccupantManager<O>,
        world: &GridWorld,
        mut f: impl FnMut(&mut O, T),
    ) -> Vec<(GlobalId, OccupantError)> {
        let values = &mut self.values[..];
        let refused =
            manager.update_each(world, |nth, it| f(it, values[nth].take().expect(HAS_RESULT)));
        manager.scratch.put_back(self);
        refused
    }

    /// The same on rayon's threads.
    #[cfg(feature = "rayon")]
    pub fn par_write<O: VoxelOccupant + Send>(
        mut self: Box<Self>,
        manager: &mut OccupantManager<O>,
        world: &GridWorld,
        f: impl Fn(&mut O, T) + Sync,
    ) -> Vec<(GlobalId, OccupantError)> {
        let edit = |it: &mut O, value: &mut Option<T>| f(it, value.take().expect(HAS_RESULT));
        let refused = manager.par_update_each(world, &mut self.values, edit);
        manager.scratch.put_back(self);
        refused
    }
}
