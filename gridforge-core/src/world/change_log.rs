//! What a cache of the terrain needs to know: whether anything has changed, and where.
//!
//! The terrain's hash is the sum of one digest for each grid, so a change updates it by a
//! difference. The log pairs each earlier hash with the area that changed next. A cache looks up
//! the hash it was built at, and refreshes the areas from there on. Nothing is computed or logged
//! until a cache first asks for the hash.

use std::collections::VecDeque;
use std::sync::OnceLock;

use super::GridWrapping;
use crate::digest::Digest;
use crate::grid::GridIndexing;
use crate::space::IndexBox;
use crate::{Aabb, Grid, GridId, GridWorld};

/// How many changes a world remembers.
const MAX_CHANGES: usize = 1024;

#[derive(Debug, Default)]
pub(super) struct ChangeLog {
    /// The sum of the grids' digests, so a change to one can be followed.
    sum: OnceLock<u64>,
    /// The sum before each change, and a box around the change. The latest is last.
    changes: VecDeque<(u64, Aabb)>,
}

impl ChangeLog {
    /// For `clone_from`: copies the hash of `source`, and forgets all changes.
    pub fn restart_from(&mut self, source: &Self) {
        self.sum.clone_from(&source.sum);
        self.changes.clear();
    }

    pub fn note_added(&mut self, grid: &Grid) {
        if self.sum.get().is_some() {
            self.note(digest_of(grid), grid.bounds());
        }
    }

    pub fn note_removed(&mut self, grid: &Grid) {
        if self.sum.get().is_some() {
            self.note(digest_of(grid).wrapping_neg(), grid.bounds());
        }
    }

    fn note(&mut self, difference: u64, area: Aabb) {
        let Some(sum) = self.sum.get_mut().filter(|_| difference != 0) else { return };
        if self.changes.len() == MAX_CHANGES {
            self.changes.pop_front();
        }
        self.changes.push_back((*sum, area));
        *sum = sum.wrapping_add(difference);
    }
}

fn digest_of(grid: &Grid) -> u64 {
    let GridId { slot, serial, world } = grid.id;
    let handle = [slot, serial, world].map(u64::from);
    let contents = [grid.voxel_count(), grid.obstacles.digest().wrapping_add(grid.voxel_sum)];
    handle.into_iter().chain(contents).fold(grid.fingerprint(), Digest::word).get()
}

/// A hash of a world's grids, their handles, what their voxels block, and the wrap. Unlike a version it
/// is the same exactly when they are, across rollbacks too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TerrainDigest {
    grids: u64,
    wrap: u64,
}

impl TerrainDigest {
    /// The world's current digest. Only the first call reads the grids.
    pub fn of(world: &GridWorld) -> Self {
        let sum = || world.grids().map(digest_of).fold(0, u64::wrapping_add);
        let wrap = world.periods().map_or(0, |periods| periods.digest().get());
        Self { grids: *world.change_log.sum.get_or_init(sum), wrap }
    }

    /// A box around each change that a world has had since it had this digest, if it remembers that.
    pub fn changes_since(self, world: &GridWorld) -> Option<impl Iterator<Item = Aabb>> {
        let changes = &world.change_log.changes;
        let first = changes.iter().rposition(|&(before, _)| before == self.grids)?;
        (Self::of(world).wrap == self.wrap).then(|| changes.range(first..).map(|&(_, area)| area))
    }
}

impl GridWorld {
    /// Every change to a grid's voxels or obstacles goes through here. `range` tells which it may touch.
    #[inline]
    pub(super) fn change_terrain<T>(
        &mut self,
        grid: GridId,
        range: impl FnOnce(&Grid) -> IndexBox,
        change: impl FnOnce(&mut Grid) -> T,
    ) -> Option<T> {
        let before = self.change_log.sum.get().and(self.grid(grid)).map(digest_of);
        let live = self.grid_mut(grid)?;
        let result = change(live);
        if let Some(before) = before {
            let difference = digest_of(live).wrapping_sub(before);
            let area = live.geometry().bounds_of(range(live));
            self.change_log.note(difference, area);
        }
        Some(result)
    }
}
