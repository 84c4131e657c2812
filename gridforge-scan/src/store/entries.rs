use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};

use glam::IVec3;
use gridforge_core::WorldVoxelIndex;
use slab::Slab;

use super::Owner;
use super::slots::Slots;
use crate::{GlobalId, GroupId};

/// One registration, as the registry holds it. Its lane points back with an [`Owner`].
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Entry {
    pub id: GlobalId,
    /// The voxel, in the grid of the row.
    pub index: IVec3,
    pub row: u32,
    /// The lane's place in its cell.
    pub rank: u32,
    /// Makes the ticket.
    pub serial: u32,
    /// A copy of the lane's, so that an update need not read the lane.
    pub group: GroupId,
    /// The cell's place in the row.
    pub cell: u8,
}

/// The registry: where each occupant is registered.
#[derive(Debug, Default)]
pub(crate) struct Entries {
    /// By slot, which is the occupant's place in `occupants()`.
    pub homes: Vec<Entry>,
    slots: Slots,
    extras: Slab<Entry>,
    /// Keys into `extras`. `None` sorts first, and only serves to start a range.
    extra_keys: BTreeMap<(GlobalId, Option<WorldVoxelIndex>), usize>,
}

gridforge_core::impl_reusing_clone!(Entries { homes, slots, extras, extra_keys });

impl Entries {
    #[inline]
    pub fn slot(&self, id: GlobalId) -> Option<usize> {
        self.slots.get(id, &self.homes).map(|slot| slot as usize)
    }

    /// Adds the home of an occupant whose id is new, in the next slot.
    #[inline]
    pub fn push_home(&mut self, entry: Entry) -> Owner {
        let owner = Owner::home(self.homes.len());
        self.homes.push(entry);
        self.slots.insert_last(&self.homes);
        owner
    }

    /// Removes a home. The last one takes its slot, and is returned.
    #[inline]
    pub fn swap_remove_home(&mut self, slot: usize) -> Option<&Entry> {
        let (removed, last) = (self.homes.swap_remove(slot), self.homes.len() as u32);
        self.slots.change(removed.id, slot as u32, None);
        let moved = self.homes.get(slot)?;
        self.slots.change(moved.id, last, Some(slot as u32));
        Some(moved)
    }

    #[inline]
    pub fn has_extras(&self) -> bool {
        !self.extras.is_empty()
    }

    #[inline]
    pub fn extra(&self, id: GlobalId, voxel: WorldVoxelIndex) -> Option<Owner> {
        self.extra_keys.get(&(id, Some(voxel))).map(|&key| Owner::extra(key))
    }

    /// The voxels of an occupant's extra registrations, in ascending order.
    #[inline]
    pub fn extras_of(&self, id: GlobalId) -> impl Iterator<Item = WorldVoxelIndex> {
        self.extra_keys
            .range((id, None)..)
            .map_while(move |(&(other, voxel), _)| voxel.filter(|_| other == id))
    }

    pub fn insert_extra(&mut self, entry: Entry, voxel: WorldVoxelIndex) -> Owner {
        let key = self.extras.insert(entry);
        self.extra_keys.insert((entry.id, Some(voxel)), key);
        Owner::extra(key)
    }

    pub fn remove_extra(&mut self, owner: Owner, voxel: WorldVoxelIndex) {
        let entry = self.extras.remove(owner.index());
        self.extra_keys.remove(&(entry.id, Some(voxel)));
    }
}

impl Index<Owner> for Entries {
    type Output = Entry;

    #[inline]
    fn index(&self, owner: Owner) -> &Entry {
        if owner.is_home() { &self.homes[owner.index()] } else { &self.extras[owner.index()] }
    }
}

impl IndexMut<Owner> for Entries {
    #[inline]
    fn index_mut(&mut self, owner: Owner) -> &mut Entry {
        if owner.is_home() {
            &mut self.homes[owner.index()]
        } else {
            &mut self.extras[owner.index()]
        }
    }
}
