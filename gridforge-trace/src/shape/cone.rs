use std::f64::consts::PI;

use glam::{DVec3, Vec3};

use super::{Aabb, Shape, Sphere, UNDERFLOW};

/// The bounds are this share of the range too large, for their rounding to `f32`.
const BOUNDS_MARGIN: f64 = 1e-5;
/// Absorbs the rounding of the sine and cosine, so that the surface counts as inside.
const SLACK: f64 = 1e-12;
/// An `f32` angle such as `150f32.to_radians()` can fall short of the one meant by this share.
const ANGLE_ROUNDING: f64 = f32::EPSILON as f64;

/// A field of view: everything within a range of the apex and an angle of the direction.
///
/// Its far end is round. It holds its apex, which is where distances are measured from. With no
/// direction it holds nothing.
///
/// ```
/// use gridforge_trace::shape::{Cone, Shape};
///
/// let view = Cone::new([0.0, 0.0, 0.0], [1.0, 0.0, 0.0], 10.0, 45f32.to_radians());
/// assert!(view.contains([5.0, 0.0, 5.0].into()));
/// assert!(!view.contains([5.0, 0.0, 5.1].into()));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cone {
    range: Sphere,
    /// Of unit length, or NaN.
    axis: DVec3,
    /// NaN if the angle is unusable.
    sin: f64,
    cos: f64,
}

impl Cone {
    /// The cone that opens from `apex` toward `direction`, which may have any length.
    ///
    /// `half_angle` is from the axis to the surface, in radians. From π up the cone is a sphere.
    pub fn new(
        apex: impl Into<Vec3>,
        direction: impl Into<Vec3>,
        range: f32,
        half_angle: f32,
    ) -> Self {
        let direction = direction.into().as_dvec3();
        let widest = f64::from(half_angle) * (1.0 + ANGLE_ROUNDING);
        let angle = if half_angle >= 0.0 { widest.min(PI) } else { f64::NAN };
        // `libm` gives the same bits everywhere; the platform's trigonometry does not.
        let (sin, cos) = libm::sincos(angle);
        Self { range: Sphere::new(apex, range), axis: direction / direction.length(), sin, cos }
    }

    /// The distance of `point` outside the side, and along it from the apex.
    #[inline]
    fn beside(&self, point: Vec3) -> (f64, f64) {
        let offset = point.as_dvec3() - self.origin().as_dvec3();
        let along = offset.dot(self.axis);
        let aside = offset.cross(self.axis).length();
        let slack = SLACK * (along.abs() + aside);
        // Straight behind a cone of no angle, the side's plane alone would say "on the surface".
        let is_behind = along < 0.0 && self.cos > 0.0;
        let outside = aside * self.cos - along * self.sin - slack;
        (if is_behind { outside.max(slack) } else { outside }, along * self.cos + aside * self.sin)
    }
}

impl Shape for Cone {
    fn bounds(&self) -> Aabb {
        let full = self.range.bounds();
        // How far toward one end of a world axis the cone reaches, given its own lean that way.
        let share = |lean: f64| {
            let edge = lean * self.cos + (1.0 - lean * lean).max(0.0).sqrt() * self.sin;
            (if lean >= self.cos { 1.0 } else { edge.max(0.0) } + BOUNDS_MARGIN) as f32
        };
        let reach =
            |axis: DVec3| Vec3::from(axis.to_array().map(share)) * self.range.radius() + UNDERFLOW;
        let (min, max) = (self.origin() - reach(-self.axis), self.origin() + reach(self.axis));
        if full.max.is_finite() { Aabb { min, max } } else { full }
    }

    #[inline]
    fn contains(&self, point: Vec3) -> bool {
        self.range.contains(point) && self.beside(point).0 <= 0.0
    }

    #[inline]
    fn origin(&self) -> Vec3 {
        self.range.origin()
    }

    fn is_near(&self, point: Vec3, margin: f32) -> bool {
        let (outside, along) = self.beside(point);
        if outside <= 0.0 {
            return self.range.is_near(point, margin);
        }
        if along < 0.0 {
            return self.flaw().is_none() && Sphere::new(self.origin(), margin).contains(point);
        }
        let past_end = (along - f64::from(self.range.radius())).max(0.0);
        self.flaw().is_none()
            && outside * outside + past_end * past_end <= f64::from(margin * margin)
    }

    fn flaw(&self) -> Option<&'static str> {
        if !self.origin().is_finite() {
            Some("its apex is not finite")
        } else if self.axis.is_nan() {
            Some("its direction is zero or not finite")
        } else if self.cos.is_nan() {
            Some("its angle is negative or NaN")
        } else {
            self.range.flaw()
        }
    }
}
