use crate::collections::{BrickMask, brick_bit};
use crate::grid::{Extent, GridIdParts, GridIndexing};
use crate::{
    Grid, GridConfiguration, GridError, GridEvent, GridId, GridWorld, ObstacleToken,
    WorldVoxelIndex,
};

/// The steps that changes are made of, for a layer that has checks of its own to put between them.
pub trait GridEditing {
    /// Builds and checks the grid that `add_grid` would add, so that a layer can still refuse it.
    fn plan_grid(&self, config: GridConfiguration) -> Result<Grid, GridError>;

    /// Adds the grid that `plan_grid` has just returned.
    fn commit_grid(&mut self, grid: Grid) -> GridId;

    /// The sparse grid that has room for `voxel`.
    fn sparse_grid(&self, voxel: WorldVoxelIndex) -> Result<&Grid, GridError>;

    /// Places or lifts any token, and returns whether that changed anything.
    fn set_obstacle(&mut self, voxel: WorldVoxelIndex, token: ObstacleToken, on: bool) -> bool;

    /// In each of `bricks`, leaves `token` on exactly the voxels marked, which must exist.
    fn set_obstacles(&mut self, grid: GridId, token: ObstacleToken, bricks: &[BrickMask]);

    /// The serial of a [token](crate::internal::reserved_token) that no caller can make, and that
    /// nobody else has been given. The world counts them, since several `Blockers` may share it.
    fn reserve_token(&mut self) -> u64;
}

impl GridEditing for GridWorld {
    fn plan_grid(&self, config: GridConfiguration) -> Result<Grid, GridError> {
        let slot = self.free_slots.peek().map_or(self.slots.len() as u32, |slot| slot.0);
        let id = GridId { slot, serial: self.grids_added, world: self.identity };
        let extent = config.extent;
        let anchors = self.grids().filter_map(|other| match extent {
            Extent::Hexes { layout, .. } => other.geometry().hex()?.anchor_for(layout),
            Extent::Boxes { .. } => None,
        });
        let grid = Grid::new(id, config, anchors)?;
        self.check_clear(&grid)?;
        Ok(grid)
    }

    fn commit_grid(&mut self, grid: Grid) -> GridId {
        let id = grid.id;
        if self.free_slots.pop().is_none() {
            self.slots.push(None);
        }
        self.grids_added = self.grids_added.wrapping_add(1);
        self.directory.insert(&grid);
        self.slots[id.slot()] = Some(Box::new(grid));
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

    fn set_obstacle(&mut self, voxel: WorldVoxelIndex, token: ObstacleToken, on: bool) -> bool {
        let index = voxel.index().into();
        let Some(grid) = self.grid(voxel.grid()).filter(|grid| grid.has_voxel(index)) else {
            return false;
        };
        let mut holders = grid.obstacles.holders(index >> 2, token);
        let changes = (holders.bits & brick_bit(index) != 0) != on;
        if changes {
            holders.bits ^= brick_bit(index);
            self.set_obstacles(voxel.grid(), token, &[holders]);
        }
        changes
    }

    fn set_obstacles(&mut self, grid: GridId, token: ObstacleToken, bricks: &[BrickMask]) {
        for &holders in bricks {
            let Some(live) = self.grid_mut(grid) else { return };
            let changed = live.obstacles.replace(holders, token) ^ holders.bits;
            live.version = live.version.wrapping_add(changed.count_ones().into());
            if !self.events.has_subscribers() {
                continue;
            }
            for index in (BrickMask { bits: changed, ..holders }) {
                let voxel = WorldVoxelIndex::new(grid, index.into());
                let event = if holders.bits & brick_bit(index) != 0 {
                    GridEvent::ObstacleAdded { voxel, token }
                } else {
                    GridEvent::ObstacleRemoved { voxel, token }
                };
                self.events.publish(None, event);
            }
        }
    }

    fn reserve_token(&mut self) -> u64 {
        self.tokens_reserved += 1;
        self.tokens_reserved - 1
    }
}
