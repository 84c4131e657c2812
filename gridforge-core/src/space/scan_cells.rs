//! Scan cells: the cubes of voxels by which a grid's occupants and coverage can be grouped.

use glam::IVec3;

use super::IndexBox;

/// Names a scan cell within its grid. Keys count cells along x, then y, then z, from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct CellKey(u64);

impl CellKey {
    /// The key as a number.
    pub const fn get(self) -> u64 {
        self.0
    }
}

/// No grid is longer than this, so a larger scan cell acts the same.
const MAX_CELL_SIZE: u32 = 1 << 21;
/// Makes the division by multiplication exact while `index * size < 2^43`.
const RECIPROCAL_BITS: u32 = 43;

/// The division of a grid's voxels into scan cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ScanCellLayout {
    reciprocal: u64,
    size: i32,
    cells: IVec3,
}

impl ScanCellLayout {
    pub(crate) fn new(size: u32, dimensions: IVec3) -> Self {
        let size = size.min(MAX_CELL_SIZE) as i32;
        let reciprocal = (1u64 << RECIPROCAL_BITS).div_ceil(size as u64);
        Self { reciprocal, size, cells: (dimensions + size - 1) / size }
    }

    /// A cell's side, in voxels.
    #[inline]
    pub fn size(&self) -> i32 {
        self.size
    }

    /// The cell that holds a voxel of the grid.
    #[inline]
    pub fn cell_of(&self, voxel: IVec3) -> IVec3 {
        voxel.map(|index| ((u64::from(index as u32) * self.reciprocal) >> RECIPROCAL_BITS) as i32)
    }

    /// The cells that hold these voxels.
    #[inline]
    pub fn cells_of(&self, voxels: IndexBox) -> IndexBox {
        IndexBox { min: self.cell_of(voxels.min), max: self.cell_of(voxels.max) }
    }

    /// The voxels of a cell. The last cells reach past the grid.
    pub fn voxels_of(&self, cell: IVec3) -> IndexBox {
        IndexBox { min: cell * self.size, max: (cell + 1) * self.size - 1 }
    }

    /// A cell's key.
    #[inline]
    pub fn key(&self, cell: IVec3) -> CellKey {
        let (width, height) = (self.cells.x as u64, self.cells.y as u64);
        CellKey(cell.x as u64 + width * (cell.y as u64 + height * cell.z as u64))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn multiplying_by_the_reciprocal_divides_exactly() {
        let last = MAX_CELL_SIZE as i32 - 1;
        for size in (1..200).chain([1023, 65_537, last, last + 1]) {
            let layout = ScanCellLayout::new(size as u32, IVec3::splat(last + 1));
            let top = last / size * size;
            for voxel in [IVec3::new(0, size - 1, size), IVec3::new((top - 1).max(0), top, last)] {
                assert_eq!(layout.cell_of(voxel), voxel / size);
            }
        }
    }
}
