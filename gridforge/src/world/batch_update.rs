use std::fmt;

use gridforge_scan::internal::BatchQuery;

use crate::{GlobalId, GroupId, Hit, NearbyHits, OccupantError, VoxelOccupant, VoxelWorld};

/// # A whole tick
impl<O> VoxelWorld<O> {
    /// Starts a pass that reads the others within `radius` of every occupant, and then updates that
    /// occupant with what was read.
    pub fn neighborhoods_mut(&mut self, radius: f32) -> NeighborhoodsMut<'_, O> {
        NeighborhoodsMut { world: self, query: BatchQuery::new(radius) }
    }
}

/// A pass that reads every occupant's [neighbourhood](crate::Neighborhoods), and then updates that
/// occupant with what was read: a whole tick in one call.
///
/// ```
/// # use gridforge::prelude::*;
/// # let mut world: VoxelWorld = VoxelWorld::new();
/// # world.add_grid(GridConfiguration::new([0.0; 3], [32.0; 3]))?;
/// for (id, x) in [(1, 10.0), (2, 11.0), (3, 20.0)] {
///     world.register(Occupant::new(id, [x, 5.0, 5.0]))?;
/// }
/// // Each bird steps away from the ten nearest, of those that it can see.
/// let refused = world.neighborhoods_mut(2.0).k_nearest(10).update(
///     |world, me, hits| {
///         let seen = hits.filter(|hit| world.trace().line_of_sight(me.position(), hit.position()));
///         seen.map(|hit| hit.offset()).sum::<Vec3>()
///     },
///     |bird, pull| bird.position -= pull,
/// );
/// assert!(refused.is_empty());
/// assert!(world.occupants().map(|bird| bird.position.x).eq([9.0, 12.0, 20.0]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use = "a query does nothing until it is given an ending"]
pub struct NeighborhoodsMut<'w, O> {
    world: &'w mut VoxelWorld<O>,
    query: BatchQuery,
}

impl<O> NeighborhoodsMut<'_, O> {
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

impl<O: VoxelOccupant> NeighborhoodsMut<'_, O> {
    /// Calls `read` for every occupant, and then `write` for every occupant with what `read`
    /// returned for it. Returns the refused moves.
    ///
    /// `read` gets the world, for further queries, and sees it as it was before the call. `write`
    /// runs as in [`update_all`](VoxelWorld::update_all). Room for the results is kept for the next
    /// call, so a warm one does not allocate.
    pub fn update<T: Send + 'static>(
        self,
        mut read: impl for<'r> FnMut(&'r VoxelWorld<O>, Hit<'r, O>, NearbyHits<'_, 'r, O>) -> T,
        write: impl FnMut(&mut O, T),
    ) -> Vec<(GlobalId, OccupantError)> {
        let world = &*self.world;
        let results =
            self.query.read(&world.occupants, &world.grids, |me, hits| read(world, me, hits));
        results.write(&mut self.world.occupants, &self.world.grids, write)
    }

    /// Like [`update`](Self::update), on rayon's threads, moves included. The outcome is that of
    /// `update`, for any number of threads.
    #[cfg(feature = "rayon")]
    pub fn par_update<T: Send + 'static>(
        self,
        read: impl for<'r> Fn(&'r VoxelWorld<O>, Hit<'r, O>, NearbyHits<'_, 'r, O>) -> T + Sync,
        write: impl Fn(&mut O, T) + Sync,
    ) -> Vec<(GlobalId, OccupantError)>
    where
        O: Send + Sync,
    {
        let world = &*self.world;
        let results =
            self.query.par_read(&world.occupants, &world.grids, |me, hits| read(world, me, hits));
        results.par_write(&mut self.world.occupants, &self.world.grids, write)
    }
}

impl<O> fmt::Debug for NeighborhoodsMut<'_, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("NeighborhoodsMut").finish_non_exhaustive()
    }
}
