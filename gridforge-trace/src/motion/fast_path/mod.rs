//! Short motions among dense grids of boxes, answered from the bits of the terrain.
//!
//! A fast path gives exactly what the general code would, or declines with `None`. The tests compare them with
//! sparse grids, where no fast path applies. This file is for any shape that comes near no obstacle, and
//! [`boxes`] for a box that does.

mod boxes;

use glam::{Vec3, Vec3A};
use gridforge_core::internal::{
    GridIndexing, GridLookup, GridWrapping, IndexBox, WideBox, floor, is_clear_around, widen,
};
use gridforge_core::{Aabb, Grid, GridWorld};

use super::mover::{FEW_FLOATS, MIN_TOLERANCE};
use super::{Slide, Terrain};
use crate::coverage::Volume;

/// The most voxels that a shape and its motion may span on an axis.
const SHORT: f32 = 16.0;

/// Most slides come near nothing, and that is the quicker thing to find out.
#[inline]
pub(super) fn slide(terrain: Terrain, volume: Volume, motion: Vec3) -> Option<Slide> {
    in_the_open(terrain, volume, motion).or_else(|| boxes::walk(terrain, volume, motion, 0.0))
}

/// Most walks are on the ground.
#[inline]
pub(super) fn walk(
    terrain: Terrain,
    volume: Volume,
    motion: Vec3,
    step_height: f32,
) -> Option<Slide> {
    boxes::walk(terrain, volume, motion, step_height)
        .or_else(|| in_the_open(terrain, volume, motion))
}

#[inline(always)]
fn in_the_open(terrain: Terrain, volume: Volume, motion: Vec3) -> Option<Slide> {
    is_wide_open(terrain, volume, motion).then(|| Slide::to(volume.center_and_bounds().0 + motion))
}

/// `true` only if a shape comes near no obstacle, and its centre stays on the map.
#[inline(always)]
pub(super) fn is_wide_open(Terrain { world, mask }: Terrain, volume: Volume, motion: Vec3) -> bool {
    let (center, shape) = volume.center_and_bounds();
    let center = widen(center);
    let motion = widen(motion);
    let Some(grid) = world.likely_owner(center) else { return false };
    let geometry = grid.geometry();
    let min = shape.min.min(shape.min + motion);
    let max = shape.max.max(shape.max + motion);
    let is_short =
        (max - min).cmplt(widen(geometry.voxel_size()) * SHORT) & shape.min.cmple(shape.max);
    if !is_short.all() | grid.is_sparse() | geometry.is_hex()
        || !stays_in_dense_grids(world, grid, center, center + motion)
    {
        return false;
    }
    // Four of the mover's tolerances, which is well over what counts as touching.
    let slack = (min.abs().max(max.abs()) * (4.0 * FEW_FLOATS) as f32)
        .max((max - min) * (2.0 * MIN_TOLERANCE) as f32);
    let way = WideBox { min: min - slack, max: max + slack };
    if world.periods_near(&way).is_some() {
        return false;
    }
    // On a flat map it often sticks out above or below, where the world has no grid.
    let world_bounds = world.bounding_box().map_or(way, WideBox::from);
    let within = WideBox { min: way.min.max(world_bounds.min), max: way.max.min(world_bounds.max) };
    if geometry.holds_box(&within) {
        grid.planes(mask).is_clear(geometry.slabs_of(&way))
    } else {
        is_clear_across_seams(Terrain { world, mask }, grid, within)
    }
}

#[inline(never)]
fn is_clear_across_seams(Terrain { world, mask }: Terrain, grid: &Grid, way: WideBox) -> bool {
    // The slack is wider than the error in these, so they need not be exact.
    let scale = widen(grid.geometry().voxel_size()).recip();
    let index = |corner: Vec3A| floor(corner * scale) - grid.geometry().first();
    let range = IndexBox { min: index(way.min), max: index(way.max) };
    if let Some(is_clear) = is_clear_around(world, grid, mask, range) {
        return is_clear;
    }
    let area = Aabb::from(way);
    let mut grids = world.grids_touching(area);
    grids.all(|grid| grid.planes(mask).is_clear(grid.geometry().indices_near(&area)))
}

/// Whether a point surely stays in a dense grid of boxes, or goes through one face of it into another.
#[inline]
fn stays_in_dense_grids(world: &GridWorld, grid: &Grid, from: Vec3A, to: Vec3A) -> bool {
    grid.geometry().surely_holds(from)
        && (grid.geometry().surely_holds(to) || crosses_one_seam(world, grid, from, to))
}

#[inline(never)]
fn crosses_one_seam(world: &GridWorld, grid: &Grid, from: Vec3A, to: Vec3A) -> bool {
    let own = WideBox::from(grid.bounds());
    let is_crossed = to.cmplt(own.min) | to.cmpge(own.max);
    world.likely_owner(to).is_some_and(|next| {
        let theirs = WideBox::from(next.bounds());
        let abuts = own.max.cmpeq(theirs.min) | own.min.cmpeq(theirs.max);
        is_crossed.bitmask().is_power_of_two()
            && (abuts & is_crossed).any()
            && !(next.is_sparse() || next.geometry().is_hex())
            && next.geometry().surely_holds(to)
            && next.geometry().surely_holds(Vec3A::select(is_crossed, to, from))
    })
}
