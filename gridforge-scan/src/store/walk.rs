//! From a box in the world to the blocks that can have a lane in it.
//!
//! For each grid that the box touches, the walk turns it into a window of keys and goes down that
//! grid's tree. At a node, a few operations give a mask of the occupied buckets in the window. It
//! lists the blocks of those that have lanes, and then goes into those that are split. So its work
//! follows what is there, however large the box.

use std::ops::Range;

use gridforge_core::GridWorld;
use gridforge_core::internal::{GridLookup, GridsTouching, WideBox};

use super::keys::Window;
use super::node::{NODE_BUCKETS, NodeId};
use super::{BucketId, Trees};
use crate::kernel::SetBits;

/// Keys have 22 bits. All but three levels of a tree take two or more of them.
const DEEPEST_TREE: usize = 16;
/// How many block numbers are written at once.
const STRIDE: usize = 4;
/// A list is full from this length on.
const FULL: usize = 48;

/// Block numbers, a few at a time.
#[derive(Debug)]
pub(crate) struct BlockList([u32; FULL + STRIDE]);

impl BlockList {
    pub const EMPTY: Self = Self([0; FULL + STRIDE]);

    #[inline]
    pub fn get(&self, range: Range<usize>) -> &[u32] {
        &self.0[range]
    }
}

#[derive(Debug)]
pub(crate) struct Walk<'w> {
    trees: &'w Trees,
    world: &'w GridWorld,
    grids: GridsTouching<'w>,
    /// Buckets with none of these groups are passed by.
    groups: u32,
    /// The box, in the keys of the current grid.
    window: Window,
    /// The split buckets still to go into, for each node above that has any: the node's first
    /// bucket, and a mask.
    firsts: [BucketId; DEEPEST_TREE],
    splits: [u64; DEEPEST_TREE],
    depth: usize,
    /// The buckets still to list in the current node, likewise, and the blocks in the current bucket.
    leaves: (BucketId, SetBits),
    blocks: Range<u32>,
    is_done: bool,
}

impl<'w> Walk<'w> {
    #[inline]
    pub fn new(trees: &'w Trees, world: &'w GridWorld, area: WideBox, groups: u32) -> Self {
        Self {
            trees,
            world,
            grids: world.grid_ids_touching(area),
            groups,
            window: Window::default(),
            firsts: [0; DEEPEST_TREE],
            splits: [0; DEEPEST_TREE],
            depth: 0,
            leaves: (0, SetBits(0)),
            blocks: 0..0,
            is_done: false,
        }
    }

    #[inline]
    pub fn is_done(&self) -> bool {
        self.is_done
    }

    /// Lists the next blocks, and returns how many.
    #[inline(never)]
    pub fn list_blocks(&mut self, list: &mut BlockList) -> usize {
        let (buckets, groups) = (&self.trees.buckets[..], self.groups);
        let ((mut first, mut leaves), mut blocks, mut len) = (self.leaves, self.blocks.clone(), 0);
        while len < FULL {
            if blocks.is_empty() {
                let Some(child) = leaves.next() else {
                    let Some(next) = self.next_leaves() else {
                        self.is_done = true;
                        return len;
                    };
                    (first, leaves) = next;
                    continue;
                };
                let bucket = &buckets[(first + child) as usize];
                if bucket.groups & groups == 0 {
                    continue;
                }
                blocks = bucket.blocks();
            }
            // Whether a bucket has one block or two is a coin toss, so write more than enough and let
            // the next bucket cover the surplus.
            list.0[len..len + STRIDE].copy_from_slice(&[0, 1, 2, 3].map(|nth| blocks.start + nth));
            let count = blocks.len().min(STRIDE);
            (len, blocks.start) = (len + count, blocks.start + count as u32);
        }
        (self.leaves, self.blocks) = ((first, leaves), blocks);
        len
    }

    /// Goes to the next node, and returns its buckets with lanes in the window.
    #[inline(always)]
    fn next_leaves(&mut self) -> Option<(BucketId, SetBits)> {
        let id = self.next_split_node().or_else(|| self.next_root())?;
        let node = &self.trees.nodes[id as usize];
        let (first, near) = (id * NODE_BUCKETS, node.children_in(&self.window));
        (self.firsts[self.depth], self.splits[self.depth]) = (first, near & node.split);
        self.depth += usize::from(near & node.split != 0);
        Some((first, SetBits(near & !node.split)))
    }

    #[inline(always)]
    fn next_split_node(&mut self) -> Option<NodeId> {
        loop {
            let top = self.depth.checked_sub(1)?;
            let (child, rest) =
                (self.splits[top].trailing_zeros(), self.splits[top] & (self.splits[top] - 1));
            (self.splits[top], self.depth) = (rest, top + usize::from(rest != 0));
            let bucket = &self.trees[self.firsts[top] + child];
            if bucket.groups & self.groups != 0 {
                return Some(bucket.start);
            }
        }
    }

    #[inline(always)]
    fn next_root(&mut self) -> Option<NodeId> {
        loop {
            let Some(tree) = self.trees.of_grid(self.grids.next()?) else { continue };
            self.window = if tree.keys.is_hex {
                tree.keys.hex_window(self.world.grid(tree.grid)?, self.grids.area())
            } else {
                tree.keys.window(self.grids.area())
            };
            return Some(tree.root);
        }
    }
}
