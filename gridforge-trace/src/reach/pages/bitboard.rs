//! A square of 64 x 64 bits.

use std::ops::{BitAnd, BitOr, Not};

/// A word for each z, with a bit for each x.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::reach) struct Bitboard(pub [u64; 64]);

impl Bitboard {
    pub const EMPTY: Self = Self([0; 64]);

    pub fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |any, row| any | row) == 0
    }

    #[inline]
    pub fn has(&self, x: u32, z: u32) -> bool {
        self.0[z as usize % 64] >> (x % 64) & 1 != 0
    }

    /// The 3 x 3 bits around one that is not on the border, along x and then z.
    #[inline]
    pub fn around(&self, x: u32, z: u32) -> usize {
        let row = |z: u32| self.0[z as usize % 64] >> (x - 1) & 0b111;
        (row(z - 1) | row(z) << 3 | row(z + 1) << 6) as usize
    }

    /// The cells that share a face with one of these.
    pub fn sides(&self, is_hex: bool) -> Self {
        let skew = u32::from(is_hex);
        self.map_rows(|before, own, after| {
            own << 1 | own >> 1 | before | before >> skew | after | after << skew
        })
    }

    /// These cells, and the eight around each.
    pub fn dilated(&self) -> Self {
        self.map_rows(|before, own, after| {
            let all = before | own | after;
            all | all << 1 | all >> 1
        })
    }

    #[inline]
    fn map_rows(&self, f: impl Fn(u64, u64, u64) -> u64) -> Self {
        let mut padded = [0; 66];
        padded[1..65].copy_from_slice(&self.0);
        Self(std::array::from_fn(|z| f(padded[z], padded[z + 1], padded[z + 2])))
    }

    /// Swaps the two off-diagonal quarters of the square, then those of each quarter, and so on.
    pub fn transposed(mut self) -> Self {
        #[inline]
        fn swap<const HALF: usize>(rows: &mut [u64; 64]) {
            let low_halves = u64::MAX / ((1 << HALF) + 1);
            for square in rows.chunks_exact_mut(2 * HALF) {
                let (first, second) = square.split_at_mut(HALF);
                for (a, b) in first.iter_mut().zip(second) {
                    let difference = (*a >> HALF ^ *b) & low_halves;
                    *a ^= difference << HALF;
                    *b ^= difference;
                }
            }
        }
        for swap in [swap::<32>, swap::<16>, swap::<8>, swap::<4>, swap::<2>, swap::<1>] {
            swap(&mut self.0);
        }
        self
    }
}

impl BitAnd for Bitboard {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(std::array::from_fn(|z| self.0[z] & other.0[z]))
    }
}

impl BitOr for Bitboard {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|z| self.0[z] | other.0[z]))
    }
}

impl Not for Bitboard {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self(self.0.map(|row| !row))
    }
}
