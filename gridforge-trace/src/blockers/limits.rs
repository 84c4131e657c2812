//! Counting what blockers cover, and the limits on that.

use std::iter::Sum;
use std::ops::{Add, Sub};

use gridforge_core::{Aabb, GridError, GridWorld};

use crate::coverage::{Patch, Volume, patches};

const MAX_VOXELS_EACH: u64 = 1 << 26;
/// These two bound the time and the memory that a small input can ask for. Memory goes by tiles, of
/// which a thin blocker has many for its voxels.
const MAX_VOXELS_TOGETHER: u64 = 1 << 28;
const MAX_TILES_TOGETHER: u64 = 1 << 22;

/// How much one or more blockers cover.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Load {
    voxels: u64,
    tiles: u64,
}

impl Load {
    pub const ONE_VOXEL: Self = Self { voxels: 1, tiles: 1 };

    pub fn of_patch(patch: &Patch) -> Self {
        let [voxels, tiles] = patch.most_voxels_and_tiles(MAX_VOXELS_EACH);
        Self { voxels, tiles }
    }

    /// It stops counting once that is over the limit for one blocker.
    pub fn of_region(world: &GridWorld, region: Aabb) -> Self {
        let mut total = Self::default();
        for patch in patches(world, Volume::Box(region)) {
            total = total + Self::of_patch(&patch);
            if total.voxels > MAX_VOXELS_EACH {
                break;
            }
        }
        total
    }

    /// What placing it takes of a budget, where a tile may have a plane for each of `masks`.
    pub fn cost(self, masks: u64) -> u64 {
        self.voxels + self.tiles * (128 + masks)
    }

    pub fn check_one(self, region: Aabb) -> Result<(), GridError> {
        if self.voxels > MAX_VOXELS_EACH {
            Err(GridError::BlockerTooLarge { region })
        } else {
            Ok(())
        }
    }

    pub fn check_all(self) -> Result<(), GridError> {
        if self.voxels > MAX_VOXELS_TOGETHER {
            Err(GridError::TooManyBlockedVoxels)
        } else if self.tiles > MAX_TILES_TOGETHER {
            Err(GridError::TooManyBlockedTiles)
        } else {
            Ok(())
        }
    }
}

impl Add for Load {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { voxels: self.voxels + other.voxels, tiles: self.tiles + other.tiles }
    }
}

impl Sub for Load {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { voxels: self.voxels - other.voxels, tiles: self.tiles - other.tiles }
    }
}

impl Sum for Load {
    fn sum<I: Iterator<Item = Self>>(loads: I) -> Self {
        loads.fold(Self::default(), Add::add)
    }
}
