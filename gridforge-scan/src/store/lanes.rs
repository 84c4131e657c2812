//! What queries read of the registrations: columns, in which each bucket has a run of blocks.

use std::ops::Range;

use aligned_vec::{AVec, ConstAlign};
use glam::{IVec3, Vec3};

use super::Owner;
use crate::kernel::{Block, LANES, prefetch};
use crate::{GlobalId, GroupId};

/// A registration's row in the columns. Lane `n` is in block `n / 8`.
pub(crate) type Lane = u32;

/// A lane's group in the high byte, and below it a number that tells its voxel from any other
/// that is under 256 away on every axis.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Label(pub(super) u32);

impl Label {
    /// The bits that stand for the voxel.
    pub(super) const VOXEL: u32 = 0xff_ffff;

    #[inline]
    pub const fn new(voxel: IVec3, group: GroupId) -> Self {
        let number = voxel.x.wrapping_add(voxel.y << 8).wrapping_add(voxel.z << 16) as u32;
        Self(number & Self::VOXEL | (group as u32) << 24)
    }

    #[inline]
    pub fn group(self) -> GroupId {
        self.0.to_le_bytes()[3]
    }
}

/// All that a lane holds.
#[derive(Clone, Copy, Debug)]
pub(super) struct Record {
    /// NaN for an extra registration, which keeps it out of every query by distance.
    pub position: Vec3,
    pub owner: Owner,
    pub id: GlobalId,
    pub label: Label,
}

/// Two to the power `class` blocks, from block `start` on.
#[derive(Clone, Copy, Debug)]
pub(super) struct Run {
    pub start: u32,
    pub class: u8,
}

/// Lane numbers have 32 bits.
const CLASSES: usize = 29;
const END_OF_LIST: u32 = u32::MAX;

/// A column in which no block straddles two cache lines.
type Column<T> = AVec<T, ConstAlign<64>>;

/// Every lane that is not in use has a NaN position. One block more than the runs take is always
/// there, so that a pair of blocks can be read from any run.
#[derive(Debug)]
pub(crate) struct Lanes {
    blocks: Vec<Block>,
    ids: Column<GlobalId>,
    labels: Column<u32>,
    /// The first free run of each class. Each names the next in its first owner.
    free_runs: [u32; CLASSES],
    free_blocks: usize,
}

/// The columns, to read. A loop that holds a copy keeps them in registers.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Columns<'w> {
    pub blocks: &'w [Block],
    pub ids: &'w [GlobalId],
    pub labels: &'w [u32],
}

impl Columns<'_> {
    #[inline]
    pub fn position(self, lane: Lane) -> Vec3 {
        self.blocks[lane as usize / LANES].position(lane as usize % LANES)
    }

    #[inline]
    pub fn owner(self, lane: Lane) -> Owner {
        Owner(self.blocks[lane as usize / LANES].owners[lane as usize % LANES])
    }

    #[inline]
    pub fn id(self, lane: Lane) -> GlobalId {
        self.ids[lane as usize]
    }

    #[inline]
    pub fn label(self, lane: Lane) -> Label {
        Label(self.labels[lane as usize])
    }

    #[inline]
    pub fn group(self, lane: Lane) -> GroupId {
        self.label(lane).group()
    }

    /// Starts loading what a move writes.
    #[inline]
    pub fn prefetch_position(self, lane: Lane) {
        Block::prefetch(self.blocks, lane as usize / LANES);
        prefetch(self.labels.as_ptr().wrapping_add(lane as usize));
    }

    #[inline]
    pub fn prefetch_id(self, lane: Lane) {
        prefetch(self.ids.as_ptr().wrapping_add(lane as usize));
    }

    #[inline]
    pub(super) fn record(self, lane: Lane) -> Record {
        Record {
            position: self.position(lane),
            owner: self.owner(lane),
            id: self.id(lane),
            label: self.label(lane),
        }
    }
}

impl Lanes {
    #[inline]
    pub fn columns(&self) -> Columns<'_> {
        Columns { blocks: &self.blocks, ids: &self.ids, labels: &self.labels }
    }

    #[inline]
    pub fn set_position(&mut self, lane: Lane, position: Vec3, label: Label) {
        self.blocks[lane as usize / LANES].set_position(lane as usize % LANES, position);
        self.labels[lane as usize] = label.0;
    }

    /// Gives each home the position and label that `change` has for its ordinal, if it has one.
    #[cfg(feature = "rayon")]
    pub fn par_set_positions(&mut self, change: impl Fn(usize) -> Option<(Vec3, Label)> + Sync) {
        use rayon::prelude::*;

        let labels = self.labels.as_chunks_mut::<LANES>().0;
        self.blocks.par_iter_mut().zip(labels).with_min_len(512).for_each(|(block, labels)| {
            for at in block.lanes_with_a_position() {
                if let Some((position, label)) = change(Owner(block.owners[at]).ordinal()) {
                    block.set_position(at, position);
                    labels[at] = label.0;
                }
            }
        });
    }

    #[inline]
    pub(super) fn set_owner(&mut self, lane: Lane, owner: Owner) {
        self.blocks[lane as usize / LANES].owners[lane as usize % LANES] = owner.0;
    }

    #[inline]
    pub(super) fn write(&mut self, lane: Lane, record: Record) {
        self.set_position(lane, record.position, record.label);
        self.set_owner(lane, record.owner);
        self.ids[lane as usize] = record.id;
    }

    /// Empties a lane, and returns what it held.
    #[inline]
    pub(super) fn take(&mut self, lane: Lane) -> Record {
        let record = self.columns().record(lane);
        self.blocks[lane as usize / LANES].set_position(lane as usize % LANES, Vec3::NAN);
        record
    }

    /// An empty run: a free one, part of a larger free one, or else a new one.
    pub(super) fn allocate(&mut self, class: u8) -> Run {
        let larger = &self.free_runs[usize::from(class)..];
        let Some(excess) = larger.iter().position(|&start| start != END_OF_LIST) else {
            return Run { start: self.grow(1 << class), class };
        };
        let found = class + excess as u8;
        let start = self.free_runs[usize::from(found)];
        self.free_runs[usize::from(found)] = self.blocks[start as usize].owners[0];
        self.free_blocks -= 1 << found;
        self.release_tail(Run { start, class: found }, class);
        Run { start, class }
    }

    /// Frees a run whose lanes are empty.
    pub(super) fn release(&mut self, Run { start, class }: Run) {
        self.blocks[start as usize].owners[0] =
            std::mem::replace(&mut self.free_runs[usize::from(class)], start);
        self.free_blocks += 1 << class;
    }

    /// Frees all of a run but its first part, of class `kept`.
    pub(super) fn release_tail(&mut self, run: Run, kept: u8) {
        (kept..run.class)
            .for_each(|class| self.release(Run { start: run.start + (1 << class), class }));
    }

    /// Adds blocks to the end, and returns the first.
    fn grow(&mut self, count: usize) -> u32 {
        let start = self.blocks.len().saturating_sub(1);
        let len = start + count + 1;
        assert!(len <= 1 << CLASSES, "capacity overflow");
        if len > self.blocks.capacity() {
            // Doubling would leave a third of all blocks unused.
            self.reserve(len + len / 8 + 4);
        }
        self.blocks.resize(len, Block::EMPTY);
        self.ids.resize(len * LANES, GlobalId::default());
        self.labels.resize(len * LANES, 0);
        start as u32
    }

    fn reserve(&mut self, blocks: usize) {
        let more = blocks - self.blocks.len();
        self.blocks.reserve_exact(more);
        self.ids.reserve_exact(more * LANES);
        self.labels.reserve_exact(more * LANES);
    }

    /// Whether so much is free that it is time to move the runs to new columns.
    #[inline]
    pub(super) fn is_mostly_free(&self) -> bool {
        self.free_blocks > 1024 + self.blocks.len() / 4 * 3
    }

    /// The blocks of each free run.
    pub(super) fn free_runs(&self) -> impl Iterator<Item = Range<u32>> {
        let listed = |start: u32| Some(start).filter(|&start| start != END_OF_LIST);
        self.free_runs.iter().zip(0..).flat_map(move |(&first, class)| {
            let starts = std::iter::successors(listed(first), move |&at| {
                listed(self.blocks[at as usize].owners[0])
            });
            starts.map(move |start| start..start + (1 << class))
        })
    }
}

impl Default for Lanes {
    fn default() -> Self {
        let (ids, labels) = (Column::new(0), Column::new(0));
        Self { blocks: Vec::new(), ids, labels, free_runs: [END_OF_LIST; CLASSES], free_blocks: 0 }
    }
}

impl Clone for Lanes {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    /// It takes on the source's room to grow, so that it stays warm for as long as the source does.
    fn clone_from(&mut self, source: &Self) {
        if source.blocks.len() > self.blocks.capacity() {
            self.reserve(source.blocks.capacity());
        }
        self.blocks.clone_from(&source.blocks);
        self.ids.clear();
        self.ids.extend_from_slice(&source.ids);
        self.labels.clear();
        self.labels.extend_from_slice(&source.labels);
        (self.free_runs, self.free_blocks) = (source.free_runs, source.free_blocks);
    }
}
