//! A scan as a lazy iterator.

use std::fmt;
use std::iter::FusedIterator;
use std::ops::Range;

use gridforge_core::internal::GridWrapping;

use super::{BodyCursor, Cursor};
use crate::store::LanesIn;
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
    Voxel(LanesIn<'w>),
    /// With what is left of the cursor's portion.
    Space(Cursor<'w>, Range<usize>),
    Bodies(BodyCursor<'w>, Range<usize>),
}

impl<'w, O, R: ScanRegion, F: ScanFilter<O>> IntoIterator for Scan<'w, O, R, F> {
    type Item = Hit<'w, F::Target>;
    type IntoIter = ScanIter<'w, O, R, F>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        let store = &self.manager.store;
        let source = if let Some(voxel) = self.region.voxel() {
            Source::Voxel(store.lanes_in(voxel.grid(), voxel.index().into()))
        } else if let Some(space) = self.region.space() {
            if R::finds_bodies() {
                Source::Bodies(BodyCursor::new(store, self.world, space, &self.index_filter), 0..0)
            } else {
                Source::Space(Cursor::new(store, self.world, space, &self.index_filter), 0..0)
            }
        } else {
            Source::Nothing
        };
        ScanIter { scan: self, source }
    }
}

impl<'w, O, R: ScanRegion, F> ScanIter<'w, O, R, F> {
    #[inline]
    fn next_candidate(&mut self) -> Option<Hit<'w, O>> {
        let Scan { manager, world, index_filter: filter, .. } = &self.scan;
        let (store, hits) = (&manager.store, manager.hit_source());
        match &mut self.source {
            Source::Nothing => None,
            Source::Voxel(lanes) => lanes.map(|lane| store.home_lane(lane)).find_map(|home| {
                let hit = hits.wrapping(world.periods()).hit(home, filter.origin);
                filter.allows(hits.blocks, home, &hit).then_some(hit)
            }),
            Source::Space(cursor, portion) => loop {
                match portion.next() {
                    Some(nth) => {
                        return Some(
                            hits.wrapping(cursor.periods()).hit(cursor.lane(nth), filter.origin),
                        );
                    }
                    None if cursor.is_done() => return None,
                    None => *portion = 0..cursor.advance(filter).len(),
                }
            },
            Source::Bodies(cursor, portion) => loop {
                match portion.next() {
                    Some(nth) => {
                        return Some(
                            hits.wrapping(world.periods()).hit(cursor.lane(nth), filter.origin),
                        );
                    }
                    None if cursor.is_done() => return None,
                    None => *portion = 0..cursor.advance(filter).len(),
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
            let hit = self.next_candidate()?;
            if let Some(hit) = self.scan.region.confirm(hit, &self.scan.index_filter)
                && let Some(hit) = self.scan.select(hit)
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
