use fearless_simd::dispatch;

use super::SimdLevel;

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
