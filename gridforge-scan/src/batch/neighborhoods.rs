use std::fmt;

use gridforge_core::GridWorld;

use super::NearbyHits;
use super::sweep::{Scratch, Sweep};
use crate::{GroupId, Hit, OccupantManager};

/// A pass over every occupant and the others within a radius of it.
///
/// Each neighbourhood is exactly what `scan_radius(me.position(), radius).except(me.id())` finds,
/// at a fraction of the cost. The order of calls and hits is unspecified but reproducible.
///
/// ```
/// # use gridforge_core::*;
/// # use gridforge_scan::*;
/// # let mut world = GridWorld::new();
/// # world.add_grid(GridConfiguration::new([0.0; 3], [32.0; 3]))?;
/// # let mut birds = OccupantManager::new();
/// for (id, x) in [(1, 10.0), (2, 11.0), (3, 20.0)] {
///     birds.register(&world, Occupant::new(id, [x, 5.0, 5.0]))?;
/// }
/// // Work out a push for each bird, then apply them in the same order.
/// let pushes = birds.neighborhoods(&world, 2.0).map(|_me, hits| -hits.map(|hit| hit.offset()).sum::<Vec3>());
/// let mut pushes = pushes.into_iter();
/// birds.update_all(&world, |bird| bird.position += pushes.next().unwrap());
/// assert!(birds.occupants().map(|bird| bird.position.x).eq([9.0, 12.0, 20.0]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use = "a query does nothing until it is given an ending"]
pub struct Neighborhoods<'w, O>(Sweep<'w, O>);

impl<'w, O> Neighborhoods<'w, O> {
    pub(crate) fn new(manager: &'w OccupantManager<O>, world: &'w GridWorld, radius: f32) -> Self {
        Self(Sweep::new(manager, world, radius))
    }

    /// Keeps only neighbours in any of `groups`. Every occupant is still visited.
    pub fn groups(mut self, groups: impl IntoIterator<Item = GroupId>) -> Self {
        self.0.others = self.0.others.narrowed(groups);
        self
    }

    /// Calls `f` with each occupant and its neighbours.
    pub fn for_each(self, mut f: impl FnMut(Hit<'w, O>, NearbyHits<'_, 'w, O>)) {
        let _span = tracing::trace_span!("neighborhoods").entered();
        let mut scratch = Scratch::default();
        self.0.rows().for_each(|row| self.0.row(row, &mut scratch, &mut f));
    }

    /// Collects what `f` returns for each occupant, in the order of `occupants()`.
    pub fn map<T>(self, mut f: impl FnMut(Hit<'w, O>, NearbyHits<'_, 'w, O>) -> T) -> Vec<T> {
        let _span = tracing::trace_span!("neighborhoods").entered();
        let (mut results, mut scratch) = (self.blanks(), Scratch::default());
        for row in self.0.rows() {
            self.0.row(row, &mut scratch, &mut |me, hits| results[me.slot()] = Some(f(me, hits)));
        }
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

        let _span = tracing::trace_span!("neighborhoods").entered();
        let rows: Vec<_> = self.0.rows().collect();
        let parts: Vec<_> = rows
            .par_iter()
            .map_init(Scratch::default, |scratch, row| {
                let mut part = Vec::with_capacity(row.len());
                self.0
                    .row(row, scratch, &mut |me, hits| part.push((me.slot() as u32, f(me, hits))));
                part
            })
            .collect();
        let mut results = self.blanks();
        parts
            .into_iter()
            .flatten()
            .for_each(|(slot, result)| results[slot as usize] = Some(result));
        self.complete(results, f)
    }

    fn blanks<T>(&self) -> Vec<Option<T>> {
        std::iter::repeat_with(|| None).take(self.0.manager.values.len()).collect()
    }

    /// Occupants of a grid that was removed but never evicted are in no live row, and get their
    /// result here.
    fn complete<T>(
        &self,
        results: Vec<Option<T>>,
        mut f: impl FnMut(Hit<'w, O>, NearbyHits<'_, 'w, O>) -> T,
    ) -> Vec<T> {
        let results = results.into_iter().enumerate();
        results
            .map(|(slot, result)| result.unwrap_or_else(|| self.0.visit_alone(slot, &mut f)))
            .collect()
    }
}

impl<O> fmt::Debug for Neighborhoods<'_, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Neighborhoods").field(&self.0).finish()
    }
}
