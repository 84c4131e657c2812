//! Adding the walls that show beside what an eye sees, so that a room has all of its own.

use glam::IVec3;
use gridforge_core::internal::{GridIndexing, GridWrapping, IndexBox, is_clear_around};
use gridforge_core::{GridWorld, ObstacleMask, Voxel, WorldVoxelIndex};
use hashbrown::HashSet;

use crate::metric::squared_distance;

/// The voxels of `centers`, and the blocked ones in range that touch an open one of those which is nearer.
pub(super) struct WithWalls<'w, I> {
    world: &'w GridWorld,
    mask: ObstacleMask,
    eye: Voxel<'w>,
    squared_radius: f64,
    centers: I,
    /// The walls that have been found, and those of them that have yet to be given.
    known: HashSet<WorldVoxelIndex>,
    due: Vec<WorldVoxelIndex>,
}

impl<'w, I> WithWalls<'w, I> {
    pub fn new(
        world: &'w GridWorld,
        mask: ObstacleMask,
        eye: Voxel<'w>,
        squared_radius: f64,
        centers: I,
    ) -> Self {
        Self { world, mask, eye, squared_radius, centers, known: HashSet::new(), due: Vec::new() }
    }

    /// A quick test that spares most voxels a look at each neighbour.
    #[inline]
    fn has_no_wall_around(&self, voxel: &Voxel) -> bool {
        let index = IVec3::from(voxel.index());
        let around = IndexBox::around(index - 1, index + 1);
        let geometry = voxel.grid().geometry();
        let is_inside = geometry.has_index(around.min) && geometry.has_index(around.max);
        (is_inside || self.world.periods().is_none())
            && is_clear_around(self.world, voxel.grid(), self.mask, around) == Some(true)
    }

    fn find_walls_around(&mut self, voxel: &Voxel) {
        let distance = |it: &Voxel| squared_distance(self.world, &self.eye, it);
        let own = distance(voxel);
        for wall in self.world.neighbors(voxel.world_index()).filter_map(|it| self.world.voxel(it))
        {
            if wall.blocks(self.mask)
                && Some(distance(&wall)).is_some_and(|it| own < it && it <= self.squared_radius)
                && self.known.insert(wall.world_index())
            {
                self.due.push(wall.world_index());
            }
        }
    }
}

impl<'w, I: Iterator<Item = Voxel<'w>>> Iterator for WithWalls<'w, I> {
    type Item = WorldVoxelIndex;

    fn next(&mut self) -> Option<WorldVoxelIndex> {
        self.due.pop().or_else(|| {
            loop {
                let voxel = self.centers.next()?;
                if !voxel.blocks(self.mask) {
                    if !self.has_no_wall_around(&voxel) {
                        self.find_walls_around(&voxel);
                    }
                } else if !self.known.insert(voxel.world_index()) {
                    continue;
                }
                return Some(voxel.world_index());
            }
        })
    }
}
