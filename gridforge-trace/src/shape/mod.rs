//! Regions of space to scan.
//!
//! Every shape includes its boundary. One with no length or radius is the point, segment or disc
//! that remains. One with a NaN or a negative size holds nothing, and a query on it logs a warning.

mod capsule;
mod cone;
mod cylinder;
pub(crate) mod sphere;

use glam::Vec3;

pub use capsule::Capsule;
pub use cone::Cone;
pub use cylinder::Cylinder;
pub use gridforge_core::Aabb;
pub use sphere::Sphere;

/// The square of a distance below this underflows in `f32`, so bounds are at least this wide.
const UNDERFLOW: f32 = 1e-20;
/// Covers the rounding of a squared distance in `f32`, as a factor on the radius.
const SQUARE_ROUNDING: f32 = 1.000_001;

/// A region that a scan can search. Implement it for shapes of your own.
///
/// ```
/// use gridforge_core::Vec3;
/// use gridforge_trace::shape::{Aabb, Shape};
///
/// /// Everything within a number of steps along the axes.
/// struct Diamond(Vec3, f32);
///
/// impl Shape for Diamond {
///     fn bounds(&self) -> Aabb {
///         Aabb::new(self.0 - self.1, self.0 + self.1)
///     }
///
///     fn contains(&self, point: Vec3) -> bool {
///         (point - self.0).abs().element_sum() <= self.1
///     }
/// }
///
/// assert!(Diamond(Vec3::ZERO, 2.0).contains(Vec3::new(1.0, 0.0, 1.0)));
/// ```
pub trait Shape {
    /// A box around the shape, which may be infinite. Points outside it are never tested.
    fn bounds(&self) -> Aabb;

    /// Whether the shape holds `point`.
    fn contains(&self, point: Vec3) -> bool;

    /// The point that a scan measures offsets and distances from.
    ///
    /// By default the centre of the bounds, or their point closest to 0 on an infinite axis.
    fn origin(&self) -> Vec3 {
        let bounds = self.bounds();
        let center = bounds.center();
        Vec3::select(center.is_finite_mask(), center, bounds.closest_point(Vec3::ZERO))
    }

    /// Whether `point` is in the shape or at most `margin` outside. Sensors ask this, and
    /// `touching` scans with a body's radius for the margin.
    ///
    /// By default the margin is measured toward the [origin](Self::origin).
    fn is_near(&self, point: Vec3, margin: f32) -> bool {
        self.contains(point) || self.contains(point.move_towards(self.origin(), margin))
    }

    /// Whether a ball shares a point with what [`is_near`](Self::is_near) holds for `margin`.
    #[doc(hidden)]
    #[inline]
    fn gridforge_meets_ball(&self, center: Vec3, radius: f32, margin: f32) -> bool {
        self.is_near(center, radius + margin)
    }

    /// Why the shape holds nothing, if it is unusable.
    #[doc(hidden)]
    fn flaw(&self) -> Option<&'static str> {
        let Aabb { min, max } = self.bounds();
        (!min.cmple(max).all()).then_some("its bounds are NaN or inside out")
    }

    /// Lets scans use their kernel for spheres.
    #[doc(hidden)]
    #[inline]
    fn as_sphere(&self) -> Option<Sphere> {
        None
    }
}

macro_rules! forward_shape {
    ($pointer:ty) => {
        impl<S: Shape + ?Sized> Shape for $pointer {
            fn bounds(&self) -> Aabb {
                (**self).bounds()
            }

            fn contains(&self, point: Vec3) -> bool {
                (**self).contains(point)
            }

            fn origin(&self) -> Vec3 {
                (**self).origin()
            }

            fn is_near(&self, point: Vec3, margin: f32) -> bool {
                (**self).is_near(point, margin)
            }

            fn gridforge_meets_ball(&self, center: Vec3, radius: f32, margin: f32) -> bool {
                (**self).gridforge_meets_ball(center, radius, margin)
            }

            fn flaw(&self) -> Option<&'static str> {
                (**self).flaw()
            }

            fn as_sphere(&self) -> Option<Sphere> {
                (**self).as_sphere()
            }
        }
    };
}

forward_shape!(&S);
forward_shape!(Box<S>);

impl Shape for Aabb {
    #[inline]
    fn bounds(&self) -> Aabb {
        *self
    }

    #[inline]
    fn contains(&self, point: Vec3) -> bool {
        Aabb::contains(self, point)
    }

    fn is_near(&self, point: Vec3, margin: f32) -> bool {
        Sphere::new(self.closest_point(point), margin).contains(point)
    }
}

/// The flaw of a shape with this radius, if it has one.
#[inline]
fn radius_flaw(radius: f32) -> Option<&'static str> {
    match radius {
        0.0.. => None,
        ..0.0 => Some("its radius is negative"),
        _ => Some("its radius is NaN"),
    }
}

/// How far from a point another can be, along one axis, and pass an `f32` test of squared distance
/// against `radius`. The squares round, overflow and underflow.
#[inline]
fn reach(radius: f32) -> f32 {
    if radius * radius == f32::INFINITY {
        f32::INFINITY
    } else {
        radius * SQUARE_ROUNDING + UNDERFLOW
    }
}
