use std::fmt;
use std::iter::FusedIterator;
use std::slice;

use glam::Vec3;

use crate::Hit;
use crate::kernel::{LANES, Points};
use crate::store::LaneRef;

/// A packed copy of some occupants' positions, and where each came from.
#[derive(Debug, Default)]
pub(super) struct Crowd<'w> {
    /// Lanes past the last member hold NaN.
    pub points: Vec<Points>,
    pub lanes: Vec<LaneRef<'w>>,
}

impl<'w> Crowd<'w> {
    pub fn clear(&mut self) {
        self.points.clear();
        self.lanes.clear();
    }

    /// Adds members. One with a NaN position is nobody's neighbour.
    #[inline(always)]
    pub fn extend(&mut self, members: impl ExactSizeIterator<Item = (LaneRef<'w>, Vec3)>) {
        let mut next = self.lanes.len();
        self.points.resize((next + members.len()).div_ceil(LANES), Points::NOWHERE);
        let points = &mut self.points[..];
        self.lanes.extend(members.map(|(lane, position)| {
            points[next / LANES].set(next % LANES, position);
            next += 1;
            lane
        }));
    }

    #[inline]
    pub fn get(&self, number: usize) -> (LaneRef<'w>, Vec3) {
        (self.lanes[number], self.points[number / LANES].get(number % LANES))
    }
}

/// The others within range of one occupant, as [`Neighborhoods`](crate::Neighborhoods) gives them.
///
/// It knows its length, and is cheap to clone for a second pass.
pub struct NearbyHits<'a, 'w, O> {
    pub(super) numbers: slice::Iter<'a, u32>,
    pub(super) lanes: &'a [LaneRef<'w>],
    pub(super) origin: Vec3,
    pub(super) values: &'w [O],
}

impl<'w, O> Iterator for NearbyHits<'_, 'w, O> {
    type Item = Hit<'w, O>;

    #[inline]
    fn next(&mut self) -> Option<Hit<'w, O>> {
        self.numbers
            .next()
            .map(|&number| Hit::new(self.lanes[number as usize], self.origin, self.values))
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.numbers.size_hint()
    }

    #[inline]
    fn count(self) -> usize {
        self.numbers.len()
    }
}

impl<O> ExactSizeIterator for NearbyHits<'_, '_, O> {}

impl<O> FusedIterator for NearbyHits<'_, '_, O> {}

impl<O> Clone for NearbyHits<'_, '_, O> {
    fn clone(&self) -> Self {
        Self { numbers: self.numbers.clone(), ..*self }
    }
}

impl<O> fmt::Debug for NearbyHits<'_, '_, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.clone()).finish()
    }
}
