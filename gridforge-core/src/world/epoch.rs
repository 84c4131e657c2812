//! A way for a layer to tell at once that no grid has gone since it last looked.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::GridWorld;

/// A stretch of one world's life in which it lost no grid. No other world or stretch has the same, so it
/// differs from run to run, and no result may depend on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Epoch(usize);

impl Epoch {
    pub(super) fn new() -> Self {
        static NEXT: AtomicUsize = AtomicUsize::new(1);
        Self(NEXT.fetch_add(1, Relaxed))
    }

    /// The one that a world is in.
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
