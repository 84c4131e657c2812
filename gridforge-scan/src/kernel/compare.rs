//! Comparisons of short lists of integers, without branches.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::{Blocks, Field, Lane, SimdLevel};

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

/// A bit for each lane of two blocks whose label is `wanted` under `mask`. The target's baseline is
/// enough for this.
#[inline]
pub(crate) fn matching_labels(blocks: Blocks, pair: [Lane; 2], mask: u32, wanted: u32) -> u64 {
    dispatch!(Level::baseline(), simd => {
        let labels = |block| blocks.block(block).words(simd, Field::Label);
        (labels(pair[0]).combine(labels(pair[1])) & mask).simd_eq(wanted).to_bitmask()
    })
}
