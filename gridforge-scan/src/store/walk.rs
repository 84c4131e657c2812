//! From a box in the world to the blocks that can have a lane in it.
//!
//! For each grid near the box, the walk turns it into a window of keys, and goes along the rows of the
//! root's buckets in that window. It lists the blocks of each, and goes through a split one in the same
//! way before it carries on. A tree has fewer buckets than lanes, give or take a node, so the work
//! follows what is there however large the box.

use std::ops::Range;

use gridforge_core::GridWorld;
use gridforge_core::internal::{GridLookup, GridsNear, Rows, WideBox};

use super::keys::Window;
use super::resizing::LONGEST_SHARED_BUCKET;
use super::{Bucket, BucketId, Store, Tree};
use crate::kernel::{Block, LANES, prefetch};

/// How many block numbers are written at once.
const STRIDE: usize = 4;
/// A list is full from this length on.
const FULL: usize = 36;
/// A bucket up to this long takes one stride, and is not split.
const SHORT: u32 = (STRIDE * LANES) as u32;
const _: () = assert!(SHORT <= LONGEST_SHARED_BUCKET / 2);

/// Block numbers, a few at a time.
pub(crate) type BlockList = [u32; FULL + STRIDE];

#[derive(Debug)]
pub(crate) struct Walk<'w> {
    store: &'w Store,
    world: &'w GridWorld,
    grids: GridsNear<'w>,
    /// Buckets with none of these groups are passed by.
    groups: u32,
    /// The current grid's tree, and the box in its keys.
    tree: Option<&'w Tree>,
    window: Window,
    /// The split bucket whose node it is in, if that is not the root.
    parent: Option<BucketId>,
    /// What is left of the current node, of the current row, and of the current bucket.
    rows: Rows,
    row: Range<BucketId>,
    blocks: Range<u32>,
    is_done: bool,
}

impl<'w> Walk<'w> {
    #[inline]
    pub fn new(store: &'w Store, world: &'w GridWorld, area: WideBox, groups: u32) -> Self {
        let (tree, window, parent, rows, row, blocks, is_done) = Default::default();
        Self {
            store,
            world,
            grids: world.grids_near(area),
            groups,
            tree,
            window,
            parent,
            rows,
            row,
            blocks,
            is_done,
        }
    }

    #[inline]
    pub fn is_done(&self) -> bool {
        self.is_done
    }

    /// Lists the next blocks, starts loading them, and returns how many there are.
    #[inline(never)]
    pub fn list_blocks(&mut self, list: &mut BlockList) -> usize {
        let (mut len, blocks) = (0, self.store.lanes.columns().blocks);
        loop {
            if !self.blocks.is_empty() {
                len = self.list_long_bucket(list, len);
                if len >= FULL {
                    return len;
                }
            }
            let Some(tree) = self.tree.or_else(|| self.enter_next_grid()) else {
                self.is_done = true;
                return len;
            };
            len = list_short_buckets(
                (&tree.buckets, blocks.as_ptr()),
                (&mut self.rows, &mut self.row),
                self.groups,
                list,
                len,
            );
            match (self.row.next(), self.parent) {
                (Some(bucket), _) => self.enter_bucket(tree, bucket),
                (None, Some(parent)) => self.resume_after(tree, parent),
                (None, None) => self.tree = None,
            }
        }
    }

    #[inline]
    fn enter_next_grid(&mut self) -> Option<&'w Tree> {
        let tree = self.grids.find_map(|&grid| self.store.trees.of_grid(grid))?;
        let (keys, area) = (&tree.keys, self.grids.area());
        let window = if keys.is_hex {
            keys.hex_window(self.world.grid(tree.grid)?, area)
        } else {
            keys.window(area)
        };
        (self.tree, self.window, self.rows) = (Some(tree), window, tree.root.buckets_in(&window));
        self.tree
    }

    #[inline(never)]
    fn enter_bucket(&mut self, tree: &Tree, id: BucketId) {
        let bucket = &tree[id];
        if bucket.is_split {
            (self.parent, self.rows, self.row) =
                (Some(id), tree.node_of(bucket.start).buckets_in(&self.window), 0..0);
        } else {
            self.blocks = bucket.start..bucket.start + bucket.block_count();
        }
    }

    #[inline(never)]
    fn resume_after(&mut self, tree: &Tree, bucket: BucketId) {
        let node = tree.node_of(bucket);
        (self.parent, self.rows) = (node.parent, node.buckets_in(&self.window));
        self.row = self.rows.resume_after(bucket);
    }

    #[inline(never)]
    fn list_long_bucket(&mut self, list: &mut BlockList, mut len: usize) -> usize {
        let blocks = self.store.lanes.columns().blocks;
        while len < FULL
            && let Some(block) = self.blocks.next()
        {
            Block::prefetch(blocks, block as usize);
            (list[len], len) = (block, len + 1);
        }
        len
    }
}

/// Lists the blocks of `row` and then `rows`, and returns the list's new length. It stops early with
/// `row` at a bucket that is not short or finds the list full.
///
/// This is where a scan spends its time before the kernel. Inlined, it would run out of registers.
#[inline(never)]
fn list_short_buckets(
    (buckets, blocks): (&[Bucket], *const Block),
    (rows, row): (&mut Rows, &mut Range<BucketId>),
    groups: u32,
    list: &mut BlockList,
    mut len: usize,
) -> usize {
    let mut next = Some(row.clone()).filter(|row| !row.is_empty()).or_else(|| rows.next());
    while let Some(Range { start, end }) = next {
        let mut rest = &buckets[start as usize..end as usize];
        while let [bucket, later @ ..] = rest {
            if bucket.groups & groups != 0 {
                if bucket.len > SHORT || len >= FULL {
                    *row = end - rest.len() as u32..end;
                    return len;
                }
                prefetch(blocks.wrapping_add(bucket.start as usize));
                write_stride(list, len, bucket.start);
                len += bucket.block_count() as usize;
            }
            rest = later;
        }
        next = rows.next();
    }
    *row = 0..0;
    len
}

/// Whether a bucket has one block or two is a coin toss, so this writes more than enough, and the next
/// bucket covers the surplus.
#[inline]
fn write_stride(list: &mut BlockList, at: usize, first: u32) {
    list[at..][..STRIDE].copy_from_slice(&[0, 1, 2, 3].map(|nth| first + nth));
}
