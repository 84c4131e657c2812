//! Keeping buckets at a useful length, by splitting and merging them and by changing the root.
//!
//! Each change is undone only well past the point where it was made, so an occupant that goes back
//! and forth cannot make it happen again and again. In between, the shape of a tree depends on its
//! history, which a snapshot records as a [`Shape`].

use gridforge_core::Grid;

use super::{Bucket, BucketId, Owner, Store, Tree, TreeId};

/// A scan cell, or part of one, splits when it has more than this. The user has said that scans are
/// about a cell wide, so only a pile gains by it.
pub(super) const LONGEST_BUCKET: u32 = 256;
/// A bucket of several scan cells splits when it has more than this.
pub(super) const LONGEST_SHARED_BUCKET: u32 = 64;

/// What placing a tree's lanes again, in order, would not give back.
#[derive(Debug)]
pub(crate) struct Shape {
    /// The root's buckets are two to this power scan cells wide.
    pub root_level: u8,
    /// For each bucket that is split though it is short enough not to be, outermost first, how many
    /// of the tree's lanes come before it.
    pub splits: Vec<u32>,
}

impl Tree {
    /// A bucket with `shift` is split if it has more than this, and is not with half as many or fewer.
    #[inline]
    pub(super) fn split_length(&self, shift: u8) -> u32 {
        match shift {
            0 => u32::MAX,
            _ if shift > self.keys.cell_shift => LONGEST_SHARED_BUCKET,
            _ => LONGEST_BUCKET,
        }
    }

    pub fn shape(&self) -> Shape {
        let mut splits = Vec::new();
        self.list_splits(self.root.buckets(), 0, &mut splits);
        Shape { root_level: self.root.shift - self.keys.cell_shift, splits }
    }

    fn list_splits(
        &self,
        buckets: std::ops::Range<BucketId>,
        mut before: u32,
        splits: &mut Vec<u32>,
    ) {
        for id in buckets {
            if self[id].is_split {
                splits.extend(
                    (self[id].len <= self.split_length(self.shift_of(id))).then_some(before),
                );
                self.list_splits(self.node_of(self[id].start).buckets(), before, splits);
            }
            before += self[id].len;
        }
    }
}

impl Store {
    /// Readies the tree of a grid that has none for `len` lanes, which is above 0. Its root gets a
    /// saved level if that suits them.
    pub fn restore_root(&mut self, grid: &Grid, len: u32, level: Option<u8>) {
        let id = self.trees.open(grid);
        let tree = &mut self.trees[id];
        let saved = level.map(|level| level.saturating_add(tree.keys.cell_shift));
        let saved = saved.filter(|&shift| {
            shift <= tree.keys.top_shift() && tree.lengths_for(shift).contains(&len)
        });
        tree.reset(saved.unwrap_or_else(|| tree.root_shift_for(len)));
    }

    /// Makes one of [`Shape::splits`] again: that of the bucket which holds `owner`, unless it is too
    /// short to be split.
    pub fn restore_split(&mut self, owner: Owner) {
        let entry = self.entries[owner];
        let tree = &self.trees[entry.tree];
        if tree[entry.bucket].len > tree.split_length(entry.bucket_shift) / 2 {
            self.split(entry.tree, entry.bucket);
        }
    }

    /// Gives a tree the root that suits its length, and adds its lanes to that in order.
    #[inline(never)]
    pub(super) fn rebuild(&mut self, id: TreeId) {
        let taken: Vec<_> = self.trees[id].lanes().collect();
        let records: Vec<_> = taken.into_iter().map(|lane| self.take(lane)).collect();
        let (tree, lanes) = (&mut self.trees[id], &mut self.lanes);
        tree.buckets(0).for_each(|leaf| lanes.release(tree[leaf].run()));
        tree.reset(tree.root_shift_for(tree.len));
        records.into_iter().for_each(|record| self.insert(id, record));
    }

    /// Deals a bucket's lanes out to the buckets of a new node, in order.
    #[inline(never)]
    pub(super) fn split(&mut self, tree: TreeId, id: BucketId) {
        let (whole, keys) = (self.trees[tree][id], self.trees[tree].keys);
        let key_in = |store: &Self, lane| {
            keys.key(store.entry_in(lane).voxel, store.lanes.blocks().position(lane))
        };
        let some_key = key_in(self, whole.start);
        let node = self.trees[tree].add_node(id, some_key);
        for lane in whole.lanes() {
            let (part, record) = (node.bucket_at(key_in(self, lane)), self.take(lane));
            self.push(tree, part, node.shift, record);
        }
        self.lanes.release(whole.run());
        self.trees[tree][id] = Bucket { start: node.first, is_split: true, ..whole };
        for part in node.buckets() {
            if self.trees[tree][part].len > self.trees[tree].split_length(node.shift) {
                self.split(tree, part);
            }
        }
    }

    /// Joins the buckets below a split one, in order. They are shorter still, so none is split.
    #[inline(never)]
    pub(super) fn merge(&mut self, tree: TreeId, id: BucketId) {
        let (first, shift) =
            (std::mem::take(&mut self.trees[tree][id]).start, self.trees[tree].shift_of(id));
        for part in self.trees[tree].node_of(first).buckets() {
            let part = std::mem::take(&mut self.trees[tree][part]);
            for lane in part.lanes() {
                let record = self.take(lane);
                self.push(tree, id, shift, record);
            }
            if part.len > 0 {
                self.lanes.release(part.run());
            }
        }
        self.trees[tree].remove_node(first);
    }
}
