//! The planes between voxels, and exact look-up among them. A *slab* is the space between two
//! consecutive planes of one axis.
//!
//! Plane `k` of an axis is *defined* as the `f32` result of `origin + k * size`. Look-up compares
//! against those very values, so a voxel's minimum corner locates back to it at any size.
//!
//! `Vec3A` is used lane by lane only, which gives the same bits on every back end.

use glam::{DVec3, IVec3, Vec3, Vec3A};

use crate::{Aabb, GridError};

/// How many voxels from the origin `f32` still leaves room for a centre between two planes.
pub(crate) const REACH: f32 = (1 << 20) as f32;

/// 2^-22, which is two to four `f32` steps: what a caller loses by computing a coordinate with a
/// product and a sum. At [`REACH`] it is a quarter of a voxel.
const RELATIVE_ERROR: f32 = 1.0 / (1 << 22) as f32;

/// A coordinate near zero may be the difference of larger ones, and carry their error. So the
/// tolerance never falls below that of a coordinate 16 voxels out.
const MIN_ERROR_IN_VOXELS: f32 = 16.0 * RELATIVE_ERROR;

/// Adding this rounds anything within ±2^22 to a whole number, held in the low mantissa bits.
/// `f32::floor` would be a library call on baseline x86-64.
const ROUNDER: f32 = 12_582_912.0;

/// Rounds each lane, which must be within ±2^22, to the nearest whole number.
#[inline]
pub fn round(v: Vec3A) -> Vec3A {
    (v + ROUNDER) - ROUNDER
}

/// Rounds to the nearest whole number. Each lane must be within ±2^22.
#[inline]
pub fn nearest(v: Vec3A) -> IVec3 {
    let bits = (v + ROUNDER).to_array().map(|v| v.to_bits() as i32);
    IVec3::from_array(bits) - ROUNDER.to_bits() as i32
}

/// Rounds down. Each lane must be within ±2^22.
#[inline]
pub fn floor(v: Vec3A) -> IVec3 {
    let whole = round(v);
    nearest(whole - Vec3A::select(v.cmplt(whole), Vec3A::ONE, Vec3A::ZERO))
}

/// `f32::next_down` of each lane, as in Rump and others, "Computing predecessor and successor in rounding to
/// nearest". Each must be finite, and 0 or at least 2^-100 in size.
#[inline]
pub(crate) fn next_down(v: Vec3A) -> Vec3A {
    const OVER_HALF_A_FLOAT: f32 = (f32::EPSILON / 2.0).next_up();
    v - (v.abs() * OVER_HALF_A_FLOAT).max(Vec3A::splat(0f32.next_up()))
}

/// How far a coordinate can be from a plane and still count as lying on it.
#[inline]
pub fn rounding_error(coordinate: Vec3, size: Vec3) -> Vec3 {
    (coordinate.abs() * RELATIVE_ERROR).max(size * MIN_ERROR_IN_VOXELS)
}

/// The number of the last plane at or below `point`, which is within about 2^20 voxels of `origin`.
#[inline]
pub(crate) fn floor_among(point: Vec3A, origin: Vec3A, size: Vec3A, inverse: Vec3A) -> Vec3A {
    // The estimate is off by well under half a voxel, so one comparison settles it.
    let plane = round((point - origin) * inverse);
    plane - Vec3A::select(point.cmplt(origin + plane * size), Vec3A::ONE, Vec3A::ZERO)
}

/// A run of voxels along each of the three axes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Slabs {
    origin: Vec3A,
    size: Vec3A,
    inverse: Vec3A,
    /// The number of the first voxel's lower plane.
    first: Vec3A,
    /// The highest voxel index.
    last: Vec3A,
}

impl Slabs {
    pub fn new(origin: Vec3, size: Vec3, first: IVec3, dimensions: IVec3) -> Self {
        Self {
            origin: origin.into(),
            size: size.into(),
            inverse: size.recip().into(),
            first: first.as_vec3a(),
            last: (dimensions - 1).as_vec3a(),
        }
    }

    /// The fewest voxels, anchored at the world origin, that hold `bounds`.
    pub fn around(bounds: Aabb, size: Vec3) -> Result<Self, GridError> {
        let snap = |corner: Vec3, outward: fn(DVec3) -> DVec3| {
            let voxels = corner.as_dvec3() / size.as_dvec3();
            let nearest = voxels.round().as_vec3();
            let on_plane = (corner - nearest * size).abs().cmple(rounding_error(corner, size));
            Vec3::select(on_plane, nearest, outward(voxels).as_vec3())
        };
        let first = snap(bounds.min, DVec3::floor);
        let end = snap(bounds.max, DVec3::ceil).max(first + 1.0);
        for (planes, corner) in [(first, bounds.min), (end, bounds.max)] {
            if planes.abs().max_element() > REACH {
                return Err(GridError::TooFarFromOrigin { corner });
            }
        }
        Ok(Self::new(Vec3::ZERO, size, first.as_ivec3(), (end - first).as_ivec3()))
    }

    #[inline]
    pub fn size(&self) -> Vec3 {
        self.size.into()
    }

    pub fn dimensions(&self) -> IVec3 {
        self.last.as_ivec3() + 1
    }

    pub fn first(&self) -> IVec3 {
        self.first.as_ivec3()
    }

    /// The lower planes of a voxel, which may lie beyond the run.
    #[inline]
    pub fn planes(&self, index: IVec3) -> Vec3 {
        self.wide_planes(index.as_vec3a()).into()
    }

    #[inline]
    pub fn wide_planes(&self, index: Vec3A) -> Vec3A {
        self.origin + (self.first + index) * self.size
    }

    /// The highest voxel index.
    #[inline]
    pub fn last(&self) -> Vec3A {
        self.last
    }

    /// The voxel that holds `point`, which must be in the run or within rounding of it.
    #[inline]
    pub fn index(&self, point: Vec3A) -> IVec3 {
        let index = floor_among(point, self.origin, self.size, self.inverse) - self.first;
        nearest(index.max(Vec3A::ZERO).min(self.last))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn next_down_is_that_of_the_standard_library() {
        let mut rng = fastrand::Rng::with_seed(1);
        for exponent in 27..255 {
            for mantissa in [0, 1, (1 << 23) - 2, rng.u32(..1 << 23)] {
                let value = f32::from_bits(exponent << 23 | mantissa);
                let values = Vec3A::new(value, -value, 0.0);
                assert_eq!(next_down(values), values.map(f32::next_down));
            }
        }
    }
}
