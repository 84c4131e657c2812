use std::fmt;

use gridforge_core::GridWorld;

use super::sweep::Sweep;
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
    sweep: Sweep<'w>,
    values: &'w [O],
}

impl<'w, O> Pairs<'w, O> {
    pub(crate) fn new(manager: &'w OccupantManager<O>, world: &'w GridWorld, radius: f32) -> Self {
        Self { sweep: Sweep::new(&manager.store, world, radius), values: &manager.values }
    }

    /// Keeps the pairs in which both are in any of `groups`.
    pub fn groups(self, groups: impl IntoIterator<Item = GroupId>) -> Self {
        let groups: Vec<_> = groups.into_iter().collect();
        self.between(groups.iter().copied(), groups.iter().copied())
    }

    /// Keeps the pairs with one in any of `first` and the other in any of `second`, and gives them
    /// in that order.
    pub fn between(
        mut self,
        first: impl IntoIterator<Item = GroupId>,
        second: impl IntoIterator<Item = GroupId>,
    ) -> Self {
        self.sweep.subjects = self.sweep.subjects.narrowed(first);
        self.sweep.others = self.sweep.others.narrowed(second);
        self
    }

    /// Calls `f` with each pair. Each hit's offset is from the other.
    #[inline]
    pub fn for_each(mut self, mut f: impl FnMut(Hit<'w, O>, Hit<'w, O>)) {
        let _span = tracing::trace_span!("pairs").entered();
        let (first, second) = (self.sweep.subjects, self.sweep.others);
        self.sweep.is_one_way = first == second;
        let is_one_way = self.sweep.is_one_way;
        self.sweep.visit(&self.sweep.rows(), self.values, |a, hits| {
            // Two who fit either side find each other, and only the lower id reports it.
            let is_mutual = !is_one_way && second.contains(a.group());
            let mut report = |b: Hit<'w, O>| f(a.seen_from(b.position()), b);
            if is_mutual {
                hits.filter(|b| !first.contains(b.group()) || a.id() < b.id())
                    .for_each(&mut report);
            } else {
                hits.for_each(report);
            }
        });
    }
}

impl<O> fmt::Debug for Pairs<'_, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Pairs").field(&self.sweep).finish()
    }
}
