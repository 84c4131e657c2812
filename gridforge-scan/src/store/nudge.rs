//! The usual move: within one scan cell, with nothing to check and nobody to tell.

use glam::Vec3;
use gridforge_core::GridWorld;

use super::{Entry, Row, Store, voxel_tag};
use crate::GroupId;

/// The parts of a store that such moves write, borrowed once for many of them.
pub(crate) struct Nudger<'a> {
    homes: &'a mut [Entry],
    rows: &'a mut [Row],
    world: &'a GridWorld,
    /// Whether a change of voxel sends no event and can end no extra registration.
    is_unwatched: bool,
}

impl Store {
    #[inline(always)]
    pub fn nudger<'a>(&'a mut self, world: &'a GridWorld, is_unwatched: bool) -> Nudger<'a> {
        Nudger {
            homes: &mut self.entries.homes,
            rows: self.rows.as_mut_slice(),
            world,
            is_unwatched,
        }
    }
}

impl Nudger<'_> {
    /// Starts loading what moves of the homes a little after `slot` will need.
    #[inline(always)]
    pub fn prefetch_after(&self, slot: usize) {
        if let Some([near, .., far]) = self.homes.get(slot + 8..slot + 17) {
            Row::prefetch(self.rows.as_ptr().wrapping_add(far.row as usize));
            self.rows[near.row as usize]
                .lane(near.cell.into(), near.rank as usize)
                .block()
                .prefetch();
        }
    }

    /// Moves the home in `slot` and returns `true`, if the move is of the usual kind. Whether the
    /// voxel changes is a coin toss, so on a grid with no obstacles nothing branches on it.
    #[inline(always)]
    pub fn nudge(&mut self, slot: usize, position: Vec3, group: GroupId) -> bool {
        let entry = &mut self.homes[slot];
        let row = &mut self.rows[entry.row as usize];
        let Some(grid) = self.world.grid(row.grid) else { return false };
        let Some(index) = grid.geometry().sure_index(position) else { return false };
        let stays = if self.is_unwatched && grid.is_wide_open() {
            grid.overlay().share_cell(index, entry.index)
        } else {
            index == entry.index
        };
        if !stays || group != entry.group {
            return false;
        }
        entry.index = index;
        row.set_position(entry.cell.into(), entry.rank as usize, position, voxel_tag(index));
        true
    }
}
