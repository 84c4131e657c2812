//! Which voxels touch a voxel: by index inside its grid, by geometry across seams.

use glam::{IVec3, Vec3};

use super::GridLookup;
use crate::collections::{BrickMask, brick_bit};
use crate::grid::GridIndexing;
use crate::space::{AabbMath, Contact, IndexBox};
use crate::{Aabb, Grid, GridWorld, VoxelDirection, WorldVoxelIndex};

impl GridWorld {
    /// Every voxel that touches this one, even at a corner: 26 inside a box grid, 20 inside a hex
    /// grid. It crosses seams between grids of any kind, and includes blocked voxels.
    ///
    /// The relation is symmetric. A voxel that does not exist has no neighbours.
    pub fn neighbors(&self, voxel: WorldVoxelIndex) -> impl Iterator<Item = WorldVoxelIndex> {
        self.touching(voxel, Contact::Touch, None)
    }

    /// The [`neighbors`](Self::neighbors) that share a face with this voxel: 6 inside a box grid,
    /// 8 inside a hex grid.
    pub fn face_neighbors(&self, voxel: WorldVoxelIndex) -> impl Iterator<Item = WorldVoxelIndex> {
        self.touching(voxel, Contact::Face, None)
    }

    /// The [`neighbors`](Self::neighbors) that lie one step away in `direction`.
    ///
    /// That is one voxel at most, except across a seam to a grid of another size or shape, where it
    /// is each neighbour that reaches into the space of that step.
    pub fn neighbors_toward(
        &self,
        voxel: WorldVoxelIndex,
        direction: VoxelDirection,
    ) -> impl Iterator<Item = WorldVoxelIndex> {
        self.touching(voxel, Contact::Touch, Some(direction.offset()))
    }

    fn touching(
        &self,
        voxel: WorldVoxelIndex,
        least: Contact,
        step: Option<IVec3>,
    ) -> impl Iterator<Item = WorldVoxelIndex> {
        let index = IVec3::from(voxel.index());
        let grid = self.voxel(voxel).map(|voxel| voxel.grid());
        let all = grid.map_or(0, |grid| {
            STEPS[usize::from(grid.geometry().hex().is_some())][usize::from(least == Contact::Face)]
        });
        let steps = all & step.map_or(u64::MAX, |step| brick_bit(step + 1));
        let within = grid.map_or(0, |grid| {
            let IndexBox { min, max } = grid.geometry().indices();
            BrickMask::of_range(
                IVec3::ZERO,
                IndexBox { min: min - index + 1, max: max - index + 1 },
            )
            .bits
        });

        let inside =
            BrickMask { brick: IVec3::ZERO, bits: steps & within }.filter_map(move |shifted| {
                let to = index + shifted - 1;
                grid.filter(|grid| grid.has_voxel(to)).map(|grid| grid.handle(to))
            });
        // Boxed, because the search is large and most voxels are not on a seam.
        let across = grid.filter(|grid| steps & !within != 0 && self.has_other_near(grid, index));
        let across = across.map(|grid| Box::new(self.across_seams(grid, index, least, step)));
        inside.chain(across.into_iter().flatten())
    }

    fn has_other_near(&self, grid: &Grid, index: IVec3) -> bool {
        self.grids_near(surroundings(grid, index).0.into()).any(|&other| other != grid.id)
    }

    fn across_seams<'w>(
        &'w self,
        grid: &'w Grid,
        index: IVec3,
        least: Contact,
        step: Option<IVec3>,
    ) -> impl Iterator<Item = WorldVoxelIndex> + 'w {
        let geometry = grid.geometry();
        let (area, own_tolerance) = surroundings(grid, index);
        let others = self.grids_touching(area).filter(move |other| other.id != grid.id);
        others.flat_map(move |other| {
            let theirs = other.geometry();
            let (own, target) =
                (geometry.prism(index), step.map(|step| geometry.prism(index + step)));
            let is_neighbor = move |&candidate: &IVec3| {
                let tolerance =
                    own_tolerance.min(theirs.seam_tolerance(&theirs.voxel_bounds(candidate)));
                let prism = theirs.prism(candidate);
                own.contact(&prism, tolerance) >= least
                    && target
                        .as_ref()
                        .is_none_or(|t| t.contact(&prism, tolerance) == Contact::Overlap)
            };
            other
                .existing(theirs.indices_near(&area), area)
                .filter(is_neighbor)
                .map(|to| other.handle(to))
        })
    }
}

/// A box that reaches everything that touches a voxel, and the voxel's tolerance for gaps.
fn surroundings(grid: &Grid, index: IVec3) -> (Aabb, Vec3) {
    let bounds = grid.geometry().voxel_bounds(index);
    let tolerance = grid.geometry().seam_tolerance(&bounds);
    (bounds.grown(tolerance * 2.0), tolerance)
}

/// For boxes and then hexes, the steps to all neighbours and then to those that share a face. Each
/// step is a bit of a brick, with one added to each coordinate.
const STEPS: [[u64; 2]; 2] = [steps(false), steps(true)];

const fn steps(is_hex: bool) -> [u64; 2] {
    let (mut all, mut faces, mut bit) = (0, 0, 0i32);
    while bit < 64 {
        let (x, y, z) = (bit % 4 - 1, bit / 4 % 4 - 1, bit / 16 - 1);
        let sideways = if is_hex { (x != 0 || z != 0) as i32 } else { x.abs() + z.abs() };
        if x < 2 && y < 2 && z < 2 && sideways + y.abs() > 0 && !(is_hex && x * z > 0) {
            all |= 1 << bit;
            faces |= ((sideways + y.abs() == 1) as u64) << bit;
        }
        bit += 1;
    }
    [all, faces]
}
