//! Buckets, and the nodes that hold 64 of them.

use std::ops::Range;

use glam::{IVec3, Vec3A};
use gridforge_core::internal::nearest;

use super::keys::{KeySpace, Window};
use super::lanes::{Lane, Run};
use crate::GroupId;
use crate::kernel::LANES;

/// Node `n` has the buckets from `64 * n` on: along x, then y, then z.
pub(crate) type BucketId = u32;
pub(super) type NodeId = u32;

pub(super) const NODE_BUCKETS: u32 = 64;

/// The node that a bucket is in, and its bit in that node's masks.
#[inline]
pub(super) fn node_and_bit(bucket: BucketId) -> (usize, u64) {
    ((bucket / NODE_BUCKETS) as usize, 1 << (bucket % NODE_BUCKETS))
}

/// The bit that stands for a group, and seven others, in [`Bucket::groups`].
#[inline]
pub(crate) fn group_bit(group: GroupId) -> u32 {
    1 << (group % 32)
}

/// The registrations in a cube of keys.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(16))]
pub(crate) struct Bucket {
    /// The first block of its run, or if it is split, its node.
    pub(super) start: u32,
    /// How many registrations it has, in its own lanes or below.
    pub len: u32,
    /// At least the groups that it has, so that a scan for a rare one can pass it by.
    pub groups: u32,
    pub(super) class: u8,
}

impl Bucket {
    /// The lanes in use of a bucket that is not split.
    #[inline]
    pub fn lanes(&self) -> Range<Lane> {
        self.start * LANES as u32..self.start * LANES as u32 + self.len
    }

    /// The blocks that those are in.
    #[inline]
    pub(super) fn blocks(&self) -> Range<u32> {
        self.start..self.start + self.len.div_ceil(LANES as u32)
    }

    /// The run of a bucket that is neither split nor empty.
    #[inline]
    pub(super) fn run(&self) -> Run {
        Run { start: self.start, class: self.class }
    }
}

/// Up to 8 buckets along each axis, and 64 in all.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
pub(super) struct Node {
    /// A key times `scale`, less `origin`, rounds to the nearest to give its bucket on each axis.
    origin: Vec3A,
    last: Vec3A,
    /// A bit for each bucket that has registrations, and for each that is split.
    pub occupied: u64,
    pub split: u64,
    scale: f32,
    /// The bucket that it fills, or [`ROOT`](Self::ROOT).
    pub parent: BucketId,
    /// Its buckets are two to this power keys wide.
    pub shift: u8,
    /// It has two to this power buckets along each axis.
    bits: [u8; 3],
    /// The row of [`SLABS`] for each axis.
    slabs: [u8; 3],
}

/// For one axis of a node, the buckets from each coordinate up, and those up to it.
#[derive(Clone, Copy)]
struct Slabs {
    from: [u64; 8],
    up_to: [u64; 8],
}

/// By four times the bits of the axes before, plus the axis's own.
static SLABS: [Slabs; 32] = {
    let mut table = [Slabs { from: [0; 8], up_to: [0; 8] }; 32];
    let mut case = 0;
    while case < 32 * 8 * 64 {
        let (row, limit, bucket) = (case / 512, case / 64 % 8, case % 64);
        let coordinate = (bucket >> (row / 4)) % (1 << (row % 4));
        table[row].from[limit] |= ((coordinate >= limit) as u64) << bucket;
        table[row].up_to[limit] |= ((coordinate <= limit) as u64) << bucket;
        case += 1;
    }
    table
};

impl Node {
    pub const ROOT: BucketId = BucketId::MAX;

    /// An empty node that fills `parent`, which has `parent_shift` and holds `key`.
    pub fn new(keys: &KeySpace, parent: BucketId, parent_shift: u8, key: IVec3) -> Self {
        let shift = keys.shift_below(parent_shift);
        let bits @ [x, y, z] = keys.bits.map(|bits| bits.min(parent_shift).saturating_sub(shift));
        Self {
            origin: (key >> parent_shift << (parent_shift - shift)).as_vec3a() + 0.5,
            last: bits.map(|bits| ((1 << bits) - 1) as f32).into(),
            occupied: 0,
            split: 0,
            scale: 1.0 / (1 << shift) as f32,
            parent,
            shift,
            bits,
            slabs: [x, 4 * x + y, 4 * (x + y) + z],
        }
    }

    /// Which of its buckets holds `key`.
    #[inline]
    pub fn child_at(&self, key: IVec3) -> u32 {
        let [x, y, z] = (key >> self.shift).to_array().map(i32::cast_unsigned);
        let [x_bits, y_bits, z_bits] = self.bits;
        let low = |value: u32, bits: u8| value & ((1 << bits) - 1);
        low(x, x_bits) | (low(y, y_bits) | low(z, z_bits) << y_bits) << x_bits
    }

    /// A bit for each occupied bucket that `window` reaches. A window beside the node reaches its rim.
    #[inline]
    pub fn children_in(&self, window: &Window) -> u64 {
        let child =
            |key: Vec3A| nearest((key * self.scale - self.origin).max(Vec3A::ZERO).min(self.last));
        let (min, max) = (child(window.min), child(window.max));
        (0..3).fold(self.occupied, |children, axis| {
            // The remainders change nothing, and spare the bounds checks.
            let slabs = &SLABS[usize::from(self.slabs[axis]) % 32];
            children & slabs.from[min[axis] as usize % 8] & slabs.up_to[max[axis] as usize % 8]
        })
    }

    /// How many buckets it has along x, and in all.
    #[inline]
    pub fn bucket_counts(&self) -> (u32, u32) {
        (1 << self.bits[0], 1 << self.bits.iter().sum::<u8>())
    }
}
