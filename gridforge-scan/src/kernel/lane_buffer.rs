//! The lanes that a scan has found, in a list on the stack.

use std::mem::MaybeUninit;
use std::ops::Deref;

use fearless_simd::prelude::*;
use fearless_simd::{mask32x8, u32x8};

use super::search::{STRIDE, Sink};
use super::{LANES, LaneBlock};
use crate::rows::Lane;

const CAPACITY: usize = 160;

/// For each byte, the positions of its set bits, lowest first.
static SET_BITS: [[u32; LANES]; 256] = {
    let mut table = [[0; LANES]; 256];
    let mut byte = 0;
    while byte < 256 {
        let mut bits = byte;
        while bits != 0 {
            table[byte][(byte.count_ones() - bits.count_ones()) as usize] = bits.trailing_zeros();
            bits &= bits - 1;
        }
        byte += 1;
    }
    table
};

/// A list of lanes with a fixed capacity. It starts uninitialised, because zeroing it would take a
/// tenth of a short scan's time.
#[derive(Debug)]
pub(crate) struct LaneBuffer {
    /// The first `len` are initialised.
    lanes: [MaybeUninit<Lane>; CAPACITY],
    len: usize,
}

impl LaneBuffer {
    #[inline]
    pub fn new() -> Self {
        Self { lanes: [const { MaybeUninit::uninit() }; CAPACITY], len: 0 }
    }

    #[inline]
    pub fn clear(&mut self) {
        self.len = 0;
    }

    /// Adds lanes until they end or it is full, and returns whether they ended.
    #[inline]
    pub fn extend(&mut self, lanes: &mut impl Iterator<Item = Lane>) -> bool {
        while self.len < CAPACITY {
            let Some(lane) = lanes.next() else { return true };
            self.lanes[self.len].write(lane);
            self.len += 1;
        }
        false
    }

    /// Like `Vec::retain`, but without a branch on `keep`, whose result is often unpredictable.
    #[inline]
    pub fn retain(&mut self, keep: impl Fn(Lane) -> bool) {
        let mut kept = 0;
        for at in 0..self.len {
            let lane = self[at];
            self.lanes[kept].write(lane);
            kept += usize::from(keep(lane));
        }
        self.len = kept;
    }

    /// Empties the list, and lets `fill` write to it.
    #[inline(always)]
    pub(super) fn refill(&mut self, fill: impl FnOnce(&mut Writer)) {
        let mut writer = Writer { lanes: &mut self.lanes, len: 0 };
        fill(&mut writer);
        self.len = writer.len;
    }
}

impl Deref for LaneBuffer {
    type Target = [Lane];

    #[inline]
    fn deref(&self) -> &[Lane] {
        #[allow(unsafe_code)]
        // SAFETY: `len` grows only over lanes that have just been written, so it is within the array, and
        // all before it are initialised. `MaybeUninit<Lane>` has the layout of a `Lane`.
        unsafe {
            std::slice::from_raw_parts(self.lanes.as_ptr().cast(), self.len)
        }
    }
}

/// Fills a [`LaneBuffer`]. It has its own copy of the length, so that this can stay in a register.
pub(super) struct Writer<'a> {
    lanes: &'a mut [MaybeUninit<Lane>; CAPACITY],
    len: usize,
}

impl Sink for Writer<'_> {
    #[inline(always)]
    fn is_full(&self) -> bool {
        self.len > CAPACITY - STRIDE
    }

    #[inline(always)]
    fn add<S: Simd>(
        &mut self,
        simd: S,
        first: Lane,
        _: LaneBlock<S>,
        accepted: mask32x8<S>,
        in_run: u8,
    ) {
        let accepted = accepted.to_bitmask() as u8 & in_run;
        let lanes = u32x8::load_array_ref(simd, &SET_BITS[usize::from(accepted)]) + first;
        let lanes = lanes.to_array().map(MaybeUninit::new);
        self.lanes[self.len..self.len + LANES].copy_from_slice(&lanes);
        self.len += accepted.count_ones() as usize;
    }
}
