use std::mem::offset_of;

use glam::{IVec3, Vec3};

use crate::kernel::{Candidates, LANES, Points, prefetch};
use crate::{GlobalId, GroupId};

/// Says whose registration a lane holds: a home, by its occupant's slot, or an extra one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Owner(u32);

impl Owner {
    const EXTRA: u32 = 1 << 31;

    #[inline]
    pub fn home(slot: usize) -> Self {
        assert!(slot < Self::EXTRA as usize, "capacity overflow");
        Self(slot as u32)
    }

    pub fn extra(key: usize) -> Self {
        Self(Self::home(key).0 | Self::EXTRA)
    }

    #[inline]
    pub fn is_home(self) -> bool {
        self.0 < Self::EXTRA
    }

    /// The occupant's slot, or the extra registration's key.
    #[inline]
    pub fn index(self) -> usize {
        (self.0 & !Self::EXTRA) as usize
    }
}

/// The low bits of a voxel's index: enough to tell apart the voxels of a cell up to this size.
pub(crate) const TAGGED_CELL_SIZE: i32 = 32;

#[inline]
pub(crate) fn voxel_tag(index: IVec3) -> u16 {
    let low = index & (TAGGED_CELL_SIZE - 1);
    (low.x | low.y << 5 | low.z << 10) as u16
}

/// One registration, as a row holds it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lane {
    /// NaN for an extra registration, which keeps it out of every scan by distance.
    pub position: Vec3,
    pub tag: u16,
    pub group: GroupId,
    pub id: GlobalId,
    pub owner: Owner,
}

/// Stands for an id that does not fit in 32 bits.
const LONG_ID: u32 = u32::MAX;

/// Eight lanes, field by field, in four cache lines. All that the usual scan needs is in the first
/// two.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
pub(crate) struct Block {
    pub points: Points,
    short_ids: [u32; LANES],
    /// Only set where the short id is [`LONG_ID`].
    long_ids: [GlobalId; LANES],
    pub tags: [u16; LANES],
    pub groups: [GroupId; LANES],
    pub owners: [Owner; LANES],
}

impl Block {
    pub const EMPTY: Self = Self {
        points: Points::NOWHERE,
        short_ids: [0; LANES],
        long_ids: [GlobalId::new(0); LANES],
        tags: [0; LANES],
        groups: [0; LANES],
        owners: [Owner(0); LANES],
    };

    /// The lanes as the `nth` block of a batch query's candidates.
    #[inline(always)]
    pub fn candidates(&self, nth: usize) -> Candidates<'_> {
        (self.points.axes(), &self.short_ids, ((nth * LANES) as u32, &[0, 1, 2, 3, 4, 5, 6, 7]))
    }

    /// Clears the bits, in each block's mask, of the lanes that fail `test`.
    #[inline(always)]
    pub fn narrow(blocks: &[&Self], masks: &mut [u8], test: impl Fn(LaneRef) -> bool) {
        for (block, mask) in blocks.iter().zip(masks) {
            let bit = |lane| u8::from(test(LaneRef::new(block, lane))) << lane;
            *mask &= (0..LANES).fold(0, |passed, lane| passed | bit(lane));
        }
    }

    /// Starts loading what a change to a lane writes.
    #[inline(always)]
    pub fn prefetch(&self) {
        prefetch(&self.points);
        prefetch(&self.short_ids);
        prefetch(&self.tags);
    }

    /// Starts loading what a scan reads of the first few blocks, whether or not there are as many.
    #[inline(always)]
    pub fn prefetch_first(blocks: &[Self]) {
        for block in [0, 1, 2, 3].map(|nth| blocks.as_ptr().wrapping_add(nth)) {
            prefetch(block);
            prefetch(block.wrapping_byte_add(offset_of!(Self, short_ids)));
        }
    }

    #[inline]
    pub fn set(&mut self, at: usize, lane: Lane) {
        self.points.set(at, lane.position);
        (self.tags[at], self.groups[at]) = (lane.tag, lane.group);
        (self.short_ids[at], self.owners[at]) =
            (lane.id.get().min(LONG_ID.into()) as u32, lane.owner);
        if self.short_ids[at] == LONG_ID {
            self.long_ids[at] = lane.id;
        }
    }
}

impl AsRef<Points> for Block {
    #[inline(always)]
    fn as_ref(&self) -> &Points {
        &self.points
    }
}

/// Points at one lane. Its fields are read on demand, so that unused ones cost no cache miss.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LaneRef<'w> {
    block: &'w Block,
    lane: usize,
}

impl<'w> LaneRef<'w> {
    /// Lane `number`, modulo 8, of `block`.
    #[inline]
    pub fn new(block: &'w Block, number: usize) -> Self {
        Self { block, lane: number }
    }

    /// Lane `number`, counted through all of `blocks`.
    #[inline(always)]
    pub fn among(blocks: &[&'w Block], number: u32) -> Self {
        // With no panic to keep, the look-up vanishes from callers that do not use it.
        Self::new(blocks.get(number as usize / LANES).unwrap_or(&&Block::EMPTY), number as usize)
    }

    #[inline]
    pub fn block(self) -> &'w Block {
        self.block
    }

    #[inline]
    fn at(self) -> usize {
        self.lane % LANES
    }

    #[inline]
    pub fn position(self) -> Vec3 {
        self.block.points.get(self.at())
    }

    #[inline]
    pub fn group(self) -> GroupId {
        self.block.groups[self.at()]
    }

    #[inline]
    pub fn id(self) -> GlobalId {
        self.id_from(self.block.short_ids[self.at()])
    }

    /// The id, given a copy of the lane's short one.
    #[inline]
    pub fn id_from(self, short: u32) -> GlobalId {
        #[cold]
        fn unusual() {}

        match short {
            LONG_ID => {
                unusual();
                self.block.long_ids[self.at()]
            }
            short => GlobalId::new(short.into()),
        }
    }

    #[inline]
    pub fn owner(self) -> Owner {
        self.block.owners[self.at()]
    }

    #[inline]
    pub fn tag(self) -> u16 {
        self.block.tags[self.at()]
    }

    #[inline]
    pub fn read(self) -> Lane {
        Lane {
            position: self.position(),
            tag: self.tag(),
            group: self.group(),
            id: self.id(),
            owner: self.owner(),
        }
    }
}
