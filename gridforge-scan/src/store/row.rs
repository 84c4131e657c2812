use std::ops::Range;

use glam::{IVec3, Vec3};
use gridforge_core::GridId;

use super::{Block, Lane, LaneRef, Owner};
use crate::GroupId;
use crate::kernel::LANES;

/// How many scan cells along x share a row. Longer rows split fewer scans; shorter ones shift
/// fewer lanes when someone comes or goes.
pub(crate) const ROW_CELLS: usize = 16;

/// The place of a cell's row among its grid's rows, and of the cell in that row.
#[inline]
pub(crate) fn split_cell(cell: IVec3) -> (IVec3, usize) {
    let x = cell.x as usize;
    (cell.with_x((x / ROW_CELLS) as i32), x % ROW_CELLS)
}

/// The bit that stands for a group, and three others, in [`Row::groups`].
#[inline]
pub(crate) fn group_bit(group: GroupId) -> u64 {
    1 << (group % 64)
}

/// The registrations in a run of scan cells, sorted by cell with no gaps.
///
/// Neighbouring cells are therefore one slice, and blocks are full however few each cell holds.
#[derive(Debug)]
pub(crate) struct Row {
    pub blocks: Vec<Block>,
    /// Where each cell begins, and last, where they all end.
    starts: [u32; ROW_CELLS + 1],
    pub grid: GridId,
    pub place: IVec3,
    /// The groups at home here, so that a scan for a rare one can pass the row by.
    pub groups: u64,
}

gridforge_core::impl_reusing_clone!(Row { blocks, starts, grid, place, groups });

impl Row {
    pub fn new(grid: GridId, place: IVec3) -> Self {
        Self { blocks: Vec::new(), starts: [0; ROW_CELLS + 1], grid, place, groups: 0 }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.starts[ROW_CELLS] as usize
    }

    /// The place in the grid of the row's `nth` cell.
    #[inline]
    pub fn cell(&self, nth: usize) -> IVec3 {
        self.place.with_x(self.place.x * ROW_CELLS as i32 + nth as i32)
    }

    /// The offsets of the lanes in cells `first` to `last`.
    #[inline]
    pub fn offsets(&self, first: usize, last: usize) -> Range<usize> {
        self.starts[first % ROW_CELLS] as usize..self.starts[last % ROW_CELLS + 1] as usize
    }

    #[inline]
    pub fn lane(&self, offset: usize) -> LaneRef<'_> {
        LaneRef::new(&self.blocks[offset / LANES], offset)
    }

    pub fn lanes(&self) -> impl Iterator<Item = LaneRef<'_>> {
        (0..self.len()).map(|offset| self.lane(offset))
    }

    #[inline]
    fn write(&mut self, offset: usize, lane: Lane) {
        self.blocks[offset / LANES].set(offset % LANES, lane);
    }

    #[inline]
    pub fn set_position(&mut self, offset: usize, position: Vec3, tag: u16) {
        let block = &mut self.blocks[offset / LANES];
        block.points.set(offset % LANES, position);
        block.tags[offset % LANES] = tag;
    }

    pub fn set_owner(&mut self, offset: usize, owner: Owner) {
        self.blocks[offset / LANES].owners[offset % LANES] = owner;
    }

    pub fn set_group(&mut self, offset: usize, group: GroupId) {
        let old = std::mem::replace(&mut self.blocks[offset / LANES].groups[offset % LANES], group);
        self.groups |= group_bit(group);
        self.forget_group(old);
    }

    /// Adds a lane to a cell. `moved` is told of each lane that gets a new offset, this one too.
    #[inline]
    pub fn insert(&mut self, cell: usize, lane: Lane, moved: impl FnMut(Owner, usize)) {
        if self.len() == self.blocks.len() * LANES {
            if self.blocks.len() == self.blocks.capacity() {
                // Doubling would leave a third of all blocks unused.
                self.blocks.reserve_exact(self.blocks.len() / 4 + 1);
            }
            self.blocks.push(Block::EMPTY);
        }
        self.groups |= group_bit(lane.group);
        self.shift(self.len(), ROW_CELLS, cell, lane, moved);
    }

    /// Takes a lane out of its cell. `moved` is told of each other lane that gets a new offset.
    #[inline]
    pub fn remove(&mut self, offset: usize, cell: usize, mut moved: impl FnMut(Owner, usize)) {
        let group = self.lane(offset).group();
        let last = self.slide(offset, cell, ROW_CELLS, &mut moved);
        if !last.is_multiple_of(LANES) {
            self.blocks[last / LANES].points.set(last % LANES, Vec3::NAN);
        } else {
            self.blocks.pop();
            if self.blocks.capacity() > 2 * self.blocks.len() + 2 {
                self.blocks.shrink_to(self.blocks.len() + self.blocks.len() / 4 + 1);
            }
        }
        self.forget_group(group);
    }

    /// Gives up `offset` in cell `from`, and writes `lane` into cell `to`.
    #[inline]
    pub fn shift(
        &mut self,
        offset: usize,
        from: usize,
        to: usize,
        lane: Lane,
        mut moved: impl FnMut(Owner, usize),
    ) {
        let hole = self.slide(offset, from, to, &mut moved);
        self.write(hole, lane);
        moved(lane.owner, hole);
    }

    /// Passes a hole from cell to cell, and returns where it ends up. Each cell on the way moves
    /// one lane from one of its ends to the other, so the cost does not depend on their size.
    #[inline]
    fn slide(
        &mut self,
        mut hole: usize,
        from: usize,
        to: usize,
        moved: &mut impl FnMut(Owner, usize),
    ) -> usize {
        let mut fill = |row: &mut Self, source: u32| {
            if source as usize != hole {
                let lane = row.lane(source as usize).read();
                row.write(hole, lane);
                moved(lane.owner, hole);
                hole = source as usize;
            }
        };
        for border in from + 1..to + 1 {
            self.starts[border] -= 1;
            fill(self, self.starts[border]);
        }
        for border in (to + 1..from + 1).rev() {
            fill(self, self.starts[border]);
            self.starts[border] += 1;
        }
        hole
    }

    /// Stops at the first other member, so it is long only for the last of a group.
    fn forget_group(&mut self, group: GroupId) {
        let bit = group_bit(group);
        if !self.lanes().any(|lane| group_bit(lane.group()) == bit) {
            self.groups &= !bit;
        }
    }
}
