//! Fitting each bucket's run of blocks to its length. None of this changes the order of lanes.

use super::lanes::Run;
use super::{Bucket, Entries, Lanes, Store};
use crate::kernel::LANES;

impl Bucket {
    /// Sees to it that its run has an unused lane.
    #[inline]
    pub(super) fn make_room(&mut self, lanes: &mut Lanes, entries: &mut Entries) {
        if self.len == 0 || self.len == (LANES as u32) << self.class {
            self.grow(lanes, entries);
        }
    }

    #[inline(never)]
    fn grow(&mut self, lanes: &mut Lanes, entries: &mut Entries) {
        let old = *self;
        Run { start: self.start, class: self.class } =
            lanes.allocate(if old.len == 0 { 0 } else { old.class + 1 });
        for (from, to) in old.lanes().zip(self.lanes()) {
            entries[lanes.shift(from, to)].lane = to;
        }
        if old.len > 0 {
            lanes.release(old.run());
        }
    }

    /// Frees its run if it has emptied, or half of it if three eighths or less are in use.
    #[inline]
    pub(super) fn release_spare_room(&mut self, lanes: &mut Lanes) {
        if self.len == 0 {
            lanes.release(self.run());
        } else if self.class > 0 && self.len <= 3 << self.class {
            lanes.release_tail(self.run(), self.class - 1);
            self.class -= 1;
        }
    }
}

impl Store {
    /// Moves all runs to a new array that has no gaps.
    #[inline(never)]
    pub(super) fn compact(&mut self) {
        let trees = self.trees.all();
        let leaves: Vec<_> =
            trees.flat_map(|(id, tree)| tree.buckets(0).map(move |leaf| (id, leaf))).collect();
        let old = std::mem::take(&mut self.lanes);
        for (tree, leaf) in leaves {
            let bucket = &mut self.trees[tree][leaf];
            let before = bucket.lanes();
            bucket.start = self.lanes.allocate(bucket.class).start;
            for (from, to) in before.zip(bucket.lanes()) {
                let record = old.blocks().record(from);
                self.lanes.write(to, record);
                self.entries[record.owner].lane = to;
            }
        }
    }
}
