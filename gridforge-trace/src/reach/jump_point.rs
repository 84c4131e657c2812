//! Jump-point search (Harabor and Grastien, 2011 and 2014), for A* where steps cost their length.
//!
//! It passes over the cells where no route has to turn or can leave the layer. A *scan* finds the next
//! other cell along a row or a column, a word at a time. A *sweep* goes diagonally, or without diagonals
//! along z, and starts two scans at each step.
//!
//! Both stop at about the estimated length of the path and leave a node there, so that a short path
//! across a vast plain does not pay for the plain.

use glam::IVec3;

use super::back_pointer::BackPointer;
use super::best_first::BestFirst;
use super::frontier::Frontier;
use super::heuristic::Goal;
use super::nodes::Nodes;
use super::pages::{Cell, Direction, PAGE_WEIGHT, Pages};

/// A cost within this share of the lower bound is that bound, summed in another order.
const SUM_ROUNDING: f64 = 1e-12;
/// The bounds on the steps of one jump.
const REACH: [f64; 2] = [2.0, 256.0];

/// Some steps in one direction.
type Leg = (Direction, u32);

const STILL: Leg = (Direction::X, 0);

/// The jumps from one node.
struct Jumper<'j, 'a, 'w> {
    pages: &'j mut Pages<'a, 'w>,
    nodes: &'j mut Nodes,
    frontier: &'j mut Frontier,
    goal: &'j Goal,
    goal_cell: Cell,
    /// The length of a step in each level direction.
    lengths: [f64; 8],
    /// The cost of the way to the node.
    cost: f64,
    /// No path through the node costs less.
    least: f64,
    /// How many steps a jump may take. It is 1 once one has come to the goal at that least cost.
    reach: u32,
}

impl BestFirst<'_, '_, '_> {
    /// Queues the jump points of a cell, which must be among boxes and not an exit.
    pub fn jump_from(&mut self, cell: Cell, arrival: Direction, cost: f64, goal: &Goal) {
        let lengths = self.pages.page(cell.page).level_lengths;
        let shortest = lengths[Direction::X.number()].min(lengths[Direction::Z.number()]);
        let least = cost + goal.estimate(self.pages, cell);
        let steps = least * shortest.recip();
        let has_diagonals = self.pages.walker.has_diagonals;
        let directions = self.pages.level_moves(cell, arrival);
        let pages_before = self.pages.count;
        let reach = steps.clamp(REACH[0], REACH[1]) as u32;
        let mut jumper = Jumper {
            pages: self.pages,
            nodes: self.nodes,
            frontier: self.frontier,
            goal,
            goal_cell: goal.cell,
            lengths,
            cost,
            least,
            reach,
        };
        for direction in Direction::each(directions) {
            match direction.number() {
                _ if jumper.reach == 1 => break,
                0 => jumper.scan::<0>(cell, STILL),
                1 => jumper.scan::<1>(cell, STILL),
                2 if has_diagonals => jumper.scan::<2>(cell, STILL),
                3 if has_diagonals => jumper.scan::<3>(cell, STILL),
                2 => jumper.sweep::<2, 0, 1>(cell),
                3 => jumper.sweep::<3, 0, 1>(cell),
                4 => jumper.sweep::<4, 0, 2>(cell),
                5 => jumper.sweep::<5, 1, 2>(cell),
                6 => jumper.sweep::<6, 0, 3>(cell),
                _ => jumper.sweep::<7, 1, 3>(cell),
            }
        }
        self.work += PAGE_WEIGHT * (self.pages.count - pages_before);
    }
}

impl Jumper<'_, '_, '_> {
    /// Sweeps from a cell. The caller has checked that the first step is open.
    fn sweep<const DIRECTION: u32, const FIRST: usize, const SECOND: usize>(
        &mut self,
        mut cell: Cell,
    ) {
        let direction = Direction::new(DIRECTION);
        let IVec3 { x: along_x, z: along_z, .. } = direction.step();
        let mut steps = 0;
        loop {
            cell = self.pages.step(cell, direction);
            steps += 1;
            let page = self.pages.page(cell.page);
            if (cell == self.goal_cell) | (steps >= self.reach) | page.is_exit(cell.x, cell.z) {
                return self.land(cell, [STILL, (direction, steps)]);
            }
            let [own, next] = [cell.z, cell.z.wrapping_add_signed(along_z)]
                .map(|z| page.open[0].0[z as usize % 64]);
            let goes_on =
                (own & next) >> cell.x.wrapping_add_signed(along_x) & next >> cell.x & 1 != 0;
            self.scan::<FIRST>(cell, (direction, steps));
            self.scan::<SECOND>(cell, (direction, steps));
            if !goes_on {
                return;
            }
        }
    }

    #[inline(always)]
    fn scan<const DIRECTION: usize>(&mut self, Cell { mut page, x, z }: Cell, sweep: Leg) {
        let axis = DIRECTION / 2;
        let is_forward = DIRECTION.is_multiple_of(2);
        let along_and_across = |x, z| if axis == 0 { (x, z) } else { (z, x) };
        let (mut at, line) = along_and_across(x, z);
        let (goal_at, goal_line) = along_and_across(self.goal_cell.x, self.goal_cell.z);
        let mut steps = 0;
        loop {
            let here = self.pages.page(page);
            let [before, own, after] =
                [line - 1, line, line + 1].map(|it| here.open[axis].0[it as usize % 64]);
            let exits = here.exits.as_ref().map_or(0, |exits| exits[axis].0[line as usize % 64]);
            // A route may turn where a side opens after being closed.
            let opens = |side: u64| side & !if is_forward { side << 1 } else { side >> 1 };
            let has_goal = (page == self.goal_cell.page) & (line == goal_line);
            let stops =
                !own | exits | opens(before) | opens(after) | u64::from(has_goal) << goal_at;
            let ahead = stops & here.own[axis] & if is_forward { !1 << at } else { (1 << at) - 1 };
            let end = match (ahead != 0, is_forward) {
                (true, true) => ahead.trailing_zeros(),
                (true, false) => ahead.ilog2(),
                (false, true) => here.size[axis],
                (false, false) => 1,
            };
            steps += end.abs_diff(at);
            if ahead != 0 || steps >= self.reach {
                if own >> end & 1 != 0 {
                    let (x, z) = along_and_across(end, line);
                    self.land(
                        Cell { page, x, z },
                        [sweep, (Direction::new(DIRECTION as u32), steps)],
                    );
                }
                return;
            }
            if own >> (if is_forward { end + 1 } else { 0 }) & 1 == 0 {
                return;
            }
            page = self.pages.beside(page, DIRECTION);
            at = if is_forward { 0 } else { self.pages.page(page).size[axis] + 1 };
        }
    }

    #[inline]
    fn land(&mut self, cell: Cell, legs: [Leg; 2]) {
        let [sweep, scan] =
            legs.map(|(direction, steps)| f64::from(steps) * self.lengths[direction.number() % 8]);
        self.offer(cell.page, cell.x, cell.z, self.cost + sweep + scan, BackPointer::jump(legs));
    }

    /// Takes the cell apart, so that all arguments are passed in registers.
    #[inline(never)]
    fn offer(&mut self, page: u32, x: u32, z: u32, cost: f64, via: BackPointer) {
        let cell = Cell { page, x, z };
        let node = self.nodes.node_for(self.pages, cell);
        if self.nodes.offer(node, cost, via) {
            if cell == self.goal_cell && cost <= self.least * (1.0 + SUM_ROUNDING) {
                self.reach = 1;
            }
            self.frontier.push_cost(cost + self.goal.estimate(self.pages, cell), node);
        }
    }
}
