//! Wrapping in world units.

use glam::{BVec3, DVec3, Vec3, Vec3A};

use super::{AXIS_NAMES, RELATIVE_SLACK, Wrap};
use crate::digest::Digest;
use crate::space::{WideBox, widen};
use crate::{Aabb, GridError};

/// A valid [`Wrap`] with at least one axis that wraps. The other axes have infinite bounds, so the
/// same arithmetic leaves them unchanged.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Periods {
    min: Vec3A,
    max: Vec3A,
    size: Vec3A,
    half: Vec3A,
    /// More than the rounding of any offset. 0 on the other axes.
    slack: Vec3A,
}

impl Periods {
    pub(crate) fn new(wrap: Wrap) -> Result<Option<Self>, GridError> {
        let (mut min, mut max) = (Vec3A::NEG_INFINITY, Vec3A::INFINITY);
        for (axis, ends) in wrap.0.into_iter().enumerate() {
            let Some([low, high]) = ends else { continue };
            if !(low < high && (high - low).is_finite()) {
                return Err(GridError::InvalidPeriod {
                    axis: AXIS_NAMES[axis],
                    min: low,
                    max: high,
                });
            }
            // Adding zero turns -0.0 into 0.0.
            (min[axis], max[axis]) = (low + 0.0, high + 0.0);
        }
        let size = max - min;
        let slack = min.abs().max(max.abs()) * RELATIVE_SLACK;
        let slack = Vec3A::select(size.is_finite_mask(), slack, Vec3A::ZERO);
        Ok((wrap != Wrap::new()).then_some(Self { min, max, size, half: size / 2.0, slack }))
    }

    pub(crate) fn to_wrap(self) -> Wrap {
        Wrap([0, 1, 2].map(|axis| self.axes().test(axis).then(|| [self.min[axis], self.max[axis]])))
    }

    pub(crate) fn digest(&self) -> Digest {
        Digest::new(b"wrap").floats(self.min.into()).floats(self.max.into())
    }

    /// The axes that wrap.
    #[inline]
    pub fn axes(&self) -> BVec3 {
        self.size().is_finite_mask()
    }

    /// The period, whose maximum faces are not part of it.
    #[inline]
    pub fn bounds(&self) -> Aabb {
        Aabb { min: self.min.into(), max: self.max.into() }
    }

    /// The length of the period on each axis.
    #[inline]
    pub fn size(&self) -> Vec3 {
        self.size.into()
    }

    /// More than the rounding of any offset within the period.
    #[inline]
    pub fn slack(&self) -> Vec3 {
        self.slack.into()
    }

    /// The offset in world units of this many periods on each axis. It is 0 on axes that do not
    /// wrap.
    #[inline]
    pub fn span(&self, wraps: DVec3) -> DVec3 {
        DVec3::select(self.axes(), wraps * (self.max.as_dvec3() - self.min.as_dvec3()), DVec3::ZERO)
    }

    /// Brings a point into the period. A coordinate that is not finite stays.
    #[inline]
    pub fn wrapped(&self, point: Vec3) -> Vec3 {
        let wide = widen(point);
        if (self.min.cmple(wide) & wide.cmplt(self.max)).all() {
            point
        } else {
            self.wrap_outside_point(point)
        }
    }

    #[inline(never)]
    fn wrap_outside_point(&self, mut point: Vec3) -> Vec3 {
        for axis in 0..3 {
            let min = self.min[axis];
            let max = self.max[axis];
            let value = point[axis];
            if value.is_finite() && !(min..max).contains(&value) {
                // A remainder is exact, however many periods there are.
                let low = f64::from(min);
                let size = f64::from(max) - f64::from(min);
                let value = ((f64::from(value) % size - low).rem_euclid(size) + low) as f32;
                point[axis] = if value < max { value } else { min };
            }
        }
        point
    }

    /// The whole number of periods that is nearest to `offset`, on each axis.
    pub fn nearest_wraps(&self, offset: DVec3) -> DVec3 {
        DVec3::select(self.axes(), (offset / self.span(DVec3::ONE)).round(), DVec3::ZERO)
    }

    /// How many periods [`wrapped`](Self::wrapped) takes off a point.
    pub fn wrap_count_of(&self, point: Vec3) -> DVec3 {
        self.nearest_wraps(point.as_dvec3() - self.wrapped(point).as_dvec3())
    }

    /// The shortest offset that is equivalent to a difference of two points in the period. It is
    /// exact.
    #[inline]
    pub fn shorten(&self, difference: Vec3) -> Vec3 {
        let long = widen(difference);
        let short = Vec3A::select(long.cmpgt(self.half), long - self.size, long);
        Vec3A::select(long.cmplt(-self.half), long + self.size, short).into()
    }

    /// The shortest offset from any point to one in the period.
    #[inline]
    pub fn offset(&self, from: Vec3, to: Vec3) -> Vec3 {
        self.shorten(to - self.wrapped(from))
    }

    /// The image of `point` that is nearest to `from`. Both must be in the period.
    pub fn image_near(&self, from: Vec3, point: Vec3) -> Vec3 {
        let long = point - from;
        self.image(point, self.nearest_wraps((self.shorten(long) - long).as_dvec3()))
    }

    /// `point` moved by a whole number of periods. It rounds down, so that it stays below the next
    /// plane.
    pub fn image(&self, point: Vec3, wraps: DVec3) -> Vec3 {
        let exact = point.as_dvec3() + self.span(wraps);
        let rounded = exact.as_vec3();
        Vec3::select(rounded.as_dvec3().cmpgt(exact), rounded.map(f32::next_down), rounded)
    }

    /// Whether `area` is so far inside the period that wrapping makes no difference to it.
    #[inline]
    pub fn is_clear_of_edges(&self, area: &WideBox) -> bool {
        ((self.min + self.slack).cmple(area.min) & area.max.cmple(self.max - self.slack)).all()
    }
}
