//! Lets a layer check with one comparison that no grid has been removed since it last looked.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::GridWorld;

/// A stamp that changes whenever a world loses a grid or is overwritten by `clone_from`. It comes
/// from a global counter, so no two worlds share one. It differs from run to run, and no result may
/// depend on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RemovalEpoch(usize);

impl RemovalEpoch {
    pub(super) fn new() -> Self {
        static NEXT: AtomicUsize = AtomicUsize::new(1);
        Self(NEXT.fetch_add(1, Relaxed))
    }

    /// The world's current epoch.
    #[inline]
    pub fn of(world: &GridWorld) -> Self {
        world.epoch
    }

    /// As a number above 0.
    #[inline]
    pub fn get(self) -> usize {
        self.0
    }
}
