//! The distance test, eight occupants at a time.
//!
//! Whether the next occupant is in range is a coin toss that the processor cannot predict, and a
//! wrong guess costs more than the arithmetic. So the kernel never branches on it:
//!
//! 1. A [`search`] takes eight lanes of a run, and works out all eight squared distances at once.
//! 2. Comparing them with the limit gives a mask of the lanes in range.
//! 3. It writes eight numbers to a list, with those in range at the front, but advances only by how many
//!    those are. The next write covers the surplus.
//!
//! The caller then has one tight loop over the list, in which the cache misses of many hits overlap. A scan's
//! list is [`Found`]. A batch copies whole lanes, into [`Candidates`], and tests them again for each occupant.
//!
//! The code is written once, and `fearless_simd` compiles it for each instruction set and picks one
//! at run time. It uses the operations of `Vec3::distance_squared` in the same order, with no fused
//! multiply-add, so every level gives the same bits as scalar code. Whatever it calls must be
//! `inline(always)`, or that would be compiled for the baseline alone.

mod candidates;
mod found;
mod in_box;
mod level;
mod prefetch;
mod probe;
mod ranks;
mod search;
mod truncate;

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, u32x8};

pub(crate) use candidates::{Candidates, Subject};
pub(crate) use found::Found;
pub(crate) use in_box::in_box;
pub use level::SimdLevel;
pub(crate) use prefetch::{prefetch, prefetch_for};
pub(crate) use probe::{Inside, Limit, Probe, Target, Touch, Wrapped};
pub(crate) use ranks::count_smaller;
pub(crate) use search::{PADDING, Search};
pub(crate) use truncate::truncate;

/// How many occupants are tested at once.
pub(crate) const LANES: usize = 8;

/// Eight lanes, field by field. A load that nothing reads is compiled away.
#[derive(Clone, Copy)]
struct Eight<S: Simd> {
    axes: [f32x8<S>; 3],
    radii: f32x8<S>,
    ordinals: u32x8<S>,
    lanes: u32x8<S>,
}
