use gridforge_core::internal::{
    Digest, GridEditing, GridLookup, GridWrapping, SortKey, TileBits, reserved_token,
};
use gridforge_core::{Aabb, Grid, GridId, GridWorld, ObstacleMask, ObstacleToken};

use super::Load;
use crate::coverage::{Patch, Volume};

/// Names a blocker. Once the blocker is removed it finds nothing.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct BlockerId {
    pub(super) serial: u64,
    pub(super) world: u32,
}

impl BlockerId {
    /// The token that this blocker puts on voxels, as seen in events and `Voxel::obstacles`.
    pub const fn token(self) -> ObstacleToken {
        reserved_token(self.serial)
    }
}

impl std::fmt::Debug for BlockerId {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "BlockerId({})", self.serial)
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Blocker {
    pub id: BlockerId,
    pub region: Aabb,
    pub mask: ObstacleMask,
    /// At least what it can cover. Recounted only when it would break a limit.
    pub load: Load,
}

impl Blocker {
    pub fn sort_key(&self, world: &GridWorld) -> SortKey {
        SortKey { point: self.footprint(world).center(), tie: self.id.serial }
    }

    /// Its part of the checksum. That leaves out its id, which depends on history.
    pub fn digest(&self) -> u64 {
        // Adding zero turns -0.0 into 0.0.
        Digest::new(b"blok")
            .floats(self.region.min + 0.0)
            .floats(self.region.max + 0.0)
            .mask(self.mask)
            .get()
    }

    pub fn patches<'w>(
        &self,
        world: &'w GridWorld,
        grid: &'w Grid,
    ) -> impl Iterator<Item = Patch<'w>> + use<'w> {
        Volume::Box(self.region).patches_in(world, grid)
    }

    /// A box around all that it can cover.
    pub fn footprint(&self, world: &GridWorld) -> Aabb {
        world.pieces_of(self.region).bounding_box()
    }

    /// Puts the token on exactly the covered voxels of a grid, or with `on` false, on none.
    pub fn stamp(&self, world: &mut GridWorld, grid: GridId, on: bool) {
        let patches = world.grid(grid).into_iter().flat_map(|grid| self.patches(world, grid));
        let tiles = patches.map(|patch| patch.tiles(on)).reduce(merged).unwrap_or_default();
        world.stamp(grid, self.id.token(), self.mask, &tiles);
    }

    pub fn stamp_everywhere(&self, world: &mut GridWorld, on: bool) {
        let grids: Vec<_> = world.grids_under(self.region).map(Grid::id).collect();
        grids.into_iter().for_each(|grid| self.stamp(world, grid, on));
    }

    /// A flat blocker on a maximum face changes sides when a grid beyond it comes or goes.
    pub fn restamp_faces(&self, world: &mut GridWorld, around: Aabb) {
        if world.pieces_of(self.region).intersects(&around) {
            let is_contested = |grid: &&Grid| self.patches(world, grid).any(|p| p.is_contested());
            let grids: Vec<_> =
                world.grids_touching(around).filter(is_contested).map(Grid::id).collect();
            grids.into_iter().for_each(|grid| self.stamp(world, grid, true));
        }
    }
}

/// Both ends of a blocker that wraps around can be in one tile.
fn merged(mut tiles: Vec<TileBits>, more: Vec<TileBits>) -> Vec<TileBits> {
    tiles.extend(more);
    tiles.sort_by_key(|it| it.tile);
    tiles.dedup_by(|later, kept| {
        let is_same = later.tile == kept.tile;
        kept.bits |= if is_same { later.bits } else { kept.bits };
        is_same
    });
    tiles
}
