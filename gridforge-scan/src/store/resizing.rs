//! Keeping buckets at a useful length: splitting and merging them, and fitting their runs.
//!
//! Each change is undone only well past the point where it was made, so an occupant that goes back
//! and forth cannot make it happen again and again.

use super::lanes::Run;
use super::node::{NODE_BUCKETS, Node, node_and_bit};
use super::trees::TreeId;
use super::{Bucket, BucketId, Lanes, Owner, Store, Tree};
use crate::kernel::{LANES, SetBits};

/// A scan cell, or part of one, splits when it has more than this. The user has said that scans are
/// about a cell wide, so only a pile gains by it.
pub(super) const LONGEST_BUCKET: u32 = 256;
/// Several scan cells share a bucket until they have more than this together.
const LONGEST_SHARED_BUCKET: u32 = 64;

impl Store {
    /// A bucket is split if it has more than this, and is not if it has half as many or fewer.
    #[inline]
    pub(super) fn split_length(&self, tree: TreeId, bucket: BucketId) -> u32 {
        match self.trees.shift_of(bucket) {
            0 => u32::MAX,
            shift if shift > self.trees.get(tree).keys.cell_shift => LONGEST_SHARED_BUCKET,
            _ => LONGEST_BUCKET,
        }
    }

    #[inline]
    pub(super) fn split_if_long(&mut self, tree: TreeId, bucket: BucketId) {
        if self.trees[bucket].len > self.split_length(tree, bucket) {
            self.split(tree, bucket);
        }
    }

    /// Deals a bucket's lanes out to the buckets of a new node, in order.
    #[inline(never)]
    fn split(&mut self, tree: TreeId, id: BucketId) {
        let (whole, keys) = (self.trees[id], self.trees.get(tree).keys);
        let key_in = |store: &Self, lane| {
            keys.key(store.entry_in(lane).voxel, store.lanes.columns().position(lane))
        };
        let node = Node::new(&keys, id, self.trees.shift_of(id), key_in(self, whole.lanes().start));
        let node_id = self.trees.add_node(node);
        for lane in whole.lanes() {
            let child = node_id * NODE_BUCKETS + node.child_at(key_in(self, lane));
            let record = self.lanes.take(lane);
            self.push(child, record);
        }
        self.lanes.release(whole.run());
        self.trees[id].start = node_id;
        self.trees.nodes[node_and_bit(id).0].split |= node_and_bit(id).1;
        for child in SetBits(self.trees.nodes[node_id as usize].occupied) {
            self.split_if_long(tree, node_id * NODE_BUCKETS + child);
        }
    }

    #[inline]
    pub(super) fn merge_if_short(&mut self, tree: TreeId, bucket: BucketId) {
        if self.trees[bucket].len <= self.split_length(tree, bucket) / 2 {
            self.merge(bucket);
        }
    }

    /// Joins the buckets below a split one, in order. They are shorter still, so none is split.
    #[inline(never)]
    fn merge(&mut self, id: BucketId) {
        let node = std::mem::take(&mut self.trees[id]).start;
        self.trees.nodes[node_and_bit(id).0].split &= !node_and_bit(id).1;
        for child in SetBits(self.trees.nodes[node as usize].occupied) {
            let part = std::mem::take(&mut self.trees[node * NODE_BUCKETS + child]);
            for lane in part.lanes() {
                let record = self.lanes.take(lane);
                self.push(id, record);
            }
            self.lanes.release(part.run());
        }
        self.trees.free_nodes.push(node);
    }

    /// For each bucket that is split though it is short enough not to be, outermost first, how many
    /// of the tree's lanes come before it. Placing the lanes in order makes all other splits again.
    pub fn short_splits(&self, tree: &Tree) -> Vec<u32> {
        let (mut splits, mut before) = (Vec::new(), 0);
        for leaf in self.trees.buckets_of(tree, 0) {
            let (tree, mut bucket) = (self.entry_in(self.trees[leaf].lanes().start).tree, leaf);
            // Up through the buckets that begin with this leaf.
            while let node = self.trees.node_of(bucket)
                && node.parent != Node::ROOT
                && node.occupied.trailing_zeros() == bucket % NODE_BUCKETS
            {
                bucket = node.parent;
                splits.extend(
                    (self.trees[bucket].len <= self.split_length(tree, bucket)).then_some(before),
                );
            }
            before += self.trees[leaf].len;
        }
        splits
    }

    /// Makes one of [`short_splits`](Self::short_splits) again: that of the bucket which holds
    /// `owner`, unless it is too short to be split.
    pub fn restore_split(&mut self, owner: Owner) {
        let (tree, bucket) = (self.entries[owner].tree, self.entries[owner].bucket);
        if self.trees[bucket].len > self.split_length(tree, bucket) / 2 {
            self.split(tree, bucket);
        }
    }

    /// Sees to it that a bucket's run has an unused lane.
    #[inline]
    pub(super) fn make_room(&mut self, id: BucketId) {
        let bucket = self.trees[id];
        if bucket.len == 0 {
            self.set_run(id, 0);
        } else if bucket.len == (LANES as u32) << bucket.class {
            self.set_run(id, bucket.class + 1);
        }
    }

    /// Moves a bucket's lanes, if it has any, to a new run.
    #[inline(never)]
    fn set_run(&mut self, id: BucketId, class: u8) {
        let (old, Run { start, class }) = (self.trees[id], self.lanes.allocate(class));
        self.trees[id] = Bucket { start, class, ..old };
        for (from, to) in old.lanes().zip(self.trees[id].lanes()) {
            let record = self.lanes.take(from);
            self.lanes.write(to, record);
            self.entries[record.owner].lane = to;
        }
        if old.len > 0 {
            self.lanes.release(old.run());
        }
    }

    /// Frees the run of a bucket that has emptied, or half of one that is mostly unused.
    #[inline]
    pub(super) fn release_spare_room(&mut self, id: BucketId) {
        let bucket = self.trees[id];
        if bucket.len == 0 {
            self.lanes.release(bucket.run());
            self.trees.nodes[node_and_bit(id).0].occupied &= !node_and_bit(id).1;
        } else if bucket.class > 0 && bucket.len <= 3 << bucket.class {
            self.lanes.release_tail(bucket.run(), bucket.class - 1);
            self.trees[id].class -= 1;
        }
    }

    /// Moves all runs to new columns that have no gaps.
    #[inline(never)]
    pub(super) fn compact(&mut self) {
        let leaves: Vec<_> =
            self.trees.all().flat_map(|(_, tree)| self.trees.buckets_of(tree, 0)).collect();
        let old = std::mem::replace(&mut self.lanes, Lanes::default());
        for id in leaves {
            let bucket = self.trees[id];
            self.trees[id].start = self.lanes.allocate(bucket.class).start;
            for (from, to) in bucket.lanes().zip(self.trees[id].lanes()) {
                let record = old.columns().record(from);
                self.lanes.write(to, record);
                self.entries[record.owner].lane = to;
            }
        }
    }
}
