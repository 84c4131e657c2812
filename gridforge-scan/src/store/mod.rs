//! The index: where every registration is, without the occupants themselves.
//!
//! Each registration is stored twice. Its [`Lane`] sits in a [`Row`] of scan cells, where queries
//! read it; its [`Entry`] sits in the registry, where calls by id find it. Each points at the other.
//! No user code runs in this module, so a panic can never leave the two out of step.

mod block;
mod entries;
mod nudge;
mod row;
mod rows;
mod slots;
mod table;
mod voxel;

use glam::{IVec3, Vec3};
use gridforge_core::{Grid, WorldVoxelIndex};

pub(crate) use block::{Block, Lane, LaneRef, Owner, TAGGED_CELL_SIZE, voxel_tag};
pub(crate) use entries::{Entries, Entry};
pub(crate) use row::{ROW_CELLS, Row, group_bit, split_cell};
pub(crate) use rows::Rows;
pub(crate) use table::RowTable;
pub(crate) use voxel::VoxelLanes;

use crate::kernel::{SimdLevel, prefetch};
use crate::{GlobalId, GroupId};

#[derive(Debug, Default)]
pub(crate) struct Store {
    pub entries: Entries,
    pub rows: Rows,
    /// The serial of the next ticket.
    pub tickets_issued: u32,
    pub level: SimdLevel,
}

gridforge_core::impl_reusing_clone!(Store { entries, rows, tickets_issued, level });

impl Store {
    /// The entry for a new registration, with the next ticket. It is in no row yet.
    #[inline]
    pub fn new_entry(&mut self, id: GlobalId, group: GroupId) -> Entry {
        let serial = self.tickets_issued;
        self.tickets_issued = serial.wrapping_add(1);
        Entry { id, group, serial, ..Entry::default() }
    }

    #[inline]
    pub fn voxel_of(&self, entry: &Entry) -> WorldVoxelIndex {
        WorldVoxelIndex::new(self.rows[entry.row].grid, entry.index.into())
    }

    /// The lane of the home in `slot`.
    #[inline]
    pub fn home_lane(&self, slot: usize) -> LaneRef<'_> {
        let entry = &self.entries.homes[slot];
        self.rows[entry.row].lane(entry.cell.into(), entry.rank as usize)
    }

    /// The home lane of whoever `lane` registers.
    #[inline]
    pub fn home_of<'w>(&'w self, lane: LaneRef<'w>) -> LaneRef<'w> {
        if !self.entries.has_extras() || lane.owner().is_home() {
            return lane;
        }
        self.home_lane(self.entries.slot(lane.id()).expect("an extra registration has a home"))
    }

    /// The registration of the occupant in `slot` in a voxel, home or extra.
    pub fn registration(&self, slot: usize, voxel: WorldVoxelIndex) -> Option<Owner> {
        let home = &self.entries.homes[slot];
        if self.voxel_of(home) == voxel {
            Some(Owner::home(slot))
        } else {
            self.entries.extra(home.id, voxel)
        }
    }

    /// Gives an entry that has no lane one in a voxel.
    #[inline]
    pub fn place(&mut self, owner: Owner, grid: &Grid, index: IVec3, position: Vec3) {
        let (place, cell) = split_cell(grid.overlay().cell_of(index));
        let row = self.rows.open(grid, place);
        let entry = &mut self.entries[owner];
        (entry.index, entry.row, entry.cell) = (index, row, cell as u8);
        let lane =
            Lane { position, tag: voxel_tag(index), group: entry.group, id: entry.id, owner };
        entry.rank = self.rows[row].push(cell, lane) as u32;
    }

    /// Takes away an entry's lane.
    #[inline]
    pub fn unplace(&mut self, owner: Owner) {
        let Entry { row, rank, cell, group, .. } = self.entries[owner];
        let moved = self.rows[row].swap_remove(cell.into(), rank as usize, group);
        self.entries[moved].rank = rank;
        if self.rows[row].is_empty() {
            self.rows.release(row);
        }
    }

    /// Moves a home to a voxel.
    #[inline]
    pub fn relocate(&mut self, slot: usize, grid: &Grid, index: IVec3, position: Vec3) {
        let entry = &mut self.entries.homes[slot];
        let (row, cell) = (&mut self.rows[entry.row], usize::from(entry.cell));
        if row.grid == grid.id() && row.cell(cell) == grid.overlay().cell_of(index) {
            entry.index = index;
            return row.set_position(cell, entry.rank as usize, position, voxel_tag(index));
        }
        self.unplace(Owner::home(slot));
        self.place(Owner::home(slot), grid, index, position);
    }

    pub fn set_group(&mut self, slot: usize, group: GroupId) {
        let entry = &mut self.entries.homes[slot];
        if std::mem::replace(&mut entry.group, group) != group {
            self.rows[entry.row].set_group(entry.cell.into(), entry.rank as usize, group);
        }
    }

    /// Removes a home that has no extra registrations. The last one takes its slot.
    #[inline]
    pub fn swap_remove(&mut self, slot: usize) {
        // The last home is about to be told its new slot, and the one before it is next in line.
        if let Some(next) = self.entries.homes.len().checked_sub(2) {
            prefetch(&self.home_lane(next).block().owners);
        }
        self.unplace(Owner::home(slot));
        if let Some(moved) = self.entries.swap_remove_home(slot) {
            self.rows[moved.row].set_owner(
                moved.cell.into(),
                moved.rank as usize,
                Owner::home(slot),
            );
        }
    }
}
