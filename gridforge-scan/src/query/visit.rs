//! Runs the kernel over the spans of a query, in batches that live on the stack.

use gridforge_core::{Aabb, GridWorld};

use super::{GroupSet, for_each_span};
use crate::kernel::{LANES, Probe, SimdLevel, Target, sift};
use crate::store::{Block, LaneRef, Store};

/// As many blocks as a byte can number the lanes of.
pub(super) const BATCH: usize = 256 / LANES;

/// Blocks to test together, and then the lanes of them that passed.
///
/// Collecting blocks first lets the processor fetch them all at once, and leaves a scan with one
/// loop of unpredictable length instead of one per row.
#[derive(Clone, Debug)]
pub(super) struct Batch<'w> {
    blocks: [&'w Block; BATCH],
    len: usize,
    numbers: [u8; BATCH * LANES],
}

impl<'w> Batch<'w> {
    #[inline(always)]
    pub fn new() -> Self {
        Self { blocks: [&Block::EMPTY; BATCH], len: 0, numbers: [0; BATCH * LANES] }
    }

    /// Takes blocks from the front of `span` while there is room.
    #[inline(always)]
    pub fn take(&mut self, span: &mut &'w [Block]) {
        let (taken, rest) = span.split_at(span.len().min(BATCH - self.len));
        for block in taken {
            self.blocks[self.len % BATCH] = block;
            self.len += 1;
        }
        *span = rest;
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    #[inline]
    pub fn is_full(&self) -> bool {
        self.len == BATCH
    }

    /// Tests the blocks, makes room for new ones, and returns how many lanes passed.
    #[inline(always)]
    pub fn sift(
        &mut self,
        level: SimdLevel,
        probe: Probe<impl Target>,
        groups: &GroupSet,
    ) -> usize {
        let points = self.blocks[..std::mem::take(&mut self.len)].iter().map(|block| &block.points);
        let found = sift(level, probe, points, &mut self.numbers);
        if groups.is_all() {
            return found;
        }
        let mut kept = 0;
        for nth in 0..found {
            let is_wanted = groups.contains(self.passed(nth).group());
            self.numbers[kept % 256] = self.numbers[nth % 256];
            kept += usize::from(is_wanted);
        }
        kept
    }

    /// One of the lanes that passed the last test.
    #[inline(always)]
    pub fn passed(&self, nth: usize) -> LaneRef<'w> {
        let number = usize::from(self.numbers[nth % 256]);
        LaneRef::new(self.blocks[number / LANES], number)
    }
}

/// Calls `f` with each home within `bounds` that passes `probe` and is in `groups`.
#[inline(always)]
pub(super) fn visit<'w>(
    store: &'w Store,
    world: &GridWorld,
    bounds: Aabb,
    probe: Probe<impl Target>,
    groups: &GroupSet,
    mut f: impl FnMut(LaneRef<'w>),
) {
    let mut batch = Batch::new();
    let mut flush = |batch: &mut Batch<'w>| {
        for nth in 0..batch.sift(store.level, probe, groups) {
            f(batch.passed(nth));
        }
    };
    for_each_span(&store.rows, world, bounds, groups.row_mask(), |row, blocks| {
        let mut span = &row.blocks[blocks];
        batch.take(&mut span);
        while !span.is_empty() {
            flush(&mut batch);
            batch.take(&mut span);
        }
    });
    flush(&mut batch);
}
