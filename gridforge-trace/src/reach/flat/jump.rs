//! Shortest paths by jump-point search (Harabor and Grastien, 2011 and 2014).
//!
//! It is A* over the few voxels where a route may have to [turn](super::moves). A *scan* finds the next
//! of those along a row or a column, a word at a time. A *sweep* goes diagonally, or without diagonals
//! along z, and starts two scans at each step.
//!
//! Both stop at about the estimated length of the path and leave a node there, so that a short path
//! across a vast plain does not pay for the plain.

use glam::IVec2;

use super::atlas::{Flat, PAGE_WORTH, Spot};
use super::moves::{START, STEPS};
use crate::flat::ones;
use crate::reach::frontier::Frontier;
use crate::reach::trail::Trail;
use crate::reach::{Path, PathError};

/// The bounds on the steps of one jump.
const REACH: [f64; 2] = [2.0, 256.0];

/// Some steps in one direction.
#[derive(Clone, Copy, Debug)]
pub(in crate::reach) struct Leg {
    direction: u8,
    steps: u16,
}

const STILL: Leg = Leg { direction: START, steps: 0 };

/// A node's key is its page and cell. It keeps the sweep and then the scan that led to it.
pub(in crate::reach) type JumpTrail = Trail<u64, [Leg; 2]>;

fn pack(Spot { page, cell: [x, z] }: Spot) -> u64 {
    u64::from(page) << 16 | u64::from(z << 8 | x)
}

fn unpack(key: u64) -> Spot {
    Spot { page: (key >> 16) as u32, cell: [key as u32 & 0xff, key as u32 >> 8 & 0xff] }
}

struct Jumper<'s, 'a, 'w> {
    flat: &'s mut Flat<'a, 'w>,
    trail: &'s mut JumpTrail,
    frontier: &'s mut Frontier,
    lengths: [f64; 8],
    goal: Spot,
    goal_place: IVec2,
    /// The number and cost of the node that it jumps from, and how many steps a jump may take.
    parent: u32,
    cost: f64,
    reach: u32,
}

impl Flat<'_, '_> {
    /// Fills an empty path.
    pub fn jump(
        &mut self,
        [from, to]: [IVec2; 2],
        max_voxels: u32,
        (trail, frontier): (&mut JumpTrail, &mut Frontier),
        path: &mut Path,
    ) -> Result<(), PathError> {
        let (start, goal, lengths) = (self.spot_at(from), self.spot_at(to), self.layout.lengths());
        trail.clear();
        frontier.clear();
        trail.entry(pack(start), || [STILL; 2]).1.offer(0.0, None);
        frontier.push(0, 0);
        let (parent, cost, reach) = Default::default();
        let jumper = Jumper {
            flat: self,
            trail,
            frontier,
            lengths,
            goal,
            goal_place: to,
            parent,
            cost,
            reach,
        };
        let last = jumper.run(max_voxels)?;

        let legs = || {
            trail
                .way_back(last)
                .flat_map(|node| [node.extra[1], node.extra[0]])
                .filter(|leg| leg.steps > 0)
        };
        path.voxels.reserve(legs().map(|leg| usize::from(leg.steps)).sum::<usize>() + 1);
        let mut place = to;
        path.voxels.extend(self.map.handle(place));
        for Leg { direction, steps } in legs() {
            for _ in 0..steps {
                place -= STEPS[usize::from(direction)];
                path.voxels.extend(self.map.handle(place));
            }
        }
        path.voxels.reverse();
        path.cost = trail.nodes()[last as usize].cost;
        path.length = path.cost;
        Ok(())
    }
}

impl Jumper<'_, '_, '_> {
    /// Returns the number of the goal.
    fn run(mut self, max_voxels: u32) -> Result<u32, PathError> {
        let per_length = self.lengths[0].min(self.lengths[2]).recip();
        while let Some(number) = self.frontier.pop() {
            let Some(node) = self.trail.settle(number) else { continue };
            let spot = unpack(node.key);
            if spot == self.goal {
                return Ok(number);
            }
            if self.trail.nodes().len() as u64 + self.flat.visited * PAGE_WORTH > max_voxels.into()
            {
                return Err(PathError::GaveUp);
            }
            let steps = (node.cost + self.estimate(spot)) * per_length;
            (self.parent, self.cost, self.reach) =
                (number, node.cost, steps.clamp(REACH[0], REACH[1]) as u32);
            let arrival = node.extra[usize::from(node.extra[1].steps > 0)].direction;
            for direction in ones(self.flat.moves_at(spot, arrival).into()) {
                match direction {
                    0 => self.scan::<0>(spot, STILL),
                    1 => self.scan::<1>(spot, STILL),
                    2 if self.flat.gait.has_diagonals => self.scan::<2>(spot, STILL),
                    3 if self.flat.gait.has_diagonals => self.scan::<3>(spot, STILL),
                    2 => self.sweep::<2, 0, 1>(spot),
                    3 => self.sweep::<3, 0, 1>(spot),
                    4 => self.sweep::<4, 0, 2>(spot),
                    5 => self.sweep::<5, 1, 2>(spot),
                    6 => self.sweep::<6, 0, 3>(spot),
                    _ => self.sweep::<7, 1, 3>(spot),
                }
            }
        }
        Err(PathError::NoRoute)
    }

    #[inline(always)]
    fn estimate(&self, spot: Spot) -> f64 {
        self.flat.layout.shortest(
            self.flat.place_of(spot),
            self.goal_place,
            self.flat.gait.has_diagonals,
        )
    }

    /// Its first step is open.
    fn sweep<const DIRECTION: usize, const FIRST: usize, const SECOND: usize>(
        &mut self,
        mut spot: Spot,
    ) {
        let mut sweep = Leg { direction: DIRECTION as u8, steps: 0 };
        loop {
            (spot, sweep.steps) = (self.flat.step(spot, DIRECTION), sweep.steps + 1);
            if spot == self.goal || u32::from(sweep.steps) == self.reach {
                return self.land(spot, [sweep, STILL]);
            }
            self.scan::<FIRST>(spot, sweep);
            self.scan::<SECOND>(spot, sweep);
            if self.flat.moves_at(spot, START) >> DIRECTION & 1 == 0 {
                return;
            }
        }
    }

    #[inline(always)]
    fn scan<const DIRECTION: usize>(&mut self, Spot { mut page, mut cell }: Spot, sweep: Leg) {
        let (axis, is_forward) = (DIRECTION / 2, DIRECTION.is_multiple_of(2));
        let (line, mut at, mut steps) = (cell[1 - axis] as usize, cell[axis], 0);
        loop {
            let here = self.flat.page(page);
            let [before, own, after] =
                [line - 1, line, line + 1].map(|it| here.lines[axis][it % 64]);
            // A route may turn where a side opens after being closed.
            let opens = |side: u64| side & !if is_forward { side << 1 } else { side >> 1 };
            let has_goal = (page == self.goal.page) & (line == self.goal.cell[1 - axis] as usize);
            let stops =
                !own | opens(before) | opens(after) | u64::from(has_goal) << self.goal.cell[axis];
            let ahead = stops & here.own[axis] & if is_forward { !1 << at } else { (1 << at) - 1 };
            let end = match (ahead != 0, is_forward) {
                (true, true) => ahead.trailing_zeros(),
                (true, false) => ahead.ilog2(),
                (false, true) => here.size[axis] as u32,
                (false, false) => 1,
            };
            steps += end.abs_diff(at);
            if ahead != 0 || steps >= self.reach {
                if own >> end & 1 != 0 {
                    cell[axis] = end;
                    let scan = Leg { direction: DIRECTION as u8, steps: steps as u16 };
                    self.land(Spot { page, cell }, [sweep, scan]);
                }
                return;
            }
            if own >> (if is_forward { end + 1 } else { 0 }) & 1 == 0 {
                return;
            }
            page = self.flat.beside(page, DIRECTION);
            at = if is_forward { 0 } else { self.flat.page(page).size[axis] as u32 + 1 };
        }
    }

    #[inline(never)]
    fn land(&mut self, spot: Spot, legs: [Leg; 2]) {
        let length = |leg: Leg| f64::from(leg.steps) * self.lengths[usize::from(leg.direction) % 8];
        let cost = self.cost + length(legs[0]) + length(legs[1]);
        let (number, node) = self.trail.entry(pack(spot), || legs);
        if node.offer(cost, Some(self.parent)) {
            node.extra = legs;
            self.frontier.push_cost(cost + self.estimate(spot), number);
        }
    }
}
