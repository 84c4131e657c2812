//! Runs the kernel over the spans of a query, in batches that live on the stack.
//!
//! Nothing here is generic. Only the loop over a finished batch is compiled into the caller, where
//! it is small enough to inline and keep the caller's state in registers.

use glam::Vec3;
use gridforge_core::internal::WideBox;
use gridforge_core::{Aabb, GridWorld};

use super::rules::Rules;
use super::spans::{FEW_SPANS, Search, Spans};
use crate::kernel::{LANES, Probe, SetBits, SimdLevel, sift};
use crate::store::{Block, LaneRef, Store};

/// How many blocks are tested at a time.
const BATCH: usize = 32;

/// What the kernel tests.
#[derive(Clone, Copy, Debug)]
pub(super) enum Test {
    Near(Probe<Vec3>),
    Within(Aabb),
}

#[derive(Debug)]
pub(super) struct Cursor<'w> {
    level: SimdLevel,
    test: Test,
    /// The spans found and not yet tested are `spans[next..end]`; `rest` has any others.
    spans: [Option<&'w [Block]>; FEW_SPANS],
    next: usize,
    end: usize,
    rest: Option<Spans<'w>>,
    /// The last batch, and which of its lanes passed.
    blocks: [&'w Block; BATCH],
    masks: [u8; BATCH],
}

impl<'w> Cursor<'w> {
    #[inline(always)]
    pub fn new(level: SimdLevel, test: Test) -> Self {
        let (spans, blocks) = ([None; FEW_SPANS], [&Block::EMPTY; BATCH]);
        Self { level, test, spans, next: 0, end: 0, rest: None, blocks, masks: [0; BATCH] }
    }

    /// Points the cursor at the rows within `bounds`.
    #[inline(never)]
    pub fn start(
        &mut self,
        store: &'w Store,
        world: &'w GridWorld,
        bounds: &WideBox,
        rules: &Rules,
    ) {
        let search =
            Search { rows: &store.rows, world, bounds: *bounds, groups: rules.groups.row_mask() };
        let mut found = 0;
        let is_small = search.each_if_small(
            #[inline(always)]
            |row, blocks| {
                let span = &row.blocks[blocks];
                Block::prefetch_first(span);
                self.spans[found] = Some(span);
                found += 1;
            },
        );
        if is_small {
            self.end = found;
        } else {
            self.rest = Some(search.spans());
        }
    }

    #[inline(always)]
    pub fn is_done(&self) -> bool {
        self.next == self.end && self.rest.is_none()
    }

    /// Tests the next batch, and returns how many words of masks it has.
    #[inline(never)]
    pub fn advance(&mut self, rules: &Rules) -> usize {
        if self.next == self.end {
            self.find_more();
        }
        self.masks = [0; BATCH];
        let Self { level, blocks, masks, .. } = self;
        let spans = &mut self.spans[self.next..self.end];
        let len = match &self.test {
            Test::Near(probe) => sift(*level, probe, spans, blocks, masks),
            &Test::Within(target) => {
                sift(*level, &Probe { target, limit: 0.0 }, spans, blocks, masks)
            }
        };
        let unfinished = || spans.iter().position(|span| span.is_some_and(|left| !left.is_empty()));
        self.next += if len < BATCH { spans.len() } else { unfinished().unwrap_or(spans.len()) };
        if !rules.allows_all() {
            rules.narrow(&blocks[..len], masks);
        }
        len.div_ceil(8)
    }

    fn find_more(&mut self) {
        let Some(rest) = &mut self.rest else { return };
        (self.next, self.end) = (0, 0);
        for (slot, (row, blocks)) in self.spans.iter_mut().zip(rest) {
            Block::prefetch_first(slot.insert(&row.blocks[blocks]));
            self.end += 1;
        }
        if self.end < FEW_SPANS {
            self.rest = None;
        }
    }

    /// The lanes that passed among the `word`th eight blocks of the last batch.
    #[inline(always)]
    pub fn passed(&self, word: usize) -> SetBits {
        SetBits(u64::from_le_bytes(self.masks.as_chunks().0[word % (BATCH / 8)]))
    }

    #[inline(always)]
    pub fn lane(&self, word: usize, bit: usize) -> LaneRef<'w> {
        LaneRef::new(self.blocks.as_chunks::<8>().0[word % (BATCH / 8)][bit / LANES % 8], bit)
    }

    /// Calls `f` with each lane that passes, from here on.
    #[inline(always)]
    pub fn drain(&mut self, rules: &Rules, mut f: impl FnMut(LaneRef<'w>)) {
        while !self.is_done() {
            for word in 0..self.advance(rules) {
                for bit in self.passed(word) {
                    f(self.lane(word, bit));
                }
            }
        }
    }
}
