use std::convert::Infallible;
use std::fmt;
use std::ops::ControlFlow;

use gridforge_core::GridWorld;

use super::pass::Pass;
use super::{BatchQuery, NearbyHits, Results};
use crate::{GroupId, Hit, OccupantManager};

/// A pass over every occupant and the others within a radius of it.
///
/// Each neighbourhood is exactly what `scan_radius(me.position(), radius).except(me.id())` finds,
/// at a fraction of the cost. The order of calls and hits is unspecified but reproducible. To
/// change each occupant by what it finds, use `neighborhoods_mut`.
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
/// let company = birds.neighborhoods(&grids, 2.0).map(|_me, hits| hits.len());
/// assert_eq!(company, [1, 1, 0]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use = "a query does nothing until it is given an ending"]
pub struct Neighborhoods<'w, O> {
    pub(super) manager: &'w OccupantManager<O>,
    pub(super) world: &'w GridWorld,
    pub(super) query: BatchQuery,
}

impl<'w, O> Neighborhoods<'w, O> {
    /// Makes the radius a gap between [bodies](crate::Body): two with radii `a` and `b` are neighbours
    /// when their positions are at most `(a + b) + gap` apart. Offsets, and which are
    /// [nearest](Self::k_nearest), still go by the positions.
    pub fn touching(self) -> Self {
        Self { query: self.query.touching(), ..self }
    }

    /// Keeps only neighbours in any of `groups`. Every occupant is still visited.
    pub fn groups(self, groups: impl IntoIterator<Item = GroupId>) -> Self {
        Self { query: self.query.groups(groups), ..self }
    }

    /// Keeps only the `k` nearest neighbours of each, ordered by distance and then id.
    ///
    /// [`groups`](Self::groups) applies before counting. The cost follows `k`, not the radius, so
    /// that may be infinite.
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
    /// let leaders = birds.neighborhoods(&grids, f32::INFINITY).k_nearest(1);
    /// assert_eq!(leaders.map(|_me, mut hits| hits.next().unwrap().id().get()), [2, 1, 2]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn k_nearest(self, k: usize) -> Self {
        Self { query: self.query.k_nearest(k), ..self }
    }

    /// Calls `f` with each occupant and its neighbours. It does not allocate once warm.
    #[inline]
    pub fn for_each(self, mut f: impl FnMut(Hit<'w, O>, NearbyHits<'_, 'w, O>)) {
        let ControlFlow::Continue(()) = self.try_for_each(|me, hits| {
            f(me, hits);
            ControlFlow::<Infallible>::Continue(())
        });
    }

    /// Like [`for_each`](Self::for_each), but stops when `f` breaks, and returns that.
    #[inline]
    pub fn try_for_each<B>(
        self,
        f: impl FnMut(Hit<'w, O>, NearbyHits<'_, 'w, O>) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let _span = tracing::trace_span!("neighborhoods").entered();
        self.pass().visit(self.pass().patches(), self.manager.hit_source(), f)
    }

    /// Collects what `f` returns for each occupant, in the order of `occupants()`.
    #[inline]
    pub fn map<T>(self, f: impl FnMut(Hit<'w, O>, NearbyHits<'_, 'w, O>) -> T) -> Vec<T> {
        let mut results = Results::default();
        results.fill(&self, f);
        results.into_vec()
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
        let mut results = Results::default();
        results.par_fill(&self, f);
        results.into_vec()
    }

    #[inline]
    pub(super) fn pass(&self) -> Pass<'w> {
        Pass::new(self.manager, self.world, self.query)
    }
}

impl<O> fmt::Debug for Neighborhoods<'_, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Neighborhoods").field("radius", &self.query.radius).finish_non_exhaustive()
    }
}
