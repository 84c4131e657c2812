//! The inner loop of a scan: tests the runs of lanes under a box, and sends the matches to a
//! [`Sink`].
//!
//! A search is resumable. It stops when its sink is full and continues at the next call, so that a
//! scan needs no allocation. It reads whole strides, past the end of a run if need be: the arrays
//! end in [`PADDING`] holes to allow that, and a mask discards the excess.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8, mask32x8, u8x16, u8x32, u32x8};
use gridforge_core::Aabb;
use gridforge_core::internal::WideBox;
use gridforge_trace::shape::Sphere;

use super::{DistanceTest, LANES, LaneBlock, LaneBuffer, Limit, Target};
use crate::rows::{Lane, Lanes, Walk};
use crate::store::Store;

/// How many lanes are tested in one step, even if the run is shorter. Most runs fit in one step, so
/// the loop's branch is predictable.
pub(super) const STRIDE: usize = 3 * LANES;
/// How far past a run the kernel may read.
pub(crate) const PADDING: usize = 32;

/// Where a search puts the lanes that it accepts.
pub(super) trait Sink {
    /// Whether it lacks room for a [`STRIDE`].
    fn is_full(&self) -> bool;

    /// Adds the lanes of `block`, which starts at lane `first`, that are `accepted` and within the
    /// run. The run covers the block's first lanes, and `in_run` has a bit set for each.
    fn add<S: Simd>(
        &mut self,
        simd: S,
        first: Lane,
        block: LaneBlock<S>,
        accepted: mask32x8<S>,
        in_run: u8,
    );
}

/// How many runs are collected and prefetched before the first is tested.
const MAX_LISTED_RUNS: usize = 12;

/// The lanes under a box that are still to be tested.
///
/// A search of a large world mostly waits for memory, so it prefetches several runs before it tests
/// the first.
#[derive(Debug)]
pub(crate) struct Search<'w> {
    pub(super) store: &'w Store,
    area: WideBox,
    groups: u16,
    /// Created by the first `list_runs`, to keep that code from being inlined into every caller.
    walk: Option<Walk<'w>>,
    has_walk_ended: bool,
    /// The start and end of each listed run, and which of them are left.
    runs: [[Lane; 2]; MAX_LISTED_RUNS],
    left: Range<usize>,
}

impl<'w> Search<'w> {
    /// `groups` is a `GroupSet::summary`. The search may skip occupants whose group is not in it,
    /// but need not, so the caller still has to filter.
    #[inline]
    pub fn new(store: &'w Store, area: WideBox, groups: u16) -> Self {
        Self {
            store,
            area,
            groups,
            walk: None,
            has_walk_ended: false,
            runs: [[0; 2]; MAX_LISTED_RUNS],
            left: 0..0,
        }
    }

    #[inline]
    pub fn area(&self) -> WideBox {
        self.area
    }

    #[inline]
    pub fn is_done(&self) -> bool {
        self.has_walk_ended && self.left.is_empty()
    }

    /// Starts again, on another box. No run may be left.
    #[inline]
    pub fn restart(&mut self, area: WideBox) {
        self.area = area;
        self.walk = None;
        self.has_walk_ended = false;
    }

    /// Collects and prefetches the next runs, unless some are still untested.
    pub(super) fn list_runs(&mut self) {
        if !self.left.is_empty() {
            return;
        }
        let rows = &self.store.rows;
        let walk = match &mut self.walk {
            Some(walk) => walk,
            none => none.insert(rows.walk(self.area)),
        };
        let mut len = 0;
        while len < MAX_LISTED_RUNS {
            let Some(run) = walk.next() else {
                self.has_walk_ended = true;
                break;
            };
            rows.lanes.prefetch(run.clone());
            self.runs[len] = [run.start, run.end];
            len += 1;
        }
        self.left = 0..len;
    }

    /// Replaces the contents of `found` with the next lanes that are in a sphere.
    pub fn in_sphere(&mut self, sphere: &Sphere, found: &mut LaneBuffer) {
        self.list_runs();
        dispatch!(self.store.simd.0, simd => {
            self.fill(simd, DistanceTest::new(sphere.center(), sphere.radius()), found);
        });
    }

    /// Like `in_sphere`, for the search's box. It includes lanes so near the box that their squared
    /// distance underflows to 0.
    pub fn in_box(&mut self, found: &mut LaneBuffer) {
        self.list_runs();
        dispatch!(self.store.simd.0, simd => {
            self.fill(simd, DistanceTest::new(Aabb::from(self.area), 0.0), found);
        });
    }

    #[inline(always)]
    fn fill<S: Simd>(&mut self, simd: S, test: DistanceTest<impl Target>, found: &mut LaneBuffer) {
        found.refill(
            #[inline(always)]
            |sink| self.run(simd, test, sink),
        );
    }

    /// Tests the listed runs, until they end or `sink` is full.
    #[inline(always)]
    pub(super) fn run<S: Simd>(
        &mut self,
        simd: S,
        test: DistanceTest<impl Target, impl Limit>,
        sink: &mut impl Sink,
    ) {
        match (self.store.rows.lanes.flat_y(), self.groups) {
            (Some(flat_y), u16::MAX) => self.test_runs(simd, test, Some(flat_y), u16::MAX, sink),
            (Some(flat_y), groups) => self.test_runs(simd, test, Some(flat_y), groups, sink),
            (None, groups) => self.test_runs(simd, test, None, groups, sink),
        }
    }

    // Unoptimised, all the copies would exceed the locals that a WebAssembly function may have.
    #[cfg_attr(not(all(target_family = "wasm", debug_assertions)), inline(always))]
    fn test_runs<S: Simd, L: Limit>(
        &mut self,
        simd: S,
        test: DistanceTest<impl Target, L>,
        flat_y: Option<f32>,
        groups: u16,
        sink: &mut impl Sink,
    ) {
        let lanes = &self.store.rows.lanes;
        let xs = &lanes.xs[..];
        let zs = &lanes.zs[..xs.len()];
        let ordinals = &lanes.ordinals[..xs.len()];
        let ys = if flat_y.is_none() { &lanes.ys[..xs.len()] } else { xs };
        let radii = if L::READS_RADII { &lanes.radii[..xs.len()] } else { xs };

        for nth in self.left.clone() {
            let [mut start, end] = self.runs[nth];
            while start < end {
                if groups != u16::MAX && !has_any_of(simd, groups, lanes, start, end) {
                    start += PADDING as Lane;
                    continue;
                }
                if sink.is_full() {
                    self.runs[nth][0] = start;
                    self.left.start = nth;
                    return;
                }
                let stride = start as usize..start as usize + STRIDE;
                let xs = xs[stride.clone()].as_chunks().0;
                let ys = ys[stride.clone()].as_chunks().0;
                let zs = zs[stride.clone()].as_chunks().0;
                let radii = radii[stride.clone()].as_chunks().0;
                let ordinals = ordinals[stride].as_chunks::<LANES>().0;
                let in_run = (1u32 << (end - start).min(STRIDE as u32)) - 1;
                for nth in 0..STRIDE / LANES {
                    let first = start + (nth * LANES) as Lane;
                    let y = match flat_y {
                        Some(flat_y) => f32x8::splat(simd, flat_y),
                        None => f32x8::load_array_ref(simd, &ys[nth]),
                    };
                    let block = LaneBlock {
                        axes: [
                            f32x8::load_array_ref(simd, &xs[nth]),
                            y,
                            f32x8::load_array_ref(simd, &zs[nth]),
                        ],
                        radii: f32x8::load_array_ref(simd, &radii[nth]),
                        ordinals: u32x8::load_array_ref(simd, &ordinals[nth]),
                        lanes: u32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]) + first,
                    };
                    let accepted = test.accepts(simd, block.axes, block.radii);
                    sink.add(simd, first, block, accepted, (in_run >> (nth * LANES)) as u8);
                }
                start += STRIDE as Lane;
            }
        }
        self.left = 0..0;
    }
}

/// Whether one of the first [`PADDING`] lanes of a run has a group whose number, modulo 16, is a bit of `wanted`.
#[inline(always)]
fn has_any_of<S: Simd>(simd: S, wanted: u16, lanes: &Lanes, start: Lane, end: Lane) -> bool {
    let Some(groups) = lanes.groups.get(start as usize..start as usize + PADDING) else {
        return wanted & 1 != 0;
    };
    // Expand `wanted` into 16 bytes, where byte `n` is nonzero if bit `n` is set. One byte shuffle
    // then looks up the groups of 32 lanes.
    let [low, high] = wanted.to_le_bytes().map(|byte| u64::from(byte) * 0x0101_0101_0101_0101);
    let table =
        (u128::from(high) << 64 | u128::from(low)) & 0x8040_2010_0804_0201_8040_2010_0804_0201;
    let table = u8x32::block_splat(u8x16::load_array(simd, table.to_le_bytes()));
    let unwanted = table.swizzle_dyn_within_blocks(u8x32::from_slice(simd, groups) & 15).simd_eq(0);
    (unwanted.to_bitmask() as u32).trailing_ones() < (end - start).min(PADDING as u32)
}
