//! Comparisons of short lists of integers, without branches.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u16x8};

use super::{LANES, SimdLevel};

/// For each of the first `len` keys, how many of `keys` are smaller. That sorts a short list with
/// no branch to mispredict.
#[inline]
pub(crate) fn count_smaller<const N: usize>(
    level: SimdLevel,
    keys: &[i32; N],
    len: usize,
) -> [u32; N] {
    dispatch!(level.0, _simd => {
        let mut counts = [0; N];
        for &key in &keys[..len] {
            for (count, &other) in counts.iter_mut().zip(keys) {
                *count += u32::from(key < other);
            }
        }
        counts
    })
}

/// A bit for each of `values` that equals `wanted`. The target's baseline is enough for this.
#[inline(always)]
pub(crate) fn equal_lanes(values: &[u16; LANES], wanted: u16) -> u8 {
    #[inline(always)]
    fn compare<S: Simd>(simd: S, values: &[u16; LANES], wanted: u16) -> u8 {
        u16x8::load_array_ref(simd, values).simd_eq(wanted).to_bitmask() as u8
    }
    dispatch!(Level::baseline(), simd => compare(simd, values, wanted))
}
