use glam::{Vec3, Vec3A};
use gridforge_core::internal::{WideBox, widen};

use super::{Aabb, Shape, radius_flaw, reach};

/// The points with `point.distance_squared(center) <= radius * radius`.
///
/// ```
/// use gridforge_trace::shape::{Shape, Sphere};
///
/// assert!(Sphere::new([0.0, 0.0, 0.0], 5.0).contains([3.0, 4.0, 0.0].into()));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sphere {
    center: Vec3,
    radius: f32,
}

impl Sphere {
    /// The sphere around `center`. An infinite radius holds everything.
    #[inline]
    pub fn new(center: impl Into<Vec3>, radius: f32) -> Self {
        // Through a register: after a plain copy, a scan would stall on loading it.
        Self { center: widen(center.into()).into(), radius }
    }

    /// Its centre.
    #[inline]
    pub fn center(&self) -> Vec3 {
        self.center
    }

    /// Its radius, in world units.
    #[inline]
    pub fn radius(&self) -> f32 {
        self.radius
    }
}

/// A sphere's [bounds](Shape::bounds) as a scan takes them. Going through an `Aabb` would stall it.
#[inline]
pub fn wide_bounds(sphere: &Sphere) -> WideBox {
    let reach = reach(sphere.radius);
    // An infinite centre less an infinite reach would be NaN.
    let center = if reach == f32::INFINITY { Vec3A::ZERO } else { widen(sphere.center) };
    WideBox { min: center - reach, max: center + reach }
}

impl Shape for Sphere {
    #[inline]
    fn bounds(&self) -> Aabb {
        wide_bounds(self).into()
    }

    #[inline]
    fn contains(&self, point: Vec3) -> bool {
        self.radius >= 0.0 && point.distance_squared(self.center) <= self.radius * self.radius
    }

    #[inline]
    fn origin(&self) -> Vec3 {
        self.center
    }

    fn is_near(&self, point: Vec3, margin: f32) -> bool {
        self.flaw().is_none() && Self::new(self.center, self.radius + margin).contains(point)
    }

    #[inline]
    fn flaw(&self) -> Option<&'static str> {
        if self.center.is_nan() { Some("its centre is NaN") } else { radius_flaw(self.radius) }
    }

    #[inline]
    fn as_sphere(&self) -> Option<Sphere> {
        Some(*self)
    }
}
