use std::fmt;

use gridforge_core::GridWorld;

use super::sweep::{Scratch, Sweep};
use crate::{GroupId, Hit, OccupantManager};

/// A pass over every two occupants within a radius of each other, each unordered pair once.
///
/// The order of the pairs, and within a pair, is unspecified but reproducible.
///
/// ```
/// # use gridforge_core::*;
/// # use gridforge_scan::*;
/// # let mut world = GridWorld::new();
/// # world.add_grid(GridConfiguration::new([0.0; 3], [32.0; 3]))?;
/// # let mut things = OccupantManager::new();
/// const SHIP: GroupId = 0;
/// const MINE: GroupId = 1;
/// for (id, group) in [(1, SHIP), (2, SHIP), (3, MINE)] {
///     things.register(&world, Occupant::new(id, [id as f32, 0.0, 0.0]).with_group(group))?;
/// }
/// let mut sunk = Vec::new();
/// things.pairs(&world, 1.0).between([SHIP], [MINE]).for_each(|ship, _mine| sunk.push(ship.id().get()));
/// assert_eq!(sunk, [2]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use = "a query does nothing until it is given an ending"]
pub struct Pairs<'w, O>(Sweep<'w, O>);

impl<'w, O> Pairs<'w, O> {
    pub(crate) fn new(manager: &'w OccupantManager<O>, world: &'w GridWorld, radius: f32) -> Self {
        Self(Sweep::new(manager, world, radius))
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
        self.0.subjects = self.0.subjects.narrowed(first);
        self.0.others = self.0.others.narrowed(second);
        self
    }

    /// Calls `f` with each pair. Each hit's offset is from the other.
    pub fn for_each(mut self, mut f: impl FnMut(Hit<'w, O>, Hit<'w, O>)) {
        let _span = tracing::trace_span!("pairs").entered();
        let (first, second) = (self.0.subjects, self.0.others);
        self.0.is_one_way = first == second;
        let mut scratch = Scratch::default();
        for row in self.0.rows() {
            self.0.row(row, &mut scratch, &mut |a, hits| {
                // Two who fit either side find each other, and only the lower id reports it.
                if first != second && second.contains(a.group()) {
                    let is_ours = |b: &Hit<O>| !first.contains(b.group()) || a.id() < b.id();
                    hits.filter(is_ours).for_each(|b| f(a.seen_from(b.position()), b));
                } else {
                    hits.for_each(|b| f(a.seen_from(b.position()), b));
                }
            });
        }
    }
}

impl<O> fmt::Debug for Pairs<'_, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Pairs").field(&self.0).finish()
    }
}
