use std::convert::Infallible;
use std::fmt;
use std::ops::ControlFlow;

use gridforge_core::GridWorld;

use super::BatchQuery;
use super::pass::Pass;
use super::query::Selection;
use crate::query::{GroupSet, HitSource};
use crate::{GroupId, Hit, OccupantManager};

/// A pass over every two occupants within a radius of each other, each unordered pair once.
///
/// The order of the pairs, and within a pair, is unspecified but reproducible.
///
/// ```
/// # use gridforge_core::*;
/// # use gridforge_scan::*;
/// # let mut grids = GridWorld::new();
/// # grids.add_grid(GridConfiguration::new([0.0; 3], [32.0; 3]))?;
/// # let mut things = OccupantManager::new();
/// const SHIP: GroupId = 0;
/// const MINE: GroupId = 1;
/// for (id, group) in [(1, SHIP), (2, SHIP), (3, MINE)] {
///     things.register(&grids, Occupant::new(id, [id as f32, 0.0, 0.0]).with_group(group))?;
/// }
/// let mut sunk = Vec::new();
/// things.pairs(&grids, 1.0).between([SHIP], [MINE]).for_each(|ship, _mine| sunk.push(ship.id().get()));
/// assert_eq!(sunk, [2]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use = "a query does nothing until it is given an ending"]
pub struct Pairs<'w, O> {
    pass: Pass<'w>,
    source: HitSource<'w, O>,
}

impl<'w, O> Pairs<'w, O> {
    pub(crate) fn new(
        manager: &'w OccupantManager<O>,
        world: &'w GridWorld,
        query: BatchQuery,
    ) -> Self {
        Self { pass: Pass::new(manager, world, query), source: manager.hit_source() }
    }

    /// Makes the radius a gap between [bodies](crate::Body): two with radii `a` and `b` are a pair when
    /// their positions are at most `(a + b) + gap` apart.
    ///
    /// ```
    /// # use gridforge_core::*;
    /// # use gridforge_scan::*;
    /// # let mut grids = GridWorld::new();
    /// # let mut balls = OccupantManager::new();
    /// # grids.add_grid(GridConfiguration::new([0.0; 3], [32.0; 3]))?;
    /// for (id, x, radius) in [(1, 2.0, 0.5), (2, 4.0, 0.5), (3, 9.0, 5.0)] {
    ///     balls.register_with(&grids, Occupant::new(id, [x, 0.0, 0.0]), Body::ball(radius))?;
    /// }
    /// let mut overlaps = Vec::new();
    /// balls.pairs(&grids, 0.0).touching().for_each(|a, b| {
    ///     overlaps.push(a.radius() + b.radius() - a.offset().length());
    /// });
    /// assert_eq!(overlaps, [0.5]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn touching(mut self) -> Self {
        self.pass.query = self.pass.query.touching();
        self
    }

    /// Keeps the pairs in which both are in any of `groups`.
    pub fn groups(self, groups: impl IntoIterator<Item = GroupId>) -> Self {
        let groups = GroupSet::ALL.narrowed(groups);
        self.between(groups.iter(), groups.iter())
    }

    /// Keeps the pairs with one in any of `first` and the other in any of `second`, and gives them
    /// in that order. Which side is the larger makes no difference to the cost.
    pub fn between(
        mut self,
        first: impl IntoIterator<Item = GroupId>,
        second: impl IntoIterator<Item = GroupId>,
    ) -> Self {
        let query = &mut self.pass.query;
        query.subjects = query.subjects.narrowed(first);
        query.others = query.others.narrowed(second);
        self
    }

    /// Calls `f` with each pair. Each hit's offset is from the other. It does not allocate once warm.
    #[inline]
    pub fn for_each(self, mut f: impl FnMut(Hit<'w, O>, Hit<'w, O>)) {
        let ControlFlow::Continue(()) = self.try_for_each(|a, b| {
            f(a, b);
            ControlFlow::<Infallible>::Continue(())
        });
    }

    /// Like [`for_each`](Self::for_each), but stops when `f` breaks, and returns that.
    ///
    /// ```
    /// # use gridforge_core::*;
    /// # use gridforge_scan::*;
    /// # let mut grids = GridWorld::new();
    /// # grids.add_grid(GridConfiguration::new([0.0; 3], [32.0; 3]))?;
    /// # let mut cars = OccupantManager::new();
    /// use std::ops::ControlFlow;
    ///
    /// for (id, x) in [(1, 10.0), (2, 11.0), (3, 20.0)] {
    ///     cars.register(&grids, Occupant::new(id, [x, 0.0, 0.0]))?;
    /// }
    /// let crash = cars.pairs(&grids, 2.0).try_for_each(|a, b| ControlFlow::Break(a.id().max(b.id())));
    /// assert_eq!(crash.break_value(), Some(2.into()));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn try_for_each<B>(
        mut self,
        f: impl FnMut(Hit<'w, O>, Hit<'w, O>) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let _span = tracing::trace_span!("pairs").entered();
        let is_reversed = self.choose_sides();
        self.pass.visit_pairs(self.pass.patches(), self.source, is_reversed, f)
    }

    /// Calls `f` with each pair on rayon's threads, and collects what it returns in the order of
    /// [`for_each`](Self::for_each). The result is the same for any number of threads.
    ///
    /// ```
    /// # use gridforge_core::*;
    /// # use gridforge_scan::*;
    /// # let mut grids = GridWorld::new();
    /// # grids.add_grid(GridConfiguration::new([0.0; 3], [32.0; 3]))?;
    /// # let mut people = OccupantManager::new();
    /// for (id, is_ill) in [(1, true), (2, false), (3, false)] {
    ///     people.register(&grids, Occupant::new(id, [id as f32, 0.0, 0.0]).with_data(is_ill))?;
    /// }
    /// let exposures = people.pairs(&grids, 1.0).par_filter_map(|a, b| {
    ///     (a.occupant().data != b.occupant().data).then(|| [a.id(), b.id()])
    /// });
    /// assert_eq!(exposures.len(), 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[cfg(feature = "rayon")]
    pub fn par_filter_map<T: Send>(
        mut self,
        f: impl Fn(Hit<'w, O>, Hit<'w, O>) -> Option<T> + Sync,
    ) -> Vec<T>
    where
        O: Sync,
    {
        use rayon::prelude::*;

        let _span = tracing::trace_span!("pairs").entered();
        let is_reversed = self.choose_sides();
        let collect = |patches: &[crate::rows::Patch]| {
            let mut results = Vec::new();
            let ControlFlow::Continue(()) =
                self.pass.visit_pairs(patches.iter().cloned(), self.source, is_reversed, |a, b| {
                    results.extend(f(a, b));
                    ControlFlow::<Infallible>::Continue(())
                });
            results
        };
        self.pass.par_patches(|shares| shares.flat_map_iter(collect).collect())
    }

    /// Makes the smaller side the one that looks for the other, and returns whether that is the second.
    fn choose_sides(&mut self) -> bool {
        let store = self.pass.store;
        let query = &mut self.pass.query;
        if query.subjects == query.others {
            query.selection = Selection::Ahead;
            return false;
        }
        let is_reversed =
            store.count_of(query.others.iter()) < store.count_of(query.subjects.iter());
        if is_reversed {
            std::mem::swap(&mut query.subjects, &mut query.others);
        }
        is_reversed
    }
}

impl<O> fmt::Debug for Pairs<'_, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pairs").field("radius", &self.pass.query.radius).finish_non_exhaustive()
    }
}
