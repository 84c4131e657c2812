//! Dijkstra's search, or A* where it has a goal.
//!
//! Where all steps cost their length, a cell tries only the directions that can be best. And without a goal,
//! cells within the shortest step's length of one another need no order among themselves.

use glam::IVec3;
use gridforge_core::WorldVoxelIndex;
use gridforge_core::internal::Lattice;

use super::back_pointer::BackPointer;
use super::costs::{Costs, mean};
use super::frontier::{Buckets, Frontier};
use super::heuristic::Goal;
use super::nodes::Nodes;
use super::pages::{Cell, Direction, Edge, Pages, Way};
use super::{Path, PathError};
use crate::metric::squared_length;

/// The memory is checked after this many voxels, as each takes little of it.
const CHECK_INTERVAL: u64 = 256;

/// The loop is compiled for each *mode*, which is a set of these.
const WEIGHTED: u8 = 1;
const GOAL: u8 = 2;
const BUCKETS: u8 = 4;

const fn is_weighted(mode: u8) -> bool {
    mode & WEIGHTED != 0
}

const fn has_goal(mode: u8) -> bool {
    mode & GOAL != 0
}

/// How much a search may do before it gives up.
#[derive(Clone, Copy, Debug)]
pub(super) struct Limit {
    pub voxels: u64,
    /// The memory of its pages and nodes.
    pub bytes: u64,
}

impl Limit {
    /// The limit for a navigator's `max_voxels`. The memory runs out first only if the voxels are scattered.
    pub fn new(voxels: u32) -> Self {
        let voxels = u64::from(voxels);
        Self { voxels, bytes: 24 * voxels + (4 << 20) }
    }
}

/// The memory that one search uses, besides its nodes.
#[derive(Clone, Debug, Default)]
pub(super) struct Scratch {
    frontier: Frontier,
    buckets: Buckets,
    pub edges: Vec<Edge>,
}

pub(super) struct BestFirst<'s, 'a, 'w> {
    pub pages: &'s mut Pages<'a, 'w>,
    pub nodes: &'s mut Nodes,
    pub frontier: &'s mut Frontier,
    buckets: &'s mut Buckets,
    edges: &'s mut Vec<Edge>,
    costs: &'s mut Costs<'a>,
    way: Way,
    goal: Option<Goal>,
    max_cost: f64,
    /// One over the length of the shortest step if it uses the buckets, and else 0.
    per_length: f64,
    /// How many voxels it has looked at.
    pub work: u64,
}

/// The node that steps are being taken from.
#[derive(Clone, Copy)]
struct Origin {
    node: u32,
    cost: f64,
    /// Where the costs are by voxel, its own. Where they are by step, its handle.
    weight: f32,
    handle: Option<WorldVoxelIndex>,
}

impl<'s, 'a, 'w> BestFirst<'s, 'a, 'w> {
    /// A search that spreads forward without end, from no start.
    pub fn new(
        pages: &'s mut Pages<'a, 'w>,
        costs: &'s mut Costs<'a>,
        nodes: &'s mut Nodes,
        Scratch { frontier, buckets, edges }: &'s mut Scratch,
    ) -> Self {
        pages.begin_search();
        nodes.clear();
        frontier.clear();
        buckets.clear();
        // An impassable step costs more than any limit.
        let max_cost = f64::MAX;
        Self {
            pages,
            nodes,
            frontier,
            buckets,
            edges,
            costs,
            way: Way::Forward,
            goal: None,
            max_cost,
            per_length: 0.0,
            work: 0,
        }
    }

    /// Makes it head for a cell, and end there.
    pub fn toward(self, goal: Cell) -> Self {
        self.pages.enter(goal.page);
        Self { goal: Some(Goal::new(self.pages, goal)), ..self }
    }

    /// Makes it spread as far as a cost, from starts on one lattice if it is given.
    pub fn spreading(self, way: Way, max_cost: f64, lattice: Option<&Lattice>) -> Self {
        let per_length = |lattice| {
            let shortest = IVec3::AXES
                .map(|step| squared_length(lattice, step))
                .into_iter()
                .fold(f64::MAX, f64::min);
            let is_even = squared_length(lattice, IVec3::ONE) <= shortest * 64.0;
            (is_even && self.costs.is_uniform()).then(|| shortest.sqrt().recip())
        };
        let per_length = lattice.and_then(per_length).unwrap_or(0.0);
        Self { way, max_cost: max_cost.min(f64::MAX), per_length, ..self }
    }

    pub fn start_at(&mut self, cell: Cell, limit: Limit) -> Result<(), PathError> {
        let node = self.nodes.node_for(self.pages, cell);
        self.nodes.costs[node as usize] = 0.0;
        self.nodes.back_pointers[node as usize] = BackPointer::START;
        if self.per_length > 0.0 {
            self.buckets.push(0.0, node);
        } else {
            self.frontier.push(0, node);
        }
        self.check(limit)
    }

    /// Returns the node of the goal if it comes to that. One that has a goal can go on after giving up.
    pub fn run(&mut self, limit: Limit) -> Result<Option<u32>, PathError> {
        let found = match (self.costs.is_uniform(), self.goal.is_some()) {
            _ if self.per_length > 0.0 => self.run_as::<BUCKETS>(limit),
            (true, true) => self.run_as::<GOAL>(limit),
            (false, true) => self.run_as::<{ WEIGHTED | GOAL }>(limit),
            (true, false) => self.run_as::<0>(limit),
            (false, false) => self.run_as::<WEIGHTED>(limit),
        };
        if self.pages.has_lost_steps { Err(PathError::GaveUp) } else { found }
    }

    #[inline]
    fn check(&self, limit: Limit) -> Result<(), PathError> {
        let is_within = self.pages.bytes + self.nodes.bytes() <= limit.bytes
            && self.nodes.parents.len() < BackPointer::MAX_PARENTS / 2
            && !self.pages.has_lost_steps;
        if is_within { Ok(()) } else { Err(PathError::GaveUp) }
    }

    #[inline(never)]
    fn run_as<const MODE: u8>(&mut self, limit: Limit) -> Result<Option<u32>, PathError> {
        let mut next_check = 0;
        let goal = self.goal;
        let goal = goal.as_ref().filter(|_| has_goal(MODE));
        while let Some(node) =
            if MODE == BUCKETS { self.buckets.pop() } else { self.frontier.pop() }
        {
            let via = self.nodes.back_pointers[node as usize];
            if via.is_settled() {
                continue;
            }
            let cost = self.nodes.costs[node as usize];
            if MODE == BUCKETS && self.buckets.is_early(cost * self.per_length) {
                self.push::<MODE>(node, cost);
                continue;
            }
            self.work += 1;
            if self.work > next_check {
                if self.work > limit.voxels || self.check(limit).is_err() {
                    self.frontier.push(0, node);
                    return Err(PathError::GaveUp);
                }
                next_check = limit.voxels.min(self.work + CHECK_INTERVAL);
            }
            self.nodes.back_pointers[node as usize] = via.settled();
            let (block, cell) = self.nodes.cell_of(node);
            if goal.is_some_and(|goal| goal.cell == cell) {
                return Ok(Some(node));
            }
            let origin = self.origin::<MODE>(node, cell, cost);
            let arrival = if is_weighted(MODE) { Direction::NONE } else { via.direction() };
            let page = self.pages.page(cell.page);
            if page.is_exit(cell.x, cell.z)
                || via == BackPointer::START && !self.pages.is_open(cell)
            {
                self.leave_exit::<MODE>(origin, cell, arrival);
                // One step from an exit can read many pages.
                next_check *= u64::from(self.pages.bytes <= limit.bytes);
            } else if let Some(goal) = goal.filter(|_| !is_weighted(MODE) && !page.is_hex) {
                self.jump_from(cell, arrival, origin.cost, goal);
            } else {
                self.step_level::<MODE>(origin, block, cell, arrival);
            }
        }
        Ok(None)
    }

    #[inline]
    fn origin<const MODE: u8>(&mut self, node: u32, cell: Cell, cost: f64) -> Origin {
        let mut origin = Origin { node, cost, weight: 1.0, handle: None };
        if is_weighted(MODE) && self.costs.is_by_step() {
            origin.handle = Some(self.pages.handle_of(cell));
        } else if is_weighted(MODE) {
            origin.weight = self.weight_of(node, cell);
        }
        origin
    }

    #[inline]
    fn step_level<const MODE: u8>(
        &mut self,
        origin: Origin,
        block: u32,
        cell: Cell,
        arrival: Direction,
    ) {
        let page = self.pages.page(cell.page);
        let is_inner = page.is_inner(cell.x, cell.z);
        let lengths = page.level_lengths;
        let settled = if is_weighted(MODE) { self.nodes.settled_around(block, cell) } else { 0 };
        let directions = self.pages.level_moves(cell, arrival) & !settled;

        for direction in Direction::each(directions) {
            let length = lengths[direction.number() % 8];
            let (to, node) = if is_inner {
                let IVec3 { x, z, .. } = direction.step();
                let to = Cell {
                    x: cell.x.wrapping_add_signed(x),
                    z: cell.z.wrapping_add_signed(z),
                    ..cell
                };
                (to, self.nodes.node_beside(block, cell, direction))
            } else {
                self.cross_edge(cell.page, cell.x, cell.z, direction)
            };

            self.relax::<MODE>(
                origin,
                node,
                Edge { to, via: BackPointer::step(direction), length },
            );
        }
    }

    /// Takes the cell apart, so that all arguments are passed in registers.
    #[inline(never)]
    fn cross_edge(&mut self, page: u32, x: u32, z: u32, direction: Direction) -> (Cell, u32) {
        let to = self.pages.step(Cell { page, x, z }, direction);
        (to, self.nodes.node_for(self.pages, to))
    }

    #[inline(never)]
    fn leave_exit<const MODE: u8>(&mut self, origin: Origin, cell: Cell, arrival: Direction) {
        let steps = self.pages.steps(cell, arrival, self.way);
        let layout = self.pages.page(cell.page).layout as usize;
        for direction in Direction::each(steps.directions) {
            let to = self.pages.follow(cell, &steps, direction);
            let node = self.nodes.node_for(self.pages, to);
            let length = self.pages.layouts()[layout].length(direction);
            self.relax::<MODE>(
                origin,
                node,
                Edge { to, via: BackPointer::step(direction), length },
            );
        }
        if !steps.has_far_steps() {
            return;
        }
        self.edges.clear();
        self.pages.list_far_steps(cell, steps, self.way, self.edges);
        let mut parent = None;
        for nth in 0..self.edges.len() {
            let mut edge = self.edges[nth];
            if edge.via.direction() == Direction::OTHER_LATTICE {
                edge.via = *parent.get_or_insert_with(|| {
                    self.nodes.parents.push(origin.node);
                    BackPointer::from_other_lattice(self.nodes.parents.len() - 1)
                });
            }
            let node = self.nodes.node_for(self.pages, edge.to);
            self.relax::<MODE>(origin, node, edge);
        }
    }

    #[inline(always)]
    fn relax<const MODE: u8>(&mut self, origin: Origin, node: u32, edge: Edge) {
        let mut cost = origin.cost + edge.length;
        if is_weighted(MODE) {
            if self.nodes.back_pointers[node as usize].is_settled() {
                return;
            }
            cost = origin.cost + self.cost_of(origin, node, edge);
        }
        if (has_goal(MODE) || cost <= self.max_cost) && self.nodes.offer(node, cost, edge.via) {
            let least = if is_weighted(MODE) { self.costs.least() } else { 1.0 };
            match &self.goal {
                Some(goal) if has_goal(MODE) => {
                    self.push::<MODE>(node, cost + least * goal.estimate(self.pages, edge.to));
                }
                _ => self.push::<MODE>(node, cost),
            }
        }
    }

    #[inline]
    fn push<const MODE: u8>(&mut self, node: u32, priority: f64) {
        if MODE == BUCKETS {
            self.buckets.push(priority * self.per_length, node);
        } else {
            self.frontier.push_cost(priority, node);
        }
    }

    #[inline(always)]
    fn cost_of(&mut self, origin: Origin, node: u32, edge: Edge) -> f64 {
        let Some(own) = origin.handle else {
            return edge.length * mean(origin.weight, self.weight_of(node, edge.to));
        };
        let other = self.pages.handle_of(edge.to);
        match self.way {
            Way::Forward => self.costs.of_step(own, other, edge.length),
            Way::Backward => self.costs.of_step(other, own, edge.length),
        }
    }

    /// The user's cost for a voxel, which is asked for once.
    #[inline(always)]
    fn weight_of(&mut self, node: u32, cell: Cell) -> f32 {
        let weight = self.nodes.weight_mut(node);
        if *weight == 0.0 {
            *weight = self.costs.of_voxel(self.pages.handle_of(cell));
        }
        *weight
    }

    /// Fills an empty path with the way to a settled node.
    pub fn retrace(&mut self, mut node: u32, path: &mut Path) {
        path.cost = self.nodes.costs[node as usize];
        let (mut layout, mut point) = self.nodes.point_of(node);
        path.voxels.push(self.pages.handle_at(layout, point));
        while self.nodes.back_pointers[node as usize] != BackPointer::START.settled() {
            let via = self.nodes.back_pointers[node as usize];
            if let Some(parent) = via.parent() {
                let cell = self.nodes.cell_of(node).1;
                node = self.nodes.parents[parent];
                path.length += Goal::new(self.pages, cell)
                    .straight_line(self.pages, self.nodes.cell_of(node).1);
                (layout, point) = self.nodes.point_of(node);
                path.voxels.push(self.pages.handle_at(layout, point));
                continue;
            }
            for (step, count) in via.legs().into_iter().filter(|leg| leg.1 > 0) {
                if !self.costs.is_uniform() {
                    let own = &self.pages.layouts()[layout as usize];
                    let length = squared_length(&own.lattice, own.swizzle(step)).sqrt();
                    path.length += f64::from(count) * length;
                }
                self.pages.push_handles(layout, point - step, -step, count, &mut path.voxels);
                point -= step * count as i32;
            }
            node = self
                .nodes
                .settled_at(self.pages.layouts(), layout, point)
                .expect("a parent is settled");
        }
        path.voxels.reverse();
        if self.costs.is_uniform() {
            path.length = path.cost;
        }
    }
}
