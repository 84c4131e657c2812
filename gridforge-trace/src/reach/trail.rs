//! The nodes that a search has found, each with the best way to it so far.

use std::hash::{BuildHasher, Hash};

use hashbrown::{DefaultHashBuilder, HashTable};

const NO_PARENT: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
pub(super) struct Node<K, X> {
    pub key: K,
    pub cost: f64,
    /// Whether no cheaper way is left to find.
    pub is_settled: bool,
    /// What else its engine keeps.
    pub extra: X,
    parent: u32,
}

impl<K, X> Node<K, X> {
    /// Takes a way if it is cheaper than the one it has. A way without a parent starts here.
    #[inline]
    pub fn offer(&mut self, cost: f64, parent: Option<u32>) -> bool {
        let is_cheaper = cost < self.cost && !self.is_settled;
        if is_cheaper {
            (self.cost, self.parent) = (cost, parent.unwrap_or(NO_PARENT));
        }
        is_cheaper
    }
}

/// Nodes are numbered in the order they were found.
#[derive(Clone, Debug)]
pub(super) struct Trail<K, X> {
    nodes: Vec<Node<K, X>>,
    numbers: HashTable<u32>,
    hasher: DefaultHashBuilder,
}

impl<K, X> Default for Trail<K, X> {
    fn default() -> Self {
        Self { nodes: Vec::new(), numbers: HashTable::new(), hasher: DefaultHashBuilder::default() }
    }
}

impl<K: Copy + Eq + Hash, X: Copy> Trail<K, X> {
    /// The cost follows the nodes, not the room that an earlier search has left.
    pub fn clear(&mut self) {
        if self.nodes.len() < self.numbers.capacity() / 1024 {
            for (number, node) in (0..).zip(&self.nodes) {
                let entry =
                    self.numbers.find_entry(self.hasher.hash_one(node.key), |&it| it == number);
                entry.expect("each node has an entry").remove();
            }
        } else {
            self.numbers.clear();
        }
        self.nodes.clear();
    }

    pub fn nodes(&self) -> &[Node<K, X>] {
        &self.nodes
    }

    #[inline]
    pub fn settled(&self, key: K) -> Option<&Node<K, X>> {
        let node = |number: &u32| &self.nodes[*number as usize];
        let number = self.numbers.find(self.hasher.hash_one(key), |it| node(it).key == key)?;
        Some(node(number)).filter(|node| node.is_settled)
    }

    #[inline]
    pub fn parent(&self, node: &Node<K, X>) -> Option<&Node<K, X>> {
        self.nodes.get(node.parent as usize)
    }

    /// A node, and those before it on its way, back to the start.
    pub fn way_back(&self, number: u32) -> impl Iterator<Item = &Node<K, X>> {
        std::iter::successors(self.nodes.get(number as usize), |node| self.parent(node))
    }

    /// The node for a key and its number. A new one has no way to it yet.
    #[inline]
    pub fn entry(&mut self, key: K, extra: impl FnOnce() -> X) -> (u32, &mut Node<K, X>) {
        let Self { nodes, numbers, hasher } = self;
        let key_at = |number: &u32| nodes[*number as usize].key;
        let entry = numbers.entry(
            hasher.hash_one(key),
            |it| key_at(it) == key,
            |it| hasher.hash_one(key_at(it)),
        );
        let number = *entry.or_insert(nodes.len() as u32).get();
        if number as usize == nodes.len() {
            let (cost, parent) = (f64::INFINITY, NO_PARENT);
            nodes.push(Node { key, cost, is_settled: false, extra: extra(), parent });
        }
        (number, &mut nodes[number as usize])
    }

    /// Marks a node as settled and returns it, unless it already was.
    #[inline]
    pub fn settle(&mut self, number: u32) -> Option<Node<K, X>> {
        let node = &mut self.nodes[number as usize];
        (!std::mem::replace(&mut node.is_settled, true)).then_some(*node)
    }
}
