use std::fmt;

use glam::{IVec3, Vec3};

use super::GridIndexing;
use crate::{
    Aabb, CellKey, Grid, ObstacleMask, ObstacleToken, VoxelIndex, VoxelPlace, WorldVoxelIndex,
};

/// A view of one voxel that exists: where it is and what blocks it.
///
/// ```
/// # use gridforge_core::*;
/// let mut world = GridWorld::new();
/// world.add_grid(GridConfiguration::new([0.0; 3], [4.0; 3]))?;
/// let voxel = world.voxel(world.locate([1.2, 0.0, 3.9]).unwrap()).unwrap();
/// assert_eq!(voxel.center(), Vec3::new(1.5, 0.5, 3.5));
/// assert_eq!(voxel.corners().len(), 8);
/// # Ok::<(), GridError>(())
/// ```
#[derive(Clone, Copy)]
pub struct Voxel<'w> {
    grid: &'w Grid,
    index: IVec3,
}

impl<'w> Voxel<'w> {
    #[inline]
    pub(crate) fn new(grid: &'w Grid, index: IVec3) -> Self {
        Self { grid, index }
    }

    /// The voxel's handle.
    #[inline]
    pub fn world_index(&self) -> WorldVoxelIndex {
        self.grid.handle(self.index)
    }

    /// Its coordinates in its grid.
    #[inline]
    pub fn index(&self) -> VoxelIndex {
        self.index.into()
    }

    /// Its place on the world's lattice, unless it is a hex.
    #[inline]
    pub fn place(&self) -> Option<VoxelPlace> {
        let geometry = self.grid.geometry();
        let place = VoxelPlace::from(geometry.first() + self.index);
        (!geometry.is_hex()).then(|| place.with_voxel_size(geometry.voxel_size()))
    }

    /// The grid it belongs to.
    #[inline]
    pub fn grid(&self) -> &'w Grid {
        self.grid
    }

    /// Its middle, in world units: half a layer above its floor.
    #[inline]
    pub fn center(&self) -> Vec3 {
        self.grid.geometry().center(self.index)
    }

    /// The box around it. A box voxel holds its minimum faces but not its maximum ones.
    pub fn bounds(&self) -> Aabb {
        self.grid.geometry().voxel_bounds(self.index)
    }

    /// Its 8 or 12 corners, for drawing: those of the floor in order round it, then the ones above
    /// them in the same order.
    pub fn corners(&self) -> impl ExactSizeIterator<Item = Vec3> + use<> {
        let outline = self.grid.geometry().prism(self.index).outline();
        let bounds = self.bounds();
        (0..2 * outline.len()).map(move |corner| {
            let flat = outline[corner % outline.len()].as_vec2();
            let y = if corner < outline.len() { bounds.min.y } else { bounds.max.y };
            Vec3::new(flat.x, y, flat.y)
        })
    }

    /// The scan cell it lies in.
    pub fn scan_cell_key(&self) -> CellKey {
        let cells = self.grid.cell_layout();
        cells.key(cells.cell_of(self.index))
    }

    /// Whether it holds any obstacle.
    #[inline]
    pub fn is_blocked(&self) -> bool {
        self.blocks(ObstacleMask::ALL)
    }

    /// Whether it holds an obstacle whose mask shares a bit with `mask`.
    #[inline]
    pub fn blocks(&self, mask: ObstacleMask) -> bool {
        self.grid.blocks(self.index, mask)
    }

    /// How many obstacles it holds, those of blockers included.
    pub fn obstacle_count(&self) -> usize {
        self.obstacles().count()
    }

    /// The tokens of its obstacles, in ascending order.
    pub fn obstacles(&self) -> impl Iterator<Item = ObstacleToken> + use<'w> {
        self.grid.obstacles.tokens(self.index)
    }
}

impl fmt::Debug for Voxel<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Voxel").field(&self.world_index()).finish()
    }
}
