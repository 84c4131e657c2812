/// A Bloom filter with one hash function. It rules out most keys that are not in a set kept
/// elsewhere, without a branch to mispredict.
///
/// A key's bit is the key modulo the number of bits, so close keys share a cache line, and a filter
/// with a bit for every possible key is exact. Keys cannot be taken out: the owner refills it when
/// it has become too full to be of use.
#[derive(Debug, Default)]
pub(crate) struct BitFilter {
    /// The length is zero or a power of two.
    words: Vec<u64>,
}

impl BitFilter {
    pub fn bits(&self) -> u64 {
        self.words.len() as u64 * 64
    }

    /// Empties the filter, and gives it at least this many bits.
    pub fn reset(&mut self, bits: u64) {
        self.words = vec![0; bits.div_ceil(64).next_power_of_two() as usize];
    }

    /// The filter must have been [`reset`](Self::reset).
    #[inline]
    pub fn insert(&mut self, key: u64) {
        let word = self.word_of(key);
        self.words[word] |= 1 << (key % 64);
    }

    /// `true` for every key inserted, and for few others.
    #[inline]
    pub fn may_contain(&self, key: u64) -> bool {
        self.words.get(self.word_of(key)).is_some_and(|word| word >> (key % 64) & 1 != 0)
    }

    #[inline]
    fn word_of(&self, key: u64) -> usize {
        (key / 64) as usize & self.words.len().wrapping_sub(1)
    }
}

crate::impl_reusing_clone!(BitFilter { words });
