//! The distance test, eight occupants at a time.
//!
//! Whether the next occupant is in range is a coin toss that the processor cannot predict, and a
//! wrong guess costs more than the arithmetic. So the kernel never branches on it:
//!
//! 1. It takes one [`Block`], which is eight positions stored axis by axis, and works out all eight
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

pub(crate) use block::{Block, LANES};
pub(crate) use candidates::{Candidates, Subject};
pub(crate) use compare::{count_smaller, matching_labels};
pub use level::SimdLevel;
pub(crate) use prefetch::prefetch;
pub(crate) use probe::{Probe, Target};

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

/// Lists in `found` the lanes that `probe` accepts in the blocks `listed`, until it is nearly full.
/// Returns how many of those blocks it tested, and how many lanes it found.
///
/// It starts loading their part of `column`, which has a value for each lane.
#[inline]
pub(crate) fn find_lanes<T, const N: usize>(
    level: SimdLevel,
    probe: &Probe<impl Target>,
    blocks: &[Block],
    column: &[T],
    listed: &[u32],
    found: &mut [u32; N],
) -> (usize, usize) {
    let column = column.as_ptr();
    dispatch!(level.0, simd => {
        let (probe, blocks, column, found, mut len) = (*probe, blocks, column, found, 0);
        let mut rest = listed.iter();
        while len <= N - LANES && let Some(&block) = rest.next() {
            let first = block * LANES as u32;
            if !cfg!(nopf) { prefetch(column.wrapping_add(first as usize)); }
            let mask = probe.accepts(simd, blocks[block as usize].axes()).to_bitmask() as u8;
            (u32x8::load_array_ref(simd, &SET_BITS[usize::from(mask)]) + first).store_slice(&mut found[len..len + LANES]);
            len += mask.count_ones() as usize;
        }
        (listed.len() - rest.len(), len)
    })
}

#[inline(always)]
fn lanes_of<S: Simd>(simd: S, block: u32) -> u32x8<S> {
    u32x8::load_array_ref(simd, &[0, 1, 2, 3, 4, 5, 6, 7]) + block * LANES as u32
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

    fn accepted(level: SimdLevel, probe: Probe<impl Target>, blocks: &[Block]) -> Vec<usize> {
        let mut found = [0; 48];
        let (_, len) = find_lanes(level, &probe, blocks, &[()], &[0, 1, 2, 3, 4], &mut found);
        found[..len].iter().map(|&lane| lane as usize).collect()
    }

    #[test]
    fn every_level_agrees_with_scalar_code() {
        let mut rng = fastrand::Rng::with_seed(3);
        let mut point = || Vec3::from_array([(); 3].map(|()| rng.f32() * 8.0));
        for _ in 0..200 {
            let mut blocks = [Block::EMPTY; 5];
            (0..37).for_each(|n| blocks[n / LANES].set_position(n % LANES, point()));
            let at = |n: usize| blocks[n / LANES].position(n % LANES);
            let (center, area) = (point(), Aabb::new(point(), point()));
            // A limit that one point meets exactly shows any difference in rounding.
            let limit = at(0).distance_squared(center);
            let near_point: Vec<_> =
                (0..37).filter(|&n| at(n).distance_squared(center) <= limit).collect();
            let near_box: Vec<_> = (0..37)
                .filter(|&n| at(n).distance_squared(area.closest_point(at(n))) <= 2.0)
                .collect();
            for level in SimdLevel::available() {
                assert_eq!(
                    accepted(level, Probe { target: center, limit }, &blocks),
                    near_point,
                    "{level:?}"
                );
                assert_eq!(
                    accepted(level, Probe { target: area, limit: 2.0 }, &blocks),
                    near_box,
                    "{level:?}"
                );
            }
        }
    }
}
