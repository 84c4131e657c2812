//! The closest voxel that passes a test: a best-first search over halves of index ranges.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{DVec3, IVec3, Vec3};

use super::GridLookup;
use crate::grid::GridIndexing;
use crate::space::IndexBox;
use crate::{Aabb, Grid, GridId, GridWorld, Voxel, WorldVoxelIndex};

impl GridWorld {
    /// The grid that holds `position`, or else the one whose outline is closest. A sparse grid's
    /// gaps count as part of it. `None` if there are no grids or the position is not finite.
    pub fn closest_grid(&self, position: impl Into<Vec3>) -> Option<GridId> {
        let position = position.into();
        let owner = self.owner(position);
        owner.or_else(|| self.search(position, f32::INFINITY, |_, _| true)).map(|(grid, _)| grid.id)
    }

    /// The voxel that holds `position`, or else the one whose surface is closest to it. `None` if
    /// there are no voxels or the position is not finite.
    pub fn closest_voxel(&self, position: impl Into<Vec3>) -> Option<WorldVoxelIndex> {
        self.closest_voxel_where(position, f32::INFINITY, |_| true)
    }

    /// The [closest voxel](Self::closest_voxel) that `accept` agrees to, of those whose surface is
    /// within `max_distance`. That may be infinite; if it is negative or NaN, none is.
    ///
    /// Voxels are offered from near to far, so the cost follows the number refused, plus a look at
    /// each grid.
    pub fn closest_voxel_where(
        &self,
        position: impl Into<Vec3>,
        max_distance: f32,
        accept: impl FnMut(Voxel<'_>) -> bool,
    ) -> Option<WorldVoxelIndex> {
        closest_voxel_among(self, position.into(), max_distance, |_| true, accept)
    }

    /// The closest index reached by splitting only the ranges that `keep` agrees to.
    fn search(
        &self,
        position: Vec3,
        max_distance: f32,
        mut keep: impl FnMut(&Grid, IndexBox) -> bool,
    ) -> Option<(&Grid, IVec3)> {
        if !position.is_finite() {
            tracing::warn!(%position, "no voxel is closest to a position that is not finite");
            return None;
        }
        let grids: Vec<_> = self.grids().collect();
        let ruler = Ruler::new(position, self.hull()?);
        // Among equals the smallest range goes first, so that ties are not explored in breadth.
        let entry = |grid: usize, range: IndexBox| {
            let distance = ruler.measure(grids[grid], range).to_bits();
            Reverse((distance, range.volume(), grid, range.min.to_array(), range.max.to_array()))
        };
        let mut open: BinaryHeap<_> =
            (0..grids.len()).map(|grid| entry(grid, grids[grid].geometry().indices())).collect();
        let limit = ruler.reading_at(max_distance);
        while let Some(Reverse((distance, volume, grid, min, max))) = open.pop()
            && f64::from_bits(distance) <= limit
        {
            let range = IndexBox { min: min.into(), max: max.into() };
            if !keep(grids[grid], range) {
                continue;
            }
            if volume == 1 {
                return Some((grids[grid], range.min));
            }
            let axis = (range.max - range.min).max_position();
            let (mut lower, mut upper) = (range, range);
            lower.max[axis] = min[axis].midpoint(max[axis]);
            upper.min[axis] = lower.max[axis] + 1;
            open.extend([entry(grid, lower), entry(grid, upper)]);
        }
        None
    }
}

/// As `closest_voxel_where`, without a look at the voxels of grids that `is_worth` refuses.
pub fn closest_voxel_among(
    world: &GridWorld,
    position: Vec3,
    max_distance: f32,
    is_worth: impl Fn(&Grid) -> bool,
    mut accept: impl FnMut(Voxel<'_>) -> bool,
) -> Option<WorldVoxelIndex> {
    if max_distance.is_nan() || max_distance < 0.0 {
        tracing::warn!(max_distance, "no voxel is within a distance that is negative or NaN");
        return None;
    }
    let here = world.locate(position);
    if here.and_then(|voxel| world.voxel(voxel)).is_some_and(&mut accept) {
        return here;
    }
    let found = world.search(position, max_distance, |grid, range| {
        is_worth(grid)
            && grid.sparse.as_ref().is_none_or(|set| set.within(range).next().is_some())
            && (range.min != range.max
                || here != Some(grid.handle(range.min)) && accept(Voxel::new(grid, range.min)))
    });
    found.map(|(grid, index)| grid.handle(index))
}

/// Measures squared distance less that to the world's hull, which stays precise from far away.
struct Ruler {
    position: Vec3,
    on_hull: DVec3,
}

impl Ruler {
    fn new(position: Vec3, hull: Aabb) -> Self {
        Self { position, on_hull: hull.closest_point(position).as_dvec3() }
    }

    /// What [`measure`](Self::measure) gives for something `distance` away.
    fn reading_at(&self, distance: f32) -> f64 {
        let distance = f64::from(distance);
        distance * distance - self.on_hull.distance_squared(self.position.as_dvec3())
    }

    /// Exact for one voxel, a lower bound for more. Never negative, so its bits sort as it does.
    fn measure(&self, grid: &Grid, range: IndexBox) -> f64 {
        let closest = if range.min == range.max {
            grid.geometry().closest_point(range.min, self.position)
        } else {
            grid.geometry().bounds_of(range).closest_point(self.position).as_dvec3()
        };
        let inward = closest - self.on_hull;
        inward.dot(inward + 2.0 * (self.on_hull - self.position.as_dvec3())).abs()
    }
}
