//! Going through all of a tree, or of a bucket, in storage order.

use super::node::{NODE_BUCKETS, NodeId};
use super::{BucketId, Lane, Tree, Trees};
use crate::kernel::SetBits;

/// The occupied buckets below some node, depth first. It goes into the split ones that are wider
/// than a given shift, and yields all others.
#[derive(Clone, Debug)]
pub(crate) struct Buckets<'w> {
    trees: &'w Trees,
    /// The node that it began in, and the buckets there that it covers.
    top: (NodeId, SetBits),
    node: NodeId,
    /// What is left of `node`.
    children: SetBits,
    shift: u8,
}

impl Trees {
    /// The buckets of a tree that are not split, or that have `shift` or less.
    pub fn buckets_of(&self, tree: &Tree, shift: u8) -> Buckets<'_> {
        let children = SetBits(self.nodes[tree.root as usize].occupied);
        Buckets { trees: self, top: (tree.root, children), node: tree.root, children, shift }
    }

    /// The buckets with lanes that make up `bucket`: itself, if it is neither split nor empty.
    #[inline]
    pub fn leaves_of(&self, bucket: BucketId) -> Buckets<'_> {
        let (node, bit) = (bucket / NODE_BUCKETS, 1 << (bucket % NODE_BUCKETS));
        let children = SetBits(self.node_of(bucket).occupied & bit);
        Buckets { trees: self, top: (node, children), node, children, shift: 0 }
    }

    pub fn lanes_of(&self, tree: &Tree) -> impl Iterator<Item = Lane> + use<'_> {
        self.buckets_of(tree, 0).flat_map(|bucket| self[bucket].lanes())
    }
}

impl Iterator for Buckets<'_> {
    type Item = BucketId;

    #[inline]
    fn next(&mut self) -> Option<BucketId> {
        loop {
            let node = &self.trees.nodes[self.node as usize];
            if let Some(child) = self.children.next() {
                let bucket = self.node * NODE_BUCKETS + child;
                if node.split >> child & 1 == 0 || node.shift <= self.shift {
                    return Some(bucket);
                }
                self.node = self.trees[bucket].start;
                self.children = SetBits(self.trees.nodes[self.node as usize].occupied);
            } else if self.node == self.top.0 {
                return None;
            } else {
                self.node = node.parent / NODE_BUCKETS;
                let later = !1 << (node.parent % NODE_BUCKETS);
                let covered = if self.node == self.top.0 { self.top.1.0 } else { u64::MAX };
                self.children = SetBits(self.trees.node_of(node.parent).occupied & covered & later);
            }
        }
    }
}
