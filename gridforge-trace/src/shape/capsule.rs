use glam::Vec3;
use gridforge_core::internal::AabbMath;

use super::{Aabb, Shape, radius_flaw, reach};

/// Everything within a radius of a segment: a beam, or the path of a swept sphere.
///
/// Distances are measured from `start`, so the nearest hit need not be the first that a shot along it
/// would meet: `cast` finds that. With no length it is a sphere. With an end that is not finite it
/// holds nothing.
///
/// ```
/// use gridforge_trace::shape::{Capsule, Shape};
///
/// let beam = Capsule::new([0.0, 0.0, 0.0], [10.0, 0.0, 0.0], 1.0);
/// assert!(beam.contains([7.0, 0.0, 1.0].into()));
/// assert!(!beam.contains([11.0, 0.0, 1.0].into()));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Capsule {
    start: Vec3,
    end: Vec3,
    radius: f32,
}

impl Capsule {
    /// The capsule from `start` to `end`.
    pub fn new(start: impl Into<Vec3>, end: impl Into<Vec3>, radius: f32) -> Self {
        Self { start: start.into(), end: end.into(), radius }
    }
}

impl Shape for Capsule {
    fn bounds(&self) -> Aabb {
        Aabb::new(self.start, self.end).grown(Vec3::splat(reach(self.radius)))
    }

    #[inline]
    fn contains(&self, point: Vec3) -> bool {
        self.is_near(point, 0.0)
    }

    #[inline]
    fn origin(&self) -> Vec3 {
        self.start
    }

    #[inline]
    fn is_near(&self, point: Vec3, margin: f32) -> bool {
        let [start, end, point] = [self.start, self.end, point].map(|v| v.as_dvec3());
        let axis = end - start;
        let radius = f64::from(self.radius + margin);
        // No division, so that points exactly on the surface are in.
        let within = if (point - start).dot(axis) <= 0.0 {
            point.distance_squared(start) <= radius * radius
        } else if (point - end).dot(axis) >= 0.0 {
            point.distance_squared(end) <= radius * radius
        } else {
            // Not `point - start`, which loses the point if the start is very far away.
            (point.cross(axis) - start.cross(end)).length_squared()
                <= radius * radius * axis.length_squared()
        };
        within && self.flaw().is_none()
    }

    #[inline]
    fn flaw(&self) -> Option<&'static str> {
        let is_finite = self.start.is_finite() && self.end.is_finite();
        if is_finite { radius_flaw(self.radius) } else { Some("an end is not finite") }
    }
}
