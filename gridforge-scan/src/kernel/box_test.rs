use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8};
use gridforge_core::internal::WideBox;

use super::LANES;
use crate::rows::{Lane, Lanes};

/// Tests the eight lanes from `first` on against a box, and returns a bit for each that is inside.
///
/// It uses the baseline instruction set: a voxel look-up is too short to repay run-time dispatch.
#[inline(always)]
pub(crate) fn in_box(lanes: &Lanes, first: Lane, WideBox { min, max }: &WideBox) -> u8 {
    dispatch!(Level::baseline(), simd => {
        let is_within = |axis: &[f32], min: f32, max: f32| {
            let values = f32x8::from_slice(simd, &axis[first as usize..first as usize + LANES]);
            values.simd_ge(min) & values.simd_le(max)
        };
        let inside = is_within(&lanes.xs, min.x, max.x) & is_within(&lanes.zs, min.z, max.z);
        match lanes.flat_y() {
            Some(flat_y) if !(min.y..=max.y).contains(&flat_y) => 0,
            Some(_) => inside.to_bitmask() as u8,
            None => (inside & is_within(&lanes.ys, min.y, max.y)).to_bitmask() as u8,
        }
    })
}
