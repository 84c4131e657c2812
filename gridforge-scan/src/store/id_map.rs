use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};

use super::Entry;
use crate::GlobalId;
use crate::kernel::prefetch;

const ABSENT: u32 = u32::MAX;

/// Finds an occupant's ordinal by its id.
///
/// Most games count the low 32 bits of their ids up from zero, perhaps with a generation in the
/// high bits, so the low half indexes an array. An id goes in the hash table only if its low half
/// is too large for the array, or another id already has that place.
#[derive(Debug, Default)]
pub(super) struct IdMap {
    by_low_half: Vec<u32>,
    /// Ordinals, hashed by the id in their entry.
    hashed: HashTable<u32>,
    hasher: DefaultHashBuilder,
}

#[inline]
fn low_half(id: GlobalId) -> usize {
    id.get() as u32 as usize
}

impl IdMap {
    #[inline]
    pub fn get(&self, id: GlobalId, entries: &[Entry]) -> Option<u32> {
        let has_id = |&ordinal: &u32| entries.get(ordinal as usize).is_some_and(|it| it.id == id);
        match self.by_low_half.get(low_half(id)) {
            Some(ordinal) if has_id(ordinal) => Some(*ordinal),
            _ if self.hashed.is_empty() => None,
            _ => self.hashed.find(self.hasher.hash_one(id), has_id).copied(),
        }
    }

    #[inline]
    pub fn prefetch(&self, id: GlobalId) {
        prefetch(self.by_low_half.as_ptr().wrapping_add(low_half(id)));
    }

    /// Adds the last of `entries`, whose id is new.
    #[inline]
    pub fn insert_last(&mut self, entries: &[Entry]) {
        let ordinal = entries.len() - 1;
        let low = low_half(entries[ordinal].id);
        if (self.by_low_half.len()..1024 + 2 * ordinal).contains(&low) {
            self.by_low_half.resize(low + 1, ABSENT);
        }
        match self.by_low_half.get_mut(low) {
            Some(listed) if *listed == ABSENT => *listed = ordinal as u32,
            _ => self.insert_hashed(ordinal as u32, entries),
        }
    }

    fn insert_hashed(&mut self, ordinal: u32, entries: &[Entry]) {
        let hash = |&ordinal: &u32| self.hasher.hash_one(entries[ordinal as usize].id);
        self.hashed.insert_unique(hash(&ordinal), ordinal, hash);
    }

    /// Changes the ordinal of `id` from `from` to `to`, or removes the id if `to` is `None`.
    #[inline]
    pub fn change(&mut self, id: GlobalId, from: u32, to: Option<u32>) {
        if let Some(listed) =
            self.by_low_half.get_mut(low_half(id)).filter(|listed| **listed == from)
        {
            *listed = to.unwrap_or(ABSENT);
            return;
        }
        let entry = self.hashed.find_entry(self.hasher.hash_one(id), |&ordinal| ordinal == from);
        match (entry.expect("every id is listed"), to) {
            (entry, Some(to)) => *entry.into_mut() = to,
            (entry, None) => _ = entry.remove(),
        }
    }

    /// Replaces each ordinal `old` with `new_ordinals[old]`.
    pub fn renumber(&mut self, new_ordinals: &[u32]) {
        for ordinal in self.by_low_half.iter_mut().chain(self.hashed.iter_mut()) {
            *ordinal = new_ordinals.get(*ordinal as usize).copied().unwrap_or(ABSENT);
        }
    }

    /// Like `clone_from`, but keeps the hash table's allocation if it is larger than the source's.
    pub fn copy_from(&mut self, source: &Self, entries: &[Entry]) {
        self.by_low_half.clone_from(&source.by_low_half);
        self.hasher.clone_from(&source.hasher);
        if self.hashed.allocation_size() <= source.hashed.allocation_size() {
            return self.hashed.clone_from(&source.hashed);
        }
        self.hashed.clear();
        source.hashed.iter().for_each(|&ordinal| self.insert_hashed(ordinal, entries));
    }
}
