use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};

use super::Entry;
use crate::GlobalId;

const ABSENT: u32 = u32::MAX;

/// Finds an occupant's slot by its id.
///
/// Games mostly count their ids up from zero, and those index an array. Any other id is hashed.
#[derive(Debug, Default)]
pub(super) struct Slots {
    by_small_id: Vec<u32>,
    /// Slots, hashed by the id in their home entry.
    hashed: HashTable<u32>,
    hasher: DefaultHashBuilder,
}

gridforge_core::impl_reusing_clone!(Slots { by_small_id, hashed, hasher });

#[inline]
fn as_index(id: GlobalId) -> usize {
    usize::try_from(id.get()).unwrap_or(usize::MAX)
}

impl Slots {
    #[inline]
    pub fn get(&self, id: GlobalId, homes: &[Entry]) -> Option<u32> {
        match self.by_small_id.get(as_index(id)) {
            Some(&slot) if slot != ABSENT => Some(slot),
            // The id may have been hashed before the array grew to reach it.
            _ if self.hashed.is_empty() => None,
            _ => self
                .hashed
                .find(self.hasher.hash_one(id), |&slot| homes[slot as usize].id == id)
                .copied(),
        }
    }

    /// Adds the last of `homes`, whose id is new.
    #[inline]
    pub fn insert_last(&mut self, homes: &[Entry]) {
        let slot = homes.len() - 1;
        let id = homes[slot].id;
        if (self.by_small_id.len()..1024 + 2 * slot).contains(&as_index(id)) {
            self.by_small_id.resize(as_index(id) + 1, ABSENT);
        }
        if let Some(small) = self.by_small_id.get_mut(as_index(id)) {
            *small = slot as u32;
        } else {
            let hash = |&slot: &u32| self.hasher.hash_one(homes[slot as usize].id);
            self.hashed.insert_unique(self.hasher.hash_one(id), slot as u32, hash);
        }
    }

    /// Gives the id that is in slot `from` another, or none.
    #[inline]
    pub fn change(&mut self, id: GlobalId, from: u32, to: Option<u32>) {
        if let Some(small) = self.by_small_id.get_mut(as_index(id)).filter(|slot| **slot == from) {
            *small = to.unwrap_or(ABSENT);
            return;
        }
        let entry = self.hashed.find_entry(self.hasher.hash_one(id), |&slot| slot == from);
        match (entry.expect("every home has a slot"), to) {
            (entry, Some(to)) => *entry.into_mut() = to,
            (entry, None) => _ = entry.remove(),
        }
    }
}
