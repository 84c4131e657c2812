//! Produces a query's candidates, one stack buffer at a time.
//!
//! Most queries only need the kernel. Three things send one down the slow path: looking for bodies,
//! which widens the search and adds the large ones at its end; reaching over a wrapped edge, which
//! splits the box into pieces; and a removed grid, whose occupants must be dropped.
//!
//! Nothing here is generic. Only the loop over a finished chunk is compiled into the caller, where
//! it is small enough to inline and keep the caller's state in registers.

use gridforge_core::GridWorld;
use gridforge_core::internal::{GridWrapping, Periods, Pieces, WideBox};
use gridforge_trace::internal::wide_bounds;
use gridforge_trace::shape::{Shape, Sphere};

use super::IndexFilter;
use crate::kernel::{LaneBuffer, Search};
use crate::rows::Lane;
use crate::store::{LargeBodies, Store};
use crate::tolerance::widened;

/// Where a query looks, and for what.
#[derive(Clone, Copy, Debug)]
pub struct Space {
    pub(crate) bounds: WideBox,
    /// What the kernel tests, if not the bounds.
    pub(crate) sphere: Option<Sphere>,
    pub(crate) wanted: Wanted,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Wanted {
    /// Exactly the positions in the sphere. Without a sphere, those in the bounds, and any whose
    /// squared distance from them underflows to 0.
    Positions,
    /// A superset of the bodies that overlap it. The caller makes the exact test.
    Bodies,
}

impl Space {
    #[inline]
    pub(crate) fn in_sphere(sphere: Sphere) -> Self {
        Self { bounds: wide_bounds(&sphere), sphere: Some(sphere), wanted: Wanted::Positions }
    }

    #[inline]
    pub(crate) fn in_box(bounds: WideBox, wanted: Wanted) -> Self {
        Self { bounds, sphere: None, wanted }
    }

    /// The world's periods, if they matter here. A large body can reach over an edge that is far away.
    #[inline]
    pub(crate) fn periods_in<'w>(&self, world: &'w GridWorld) -> Option<&'w Periods> {
        match self.wanted {
            Wanted::Positions => world.periods_near(&self.bounds),
            Wanted::Bodies => world.periods(),
        }
    }
}

#[derive(Debug)]
pub(crate) struct Cursor<'w> {
    store: &'w Store,
    world: &'w GridWorld,
    search: Search<'w>,
    /// What the kernel tests, if not the search's box.
    sphere: Option<Sphere>,
    wanted: Wanted,
    /// The world's periods, if an offset may cross a wrapped edge.
    periods: Option<&'w Periods>,
    /// If the space reaches over an edge, the search takes its pieces in turn. These are still to come.
    pieces: Option<Pieces>,
    /// The large bodies, which are returned once the search is done.
    large_bodies: Option<LargeBodies<'w>>,
    stage: Stage,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Stage {
    /// The fast path: the kernel's output needs no further work.
    Plain,
    /// The slow path, before and after `prepare` has run.
    Unprepared,
    Prepared,
    Done,
}

impl<'w> Cursor<'w> {
    /// `advance` and `drain` must be given the same `filter` as this.
    #[inline(always)]
    pub fn new(
        store: &'w Store,
        world: &'w GridWorld,
        space: Space,
        filter: Option<&IndexFilter>,
    ) -> Self {
        let Space { bounds, sphere, wanted } = space;
        let periods = space.periods_in(world);
        let is_plain =
            wanted == Wanted::Positions && periods.is_none() && !store.grids.has_removed(world);
        Self {
            store,
            world,
            search: Search::new(store, bounds, filter.map_or(u16::MAX, |it| it.groups().summary())),
            sphere,
            wanted,
            periods,
            pieces: None,
            large_bodies: None,
            stage: if is_plain { Stage::Plain } else { Stage::Unprepared },
        }
    }

    /// The world's periods, if they matter to the hits.
    #[inline]
    pub fn periods(&self) -> Option<&'w Periods> {
        self.periods
    }

    /// Replaces the contents of `found` with the next chunk, which may be empty, and returns whether there
    /// was one. If there are [`periods`](Self::periods), it leaves the minimum range to the caller.
    #[inline(always)]
    pub fn advance(&mut self, filter: Option<&IndexFilter>, found: &mut LaneBuffer) -> bool {
        match self.stage {
            Stage::Plain if !self.search.is_done() => self.run_kernel(found),
            Stage::Plain | Stage::Done => return false,
            _ => self.advance_slow(found),
        }
        if let Some(filter) = filter {
            filter.retain(&self.store.rows.lanes, found, self.periods.is_some());
        }
        true
    }

    /// Calls `f` with each chunk from the next on.
    #[inline(always)]
    pub fn drain(&mut self, filter: Option<&IndexFilter>, mut f: impl FnMut(&[Lane])) {
        let mut found = LaneBuffer::new();
        while self.advance(filter, &mut found) {
            f(&found);
        }
    }

    #[inline]
    fn run_kernel(&mut self, found: &mut LaneBuffer) {
        match &self.sphere {
            Some(sphere) => self.search.in_sphere(sphere, found),
            None => self.search.in_box(found),
        }
    }

    #[inline(never)]
    fn advance_slow(&mut self, found: &mut LaneBuffer) {
        if self.stage == Stage::Unprepared {
            self.prepare();
        }
        let Self { store, world, .. } = *self;
        let lanes = &store.rows.lanes;
        if self.search.is_done() {
            found.clear();
            self.large_bodies.take_if(|bodies| found.extend(bodies));
        } else {
            if self.pieces.is_some() {
                self.search_piece(found);
            } else {
                self.run_kernel(found);
            }
            if self.wanted == Wanted::Bodies && store.sizes.has_large() {
                found.retain(|lane| !lanes.is_large(lane));
            }
        }
        if store.grids.has_removed(world) {
            found.retain(|lane| store.is_in_world(lanes.ordinal(lane), world));
        }
        let is_done = self.search.is_done() && self.large_bodies.is_none();
        self.stage = if is_done { Stage::Done } else { Stage::Prepared };
    }

    #[inline]
    fn prepare(&mut self) {
        let Self { store, world, .. } = *self;
        let mut bounds = self.search.area();
        if self.wanted == Wanted::Bodies {
            let margin = store.sizes.margin();
            self.large_bodies = LargeBodies::near(store, world, bounds);
            self.sphere = self.sphere.map(|it| Sphere::new(it.center(), it.radius() + margin));
            bounds = widened(bounds, margin);
        }
        if let Some(periods) = world.periods_near(&bounds) {
            self.sphere =
                self.sphere.map(|it| Sphere::new(periods.wrapped(it.center()), it.radius()));
            let whole = self.sphere.map_or(bounds.into(), |sphere| sphere.bounds());
            let pieces = self.pieces.insert(Pieces::new(periods, whole));
            bounds = pieces.next().expect("an area has a piece").into();
        }
        self.search.restart(bounds);
    }

    /// Searches one piece of a wrapped box. The kernel tests the piece's box, since pieces do not
    /// overlap and so find nobody twice. The sphere is tested afterwards.
    fn search_piece(&mut self, found: &mut LaneBuffer) {
        self.search.in_box(found);
        if let Some((sphere, periods)) = self.sphere.zip(self.periods) {
            let offset =
                |lane| periods.shorten(self.store.rows.lanes.position(lane) - sphere.center());
            found.retain(|lane| offset(lane).length_squared() <= sphere.radius() * sphere.radius());
        }
        if self.search.is_done()
            && let Some(piece) = self.pieces.as_mut().and_then(Pieces::next)
        {
            self.search.restart(piece.into());
        }
    }
}
