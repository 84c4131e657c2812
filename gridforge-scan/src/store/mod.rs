//! Everything that the manager keeps about occupants, except the user's own values.
//!
//! An occupant's *ordinal* is its place in `occupants()`. By ordinal, the store has its [`Entry`] and its
//! home, and the [rows](crate::rows) have a copy of the entry where a query finds it.
//!
//! | File | Job |
//! | --- | --- |
//! | [`edit`] | adding, moving and removing occupants, in all of the below at once |
//! | [`id_map`] | from an id to its ordinal |
//! | [`extra_registrations`] | registrations besides the home |
//! | [`occupied_grids`] | which grids have occupants |
//! | [`body_sizes`] | finding a body that reaches far from its position |
//! | [`voxel_lookup`], [`vacancy`] | who is in a voxel, and whether there is room |
//!
//! No user code runs in this module, so a panic cannot leave it half changed.

mod body_sizes;
mod edit;
mod entry;
mod extra_registrations;
mod id_map;
mod occupied_grids;
mod vacancy;
mod validate;
mod voxel_lookup;

use gridforge_core::internal::push_compact;
use gridforge_core::{GridWorld, ObstacleMask, WorldVoxelIndex};

pub(crate) use body_sizes::LargeBodies;
pub(crate) use entry::Entry;
pub(crate) use extra_registrations::{Extra, ExtrasIn};
pub(crate) use voxel_lookup::Registered;

use crate::kernel::SimdLevel;
use crate::rows::PackedRows;
use crate::{Body, GlobalId, GroupId};
use body_sizes::BodySizes;
use extra_registrations::Extras;
use id_map::IdMap;
use occupied_grids::OccupiedGrids;

#[derive(Debug, Default)]
pub(crate) struct Store {
    pub entries: Vec<Entry>,
    /// The voxel that held each one's position when that last changed.
    pub homes: Vec<WorldVoxelIndex>,
    /// Each body's mask. Ordinals past the end have `ObstacleMask::ALL`, so this is usually empty.
    masks: Vec<ObstacleMask>,
    ordinals: IdMap,
    pub extras: Extras,
    pub grids: OccupiedGrids,
    pub rows: PackedRows,
    pub sizes: BodySizes,
    /// How many occupants each group has. It is nested only because `[u32; 256]` lacks `Default`.
    group_sizes: [[u32; 16]; 16],
    /// The serial of the next ticket.
    pub tickets_issued: u32,
    pub simd: SimdLevel,
}

impl Store {
    #[inline]
    pub fn ordinal(&self, id: GlobalId) -> Option<usize> {
        self.ordinals.get(id, &self.entries).map(|ordinal| ordinal as usize)
    }

    #[inline]
    pub fn mask(&self, ordinal: usize) -> ObstacleMask {
        self.masks.get(ordinal).copied().unwrap_or(ObstacleMask::ALL)
    }

    #[inline]
    pub fn body(&self, ordinal: usize) -> Body {
        Body::ball(self.entries[ordinal].radius()).stopped_by(self.mask(ordinal))
    }

    /// The serial of the ticket for an occupant's registration in a voxel, home or extra.
    #[inline]
    pub fn registration(&self, ordinal: usize, voxel: WorldVoxelIndex) -> Option<u32> {
        let entry = &self.entries[ordinal];
        if self.homes[ordinal] == voxel {
            return Some(entry.serial);
        }
        entry.has_extras.then(|| self.extras.serial(entry.id, voxel))?
    }

    /// Whether `world` still has the grid of an occupant's home.
    #[inline]
    pub fn is_in_world(&self, ordinal: usize, world: &GridWorld) -> bool {
        world.grid(self.homes[ordinal].grid()).is_some()
    }

    /// How many occupants some groups have.
    pub fn count_of(&self, groups: impl Iterator<Item = GroupId>) -> usize {
        groups.map(|group| self.group_sizes.as_flattened()[usize::from(group)] as usize).sum()
    }

    #[inline]
    pub fn issue_serial(&mut self) -> u32 {
        let serial = self.tickets_issued;
        self.tickets_issued = serial.wrapping_add(1);
        serial
    }
}

/// Adds to a list that has an item for each occupant.
#[inline]
pub(crate) fn push_to_list<T>(list: &mut Vec<T>, item: T) {
    push_compact(list, item, 1024);
}

impl Clone for Store {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        self.entries.clone_from(&source.entries);
        self.homes.clone_from(&source.homes);
        self.masks.clone_from(&source.masks);
        self.ordinals.copy_from(&source.ordinals, &source.entries);
        self.extras.copy_from(&source.extras);
        self.grids.copy_from(&source.grids);
        self.rows.clone_from(&source.rows);
        self.sizes.clone_from(&source.sizes);
        self.group_sizes = source.group_sizes;
        self.tickets_issued = source.tickets_issued;
        self.simd = source.simd;
    }
}
