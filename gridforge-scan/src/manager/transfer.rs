//! Moving the occupants of a grid to another world's manager.

use glam::{IVec3, Vec3};
use gridforge_core::internal::{GridIndexing, GridWrapping, Periods};
use gridforge_core::{Aabb, Grid, GridId, GridWorld};

use super::IndexedOccupant;
use crate::{GlobalId, OccupantManager};

/// The ids of those whose home is in a grid, in ascending order.
pub fn residents<O>(manager: &OccupantManager<O>, grid: GridId) -> Vec<GlobalId> {
    let ordinals = manager.store.residents(grid).into_iter();
    let mut ids: Vec<_> = ordinals.map(|ordinal| manager.store.entries[ordinal].id).collect();
    ids.sort_unstable();
    ids
}

/// Clears `grid` as `evict_grid` does, and gives its residents the same registrations in `new_grid`, vacancy or
/// not. That must be a copy of it without occupants, and `to` must have none of their ids.
///
/// Rounding or a wrapped edge can leave a position just outside its voxel in the copy. Such an
/// occupant is indexed just inside, and returned with that position, which the caller must set on
/// it.
pub fn transfer_occupants<O>(
    (from, grid): (&mut OccupantManager<O>, GridId),
    (to, new_grid): (&mut OccupantManager<O>, &Grid),
    world: &GridWorld,
) -> Vec<(GlobalId, Vec3)> {
    let describe = |id| {
        let indices = from.occupied_indices(id).filter(|voxel| voxel.grid() == grid);
        let indices: Vec<IVec3> = indices.map(|voxel| voxel.index().into()).collect();
        Some((IndexedOccupant::of(&from.store, from.store.ordinal(id)?), indices))
    };
    let residents: Vec<_> = residents(from, grid).into_iter().filter_map(describe).collect();
    let mut shifted = Vec::new();
    for (occupant, (indexed, indices)) in from.evict_grid(grid).into_iter().zip(residents) {
        let position = clamp_into_voxel(world, new_grid, indices[0], indexed.position);
        shifted.extend((position != indexed.position).then_some((indexed.id, position)));
        to.insert(
            world,
            occupant,
            IndexedOccupant { position, ..indexed },
            new_grid.handle(indices[0]),
        );
        for &index in &indices[1..] {
            to.insert_extra(to.values.len() - 1, (new_grid, index));
        }
    }
    shifted
}

/// `position` if the voxel at `index` holds it, or else a nearby point that it does hold.
fn clamp_into_voxel(world: &GridWorld, grid: &Grid, index: IVec3, position: Vec3) -> Vec3 {
    let geometry = grid.geometry();
    if let Some(period) = world.periods().map(Periods::bounds) {
        let bounds = Aabb { max: period.max.map(f32::next_down), ..period };
        return bounds.closest_point(grid.bounds().closest_point(position));
    } else if !geometry.is_hex() {
        return grid.bounds().closest_point(position);
    }
    let center = geometry.center(index).with_y(position.y);
    // Steps toward the centre that double in size, from the smallest that an `f32` can resolve.
    let nudges = (1..=f32::MANTISSA_DIGITS)
        .rev()
        .map(|halvings| position + (center - position) / (1 << halvings) as f32);
    let mut points = [position].into_iter().chain(nudges);
    points.find(|&point| geometry.index(point) == Some(index)).unwrap_or(center)
}
