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

const KEY_BITS: u32 = 22;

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
    pub voxel_shift: u8,
    pub cell_shift: u8,
    pub is_hex: bool,
    /// How many bits the keys have on each axis.
    pub bits: [u8; 3],
    /// A bit for each power of two that a bucket's side can be, and a last one for the whole grid.
    shifts: u32,
    overlay: Overlay,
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
        let whole_bits = (last + overlay.cell_of(last) * unused + 1).to_array().map(bits_for);
        // A hex is not divided, since positions do not map to its axes one by one.
        let voxel_shift =
            if is_hex { 0 } else { KEY_BITS as u8 - whole_bits.into_iter().fold(0, u8::max) };
        let (bits, cell_shift) =
            (whole_bits.map(|bits| bits + voxel_shift), voxel_shift + cell_bits);

        let scale = (1 << voxel_shift) as f32 / geometry.voxel_size();
        let error = 4.0 * geometry.rounding_error(grid.bounds().magnitude());
        let [low, high] =
            [-1.0, 1.0].map(|sign| ((sign * error - grid.bounds().min) * scale + sign).into());
        let shifts = bucket_shifts(bits, voxel_shift, cell_shift);
        Self {
            scale: scale.into(),
            low,
            high,
            unused,
            voxel_shift,
            cell_shift,
            is_hex,
            bits,
            shifts,
            overlay,
        }
    }

    /// Whether this was made for `grid`. Worlds that share an identity can give one handle to grids
    /// of different sizes.
    #[inline]
    pub fn fits(&self, grid: &Grid) -> bool {
        self.overlay == *grid.overlay()
    }

    /// The shift of the whole grid.
    pub fn top_shift(&self) -> u8 {
        self.shifts.ilog2() as u8
    }

    /// The shift of the buckets that one with `shift`, which is above 0, splits into.
    pub fn shift_below(&self, shift: u8) -> u8 {
        (self.shifts & ((1 << shift) - 1)).ilog2() as u8
    }

    /// The highest shift at which a bucket is at most `length` wide on its shortest axis, or else 0.
    pub fn shift_within(&self, length: f32) -> u8 {
        ((length * self.scale.max_element()) as u32).checked_ilog2().unwrap_or(0) as u8
    }

    /// The side of a key on each axis, in world units.
    pub fn key_size(&self) -> Vec3 {
        self.scale.recip().into()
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

    /// The key of a position in `voxel`. With NaN it is the voxel's lowest.
    #[inline]
    pub fn key(&self, voxel: IVec3, position: Vec3) -> IVec3 {
        let key = Vec3A::from(position) * self.scale + (self.low + self.high) * 0.5;
        let within = key - (voxel << self.voxel_shift).as_vec3a();
        let last = Vec3A::splat(((1 << self.voxel_shift) - 1) as f32);
        self.voxel_key(voxel)
            | floor(Vec3A::select(within.cmpgt(Vec3A::ZERO), within, Vec3A::ZERO).min(last))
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

/// Voxels and scan cells are bucket sizes. Each other size is as far from its neighbour as a node of
/// 64 allows, but at most 4 times below a cell, where the crowd is dense, and 8 times above.
fn bucket_shifts(bits: [u8; 3], voxel_shift: u8, cell_shift: u8) -> u32 {
    let mut shifts = 1;
    for (bottom, top) in [(0, voxel_shift), (voxel_shift, cell_shift)] {
        (bottom..=top).rev().step_by(2).for_each(|shift| shifts |= 1 << shift);
    }
    let mut shift = cell_shift;
    loop {
        let wide_step: u8 = bits.iter().map(|bits| bits.saturating_sub(shift).min(3)).sum();
        shift += if wide_step <= 6 { 3 } else { 2 };
        shifts |= 1 << shift;
        if bits.iter().all(|&bits| bits <= shift) {
            return shifts;
        }
    }
}
