//! Counts the occupants whose home is in each grid.
//!
//! The rows know nothing of grids. If a grid is removed but not evicted, its occupants stay in the
//! rows, and queries must filter them out. That is rare, so [`OccupiedGrids::has_removed`] tells a
//! query whether it has to. The answer is cached for the world's epoch, and usually costs one
//! comparison.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use gridforge_core::internal::{GridIdParts, RemovalEpoch, WideBox};
use gridforge_core::{GridId, GridWorld};
use smallvec::SmallVec;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Residents {
    grid: GridId,
    pub count: u32,
    /// The grid's bounds, which are needed after it has gone.
    pub bounds: WideBox,
}

#[derive(Debug, Default)]
pub(crate) struct OccupiedGrids {
    /// By grid slot. A slot has several items only if it was reused before its old grid was
    /// evicted.
    by_slot: Vec<SmallVec<[Residents; 1]>>,
    len: usize,
    /// The cache of `has_removed`: the last epoch in which all these grids existed, and the last in
    /// which one was missing.
    all_found: AtomicUsize,
    one_missed: AtomicUsize,
}

impl OccupiedGrids {
    pub fn get(&self, grid: GridId) -> Option<&Residents> {
        self.by_slot.get(grid.slot())?.iter().find(|residents| residents.grid == grid)
    }

    #[inline]
    fn get_mut(&mut self, grid: GridId) -> Option<&mut Residents> {
        self.by_slot.get_mut(grid.slot())?.iter_mut().find(|residents| residents.grid == grid)
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether anyone's home is in a grid that `world` does not have.
    #[inline]
    pub fn has_removed(&self, world: &GridWorld) -> bool {
        self.all_found.load(Relaxed) != RemovalEpoch::of(world).get()
            && self.look_for_removed(world)
    }

    #[cold]
    fn look_for_removed(&self, world: &GridWorld) -> bool {
        let epoch = RemovalEpoch::of(world).get();
        let is_missing = self.one_missed.load(Relaxed) == epoch
            || self.by_slot.iter().flatten().any(|it| world.grid(it.grid).is_none());
        (if is_missing { &self.one_missed } else { &self.all_found }).store(epoch, Relaxed);
        is_missing
    }

    #[inline]
    pub(super) fn enter(&mut self, world: &GridWorld, grid: GridId) {
        match self.get_mut(grid) {
            Some(residents) => residents.count += 1,
            None => self.add(world, grid),
        }
    }

    fn add(&mut self, world: &GridWorld, grid: GridId) {
        // A cached answer for any other epoch has not checked the new grid.
        if *self.all_found.get_mut() != RemovalEpoch::of(world).get() {
            *self.all_found.get_mut() = 0;
        }
        let bounds = world.grid(grid).expect("a new home exists").bounds().into();
        self.by_slot.resize_with(self.by_slot.len().max(grid.slot() + 1), SmallVec::new);
        self.by_slot[grid.slot()].push(Residents { grid, count: 1, bounds });
        self.len += 1;
    }

    #[inline]
    pub(super) fn leave(&mut self, grid: GridId) {
        let residents = self.get_mut(grid).expect("a home is counted");
        residents.count -= 1;
        if residents.count == 0 {
            self.by_slot[grid.slot()].retain(|residents| residents.count > 0);
            self.len -= 1;
            *self.one_missed.get_mut() = 0;
        }
    }

    pub(super) fn copy_from(&mut self, source: &Self) {
        self.by_slot.clone_from(&source.by_slot);
        self.len = source.len;
        *self.all_found.get_mut() = 0;
        *self.one_missed.get_mut() = 0;
    }
}
