//! A scan as a lazy iterator.

use std::fmt;
use std::iter::FusedIterator;

use gridforge_core::internal::{GridWrapping, Periods};

use super::Cursor;
use crate::kernel::LaneBuffer;
use crate::store::Registered;
use crate::{Hit, Scan, ScanFilter, ScanRegion};

/// The hits of a [`Scan`], in the order that [`Scan::for_each`] gives them. Filters run only as far
/// as you read.
#[must_use = "iterators are lazy"]
pub struct ScanIter<'w, O, R, F> {
    scan: Scan<'w, O, R, F>,
    source: Source<'w>,
    /// The world's periods, if an offset may cross a wrapped edge.
    periods: Option<&'w Periods>,
    /// The last chunk of the candidates, and how much of that has been read.
    found: LaneBuffer,
    read: usize,
}

#[expect(clippy::large_enum_variant, reason = "a scan must not allocate")]
// An explicit tag is quicker to read than a niche in the cursor.
#[repr(u8)]
enum Source<'w> {
    /// Not started. The first `next` builds the source in place, which avoids copying a large
    /// cursor.
    New,
    Nothing,
    Voxel(Registered<'w>),
    Space(Cursor<'w>),
}

impl<'w, O, R: ScanRegion, F: ScanFilter<O>> IntoIterator for Scan<'w, O, R, F> {
    type Item = Hit<'w, F::Target>;
    type IntoIter = ScanIter<'w, O, R, F>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        ScanIter {
            scan: self,
            source: Source::New,
            periods: None,
            found: LaneBuffer::new(),
            read: 0,
        }
    }
}

impl<'w, O, R: ScanRegion, F> ScanIter<'w, O, R, F> {
    /// Finds the next chunk of the candidates, and returns whether there was one.
    #[inline(never)]
    fn advance(&mut self) -> bool {
        let Scan { manager, world, region, index_filter, .. } = &self.scan;
        if let Source::New = self.source {
            if let Some(voxel) = region.voxel().and_then(|voxel| world.voxel(voxel.world_index())) {
                self.periods = world.periods();
                self.source = Source::Voxel(manager.store.registered_in(voxel));
            } else if let Some(space) = region.space() {
                self.periods = space.periods_in(world);
                self.source = Source::Space(Cursor::new(
                    &manager.store,
                    world,
                    space,
                    index_filter.if_active(),
                ));
            } else {
                self.source = Source::Nothing;
            }
        }
        match &mut self.source {
            Source::New | Source::Nothing => false,
            Source::Voxel(lanes) => {
                self.found.clear();
                self.found.extend(lanes);
                !self.found.is_empty()
            }
            Source::Space(cursor) => cursor.advance(index_filter.if_active(), &mut self.found),
        }
    }
}

impl<'w, O, R: ScanRegion, F: ScanFilter<O>> Iterator for ScanIter<'w, O, R, F> {
    type Item = Hit<'w, F::Target>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let Some(&lane) = self.found.get(self.read) else {
                if !self.advance() {
                    return None;
                }
                self.read = 0;
                continue;
            };
            self.read += 1;
            let scan = &mut self.scan;
            let hit = scan
                .manager
                .hit_source()
                .wrapping(self.periods)
                .hit(lane, scan.index_filter.origin);
            if let Some(hit) = scan.region.confirm(hit, &scan.index_filter)
                && let Some(hit) = scan.select(hit)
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
