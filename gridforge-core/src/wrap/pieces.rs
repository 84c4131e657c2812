//! Splits a box at the edges of a world that wraps.

use glam::{BVec3, Vec3};

use super::{Periods, RELATIVE_SLACK};
use crate::Aabb;
use crate::space::AabbMath;

/// An area that spans more of the period than this counts as all of it, so that rounding cannot
/// make its two pieces meet.
const MAX_PART_OF_PERIOD: f32 = 0.999;

/// Up to eight boxes that are clear of each other. Together they hold every point of the period that has
/// an image in some area, or within rounding of it.
#[derive(Clone, Copy, Debug)]
pub struct Pieces {
    /// On each axis, the part up to the edge and the part past it.
    before: Aabb,
    after: Aabb,
    /// The axes that have both, as bits.
    split: u32,
    /// The axes on which the next piece is the `after` part, or `None` when all have been yielded.
    next: Option<u32>,
}

impl Pieces {
    /// An area that does not wrap.
    #[inline]
    pub fn whole(area: Aabb) -> Self {
        Self { before: area, after: area, split: 0, next: Some(0) }
    }

    /// The pieces of an area.
    pub fn new(periods: &Periods, area: Aabb) -> Self {
        let period = periods.bounds();
        let size = periods.size();
        let slack = periods.slack() + area.magnitude() * RELATIVE_SLACK;
        // One slack on each side, and a third for the rounding of `start`.
        let start = periods.wrapped(area.min - slack);
        let length = area.size() + slack * 3.0;
        // A NaN or an infinity makes it the whole period too.
        let is_part = periods.axes() & (length + slack * 2.0).cmplt(size * MAX_PART_OF_PERIOD);
        let end = start + length;
        let mut pieces = Self::whole(Aabb {
            min: Vec3::select(is_part, start, Vec3::select(periods.axes(), period.min, area.min)),
            max: Vec3::select(is_part, end, Vec3::select(periods.axes(), period.max, area.max)),
        });
        pieces.split = (is_part & end.cmpge(period.max)).bitmask();
        pieces.after = Aabb { min: period.min, max: end - size };
        pieces
    }

    /// Whether any of those that are left shares a point with `area`.
    pub fn intersects(mut self, area: &Aabb) -> bool {
        self.any(|piece| piece.intersects(area))
    }

    /// The box around all pieces.
    pub fn bounding_box(&self) -> Aabb {
        Aabb { min: Vec3::select(axes(self.split), self.after.min, self.before.min), ..self.before }
    }
}

fn axes(bits: u32) -> BVec3 {
    BVec3::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0)
}

impl Iterator for Pieces {
    type Item = Aabb;

    #[inline]
    fn next(&mut self) -> Option<Aabb> {
        let past = self.next?;
        // Counts through the subsets of `split`.
        self.next = Some((past | !self.split).wrapping_add(1) & self.split).filter(|&it| it != 0);
        let Self { before, after, .. } = *self;
        Some(Aabb {
            min: Vec3::select(axes(past), after.min, before.min),
            max: Vec3::select(axes(past), after.max, before.max),
        })
    }
}
