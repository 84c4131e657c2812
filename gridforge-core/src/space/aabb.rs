use glam::{Vec3, Vec3A};

/// An axis-aligned box in world units.
///
/// ```
/// # use gridforge_core::*;
/// let room = Aabb::new([4.0, 0.0, 4.0], [0.0, 3.0, 0.0]);
/// assert_eq!(room.min, Vec3::ZERO);
/// assert!(room.contains([4.0, 3.0, 2.0]));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Aabb {
    /// The lowest corner.
    pub min: Vec3,
    /// The highest corner.
    pub max: Vec3,
}

impl Aabb {
    /// The box between two opposite corners, given in any order.
    #[inline]
    pub fn new(a: impl Into<Vec3>, b: impl Into<Vec3>) -> Self {
        let (a, b) = (a.into(), b.into());
        // Not `min` and `max`: a NaN has to survive, so that it is reported.
        let swap = a.cmpgt(b);
        Self { min: Vec3::select(swap, b, a), max: Vec3::select(swap, a, b) }
    }

    /// The point midway between the corners.
    #[inline]
    pub fn center(&self) -> Vec3 {
        self.min * 0.5 + self.max * 0.5
    }

    /// The length of its sides.
    #[inline]
    pub fn size(&self) -> Vec3 {
        self.max - self.min
    }

    /// Whether `point` is inside the box or on its surface.
    #[inline]
    pub fn contains(&self, point: impl Into<Vec3>) -> bool {
        let point = point.into();
        (self.min.cmple(point) & point.cmple(self.max)).all()
    }

    /// Whether the boxes share at least a point.
    #[inline]
    pub fn intersects(&self, other: &Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }

    /// The point of the box that is closest to `point`.
    #[inline]
    pub fn closest_point(&self, point: impl Into<Vec3>) -> Vec3 {
        point.into().max(self.min).min(self.max)
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }
}

/// Arithmetic on boxes that the layers share.
pub trait AabbMath {
    /// The box moved outward by `margin` on each side.
    fn grown(&self, margin: Vec3) -> Self;

    /// The part that lies in `other`, which the box must intersect.
    fn clamped_to(&self, other: &Self) -> Self;

    /// The largest absolute coordinate on each axis, which sets the size of rounding errors.
    fn magnitude(&self) -> Vec3;
}

impl AabbMath for Aabb {
    #[inline]
    fn grown(&self, margin: Vec3) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    #[inline]
    fn clamped_to(&self, other: &Self) -> Self {
        Self { min: other.closest_point(self.min), max: other.closest_point(self.max) }
    }

    #[inline]
    fn magnitude(&self) -> Vec3 {
        self.min.abs().max(self.max.abs())
    }
}

/// Loads a point into a SIMD register. `Vec3A::from` loads y and z together, which stalls store
/// forwarding if the point was just written the usual way, with x and y together.
#[inline]
pub fn widen(point: Vec3) -> Vec3A {
    Vec3A::from_vec4(point.extend(0.0))
}

/// A box in SIMD registers, for the path that every query takes.
#[derive(Clone, Copy, Debug)]
pub struct WideBox {
    /// The lowest corner.
    pub min: Vec3A,
    /// The highest corner.
    pub max: Vec3A,
}

impl WideBox {
    pub(crate) fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    #[inline]
    pub(crate) fn intersects(&self, other: &Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }
}

impl From<Aabb> for WideBox {
    #[inline]
    fn from(Aabb { min, max }: Aabb) -> Self {
        Self { min: widen(min), max: widen(max) }
    }
}

impl From<WideBox> for Aabb {
    #[inline]
    fn from(WideBox { min, max }: WideBox) -> Self {
        Self { min: min.into(), max: max.into() }
    }
}
