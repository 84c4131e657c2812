//! A scan as a lazy iterator.

use std::fmt;
use std::iter::FusedIterator;
use std::ops::Range;

use gridforge_trace::shape::{Aabb, Shape};

use super::region::Area;
use super::spans::Spans;
use super::visit::Batch;
use crate::kernel::Probe;
use crate::store::{Block, LaneRef, VoxelLanes};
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
    Space {
        spans: Spans<'w>,
        /// What is left of the last span.
        span: &'w [Block],
        probe: Probe<Aabb>,
        batch: Batch<'w>,
        unread: Range<usize>,
    },
}

impl<'w, O, R: ScanRegion, F: ScanFilter<O>> IntoIterator for Scan<'w, O, R, F> {
    type Item = Hit<'w, F::Target>;
    type IntoIter = ScanIter<'w, O, R, F>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        let store = &self.sieve.manager.store;
        let space = |bounds, target, limit| Source::Space {
            spans: Spans::new(&store.rows, self.sieve.world, bounds, self.groups.row_mask()),
            span: &[],
            probe: Probe { target, limit },
            batch: Batch::new(),
            unread: 0..0,
        };
        let source = match self.region.area() {
            None => Source::Nothing,
            Some(Area::Voxel(voxel)) => {
                Source::Voxel(store.voxel_lanes(voxel.grid(), voxel.world_index().index().into()))
            }
            Some(Area::Box(bounds)) => space(bounds, bounds, 0.0),
            // The distance to a box with no size is exactly that to its point.
            Some(Area::Sphere(sphere)) => {
                let center = Aabb { min: sphere.origin(), max: sphere.origin() };
                space(sphere.bounds(), center, sphere.radius() * sphere.radius())
            }
        };
        ScanIter { scan: self, source }
    }
}

impl<'w, O, R: ScanRegion, F> ScanIter<'w, O, R, F> {
    #[inline]
    fn next_lane(&mut self) -> Option<LaneRef<'w>> {
        let (store, groups) = (&self.scan.sieve.manager.store, &self.scan.groups);
        match &mut self.source {
            Source::Nothing => None,
            Source::Voxel(lanes) => {
                lanes.map(|lane| store.home_of(lane)).find(|home| groups.contains(home.group()))
            }
            Source::Space { spans, span, probe, batch, unread } => loop {
                if let Some(nth) = unread.next() {
                    return Some(batch.passed(nth));
                }
                batch.take(span);
                while !batch.is_full()
                    && let Some((row, blocks)) = spans.next()
                {
                    *span = &row.blocks[blocks];
                    batch.take(span);
                }
                if batch.is_empty() {
                    return None;
                }
                *unread = 0..batch.sift(store.level, *probe, groups);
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
