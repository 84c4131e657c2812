//! Voxels from near to far: a best-first search over halves of index ranges.
//!
//! A heap holds ranges of voxels, ordered by a lower bound on their distance. The nearest is split
//! in two until a single voxel comes out. Grids enter the heap as a search box around the position
//! doubles, so distant ones are never touched.
//!
//! Users' checksums depend on how ties are broken, so the way that ranges are halved and ordered
//! must not change. Skipping a range does not change the order of the rest.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{BVec3, DVec3, IVec3, Vec3};

use super::{GridLookup, GridWrapping};
use crate::grid::GridIndexing;
use crate::space::{AabbMath, IndexBox};
use crate::wrap::Periods;
use crate::{Aabb, Grid, GridId, GridWorld, Voxel, WorldVoxelIndex};

/// The first search box reaches this part of the world's longest side, so about 16 doublings cover
/// the world.
const FIRST_REACH: f64 = 1.0 / (1 << 16) as f64;

/// Enlarges a search box, so that rounding its reach to `f32` leaves out no grid within that reach.
const REACH_PADDING: f32 = 1.001;

impl GridWorld {
    /// The grid that holds `position`, or else the one whose outline is closest. A sparse grid's
    /// gaps count as part of it. `None` if there are no grids or the position is not finite.
    pub fn closest_grid(&self, position: impl Into<Vec3>) -> Option<GridId> {
        let position = position.into();
        let closest = || Search::new(self, position, f32::INFINITY)?.next(|_, _| true);
        self.owner(position).or_else(closest).map(|(grid, _)| grid.id)
    }

    /// The voxel that holds `position`, or else the one whose surface is closest to it. `None` if
    /// there are no voxels or the position is not finite.
    pub fn closest_voxel(&self, position: impl Into<Vec3>) -> Option<WorldVoxelIndex> {
        self.closest_voxel_where(position, f32::INFINITY, |_| true)
    }

    /// The [closest voxel](Self::closest_voxel) that `accept` agrees to, of those whose surface is
    /// within `max_distance`. That may be infinite; if it is negative or NaN, none is.
    ///
    /// Voxels are offered from near to far, so the cost follows the number refused.
    pub fn closest_voxel_where(
        &self,
        position: impl Into<Vec3>,
        max_distance: f32,
        mut accept: impl FnMut(Voxel<'_>) -> bool,
    ) -> Option<WorldVoxelIndex> {
        let mut voxels = Closest::new(self, position.into(), max_distance, |_, _| false);
        voxels.find(|&voxel| accept(voxel)).map(|voxel| voxel.world_index())
    }
}

/// The voxels within a distance of a position: the one that holds it, and then the others by the
/// distance to their surface. It leaves out the ranges of a grid that a closure rules out, which is
/// also asked about each single voxel.
pub struct Closest<'w, F> {
    world: &'w GridWorld,
    /// The position and the distance, until the search needs them.
    unstarted: Option<(Vec3, f32)>,
    here: Option<WorldVoxelIndex>,
    must_offer_here: bool,
    search: Option<Search<'w>>,
    rules_out: F,
}

impl<'w, F: FnMut(&Grid, IndexBox) -> bool> Closest<'w, F> {
    /// If the position is not finite, or the distance is negative or NaN, it finds none and logs why.
    pub fn new(world: &'w GridWorld, position: Vec3, max_distance: f32, rules_out: F) -> Self {
        let unstarted = (max_distance >= 0.0).then_some((position, max_distance));
        if unstarted.is_none() {
            tracing::warn!(max_distance, "no voxel is within a distance that is negative or NaN");
        }
        let here = unstarted.and_then(|_| world.locate(position));
        Self { world, unstarted, here, must_offer_here: true, search: None, rules_out }
    }
}

impl<'w, F: FnMut(&Grid, IndexBox) -> bool> Iterator for Closest<'w, F> {
    type Item = Voxel<'w>;

    fn next(&mut self) -> Option<Voxel<'w>> {
        let Self { world, here, rules_out, .. } = self;
        if std::mem::take(&mut self.must_offer_here)
            && let Some(voxel) = here.and_then(|here| world.voxel(here))
            && !rules_out(
                voxel.grid(),
                IndexBox::around(voxel.index().into(), voxel.index().into()),
            )
        {
            return Some(voxel);
        }
        if let Some((position, max_distance)) = self.unstarted.take() {
            self.search = Search::new(world, position, max_distance);
        }
        let found = self.search.as_mut()?.next(|grid, range| {
            grid.sparse.as_ref().is_none_or(|set| set.within(range).next().is_some())
                && (range.min != range.max || *here != Some(grid.handle(range.min)))
                && !rules_out(grid, range)
        });
        found.map(|(grid, index)| grid.view(index))
    }
}

impl<F> std::fmt::Debug for Closest<'_, F> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Closest").finish_non_exhaustive()
    }
}

/// A range still to look into: its distance as bits, its volume, its grid's slot and its corners.
/// Among equals the smallest goes first, so that ties are not explored in breadth.
type Candidate = Reverse<(u64, u64, u32, [i32; 3], [i32; 3])>;

struct Search<'w> {
    world: &'w GridWorld,
    metric: Metric<'w>,
    limit: f64,
    open: BinaryHeap<Candidate>,
    /// The grids that touch this box around the metric's point have been opened.
    opened: Option<Aabb>,
    /// Every grid that has not been opened is further than this, by the metric.
    horizon: f64,
}

impl<'w> Search<'w> {
    fn new(world: &'w GridWorld, position: Vec3, max_distance: f32) -> Option<Self> {
        if !position.is_finite() {
            tracing::warn!(%position, "no voxel is closest to a position that is not finite");
            return None;
        }
        let metric = Metric::new(world.wrapped(position), world.bounding_box()?, world.periods());
        let limit = metric.measure_distance(max_distance);
        let open = BinaryHeap::new();
        Some(Self { world, metric, limit, open, opened: None, horizon: -1.0 })
    }

    fn push(&mut self, grid: &Grid, range: IndexBox) {
        let distance = self.metric.measure(grid, range).to_bits();
        let IndexBox { min, max } = range;
        self.open.push(Reverse((distance, range.volume(), grid.id.slot, min.into(), max.into())));
    }

    /// Opens the grids in a box that is at least twice as wide as the last.
    fn expand(&mut self) {
        let world = self.world;
        let center = self.metric.nearest_in_bounds.as_vec3();
        let Some(bounds) = world.bounding_box() else { return };
        let least = f64::from(bounds.size().max_element()) * FIRST_REACH;
        let reach = (self.horizon.max(0.0).sqrt() * 2.0).max(least);
        let area =
            Aabb { min: center, max: center }.grown(Vec3::splat(reach as f32 * REACH_PADDING));
        let area = Aabb { min: area.min.map(f32::next_down), max: area.max.map(f32::next_up) };
        let before = self.opened.replace(area);
        let before = before.map(|before| world.pieces_of(before));
        let is_new = |grid: &&Grid| before.is_none_or(|before| !before.intersects(&grid.bounds()));
        for grid in world.grids_under(area).filter(is_new) {
            self.push(grid, grid.geometry().indices());
        }
        let has_all = area.contains(bounds.min) && area.contains(bounds.max);
        self.horizon = if has_all { f64::INFINITY } else { reach * reach };
    }

    /// The next closest index reached by halving only the ranges that `keep` agrees to.
    fn next(&mut self, mut keep: impl FnMut(&Grid, IndexBox) -> bool) -> Option<(&'w Grid, IVec3)> {
        loop {
            let closest = self.open.peek().map_or(f64::INFINITY, |it| f64::from_bits(it.0.0));
            if self.horizon < closest.min(self.limit) {
                self.expand();
                continue;
            }
            let Reverse((_, volume, slot, min, max)) =
                self.open.pop().filter(|_| closest <= self.limit)?;
            let grid = self.world.grid_in_slot(slot as usize)?;
            let range = IndexBox { min: min.into(), max: max.into() };
            if !keep(grid, range) {
                continue;
            }
            if volume == 1 {
                return Some((grid, range.min));
            }
            range.halves().into_iter().for_each(|half| self.push(grid, half));
        }
    }
}

/// Orders voxels by distance from `position`. It measures the squared distance minus that to the
/// world's bounds, which keeps its precision when `position` is far outside them.
struct Metric<'w> {
    position: Vec3,
    nearest_in_bounds: DVec3,
    periods: Option<&'w Periods>,
}

impl<'w> Metric<'w> {
    /// Along an axis that wraps, the bounds count as endless.
    fn new(position: Vec3, bounds: Aabb, periods: Option<&'w Periods>) -> Self {
        let wraps = periods.map_or(BVec3::FALSE, Periods::axes);
        let nearest_in_bounds =
            Vec3::select(wraps, position, bounds.closest_point(position)).as_dvec3();
        Self { position, nearest_in_bounds, periods }
    }

    /// What [`measure`](Self::measure) gives for something `distance` away.
    fn measure_distance(&self, distance: f32) -> f64 {
        let distance = f64::from(distance);
        distance * distance - self.nearest_in_bounds.distance_squared(self.position.as_dvec3())
    }

    /// Exact for one voxel, a lower bound for more. Never negative, so its bits sort as it does.
    fn measure(&self, grid: &Grid, range: IndexBox) -> f64 {
        let closest = if let Some(periods) = self.periods {
            let bounds = grid.geometry().bounds_of(range);
            let point = self.position.as_dvec3();
            let shift = periods.span(periods.nearest_wraps(point - bounds.center().as_dvec3()));
            point.clamp(bounds.min.as_dvec3() + shift, bounds.max.as_dvec3() + shift)
        } else if range.min == range.max {
            grid.geometry().closest_point(range.min, self.position)
        } else {
            grid.geometry().bounds_of(range).closest_point(self.position).as_dvec3()
        };
        let inward = closest - self.nearest_in_bounds;
        inward.dot(inward + 2.0 * (self.nearest_in_bounds - self.position.as_dvec3())).abs()
    }
}
