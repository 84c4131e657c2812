use std::ops::Range;

use glam::{IVec3, Vec3};
use gridforge_core::GridId;

use super::{Block, Lane, LaneRef, Owner};
use crate::GroupId;
use crate::kernel::{LANES, prefetch};

/// How many scan cells along x share a row. Longer rows split fewer scans; shorter ones shift
/// fewer blocks when a cell grows.
pub(crate) const ROW_CELLS: usize = 16;

/// The place of a cell's row among its grid's rows, and of the cell in that row.
#[inline]
pub(crate) fn split_cell(cell: IVec3) -> (IVec3, usize) {
    let x = cell.x as u32 as usize;
    (cell.with_x((x / ROW_CELLS) as i32), x % ROW_CELLS)
}

/// The bit that stands for a group, and three others, in [`Row::groups`].
#[inline]
pub(crate) fn group_bit(group: GroupId) -> u64 {
    1 << (group % 64)
}

/// The registrations in a run of scan cells.
///
/// Each cell has whole blocks, and an empty one has none. They follow one another, so neighbouring
/// cells are one slice, however long the crowd has been moving. A lane is named by its cell and its
/// rank there, which stays the same when other cells grow.
#[derive(Debug)]
#[repr(C, align(64))]
pub(crate) struct Row {
    pub blocks: Vec<Block>,
    /// The groups in the row, so that a scan for a rare one can pass it by.
    pub groups: u64,
    /// The first block of each cell, and last, the number of blocks.
    starts: [u32; ROW_CELLS + 1],
    pub grid: GridId,
    pub place: IVec3,
    /// The number of lanes in use in each cell.
    lens: [u32; ROW_CELLS],
}

gridforge_core::impl_reusing_clone!(Row { blocks, groups, grid, place, starts, lens });

impl Row {
    pub fn new(grid: GridId, place: IVec3) -> Self {
        Self {
            blocks: Vec::new(),
            groups: 0,
            grid,
            place,
            starts: [0; ROW_CELLS + 1],
            lens: [0; ROW_CELLS],
        }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.blocks.is_empty()
    }

    /// The number of lanes in use.
    #[cfg(feature = "rayon")]
    pub fn len(&self) -> usize {
        self.lens.iter().map(|&len| len as usize).sum()
    }

    /// Starts loading what it takes to find a lane.
    #[inline(always)]
    pub fn prefetch(row: *const Self) {
        prefetch(row);
        prefetch(row.wrapping_byte_add(64));
    }

    /// The place in the grid of the row's `nth` cell.
    #[inline]
    pub fn cell(&self, nth: usize) -> IVec3 {
        self.place.with_x(self.place.x * ROW_CELLS as i32 + nth as i32)
    }

    #[inline]
    pub fn cell_len(&self, cell: usize) -> usize {
        self.lens[cell % ROW_CELLS] as usize
    }

    /// The blocks of cells `first` to `last`.
    #[inline]
    pub fn span(&self, first: usize, last: usize) -> Range<usize> {
        self.starts[first % ROW_CELLS] as usize..self.starts[last % ROW_CELLS + 1] as usize
    }

    #[inline]
    pub fn lane(&self, cell: usize, rank: usize) -> LaneRef<'_> {
        LaneRef::new(&self.blocks[self.span(cell, cell).start + rank / LANES], rank)
    }

    #[inline]
    pub fn cell_lanes(&self, cell: usize) -> impl ExactSizeIterator<Item = LaneRef<'_>> {
        (0..self.cell_len(cell)).map(move |rank| self.lane(cell, rank))
    }

    pub fn lanes(&self) -> impl Iterator<Item = LaneRef<'_>> {
        (0..ROW_CELLS).flat_map(|cell| self.cell_lanes(cell))
    }

    #[inline]
    fn block_mut(&mut self, cell: usize, rank: usize) -> &mut Block {
        let first = self.span(cell, cell).start;
        &mut self.blocks[first + rank / LANES]
    }

    #[inline]
    pub fn set_position(&mut self, cell: usize, rank: usize, position: Vec3, tag: u16) {
        let block = self.block_mut(cell, rank);
        block.points.set(rank % LANES, position);
        block.tags[rank % LANES] = tag;
    }

    #[inline]
    pub fn set_owner(&mut self, cell: usize, rank: usize, owner: Owner) {
        self.block_mut(cell, rank).owners[rank % LANES] = owner;
    }

    pub fn set_group(&mut self, cell: usize, rank: usize, group: GroupId) {
        let old = std::mem::replace(&mut self.block_mut(cell, rank).groups[rank % LANES], group);
        self.groups |= group_bit(group);
        self.forget_group(old, cell);
    }

    /// Adds a lane to the end of a cell, and returns its rank.
    #[inline]
    pub fn push(&mut self, cell: usize, lane: Lane) -> usize {
        let (rank, blocks) = (self.cell_len(cell), self.span(cell, cell).len());
        if rank == blocks * LANES {
            self.resize_cell(cell, blocks + 1 + spare_blocks(blocks));
        }
        self.block_mut(cell, rank).set(rank % LANES, lane);
        self.lens[cell] += 1;
        self.groups |= group_bit(lane.group);
        rank
    }

    /// Removes a lane of `group`. The cell's last lane takes its rank, and its owner is returned.
    #[inline]
    pub fn swap_remove(&mut self, cell: usize, rank: usize, group: GroupId) -> Owner {
        self.lane(cell, rank).block().prefetch();
        self.lens[cell] -= 1;
        let len = self.cell_len(cell);
        let last = self.lane(cell, len).read();
        self.block_mut(cell, rank).set(rank % LANES, last);
        self.block_mut(cell, len).points.set(len % LANES, Vec3::NAN);
        let needed = len.div_ceil(LANES);
        if self.span(cell, cell).len() > needed + 2 * spare_blocks(needed) {
            self.resize_cell(cell, needed + spare_blocks(needed));
        }
        self.forget_group(group, cell);
        last.owner
    }

    #[inline(never)]
    fn resize_cell(&mut self, cell: usize, blocks: usize) {
        let (old, len) = (self.span(cell, cell), self.blocks.len());
        let (end, total) = (old.start + blocks, len + blocks - old.len());
        // Doubling would leave a third of all blocks unused.
        let roomy = total + (total + 4) / 8;
        if total > self.blocks.capacity() {
            self.blocks.reserve_exact(roomy - len);
        }
        self.blocks.resize(total.max(len), Block::EMPTY);
        self.blocks.copy_within(old.end..len, end);
        self.blocks.truncate(total);
        self.blocks[old.end.min(end)..end].fill(Block::EMPTY);
        if self.blocks.capacity() > total + total / 2 + 2 {
            self.blocks.shrink_to(roomy);
        }
        for start in &mut self.starts[cell + 1..] {
            *start = *start + blocks as u32 - old.len() as u32;
        }
    }

    /// Stops at the first other member, which is usually in the same cell.
    #[inline]
    fn forget_group(&mut self, group: GroupId, cell: usize) {
        let is_member = |lane: LaneRef| group_bit(lane.group()) == group_bit(group);
        let is_only_group = self.groups == group_bit(group) && !self.is_empty();
        if !is_only_group && !self.cell_lanes(cell).any(is_member) && !self.lanes().any(is_member) {
            self.groups &= !group_bit(group);
        }
    }
}

/// Resizing a cell shifts those after it, so a large one keeps room in hand.
#[inline]
fn spare_blocks(needed: usize) -> usize {
    needed / 8
}
