//! Moving the occupants of a grid to another world's manager.

use gridforge_core::{Grid, GridId, WorldVoxelIndex};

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
    fn hand_over(&mut self, grid: GridId, to: &mut Self, new_grid: &Grid);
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

    fn hand_over(&mut self, grid: GridId, to: &mut Self, new_grid: &Grid) {
        let extras_of = |id: GlobalId| {
            let voxels = self.store.entries.extras.voxels_of(id).into_iter();
            voxels.filter(|voxel| voxel.grid() == grid).collect::<Vec<_>>()
        };
        let residents: Vec<_> =
            self.residents(grid).into_iter().map(|it| (it, extras_of(it.0.id))).collect();
        for (occupant, ((indexed, home), extras)) in
            self.evict_grid(grid).into_iter().zip(residents)
        {
            let ordinal = to.values.len();
            to.insert(occupant, indexed, (new_grid, home.index().into()));
            for voxel in extras {
                to.insert_extra(ordinal, (new_grid, voxel.index().into()));
            }
        }
    }
}
