//! What is open in one square of the map.

use glam::{IVec2, IVec3};

use super::layout::Layout;
use super::parts::Parts;
use crate::flat::FlatMap;
use crate::reach::walker::{Gait, MAX_RADIUS};

/// A bit for each cell, set if it is open. Cells 1 to `size` are the page's own, and those around them
/// are copies of its neighbours'.
#[derive(Clone, Debug)]
pub(super) struct Page {
    /// The rows, which run along x, and the columns, which run along z.
    pub lines: [[u64; 64]; 2],
    /// The bits of its own cells in a row, and in a column.
    pub own: [u64; 2],
    pub size: IVec2,
    /// The place of cell (0, 0).
    pub corner: IVec2,
    pub key: IVec2,
    pub parts: Parts,
}

impl Page {
    /// A page in which nothing is open.
    pub fn new(layout: &Layout, key: IVec2) -> Self {
        let (size, corner) = (layout.size(key), layout.corner(key));
        let own = size.to_array().map(|side| (u64::MAX >> (64 - side)) << 1);
        Self { lines: [[0; 64]; 2], own, size, corner, key, parts: Parts::default() }
    }

    /// Reads the map. If that shows no change, the rest is kept.
    pub fn refresh(&mut self, map: &FlatMap, gait: Gait) {
        let (mut rows, mut blocked) = ([0; 64], [0; 64]);
        map.read(self.corner, 64, &mut rows, &mut blocked);
        if gait.covers(map.lattice(), IVec3::X) || gait.covers(map.lattice(), IVec3::Z) {
            blocked = too_near_walls(map, gait, self.corner);
        }
        rows.iter_mut().zip(blocked).for_each(|(row, blocked)| *row &= !blocked);
        if rows != self.lines[0] {
            self.lines = [rows, transposed(rows)];
            self.parts.clear();
        }
    }

    /// The 3 x 3 cells around one of its own, along x and then z.
    #[inline(always)]
    pub fn around(&self, x: u32, z: u32) -> usize {
        let row = |z: u32| self.lines[0][z as usize % 64] >> (x - 1) & 0b111;
        (row(z - 1) | row(z) << 3 | row(z + 1) << 6) as usize
    }
}

/// The cells in which a ball would cover a blocked voxel.
fn too_near_walls(map: &FlatMap, gait: Gait, corner: IVec2) -> [u64; 64] {
    let covers = |x: usize, z: usize| gait.covers(map.lattice(), IVec3::new(x as i32, 0, z as i32));
    let margin = (1..=MAX_RADIUS as usize).take_while(|&z| covers(0, z)).count();
    let mut walls = [0u128; 128];
    let walls = &mut walls[..64 + 2 * margin];
    for half in 0..2 {
        let (mut exists, mut blocked) = ([0; 128], [0; 128]);
        let start = corner + IVec2::new(64 * half - MAX_RADIUS, -(margin as i32));
        map.read(start, 64, &mut exists[..walls.len()], &mut blocked);
        walls
            .iter_mut()
            .zip(blocked)
            .for_each(|(row, word)| *row |= u128::from(word) << (64 * half));
    }
    // The ball is wider in each row that is nearer to its middle, so the walls only ever have to grow.
    let (mut near, mut width) = ([0; 64], 0);
    for away in (0..=margin).rev() {
        while width < MAX_RADIUS as usize && covers(width + 1, away) {
            walls.iter_mut().for_each(|row| *row |= *row << 1 | *row >> 1);
            width += 1;
        }
        for (z, row) in near.iter_mut().enumerate() {
            *row |= ((walls[z + margin - away] | walls[z + margin + away]) >> MAX_RADIUS) as u64;
        }
    }
    near
}

/// Swaps the two off-diagonal quarters of the square, then those of each quarter, and so on.
fn transposed(mut lines: [u64; 64]) -> [u64; 64] {
    #[inline(always)]
    fn swap<const HALF: usize>(lines: &mut [u64; 64]) {
        let low_halves = u64::MAX / ((1 << HALF) + 1);
        for square in lines.chunks_exact_mut(2 * HALF) {
            let (first, second) = square.split_at_mut(HALF);
            for (a, b) in first.iter_mut().zip(second) {
                let difference = (*a >> HALF ^ *b) & low_halves;
                (*a, *b) = (*a ^ difference << HALF, *b ^ difference);
            }
        }
    }
    for swap in [swap::<32>, swap::<16>, swap::<8>, swap::<4>, swap::<2>, swap::<1>] {
        swap(&mut lines);
    }
    lines
}
