//! A set of lattice points as a tree of 4 x 4 x 4 bit masks.
//!
//! A node on level 0 (a *brick*) has a bit per point; a node above has a bit per non-empty child.
//! Nodes live in one hash map, so membership is a single look-up, while a walk over a box skips
//! empty space and visits members in an order that depends on nothing but the members.

use glam::IVec3;
use hashbrown::HashMap;

use super::{BrickMask, brick_bit, brick_key};
use crate::space::IndexBox;

/// Enough for coordinates below 2^22.
const MAX_LEVELS: usize = 11;

/// A set of points with coordinates in `0..2^21`.
#[derive(Debug, Default)]
pub struct BitTree {
    nodes: HashMap<u64, u64>,
    /// The level of the root, which spans all coordinates in use.
    top: usize,
    len: u64,
}

#[inline]
fn node_key(level: usize, node: IVec3) -> u64 {
    (level as u64) << 57 | brick_key(node)
}

impl BitTree {
    /// Empties the set and sizes it for points below `dimensions`.
    pub fn reset(&mut self, dimensions: IVec3) {
        self.nodes.clear();
        self.top = (dimensions.max_element() - 1).max(1).ilog2() as usize / 2;
        self.len = 0;
    }

    /// The number of points.
    pub fn count(&self) -> u64 {
        self.len
    }

    /// Whether `point` is in the set.
    #[inline]
    pub fn contains(&self, point: IVec3) -> bool {
        self.mask(0, point >> 2) & brick_bit(point) != 0
    }

    /// Adds a point, and returns whether it is new.
    pub fn insert(&mut self, mut point: IVec3) -> bool {
        if self.contains(point) {
            return false;
        }
        self.len += 1;
        for level in 0..=self.top {
            let mask = self.nodes.entry(node_key(level, point >> 2)).or_default();
            if std::mem::replace(mask, *mask | brick_bit(point)) != 0 {
                break;
            }
            point >>= 2;
        }
        true
    }

    /// Removes a point, and returns whether it was there.
    pub fn remove(&mut self, mut point: IVec3) -> bool {
        if !self.contains(point) {
            return false;
        }
        self.len -= 1;
        for level in 0..=self.top {
            let key = node_key(level, point >> 2);
            let mask = self.nodes.get_mut(&key).expect("a member's ancestors exist");
            *mask &= !brick_bit(point);
            if *mask != 0 {
                break;
            }
            self.nodes.remove(&key);
            point >>= 2;
        }
        true
    }

    /// The members inside `range`.
    pub fn within(&self, range: IndexBox) -> Within<'_> {
        // Start at the lowest node that spans the range.
        let differing = (range.min ^ range.max).max_element().max(1);
        let top = (differing.ilog2() as usize / 2).min(self.top);
        let node = range.min >> (2 * top as i32 + 2);
        let mut walk =
            Within { tree: self, range, node, level: top, top, pending: [0; MAX_LEVELS] };
        walk.open_node();
        walk
    }

    #[inline]
    fn mask(&self, level: usize, node: IVec3) -> u64 {
        self.nodes.get(&node_key(level, node)).copied().unwrap_or(0)
    }
}

crate::impl_reusing_clone!(BitTree { nodes, top, len });

/// A depth-first walk over the members of a [`BitTree`] inside a box.
#[derive(Clone, Debug)]
pub struct Within<'a> {
    tree: &'a BitTree,
    range: IndexBox,
    node: IVec3,
    level: usize,
    top: usize,
    /// The children still to visit, for the current node and each of its ancestors.
    pending: [u64; MAX_LEVELS],
}

impl Within<'_> {
    fn open_node(&mut self) {
        let shift = 2 * self.level as i32;
        let children = IndexBox { min: self.range.min >> shift, max: self.range.max >> shift };
        self.pending[self.level] =
            BrickMask::of_range(self.node, children).bits & self.tree.mask(self.level, self.node);
    }
}

impl Iterator for Within<'_> {
    type Item = IVec3;

    fn next(&mut self) -> Option<IVec3> {
        loop {
            let mut children = BrickMask { brick: self.node, bits: self.pending[self.level] };
            if let Some(child) = children.next() {
                self.pending[self.level] = children.bits;
                if self.level == 0 {
                    return Some(child);
                }
                self.node = child;
                self.level -= 1;
                self.open_node();
            } else if self.level == self.top {
                return None;
            } else {
                self.node >>= 2;
                self.level += 1;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn agrees_with_a_plain_set() {
        let mut rng = fastrand::Rng::with_seed(1);
        for side in [1, 4, 5, 17, 300, 1 << 21] {
            let mut point = || IVec3::from_array([(); 3].map(|()| rng.i32(0..side)));
            let mut tree = BitTree::default();
            let mut set = BTreeSet::new();
            tree.reset(IVec3::splat(side));
            for _ in 0..300 {
                let (a, b) = (point(), point());
                assert_eq!(tree.insert(a), set.insert(a.to_array()));
                assert_eq!(tree.remove(b), set.remove(&b.to_array()));
                let range = IndexBox { min: a.min(b), max: a.max(b) };
                let mut found: Vec<_> = tree.within(range).map(|p| p.to_array()).collect();
                found.sort_unstable();
                assert!(set.iter().filter(|&&p| range.contains(p.into())).eq(&found));
            }
            set.into_iter().for_each(|p| assert!(tree.remove(p.into())));
            assert!(tree.nodes.is_empty());
        }
    }
}
