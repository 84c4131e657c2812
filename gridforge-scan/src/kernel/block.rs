//! The layout of a block: eight lanes, field by field, in four cache lines.
//!
//! ```text
//! | x, z | owner, low half of the id | y, label | high half of the id, radius |
//! ```
//!
//! A scan of a large world takes about as long as the lines it loads. The first two are all that it
//! needs while every occupant has the same y and every id fits in 32 bits; a move writes the first
//! and the third.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, u32x8};

use super::prefetch;

/// How many occupants are tested at once.
pub(crate) const LANES: usize = 8;
/// The length of a block in words.
pub(crate) const BLOCK: u32 = 64;

/// The place of a registration's first field among the words of all blocks. A block is named by its
/// first lane.
pub(crate) type Lane = u32;

/// How many words after a lane each of its fields is.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Field {
    X = 0,
    Z = 8,
    Owner = 16,
    IdLow = 24,
    Y = 32,
    Label = 40,
    IdHigh = 48,
    /// Negative if the body is [large](crate::store::Sizes).
    Radius = 56,
}

/// All blocks, and what is true of all their lanes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Blocks<'w> {
    pub words: &'w [u32],
    /// The y of every home, if they all have the same. Else NaN.
    pub level: f32,
    pub has_wide_ids: bool,
    pub has_radii: bool,
}

impl<'w> Blocks<'w> {
    #[inline]
    pub fn is_level(self) -> bool {
        !self.level.is_nan()
    }

    #[inline]
    pub fn field(self, lane: Lane, field: Field) -> u32 {
        self.words[field as usize..][lane as usize]
    }

    /// Starts loading the cache line with one field of a block.
    #[inline(always)]
    pub fn prefetch(self, lane: Lane, field: Field) {
        prefetch(self.words.as_ptr().wrapping_add(lane as usize).wrapping_add(field as usize));
    }

    /// Starts loading the positions of a block.
    #[inline(always)]
    pub fn prefetch_axes(self, block: Lane) {
        self.prefetch(block, Field::X);
        if !self.is_level() {
            self.prefetch(block, Field::Y);
        }
    }

    /// Starts loading what the usual hit reads of a block. Without wide ids or radii it asks twice for one
    /// line, which is cheaper than a branch.
    #[inline(always)]
    pub(super) fn prefetch_ids(self, block: Lane) {
        self.prefetch(block, Field::Owner);
        self.prefetch(
            block,
            if self.has_wide_ids | self.has_radii { Field::IdHigh } else { Field::IdLow },
        );
    }

    #[inline(always)]
    pub(super) fn block(self, block: Lane) -> Block<'w> {
        Block(
            self.words[block as usize..block as usize + BLOCK as usize]
                .try_into()
                .expect("it is that long"),
        )
    }
}

#[derive(Clone, Copy)]
pub(super) struct Block<'w>(&'w [u32; BLOCK as usize]);

impl Block<'_> {
    #[inline(always)]
    pub fn words<S: Simd>(self, simd: S, field: Field) -> u32x8<S> {
        u32x8::load_array_ref(simd, &self.0.as_chunks().0[field as usize / LANES])
    }

    /// A load that nothing reads is compiled away.
    #[inline(always)]
    pub fn radii<S: Simd>(self, simd: S) -> f32x8<S> {
        self.words(simd, Field::Radius).bitcast()
    }

    /// The positions, axis by axis. With a `level`, that is their y.
    #[inline(always)]
    pub fn axes<S: Simd>(self, simd: S, level: Option<f32>) -> [f32x8<S>; 3] {
        let y = match level {
            Some(level) => f32x8::splat(simd, level),
            None => self.words(simd, Field::Y).bitcast(),
        };
        [self.words(simd, Field::X).bitcast(), y, self.words(simd, Field::Z).bitcast()]
    }
}
