//! Whether two nodes of a graph are connected, and what earlier answers have shown.
//!
//! A flood starts at each node and heads for the other. They end when they meet, or when one has filled
//! its region, so the smaller region bounds the work. Floods that touch are merged, and are kept until the
//! terrain changes. Most questions then take two look-ups.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hash::Hash;
use std::ops::ControlFlow;

use hashbrown::HashMap;

use super::PathError;

/// Its edges go both ways.
pub(super) trait Graph {
    type Node: Copy + Eq + Hash;

    /// How many voxels of the limit a node counts for.
    const WORTH: u64;

    /// Calls `f` with each neighbour, and a number that grows with its distance from `target`.
    fn try_each_neighbor(
        &mut self,
        node: Self::Node,
        target: Self::Node,
        f: impl FnMut(Self::Node, f32) -> ControlFlow<()>,
    ) -> ControlFlow<()>;
}

#[derive(Clone, Copy, Debug)]
struct Flood {
    /// A flood that it has been merged into, or itself.
    parent: u32,
    /// Whether it has filled its region.
    is_whole: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Regions<N> {
    /// The last flood that reached each node.
    marks: HashMap<N, u32>,
    floods: Vec<Flood>,
    /// The nodes that the two floods under way have reached, and for each flood their distances and numbers.
    reached: Vec<N>,
    queues: [BinaryHeap<Reverse<(u32, u32)>>; 2],
}

impl<N> Default for Regions<N> {
    fn default() -> Self {
        let (marks, floods, reached, queues) = Default::default();
        Self { marks, floods, reached, queues }
    }
}

impl<N: Copy + Eq + Hash> Regions<N> {
    pub fn forget(&mut self) {
        // Clearing takes as long as the table is large.
        if self.marks.capacity() > 16 * self.marks.len() + (1 << 14) {
            self.marks = HashMap::new();
        }
        self.marks.clear();
        self.floods.clear();
    }

    /// Each node that it reaches comes out of `allowance`.
    pub fn connects<G: Graph<Node = N>>(
        &mut self,
        graph: &mut G,
        ends: [N; 2],
        allowance: &mut u64,
    ) -> Result<bool, PathError> {
        let known = ends.map(|end| self.marks.get(&end).copied().map(|flood| self.root(flood)));
        if ends[0] == ends[1] || known[0].is_some() && known[0] == known[1] {
            return Ok(true);
        }
        if known.into_iter().flatten().any(|flood| self.floods[flood as usize].is_whole) {
            return Ok(false);
        }
        self.reached.clear();
        let floods = [0, 1].map(|side| {
            let flood = self.floods.len() as u32;
            self.floods.push(Flood { parent: flood, is_whole: false });
            self.queues[side].clear();
            self.reach(side, flood, ends[side], 0.0);
            flood
        });
        for side in [0, 1].into_iter().cycle() {
            let Some(Reverse((_, number))) = self.queues[side].pop() else {
                let root = self.root(floods[side]);
                self.floods[root as usize].is_whole = true;
                return Ok(false);
            };
            let node = self.reached[number as usize];
            let outcome = graph.try_each_neighbor(node, ends[1 - side], |next, distance| {
                let worth =
                    if self.reach(side, floods[side], next, distance) { G::WORTH } else { 0 };
                let Some(left) = allowance.checked_sub(worth) else {
                    return ControlFlow::Break(());
                };
                *allowance = left;
                ControlFlow::Continue(())
            });
            if self.root(floods[0]) == self.root(floods[1]) {
                break;
            }
            if outcome.is_break() {
                return Err(PathError::GaveUp);
            }
        }
        Ok(true)
    }

    /// Returns whether the node is new to the flood.
    #[inline]
    fn reach(&mut self, side: usize, flood: u32, node: N, distance: f32) -> bool {
        match self.marks.insert(node, flood) {
            Some(earlier) if earlier == flood => return false,
            Some(earlier) => {
                let (earlier, own) = (self.root(earlier), self.root(flood));
                self.floods[earlier as usize].parent = own;
            }
            None => {}
        }
        self.queues[side].push(Reverse((distance.to_bits(), self.reached.len() as u32)));
        self.reached.push(node);
        true
    }

    #[inline]
    fn root(&mut self, mut flood: u32) -> u32 {
        loop {
            let parent = self.floods[flood as usize].parent;
            if parent == flood {
                return flood;
            }
            self.floods[flood as usize].parent = self.floods[parent as usize].parent;
            flood = parent;
        }
    }
}
