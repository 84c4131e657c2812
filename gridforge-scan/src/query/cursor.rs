//! Runs the kernel over the blocks of a query, in portions that live on the stack.
//!
//! Nothing here is generic. Only the loop over a finished portion is compiled into the caller, where
//! it is small enough to inline and keep the caller's state in registers.

use std::ops::Range;

use gridforge_core::{Aabb, GridWorld};
use gridforge_trace::shape::{Shape, Sphere};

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
        Self { store, sphere, walk, blocks: [0; LISTED], untested: 0..0, lanes: [0; PORTION] }
    }

    #[inline]
    pub fn is_done(&self) -> bool {
        self.walk.is_done() && self.untested.is_empty()
    }

    /// Finds the next portion, which may be empty.
    #[inline(never)]
    pub fn advance(&mut self, filter: &IndexFilter) -> &[Lane] {
        if self.untested.is_empty() {
            self.untested = 0..self.walk.list(&mut self.blocks);
        }
        let (simd, blocks) = (self.store.simd, self.store.lanes.blocks());
        let (list, lanes) = (&self.blocks[self.untested.clone()], &mut self.lanes);
        let (tested, found) = if let Some(sphere) = self.sphere {
            find_lanes(simd, &Probe::new(sphere.origin(), sphere.radius()), &blocks, list, lanes)
        } else {
            find_lanes(simd, &Probe::new(Aabb::from(*self.walk.area()), 0.0), &blocks, list, lanes)
        };
        self.untested.start += tested;
        filter.retain(blocks, &mut lanes[..found])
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
