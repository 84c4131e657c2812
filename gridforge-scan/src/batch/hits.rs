use std::fmt;
use std::iter::FusedIterator;
use std::slice;

use glam::Vec3;

use crate::Hit;
use crate::kernel::Crowd;
use crate::store::{Block, LaneRef};

/// The others within range of one occupant, as [`Neighborhoods`](crate::Neighborhoods) gives them.
///
/// It knows its length, and is cheap to clone for a second pass.
pub struct NearbyHits<'a, 'w, O> {
    /// Places in the crowd, whose arrays follow.
    places: slice::Iter<'a, u32>,
    axes: [&'a [f32]; 3],
    short_ids: &'a [u32],
    numbers: &'a [u32],
    /// What `numbers` count the lanes of.
    blocks: &'a [&'w Block],
    origin: Vec3,
    values: &'w [O],
}

impl<'a, 'w, O> NearbyHits<'a, 'w, O> {
    /// Whether no neighbours are left.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// None of `crowd`.
    #[inline(always)]
    pub(super) fn new(crowd: &'a Crowd, blocks: &'a [&'w Block], values: &'w [O]) -> Self {
        // Cut to one length, so that one bounds check serves them all.
        let ([x, y, z], len) = (&crowd.axes, crowd.len);
        let (short_ids, numbers) = (&crowd.short_ids[..len], &crowd.numbers[..len]);
        Self {
            places: [].iter(),
            axes: [&x[..len], &y[..len], &z[..len]],
            short_ids,
            numbers,
            blocks,
            origin: Vec3::ZERO,
            values,
        }
    }

    /// Those at `places` of the same crowd, measured from `origin`.
    #[inline(always)]
    pub(super) fn around(&self, origin: Vec3, places: &'a [u32]) -> Self {
        Self { places: places.iter(), origin, ..*self }
    }
}

impl<'w, O> Iterator for NearbyHits<'_, 'w, O> {
    type Item = Hit<'w, O>;

    #[inline(always)]
    fn next(&mut self) -> Option<Hit<'w, O>> {
        let (place, [x, y, z]) = (*self.places.next()? as usize, self.axes);
        let (lane, position) = (
            LaneRef::among(self.blocks, self.numbers[place]),
            Vec3::new(x[place], y[place], z[place]),
        );
        Some(Hit::with_copies(
            lane,
            lane.id_from(self.short_ids[place]),
            position,
            self.origin,
            self.values,
        ))
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.places.size_hint()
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
        Self { places: self.places.clone(), ..*self }
    }
}

impl<O> fmt::Debug for NearbyHits<'_, '_, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.clone()).finish()
    }
}
