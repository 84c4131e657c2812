//! The kernel for many queries over the same candidates.
//!
//! It pays to pack those first. [`Crowd::gather`] copies the candidates that pass a probe into
//! plain arrays with no holes. [`Crowd::neighbors`] then turns each mask into a list without a
//! branch: it writes eight entries from [`SET_BITS`] for every block, but advances only by the
//! number of bits, so that the next write covers the surplus.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8, u32x8};
use glam::Vec3;
use gridforge_core::Aabb;

use super::{LANES, Probe, SimdLevel};

/// For each byte, the positions of its set bits, lowest first.
static SET_BITS: [[u32; LANES]; 256] = {
    let mut table = [[0; LANES]; 256];
    let mut byte = 0;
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

/// Eight candidates: their positions axis by axis, their short ids, and a number for each that
/// grows from one to the next, given as a base and what each adds to it.
pub(crate) type Candidates<'a> = ([&'a [f32; LANES]; 3], &'a [u32; LANES], (u32, &'a [u32; LANES]));

/// Packed candidates. The arrays are equally long, and run on past `len` with a block of NaN.
#[derive(Debug, Default)]
pub(crate) struct Crowd {
    pub axes: [Vec<f32>; 3],
    pub short_ids: Vec<u32>,
    pub numbers: Vec<u32>,
    pub len: usize,
}

impl Crowd {
    /// The members, eight at a time.
    #[inline(always)]
    pub fn blocks(&self) -> impl ExactSizeIterator<Item = Candidates<'_>> + Clone {
        let count = self.len.div_ceil(LANES);
        let (x, y, z) =
            (first(&self.axes[0], count), first(&self.axes[1], count), first(&self.axes[2], count));
        let (ids, numbers) = (first(&self.short_ids, count), first(&self.numbers, count));
        (0..count).map(move |nth| ([&x[nth], &y[nth], &z[nth]], &ids[nth], (0, &numbers[nth])))
    }

    /// Replaces the members with the candidates that `probe` accepts, in order.
    #[inline]
    pub fn gather<'a>(
        &mut self,
        level: SimdLevel,
        probe: Probe<Aabb>,
        source: impl ExactSizeIterator<Item = Candidates<'a>>,
    ) {
        let room = (source.len() + 1) * LANES;
        if self.numbers.len() < room {
            self.axes.iter_mut().for_each(|axis| axis.resize(room, 0.0));
            self.short_ids.resize(room, 0);
            self.numbers.resize(room, 0);
        }
        let Self { axes: [x, y, z], short_ids, numbers, .. } = self;
        self.len = dispatch!(level.0, simd => {
            // Cut to one length, so that one bounds check serves them all.
            let (probe, x, y, z) = (probe, &mut x[..room], &mut y[..room], &mut z[..room]);
            let (short_ids, numbers) = (&mut short_ids[..room], &mut numbers[..room]);
            let mut len = 0;
            for (axes, ids, (base, offsets)) in source {
                let (accepted, next) = (probe.accepts(simd, axes), len..len + LANES);
                f32x8::load_array_ref(simd, axes[0]).compress(accepted).store_slice(&mut x[next.clone()]);
                f32x8::load_array_ref(simd, axes[1]).compress(accepted).store_slice(&mut y[next.clone()]);
                f32x8::load_array_ref(simd, axes[2]).compress(accepted).store_slice(&mut z[next.clone()]);
                u32x8::load_array_ref(simd, ids).compress(accepted).store_slice(&mut short_ids[next.clone()]);
                (u32x8::load_array_ref(simd, offsets) + base).compress(accepted).store_slice(&mut numbers[next]);
                len += accepted.to_bitmask().count_ones() as usize;
            }
            x[len..len + LANES].fill(f32::NAN);
            len
        });
    }

    /// For each centre, given with its own number, lists the places of the members within `limit`
    /// of it: all but itself, or with `ONLY_LATER`, those with higher numbers.
    ///
    /// The lists follow one another in `out`, which needs room for everyone to find everyone, and
    /// each centre's end is set.
    #[inline]
    pub fn neighbors<'a, const ONLY_LATER: bool>(
        &self,
        level: SimdLevel,
        centers: impl Iterator<Item = ((u32, Vec3), &'a mut usize)>,
        limit: f32,
        out: &mut [u32],
    ) {
        dispatch!(level.0, simd => {
            let (out, blocks, mut found) = (&mut out[..], self.blocks(), 0);
            for ((own, target), end) in centers {
                let (probe, mut places) = (Probe { target, limit }, u32x8::splat(simd, 0));
                for (axes, _, (_, numbers)) in blocks.clone() {
                    let numbers = u32x8::load_array_ref(simd, numbers);
                    let is_other = if ONLY_LATER { numbers.simd_gt(own) } else { !numbers.simd_eq(own) };
                    let mask = (probe.accepts(simd, axes) & is_other).to_bitmask() as u8;
                    (places + u32x8::load_array_ref(simd, &SET_BITS[usize::from(mask)])).store_slice(&mut out[found..found + LANES]);
                    found += mask.count_ones() as usize;
                    places += LANES as u32;
                }
                *end = found;
            }
        });
    }
}

#[inline(always)]
fn first<T>(values: &[T], count: usize) -> &[[T; LANES]] {
    &values.as_chunks().0[..count]
}
