//! Directions, and neighbour pruning: which steps to try from a cell, given the one that led there.
//!
//! Across open ground many routes are equally short. It is enough to try those that take their diagonal
//! steps first, or without diagonals those along z. A route then turns only where it has just passed the
//! corner of something closed.

use glam::IVec3;

use crate::bit_rows::ones;

/// The first four are straight, and `nth ^ 1` is the opposite of each of those.
pub(in crate::reach) const LEVEL_STEPS: [IVec3; 9] = {
    const fn step(x: i32, z: i32) -> IVec3 {
        IVec3::new(x, 0, z)
    }
    [
        step(1, 0),
        step(-1, 0),
        step(0, 1),
        step(0, -1),
        step(1, 1),
        step(-1, 1),
        step(1, -1),
        step(-1, -1),
        step(0, 0),
    ]
};

/// The number of one of the [`LEVEL_STEPS`], plus 9 if it also goes up, or 18 if down. A set of directions
/// is a word with a bit for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::reach) struct Direction(u32);

impl Direction {
    pub const X: Self = Self(0);
    pub const Z: Self = Self(2);
    pub const XZ: Self = Self(4);
    /// Where no step led to a cell, every step from it is worth taking.
    pub const NONE: Self = Self(8);
    pub const UP: Self = Self::NONE.with_rise(1);
    pub const DOWN: Self = Self::NONE.with_rise(-1);
    pub const OTHER_LATTICE: Self = Self(27);

    /// The set of those that are level.
    pub const LEVEL: u32 = 0xff;
    /// The set of those to the 26 cells around.
    pub const AROUND: u32 = ((1 << 27) - 1) & !Self::NONE.bit();

    #[inline]
    pub const fn new(number: u32) -> Self {
        Self(number)
    }

    #[inline]
    pub const fn number(self) -> usize {
        self.0 as usize
    }

    #[inline]
    pub fn each(set: u32) -> impl Iterator<Item = Self> {
        ones(set.into()).map(Self)
    }

    /// The set of it alone.
    #[inline]
    pub const fn bit(self) -> u32 {
        1 << self.0
    }

    /// A level direction that also goes up (1) or down (-1).
    #[inline]
    pub const fn with_rise(self, rise: i32) -> Self {
        Self(
            self.0
                + if rise > 0 {
                    9
                } else if rise < 0 {
                    18
                } else {
                    0
                },
        )
    }

    #[inline]
    pub const fn step(self) -> IVec3 {
        const STEPS: [IVec3; 32] = {
            let mut steps = [IVec3::ZERO; 32];
            let mut nth = 0;
            while nth < 27 {
                steps[nth] = LEVEL_STEPS[nth % 9];
                steps[nth].y = [0, 1, -1][nth / 9];
                nth += 1;
            }
            steps
        };
        STEPS[self.number() % 32]
    }

    /// The set of the level directions to some of the 3 x 3 cells around one.
    #[inline]
    pub fn set_toward(around: usize) -> u32 {
        static SETS: [u8; 512] = {
            let mut sets = [0; 512];
            let mut at = 0;
            while at < 512 * 8 {
                let IVec3 { x, z, .. } = LEVEL_STEPS[at % 8];
                sets[at / 8] |= (is_open(at / 8, x, z) as u8) << (at % 8);
                at += 1;
            }
            sets
        };
        SETS[around % 512].into()
    }

    /// 0 if it is level, 1 if it goes up, and 2 if down.
    #[inline]
    pub const fn layer(self) -> usize {
        self.number() / 9 % 3
    }

    /// A set of level directions, and perhaps none, that also go up (1) or down (-1).
    #[inline]
    pub const fn set_with_rise(set: u32, rise: i32) -> u32 {
        set << Self(0).with_rise(rise).0
    }
}

/// The directions worth taking among boxes in the air, given the open cells of the 3 x 3 in its own layer, in
/// that above and in that below.
#[inline]
pub(super) fn flight_moves(arrival: Direction, [own, above, below]: [usize; 3]) -> u32 {
    /// For each arrival and step, the cells that make the step needless if all are open.
    static DETOURS: [[u32; 28]; 28] = {
        let mut table = [[u32::MAX; 28]; 28];
        let mut at = 0;
        while at < 27 * 27 {
            let last = Direction(at / 27).step();
            let start = IVec3::ZERO.wrapping_sub(last);
            let end = Direction(at % 27).step();
            let whole = last.wrapping_add(end);
            let first = IVec3::new(whole.x.signum(), whole.y.signum(), whole.z.signum());
            let turn = start.wrapping_add(first);
            if (turn.x != 0 || turn.y != 0 || turn.z != 0) && at / 27 != Direction::NONE.0 {
                table[at as usize / 27][at as usize % 27] =
                    cells_between(start, turn) | cells_between(turn, end);
            }
            at += 1;
        }
        table
    };
    static PASSED: [u32; 28] = {
        let mut table = [u32::MAX; 28];
        let mut nth = 0;
        while nth < 27 {
            table[nth as usize] = cells_between(IVec3::ZERO, Direction(nth).step());
            nth += 1;
        }
        table
    };

    // The cell in the middle may be a closed start.
    let closed = !(own | 1 << 4 | above << 9 | below << 18) as u32;
    let detours = &DETOURS[arrival.number().min(27)];
    let bit =
        |nth: usize| u32::from((PASSED[nth] & closed == 0) & (detours[nth] & closed != 0)) << nth;
    (0..28).map(bit).fold(0, |set, bit| set | bit) & Direction::AROUND
}

/// The cells of the 3 x 3 x 3 that a step between two of them passes.
const fn cells_between(a: IVec3, b: IVec3) -> u32 {
    let mut cells = 0;
    let mut corner = 0;
    while corner < 8 {
        let x = if corner & 1 == 0 { a.x } else { b.x };
        let y = if corner & 2 == 0 { a.y } else { b.y };
        let z = if corner & 4 == 0 { a.z } else { b.z };
        cells |= Direction::set_with_rise(1 << (4 + x + 3 * z), y);
        corner += 1;
    }
    cells
}

/// The level directions worth taking: by the level one of arrival, and by which of the 3 x 3 cells around
/// are open.
#[derive(Debug)]
pub(super) struct Moves([[u8; 512]; 9]);

#[derive(Clone, Copy)]
enum Neighbors {
    Four,
    Eight,
    Six,
    /// Hexes with edges that may be too narrow, so that a detour can be the only way.
    SixInAnyOrder,
}

impl Moves {
    #[inline]
    pub fn get(is_hex: bool, has_diagonals: bool) -> &'static Self {
        static TABLES: [Moves; 3] =
            [Moves::new(Neighbors::Four), Moves::new(Neighbors::Eight), Moves::new(Neighbors::Six)];
        &TABLES[if is_hex { 2 } else { has_diagonals.into() }]
    }

    pub fn for_narrow_edges() -> &'static Self {
        static TABLE: Moves = Moves::new(Neighbors::SixInAnyOrder);
        &TABLE
    }

    /// An arrival that is not level rules nothing out.
    #[inline]
    pub fn after(&self, arrival: Direction, around: usize) -> u32 {
        self.0[arrival.number().min(8)][around % 512].into()
    }

    #[inline]
    pub fn all(&self, around: usize) -> u32 {
        self.after(Direction::NONE, around)
    }

    /// The directions that go up or down, given the open cells around in its own layer, above and below. A step
    /// cuts no corner, so it must be one in both layers.
    #[inline]
    pub fn rising(&self, [own, above, below]: [usize; 3], has_diagonals: bool) -> u32 {
        let toward = |there: usize, rise| {
            let aslant = if has_diagonals { self.all(own) & self.all(there) } else { 0 };
            Direction::set_with_rise(aslant | Direction::NONE.bit(), rise) * (there as u32 >> 4 & 1)
        };
        toward(above, 1) | toward(below, -1)
    }

    const fn new(neighbors: Neighbors) -> Self {
        let mut table = [[0; 512]; 9];
        let mut at = 0;
        while at < 9 * 512 * 8 {
            let arrival = at % 9;
            let around = at / 9 % 512;
            let direction = at / (9 * 512);
            let step = LEVEL_STEPS[direction];
            let is_start = arrival == Direction::NONE.number();
            if neighbors.has_step(step, around)
                && (is_start || neighbors.follows(LEVEL_STEPS[arrival], step, around))
            {
                table[arrival][around] |= 1 << direction;
            }
            at += 1;
        }
        Self(table)
    }
}

impl Neighbors {
    const fn has_step(self, IVec3 { x, z, .. }: IVec3, around: usize) -> bool {
        is_open(around, x, z)
            && match self {
                Self::Four => x * z == 0,
                Self::Eight => is_open(around, x, 0) && is_open(around, 0, z),
                Self::Six | Self::SixInAnyOrder => x != z,
            }
    }

    const fn follows(self, last: IVec3, IVec3 { x, z, .. }: IVec3, around: usize) -> bool {
        if let Self::SixInAnyOrder = self {
            return true;
        }
        if let Self::Six = self {
            // A turn of over 60 degrees leads to a neighbour of the last hex.
            return last.x * (2 * x + z) + last.z * (x + 2 * z) > 0;
        }
        if x * last.x < 0 || z * last.z < 0 {
            return false;
        }
        // The part of the step that is across the last one.
        let side_x = if last.x == 0 { x } else { 0 };
        let side_z = if last.z == 0 { z } else { 0 };
        let is_ahead = side_x == 0 && side_z == 0 || matches!(self, Self::Four) && last.z != 0;
        is_ahead || !is_open(around, side_x - last.x, side_z - last.z)
    }
}

/// The cell in the middle may be a closed start.
const fn is_open(around: usize, x: i32, z: i32) -> bool {
    (around | 1 << 4) >> (4 + x + 3 * z) & 1 != 0
}
