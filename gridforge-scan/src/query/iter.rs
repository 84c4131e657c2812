//! A scan as a lazy iterator.

use std::fmt;
use std::iter::FusedIterator;
use std::ops::Range;

use super::cursor::Cursor;
use super::region::Area;
use crate::kernel::SetBits;
use crate::store::{LaneRef, VoxelLanes};
use crate::{Hit, Scan, ScanFilter, ScanRegion};

/// The hits of a [`Scan`], in the order that [`Scan::for_each`] gives them. Filters run only as far
/// as you read.
#[must_use = "iterators are lazy"]
pub struct ScanIter<'w, O, R, F> {
    scan: Scan<'w, O, R, F>,
    source: Source<'w>,
}

#[expect(clippy::large_enum_variant, reason = "a scan must not allocate")]
enum Source<'w> {
    Nothing,
    Voxel(VoxelLanes<'w>),
    Space { cursor: Cursor<'w>, words: Range<usize>, bits: SetBits },
}

impl<'w, O, R: ScanRegion, F: ScanFilter<O>> IntoIterator for Scan<'w, O, R, F> {
    type Item = Hit<'w, F::Target>;
    type IntoIter = ScanIter<'w, O, R, F>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        let store = &self.sieve.manager.store;
        let source = match self.region.area().map(Area::in_space) {
            None => Source::Nothing,
            Some(Err(voxel)) => {
                Source::Voxel(store.voxel_lanes(voxel.grid(), voxel.index().into()))
            }
            Some(Ok((bounds, test))) => {
                let mut cursor = Cursor::new(store.level, test);
                cursor.start(store, self.sieve.world, &bounds, &self.rules);
                Source::Space { cursor, words: 0..0, bits: SetBits(0) }
            }
        };
        ScanIter { scan: self, source }
    }
}

impl<'w, O, R: ScanRegion, F> ScanIter<'w, O, R, F> {
    #[inline]
    fn next_lane(&mut self) -> Option<LaneRef<'w>> {
        let (store, rules) = (&self.scan.sieve.manager.store, &self.scan.rules);
        match &mut self.source {
            Source::Nothing => None,
            Source::Voxel(lanes) => {
                lanes.map(|lane| store.home_of(lane)).find(|&home| rules.allows(home))
            }
            Source::Space { cursor, words, bits } => loop {
                if let Some(bit) = bits.next() {
                    return Some(cursor.lane(words.start - 1, bit));
                }
                match words.next() {
                    Some(word) => *bits = cursor.passed(word),
                    None if cursor.is_done() => return None,
                    None => *words = 0..cursor.advance(rules),
                }
            },
        }
    }
}

impl<'w, O, R: ScanRegion, F: ScanFilter<O>> Iterator for ScanIter<'w, O, R, F> {
    type Item = Hit<'w, F::Target>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let lane = self.next_lane()?;
            if self.scan.region.confirms(lane.position())
                && let Some(hit) = self.scan.sieve.pass(lane)
            {
                return Some(hit);
            }
        }
    }
}

impl<'w, O, R: ScanRegion, F: ScanFilter<O>> FusedIterator for ScanIter<'w, O, R, F> {}

impl<O, R, F> fmt::Debug for ScanIter<'_, O, R, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ScanIter").field(&self.scan).finish()
    }
}
