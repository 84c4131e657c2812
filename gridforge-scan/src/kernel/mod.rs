//! The distance test, eight occupants at a time.
//!
//! Whether the next occupant is in range is a coin toss that the processor cannot predict, and a
//! wrong guess costs more than the arithmetic. So the kernel never branches on it:
//!
//! 1. It takes one [`block`], which has eight positions stored axis by axis, and works out all eight
//!    squared distances at once.
//! 2. Comparing them with the limit gives a mask of the lanes in range.
//! 3. [`SET_BITS`] has the numbers of those lanes at the front of eight. It writes all eight to a
//!    list, but advances only by the number in range, so that the next write covers the surplus.
//!
//! The caller then has one tight loop over the list, in which the cache misses of many hits overlap.
//! Unused lanes hold NaN, which is in range of nothing, so there is no tail to handle. Batch
//! queries go one step further, in [`candidates`].
//!
//! The code is written once, and `fearless_simd` compiles it for each instruction set and picks one
//! at run time. It uses the operations of `Vec3::distance_squared` in the same order, with no fused
//! multiply-add, so every level gives the same bits as scalar code. Whatever it calls must be
//! `inline(always)`, or that would be compiled for the baseline alone.

mod block;
mod candidates;
mod compare;
mod level;
mod prefetch;
mod probe;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, u32x8};

pub(crate) use block::{BLOCK, Blocks, Field, LANES, Lane};
pub(crate) use candidates::{Candidates, Subject};
pub(crate) use compare::{count_smaller, matching_labels};
pub use level::SimdLevel;
pub(crate) use prefetch::{prefetch, prefetch_for};
pub(crate) use probe::{Inside, Limit, Probe, Target, Touch, Wrapped};

/// For each byte, the positions of its set bits, lowest first.
static SET_BITS: [[u32; LANES]; 256] = {
    let (mut table, mut byte) = ([[0; LANES]; 256], 0);
    while byte < 256 {
        let (mut bits, mut found) = (byte as u32, 0);
        while bits != 0 {
            table[byte][found] = bits.trailing_zeros();
            bits &= bits - 1;
            found += 1;
        }
        byte += 1;
    }
    table
};

/// Lists in `found` the lanes that `probe` accepts in the first blocks of `list`, until it is nearly
/// full. Returns how many blocks it tested, and how many lanes it found.
#[inline]
pub(crate) fn find_lanes<const N: usize>(
    level: SimdLevel,
    probe: &Probe<impl Target>,
    blocks: &Blocks,
    list: &[Lane],
    found: &mut [Lane; N],
) -> (usize, usize) {
    dispatch!(level.0, simd => {
        if blocks.is_level() {
            list_lanes(simd, *probe, *blocks, Some(blocks.level), list, found)
        } else {
            list_lanes(simd, *probe, *blocks, None, list, found)
        }
    })
}

#[inline(always)]
fn list_lanes<S: Simd, const N: usize>(
    simd: S,
    probe: Probe<impl Target>,
    blocks: Blocks,
    level: Option<f32>,
    list: &[Lane],
    found: &mut [Lane; N],
) -> (usize, usize) {
    let (mut tested, mut len) = (0, 0);
    while tested < list.len() && len <= N - LANES {
        let block = list[tested];
        blocks.prefetch_ids(block);
        let lanes = blocks.block(block);
        let mask =
            probe.accepts(simd, lanes.axes(simd, level), lanes.radii(simd)).to_bitmask() as u8;
        (u32x8::load_array_ref(simd, &SET_BITS[usize::from(mask)]) + block)
            .store_slice(&mut found[len..len + LANES]);
        (tested, len) = (tested + 1, len + mask.count_ones() as usize);
    }
    (tested, len)
}

/// The positions of the set bits of a word, lowest first.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct SetBits(pub u64);

impl Iterator for SetBits {
    type Item = u32;

    #[inline]
    fn next(&mut self) -> Option<u32> {
        let bit = std::num::NonZero::new(self.0)?.trailing_zeros();
        self.0 &= self.0 - 1;
        Some(bit)
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;
    use gridforge_core::Aabb;

    use super::*;

    fn accepted(level: SimdLevel, probe: Probe<impl Target>, blocks: Blocks) -> Vec<Lane> {
        let mut found = [0; 48];
        let (_, len) =
            find_lanes(level, &probe, &blocks, &[0, 1, 2, 3, 4].map(|nth| nth * BLOCK), &mut found);
        found[..len].to_vec()
    }

    #[test]
    fn every_level_agrees_with_scalar_code() {
        let mut rng = fastrand::Rng::with_seed(3);
        let mut point = || Vec3::from_array([(); 3].map(|()| rng.f32() * 8.0));
        for level in [f32::NAN, 3.3].repeat(200) {
            let mut place = |n: u32| {
                (
                    n / 8 * BLOCK + n % 8,
                    if level.is_nan() { point() } else { point().with_y(level) },
                )
            };
            let (points, mut words) =
                ((0..37).map(&mut place).collect::<Vec<_>>(), [f32::NAN.to_bits(); 5 * 64]);
            for &(lane, point) in &points {
                for (field, value) in
                    [Field::X, Field::Y, Field::Z].into_iter().zip(point.to_array())
                {
                    words[lane as usize + field as usize] = value.to_bits();
                }
            }
            let (blocks, center, area) = (
                Blocks { words: &words, level, has_wide_ids: false, has_radii: false },
                point(),
                Aabb::new(point(), point()),
            );
            // A limit that one point meets exactly shows any difference in rounding.
            let limit = points[0].1.distance_squared(center);
            let lanes = |keep: &dyn Fn(Vec3) -> bool| {
                points.iter().filter(|it| keep(it.1)).map(|it| it.0).collect::<Vec<_>>()
            };
            let near_point = lanes(&|it| it.distance_squared(center) <= limit);
            let near_box = lanes(&|it| it.distance_squared(area.closest_point(it)) <= 2.0);
            for simd in SimdLevel::available(fearless_simd::Level::fallback()) {
                assert_eq!(
                    accepted(simd, Probe { target: center, limit }, blocks),
                    near_point,
                    "{simd:?}"
                );
                assert_eq!(
                    accepted(simd, Probe { target: area, limit: 2.0 }, blocks),
                    near_box,
                    "{simd:?}"
                );
            }
        }
    }
}
