//! Testing the runs of a walk.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8, mask32x8, u8x16, u8x32, u32x8};
use gridforge_core::Aabb;
use gridforge_core::internal::WideBox;
use gridforge_trace::shape::Sphere;

use super::{Eight, Found, LANES, Limit, Probe, Target};
use crate::rows::{Lane, Lanes, Walk};
use crate::store::Store;

/// A run is tested so many lanes at a time, however short it is. That covers the usual run, so that no
/// branch depends on its length.
pub(super) const STRIDE: usize = 3 * LANES;
/// How far past a run the kernel may read.
pub(crate) const PADDING: usize = 32;

/// Where a search puts the lanes that it accepts.
pub(super) trait Sink {
    /// Whether it lacks room for a [`STRIDE`].
    fn is_full(&self) -> bool;

    /// Adds those of `eight`, from lane `first` on, that are `accepted` and have a bit in `in_run`. Those bits are
    /// the lowest.
    fn add<S: Simd>(
        &mut self,
        simd: S,
        first: Lane,
        eight: Eight<S>,
        accepted: mask32x8<S>,
        in_run: u8,
    );
}

/// How many runs are listed at a time.
const LISTED: usize = 12;

/// The lanes under a box that are still to be tested.
///
/// A search of a large world mostly waits for memory. So it first lists some runs and starts loading them all,
/// and only then tests the first.
#[derive(Debug)]
pub(crate) struct Search<'w> {
    pub(super) store: &'w Store,
    area: WideBox,
    groups: u16,
    /// It starts with the first list, so that the code for that is not compiled into every caller.
    walk: Option<Walk<'w>>,
    has_walk_ended: bool,
    /// The start and end of each listed run, and which of them are left.
    runs: [[Lane; 2]; LISTED],
    left: Range<usize>,
}

impl<'w> Search<'w> {
    /// It may pass by those whose group, modulo 16, has no bit in `groups`.
    #[inline]
    pub fn new(store: &'w Store, area: WideBox, groups: u16) -> Self {
        Self {
            store,
            area,
            groups,
            walk: None,
            has_walk_ended: false,
            runs: [[0; 2]; LISTED],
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

    /// Lists the next runs, unless some are left.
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
        while len < LISTED {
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
    pub fn in_sphere(&mut self, sphere: &Sphere, found: &mut Found) {
        self.list_runs();
        dispatch!(self.store.simd.0, simd => {
            self.fill(simd, Probe::new(sphere.center(), sphere.radius()), found);
        });
    }

    /// The same for those in its box, or so near that the square of their distance is 0.
    pub fn in_box(&mut self, found: &mut Found) {
        self.list_runs();
        dispatch!(self.store.simd.0, simd => {
            self.fill(simd, Probe::new(Aabb::from(self.area), 0.0), found);
        });
    }

    #[inline(always)]
    fn fill<S: Simd>(&mut self, simd: S, probe: Probe<impl Target>, found: &mut Found) {
        found.refill(
            #[inline(always)]
            |sink| self.run(simd, probe, sink),
        );
    }

    /// Tests the listed runs, until they end or `sink` is full.
    #[inline(always)]
    pub(super) fn run<S: Simd>(
        &mut self,
        simd: S,
        probe: Probe<impl Target, impl Limit>,
        sink: &mut impl Sink,
    ) {
        match (self.store.rows.lanes.level(), self.groups) {
            (Some(level), u16::MAX) => self.test_runs(simd, probe, Some(level), u16::MAX, sink),
            (Some(level), groups) => self.test_runs(simd, probe, Some(level), groups, sink),
            (None, groups) => self.test_runs(simd, probe, None, groups, sink),
        }
    }

    #[inline(always)]
    fn test_runs<S: Simd, L: Limit>(
        &mut self,
        simd: S,
        probe: Probe<impl Target, L>,
        level: Option<f32>,
        groups: u16,
        sink: &mut impl Sink,
    ) {
        let lanes = &self.store.rows.lanes;
        let xs = &lanes.xs[..];
        let zs = &lanes.zs[..xs.len()];
        let owners = &lanes.owners[..xs.len()];
        let ys = if level.is_none() { &lanes.ys[..xs.len()] } else { xs };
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
                let owners = owners[stride].as_chunks::<LANES>().0;
                let in_run = (1u32 << (end - start).min(STRIDE as u32)) - 1;
                for nth in 0..STRIDE / LANES {
                    let first = start + (nth * LANES) as Lane;
                    let y = match level {
                        Some(level) => f32x8::splat(simd, level),
                        None => f32x8::load_array_ref(simd, &ys[nth]),
                    };
                    let eight = Eight {
                        axes: [
                            f32x8::load_array_ref(simd, &xs[nth]),
                            y,
                            f32x8::load_array_ref(simd, &zs[nth]),
                        ],
                        radii: f32x8::load_array_ref(simd, &radii[nth]),
                        ordinals: u32x8::load_array_ref(simd, &owners[nth]),
                        lanes: u32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]) + first,
                    };
                    let accepted = probe.accepts(simd, eight.axes, eight.radii);
                    sink.add(simd, first, eight, accepted, (in_run >> (nth * LANES)) as u8);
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
    let [low, high] = wanted.to_le_bytes().map(|byte| u64::from(byte) * 0x0101_0101_0101_0101);
    let table =
        (u128::from(high) << 64 | u128::from(low)) & 0x8040_2010_0804_0201_8040_2010_0804_0201;
    let table = u8x32::block_splat(u8x16::load_array(simd, table.to_le_bytes()));
    let unwanted = table.swizzle_dyn_within_blocks(u8x32::from_slice(simd, groups) & 15).simd_eq(0);
    (unwanted.to_bitmask() as u32).trailing_ones() < (end - start).min(PADDING as u32)
}
