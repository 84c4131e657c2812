//! Moving the occupants of a grid to another world's manager.

use glam::{IVec3, Vec3};
use gridforge_core::internal::{GridIndexing, GridWrapping, Periods};
use gridforge_core::{Aabb, Grid, GridId, GridWorld, WorldVoxelIndex};

use super::Indexed;
use crate::store::{Owner, Tree};
use crate::{GlobalId, OccupantManager};

/// What taking and putting a grid needs of the occupants.
pub trait ManagerTransfer {
    /// Those whose home is in a grid, by ascending id, and their homes.
    fn residents(&self, grid: GridId) -> Vec<(Indexed, WorldVoxelIndex)>;

    /// Clears `grid` as `evict_grid` does, and gives its residents the same registrations in
    /// `new_grid`, vacancy or not. That must be a copy of it without occupants, and `to` must have none
    /// of their ids.
    ///
    /// A copy can be off by rounding, and a wrapped edge is not part of it. Those whom that leaves outside their homes are
    /// indexed just inside, and returned with those positions for the caller to tell them.
    fn hand_over(
        &mut self,
        grid: GridId,
        to: &mut Self,
        world: &GridWorld,
        new_grid: &Grid,
    ) -> Vec<(GlobalId, Vec3)>;
}

impl<O> ManagerTransfer for OccupantManager<O> {
    fn residents(&self, grid: GridId) -> Vec<(Indexed, WorldVoxelIndex)> {
        let (store, blocks) = (&self.store, self.store.lanes.blocks());
        let owners = store
            .trees
            .of_grid(grid)
            .into_iter()
            .flat_map(Tree::lanes)
            .map(|lane| blocks.owner(lane));
        let describe =
            |owner: Owner| (self.indexed(owner.ordinal()), store.voxel_of(&store.entries[owner]));
        let mut residents: Vec<_> = owners.filter(|owner| owner.is_home()).map(describe).collect();
        residents.sort_unstable_by_key(|(indexed, _)| indexed.id);
        residents
    }

    fn hand_over(
        &mut self,
        grid: GridId,
        to: &mut Self,
        world: &GridWorld,
        new_grid: &Grid,
    ) -> Vec<(GlobalId, Vec3)> {
        let extras_of = |id: GlobalId| {
            let voxels = self.store.entries.extras.voxels_of(id).into_iter();
            voxels.filter(|voxel| voxel.grid() == grid).collect::<Vec<_>>()
        };
        let residents: Vec<_> =
            self.residents(grid).into_iter().map(|it| (it, extras_of(it.0.id))).collect();
        let mut shifted = Vec::new();
        for (occupant, ((indexed, home), extras)) in
            self.evict_grid(grid).into_iter().zip(residents)
        {
            let (ordinal, position) =
                (to.values.len(), within(world, new_grid, home.index().into(), indexed.position));
            shifted.extend((position != indexed.position).then_some((indexed.id, position)));
            to.insert(occupant, Indexed { position, ..indexed }, (new_grid, home.index().into()));
            for voxel in extras {
                to.insert_extra(ordinal, (new_grid, voxel.index().into()));
            }
        }
        shifted
    }
}

/// `position`, or else a point about as near to it as the voxel at `index` holds.
fn within(world: &GridWorld, grid: &Grid, index: IVec3, position: Vec3) -> Vec3 {
    let geometry = grid.geometry();
    if let Some(period) = world.periods().map(Periods::bounds) {
        let bounds = Aabb { max: period.max.map(f32::next_down), ..period };
        return bounds.closest_point(grid.bounds().closest_point(position));
    } else if !geometry.is_hex() {
        return grid.bounds().closest_point(position);
    }
    let center = geometry.center(index).with_y(position.y);
    let nudges =
        (1..=24).rev().map(|halvings| position + (center - position) / (1 << halvings) as f32);
    let mut points = [position].into_iter().chain(nudges);
    points.find(|&point| geometry.index(point) == Some(index)).unwrap_or(center)
}
