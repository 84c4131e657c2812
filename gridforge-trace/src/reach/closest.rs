//! The path to the reachable voxel that is nearest to a goal.
//!
//! Two searches take turns, each with twice the budget of its last turn, so the cheaper one bounds the work. One
//! tries the open cells around the goal, from near to far, which suits a click on a wall. The other lists all
//! that the start can reach, which suits a walker that is shut in.

use glam::IVec3;
use gridforge_core::internal::{GridIndexing, IndexBox};
use gridforge_core::{Voxel, WorldVoxelIndex};
use hashbrown::HashSet;

use super::best_first::Limit;
use super::heuristic::Goal;
use super::pages::{Cell, Component, Way};
use super::search::{Outcome, Request, Search, find_end};
use super::{Path, PathError};
use crate::bit_rows::ones;
use crate::coverage::{Coverable, patches};
use crate::metric::{narrow_side, place_of, squared_distance};
use crate::shape::Sphere;

/// The ball around a goal is this much wider, since it does not cover a voxel that it only touches.
const WIDENING: f32 = 1.01;
/// The rows and cells around a goal that may be tried whatever the limit.
const FREE_WORK: u64 = 4096;

#[derive(Clone, Copy)]
struct Candidate<'w> {
    /// Squared, from the goal.
    distance: f64,
    voxel: Voxel<'w>,
}

struct Closest<'a, 'w> {
    search: Search<'a, 'w>,
    from: Cell,
    goal: Voxel<'w>,
    /// Where steps go one way, the regions forget what they have found out.
    unreachable: HashSet<Component>,
    /// Whether a search has been to all that the start can reach, so that listing it is within reason.
    is_enclosed: bool,
}

impl Request<'_, '_> {
    pub fn path_toward(self, ends: [WorldVoxelIndex; 2]) -> Result<Path, PathError> {
        let (search, from, goal) = self.begin_between(ends)?;
        let goal = search.landed(goal).unwrap_or(goal);
        Closest { search, from, goal, unreachable: HashSet::new(), is_enclosed: false }.find()
    }
}

impl<'w> Closest<'_, 'w> {
    fn find(mut self) -> Result<Path, PathError> {
        if self.search.goal(self.from, self.goal).is_ok()
            && let Some(path) =
                self.cheapest(&mut [Candidate { distance: 0.0, voxel: self.goal }])?
        {
            return Ok(path);
        }
        let full = self.search.limit;
        let mut radius = narrow_side(self.goal.grid().geometry().lattice());
        let mut tried = 0.0;
        // Doubling this many times crosses any lattice.
        for _ in 0..24 {
            let reach = f64::from(radius) * f64::from(radius);
            let mut near = Vec::new();
            let Some(work) = self.open_around(radius, &mut near).filter(|_| !self.is_enclosed)
            else {
                break;
            };
            near.retain(|it| tried < it.distance && it.distance <= reach);
            near.sort_by_key(|it| it.distance.to_bits());
            for equals in near.chunk_by_mut(|a, b| a.distance == b.distance) {
                if let Some(path) = self.cheapest(equals)? {
                    return Ok(path);
                }
            }
            if let Ok(mut nearest) =
                self.nearest_reached(Limit { voxels: work.min(full.voxels), ..full })
            {
                return self.path_to_reached(&mut nearest);
            }
            radius *= 2.0;
            tried = reach;
        }
        let mut nearest = self.nearest_reached(full)?;
        self.path_to_reached(&mut nearest)
    }

    fn path_to_reached(&mut self, nearest: &mut [Candidate<'w>]) -> Result<Path, PathError> {
        self.is_enclosed = false;
        self.cheapest(nearest)?.ok_or(PathError::NoRoute)
    }

    /// The cheapest path to one of some voxels that are equally near the goal.
    fn cheapest(&mut self, equals: &mut [Candidate<'w>]) -> Result<Option<Path>, PathError> {
        let world = self.search.pages.tracer.world;
        let start = find_end(world, "start", self.search.pages.handle_of(self.from))?;
        // Those on the start's side first, and then by position, so that the order does not depend on grids.
        equals.sort_by_key(|Candidate { voxel, .. }| {
            (
                squared_distance(world, &start, voxel).to_bits(),
                voxel.center().to_array().map(f32::to_bits),
            )
        });
        let mut best: Option<Path> = None;
        for Candidate { voxel, .. } in equals {
            let to = self.search.pages.cell_of(voxel);
            let least = self.search.costs.least()
                * Goal::new(&self.search.pages, to).estimate(&self.search.pages, self.from);
            if self.is_enclosed
                || best.as_ref().is_some_and(|best| best.cost <= least)
                || !self.search.can_be_goal(to)
                || !self.unreachable.is_empty()
                    && self.unreachable.contains(&self.search.pages.component_of(to))
            {
                continue;
            }
            let mut path = Path::default();
            match self.search.route(self.from, to, &mut path) {
                Ok(Outcome::Found) => {
                    best = best.filter(|best| best.cost <= path.cost).or(Some(path));
                }
                Ok(Outcome::Apart(_)) if self.search.pages.walker.ground.is_none() => {}
                Ok(Outcome::Apart(Way::Backward)) => {
                    self.unreachable.extend(self.search.regions.around_goal());
                }
                Ok(Outcome::Apart(Way::Forward) | Outcome::Exhausted) => self.is_enclosed = true,
                // The far side of an endless wall is no nearer.
                Err(PathError::GaveUp) if best.is_some() => break,
                Err(error) => return Err(error),
            }
        }
        Ok(best.filter(|_| !self.is_enclosed))
    }

    /// Lists open cells in a box around the goal, among them the nearest of each component. Returns how much
    /// work that was, unless it is over the limit.
    fn open_around(&mut self, radius: f32, near: &mut Vec<Candidate<'w>>) -> Option<u64> {
        let Self { search, goal, from, .. } = self;
        let world = search.pages.tracer.world;
        let home = search.pages.layout(from.page).lattice;
        let mut work = 0;
        search.pages.begin_search();
        for patch in patches(world, Sphere::new(goal.center(), radius * WIDENING).volume()) {
            let grid = patch.grid();
            let lattice = grid.geometry().lattice();
            if *lattice != home && !search.pages.walker.changes_lattice() {
                continue;
            }
            let number = search.pages.layout_of(grid);
            let layout = search.pages.layouts()[number as usize].clone();
            let points = layout.swizzle_box(patch.range().shifted(grid.geometry().first()));
            let is_convex =
                lattice == goal.grid().geometry().lattice() && !search.costs.is_by_voxel();
            let center = is_convex.then(|| layout.swizzle(place_of(goal)));
            for mut point in (IndexBox { max: points.max.with_x(points.min.x), ..points }).points()
            {
                while point.x <= points.max.x {
                    let cell = search.pages.cell_at(number, point);
                    let (cells, count) =
                        search.pages.nearest_in_row(cell, points.max.x - point.x + 1, center);
                    near.extend(ones(cells).map(|nth| {
                        let place = layout.swizzle(point + IVec3::X * nth as i32);
                        let voxel = grid.view(place - grid.geometry().first());
                        Candidate { distance: squared_distance(world, &voxel, goal), voxel }
                    }));
                    point.x += count;
                    work += 1 + u64::from(cells.count_ones());
                    if work > (search.limit.voxels / 4).max(FREE_WORK)
                        || search.pages.bytes > search.limit.bytes / 2
                    {
                        return None;
                    }
                }
            }
        }
        Some(work)
    }

    /// Of all the voxels that can be reached, those nearest to the goal.
    fn nearest_reached(&mut self, limit: Limit) -> Result<Vec<Candidate<'w>>, PathError> {
        let mut search = self.search.best_first();
        search.start_at(self.from, limit)?;
        search.run(limit)?;
        let is_start_open = self.search.can_be_goal(self.from);
        let Search { pages, nodes, .. } = &mut self.search;
        let mut nearest: Vec<Candidate> = Vec::new();
        for node in nodes.settled() {
            let cell = nodes.cell_of(node).1;
            let world = pages.tracer.world;
            let Some(voxel) =
                world.voxel(pages.handle_of(cell)).filter(|_| is_start_open || cell != self.from)
            else {
                continue;
            };
            let distance = squared_distance(world, &voxel, &self.goal);
            nearest.retain(|it| it.distance <= distance);
            if nearest.iter().all(|it| it.distance == distance) {
                nearest.push(Candidate { distance, voxel });
            }
        }
        Ok(nearest)
    }
}
