use glam::Vec3;
use gridforge_core::Voxel;

use super::{Aabb, Shape, Sphere};

/// An upright cylinder, for games played on the XZ plane. Its height is unlimited until you set it.
///
/// Only the test ignores y: a hit's offset and distance are still from `center`, in 3D.
///
/// ```
/// use gridforge_trace::shape::{Cylinder, Shape};
///
/// let column = Cylinder::new([0.0, 0.0, 0.0], 2.0);
/// assert!(column.contains([2.0, 500.0, 0.0].into()));
/// assert!(!column.with_height(4.0).contains([2.0, 2.5, 0.0].into()));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Cylinder {
    disc: Sphere,
    bottom: f32,
    top: f32,
}

impl Cylinder {
    /// Everything within `radius` of the upright line through `center`.
    pub fn new(center: impl Into<Vec3>, radius: f32) -> Self {
        Self { disc: Sphere::new(center, radius), bottom: f32::NEG_INFINITY, top: f32::INFINITY }
    }

    /// Limits it to half of `height` below and above its centre.
    pub fn with_height(self, height: f32) -> Self {
        let middle = self.origin().y;
        let half = height * 0.5;
        // A tiny negative height would round away, so it is kept as a NaN.
        let half = if height >= 0.0 { half } else { f32::NAN };
        Self { bottom: middle - half, top: middle + half, ..self }
    }

    /// Limits it to the layer that `voxel` is in: from its floor up to, but without, its ceiling,
    /// which is the floor of the next layer.
    pub fn in_layer_of(self, voxel: &Voxel<'_>) -> Self {
        let bounds = voxel.bounds();
        Self { bottom: bounds.min.y, top: bounds.max.y.next_down(), ..self }
    }
}

impl Shape for Cylinder {
    fn bounds(&self) -> Aabb {
        let Aabb { min, max } = self.disc.bounds();
        Aabb { min: min.with_y(self.bottom), max: max.with_y(self.top) }
    }

    #[inline]
    fn contains(&self, point: Vec3) -> bool {
        (self.bottom..=self.top).contains(&point.y)
            && self.disc.contains(point.with_y(self.origin().y))
    }

    #[inline]
    fn origin(&self) -> Vec3 {
        self.disc.origin()
    }

    /// The margin widens it but adds no height, so that one layer stays one layer.
    fn is_near(&self, point: Vec3, margin: f32) -> bool {
        (self.bottom..=self.top).contains(&point.y)
            && self.disc.is_near(point.with_y(self.origin().y), margin)
    }

    fn gridforge_meets_ball(&self, center: Vec3, radius: f32, margin: f32) -> bool {
        let [bottom, top, y] = [self.bottom, self.top, center.y].map(f64::from);
        let flat = center.with_y(self.origin().y);
        let rise = (bottom - y).max(y - top);
        if rise <= 0.0 {
            return self.is_near(center, radius + margin);
        }
        let aside = flat.as_dvec3().distance(self.origin().as_dvec3())
            - f64::from(self.disc.radius() + margin);
        let aside = aside.max(0.0);
        let radius = f64::from(radius);
        self.flaw().is_none() && aside * aside + rise * rise <= radius * radius
    }

    fn flaw(&self) -> Option<&'static str> {
        let has_height = self.bottom <= self.top;
        self.disc.flaw().or((!has_height).then_some("its height is negative or NaN"))
    }
}
