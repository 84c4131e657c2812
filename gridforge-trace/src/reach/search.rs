//! One call of a navigator: checks what was asked, and puts the work in order.

use gridforge_core::internal::{GridIndexing, GridLookup};
use gridforge_core::{GridWorld, Voxel, WorldVoxelIndex};

use super::best_first::{BestFirst, Limit, Scratch};
use super::clearance::Clearance;
use super::costs::{Costs, IMPASSABLE};
use super::nodes::Nodes;
use super::pages::{Cell, PageCache, Pages, Way};
use super::regions::{Connection, FloodLimit, Regions};
use super::walker::Walker;
use super::{DistanceField, Path, PathError};
use crate::GridTracer;
use crate::metric::place_of;

/// The share of a cost that is allowed for rounding, when it is compared with a limit.
pub(super) const COST_TOLERANCE: f64 = 1e-6;

/// What a navigator keeps between calls.
#[derive(Clone, Default)]
pub(super) struct Memory {
    pages: PageCache,
    regions: Regions,
    nodes: Nodes,
    scratch: Scratch,
}

/// A call that has yet to look at its ends.
pub(super) struct Request<'a, 'w> {
    pub tracer: GridTracer<'w>,
    pub walker: Walker,
    pub costs: Costs<'a>,
    pub max_voxels: u32,
    pub memory: &'a mut Memory,
}

/// A call that is under way.
pub(super) struct Search<'a, 'w> {
    pub pages: Pages<'a, 'w>,
    pub costs: Costs<'a>,
    pub limit: Limit,
    pub regions: &'a mut Regions,
    pub nodes: &'a mut Nodes,
    pub scratch: &'a mut Scratch,
}

/// How a search for a path has ended, short of an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Outcome {
    Found,
    /// The flood that went this way has shown that there is no route.
    Apart(Way),
    /// The search has been everywhere that it can go.
    Exhausted,
}

/// The voxel at the `end` of a path, which is "start" or "goal". A missing one is logged.
pub(super) fn find_end<'w>(
    world: &'w GridWorld,
    end: &str,
    voxel: WorldVoxelIndex,
) -> Result<Voxel<'w>, PathError> {
    world.voxel(voxel).ok_or_else(|| {
        tracing::warn!(%voxel, "the {end} of the search does not exist");
        PathError::NoSuchVoxel
    })
}

impl<'a, 'w> Request<'a, 'w> {
    pub fn begin(self, near: Voxel<'w>) -> Result<Search<'a, 'w>, PathError> {
        let Self { tracer, walker, costs, max_voxels, memory } = self;
        walker.check(near.grid().geometry().lattice())?;
        let limit = Limit::new(max_voxels);
        let Memory { pages, regions, nodes, scratch } = memory;
        if pages.follow(tracer, limit.bytes / 2) {
            regions.forget();
            if walker.held_by.intersects(tracer.mask) {
                tracing::warn!(
                    "what is to hold the walker also stops it: leave `held_by` out of the tracer's mask"
                );
            }
        }
        let pages = Pages::new(tracer, walker, pages, near);
        Ok(Search { pages, costs, limit, regions, nodes, scratch })
    }

    /// Begins a call that has two ends, and returns its start cell and the goal voxel, which is not checked yet.
    pub fn begin_between(
        self,
        ends: [WorldVoxelIndex; 2],
    ) -> Result<(Search<'a, 'w>, Cell, Voxel<'w>), PathError> {
        // Both are looked up first, so that each missing end is logged.
        let from = find_end(self.tracer.world, "start", ends[0]);
        let to = find_end(self.tracer.world, "goal", ends[1]);
        let [from, to] = [from?, to?];
        let mut search = self.begin(from)?;
        let start = search.start(from)?;
        Ok((search, start, to))
    }

    pub fn path_into(self, ends: [WorldVoxelIndex; 2], path: &mut Path) -> Result<(), PathError> {
        path.clear();
        let (mut search, from, to) = self.begin_between(ends)?;
        let to = search.goal(from, to)?;
        match search.route(from, to, path)? {
            Outcome::Found => Ok(()),
            _ => Err(PathError::NoRoute),
        }
    }

    pub fn connects(self, ends: [WorldVoxelIndex; 2]) -> Result<bool, PathError> {
        let (mut search, from, to) = self.begin_between(ends)?;
        let to = match search.goal(from, to) {
            Err(PathError::NoRoute) => return Ok(false),
            goal => goal?,
        };
        let limit = search.flood_limit(from);
        // Where floods can run into their limit, what they remember would change the answer.
        if limit.weight != u64::MAX {
            search.regions.forget();
        }
        match search.regions.connection(&mut search.pages, [from, to], limit) {
            Connection::Found => Ok(true),
            Connection::Missing(_) => Ok(false),
            Connection::Unknown => {
                let limit = search.limit;
                let mut best_first = search.best_first().toward(to);
                best_first.start_at(from, limit)?;
                Ok(best_first.run(limit)?.is_some())
            }
        }
    }

    /// Fills a field with the costs from some voxels, or to them.
    pub fn field(
        self,
        ends: &mut dyn Iterator<Item = WorldVoxelIndex>,
        way: Way,
        max_cost: f32,
        field: &mut DistanceField,
    ) {
        field.clear();
        let world = self.tracer.world;
        field.goals.extend(ends.take(self.max_voxels as usize + 1));
        let count = field.goals.len();
        field.goals.retain(|&goal| world.voxel(goal).is_some());
        if field.goals.len() < count {
            tracing::warn!(
                "{} of a field's goals do not exist, and are left out",
                count - field.goals.len()
            );
        }
        let outcome = match field.goals.first().and_then(|&goal| world.voxel(goal)) {
            _ if count > self.max_voxels as usize => Err(PathError::GaveUp),
            _ if max_cost.is_nan() || max_cost < 0.0 => {
                tracing::warn!(max_cost, "the field is empty: its max_cost is negative or NaN");
                Ok(())
            }
            Some(first) => self.begin(first).and_then(|mut search| {
                let outcome =
                    search.spread(way, f64::from(max_cost) * (1.0 + COST_TOLERANCE), field);
                field.record_map(&search.pages);
                outcome
            }),
            None => Ok(()),
        };
        field.is_complete =
            outcome.inspect_err(|error| tracing::warn!("a field is incomplete: {error}")).is_ok();
    }
}

impl<'a, 'w> Search<'a, 'w> {
    pub fn best_first(&mut self) -> BestFirst<'_, 'a, 'w> {
        BestFirst::new(&mut self.pages, &mut self.costs, self.nodes, self.scratch)
    }

    /// Where a walker on the ground lands from a voxel, or `None` if there is no floor. Any other stays there.
    pub fn landed(&self, voxel: Voxel<'w>) -> Option<Voxel<'w>> {
        let walker = &self.pages.walker;
        let clearance = Clearance { tracer: self.pages.tracer, walker, grid: voxel.grid() };
        if walker.ground.is_none() || !clearance.fits(place_of(&voxel)) {
            return Some(voxel);
        }
        clearance.voxel(clearance.landing(place_of(&voxel))?)
    }

    fn start(&mut self, voxel: Voxel<'w>) -> Result<Cell, PathError> {
        let voxel = self.landed(voxel).ok_or(PathError::NoFloor)?;
        let cell = self.pages.cell_of(&voxel);
        if !self.pages.walker.changes_lattice() && !self.pages.is_open(cell) {
            let edges = &mut self.scratch.edges;
            self.pages.list_steps(cell, Way::Forward, u32::MAX, edges);
            if edges.is_empty() {
                return Err(PathError::NoRoomAtStart);
            }
        }
        Ok(cell)
    }

    pub fn goal(&mut self, from: Cell, voxel: Voxel<'w>) -> Result<Cell, PathError> {
        let is_out_of_reach = !self.pages.walker.changes_lattice()
            && *voxel.grid().geometry().lattice() != self.pages.layout(from.page).lattice;
        if is_out_of_reach {
            return Err(PathError::NoRoute);
        }
        let voxel = self.landed(voxel).ok_or(PathError::NoFloor)?;
        let cell = self.pages.cell_of(&voxel);
        if self.can_be_goal(cell) { Ok(cell) } else { Err(PathError::BlockedGoal) }
    }

    pub fn can_be_goal(&mut self, cell: Cell) -> bool {
        self.pages.is_open(cell)
            && (self.costs.is_uniform()
                || self.costs.of_voxel(self.pages.handle_of(cell)) != IMPASSABLE)
    }

    /// A map whose pages are all within the limit of voxels needs none on its floods.
    fn flood_limit(&self, near: Cell) -> FloodLimit {
        let world = self.pages.tracer.world;
        let layout = self.pages.layout(near.page);
        let is_small = world.has_one_lattice()
            && world
                .bounding_box()
                .is_some_and(|bounds| layout.weight_of_area(&bounds) <= self.limit.voxels as f64);
        if is_small {
            return FloodLimit { weight: u64::MAX, bytes: u64::MAX };
        }
        FloodLimit { weight: self.limit.voxels / 4, bytes: self.limit.bytes / 2 }
    }

    /// Fills an empty path if there is one. The goal is open.
    ///
    /// A search that has no route goes everywhere, so the regions are asked first. On the ground they
    /// remember nothing, and are asked only as the search grows long: briefly, and then in full.
    pub fn route(&mut self, from: Cell, to: Cell, path: &mut Path) -> Result<Outcome, PathError> {
        let full = self.flood_limit(from);
        let brief = FloodLimit { weight: full.weight.min(256), ..full };
        let stages: &[_] = match self.pages.walker.ground {
            Some(_) => &[(512, brief), (1 << 15, full)],
            None => match self.regions.connection(&mut self.pages, [from, to], full) {
                Connection::Missing(way) => return Ok(Outcome::Apart(way)),
                Connection::Found | Connection::Unknown => &[],
            },
        };
        let limit = self.limit;
        let mut search =
            BestFirst::new(&mut self.pages, &mut self.costs, self.nodes, self.scratch).toward(to);
        search.start_at(from, limit)?;
        let mut found = Err(PathError::GaveUp);
        for &(voxels, flood_limit) in stages {
            found = search.run(Limit { voxels: limit.voxels.min(voxels), ..limit });
            if found.is_ok() {
                break;
            }
            let connection = self.regions.connection(search.pages, [from, to], flood_limit);
            search.pages.begin_search();
            match connection {
                Connection::Missing(way) => return Ok(Outcome::Apart(way)),
                Connection::Found => break,
                Connection::Unknown => {}
            }
        }
        let Some(goal) = found.or_else(|_| search.run(limit))? else {
            return Ok(Outcome::Exhausted);
        };
        search.retrace(goal, path);
        Ok(Outcome::Found)
    }

    fn spread(
        &mut self,
        way: Way,
        max_cost: f64,
        field: &mut DistanceField,
    ) -> Result<(), PathError> {
        let world = self.pages.tracer.world;
        let count = field.goals.len();
        field.goals.retain_mut(|goal| {
            let landed = world.voxel(*goal).and_then(|voxel| self.landed(voxel));
            landed.map(|voxel| *goal = voxel.world_index()).is_some()
        });
        if field.goals.len() < count {
            tracing::warn!(
                "{} of a field's goals have no floor below, and are left out",
                count - field.goals.len()
            );
        }
        let goals = field.goals.iter().filter_map(|&goal| world.voxel(goal));
        let mut lattices = goals.clone().map(|goal| goal.grid().geometry().lattice());
        let can_leave = self.pages.walker.changes_lattice() && world.has_lattice_seams();
        let lattice = lattices.next().filter(|&first| !can_leave && lattices.all(|it| it == first));
        let search =
            BestFirst::new(&mut self.pages, &mut self.costs, &mut field.nodes, self.scratch);
        let mut search = search.spreading(way, max_cost, lattice);
        for goal in goals {
            if !search.pages.walker.changes_lattice() {
                search.pages.walker.check(goal.grid().geometry().lattice())?;
            }
            let cell = search.pages.cell_of(&goal);
            search.start_at(cell, self.limit)?;
        }
        search.run(self.limit).map(drop)
    }
}
