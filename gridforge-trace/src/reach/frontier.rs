//! A queue for keys that never fall below the last one taken: a radix heap.
//!
//! An entry waits in the bucket of the highest bit in which its key differs from that last one. When
//! nothing is due, the lowest bucket is dealt out again. Of equal keys the latest comes first, which takes
//! a search straight across open ground, where many routes cost the same.

#[derive(Clone, Debug)]
pub(super) struct Frontier {
    last: u64,
    due: Vec<u32>,
    buckets: [Vec<(u64, u32)>; 64],
    /// A bit for each bucket that is not empty.
    filled: u64,
}

impl Default for Frontier {
    fn default() -> Self {
        Self { last: 0, due: Vec::new(), buckets: [const { Vec::new() }; 64], filled: 0 }
    }
}

impl Frontier {
    pub fn clear(&mut self) {
        crate::flat::ones(self.filled).for_each(|bucket| self.buckets[bucket as usize].clear());
        self.due.clear();
        (self.last, self.filled) = (0, 0);
    }

    #[inline(always)]
    pub fn push(&mut self, key: u64, item: u32) {
        if key <= self.last {
            return self.due.push(item);
        }
        let bucket = (key ^ self.last).ilog2();
        self.buckets[bucket as usize].push((key, item));
        self.filled |= 1 << bucket;
    }

    /// Pushes with a cost for the key. Equal sums of steps can differ by the order they were added in, so
    /// a cost within 2^-32 of the last counts as equal to it.
    #[inline(always)]
    pub fn push_cost(&mut self, cost: f64, item: u32) {
        let key = cost.to_bits() >> 16;
        self.push(if key <= self.last + 16 { self.last } else { key }, item);
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<u32> {
        self.due.pop().or_else(|| self.deal())
    }

    fn deal(&mut self) -> Option<u32> {
        let lowest = self.filled.trailing_zeros() as usize;
        let mut bucket = std::mem::take(self.buckets.get_mut(lowest)?);
        self.filled &= self.filled - 1;
        self.last = bucket.iter().map(|entry| entry.0).min()?;
        bucket.iter().for_each(|&(key, item)| self.push(key, item));
        bucket.clear();
        self.buckets[lowest] = bucket;
        self.due.pop()
    }
}
