use std::fmt;

use gridforge_core::GridWorld;

use super::NearbyHits;
use super::sweep::Sweep;
use crate::kernel::Crowd;
use crate::{GroupId, Hit, OccupantManager};

/// A pass over every occupant and the others within a radius of it.
///
/// Each neighbourhood is exactly what `scan_radius(me.position(), radius).except(me.id())` finds,
/// at a fraction of the cost. The order of calls and hits is unspecified but reproducible.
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
/// // Work out a push for each bird, then apply them in the same order.
/// let pushes = birds.neighborhoods(&grids, 2.0).map(|_me, hits| -hits.map(|hit| hit.offset()).sum::<Vec3>());
/// let mut pushes = pushes.into_iter();
/// birds.update_all(&grids, |bird| bird.position += pushes.next().unwrap());
/// assert!(birds.occupants().map(|bird| bird.position.x).eq([9.0, 12.0, 20.0]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use = "a query does nothing until it is given an ending"]
pub struct Neighborhoods<'w, O> {
    sweep: Sweep<'w>,
    values: &'w [O],
}

impl<'w, O> Neighborhoods<'w, O> {
    pub(crate) fn new(manager: &'w OccupantManager<O>, world: &'w GridWorld, radius: f32) -> Self {
        Self { sweep: Sweep::new(&manager.store, world, radius), values: &manager.values }
    }

    /// Keeps only neighbours in any of `groups`. Every occupant is still visited.
    pub fn groups(mut self, groups: impl IntoIterator<Item = GroupId>) -> Self {
        self.sweep.others = self.sweep.others.narrowed(groups);
        self
    }

    /// Calls `f` with each occupant and its neighbours.
    #[inline]
    pub fn for_each(self, f: impl FnMut(Hit<'w, O>, NearbyHits<'_, 'w, O>)) {
        let _span = tracing::trace_span!("neighborhoods").entered();
        self.sweep.visit(&self.sweep.rows(), self.values, f);
    }

    /// Collects what `f` returns for each occupant, in the order of `occupants()`.
    #[inline]
    pub fn map<T>(self, mut f: impl FnMut(Hit<'w, O>, NearbyHits<'_, 'w, O>) -> T) -> Vec<T> {
        let mut results: Vec<_> = self.values.iter().map(|_| None).collect();
        Self { ..self }.for_each(|me, hits| results[me.slot()] = Some(f(me, hits)));
        self.complete(results, f)
    }

    /// Like [`map`](Self::map), on rayon's threads. The result is the same for any number of them.
    #[cfg(feature = "rayon")]
    pub fn par_map<T: Send>(
        self,
        f: impl Fn(Hit<'w, O>, NearbyHits<'_, 'w, O>) -> T + Sync,
    ) -> Vec<T>
    where
        O: Sync,
    {
        use rayon::prelude::*;

        use crate::store::Row;

        let _span = tracing::trace_span!("neighborhoods").entered();
        let rows = self.sweep.rows();
        let share = rows.len().div_ceil(16 * rayon::current_num_threads()).max(1);
        // Each thread lists its own results. Writing them straight to their places would send
        // nearly every cache line back and forth between the cores.
        let list = |rows: &[&'w Row]| {
            let room = rows.iter().map(|row| row.len()).sum();
            let mut list: Vec<_> = (0..room).map(|_| None).collect();
            let mut places = list.iter_mut();
            self.sweep.visit(rows, self.values, |me, hits| {
                // Not `push`, whose call to grow would force the sums in `f` out of registers.
                let place = places.next().expect("each subject has a lane");
                *place = Some((me.slot() as u32, f(me, hits)));
            });
            list
        };
        let lists: Vec<_> = rows.par_chunks(share).map(list).collect();
        let mut results: Vec<_> = self.values.iter().map(|_| None).collect();
        lists
            .into_iter()
            .flatten()
            .flatten()
            .for_each(|(slot, result)| results[slot as usize] = Some(result));
        self.complete(results, f)
    }

    /// Occupants of a grid that was removed but never evicted are in no live row. They get their
    /// result here, as having no neighbours.
    fn complete<T>(
        &self,
        results: Vec<Option<T>>,
        mut f: impl FnMut(Hit<'w, O>, NearbyHits<'_, 'w, O>) -> T,
    ) -> Vec<T> {
        let mut alone = |slot| {
            let (lane, values) = (self.sweep.store.home_lane(slot), self.values);
            let origin = lane.position();
            f(Hit::new(lane, origin, values), NearbyHits::new(&Crowd::default(), &[], values))
        };
        results
            .into_iter()
            .enumerate()
            .map(|(slot, result)| result.unwrap_or_else(|| alone(slot)))
            .collect()
    }
}

impl<O> fmt::Debug for Neighborhoods<'_, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Neighborhoods").field(&self.sweep).finish()
    }
}
