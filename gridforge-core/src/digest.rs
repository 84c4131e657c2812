//! The hash behind checksums. Released checksums depend on it, so it can never change.

use glam::{IVec3, Vec3};

use crate::ObstacleMask;

/// Hashes one fact about a world. A checksum is the wrapping sum of its facts' digests, which
/// makes it independent of the order they are stored in.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Digest(u64);

impl Digest {
    /// Starts a fact. `kind` keeps facts of different kinds apart.
    pub fn new(kind: &[u8; 4]) -> Self {
        Self(0).word(u32::from_le_bytes(*kind).into())
    }

    /// Mixes in a word, with the SplitMix64 finalizer.
    #[inline]
    pub fn word(self, word: u64) -> Self {
        let mut state = (self.0 ^ word).wrapping_add(0x9e37_79b9_7f4a_7c15);
        state = (state ^ (state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        state = (state ^ (state >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        Self(state ^ (state >> 31))
    }

    /// Mixes in the bits of a vector.
    #[inline]
    pub fn floats(self, v: Vec3) -> Self {
        self.triple(v.to_array().map(f32::to_bits))
    }

    /// Mixes in an index.
    #[inline]
    pub fn integers(self, v: IVec3) -> Self {
        self.triple(v.to_array().map(i32::cast_unsigned))
    }

    /// Mixes in a mask, unless it is the default, so that a world without masks keeps its checksum.
    #[inline]
    pub fn mask(self, mask: ObstacleMask) -> Self {
        if mask == ObstacleMask::ALL { self } else { self.word(mask.bits().into()) }
    }

    #[inline]
    fn triple(self, [x, y, z]: [u32; 3]) -> Self {
        self.word(u64::from(x) << 32 | u64::from(y)).word(z.into())
    }

    /// The hash so far.
    pub fn get(self) -> u64 {
        self.0
    }

    /// Combines facts in any order.
    pub fn sum(facts: impl Iterator<Item = Self>) -> u64 {
        facts.fold(0, |sum, fact| sum.wrapping_add(fact.0))
    }
}
