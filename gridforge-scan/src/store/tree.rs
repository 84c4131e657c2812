//! The buckets of one grid.
//!
//! The *root* is one array of buckets over the whole grid, so the usual scan goes straight from a
//! position to its buckets. They are scan cells if the grid has enough occupants to be worth that
//! many, and else larger. A bucket that gets long is split into a node of up to 64 smaller ones.

use std::ops::{Index, IndexMut, Range};

use glam::{IVec3, Vec3};
use gridforge_core::internal::IndexBox;
use gridforge_core::{Grid, GridId};

use super::node::Node;
use super::{Bucket, BucketId, KeySpace, Lane};

/// Each node but the root has room for this many buckets.
const NODE_BUCKETS: u32 = 64;

#[derive(Debug)]
#[repr(C, align(64))]
pub(crate) struct Tree {
    /// The root's, and then those of each of `nodes`.
    pub(super) buckets: Vec<Bucket>,
    pub grid: GridId,
    /// How many registrations it has. A tree with none is waiting to be reused.
    pub len: u32,
    pub keys: KeySpace,
    pub(super) root: Node,
    nodes: Vec<Node>,
    /// The first buckets of the nodes that are not in use. All their buckets are empty.
    free_nodes: Vec<BucketId>,
    /// The lengths that the root suits.
    pub(super) suited: Range<u32>,
}

gridforge_core::impl_reusing_clone!(Tree {
    buckets,
    grid,
    len,
    keys,
    root,
    nodes,
    free_nodes,
    suited
});

impl Tree {
    /// An empty tree, in the memory of `old`, with a root of one bucket.
    pub(super) fn new(grid: &Grid, old: Option<&mut Self>) -> Self {
        let (keys, buckets) = (
            KeySpace::new(grid),
            old.map(|old| std::mem::take(&mut old.buckets)).unwrap_or_default(),
        );
        let (root, nodes, free_nodes) = Default::default();
        let mut tree =
            Self { buckets, grid: grid.id(), len: 0, keys, root, nodes, free_nodes, suited: 0..0 };
        tree.reset(tree.root_shift_for(0));
        tree
    }

    /// The lengths at which a root with `shift` stays. It is made when its buckets would have 2.5 each,
    /// and given up at half that.
    pub(super) fn lengths_for(&self, shift: u8) -> Range<u32> {
        let worth = |shift: u8| {
            let buckets = IndexBox { min: IVec3::ZERO, max: self.keys.last >> shift }.volume();
            if buckets == 1 {
                0
            } else {
                u32::try_from(buckets.saturating_mul(5) / 2).unwrap_or(u32::MAX)
            }
        };
        worth(shift) / 2..if shift > self.keys.cell_shift { worth(shift - 1) } else { u32::MAX }
    }

    /// The root that a tree comes to have by growing to `len`.
    pub(super) fn root_shift_for(&self, len: u32) -> u8 {
        let mut shifts = (self.keys.cell_shift..=self.keys.top_shift()).rev();
        shifts
            .find(|&shift| len < self.lengths_for(shift).end)
            .expect("the finest root has no limit")
    }

    /// Forgets all buckets, and starts with an empty root.
    pub(super) fn reset(&mut self, shift: u8) {
        self.root = Node::new(IndexBox { min: IVec3::ZERO, max: self.keys.last }, shift, 0, None);
        (self.len, self.suited, self.nodes, self.free_nodes) =
            (0, self.lengths_for(shift), Vec::new(), Vec::new());
        let count = self.root.buckets().len();
        self.buckets.clear();
        self.buckets.shrink_to(count.max(NODE_BUCKETS as usize));
        self.buckets.reserve_exact(count);
        self.buckets.resize(count, Bucket::default());
    }

    /// Adds a node that fills `parent`, which holds `key`.
    pub(super) fn add_node(&mut self, parent: BucketId, key: IVec3) -> Node {
        let (shift, root_buckets) = (self.node_of(parent).shift, self.root.buckets().end);
        let min = key >> shift << shift;
        let keys = IndexBox { min, max: (min + ((1 << shift) - 1)).min(self.keys.last) };
        let first = self.free_nodes.pop().unwrap_or_else(|| {
            self.nodes.push(Node::default());
            self.buckets.resize(self.buckets.len() + NODE_BUCKETS as usize, Bucket::default());
            self.buckets.len() as u32 - NODE_BUCKETS
        });
        let node = Node::new(keys, self.keys.shift_below(shift), first, Some(parent));
        self.nodes[((first - root_buckets) / NODE_BUCKETS) as usize] = node;
        node
    }

    /// Frees the node that begins at `first`, whose buckets are empty.
    pub(super) fn remove_node(&mut self, first: BucketId) {
        self.free_nodes.push(first);
    }

    /// How many nodes are in use besides the root.
    pub(super) fn node_count(&self) -> usize {
        self.nodes.len() - self.free_nodes.len()
    }

    /// The node that a bucket is in.
    #[inline]
    pub(super) fn node_of(&self, bucket: BucketId) -> &Node {
        // Counted from the end, since the nodes' buckets come last.
        let after = (self.buckets.len() - 1 - bucket as usize) / NODE_BUCKETS as usize;
        self.nodes.len().checked_sub(after + 1).map_or(&self.root, |nth| &self.nodes[nth])
    }

    /// A bucket is two to this power keys wide.
    #[inline]
    pub fn shift_of(&self, bucket: BucketId) -> u8 {
        self.node_of(bucket).shift
    }

    /// The bucket after the last one in `bucket`'s row along x.
    #[inline]
    pub fn row_end(&self, bucket: BucketId) -> BucketId {
        let node = self.node_of(bucket);
        bucket + node.size.x as u32 - (bucket - node.first) % node.size.x as u32
    }

    /// The bucket that holds `key`: the first on the way down that is not split, or has `shift` or
    /// less. Its own shift comes with it.
    #[inline]
    pub(super) fn bucket_at(&self, key: IVec3, shift: u8) -> (BucketId, u8) {
        let mut node = &self.root;
        loop {
            let bucket = node.bucket_at(key);
            if !self[bucket].is_split || node.shift <= shift {
                return (bucket, node.shift);
            }
            node = self.node_of(self[bucket].start);
        }
    }

    /// The bucket with lanes for a position in `voxel`, and its shift.
    #[inline]
    pub(super) fn leaf_at(&self, voxel: IVec3, position: Vec3) -> (BucketId, u8) {
        let (id, shift) = self.bucket_at(self.keys.voxel_key(voxel), self.keys.voxel_shift);
        if self[id].is_split {
            self.bucket_at(self.keys.key(voxel, position), 0)
        } else {
            (id, shift)
        }
    }

    /// Its buckets that are not empty, in storage order, without those below one of `shift` or less.
    pub fn buckets(&self, shift: u8) -> Buckets<'_> {
        Buckets { tree: self, rest: self.root.buckets(), top: self.root.buckets(), shift }
    }

    /// The buckets with lanes that make up some neighbours in one node.
    #[inline]
    pub fn leaves_of(&self, buckets: Range<BucketId>) -> Buckets<'_> {
        Buckets { tree: self, rest: buckets.clone(), top: buckets, shift: 0 }
    }

    /// The lanes in a bucket or below it.
    pub fn lanes_in(&self, bucket: BucketId) -> impl Iterator<Item = Lane> + use<'_> {
        self.leaves_of(bucket..bucket + 1).flat_map(|leaf| self[leaf].lanes())
    }

    pub fn lanes(&self) -> impl Iterator<Item = Lane> + use<'_> {
        self.buckets(0).flat_map(|bucket| self[bucket].lanes())
    }
}

impl Index<BucketId> for Tree {
    type Output = Bucket;

    #[inline]
    fn index(&self, bucket: BucketId) -> &Bucket {
        &self.buckets[bucket as usize]
    }
}

impl IndexMut<BucketId> for Tree {
    #[inline]
    fn index_mut(&mut self, bucket: BucketId) -> &mut Bucket {
        &mut self.buckets[bucket as usize]
    }
}

/// The buckets that are not empty in part of a tree, depth first. It goes into the split ones that
/// are wider than a given shift, and yields all others.
#[derive(Clone, Debug)]
pub(crate) struct Buckets<'w> {
    tree: &'w Tree,
    /// The buckets that it began with, and what is left of the current node.
    top: Range<BucketId>,
    rest: Range<BucketId>,
    shift: u8,
}

impl Iterator for Buckets<'_> {
    type Item = BucketId;

    #[inline]
    fn next(&mut self) -> Option<BucketId> {
        let tree = self.tree;
        loop {
            match self.rest.find(|&id| tree[id].len > 0) {
                Some(id) if tree[id].is_split && tree.shift_of(id) > self.shift => {
                    self.rest = tree.node_of(tree[id].start).buckets();
                }
                None if self.rest.end != self.top.end => {
                    let parent =
                        tree.node_of(self.rest.end - 1).parent.expect("it came from above");
                    let end = if self.top.contains(&parent) {
                        self.top.end
                    } else {
                        tree.node_of(parent).buckets().end
                    };
                    self.rest = parent + 1..end;
                }
                found => return found,
            }
        }
    }
}
