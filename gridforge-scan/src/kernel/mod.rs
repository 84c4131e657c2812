//! The distance test, eight occupants at a time.
//!
//! The processor cannot predict whether the next occupant is in range, and a mispredicted branch
//! costs more than the arithmetic. So the kernel never branches on it:
//!
//! 1. A [`search`] takes eight lanes of a run, and works out all eight squared distances at once.
//! 2. Comparing them with the limit gives a mask of the lanes in range.
//! 3. It writes eight numbers to a list, with those in range at the front, but advances only by how many
//!    those are. The next write covers the surplus.
//!
//! The caller then has one tight loop over the list, in which the cache misses of many hits overlap. A scan's
//! list is [`LaneBuffer`]. A batch copies whole lanes, into [`Candidates`], and tests them again for each occupant.
//!
//! The code is written once, and `fearless_simd` compiles it for each instruction set and picks one
//! at run time. It uses the operations of `Vec3::distance_squared` in the same order, with no fused
//! multiply-add, so every level gives the same bits as scalar code. Whatever it calls must be
//! `inline(always)`, or that would be compiled for the baseline alone.

mod box_test;
mod candidates;
mod distance_test;
mod lane_buffer;
mod prefetch;
mod rank_sort;
mod search;
mod simd_level;
mod truncate;

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, u32x8};

pub(crate) use box_test::in_box;
pub(crate) use candidates::{Candidates, Subject};
pub(crate) use distance_test::{DistanceTest, Inside, Limit, Target, Touch, Wrapped};
pub(crate) use lane_buffer::LaneBuffer;
pub(crate) use prefetch::{prefetch, prefetch_for};
pub(crate) use rank_sort::count_smaller;
pub(crate) use search::{PADDING, Search};
pub use simd_level::SimdLevel;
pub(crate) use truncate::truncate;

/// How many occupants are tested at once.
pub(crate) const LANES: usize = 8;

/// Eight consecutive lanes, in one SIMD vector for each field. The compiler drops the loads of
/// fields that a caller does not read.
#[derive(Clone, Copy)]
struct LaneBlock<S: Simd> {
    axes: [f32x8<S>; 3],
    radii: f32x8<S>,
    ordinals: u32x8<S>,
    lanes: u32x8<S>,
}
