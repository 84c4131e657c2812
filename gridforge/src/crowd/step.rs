//! The passes of one step. Each writes one unit's data from what the last pass left, so their order, and the
//! number of threads, has no say.

use glam::{Vec2, Vec3Swizzles};

use super::Status;
use super::agent::{Agent, Role};
use super::arrival::Gatherings;
use super::avoidance::Surroundings;
use super::contacts::Contacts;
use super::neighbors::Neighbors;
use super::threads::Threads;
use super::unit::Unit;
use crate::shape::Sphere;
use crate::{GridWorld, Vec3, VoxelOccupant, VoxelWorld};

/// Of sharing out the contacts.
const ROUNDS: u32 = 4;
/// The share of a change of velocity that a unit makes in a step.
const AGILITY: f32 = 0.25;
/// In its radii: a unit that is not going anywhere makes no shorter move, so that all come to rest.
const SHORTEST_MOVE: f32 = 0.002;
/// For so many steps after a wall has stopped it, a unit counts as near one.
const WALL_STEPS: u8 = 8;
/// The [delay](Unit::delay) from which a unit is stuck.
const STUCK: f32 = 60.0;

/// The memory that a step works in. Nothing in it changes the outcome of the next.
#[derive(Debug, Default)]
pub(super) struct Step {
    pub agents: Vec<Agent>,
    pub neighbors: Vec<Neighbors>,
    contacts: Vec<Contacts>,
    /// After the last round, and after this one.
    moves: [Vec<Vec2>; 2],
    ends: Vec<Vec3>,
    gatherings: Gatherings,
    /// Whether nobody wanted to move in the last step, or had to, and the agents have not changed since.
    pub is_at_rest: bool,
    pub is_piled: bool,
}

impl Step {
    pub fn resize(&mut self, count: usize) {
        self.agents.resize(count, Agent::default());
        self.neighbors.resize(count, Neighbors::default());
        self.contacts.resize(count, Contacts::default());
        self.moves.iter_mut().for_each(|moves| moves.resize(count, Vec2::ZERO));
        self.ends.resize(count, Vec3::ZERO);
    }

    /// Works out where everyone ends.
    pub fn solve(&mut self, grids: &GridWorld, units: &mut [Unit], lookout: f32, threads: Threads) {
        let Self {
            agents, neighbors, contacts, moves: [moves, next_moves], ends, gatherings, ..
        } = self;
        gatherings.count(agents, units, grids);
        threads.for_each(units, contacts, moves, |nth, unit, contacts, motion| {
            let agent = &agents[nth];
            let neighbors = neighbors[nth].as_slice();
            *motion = match agent.role {
                Role::Stopped => gatherings.make_room(nth, unit),
                Role::Moving => {
                    let detour = gatherings.join(agent, unit, neighbors, agents, grids);
                    let wish =
                        Surroundings { agent, neighbors, agents, lookout }.steer(unit, detour);
                    if unit.stop.is_some() { Vec2::ZERO } else { with_inertia(agent, wish) }
                }
                _ => agent.wish,
            };
            unit.speed = contacts.fill(agent, motion, neighbors, agents);
        });
        for _ in 0..ROUNDS {
            threads.for_each(units, contacts, next_moves, |nth, unit, contacts, motion| {
                *motion = moves[nth];
                if !contacts.is_empty() {
                    *motion = contacts.relax(*motion, moves);
                    // Its neighbours must know that a wall keeps it from yielding.
                    if unit.wall_steps > 0 && !agents[nth].is_in_wall && *motion != Vec2::ZERO {
                        *motion =
                            agents[nth].way_to(grids, slide(&agents[nth], grids, *motion).xz());
                    }
                }
            });
            std::mem::swap(moves, next_moves);
        }
        threads.for_each(units, moves, ends, |nth, unit, motion, end| {
            *end = end_of(&agents[nth], unit, grids, *motion);
        });
    }

    /// Moves the occupants, and notes how each unit has fared.
    pub fn apply<O: VoxelOccupant>(&mut self, world: &mut VoxelWorld<O>, units: &mut [Unit]) {
        if self.ends.iter().zip(&self.agents).any(|(&end, agent)| end != agent.position) {
            let mut ends = self.ends.iter();
            world.update_all(|occupant| {
                ends.next().into_iter().for_each(|&end| occupant.set_position(end));
            });
        }
        // A step may be left out only if it would change nothing, whatever has happened to walls and full voxels.
        let is_content = |((agent, unit), &motion): ((&Agent, &Unit), &Vec2)| {
            unit.wall_steps == 0 && is_negligible(agent, motion)
        };
        let are_all_content = self.agents.iter().zip(&*units).zip(&self.moves[0]).all(is_content);
        // The last to stop count as arrived only when all are still.
        let is_anyone_moving = self.agents.iter().any(|agent| agent.role.is_going());
        let is_still = !is_anyone_moving
            && world.occupants().zip(&self.agents).all(|(occupant, agent)| {
                occupant.position() == agent.position && agent.velocity == Vec2::ZERO
            });
        for ((agent, unit), occupant) in self.agents.iter().zip(&mut *units).zip(world.occupants())
        {
            note_move(agent, unit, world.layers().grids, occupant.position());
            unit.status = match agent.role {
                Role::Idle | Role::Holding => Status::Idle,
                Role::Lost => Status::NoRoute,
                Role::Stopped if is_anyone_moving || is_still || unit.status == Status::Arrived => {
                    Status::Arrived
                }
                _ if unit.delay > STUCK => Status::Stuck,
                _ => Status::UnderWay,
            };
        }
        self.is_at_rest = is_still && are_all_content;
    }
}

#[inline]
fn is_negligible(agent: &Agent, motion: Vec2) -> bool {
    motion == Vec2::ZERO || !agent.role.is_going() && motion.length() < agent.radius * SHORTEST_MOVE
}

/// A unit turns and speeds up over a few steps, except in the last two before its goal.
#[inline]
fn with_inertia(agent: &Agent, wish: Vec2) -> Vec2 {
    if agent.remaining <= agent.speed * 2.0 {
        return wish;
    }
    (agent.velocity + (wish - agent.velocity) * AGILITY).clamp_length_max(agent.speed)
}

#[inline]
fn slide(agent: &Agent, grids: &GridWorld, motion: Vec2) -> Vec3 {
    let ball = Sphere::new(agent.position, agent.radius);
    agent.at(agent.tracer(grids).slide(ball, motion.extend(0.0).xzy()).position().xz())
}

#[inline]
fn end_of(agent: &Agent, unit: &mut Unit, grids: &GridWorld, motion: Vec2) -> Vec3 {
    if is_negligible(agent, motion) || !motion.is_finite() {
        return agent.position;
    }
    let straight = agent.at(agent.position.xz() + motion);
    if agent.is_in_wall {
        // It may not enter another blocked voxel, so from deep in a wall it leaps.
        let voxel = grids.locate(straight);
        let is_open = voxel.and_then(|it| grids.voxel(it)).is_some_and(|it| !it.blocks(agent.mask));
        let can_walk = is_open || voxel == grids.locate(agent.position);
        return unit
            .way_out
            .map_or(agent.position, |way_out| if can_walk { straight } else { agent.at(way_out) });
    }
    let end = slide(agent, grids, motion);
    if end != straight
        && grids.offset(end, straight).length_squared() > motion.length_squared() / 1024.0
    {
        unit.wall_steps = WALL_STEPS;
    }
    end
}

#[inline]
fn note_move(agent: &Agent, unit: &mut Unit, grids: &GridWorld, end: Vec3) {
    let scale = agent.scale();
    unit.velocity = grids.offset(agent.position, end).xz();
    unit.wall_steps = unit.wall_steps.saturating_sub(1);
    // Backing off is no progress.
    let progress = if unit.is_jammed() { 3.0 * scale } else { scale };
    if !agent.role.is_going()
        || agent.way_to(grids, unit.mark).length_squared() > progress * progress
    {
        unit.mark = end.xz();
        unit.delay = 0.0;
    } else if agent.speed > 0.0 {
        let before = unit.attempts();
        unit.delay += agent.speed / scale;
        // The way round those who hold may be closed on this side.
        if unit.attempts() != before {
            unit.side = -unit.side.signum();
        }
    }
}
