//! Which voxels touch a voxel: by index inside its grid, by geometry across seams.

use glam::IVec3;

use crate::space::{Contact, IndexBox};
use crate::{Grid, GridWorld, VoxelDirection, WorldVoxelIndex};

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
        let grid = grid.filter(|grid| step.is_none_or(|step| step_contact(grid, step) >= least));
        let steps =
            IndexBox { min: step.unwrap_or(IVec3::NEG_ONE), max: step.unwrap_or(IVec3::ONE) };

        let inside = grid.into_iter().flat_map(move |grid| {
            let steps = steps.points().filter(move |&step| step_contact(grid, step) >= least);
            steps
                .map(move |step| index + step)
                .filter(|&to| grid.has_voxel(to))
                .map(|to| grid.handle(to))
        });
        let leaves = move |grid: &&Grid| {
            let geometry = grid.geometry();
            !(geometry.has_index(index + steps.min) && geometry.has_index(index + steps.max))
        };
        // Boxed, because the search is large and most voxels are not on a rim.
        let across = grid.filter(leaves).into_iter();
        inside.chain(
            across.flat_map(move |grid| Box::new(self.across_seams(grid, index, least, step))),
        )
    }

    fn across_seams<'w>(
        &'w self,
        grid: &'w Grid,
        index: IVec3,
        least: Contact,
        step: Option<IVec3>,
    ) -> impl Iterator<Item = WorldVoxelIndex> + 'w {
        let geometry = grid.geometry();
        let bounds = geometry.voxel_bounds(index);
        let own_tolerance = geometry.seam_tolerance(&bounds);
        let area = bounds.grown(own_tolerance * 2.0);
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

/// How a voxel meets the one that is `step` away on the same lattice.
fn step_contact(grid: &Grid, step: IVec3) -> Contact {
    let sideways = match grid.geometry().hex() {
        None => step.x.abs() + step.z.abs(),
        Some(_) if step.x * step.z > 0 => return Contact::Apart,
        Some(_) => step.x.abs().max(step.z.abs()),
    };
    match sideways + step.y.abs() {
        0 => Contact::Apart,
        1 => Contact::Face,
        _ => Contact::Touch,
    }
}
