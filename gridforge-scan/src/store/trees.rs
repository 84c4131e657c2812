//! A tree of buckets for each grid that has registrations.

use std::ops::{Index, IndexMut};

use glam::IVec3;
use gridforge_core::internal::GridIdParts;
use gridforge_core::{Grid, GridId};
use slab::Slab;

use super::node::{NODE_BUCKETS, Node, NodeId, node_and_bit};
use super::{Bucket, BucketId, KeySpace};

pub(crate) type TreeId = u32;

#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(crate) struct Tree {
    pub grid: GridId,
    pub(super) root: NodeId,
    pub keys: KeySpace,
}

/// The trees share their memory, and what an emptied one gives back goes to the next.
#[derive(Debug, Default)]
pub(crate) struct Trees {
    trees: Slab<Tree>,
    /// By grid slot. A newer grid takes over its slot, which leaves the tree of a grid that was never
    /// evicted reachable only through its occupants.
    by_slot: Vec<Option<TreeId>>,
    /// How many trees have been left like that.
    leftovers: usize,
    pub(super) nodes: Vec<Node>,
    pub(super) buckets: Vec<Bucket>,
    /// Their buckets are all empty.
    pub(super) free_nodes: Vec<NodeId>,
}

gridforge_core::impl_reusing_clone!(Trees {
    trees,
    by_slot,
    leftovers,
    nodes,
    buckets,
    free_nodes
});

impl Trees {
    #[inline]
    pub fn get(&self, tree: TreeId) -> &Tree {
        &self.trees[tree as usize]
    }

    /// The tree of a grid that has registrations.
    #[inline]
    pub fn of_grid(&self, grid: GridId) -> Option<&Tree> {
        let tree = self.get((*self.by_slot.get(grid.slot())?)?);
        (tree.grid == grid).then_some(tree)
    }

    /// The trees of a grid that may be gone, in no useful order.
    pub fn even_leftovers_of(&self, grid: GridId) -> Vec<&Tree> {
        if self.leftovers == 0 {
            return self.of_grid(grid).into_iter().collect();
        }
        self.all().map(|(_, tree)| tree).filter(|tree| tree.grid == grid).collect()
    }

    pub(super) fn all(&self) -> impl Iterator<Item = (TreeId, &Tree)> {
        self.trees.iter().map(|(id, tree)| (id as TreeId, tree))
    }

    /// The tree of a grid that the caller is about to add a lane to.
    #[inline]
    pub(super) fn open(&mut self, grid: &Grid) -> TreeId {
        let listed = self.by_slot.get(grid.id().slot()).copied().flatten();
        let is_its_own =
            |&id: &TreeId| self.get(id).grid == grid.id() && self.get(id).keys.fits(grid);
        listed.filter(is_its_own).unwrap_or_else(|| self.plant(grid))
    }

    fn plant(&mut self, grid: &Grid) -> TreeId {
        let (keys, slot) = (KeySpace::new(grid), grid.id().slot());
        let root = self.add_node(Node::new(&keys, Node::ROOT, keys.top_shift(), IVec3::ZERO));
        let id = self.trees.insert(Tree { grid: grid.id(), root, keys }) as TreeId;
        self.by_slot.resize(self.by_slot.len().max(slot + 1), None);
        self.leftovers += usize::from(self.by_slot[slot].replace(id).is_some());
        id
    }

    /// Removes a tree that has emptied.
    pub(super) fn fell(&mut self, id: TreeId) {
        let tree = self.trees.remove(id as usize);
        self.free_nodes.push(tree.root);
        self.leftovers -=
            usize::from(self.by_slot[tree.grid.slot()].take_if(|listed| *listed == id).is_none());
    }

    pub(super) fn add_node(&mut self, node: Node) -> NodeId {
        let id = self.free_nodes.pop().unwrap_or_else(|| {
            self.nodes.push(node);
            let buckets = self.nodes.len() * NODE_BUCKETS as usize;
            assert!(buckets < Node::ROOT as usize, "capacity overflow");
            self.buckets.resize(buckets, Bucket::default());
            self.nodes.len() as NodeId - 1
        });
        self.nodes[id as usize] = node;
        id
    }

    /// The node that a bucket is in.
    #[inline]
    pub(super) fn node_of(&self, bucket: BucketId) -> &Node {
        &self.nodes[node_and_bit(bucket).0]
    }

    #[inline]
    pub fn is_split(&self, bucket: BucketId) -> bool {
        self.node_of(bucket).split & node_and_bit(bucket).1 != 0
    }

    /// A bucket is two to this power keys wide.
    #[inline]
    pub fn shift_of(&self, bucket: BucketId) -> u8 {
        self.node_of(bucket).shift
    }

    /// Whether two buckets are in one row along x of one node.
    #[inline]
    pub fn share_row(&self, a: BucketId, b: BucketId) -> bool {
        a ^ b < self.node_of(a).bucket_counts().0
    }

    /// The buckets that hold `key`, from the largest down to the one that is not split.
    #[inline]
    pub(super) fn path(&self, tree: &Tree, key: IVec3) -> impl Iterator<Item = BucketId> + use<'_> {
        let mut next = Some(tree.root);
        std::iter::from_fn(move || {
            let (id, node) = next.map(|id| (id, &self.nodes[id as usize]))?;
            let child = node.child_at(key);
            let bucket = id * NODE_BUCKETS + child;
            next = (node.split >> child & 1 != 0).then(|| self[bucket].start);
            Some(bucket)
        })
    }
}

impl Index<BucketId> for Trees {
    type Output = Bucket;

    #[inline]
    fn index(&self, bucket: BucketId) -> &Bucket {
        &self.buckets[bucket as usize]
    }
}

impl IndexMut<BucketId> for Trees {
    #[inline]
    fn index_mut(&mut self, bucket: BucketId) -> &mut Bucket {
        &mut self.buckets[bucket as usize]
    }
}
