//! When a unit stops for its goal, and when it sets off again.
//!
//! The first stops at the goal itself. The others stop when they come up against one that has, but only within
//! the disc that this *gathering* needs, or the stops would run back along the column. Outside it they go round,
//! while the gathering shuffles back to keep the goal in its middle. Where walls leave no room for that, a unit
//! stops once it has been held up for a while.

use glam::{Vec2, Vec3Swizzles};
use hashbrown::HashMap;

use super::agent::{Agent, Planner, Role};
use super::neighbors::Neighbor;
use super::unit::{Stop, Unit};
use crate::{DistanceField, GridWorld};

// Lengths are in a unit's radii, and times in how many of those it could have gone.

/// The share of a gathering's disc that bodies cover.
const PACKING: f32 = 0.77;
/// The share of those still to come that the disc leaves room for.
const RESERVED: f32 = 0.4;
/// When those are under this share of the gathering, they cannot form a column.
const LAST_FEW: f32 = 0.02;
/// A unit is up against another across this gap, and is blocked below this share of its speed.
const TOUCHING: f32 = 0.1;
const BLOCKED: f32 = 0.28;
/// In this time a unit that waits comes to accept a place one further out.
const PATIENCE: f32 = 55.0;
/// It accepts any place after this time, and that of going so many of the gathering's radii round it.
const LONGEST_WAIT: f32 = 8.0;
const LONGEST_DETOUR: f32 = 1.4;
/// The tangent of the angle by which it turns to go round, until it has got nowhere for this long.
const DETOUR_TURN: f32 = 0.73;
const DETOUR_TIME: f32 = 5.0;
/// In the gathering's radii: how far off centre it may be, and from where on walls have given it its shape.
const CENTERED: f32 = 0.1;
const WALLED_IN: f32 = 0.7;
/// The share of their speed at which it shuffles back.
const SHUFFLE: f32 = 0.28;
/// How far a unit may be pushed out from where it stopped.
const LEASH: f32 = 1.5;
/// One that covers its goal stops when it has got no nearer for this long.
const JOSTLED: f32 = 2.0;
/// One that has got nowhere for this long stops at a gathering, or this far from its goal.
const HELD_UP: f32 = 30.0;
const SHUT_OUT: f32 = 2.5;

/// Those who have stopped round one point.
#[derive(Clone, Copy, Debug, Default)]
struct Gathering {
    center: Vec2,
    /// The sum of their squared radii, and of their offsets from the centre times those.
    area: f32,
    moment: Vec2,
    /// That of the disc which they need, with some of those who are still to come.
    radius: f32,
    /// Whether anyone is joining them.
    is_growing: bool,
    /// Whether so few are still to come that they may stop wherever they meet it.
    is_nearly_whole: bool,
}

#[derive(Debug, Default)]
pub(super) struct Gatherings {
    all: Vec<Gathering>,
    /// For each stopped unit, the number of its own.
    numbers: Vec<u32>,
    by_goal_and_center: HashMap<(u64, [u32; 2]), u32>,
    /// For each goal that has one: the squared radii of those on their way, and whether any is joining.
    coming: HashMap<u64, (f32, bool)>,
}

impl Gatherings {
    pub fn count(&mut self, agents: &[Agent], units: &[Unit], grids: &GridWorld) {
        self.all.clear();
        self.by_goal_and_center.clear();
        self.coming.clear();
        if self.numbers.len() != agents.len() {
            // As many as there can be, so that no later step allocates.
            self.numbers.resize(agents.len(), 0);
            self.all.reserve(agents.len());
            self.by_goal_and_center.reserve(agents.len());
            self.coming.reserve(agents.len());
        }
        for ((agent, unit), number) in agents.iter().zip(units).zip(&mut self.numbers) {
            let (Role::Stopped, Some(Stop { center, .. })) = (agent.role, &unit.stop) else {
                continue;
            };
            *number = *self
                .by_goal_and_center
                .entry((agent.goal, center.to_array().map(f32::to_bits)))
                .or_insert_with(|| {
                    self.coming.insert(agent.goal, (0.0, false));
                    self.all.push(Gathering { center: *center, ..Gathering::default() });
                    self.all.len() as u32 - 1
                });
            let gathering = &mut self.all[*number as usize];
            gathering.area += agent.radius * agent.radius;
            gathering.moment -= agent.way_to(grids, *center) * (agent.radius * agent.radius);
        }
        for (agent, unit) in
            agents.iter().zip(units).filter(|(agent, _)| agent.role == Role::Moving)
        {
            if let Some((area, is_joining)) = self.coming.get_mut(&agent.goal) {
                *area += agent.radius * agent.radius;
                *is_joining |= unit.wait > 0.0 && !unit.is_held_up();
            }
        }
        // Each gets its own result, so the order of the map has no say.
        for (&(goal, _), &number) in &self.by_goal_and_center {
            let gathering = &mut self.all[number as usize];
            let (coming, is_joining) = self.coming[&goal];
            gathering.radius =
                ((gathering.area + (coming * RESERVED).min(gathering.area)) / PACKING).sqrt();
            gathering.is_growing = is_joining;
            gathering.is_nearly_whole = coming < gathering.area * LAST_FEW;
        }
    }

    fn of(&self, stopped: usize) -> &Gathering {
        &self.all[self.numbers[stopped] as usize]
    }

    /// Stops a moving unit that is up against a gathering at its goal. If that has no room for it there, it
    /// returns the way round to the lighter side.
    #[inline]
    pub fn join(
        &self,
        agent: &Agent,
        unit: &mut Unit,
        neighbors: &[Neighbor],
        agents: &[Agent],
        grids: &GridWorld,
    ) -> Vec2 {
        let has_stopped = |it: &&Neighbor| {
            let other = &agents[it.number as usize];
            other.role == Role::Stopped && other.goal == agent.goal
        };
        let Some(nearest) =
            neighbors.iter().filter(has_stopped).min_by(|a, b| a.gap.total_cmp(&b.gap))
        else {
            return Vec2::ZERO;
        };
        let Gathering { center, moment, radius, is_nearly_whole, .. } =
            *self.of(nearest.number as usize);
        let (inward, distance) = agent.way_to(grids, center).normalize_and_length();
        let room = radius + agent.radius * (1.0 + unit.wait / PATIENCE);
        let is_in_place = (distance <= room || is_nearly_whole)
            && agent.velocity.dot(inward) <= agent.speed * BLOCKED;
        let has_waited = unit.wait > LONGEST_WAIT + LONGEST_DETOUR * radius / agent.scale();
        if nearest.gap <= agent.scale() * TOUCHING
            && (is_in_place || has_waited || unit.is_held_up())
        {
            unit.stop_at(center, distance.max(room), agent.scale());
            return Vec2::ZERO;
        }
        unit.wait += agent.speed / agent.scale().max(f32::MIN_POSITIVE);
        if distance - nearest.gap <= room || unit.delay > DETOUR_TIME {
            return Vec2::ZERO;
        }
        inward.perp() * DETOUR_TURN * if inward.perp().dot(moment) > 0.0 { -1.0 } else { 1.0 }
    }

    /// The move of a stopped unit.
    #[inline]
    pub fn make_room(&self, number: usize, unit: &mut Unit) -> Vec2 {
        let Gathering { area, moment, radius, is_growing, .. } = *self.of(number);
        let Some(stop) = unit.stop.as_mut().filter(|_| is_growing && area > 0.0) else {
            return Vec2::ZERO;
        };
        stop.leash = stop.leash.max(radius);
        let (side, off_center) = (moment / (area * radius)).normalize_and_length();
        if unit.wall_steps > 0 || off_center > WALLED_IN {
            return Vec2::ZERO;
        }
        -side * unit.speed * ((off_center - CENTERED) / CENTERED).clamp(0.0, 1.0) * SHUFFLE
    }
}

impl Unit {
    fn stop_at(&mut self, center: Vec2, distance: f32, scale: f32) {
        self.stop = Some(Stop { center, leash: distance + scale * LEASH });
    }

    fn is_held_up(&self) -> bool {
        self.delay > HELD_UP
    }
}

impl Planner<'_> {
    /// Whether the unit had stopped, and has not been pushed away since.
    #[inline]
    pub fn stays_stopped(&mut self) -> bool {
        let Some(stop) = self.unit.stop else { return false };
        let distance = self.agent.way_to(self.grids, stop.center).length();
        if distance <= stop.leash {
            self.agent.role = Role::Stopped;
            self.agent.remaining = distance;
        } else {
            self.unit.stop = None;
        }
        self.unit.stop.is_some()
    }

    /// Stops it if it is at a goal, or cannot get nearer for others. Returns whether it did.
    #[inline]
    pub fn stops_at(&mut self, goal: Vec2) -> bool {
        let Agent { remaining, radius, .. } = *self.agent;
        let is_jostled = self.unit.delay > JOSTLED && remaining <= radius;
        let is_shut_out = self.unit.is_held_up() && remaining <= SHUT_OUT * radius;
        // Far from the origin, a shorter move is lost in rounding.
        let is_there =
            remaining <= (self.agent.scale() / 64.0).max(goal.abs().max_element() * f32::EPSILON);
        (is_there || is_jostled || is_shut_out) && self.stop(goal, remaining)
    }

    /// The same for one that is held up next to a field's goal, which may be in a wall.
    #[inline]
    pub fn stops_short_of(&mut self, field: &DistanceField) -> bool {
        if !self.unit.is_held_up() {
            return false;
        }
        let route = std::iter::successors(self.grids.locate(self.agent.position), |&voxel| {
            field.next(voxel)
        });
        let goal = route.take(4).find(|&voxel| field.distance(voxel) == Some(0.0));
        goal.and_then(|goal| self.grids.voxel(goal)).is_some_and(|goal| {
            let distance = self.agent.way_to(self.grids, goal.center().xz()).length();
            distance <= SHUT_OUT * self.agent.radius + goal.grid().voxel_size().xz().length() / 2.0
                && self.stop(goal.center().xz(), distance)
        })
    }

    fn stop(&mut self, center: Vec2, distance: f32) -> bool {
        self.unit.stop_at(center, distance, self.agent.scale());
        self.stays_stopped()
    }
}
