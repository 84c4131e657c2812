//! Edits split into a check and a commit, and the obstacle edits that blockers need.

use super::GridState;
use crate::grid::{Extent, GridIndexing};
use crate::terrain::{Bits, Edit, TileBits};
use crate::{
    Grid, GridConfiguration, GridError, GridEvent, GridId, GridWorld, ObstacleMask, ObstacleToken,
    WorldVoxelIndex,
};

/// The steps that changes are made of, for a layer that has checks of its own to put between them.
pub trait GridEditing {
    /// Builds and checks the grid that `add_grid` would add, so that a layer can still refuse it.
    fn plan_grid(&self, config: GridConfiguration) -> Result<Grid, GridError>;

    /// [`plan_grid`](Self::plan_grid) for a grid that was taken out of some world, with its
    /// obstacles. A hex grid joins a matching lattice of this world, which can move it by a
    /// rounding error.
    fn plan_saved_grid(&self, state: &GridState) -> Result<Grid, GridError>;

    /// Adds the grid that has just been planned.
    fn commit_grid(&mut self, grid: Grid) -> GridId;

    /// The sparse grid that has room for `voxel`.
    fn sparse_grid(&self, voxel: WorldVoxelIndex) -> Result<&Grid, GridError>;

    /// Places any token, or with an empty mask lifts it. Returns whether that changed anything.
    fn set_obstacle(
        &mut self,
        voxel: WorldVoxelIndex,
        token: ObstacleToken,
        mask: ObstacleMask,
    ) -> bool;

    /// In each of `tiles`, leaves `token` on exactly the voxels marked, which must exist.
    fn stamp(&mut self, grid: GridId, token: ObstacleToken, mask: ObstacleMask, tiles: &[TileBits]);

    /// The serial of a [token](crate::internal::reserved_token) that no caller can make, and that
    /// nobody else has been given. The world counts them, since several `Blockers` may share it.
    fn reserve_token(&mut self) -> u64;
}

impl GridEditing for GridWorld {
    fn plan_grid(&self, config: GridConfiguration) -> Result<Grid, GridError> {
        let anchors = self.anchors_for(config.extent);
        let grid = Grid::new(self.next_id(), config, anchors, self.periods.as_ref())?;
        self.check_no_overlap(&grid).map(|()| grid)
    }

    fn plan_saved_grid(&self, state: &GridState) -> Result<Grid, GridError> {
        let own = state.hex_anchor;
        let is_known = self.anchors_for(state.extent).any(|anchor| Some(anchor) == own);
        let others = self.anchors_for(state.extent).filter(|_| !is_known);
        let grid = state.build(self.next_id(), others.chain(own), self.periods.as_ref())?;
        self.check_no_overlap(&grid).map(|()| grid)
    }

    fn commit_grid(&mut self, grid: Grid) -> GridId {
        let id = grid.id;
        if self.free_slots.pop().is_none() {
            self.slots.push(None);
        }
        self.grids_added = self.grids_added.wrapping_add(1);
        self.insert_grid(grid);
        self.events.publish(None, GridEvent::GridAdded { grid: id });
        id
    }

    fn sparse_grid(&self, voxel: WorldVoxelIndex) -> Result<&Grid, GridError> {
        let grid = self.grid(voxel.grid()).ok_or(GridError::NoSuchGrid { grid: voxel.grid() })?;
        if !grid.is_sparse() {
            return Err(GridError::NotSparse { grid: grid.id });
        }
        grid.check_in_bounds(voxel.index()).map(|()| grid)
    }

    fn set_obstacle(
        &mut self,
        voxel: WorldVoxelIndex,
        token: ObstacleToken,
        mask: ObstacleMask,
    ) -> bool {
        let Some(view) = self.voxel(voxel) else { return false };
        let (tile, bit) = view.grid().obstacles.tiling.split(voxel.index().into());
        let remove = Bits::only(bit);
        let add = if mask == ObstacleMask::NONE { Bits::NONE } else { remove };
        self.edit_tile(voxel.grid(), tile, &Edit { token, mask, remove, add })
    }

    fn stamp(
        &mut self,
        grid: GridId,
        token: ObstacleToken,
        mask: ObstacleMask,
        tiles: &[TileBits],
    ) {
        for &TileBits { tile, bits } in tiles {
            self.edit_tile(grid, tile, &Edit { token, mask, remove: Bits::ALL, add: bits });
        }
    }

    fn reserve_token(&mut self) -> u64 {
        self.tokens_reserved += 1;
        self.tokens_reserved - 1
    }
}

impl GridWorld {
    fn next_id(&self) -> GridId {
        let slot = self.free_slots.peek().map_or(self.slots.len() as u32, |slot| slot.0);
        GridId { slot, serial: self.grids_added, world: self.identity }
    }

    /// The anchors of the hex lattices that a grid could join.
    fn anchors_for(&self, extent: Extent) -> impl Iterator<Item = [f32; 2]> {
        let layout = match extent {
            Extent::Hexes { layout, .. } => Some(layout),
            Extent::Boxes { .. } => None,
        };
        layout.into_iter().flat_map(|layout| {
            self.grids().filter_map(move |other| other.geometry().hex()?.anchor_for(layout))
        })
    }

    /// Applies an edit, and returns whether it changed anything. Each changed voxel raises the
    /// grid's version and sends an event.
    fn edit_tile(&mut self, grid: GridId, tile: u64, edit: &Edit) -> bool {
        let range = |live: &Grid| live.tiling().voxels_of(tile);
        let edited = self.change_terrain(grid, range, |live| {
            let changed = live.obstacles.apply(tile, edit);
            live.version = live.version.wrapping_add(changed.count().into());
            (changed, live.obstacles.tiling)
        });
        let Some((changed, tiling)) = edited else { return false };
        if self.events.has_subscribers() {
            for (bit, index) in changed.ones().zip(tiling.indices(TileBits { tile, bits: changed }))
            {
                let voxel = WorldVoxelIndex::new(grid, index.into());
                let token = edit.token;
                let event = if edit.add.has(bit) {
                    GridEvent::ObstacleAdded { voxel, token }
                } else {
                    GridEvent::ObstacleRemoved { voxel, token }
                };
                self.events.publish(None, event);
            }
        }
        !changed.is_empty()
    }
}
