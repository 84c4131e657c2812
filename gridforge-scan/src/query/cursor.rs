//! The candidates of a query, in portions that live on the stack.
//!
//! Nothing here is generic. Only the loop over a finished portion is compiled into the caller, where
//! it is small enough to inline and keep the caller's state in registers.

use gridforge_core::GridWorld;
use gridforge_core::internal::{GridWrapping, Periods, Pieces, WideBox};
use gridforge_trace::internal::SphereBounds;
use gridforge_trace::shape::{Shape, Sphere};

use super::IndexFilter;
use crate::kernel::{Found, Search};
use crate::rows::Lane;
use crate::store::{LargeBodies, Store, widened};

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
    /// Exactly those in the sphere, or else in the bounds and a hair around them.
    Positions,
    /// At least the bodies that reach into it. Whoever reads them makes the exact test.
    Bodies,
}

impl Space {
    #[inline]
    pub(crate) fn in_sphere(sphere: Sphere) -> Self {
        Self { bounds: sphere.wide_bounds(), sphere: Some(sphere), wanted: Wanted::Positions }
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
    /// Those of the world, if an offset may lead over an edge.
    periods: Option<&'w Periods>,
    /// If the space reaches over an edge, the search takes its pieces in turn. These are still to come.
    pieces: Option<Pieces>,
    /// Who comes after the search.
    large_bodies: Option<LargeBodies<'w>>,
    stage: Stage,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Stage {
    /// What the kernel finds is all there is to it.
    Plain,
    /// It has yet to work out what more it takes.
    Unprepared,
    Prepared,
    Done,
}

impl<'w> Cursor<'w> {
    /// Each call must get the same filter.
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

    /// Replaces the contents of `found` with the next portion, which may be empty, and returns whether there
    /// was one. If there are [`periods`](Self::periods), it leaves the minimum range to the caller.
    #[inline(always)]
    pub fn advance(&mut self, filter: Option<&IndexFilter>, found: &mut Found) -> bool {
        match self.stage {
            Stage::Plain if !self.search.is_done() => self.run_kernel(found),
            Stage::Plain | Stage::Done => return false,
            _ => self.advance_with_care(found),
        }
        if let Some(filter) = filter {
            filter.retain(&self.store.rows.lanes, found, self.periods.is_some());
        }
        true
    }

    /// Calls `f` with each portion from the next on.
    #[inline(always)]
    pub fn drain(&mut self, filter: Option<&IndexFilter>, mut f: impl FnMut(&[Lane])) {
        let mut found = Found::new();
        while self.advance(filter, &mut found) {
            f(&found);
        }
    }

    #[inline]
    fn run_kernel(&mut self, found: &mut Found) {
        match &self.sphere {
            Some(sphere) => self.search.in_sphere(sphere, found),
            None => self.search.in_box(found),
        }
    }

    #[inline(never)]
    fn advance_with_care(&mut self, found: &mut Found) {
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
            found.retain(|lane| world.grid(store.homes[lanes.ordinal(lane)].grid()).is_some());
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

    /// The kernel takes all in a piece, so that nobody is found twice. The sphere is tested after it.
    fn search_piece(&mut self, found: &mut Found) {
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
