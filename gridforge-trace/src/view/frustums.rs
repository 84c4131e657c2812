//! The voxels whose centres an eye sees, on any one lattice.
//!
//! The directions from the eye are divided into thin frustums. In each, light is flooded outward a slice at
//! a time, through the open voxels that the frustum touches. The flood ends at any wall or floor, however thin,
//! and the frustum with it. The blocked voxels that it comes up against are the only ones that can hide a
//! centre in the frustum, so each centre is tested against those few, exactly and in integers.
//!
//! A frustum that has grown [`WIDTH`] voxels wide is split in four. Those start from the eye again, which
//! at most doubles the work, and lets each forget what it does not touch.

use glam::{IVec2, IVec3};
use gridforge_core::internal::{GridIndexing, IndexBox, MapReader};
use gridforge_core::{GridWorld, ObstacleMask, Voxel};

use super::range::Range;
use crate::bit_rows::ones;
use crate::metric::place_of;

/// With the voxels that it only grazes, a slice then fits in a word of 8 x 8 bits.
const WIDTH: i64 = 4;
const FIRST_COLUMN: u64 = 0x0101_0101_0101_0101;
const LAST_COLUMN: u64 = FIRST_COLUMN << 7;

/// The six neighbours of a hex, in order round it.
const HEX_SIDES: [[i32; 3]; 6] =
    [[1, 0, 0], [0, 0, 1], [-1, 0, 1], [-1, 0, 0], [0, 0, -1], [1, 0, -1]];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    /// Toward a face of a box, on this axis.
    Box(usize),
    /// Between two neighbouring sides of a hex.
    HexSextant,
    /// Toward the top or the bottom of a hex.
    HexCap,
}

/// A part of all directions in which the voxels lie in slices: those at `x` and `y` across it, and at a
/// `depth` that is no less than either.
#[derive(Clone, Copy, Debug)]
struct Sector {
    kind: Kind,
    /// The offsets for one more in x, in y and in depth.
    axes: [IVec3; 3],
}

impl Sector {
    fn all(is_hex: bool) -> impl Iterator<Item = Self> {
        let boxes = (0..6).map(|nth| {
            let axis = |turns: usize| IVec3::AXES[(nth + turns) % 3];
            let sign = if nth < 3 { 1 } else { -1 };
            Self { kind: Kind::Box(nth % 3), axes: [axis(1), axis(2), axis(0) * sign] }
        });
        let sextants = (0..6).map(|nth| {
            let [side, next] = [nth, (nth + 1) % 6].map(|it| IVec3::from(HEX_SIDES[it]));
            Self { kind: Kind::HexSextant, axes: [next - side, IVec3::Y, side] }
        });
        let caps = [IVec3::Y, IVec3::NEG_Y]
            .map(|up| Self { kind: Kind::HexCap, axes: [IVec3::X, IVec3::Z, up] });
        boxes.filter(move |_| !is_hex).chain(sextants.chain(caps).filter(move |_| is_hex))
    }

    #[inline]
    fn offset(&self, at: IVec2, depth: i32) -> IVec3 {
        self.axes[0] * at.x + self.axes[1] * at.y + self.axes[2] * depth
    }

    /// Sectors overlap at their borders, where only one of them has each voxel.
    #[inline]
    fn has(&self, at: IVec2, depth: i32) -> bool {
        match self.kind {
            Kind::Box(axis) => self.offset(at, depth).abs().max_position() == axis,
            Kind::HexSextant => at.x < depth,
            Kind::HexCap => at.abs().max_element().max((at.x + at.y).abs()) < depth,
        }
    }

    /// In sixths of a voxel, for x and y: how far from its centre a voxel reaches across the slice, and how far
    /// along the depth where that adds to it.
    fn extents(&self) -> [[i64; 2]; 2] {
        match self.kind {
            Kind::Box(_) => [[3, 3], [3, 3]],
            Kind::HexSextant => [[4, 0], [3, 4]],
            Kind::HexCap => [[4, 3], [4, 3]],
        }
    }

    /// The voxels of a slice that share a face with some of it.
    #[inline]
    fn beside(&self, cells: u64) -> u64 {
        let [right, left] = [cells << 1 & !FIRST_COLUMN, cells >> 1 & !LAST_COLUMN];
        let aslant = if self.kind == Kind::HexCap { right >> 8 | left << 8 } else { 0 };
        right | left | cells << 8 | cells >> 8 | aslant
    }

    /// Those of the next slice that do, where that starts `shift` further across.
    #[inline]
    fn beyond(&self, cells: u64, shift: IVec2) -> u64 {
        let shifted = |by: IVec2| {
            let columns = FIRST_COLUMN * (0xff >> by.x.max(0) & 0xff << (-by.x).max(0));
            let bits = by.x + 8 * by.y;
            (if bits < 0 { cells << -bits } else { cells >> bits }) & columns
        };
        shifted(shift) | if self.kind == Kind::HexSextant { shifted(shift - IVec2::X) } else { 0 }
    }
}

/// The directions of a sector whose x and y, over their depth, are from `first / parts` to `(first + 1) / parts`.
#[derive(Clone, Copy, Debug)]
struct Frustum {
    sector: Sector,
    first: [i64; 2],
    /// A power of two.
    parts: i64,
}

impl Frustum {
    /// The lowest and the highest x and y in a slice, given each in sixths of a part.
    #[inline]
    fn span(&self, ends: impl Fn(usize) -> [i64; 2]) -> [IVec2; 2] {
        let floor = |sixths: i64| (sixths >> self.parts.trailing_zeros()).div_euclid(6) as i32;
        let [x, y] = [ends(0), ends(1)];
        [IVec2::new(-floor(-x[0]), -floor(-y[0])), IVec2::new(floor(x[1]), floor(y[1]))]
    }

    /// The voxels of a slice that it may touch.
    #[inline]
    fn touched(&self, depth: i64) -> [IVec2; 2] {
        self.span(|axis| {
            let first = self.first[axis];
            let [across, along] = self.sector.extents()[axis];
            let margin = across * self.parts + along * first.abs().max((first + 1).abs());
            [6 * first * depth - margin, 6 * (first + 1) * depth + margin]
        })
    }

    /// Those whose centres it holds. A centre between two frustums belongs to the higher.
    #[inline]
    fn centers(&self, depth: i64) -> [IVec2; 2] {
        self.span(|axis| {
            let next = self.first[axis] + 1;
            [6 * (next - 1) * depth, 6 * next * depth - i64::from(next != self.parts)]
        })
    }

    /// Whether its centres have left a box of offsets by some depth. They only go further out.
    fn has_left(&self, offsets: IndexBox, depth: i64) -> bool {
        let [min, max] = self.centers(depth);
        (0..2).filter(|&axis| axis == 1 || self.sector.kind != Kind::HexSextant).any(|axis| {
            let along = |offset: IVec3| offset.dot(self.sector.axes[axis]);
            min[axis] > along(offsets.max) || max[axis] < along(offsets.min)
        })
    }

    fn quarters(self) -> [Self; 4] {
        let [x, y] = self.first.map(|first| first * 2);
        [[x, y], [x + 1, y], [x, y + 1], [x + 1, y + 1]].map(|first| Self {
            first,
            parts: self.parts * 2,
            ..self
        })
    }
}

/// A voxel is the points within a half, or for hexes one, of its centre on each of these coordinates. So they
/// are scaled to make that 1.
#[inline]
fn slab_coordinates(IVec3 { x, y, z }: IVec3, is_hex: bool) -> [i64; 4] {
    let all = if is_hex { [2 * x + z, x + 2 * z, x - z, 2 * y] } else { [2 * x, 2 * y, 2 * z, 0] };
    all.map(i64::from)
}

/// Whether the line from the eye to one centre touches the voxel at another.
#[inline]
fn hides(wall: [i64; 4], target: [i64; 4]) -> bool {
    // The shares of the line at which it has entered all slabs, and at which it first leaves one, as fractions.
    let mut entry = [0, 1];
    let mut exit = [1, 1];
    for (wall, target) in wall.into_iter().zip(target) {
        let center = if target < 0 { -wall } else { wall };
        let length = target.abs();
        if length == 0 && center.abs() > 1 {
            return false;
        }
        if length > 0 && (center - 1) * entry[1] > entry[0] * length {
            entry = [center - 1, length];
        }
        if length > 0 && (center + 1) * exit[1] < exit[0] * length {
            exit = [center + 1, length];
        }
    }
    entry[0] * exit[1] <= exit[0] * entry[1]
}

pub(super) struct Frustums<'w> {
    reader: MapReader<'w>,
    mask: ObstacleMask,
    eye: IVec3,
    range: Range<'w>,
    /// Those that have yet to be flooded.
    pending: Vec<Frustum>,
    /// What the last one has come up against, and what it has seen.
    walls: Vec<[i64; 4]>,
    seen: Vec<Voxel<'w>>,
}

impl<'w> Frustums<'w> {
    pub fn new(world: &'w GridWorld, mask: ObstacleMask, eye: Voxel<'w>, range: Range<'w>) -> Self {
        let quadrants = Sector::all(range.lattice.hex().is_some()).flat_map(|sector| {
            let quadrants = [[0, 0], [0, -1], [-1, 0], [-1, -1]].map(|first| Frustum {
                sector,
                first,
                parts: 1,
            });
            quadrants.into_iter().take(if sector.kind == Kind::HexSextant { 2 } else { 4 })
        });
        let reader = MapReader::new(world, eye.grid());
        Self {
            reader,
            mask,
            eye: place_of(&eye),
            range,
            pending: quadrants.collect(),
            walls: Vec::new(),
            seen: vec![eye],
        }
    }

    fn flood(&mut self, frustum: Frustum) {
        let sector = frustum.sector;
        let is_hex = self.range.lattice.hex().is_some();
        let last_depth = WIDTH * frustum.parts;
        let first_depth = if frustum.parts == 1 { 1 } else { last_depth / 2 + 1 };
        if frustum.has_left(self.range.offsets, first_depth) {
            return;
        }
        self.walls.clear();
        let mut lit = 0;
        let mut last_corner = IVec2::ZERO;
        for depth in 0..=last_depth as i32 {
            let [corner, far] = frustum.touched(depth.into());
            let bit_of = |at: IVec2| 1u64 << (at - corner).dot(IVec2::new(1, 8));
            let cell_at = |bit: u32| corner + IVec2::new(bit as i32 % 8, bit as i32 / 8);
            let size = far - corner + 1;
            let mut unread =
                (FIRST_COLUMN * (0xff >> (8 - size.x))) & (u64::MAX >> (64 - 8 * size.y));
            let mut next = if depth == 0 {
                bit_of(IVec2::ZERO)
            } else {
                sector.beyond(lit, corner - last_corner)
            };
            let mut blocked = 0;
            lit = 0;
            while next & unread != 0 {
                for bit in ones(next & unread) {
                    let offset = sector.offset(cell_at(bit), depth);
                    if !self.range.holds(offset) {
                        continue;
                    }
                    if offset != IVec3::ZERO && self.is_blocked(offset) {
                        blocked |= 1 << bit;
                        self.walls.push(slab_coordinates(offset, is_hex));
                    } else {
                        lit |= 1 << bit;
                    }
                }
                unread &= !next;
                next = sector.beside(lit);
            }
            if i64::from(depth) >= first_depth {
                let [min, max] = frustum.centers(depth.into());
                for at in
                    (min.y..=max.y).flat_map(|y| (min.x..=max.x).map(move |x| IVec2::new(x, y)))
                {
                    if (lit | blocked) & bit_of(at) != 0 && sector.has(at, depth) {
                        self.look_at(sector.offset(at, depth), is_hex);
                    }
                }
            }
            if lit == 0 {
                return;
            }
            last_corner = corner;
        }
        self.pending.extend(frustum.quarters());
    }

    #[inline]
    fn is_blocked(&mut self, offset: IVec3) -> bool {
        self.reader
            .grid_at(self.eye + offset)
            .is_some_and(|(grid, index)| grid.blocks(index, self.mask))
    }

    #[inline]
    fn look_at(&mut self, offset: IVec3, is_hex: bool) {
        let target = slab_coordinates(offset, is_hex);
        if !self.walls.iter().rev().any(|&wall| wall != target && hides(wall, target)) {
            let found = self.reader.grid_at(self.eye + offset);
            self.seen.extend(found.and_then(|(grid, index)| grid.voxel(index.into())));
        }
    }
}

impl<'w> Iterator for Frustums<'w> {
    type Item = Voxel<'w>;

    fn next(&mut self) -> Option<Voxel<'w>> {
        while self.seen.is_empty() {
            let frustum = self.pending.pop()?;
            self.flood(frustum);
        }
        self.seen.pop()
    }
}
