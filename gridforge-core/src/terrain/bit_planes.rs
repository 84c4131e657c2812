//! Reading what is blocked in one grid, up to 64 voxels at a time.
//!
//! A voxel's *address* is its tile's number times 512, plus its bit. Voxels that follow each other
//! along x in a tile have consecutive bits, so a short row is one shift and one AND. A read looks
//! at the tile's plane of all obstacles first, and at the planes of single masks only if that shows
//! something.

use std::ops::ControlFlow;

use glam::IVec3;

use super::{Bits, ObstacleMask, Obstacles, TileBits};
use crate::space::IndexBox;

/// The first bit of each row in a word, for rows of 1, 2, 4 and so on.
const ROW_STARTS: [u64; 6] = {
    let mut starts = [0; 6];
    let mut nth = 0;
    while nth < starts.len() {
        starts[nth] = u64::MAX / ((1 << (1 << nth)) - 1);
        nth += 1;
    }
    starts
};

/// The obstacles that stop one mask in one grid. An index outside the grid gives an arbitrary
/// answer.
#[derive(Clone, Copy, Debug)]
pub struct Planes<'w> {
    pub(crate) obstacles: &'w Obstacles,
    pub(crate) mask: ObstacleMask,
}

/// One tile of a [`Planes`], for a loop that stays in it for a while.
#[derive(Clone, Copy, Debug)]
pub struct TileView<'a> {
    /// Its voxels that are in the grid.
    pub voxels: IndexBox,
    /// Which are blocked.
    pub bits: &'a Bits,
    /// The bit of the voxel that was asked for, and what a step along each axis adds to it.
    pub bit: u32,
    /// See `bit`.
    pub strides: [u32; 3],
}

impl<'w> Planes<'w> {
    /// The word that holds `address`, shifted so that this voxel is bit 0, and ANDed with `wanted`.
    #[inline(always)]
    fn read(self, address: u64, wanted: u64) -> u64 {
        let slot = self.obstacles.slots.get_or_max(address / 512) as usize;
        let word = address as usize / 64 % 8;
        let Some(blocked) = self.obstacles.blocked.get(slot) else { return 0 };
        let any = blocked.0[word] >> (address % 64) & wanted;
        if self.mask == ObstacleMask::ALL || any == 0 {
            return any;
        }
        self.masked_word(slot, word) >> (address % 64) & wanted
    }

    #[inline(never)]
    fn masked_word(self, slot: usize, word: usize) -> u64 {
        self.stopping(slot).fold(0, |union, bits| union | bits.0[word])
    }

    /// The planes of a tile that share a bit with the mask.
    #[inline]
    fn stopping(self, slot: usize) -> impl Iterator<Item = &'w Bits> {
        let planes = self.obstacles.tiles[slot].planes(&self.obstacles.blocked[slot]);
        planes.filter(move |(mask, _)| mask.intersects(self.mask)).map(|(_, bits)| bits)
    }

    /// Whether a voxel is blocked.
    #[inline]
    pub fn blocks(self, index: IVec3) -> bool {
        self.read(self.obstacles.tiling.address(index), 1) != 0
    }

    /// Whether the voxels on either side of this one along x are in its word.
    #[inline]
    pub(crate) fn has_row_around(self, x: i32) -> bool {
        let last = self.obstacles.tiling.last_in_word();
        ((x & last) != 0) & ((x & last) != last)
    }

    /// The blocked voxels among the 3 x 3 around `index` in its layer: three bits for each row
    /// along x, with the rows nine bits apart. [`has_row_around`](Self::has_row_around) must be
    /// true.
    #[inline(always)]
    pub(crate) fn layer_around(self, index: IVec3) -> u32 {
        let address = |z| self.obstacles.tiling.address(index + IVec3::new(-1, 0, z));
        let (before, own, after) = (address(-1), address(0), address(1));
        (self.read(before, 0b111) | self.read(own, 0b111) << 9 | self.read(after, 0b111) << 18)
            as u32
    }

    /// The blocked voxels of a tile. If the mask is not `ALL`, they are computed into `spare`.
    #[inline]
    pub fn tile<'a>(self, tile: u64, spare: &'a mut Option<Bits>) -> &'a Bits
    where
        'w: 'a,
    {
        let slot = self.obstacles.slots.get_or_max(tile) as usize;
        if self.mask == ObstacleMask::ALL || slot >= self.obstacles.blocked.len() {
            return self.obstacles.blocked.get(slot).unwrap_or(&Bits::NONE);
        }
        spare.insert(self.masked_tile(slot))
    }

    #[inline(never)]
    fn masked_tile(self, slot: usize) -> Bits {
        self.stopping(slot).fold(Bits::NONE, |union, &bits| union | bits)
    }

    /// The [`tile`](Self::tile) that holds a voxel of the grid.
    #[inline]
    pub fn tile_around<'a>(self, index: IVec3, spare: &'a mut Option<Bits>) -> TileView<'a>
    where
        'w: 'a,
    {
        let tiling = &self.obstacles.tiling;
        let (tile, bit) = tiling.split(index);
        TileView {
            voxels: tiling.voxels_around(index),
            bits: self.tile(tile, spare),
            bit,
            strides: tiling.strides,
        }
    }

    /// Whether the grid has no obstacle at all.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.obstacles.is_empty()
    }

    /// Whether nothing is blocked in a range of the grid's voxels.
    #[inline(always)]
    pub fn is_clear(self, range @ IndexBox { min, max }: IndexBox) -> bool {
        let last_in_word = self.obstacles.tiling.last_in_word();
        if (min.y != max.y) | (max.z - min.z > 1) | (max.x > min.x | last_in_word) {
            return self.is_wide_range_clear(range);
        }
        // Whether a small shape covers one row or two is unpredictable, so always read two.
        let row = |z| {
            self.read(
                self.obstacles.tiling.address(min.with_z(z)),
                u64::MAX >> (63 - (max.x - min.x)),
            )
        };
        row(min.z) | row(max.z) == 0
    }

    #[inline(never)]
    fn is_wide_range_clear(self, range @ IndexBox { min, max }: IndexBox) -> bool {
        let side = self.obstacles.tiling.side();
        // A word holds several rows of a tile, one above the other, so one read tests them all.
        let rows_in_word = side.y.min(64 >> side.x.trailing_zeros());
        let span = max - min;
        if (side.x > 32) | (span.x >= side.x) | (span.y >= rows_in_word) | (span.z > 1) {
            return self.try_each_blocked(range, |_| ControlFlow::Break(())).is_continue();
        }
        let row_starts = ROW_STARTS[side.x.trailing_zeros() as usize];
        let is_part_clear = |first: IVec3, last: IVec3| {
            let row = u64::MAX >> (63 - (last.x - first.x));
            let wanted = (row * row_starts) & u64::MAX >> (64 - (last.y - first.y + 1) * side.x);
            let read = |z| self.read(self.obstacles.tiling.address(first.with_z(z)), wanted);
            read(min.z) | read(max.z) == 0
        };
        let last = (min | (IVec3::new(side.x, rows_in_word, 1) - 1)).min(max);
        if (last.x == max.x) & (last.y == max.y) {
            return is_part_clear(min, max);
        }
        let is_column_clear = |first_x, last_x| {
            is_part_clear(min.with_x(first_x), last.with_x(last_x))
                && (last.y == max.y
                    || is_part_clear(IVec3::new(first_x, last.y + 1, 0), max.with_x(last_x)))
        };
        is_column_clear(min.x, last.x) && (last.x == max.x || is_column_clear(last.x + 1, max.x))
    }

    /// Calls `f` with each blocked voxel in a range of the grid's, in no useful order, until it breaks.
    /// The work follows the range or the grid's obstacles, whichever is less.
    #[inline]
    pub fn try_each_blocked(
        self,
        range: IndexBox,
        mut f: impl FnMut(IVec3) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        if range.volume() <= u64::from(Bits::LEN) * self.obstacles.tiles.len() as u64 {
            return self.read_rows(range, &mut f);
        }
        let tiles = self.obstacles.tiles.iter();
        let mut parts =
            tiles.filter_map(|it| self.obstacles.tiling.voxels_of(it.number).intersection(range));
        parts.try_for_each(|part| self.read_rows(part, &mut f))
    }

    #[inline(always)]
    fn read_rows(
        self,
        IndexBox { min, max }: IndexBox,
        f: &mut impl FnMut(IVec3) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let last_in_word = self.obstacles.tiling.last_in_word();
        for z in min.z..max.z + 1 {
            for y in min.y..max.y + 1 {
                let mut x = min.x;
                while x <= max.x {
                    let start = IVec3::new(x, y, z);
                    let last = (x | last_in_word).min(max.x);
                    let wanted = u64::MAX >> (63 - (last - x));
                    let mut word = self.read(self.obstacles.tiling.address(start), wanted);
                    while word != 0 {
                        f(start.with_x(x + word.trailing_zeros() as i32))?;
                        word &= word - 1;
                    }
                    x = last + 1;
                }
            }
        }
        ControlFlow::Continue(())
    }

    /// ORs the blocked voxels of a 2D range into a bitmap. The range extends along x and along the
    /// axis `ACROSS` (1 for y, 2 for z), and is one voxel thick on the third. Each index along
    /// `ACROSS` has a word in `rows`, with the lowest x at bit `shift`. The range must fit.
    #[inline]
    pub fn copy_rows<const ACROSS: usize>(
        self,
        IndexBox { min, max }: IndexBox,
        rows: &mut [u64],
        shift: u32,
    ) {
        let tiling = &self.obstacles.tiling;
        let last_in_word = tiling.last_in_word();
        let mut start = min;
        while start[ACROSS] <= max[ACROSS] {
            let last_row = (start[ACROSS] | (tiling.side()[ACROSS] - 1)).min(max[ACROSS]);
            let rows =
                &mut rows[(start - min)[ACROSS] as usize..=(last_row - min[ACROSS]) as usize];
            let mut x = min.x;
            while x <= max.x {
                let last_x = (x | last_in_word).min(max.x);
                let (tile, mut bit) = tiling.split(start.with_x(x));
                let mut spare = None;
                let bits = self.tile(tile, &mut spare);
                let wanted = u64::MAX >> (63 - (last_x - x));
                for row in rows.iter_mut() {
                    let word = bits.0[bit as usize / 64 % 8] >> (bit % 64) & wanted;
                    *row |= word << (shift + (x - min.x) as u32);
                    bit += tiling.strides[ACROSS];
                }
                x = last_x + 1;
            }
            start[ACROSS] = last_row + 1;
        }
    }

    /// Whether every index in a range is blocked.
    pub fn blocks_all(self, range: IndexBox) -> bool {
        let is_blocked = |it: TileBits| (it.bits & !*self.tile(it.tile, &mut None)).is_empty();
        self.blocks(range.min)
            && self.blocks(range.max)
            && self.obstacles.tiling.range(range).all(is_blocked)
    }
}
