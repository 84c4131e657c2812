//! Queues for keys that never fall below the last one taken.
//!
//! [`Buckets`] is for keys that rise by little. [`Frontier`] is a radix heap, with digits of four bits.
//! An entry waits in the bucket for the highest digit in which its key differs from that last one, and for its
//! value there. When nothing is due, the lowest bucket is redistributed. Of equal keys
//! the latest comes first, which takes a search straight across open ground, where many routes cost the same.

use crate::bit_rows::ones;

/// An emptied bucket with a larger capacity is freed, or each would grow to the size of the whole frontier.
const MAX_SPARE: usize = 1 << 15;

#[derive(Clone, Debug)]
pub(super) struct Frontier {
    last: u64,
    /// The items that have that key.
    due: Vec<u32>,
    /// Sixteen for each digit, from the lowest.
    buckets: [Vec<(u64, u32)>; 256],
    /// A bit for each bucket that is not empty.
    filled: [u64; 4],
}

impl Default for Frontier {
    fn default() -> Self {
        Self { last: 0, due: Vec::new(), buckets: [const { Vec::new() }; 256], filled: [0; 4] }
    }
}

impl Frontier {
    pub fn clear(&mut self) {
        for (buckets, filled) in self.buckets.chunks_mut(64).zip(&mut self.filled) {
            ones(std::mem::take(filled)).for_each(|bucket| buckets[bucket as usize].clear());
        }
        self.due.clear();
        self.last = 0;
    }

    #[inline]
    pub fn push(&mut self, key: u64, item: u32) {
        if key <= self.last {
            return self.due.push(item);
        }
        let shift = (key ^ self.last).ilog2() / 4 * 4;
        let bucket = (4 * shift as usize + (key >> shift) as usize % 16) % 256;
        self.buckets[bucket].push((key, item));
        self.filled[bucket / 64] |= 1 << (bucket % 64);
    }

    /// Pushes with a cost for the key. Equal sums of steps can differ by the order they were added in, so
    /// a cost within 2^-32 of the last counts as equal to it.
    #[inline]
    pub fn push_cost(&mut self, cost: f64, item: u32) {
        let key = cost.to_bits() >> 16;
        self.push(if key <= self.last + 16 { self.last } else { key }, item);
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<u32> {
        match self.due.pop() {
            None => self.redistribute(),
            item => item,
        }
    }

    fn redistribute(&mut self) -> Option<u32> {
        let word = self.filled.iter().position(|&filled| filled != 0)?;
        let lowest = 64 * word + self.filled[word].trailing_zeros() as usize;
        self.filled[word] &= self.filled[word] - 1;
        if let [(key, item)] = self.buckets[lowest][..] {
            self.buckets[lowest].clear();
            self.last = key;
            return Some(item);
        }
        let mut bucket = std::mem::take(&mut self.buckets[lowest]);
        self.last = bucket.iter().map(|entry| entry.0).min()?;
        bucket.iter().for_each(|&(key, item)| self.push(key, item));
        if bucket.capacity() <= MAX_SPARE {
            bucket.clear();
            self.buckets[lowest] = bucket;
        }
        self.due.pop()
    }
}

/// A bucket for each of the next few whole numbers, as in Dial's algorithm. An item that is further off is put
/// in the last, and must be put back when it comes out [early](Self::is_early).
#[derive(Clone, Debug, Default)]
pub(super) struct Buckets {
    /// The least key that belongs in the first bucket.
    floor: f64,
    buckets: [Vec<u32>; Self::COUNT],
}

impl Buckets {
    const COUNT: usize = 4;

    pub fn clear(&mut self) {
        self.buckets.iter_mut().for_each(Vec::clear);
        // Back in their first order, each has the capacity that the same search needs.
        self.buckets.rotate_right(self.floor as usize % Self::COUNT);
        self.floor = 0.0;
    }

    #[inline]
    pub fn push(&mut self, key: f64, item: u32) {
        // Branches beat an index here: the address of the write need not wait for the key.
        match key - self.floor {
            ..1.0 => self.buckets[0].push(item),
            ..2.0 => self.buckets[1].push(item),
            ..3.0 => self.buckets[2].push(item),
            _ => self.buckets[3].push(item),
        }
    }

    /// Whether the item that was taken last, which has this key, belongs in a later bucket.
    #[inline]
    pub fn is_early(&self, key: f64) -> bool {
        key - self.floor >= 1.0
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<u32> {
        if self.buckets[0].is_empty() {
            self.advance();
        }
        self.buckets[0].pop()
    }

    #[cold]
    fn advance(&mut self) {
        let empty = self.buckets.iter().position(|it| !it.is_empty()).unwrap_or(0);
        self.buckets.rotate_left(empty);
        self.floor += empty as f64;
    }
}
