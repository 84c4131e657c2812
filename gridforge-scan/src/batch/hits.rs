use std::fmt;
use std::iter::{FusedIterator, Zip};
use std::slice;

use glam::Vec3;

use crate::Hit;
use crate::kernel::{LANES, SetBits};
use crate::store::{Block, LaneRef};

/// The others within range of one occupant, as [`Neighborhoods`](crate::Neighborhoods) gives them.
///
/// It knows its length, and is cheap to clone for a second pass.
pub struct NearbyHits<'a, 'w, O> {
    /// The current word of masks and its blocks, then the others.
    bits: SetBits,
    blocks: &'a [&'w Block; 8],
    words: Zip<slice::Iter<'a, [u8; 8]>, slice::Iter<'a, [&'w Block; 8]>>,
    origin: Vec3,
    values: &'w [O],
}

impl<'a, 'w, O> NearbyHits<'a, 'w, O> {
    /// The lanes of `blocks` that `masks` marks. Both lengths are multiples of 8.
    #[inline(always)]
    pub(super) fn new(
        blocks: &'a [&'w Block],
        masks: &'a [u8],
        origin: Vec3,
        values: &'w [O],
    ) -> Self {
        let words = masks.as_chunks().0.iter().zip(blocks.as_chunks().0);
        Self { bits: SetBits(0), blocks: &[&Block::EMPTY; 8], words, origin, values }
    }
}

impl<'w, O> Iterator for NearbyHits<'_, 'w, O> {
    type Item = Hit<'w, O>;

    #[inline(always)]
    fn next(&mut self) -> Option<Hit<'w, O>> {
        loop {
            if let Some(bit) = self.bits.next() {
                return Some(Hit::new(
                    LaneRef::new(self.blocks[bit / LANES % 8], bit),
                    self.origin,
                    self.values,
                ));
            }
            let (&word, blocks) = self.words.next()?;
            (self.bits, self.blocks) = (SetBits(u64::from_le_bytes(word)), blocks);
        }
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        let words = self.words.clone().map(|(&word, _)| u64::from_le_bytes(word));
        let len = words.chain([self.bits.0]).map(|word| word.count_ones() as usize).sum();
        (len, Some(len))
    }

    #[inline]
    fn count(self) -> usize {
        self.len()
    }
}

impl<O> ExactSizeIterator for NearbyHits<'_, '_, O> {}

impl<O> FusedIterator for NearbyHits<'_, '_, O> {}

impl<O> Clone for NearbyHits<'_, '_, O> {
    fn clone(&self) -> Self {
        Self { words: self.words.clone(), ..*self }
    }
}

impl<O> fmt::Debug for NearbyHits<'_, '_, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.clone()).finish()
    }
}
