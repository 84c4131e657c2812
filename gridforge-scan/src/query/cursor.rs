//! Runs the kernel over the blocks of a query, in portions that live on the stack.
//!
//! Nothing here is generic. Only the loop over a finished portion is compiled into the caller, where
//! it is small enough to inline and keep the caller's state in registers.

use std::ops::Range;

use glam::Vec3;
use gridforge_core::internal::WideBox;
use gridforge_core::{Aabb, GridWorld};

use super::IndexFilter;
use crate::kernel::{Probe, find_lanes};
use crate::store::{BlockList, Lane, Store, Walk};

/// The most lanes in a portion. Every scan pays for clearing this many.
const PORTION: usize = 72;

/// What the kernel tests.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Test {
    Near(Probe<Vec3>),
    Within(Aabb),
}

#[derive(Debug)]
pub(crate) struct Cursor<'w> {
    store: &'w Store,
    test: Test,
    walk: Walk<'w>,
    /// The blocks that the walk listed last, and which of them are still to test.
    blocks: BlockList,
    untested: Range<usize>,
    lanes: [Lane; PORTION],
}

impl<'w> Cursor<'w> {
    /// A cursor over the homes within `bounds` that pass `test`. Each call must get the same filter.
    #[inline(always)]
    pub fn new(
        store: &'w Store,
        world: &'w GridWorld,
        bounds: WideBox,
        test: Test,
        filter: &IndexFilter,
    ) -> Self {
        let walk = Walk::new(store, world, bounds, filter.groups.summary());
        Self { store, test, walk, blocks: [0; _], untested: 0..0, lanes: [0; PORTION] }
    }

    #[inline]
    pub fn is_done(&self) -> bool {
        self.walk.is_done() && self.untested.is_empty()
    }

    /// Finds the next portion, which may be empty.
    #[inline(never)]
    pub fn advance(&mut self, filter: &IndexFilter) -> &[Lane] {
        let (simd, columns) = (self.store.simd, self.store.lanes.columns());
        if self.untested.is_empty() {
            self.untested = 0..self.walk.list_blocks(&mut self.blocks);
        }
        let (listed, lanes) = (&self.blocks[self.untested.clone()], &mut self.lanes);
        let (tested, found) = match self.test {
            Test::Near(ref probe) => {
                find_lanes(simd, probe, columns.blocks, columns.ids, listed, lanes)
            }
            Test::Within(target) => find_lanes(
                simd,
                &Probe { target, limit: 0.0 },
                columns.blocks,
                columns.ids,
                listed,
                lanes,
            ),
        };
        self.untested.start += tested;
        filter.retain(columns, &mut lanes[..found])
    }

    /// The `nth` lane of the last portion.
    #[inline]
    pub fn lane(&self, nth: usize) -> Lane {
        self.lanes[nth]
    }

    /// Calls `f` with each lane from the next portion on.
    #[inline(always)]
    pub fn drain(&mut self, filter: &IndexFilter, mut f: impl FnMut(Lane)) {
        while !self.is_done() {
            for &lane in self.advance(filter) {
                f(lane);
            }
        }
    }
}
