//! Positions in one grid as integers, in which every bucket is an aligned cube.
//!
//! On each axis a key is three fields:
//!
//! ```text
//! | scan cell | voxel in the cell | position in the voxel |
//!             ^ cell_shift        ^ voxel_shift           ^ 0
//! ```
//!
//! The upper two come from the voxel's index, so a bucket never straddles a scan cell or a voxel
//! that it is not larger than. If the side of a cell is not a power of two, some values of the
//! middle field are unused. Keys stay below 2^22, so `f32` holds them and their halves exactly.

use glam::{IVec3, Vec3, Vec3A};
use gridforge_core::Grid;
use gridforge_core::internal::{AabbMath, GridIndexing, Overlay, WideBox, floor};

const KEY_BITS: u8 = 22;

/// A box of keys, as floats. It holds the keys from `min` rounded down to `max` rounded down.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Window {
    pub min: Vec3A,
    pub max: Vec3A,
}

/// The keys of one grid, and the sizes that its buckets can have.
///
/// It copies what it needs of the grid, which spares a scan the cache misses of a visit there.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(crate) struct KeySpace {
    /// A position times `scale`, plus `low` or `high`, is its key or errs outward. That is before
    /// the unused values are put in.
    scale: Vec3A,
    low: Vec3A,
    high: Vec3A,
    /// How many values of the middle field are unused.
    unused: i32,
    /// Half the middle one of a key's three sides, in world units.
    half_side: f32,
    pub voxel_shift: u8,
    pub cell_shift: u8,
    pub is_hex: bool,
    /// The highest key on each axis.
    pub last: IVec3,
    overlay: Overlay,
    dimensions: IVec3,
}

fn bits_for(count: i32) -> u8 {
    (count as u32).next_power_of_two().ilog2() as u8
}

impl KeySpace {
    pub fn new(grid: &Grid) -> Self {
        let (geometry, overlay) = (grid.geometry(), *grid.overlay());
        let (longest, is_hex) = (geometry.dimensions().max_element(), geometry.hex().is_some());
        let cell_bits = bits_for(overlay.size().min(longest));
        let unused = if overlay.size() < longest { (1 << cell_bits) - overlay.size() } else { 0 };
        let last = geometry.dimensions() - 1;
        let last = last + overlay.cell_of(last) * unused;
        // A hex is not divided, since positions do not map to its axes one by one.
        let voxel_shift = if is_hex { 0 } else { KEY_BITS - bits_for(last.max_element() + 1) };
        let (last, cell_shift) = (((last + 1) << voxel_shift) - 1, voxel_shift + cell_bits);

        let scale = (1 << voxel_shift) as f32 / geometry.voxel_size();
        let error = 4.0 * geometry.rounding_error(grid.bounds().magnitude());
        let [low, high] =
            [-1.0, 1.0].map(|sign| ((sign * error - grid.bounds().min) * scale + sign).into());
        let Vec3 { x, y, z } = scale.recip();
        Self {
            half_side: x.min(y).max(x.max(y).min(z)) / 2.0,
            scale: scale.into(),
            low,
            high,
            unused,
            voxel_shift,
            cell_shift,
            is_hex,
            last,
            overlay,
            dimensions: geometry.dimensions(),
        }
    }

    /// Whether this was made for `grid`. Worlds that share an identity can give one handle to grids
    /// of different sizes.
    #[inline]
    pub fn fits(&self, grid: &Grid) -> bool {
        (self.overlay.size(), self.dimensions)
            == (grid.overlay().size(), grid.geometry().dimensions())
    }

    /// The shift of a bucket that holds the whole grid.
    pub fn top_shift(&self) -> u8 {
        bits_for(self.last.max_element() + 1).max(self.cell_shift)
    }

    /// The shift of the buckets that one with `shift`, which is above 0, splits into. Scan cells and voxels
    /// are never skipped. Otherwise it goes as far as 64 buckets allow, but within a cell, where the
    /// crowd is dense, no further than a quarter.
    pub fn shift_below(&self, shift: u8) -> u8 {
        let is_flat = self.last.min_element() >> shift.saturating_sub(3) == 0;
        let step = if shift > self.cell_shift && is_flat { 3 } else { 2 };
        let floor = [self.cell_shift, self.voxel_shift].into_iter().find(|&floor| floor < shift);
        shift.saturating_sub(step).max(floor.unwrap_or(0))
    }

    /// The highest shift at which a bucket is at most `length` wide on its shortest axis, or else 0.
    pub fn shift_within(&self, length: f32) -> u8 {
        ((length * self.scale.max_element()) as u32).checked_ilog2().unwrap_or(0) as u8
    }

    /// The side of a key on each axis, in world units.
    pub fn key_size(&self) -> Vec3 {
        self.scale.recip().into()
    }

    /// The largest radius that is small in a bucket with `shift`.
    #[inline]
    pub fn most_overhang(&self, shift: u8) -> f32 {
        self.half_side * (1 << shift) as f32
    }

    /// For the bucket with `shift` that holds a position in `voxel`: a point that stands for it, near its
    /// lowest corner, and a box around it.
    pub fn bucket_around(&self, voxel: IVec3, position: Vec3, shift: u8) -> (Vec3, WideBox) {
        let first = self.key(voxel, position) >> shift << shift;
        let packed =
            (first - (first >> self.cell_shift) * (self.unused << self.voxel_shift)).as_vec3a();
        let (min, side) = ((packed - self.high) / self.scale, (1 << shift) as f32 / self.scale);
        let bounds = if self.is_hex {
            // A step along both `q` and `r` is under 3 radii on either axis.
            let reach = side * Vec3A::new(3.0, 1.01, 3.0) + (self.high - self.low) / self.scale;
            WideBox { min: Vec3A::from(position) - reach, max: Vec3A::from(position) + reach }
        } else {
            WideBox { min, max: (packed - self.low) / self.scale + side }
        };
        (min.into(), bounds)
    }

    /// The upper two fields of a voxel's keys.
    #[inline]
    fn spread(&self, voxel: IVec3) -> IVec3 {
        if self.unused == 0 { voxel } else { voxel + self.overlay.cell_of(voxel) * self.unused }
    }

    /// The lowest key in a voxel.
    #[inline]
    pub fn voxel_key(&self, voxel: IVec3) -> IVec3 {
        self.spread(voxel) << self.voxel_shift
    }

    /// The key of a position in `voxel`. With NaN for its x, it is the voxel's lowest.
    #[inline]
    pub fn key(&self, voxel: IVec3, position: Vec3) -> IVec3 {
        if position.x.is_nan() {
            return self.voxel_key(voxel);
        }
        let key = Vec3A::from(position) * self.scale + (self.low + self.high) * 0.5;
        let within = key - (voxel << self.voxel_shift).as_vec3a();
        let last = Vec3A::splat(((1 << self.voxel_shift) - 1) as f32);
        self.voxel_key(voxel) | floor(within.max(Vec3A::ZERO).min(last))
    }

    /// Whether the bucket with `shift` that holds a point of voxel `a` holds all of voxel `b`.
    #[inline]
    pub fn share_bucket(&self, a: IVec3, b: IVec3, shift: u8) -> bool {
        let IVec3 { x, y, z } = self.spread(a) ^ self.spread(b);
        // Adding one makes the answer no for a bucket that is smaller than a voxel.
        ((x | y | z) + 1) << self.voxel_shift <= 1 << shift
    }

    /// The keys of every point of `area`, and a few more. Only for a grid of boxes.
    #[inline]
    pub fn window(&self, area: &WideBox) -> Window {
        let (min, max) = (area.min * self.scale + self.low, area.max * self.scale + self.high);
        if self.unused == 0 {
            Window { min, max }
        } else {
            Window { min: self.skip_unused(min), max: self.skip_unused(max) }
        }
    }

    #[inline(never)]
    fn skip_unused(&self, key: Vec3A) -> Vec3A {
        let key = key.clamp(Vec3A::ZERO, Vec3A::splat((1 << KEY_BITS) as f32));
        let [side, unused] =
            [self.overlay.size(), self.unused].map(|voxels| (voxels << self.voxel_shift) as f32);
        key + floor(key / side).as_vec3a() * unused
    }

    /// The keys of every hex that holds a point of `area`, and a few more.
    #[inline(never)]
    pub fn hex_window(&self, grid: &Grid, area: &WideBox) -> Window {
        let voxels = grid.geometry().indices_near(&(*area).into());
        let [min, max] =
            [voxels.min, voxels.max].map(|voxel| self.voxel_key(voxel).as_vec3a() + 0.5);
        Window { min, max }
    }
}
