//! Buckets, and the nodes that arrange them in space.

use std::ops::Range;

use glam::{IVec3, Vec3A};
use gridforge_core::internal::{IndexBox, Rows, nearest};

use super::keys::Window;
use super::lanes::Run;
use crate::GroupId;
use crate::kernel::{BLOCK, LANES, Lane};

/// A bucket's place among those of its tree.
pub(crate) type BucketId = u32;

/// The bit that stands for a group, and seven others, in [`Bucket::groups`].
#[inline]
pub(crate) fn group_bit(group: GroupId) -> u32 {
    1 << (group % 32)
}

/// The registrations in a cube of keys.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(16))]
pub(crate) struct Bucket {
    /// The first block of its run, or if it is split, the first bucket of its node.
    pub(super) start: u32,
    /// How many registrations it has, in its own lanes or below.
    pub len: u32,
    /// At least the groups that it has, so that a scan for a rare one can pass it by. 0 if it is empty.
    pub groups: u32,
    pub(super) class: u8,
    pub is_split: bool,
}

impl Bucket {
    /// The `nth` lane of a bucket that is not split.
    #[inline]
    pub(super) fn lane(&self, nth: u32) -> Lane {
        self.start + nth / LANES as u32 * BLOCK + nth % LANES as u32
    }

    /// How many blocks its lanes fill. A split bucket is too long for this to be under three.
    #[inline]
    pub(super) fn blocks(&self) -> u32 {
        (self.len + (LANES as u32 - 1)) >> LANES.ilog2()
    }

    /// Its lanes in use.
    #[inline]
    pub fn lanes(self) -> impl ExactSizeIterator<Item = Lane> {
        (0..self.len).map(move |nth| self.lane(nth))
    }

    /// The run of a bucket that is neither split nor empty.
    #[inline]
    pub(super) fn run(&self) -> Run {
        Run { start: self.start, class: self.class }
    }
}

/// A box of buckets of one size, which follow one another along x, then y, then z.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub(super) struct Node {
    /// A key times `scale`, less `origin`, rounds to the nearest to give its bucket on each axis.
    origin: Vec3A,
    last: Vec3A,
    scale: f32,
    pub size: IVec3,
    pub first: BucketId,
    /// Where it begins, counted in its buckets.
    corner: IVec3,
    /// The bucket that it fills, unless it fills the grid.
    pub parent: Option<BucketId>,
    /// Its buckets are two to this power keys wide.
    pub shift: u8,
}

impl Node {
    /// The node that covers `keys`.
    pub fn new(keys: IndexBox, shift: u8, first: BucketId, parent: Option<BucketId>) -> Self {
        let (corner, last) = (keys.min >> shift, (keys.max >> shift) - (keys.min >> shift));
        let (origin, scale) = (corner.as_vec3a() + 0.5, 1.0 / (1 << shift) as f32);
        Self { origin, last: last.as_vec3a(), scale, size: last + 1, first, corner, parent, shift }
    }

    #[inline]
    pub fn buckets(&self) -> Range<BucketId> {
        self.first..self.first + self.size.element_product() as u32
    }

    /// The bucket that holds `key`.
    #[inline]
    pub fn bucket_at(&self, key: IVec3) -> BucketId {
        let IVec3 { x, y, z } = (key >> self.shift) - self.corner;
        self.first + (x + self.size.x * (y + self.size.y * z)) as u32
    }

    /// The buckets that `window` reaches. A window beside the node reaches its rim.
    #[inline]
    pub fn buckets_in(&self, window: &Window) -> Rows {
        let index = |key: Vec3A| (key * self.scale - self.origin).max(Vec3A::ZERO).min(self.last);
        let min = index(window.min);
        Rows::new(
            self.first,
            self.size,
            IndexBox { min: nearest(min), max: nearest(index(window.max).max(min)) },
        )
    }
}
