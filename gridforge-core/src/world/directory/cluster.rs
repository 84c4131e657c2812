//! Chunks that lie close together, in an array indexed by position.

use std::slice;

use glam::{IVec3, Vec3A};

use crate::Grid;
use crate::grid::{GridIdParts, GridIndexing};
use crate::space::{AabbMath, IndexBox, Rows, WideBox, nearest};

/// The most chunks along each axis. It bounds what an array that is mostly holes can waste.
const SPAN: IVec3 = IVec3::new(64, 2, 64);
/// An entry of the array that has no grid.
const HOLE: u32 = u32::MAX;

/// A look-up pads its box by this many rounding errors, because it extrapolates every chunk's faces
/// from those of one. Too much padding only yields an extra candidate.
const PADDING_IN_ERRORS: f32 = 8.0;

/// And by this part of a chunk, for the rounding of the look-up's own multiplication and addition.
const PADDING_IN_CHUNKS: f32 = 1.0 / 1024.0;

/// What the grids of one cluster have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum ClusterKey {
    Boxes {
        voxel_size: [u32; 3],
        dimensions: IVec3,
        /// How many voxels their corners are past a multiple of `dimensions`.
        offset: IVec3,
        /// Counted in [`SPAN`]s.
        region: IVec3,
    },
    /// Hex grids tile at a slant, so each stays alone.
    Hexes { slot: usize },
}

impl ClusterKey {
    pub fn of(grid: &Grid) -> Self {
        let geometry = grid.geometry();
        if geometry.hex().is_some() {
            return Self::Hexes { slot: grid.id.slot() };
        }
        Self::Boxes {
            voxel_size: geometry.voxel_size().to_array().map(f32::to_bits),
            dimensions: geometry.dimensions(),
            offset: geometry.first().rem_euclid(geometry.dimensions()),
            // Shifted, so that a small world around the origin has one cluster.
            region: (chunk_of(grid) + SPAN / 2).div_euclid(SPAN),
        }
    }
}

/// A grid's position, counted in grids of its size.
fn chunk_of(grid: &Grid) -> IVec3 {
    grid.geometry().first().div_euclid(grid.geometry().dimensions())
}

#[derive(Debug, Default)]
pub(super) struct Cluster {
    /// `position * scale + bias` rounds to an index into the array. The bias is `low` for the
    /// minimum of a box and `high` for its maximum, so that errors only make the range larger.
    scale: Vec3A,
    low: Vec3A,
    high: Vec3A,
    last: Vec3A,
    /// The chunk at the start of the array, and how many it has along each axis.
    first: IVec3,
    size: IVec3,
    /// Grid slots: along x, then y, then z.
    slots: Vec<u32>,
}

crate::impl_reusing_clone!(Cluster { scale, low, high, last, first, size, slots });

impl Cluster {
    pub fn insert(&mut self, grid: &Grid) {
        let chunk = chunk_of(grid);
        if !self.chunks().contains(chunk) {
            self.grow_to(grid);
        }
        let at = self.offset(chunk - self.first);
        self.slots[at] = grid.id.slot() as u32;
    }

    pub fn remove(&mut self, grid: &Grid) {
        let at = self.offset(chunk_of(grid) - self.first);
        self.slots[at] = HOLE;
    }

    fn grow_to(&mut self, grid: &Grid) {
        let chunk = chunk_of(grid);
        let old = self.chunks();
        let old_slots = std::mem::take(&mut self.slots);
        let IndexBox { min, max } =
            if old_slots.is_empty() { IndexBox { min: chunk, max: chunk } } else { old };
        self.first = min.min(chunk);
        self.size = max.max(chunk) + 1 - self.first;
        self.slots.resize(self.size.element_product() as usize, HOLE);
        for (slot, chunk) in old_slots.into_iter().zip(old.points()) {
            let at = self.offset(chunk - self.first);
            self.slots[at] = slot;
        }

        let geometry = grid.geometry();
        let side = geometry.voxel_size() * geometry.dimensions().as_vec3();
        let corner = grid.bounds().min - (chunk - self.first).as_vec3() * side;
        let error = PADDING_IN_ERRORS
            * geometry.rounding_error(grid.bounds().magnitude() + side * self.size.as_vec3());
        // Subtracting a half turns rounding to the nearest into rounding down.
        let bias = |sign: f32| (sign * error - corner) / side + (sign * PADDING_IN_CHUNKS - 0.5);
        self.low = bias(-1.0).into();
        self.high = bias(1.0).into();
        self.scale = side.recip().into();
        self.last = (self.size - 1).as_vec3a();
    }

    fn chunks(&self) -> IndexBox {
        IndexBox { min: self.first, max: self.first + self.size - 1 }
    }

    #[inline]
    fn offset(&self, index: IVec3) -> usize {
        (index.x + self.size.x * (index.y + self.size.y * index.z)) as usize
    }

    /// The slots of all its grids.
    pub fn slots(&self) -> impl Iterator<Item = usize> {
        self.slots.iter().filter(|&&slot| slot != HOLE).map(|&slot| slot as usize)
    }

    /// The slot of the grid at `point`. On a seam it is the upper one, and outside, the closest.
    #[inline]
    pub fn slot_at(&self, point: Vec3A) -> Option<usize> {
        let slot = self.slots[self.offset(self.index(point, self.high))];
        (slot != HOLE).then_some(slot as usize)
    }

    #[inline]
    fn index(&self, point: Vec3A, rounding: Vec3A) -> IVec3 {
        // Not `max`, which on some platforms keeps a NaN.
        let index = point * self.scale + rounding;
        nearest(Vec3A::select(index.cmpgt(Vec3A::ZERO), index, Vec3A::ZERO).min(self.last))
    }

    /// The slots of its grids that touch `area`, and perhaps of some beside those.
    #[inline]
    pub fn slots_near(&self, area: &WideBox) -> Slots<'_> {
        let min = self.index(area.min, self.low);
        let part = IndexBox { min, max: self.index(area.max, self.high).max(min) };
        Slots { slots: &self.slots, rows: Rows::new(0, self.size, part), row: [].iter() }
    }
}

/// The grid slots in a box of a cluster's array.
#[derive(Clone, Debug, Default)]
pub(super) struct Slots<'w> {
    slots: &'w [u32],
    rows: Rows,
    row: slice::Iter<'w, u32>,
}

impl Iterator for Slots<'_> {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        loop {
            if let Some(&slot) = self.row.find(|&&slot| slot != HOLE) {
                return Some(slot as usize);
            }
            let row = self.rows.next()?;
            self.row = self.slots[row.start as usize..row.end as usize].iter();
        }
    }
}
