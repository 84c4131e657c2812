//! A bounding volume hierarchy whose shape depends only on what it holds.
//!
//! It is a binary trie over Morton codes: a branch splits its leaves at the highest bit in which
//! their [`SortKey`]s differ. That needs no balancing, and a change refits only the boxes on its
//! path to the root.

use glam::{Vec3, Vec3A};
use smallvec::SmallVec;

use crate::space::WideBox;

/// Where a leaf goes in the tree. No two leaves may have the same `tie`.
#[derive(Clone, Copy, Debug)]
pub struct SortKey {
    /// Usually the centre of its box.
    pub point: Vec3,
    /// Tells apart leaves with the same point.
    pub tie: u64,
}

/// Identifies one bit of a Morton code: its position in its word, and which of [`SortKey::words`]
/// that is. Greater ones split the tree nearer the root.
type Bit = (u8, u8);

impl SortKey {
    /// The four words that are interleaved: `tie`, then x, y and z in fixed point. The coordinates
    /// are shifted up by 32 bits, so that position splits the tree before a small `tie` does.
    fn words(self) -> [u128; 4] {
        // Steps of 2^-34, out to the farthest grid at about 2^60. `tie` orders points that are
        // closer.
        let fixed = |v: f32| {
            ((f64::from(v.clamp(-2e18, 2e18)) * (1u64 << 34) as f64) as i128 + (1 << 95))
                .cast_unsigned()
                << 32
        };
        [self.tie.into(), fixed(self.point.x), fixed(self.point.y), fixed(self.point.z)]
    }

    fn highest_difference(self, other: Self) -> Option<Bit> {
        let differences = self.words().into_iter().zip(other.words()).map(|(a, b)| a ^ b);
        differences
            .zip(0..)
            .filter_map(|(bits, word)| Some((bits.checked_ilog2()? as u8, word)))
            .max()
    }

    fn side(self, (weight, word): Bit) -> usize {
        (self.words()[usize::from(word)] >> weight) as usize & 1
    }
}

#[derive(Clone, Copy, Debug)]
enum Kind<T> {
    Leaf(T),
    Branch(Bit, [u32; 2]),
}

#[derive(Clone, Copy, Debug)]
struct Node<T> {
    bounds: WideBox,
    /// For a branch, any key that matches all its leaves in the bits above the one it splits at.
    key: SortKey,
    kind: Kind<T>,
}

/// Values with boxes, found by where they are.
#[derive(Debug)]
pub struct BoxTree<T> {
    nodes: Vec<Node<T>>,
    free_nodes: Vec<u32>,
    root: Option<u32>,
}

crate::impl_reusing_clone!(BoxTree<T> { nodes, free_nodes, root });

impl<T> Default for BoxTree<T> {
    fn default() -> Self {
        Self { nodes: Vec::new(), free_nodes: Vec::new(), root: None }
    }
}

impl<T: Copy> BoxTree<T> {
    /// The box around all leaves.
    #[inline]
    pub fn bounding_box(&self) -> Option<WideBox> {
        self.root.map(|root| self.nodes[root as usize].bounds)
    }

    /// The leaf, if there is just one.
    #[inline]
    pub fn only(&self) -> Option<&T> {
        match &self.nodes.get(self.root? as usize)?.kind {
            Kind::Leaf(value) => Some(value),
            Kind::Branch(..) => None,
        }
    }

    /// Adds a leaf.
    pub fn insert(&mut self, key: SortKey, bounds: WideBox, value: T) {
        let leaf = self.store(Node { bounds, key, kind: Kind::Leaf(value) });
        self.root = Some(self.root.map_or(leaf, |root| self.join(root, leaf)));
    }

    /// Removes a leaf that is there, and returns its bounds.
    pub fn remove(&mut self, key: SortKey) -> WideBox {
        let (root, bounds) = self.without(self.root.expect("the leaf is in the tree"), key);
        self.root = root;
        bounds
    }

    /// The subtree at `top` with `leaf` added.
    fn join(&mut self, top: u32, leaf: u32) -> u32 {
        let (old, new) = (self.nodes[top as usize], self.nodes[leaf as usize]);
        let difference = old.key.highest_difference(new.key);
        let bounds = old.bounds.union(new.bounds);
        if let Kind::Branch(bit, mut children) = old.kind
            && difference <= Some(bit)
        {
            children[new.key.side(bit)] = self.join(children[new.key.side(bit)], leaf);
            self.nodes[top as usize] = Node { bounds, kind: Kind::Branch(bit, children), ..old };
            return top;
        }
        let bit = difference.expect("ties differ");
        let mut children = [top; 2];
        children[new.key.side(bit)] = leaf;
        self.store(Node { bounds, kind: Kind::Branch(bit, children), ..new })
    }

    /// What remains of the subtree at `top` without a leaf, and that leaf's bounds.
    fn without(&mut self, top: u32, key: SortKey) -> (Option<u32>, WideBox) {
        let old = self.nodes[top as usize];
        let Kind::Branch(bit, mut children) = old.kind else {
            self.free_nodes.push(top);
            return (None, old.bounds);
        };
        let (rest, removed) = self.without(children[key.side(bit)], key);
        let Some(rest) = rest else {
            self.free_nodes.push(top);
            return (Some(children[1 - key.side(bit)]), removed);
        };
        children[key.side(bit)] = rest;
        let [low, high] = children.map(|child| self.nodes[child as usize].bounds);
        self.nodes[top as usize] =
            Node { bounds: low.union(high), kind: Kind::Branch(bit, children), ..old };
        (Some(top), removed)
    }

    fn store(&mut self, node: Node<T>) -> u32 {
        let at = self.free_nodes.pop().unwrap_or_else(|| {
            self.nodes.push(node);
            self.nodes.len() as u32 - 1
        });
        self.nodes[at as usize] = node;
        at
    }

    /// The leaf reached by always taking the lower child if it holds `point`.
    #[inline]
    pub fn first_at(&self, point: Vec3A) -> Option<&T> {
        let mut at = self.root?;
        let area = WideBox { min: point, max: point };
        loop {
            match self.nodes[at as usize].kind {
                Kind::Leaf(ref value) => return Some(value),
                Kind::Branch(_, [low, high]) => {
                    let is_low = self.nodes[low as usize].bounds.intersects(&area);
                    at = std::hint::select_unpredictable(is_low, low, high);
                }
            }
        }
    }

    /// Starts a search.
    #[inline]
    pub fn leaves(&self) -> Leaves {
        Leaves { next: self.root, later: SmallVec::new() }
    }
}

/// A search in progress. Only a tree some 28 levels deep makes it allocate.
#[derive(Clone, Debug)]
pub struct Leaves {
    next: Option<u32>,
    later: SmallVec<[u32; 28]>,
}

impl Leaves {
    /// The value of the next leaf that touches `area`. A tree of one leaf yields it untested.
    #[inline]
    pub fn next_touching<'w, T>(&mut self, tree: &'w BoxTree<T>, area: &WideBox) -> Option<&'w T> {
        self.next_where(tree, |bounds| bounds.intersects(area))
    }

    /// The value of the next leaf whose box passes `is_wanted`. Whenever a box passes, every box
    /// that contains it must pass too.
    #[inline]
    pub fn next_where<'w, T>(
        &mut self,
        tree: &'w BoxTree<T>,
        is_wanted: impl Fn(&WideBox) -> bool,
    ) -> Option<&'w T> {
        let mut at = self.next.take().or_else(|| self.later.pop())?;
        loop {
            let [low, high] = match tree.nodes[at as usize].kind {
                Kind::Leaf(ref value) => return Some(value),
                Kind::Branch(_, children) => children,
            };
            let touches = |child: u32| is_wanted(&tree.nodes[child as usize].bounds);
            let (in_low, in_high) = (touches(low), touches(high));
            // Which child a small box is in is unpredictable, so select it without branching.
            at = std::hint::select_unpredictable(in_low, low, high);
            match u8::from(in_low) + u8::from(in_high) {
                0 => at = self.later.pop()?,
                1 => {}
                _ => self.later.push(high),
            }
        }
    }
}
