//! The steps worth taking from a voxel, given the one that led there.
//!
//! Across open ground many routes are equally short. It is enough to try those that take their diagonal
//! steps first, or without diagonals those along z. A route then turns only where it has just passed the
//! corner of something closed.

use glam::IVec2;

/// By *direction*. The first four are straight, and `direction ^ 1` is the opposite of each.
pub(super) const STEPS: [IVec2; 8] = {
    const fn step(x: i32, z: i32) -> IVec2 {
        IVec2::new(x, z)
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
    ]
};

/// In place of a direction where no step led to the voxel, so that every step is worth taking.
pub(super) const START: u8 = 8;

/// A bit for each direction: by the direction of arrival, and by which of the 3 x 3 voxels around are open.
pub(super) type Moves = [[u8; 512]; 9];

pub(super) fn moves(has_diagonals: bool) -> &'static Moves {
    static TABLES: [Moves; 2] = [table(false), table(true)];
    &TABLES[has_diagonals as usize]
}

const fn table(has_diagonals: bool) -> Moves {
    let (mut table, mut at) = ([[0; 512]; 9], 0);
    while at < 9 * 512 * if has_diagonals { 8 } else { 4 } {
        let (arrival, around, direction) = (at % 9, at / 9 % 512, at / (9 * 512));
        let IVec2 { x, y: z } = STEPS[direction];
        let is_step = is_open(around, x, z) && is_open(around, x, 0) && is_open(around, 0, z);
        if is_step
            && (arrival == START as usize || follows(STEPS[arrival], x, z, around, has_diagonals))
        {
            table[arrival][around] |= 1 << direction;
        }
        at += 1;
    }
    table
}

/// The voxel in the middle may be a blocked start.
const fn is_open(around: usize, x: i32, z: i32) -> bool {
    (around | 1 << 4) >> (4 + x + 3 * z) & 1 != 0
}

const fn follows(last: IVec2, x: i32, z: i32, around: usize, has_diagonals: bool) -> bool {
    if x * last.x < 0 || z * last.y < 0 {
        return false;
    }
    // The part of the step that is across the last one.
    let (side_x, side_z) = (if last.x == 0 { x } else { 0 }, if last.y == 0 { z } else { 0 });
    let is_ahead = side_x == 0 && side_z == 0 || !has_diagonals && last.y != 0;
    is_ahead || !is_open(around, side_x - last.x, side_z - last.y)
}
