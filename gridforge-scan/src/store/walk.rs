//! From a box in the world to a list of the blocks that can have a lane in it.
//!
//! For each grid near the box, the walk turns it into a window of keys, and goes along the rows of
//! the root's buckets in that window. It lists the blocks of each, and goes through a split one in
//! the same way before it carries on. A tree has fewer buckets than lanes, give or take a node, so
//! the work follows what is there however large the box.
//!
//! A scan of a large world mostly waits for memory. So the walk reads no block, but starts loading
//! each, and does not branch on whether a bucket has none, one or two.

use std::hint::select_unpredictable;
use std::ops::Range;

use glam::Vec3A;
use gridforge_core::GridWorld;
use gridforge_core::internal::{GridLookup, GridWrapping, GridsNear, Rows, WideBox};

use super::node::Node;
use super::{Blocks, BucketId, Lane, Store, Tree};
use crate::kernel::{BLOCK, Field};

/// How many blocks are listed at a time. Every scan pays for clearing this many.
pub(crate) const LISTED: usize = 48;

#[derive(Debug)]
pub(crate) struct Walk<'w> {
    store: &'w Store,
    world: &'w GridWorld,
    grids: GridsNear<'w>,
    /// Buckets with none of these groups are passed by.
    groups: u32,
    /// How much wider the box is than the query's own, for the sake of small bodies.
    overhang: f32,
    /// Whether it was then cut back at its lowest z.
    is_cut: bool,
    /// The current tree, and the split bucket whose node it is in, if that is not the root.
    tree: Option<&'w Tree>,
    parent: Option<BucketId>,
    /// What is left of the current node, of its current row, and of the blocks of a long bucket.
    rows: Rows,
    row: Range<BucketId>,
    run: Range<Lane>,
    is_done: bool,
}

impl<'w> Walk<'w> {
    #[inline]
    pub fn new(store: &'w Store, world: &'w GridWorld, area: WideBox, groups: u32) -> Self {
        let (tree, parent, rows, row, run, is_done) = Default::default();
        let grids = world.grids_near(area);
        Self {
            store,
            world,
            grids,
            groups,
            overhang: 0.0,
            is_cut: false,
            tree,
            parent,
            rows,
            row,
            run,
            is_done,
        }
    }

    /// Tells it that its box has been widened by so much, of which narrow buckets need only a part.
    #[inline]
    pub fn allow_for(&mut self, overhang: f32, is_cut: bool) {
        (self.overhang, self.is_cut) = (overhang, is_cut);
    }

    /// Starts again, on another box.
    pub fn restart(&mut self, area: WideBox) {
        let Self { overhang, is_cut, .. } = *self;
        *self = Self { overhang, is_cut, ..Self::new(self.store, self.world, area, self.groups) };
    }

    #[inline]
    pub fn area(&self) -> &WideBox {
        self.grids.area()
    }

    #[inline]
    pub fn is_done(&self) -> bool {
        self.is_done
    }

    /// Lists the next blocks, and returns how many.
    #[inline]
    pub fn list(&mut self, list: &mut [Lane; LISTED]) -> usize {
        let (blocks, mut len) = (self.store.lanes.blocks(), 0);
        loop {
            if let Some(tree) = self.tree {
                while !self.run.is_empty() && len < LISTED {
                    blocks.prefetch_axes(self.run.start);
                    (list[len], len) = (self.run.start, len + 1);
                    self.run.start += BLOCK;
                }
                let stop;
                (len, stop) = self.list_short(tree, blocks, list, len);
                match stop {
                    Some(_) if len + 2 > LISTED => return len,
                    Some(id) => self.enter(tree, id),
                    None if !self.run.is_empty() => return len,
                    None => self.leave_node(tree),
                }
            } else if let Some(&grid) = self.grids.next() {
                self.tree = self.store.trees.of_grid(grid);
                self.tree.inspect(|tree| self.rows = self.rows_of(tree, &tree.root));
            } else {
                self.is_done = true;
                return len;
            }
        }
    }

    /// Lists the blocks of the node's next buckets, and returns the list's length. It stops at a bucket
    /// that has more than two or finds no room, and names it.
    #[inline(always)]
    fn list_short(
        &mut self,
        tree: &Tree,
        blocks: Blocks,
        list: &mut [Lane; LISTED],
        mut len: usize,
    ) -> (usize, Option<BucketId>) {
        let (groups, mut row) = (self.groups, self.row.clone());
        loop {
            let mut rest = tree.buckets[row.start as usize..row.end as usize].iter();
            while let Some(bucket) = rest.next() {
                let count = select_unpredictable(bucket.groups & groups == 0, 0, bucket.blocks());
                if count > 2 || len > LISTED - 2 {
                    self.row = row.end - 1 - rest.len() as u32..row.end;
                    return (len, Some(self.row.start));
                }
                list[len..len + 2].copy_from_slice(&[bucket.start, bucket.start + BLOCK]);
                len += count as usize;
                if groups == u32::MAX {
                    blocks.prefetch_axes(bucket.start);
                    blocks.prefetch(bucket.start, Field::Owner);
                    blocks.prefetch(bucket.start + count / 2 * BLOCK, Field::X);
                }
            }
            let Some(next) = self.rows.next() else { break };
            row = next;
        }
        self.row = 0..0;
        (len, None)
    }

    /// Goes into the first bucket of `row`, which is long or split.
    #[inline]
    fn enter(&mut self, tree: &Tree, id: BucketId) {
        let bucket = tree[id];
        if bucket.is_split {
            self.rows = self.rows_of(tree, tree.node_of(bucket.start));
            (self.parent, self.row) = (Some(id), 0..0);
        } else {
            self.run = bucket.start..bucket.start + bucket.blocks() * BLOCK;
            self.row.start += 1;
        }
    }

    /// Goes on after the current node's bucket, or else with the next grid.
    #[inline]
    fn leave_node(&mut self, tree: &Tree) {
        let Some(id) = self.parent else { return self.tree = None };
        let node = tree.node_of(id);
        self.rows = self.rows_of(tree, node);
        (self.parent, self.row) = (node.parent, self.rows.resume_after(id));
    }

    /// The buckets of a node that the box reaches.
    #[inline]
    fn rows_of(&self, tree: &Tree, node: &Node) -> Rows {
        let area = if self.overhang > 0.0 && self.overhang > tree.keys.most_overhang(node.shift) {
            self.area_for(tree, node)
        } else {
            *self.area()
        };
        let hexes = if tree.keys.is_hex { self.world.grid(tree.grid) } else { None };
        node.buckets_in(
            &hexes
                .map_or_else(|| tree.keys.window(&area), |grid| tree.keys.hex_window(grid, &area)),
        )
    }

    /// The box, less the overhang that no small body in a node can have.
    #[cold]
    #[inline(never)]
    fn area_for(&self, tree: &Tree, node: &Node) -> WideBox {
        let (spare, &WideBox { min, max }) =
            (self.overhang - tree.keys.most_overhang(node.shift), self.area());
        let spare_below = Vec3A::new(spare, spare, if self.is_cut { 0.0 } else { spare });
        let narrow = WideBox { min: min + spare_below, max: max - spare };
        // Where it was cut at a wrapped edge, it was not widened.
        let Some(period) = self.world.periods().map(|it| WideBox::from(it.bounds())) else {
            return narrow;
        };
        WideBox {
            min: Vec3A::select(min.cmple(period.min), min, narrow.min),
            max: Vec3A::select(max.cmpge(period.max), max, narrow.max),
        }
    }
}
