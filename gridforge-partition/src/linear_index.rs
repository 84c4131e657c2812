use gridforge_core::{Grid, GridId, VoxelIndex, WorldVoxelIndex};

/// Converts between the voxels of a grid and their linear indices, or *numbers*: x fastest, then y,
/// then z.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Numbering {
    pub(crate) grid: GridId,
    dimensions: [u32; 3],
}

impl Numbering {
    /// The numbering of `grid`.
    pub fn of(grid: &Grid) -> Self {
        Self { grid: grid.id(), dimensions: grid.dimensions() }
    }

    /// How many numbers there are, gaps of a sparse grid included.
    pub fn count(&self) -> u64 {
        self.dimensions.map(u64::from).into_iter().product()
    }

    /// The number of a voxel, if it is within this grid.
    #[inline]
    pub fn number(&self, voxel: WorldVoxelIndex) -> Option<u64> {
        let [width, height, depth] = self.dimensions;
        let VoxelIndex { x, y, z } = voxel.index();
        let (x, y, z) = (x.cast_unsigned(), y.cast_unsigned(), z.cast_unsigned());
        (voxel.grid() == self.grid && x < width && y < height && z < depth).then(|| {
            u64::from(x) + u64::from(width) * (u64::from(y) + u64::from(height) * u64::from(z))
        })
    }

    /// The voxel with a number that is below the [count](Self::count).
    #[inline]
    pub fn voxel(&self, number: u64) -> WorldVoxelIndex {
        let [width, height, _] = self.dimensions.map(u64::from);
        let index = [number % width, number / width % height, number / width / height];
        WorldVoxelIndex::new(self.grid, index.map(|v| v as i32).into())
    }

    /// The rows along x in order, each as its indices.
    #[inline]
    pub(crate) fn rows(self) -> impl Iterator<Item = impl Iterator<Item = VoxelIndex>> {
        let [width, height, depth] = self.dimensions.map(u32::cast_signed);
        (0..depth).flat_map(move |z| {
            (0..height).map(move |y| (0..width).map(move |x| VoxelIndex::new(x, y, z)))
        })
    }
}
