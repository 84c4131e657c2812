use std::ops::{BitAnd, BitOr, BitOrAssign, BitXor, Not, Range};

/// A bit for each voxel of a tile.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Bits(pub [u64; 8]);

impl Bits {
    /// How many there are.
    pub const LEN: u32 = 512;
    /// None of the voxels.
    pub const NONE: Self = Self([0; 8]);
    /// Every bit, including those that lie outside the grid in a tile at its border.
    pub const ALL: Self = Self([u64::MAX; 8]);

    #[inline]
    pub(crate) fn only(bit: u32) -> Self {
        Self(std::array::from_fn(|word| u64::from(word as u32 == bit / 64) << (bit % 64)))
    }

    /// Whether a bit is set.
    #[inline]
    pub fn has(&self, bit: u32) -> bool {
        self.0[bit as usize / 64 % 8] >> (bit % 64) & 1 != 0
    }

    /// Sets a run of bits, which is not empty.
    #[inline]
    pub(crate) fn fill(&mut self, Range { start, end }: Range<u32>) {
        for word in start / 64..=(end - 1) / 64 {
            let (low, high) = (start.saturating_sub(word * 64), (end - word * 64).min(64));
            self.0[word as usize] |= u64::MAX >> (64 - (high - low)) << low;
        }
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    pub(crate) fn count(&self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    /// The bits that are set, lowest first.
    pub(crate) fn ones(mut self) -> impl Iterator<Item = u32> {
        let mut at = 0;
        std::iter::from_fn(move || {
            while *self.0.get(at)? == 0 {
                at += 1;
            }
            let bit = self.0[at].trailing_zeros();
            self.0[at] &= self.0[at] - 1;
            Some(at as u32 * 64 + bit)
        })
    }
}

macro_rules! word_by_word {
    ($($operator:ident $method:ident),*) => {$(
        impl $operator for Bits {
            type Output = Self;

            #[inline]
            fn $method(self, other: Self) -> Self {
                Self(std::array::from_fn(|word| self.0[word].$method(other.0[word])))
            }
        }
    )*};
}

word_by_word!(BitAnd bitand, BitOr bitor, BitXor bitxor);

impl BitOrAssign for Bits {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl Not for Bits {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        self ^ Self::ALL
    }
}
