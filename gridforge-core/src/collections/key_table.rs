use hashbrown::HashMap;

const ABSENT: u32 = u32::MAX;

/// A map from keys in `0..domain` to slots: a plain array while that is cheap for the number of
/// entries, a hash map otherwise. It has no iteration, so which one it is cannot be observed.
#[derive(Debug, Default)]
#[repr(C)]
pub struct KeyTable {
    /// Either empty or `domain` long, in which case `hashed` is empty.
    direct: Vec<u32>,
    hashed: HashMap<u64, u32>,
    domain: u64,
    len: usize,
}

impl KeyTable {
    /// Empties the table for a new domain, keeping what memory it has.
    pub fn reset(&mut self, domain: u64) {
        self.direct.clear();
        self.hashed.clear();
        self.domain = domain;
        self.len = 0;
    }

    /// The slot stored under `key`.
    #[inline]
    pub fn get(&self, key: u64) -> Option<u32> {
        Some(self.get_or_max(key)).filter(|&slot| slot != ABSENT)
    }

    /// The slot stored under `key`, or `u32::MAX`. It does not branch on which.
    #[inline]
    pub(crate) fn get_or_max(&self, key: u64) -> u32 {
        match usize::try_from(key).ok().and_then(|key| self.direct.get(key)) {
            Some(&slot) => slot,
            None if self.hashed.is_empty() => ABSENT,
            None => self.get_hashed(key),
        }
    }

    #[cold]
    #[inline(never)]
    fn get_hashed(&self, key: u64) -> u32 {
        self.hashed.get(&key).copied().unwrap_or(ABSENT)
    }

    /// Adds a key that is in the domain and not yet present.
    pub fn insert(&mut self, key: u64, slot: u32) {
        debug_assert!(key < self.domain && self.get(key).is_none());
        self.len += 1;
        if self.direct.is_empty() && self.domain <= self.budget() {
            self.direct.reserve_exact(self.domain as usize);
            self.direct.resize(self.domain as usize, ABSENT);
            for (key, slot) in std::mem::take(&mut self.hashed) {
                self.direct[key as usize] = slot;
            }
        }
        if self.direct.is_empty() {
            self.hashed.insert(key, slot);
        } else {
            self.direct[key as usize] = slot;
        }
    }

    /// Removes a key that is present.
    pub fn remove(&mut self, key: u64) {
        debug_assert!(self.get(key).is_some());
        self.len -= 1;
        if self.direct.is_empty() {
            self.hashed.remove(&key);
            return;
        }
        self.direct[key as usize] = ABSENT;
        // The factor keeps a count that hovers near the budget from converting back and forth.
        if self.domain > 4 * self.budget() {
            let entries = (0..).zip(std::mem::take(&mut self.direct));
            self.hashed.extend(entries.filter(|&(_, slot)| slot != ABSENT));
        }
    }

    /// The longest array that the present entries justify.
    fn budget(&self) -> u64 {
        64 + 32 * self.len as u64
    }
}

crate::impl_reusing_clone!(KeyTable { direct, hashed, domain, len });

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_survive_the_change_to_an_array_and_back() {
        let mut table = KeyTable::default();
        table.reset(10_000);
        let key = |slot: u32| u64::from(slot) * 7;
        (0..1000).for_each(|slot| table.insert(key(slot), slot));
        assert!(!table.direct.is_empty());
        assert!((0..1000).all(|slot| table.get(key(slot)) == Some(slot)));
        (5..1000).for_each(|slot| table.remove(key(slot)));
        assert!(table.direct.is_empty());
        assert!((0..1000).all(|slot| table.get(key(slot)) == (slot < 5).then_some(slot)));
    }
}
