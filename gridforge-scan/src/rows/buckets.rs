//! Maps each bucket to the lanes of its occupants.
//!
//! For most buckets a start and a length are enough. The few that are split or spilled are marked
//! in a bit set, so that a walk can skip over a whole row of ordinary buckets with one bit scan.

use std::ops::Range;

use super::{Lane, TableId};

/// A bucket's place among those of all tables.
pub(super) type BucketId = u32;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Contents {
    InRow,
    /// Moved to lanes after all rows. Its occupants come first, and holes fill the rest.
    Spilled {
        start: Lane,
        end: Lane,
    },
    Split(TableId),
}

/// Set in the link of a split bucket, whose other bits are its table.
const SPLIT: u32 = 1 << 31;

/// Each table's buckets are followed by one more, which is always empty and starts where the table ends.
#[derive(Debug, Default)]
pub(super) struct Buckets {
    /// Where each begins in its row. Its occupants come first, and then holes up to the next start.
    pub starts: Vec<Lane>,
    /// How many occupants each has, or 0 if it is split.
    pub lens: Vec<u32>,
    /// A bit for each bucket that is split or spilled, and one word of padding. Empty if there is
    /// no such bucket.
    outside: Vec<u64>,
    /// For a split bucket, `SPLIT` plus its table. For a spilled one, its index in `spills`.
    links: Vec<u32>,
    spills: Vec<(BucketId, Range<Lane>)>,
    /// How many spills were caused by an edit that found no hole, as opposed to a sort.
    pub overflows: usize,
}

gridforge_core::impl_reusing_clone!(Buckets { starts, lens, outside, links, spills, overflows });

impl Buckets {
    pub fn clear(&mut self) {
        self.lens.clear();
        self.outside.clear();
        self.spills.clear();
    }

    /// If there is no room for `needed` buckets, grows to `capacity`.
    pub fn reserve(&mut self, needed: usize, capacity: usize) {
        for list in [&mut self.starts, &mut self.lens] {
            if list.capacity() < needed {
                list.reserve_exact(capacity - list.len());
            }
        }
    }

    /// Adds empty buckets for a table, and returns the first. They have no starts yet.
    pub fn add(&mut self, count: usize) -> BucketId {
        let first = self.lens.len();
        let len = first + count + 1;
        assert!(len < SPLIT as usize, "capacity overflow");
        self.lens.resize(len, 0);
        self.starts.resize(len, 0);
        if !self.outside.is_empty() {
            self.cover_all();
        }
        first as BucketId
    }

    fn cover_all(&mut self) {
        self.outside.resize(self.lens.len() / 64 + 2, 0);
        self.links.resize(self.lens.len(), 0);
    }

    #[inline]
    pub fn len(&self, bucket: BucketId) -> u32 {
        self.lens[bucket as usize]
    }

    #[inline]
    pub fn start(&self, bucket: BucketId) -> Lane {
        self.starts[bucket as usize]
    }

    /// Counts one more occupant in a bucket, and returns how many it had.
    #[inline]
    pub fn increment_len(&mut self, bucket: BucketId) -> u32 {
        let len = &mut self.lens[bucket as usize];
        std::mem::replace(len, *len + 1)
    }

    #[inline]
    pub fn contents(&self, bucket: BucketId) -> Contents {
        if self.outside.get(bucket as usize / 64).is_none_or(|word| word >> (bucket % 64) & 1 == 0)
        {
            return Contents::InRow;
        }
        match self.links[bucket as usize] {
            link if link >= SPLIT => Contents::Split(link - SPLIT),
            link => {
                let Range { start, end } = self.spills[link as usize].1;
                Contents::Spilled { start, end }
            }
        }
    }

    #[inline]
    pub fn first_lane(&self, bucket: BucketId) -> Lane {
        match self.contents(bucket) {
            Contents::Spilled { start, .. } => start,
            _ => self.start(bucket),
        }
    }

    /// The lanes of a bucket's occupants, unless it is split.
    #[inline]
    pub fn lanes(&self, bucket: BucketId) -> Range<Lane> {
        let first = self.first_lane(bucket);
        first..first + self.len(bucket)
    }

    /// Removes the next run from the front of `row`, and returns its lanes. A run is either a
    /// sequence of ordinary buckets, or one spilled bucket, or one split bucket, whose run is
    /// empty.
    #[inline]
    pub fn take_run(&self, row: &mut Range<BucketId>) -> Range<Lane> {
        let first = row.start;
        let end = self.first_outside(row.clone());
        row.start = end.max(first + 1);
        if end > first { self.start(first)..self.start(end) } else { self.lanes(first) }
    }

    /// The first of some buckets whose occupants are outside its row, or else the end of the range.
    #[inline]
    fn first_outside(&self, Range { mut start, end }: Range<BucketId>) -> BucketId {
        while let Some(&[low, high]) =
            self.outside.get(start as usize / 64..start as usize / 64 + 2)
        {
            let bits = ((u128::from(high) << 64 | u128::from(low)) >> (start % 64)) as u64;
            start += bits.trailing_zeros();
            if start >= end {
                break;
            } else if bits != 0 {
                return start;
            }
        }
        end
    }

    pub fn split(&mut self, bucket: BucketId, table: TableId) {
        self.link(bucket, SPLIT + table);
    }

    pub fn spill(&mut self, bucket: BucketId, lanes: Range<Lane>) {
        self.link(bucket, self.spills.len() as u32);
        self.spills.push((bucket, lanes));
    }

    fn link(&mut self, bucket: BucketId, link: u32) {
        self.cover_all();
        self.outside[bucket as usize / 64] |= 1 << (bucket % 64);
        self.links[bucket as usize] = link;
    }

    /// Whether enough buckets have spilled to slow scans down.
    #[inline]
    pub fn has_many_spills(&self) -> bool {
        self.overflows > 16 + self.lens.len() / 16
    }

    /// Counts every spilled bucket as in its row again. The caller must then lay all tables out anew.
    pub fn forget_spills(&mut self) {
        self.overflows = 0;
        for (bucket, _) in self.spills.drain(..) {
            if self.links[bucket as usize] < SPLIT {
                self.outside[bucket as usize / 64] &= !(1 << (bucket % 64));
            }
        }
        if self.outside.iter().all(|&word| word == 0) {
            self.outside.clear();
        }
    }
}
