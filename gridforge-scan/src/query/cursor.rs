//! Runs the kernel over the blocks of a query, in portions that live on the stack.
//!
//! Nothing here is generic. Only the loop over a finished portion is compiled into the caller, where
//! it is small enough to inline and keep the caller's state in registers.

use std::ops::Range;

use gridforge_core::internal::{GridWrapping, Periods, Pieces};
use gridforge_core::{Aabb, GridWorld};
use gridforge_trace::shape::{Shape, Sphere};

use super::index_filter::retain;
use super::{IndexFilter, Space};
use crate::kernel::{Probe, find_lanes};
use crate::store::{LISTED, Lane, Store, Walk};

/// The most lanes in a portion. Every scan pays for clearing this many.
const PORTION: usize = 72;

#[derive(Debug)]
pub(crate) struct Cursor<'w> {
    store: &'w Store,
    sphere: Option<Sphere>,
    walk: Walk<'w>,
    /// The walk's last list, and which of its blocks are still to be tested.
    blocks: [Lane; LISTED],
    untested: Range<usize>,
    lanes: [Lane; PORTION],
    /// Those of the world, if the space reaches over an edge. The walk then takes its pieces in turn.
    periods: Option<&'w Periods>,
    /// Those that are left, once it has started on them.
    pieces: Option<Pieces>,
}

impl<'w> Cursor<'w> {
    /// A cursor over the homes in a space. Each call must get the same filter.
    #[inline(always)]
    pub fn new(
        store: &'w Store,
        world: &'w GridWorld,
        Space { bounds, sphere }: Space,
        filter: &IndexFilter,
    ) -> Self {
        let walk = Walk::new(store, world, bounds, filter.groups().summary());
        let (periods, blocks, lanes) = (world.periods_near(&bounds), [0; LISTED], [0; PORTION]);
        Self { store, sphere, walk, blocks, untested: 0..0, lanes, periods, pieces: None }
    }

    /// Tells it that its space has been widened by so much.
    #[inline(always)]
    pub fn allow_for(&mut self, overhang: f32) {
        self.walk.allow_for(overhang, false);
    }

    /// The world's periods, if they matter to the hits.
    #[inline]
    pub fn periods(&self) -> Option<&'w Periods> {
        self.periods
    }

    #[inline]
    pub fn is_done(&self) -> bool {
        self.walk.is_done() && self.untested.is_empty()
    }

    /// Finds the next portion, which may be empty.
    #[inline(never)]
    pub fn advance(&mut self, filter: &IndexFilter) -> &mut [Lane] {
        if let Some(periods) = self.periods {
            return self.advance_over_edges(periods, filter);
        }
        let found = self.test_blocks(self.sphere);
        filter.retain(self.store.lanes.blocks(), &mut self.lanes[..found], false)
    }

    /// The kernel takes all in a piece, so that nobody is found twice. The sphere is tested after it.
    #[inline(never)]
    fn advance_over_edges(&mut self, periods: &Periods, filter: &IndexFilter) -> &mut [Lane] {
        if self.pieces.is_none() {
            self.sphere =
                self.sphere.map(|it| Sphere::new(periods.wrapped(it.center()), it.radius()));
            let bounds = self.sphere.map_or((*self.walk.area()).into(), |sphere| sphere.bounds());
            self.pieces = Some(Pieces::new(periods, bounds));
            self.start_next_piece();
        }
        let (mut found, blocks) = (self.test_blocks(None), self.store.lanes.blocks());
        if self.is_done() {
            self.start_next_piece();
        }
        if let Some(sphere) = self.sphere {
            let (center, limit) = (sphere.center(), sphere.radius() * sphere.radius());
            let range = filter.min_range * filter.min_range..=limit;
            let is_inside = |lane| {
                range.contains(&periods.shorten(blocks.position(lane) - center).length_squared())
            };
            found = retain(&mut self.lanes[..found], is_inside).len();
        }
        filter.retain(blocks, &mut self.lanes[..found], true)
    }

    fn start_next_piece(&mut self) {
        if let Some(piece) = self.pieces.as_mut().and_then(Pieces::next) {
            self.walk.restart(piece.into());
        }
    }

    /// Lists the lanes of the next blocks that are in a sphere, or else in the walk's box.
    #[inline(always)]
    fn test_blocks(&mut self, sphere: Option<Sphere>) -> usize {
        if self.untested.is_empty() {
            self.untested = 0..self.walk.list(&mut self.blocks);
        }
        let (simd, blocks) = (self.store.simd, self.store.lanes.blocks());
        let (list, lanes) = (&self.blocks[self.untested.clone()], &mut self.lanes);
        let (tested, found) = if let Some(sphere) = sphere {
            find_lanes(simd, &Probe::new(sphere.origin(), sphere.radius()), &blocks, list, lanes)
        } else {
            find_lanes(simd, &Probe::new(Aabb::from(*self.walk.area()), 0.0), &blocks, list, lanes)
        };
        self.untested.start += tested;
        found
    }

    /// The `nth` lane of the last portion.
    #[inline]
    pub fn lane(&self, nth: usize) -> Lane {
        self.lanes[nth]
    }

    /// Calls `f` with each portion from the next on.
    #[inline(always)]
    pub fn drain(&mut self, filter: &IndexFilter, mut f: impl FnMut(&[Lane])) {
        while !self.is_done() {
            f(self.advance(filter));
        }
    }
}
