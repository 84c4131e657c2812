use std::fmt;
use std::iter::FusedIterator;
use std::slice;

use glam::Vec3;

use crate::Hit;
use crate::query::HitSource;
use crate::rows::Lane;

/// The others within range of one occupant, as [`Neighborhoods`](crate::Neighborhoods) gives them.
///
/// It knows its length, and is cheap to clone for a second pass.
pub struct NearbyHits<'a, 'w, O> {
    lanes: slice::Iter<'a, Lane>,
    source: HitSource<'w, O>,
    origin: Vec3,
}

impl<'a, 'w, O> NearbyHits<'a, 'w, O> {
    /// Whether no neighbours are left.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub(super) fn new(source: HitSource<'w, O>, origin: Vec3, lanes: &'a [Lane]) -> Self {
        Self { lanes: lanes.iter(), source, origin }
    }
}

impl<'w, O> Iterator for NearbyHits<'_, 'w, O> {
    type Item = Hit<'w, O>;

    #[inline]
    fn next(&mut self) -> Option<Hit<'w, O>> {
        self.lanes.next().map(|&lane| self.source.hit(lane, self.origin))
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.lanes.size_hint()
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
        Self { lanes: self.lanes.clone(), ..*self }
    }
}

impl<O> fmt::Debug for NearbyHits<'_, '_, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.clone()).finish()
    }
}
