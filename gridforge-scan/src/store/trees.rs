//! A tree for each grid that has registrations.

use std::ops::{Index, IndexMut};

use gridforge_core::internal::GridIdParts;
use gridforge_core::{Grid, GridId};

use super::Tree;

pub(crate) type TreeId = u32;

/// In `by_slot`, a grid that has no tree.
const NONE: TreeId = TreeId::MAX;

#[derive(Debug, Default)]
pub(crate) struct Trees {
    trees: Vec<Tree>,
    /// The emptied ones, which keep a little memory for the next grid.
    free: Vec<TreeId>,
    /// By grid slot. A newer grid takes over its slot, which leaves the tree of a grid that was never
    /// evicted reachable only through its occupants.
    by_slot: Vec<TreeId>,
    /// How many trees have been left like that.
    leftovers: usize,
}

gridforge_core::impl_reusing_clone!(Trees { trees, free, by_slot, leftovers });

impl Trees {
    /// The tree of a grid that has registrations, and its id.
    #[inline]
    pub fn find(&self, grid: GridId) -> Option<(TreeId, &Tree)> {
        let id = *self.by_slot.get(grid.slot())?;
        self.trees.get(id as usize).filter(|tree| tree.grid == grid).map(|tree| (id, tree))
    }

    #[inline]
    pub fn of_grid(&self, grid: GridId) -> Option<&Tree> {
        self.find(grid).map(|(_, tree)| tree)
    }

    /// The trees of a grid that may be gone, in no useful order.
    pub fn even_leftovers_of(&self, grid: GridId) -> Vec<&Tree> {
        if self.leftovers == 0 {
            return self.of_grid(grid).into_iter().collect();
        }
        self.all().map(|(_, tree)| tree).filter(|tree| tree.grid == grid).collect()
    }

    pub(super) fn all(&self) -> impl Iterator<Item = (TreeId, &Tree)> {
        (0..).zip(&self.trees).filter(|(_, tree)| tree.len > 0)
    }

    /// The tree of a grid that the caller is about to add a lane to.
    #[inline]
    pub(super) fn open(&mut self, grid: &Grid) -> TreeId {
        let found = self.find(grid.id()).filter(|(_, tree)| tree.keys.fits(grid));
        found.map(|(id, _)| id).unwrap_or_else(|| self.add(grid))
    }

    fn add(&mut self, grid: &Grid) -> TreeId {
        let id = if let Some(id) = self.free.pop() {
            self[id] = Tree::new(grid, Some(&mut self[id]));
            id
        } else {
            self.trees.push(Tree::new(grid, None));
            self.trees.len() as TreeId - 1
        };
        let slot = grid.id().slot();
        self.by_slot.resize(self.by_slot.len().max(slot + 1), NONE);
        self.leftovers += usize::from(std::mem::replace(&mut self.by_slot[slot], id) != NONE);
        id
    }

    /// Takes back a tree that has emptied.
    pub(super) fn close(&mut self, id: TreeId) {
        self.free.push(id);
        match &mut self.by_slot[self.trees[id as usize].grid.slot()] {
            listed if *listed == id => *listed = NONE,
            _ => self.leftovers -= 1,
        }
    }
}

impl Index<TreeId> for Trees {
    type Output = Tree;

    #[inline]
    fn index(&self, id: TreeId) -> &Tree {
        &self.trees[id as usize]
    }
}

impl IndexMut<TreeId> for Trees {
    #[inline]
    fn index_mut(&mut self, id: TreeId) -> &mut Tree {
        &mut self.trees[id as usize]
    }
}
