//! The test for the fast path of a move.
//!
//! A move is *independent* if it stays in its grid and meets no obstacle, capacity or subscriber. It cannot be
//! refused and affects nobody else, so all that it takes is to write down the new position and voxel.

use glam::{IVec3, Vec3A};
use gridforge_core::internal::{Audience, GridIndexing};
use gridforge_core::{Grid, GridWorld, WorldVoxelIndex};

use crate::store::Entry;

/// The first half of the test: the voxel of the occupant's own grid that holds `position`. `None`
/// if that is not certain, or if its body is large.
#[inline(always)]
pub(super) fn voxel_in_own_grid<'w>(
    world: &'w GridWorld,
    entry: &Entry,
    home: &WorldVoxelIndex,
    position: Vec3A,
) -> Option<(&'w Grid, IVec3)> {
    if entry.is_large() {
        return None;
    }
    let grid = world.grid(home.grid())?;
    Some((grid, grid.geometry().wide_sure_index(position)?))
}

/// The second half: whether entering that voxel needs no check and no event. A move within one
/// voxel is independent regardless.
#[inline(always)]
pub(super) fn is_free_to_enter(
    grid: &Grid,
    audience: Audience,
    entry: &Entry,
    home: &WorldVoxelIndex,
    index: IVec3,
) -> bool {
    let voxel = WorldVoxelIndex::new(home.grid(), index.into());
    !(entry.has_extras || grid.may_refuse(index) || audience.may_watch_either(*home, voxel))
}
