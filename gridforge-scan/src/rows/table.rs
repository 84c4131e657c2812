//! A table is a uniform grid of buckets. This file maps positions to buckets, and chooses their
//! size.
//!
//! The outermost buckets extend to infinity, so every position has one. The mapping from a
//! coordinate to a bucket rounds, but is monotonic. So every point of a box lies in the buckets
//! between those of the box's corners, and queries need no margin.

use std::f32::consts::PI;
use std::ops::Range;

use glam::{IVec3, Vec3, Vec3A};
use gridforge_core::internal::{IndexBox, Rows, WideBox};

use super::BucketId;
use crate::kernel::truncate;

pub(crate) type TableId = u32;
pub(super) const ROOT: TableId = 0;

/// The least average number of occupants in a cube whose side is the height of a row. Higher rows
/// would make a scan test more lanes, and lower rows would make it visit more runs.
const PER_CUBE: f32 = 3.2;
/// The most buckets along an axis, which `f32` still counts exactly.
pub(super) const MAX_SIZE: i32 = 1 << 22;
/// The sides that a bucket can have, so that dividing by one stays finite.
pub(super) const SIDES: Range<f32> = 1e-30..1e37;

/// A bucket around one spot is its coordinate divided by this wide: four to eight `f32` steps, so
/// that rounding cannot move the spot into the next bucket.
const SPOT_DIVISOR: f32 = (1 << 21) as f32;

#[derive(Clone, Copy, Debug)]
pub(super) struct Table {
    pub origin: Vec3A,
    /// Buckets per world unit.
    pub scale: Vec3A,
    /// The highest index on each axis.
    pub last: Vec3A,
    pub size: IVec3,
    /// Its buckets follow one another from this one on, along x, then y, then z.
    pub first: BucketId,
    /// Its parent table, and the bucket that it subdivides.
    pub parent: Option<(TableId, BucketId)>,
    pub depth: u8,
    /// The box around the occupants that it was fitted to.
    pub bounds: WideBox,
}

impl Table {
    /// A table that has no place among the others yet.
    pub fn new(origin: Vec3A, scale: Vec3A, size: IVec3, bounds: WideBox) -> Self {
        let last = (size - 1).as_vec3a();
        // Adding zero turns -0.0 into 0.0. Platforms differ in which of the two is the lesser.
        let origin = origin + 0.0;
        let bounds = WideBox { min: bounds.min + 0.0, max: bounds.max + 0.0 };
        Self { origin, scale, last, size, first: 0, parent: None, depth: 0, bounds }
    }

    /// A table over `area` that suits `count` occupants within `bounds`.
    pub fn fitted(bounds: WideBox, count: u32, area: WideBox) -> Self {
        let extent = bounds.max - bounds.min;
        if extent == Vec3A::ZERO {
            return Self::around_spot(bounds);
        }
        let count_along = |side: Vec3A| truncate(extent / side, Vec3A::splat(MAX_SIZE as f32)) + 1;
        let is_too_fine = |side: Vec3A, least: f32| {
            let size = count_along(side);
            size.as_vec3().element_product() * least > count as f32
                || size.max_element() > MAX_SIZE / 4
                || side.x < SIDES.start
        };
        // Powers of two, so that rows line up with the usual voxels and radii.
        let widest = extent.max_element().max(SIDES.start);
        let mut side =
            Vec3A::splat(2.0 * f32::from_bits(widest.to_bits() & f32::INFINITY.to_bits()));
        while !is_too_fine(side / 2.0, PER_CUBE) {
            side /= 2.0;
        }
        // A narrower bucket adds no run, and trims the ends of each.
        while side.x * 8.0 > side.z && !is_too_fine(side.with_x(side.x / 2.0), 2.0) {
            side.x /= 2.0;
        }

        let aligned = (area.min / side).floor() * side;
        let is_aligned = (area.max - area.min).cmpgt(side * 3.0);
        let origin = Vec3A::select(is_aligned, aligned, area.min);
        let size = truncate((area.max - origin) / side, count_along(side).as_vec3a() * 3.0) + 1;
        Self::new(origin, side.recip(), size, bounds)
    }

    /// A 3 x 3 x 3 table for occupants that all have one position. They are in the tiny middle
    /// bucket, so that queries nearby skip them.
    fn around_spot(spot: WideBox) -> Self {
        let side = (spot.min.abs() / SPOT_DIVISOR).max(Vec3A::splat(SIDES.start * 2.0));
        Self::new(spot.min - side * 1.5, side.recip(), IVec3::splat(3), spot)
    }

    pub fn is_one_spot(&self) -> bool {
        self.bounds.min == self.bounds.max
    }

    /// In world units.
    pub fn row_height(&self) -> f32 {
        self.scale.z.recip()
    }

    #[inline]
    pub fn buckets(&self) -> Range<BucketId> {
        self.first..self.first + self.size.element_product() as u32
    }

    #[inline]
    fn index(&self, point: Vec3A) -> IVec3 {
        truncate((point - self.origin) * self.scale, self.last)
    }

    #[inline]
    pub fn bucket_at(&self, point: Vec3A) -> BucketId {
        let IVec3 { x, y, z } = self.index(point);
        self.first + (x + self.size.x * (y + self.size.y * z)) as u32
    }

    /// The buckets that hold the points of `area`.
    #[inline]
    pub fn rows_under(&self, area: &WideBox) -> Rows {
        let min = self.index(area.min);
        // A user's shape may give corners that are the wrong way round.
        self.rows(IndexBox { min, max: self.index(area.max).max(min) })
    }

    #[inline]
    pub fn rows(&self, part: IndexBox) -> Rows {
        Rows::new(self.first, self.size, part)
    }

    /// A bucket, and up to `reach` on either side of it in its row.
    pub fn row_around(&self, bucket: BucketId, reach: u32) -> Range<BucketId> {
        let before = (bucket - self.first) % self.size.x as u32;
        let after = self.size.x as u32 - 1 - before;
        bucket - before.min(reach)..bucket + after.min(reach) + 1
    }

    /// About the radius of a ball that covers so many buckets.
    pub fn radius_of(&self, buckets: f32) -> f32 {
        let Vec3 { x: width, z: height, .. } = self.scale.recip().into();
        let cubes = buckets * (width / height);
        // Square roots only: they are the same on every platform, and a cube root is not.
        if self.size.min_element() == 1 {
            (cubes / PI).sqrt() * height
        } else {
            let fourth_root = (cubes / (PI * 4.0 / 3.0)).sqrt().sqrt();
            fourth_root * fourth_root.sqrt() * height
        }
    }
}
