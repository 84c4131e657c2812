//! Where a moving unit heads, given those around it.
//!
//! Each reason to turn adds to one sum: the tangent of the angle, toward [`Vec2::perp`] of its heading. *Right*
//! is the other way, which is the same side for everyone, so two who meet head on miss each other.

use glam::Vec2;

use super::agent::{Agent, Role};
use super::goals::mix;
use super::neighbors::Neighbor;
use super::unit::Unit;

/// The largest sum.
const MAX_TURN: f32 = 1.85;
/// The weight of turning away from others on the move, and how much more for those ahead.
const SEPARATION: f32 = 2.9;
const SEPARATION_AHEAD: f32 = 0.6;
/// Of turning the way that those ahead with the same goal go.
const ALIGNMENT: f32 = 3.5;
/// Of turning away from one that it would run into.
const SWERVE: f32 = 3.2;
/// In their two radii: by how much it wants to miss that one. It keeps right of an oncoming one that is by less
/// than the bias on the wrong side.
const MISS: f32 = 1.1;
const BIAS: f32 = 0.3;
/// Of keeping right in traffic: in the open, by a wall, and as a share when it tries the left.
const KEEP_RIGHT: f32 = 3.1;
const KEEP_RIGHT_BY_WALL: f32 = 2.35;
const KEEP_LEFT: f32 = 0.7;
/// The cosines from which another is oncoming, and is ahead.
const ONCOMING: f32 = 0.3;
const AHEAD: f32 = 0.5;
/// The share of the sense of traffic that is lost in going a radius, and that a neighbour takes over.
const TRAFFIC_FADE: f32 = 0.2;
const TRAFFIC_RELAY: f32 = 0.95;
/// In its radii: how far a unit backs off.
const BACK_OFF: f32 = 2.5;

/// A moving unit, and its neighbours.
pub(super) struct Surroundings<'a> {
    pub agent: &'a Agent,
    pub neighbors: &'a [Neighbor],
    pub agents: &'a [Agent],
    /// The widest gap that a neighbour can have.
    pub lookout: f32,
}

impl Surroundings<'_> {
    /// The move that it would like to make. `detour` is the way round those who have stopped at its goal.
    #[inline]
    pub fn steer(&self, unit: &mut Unit, detour: Vec2) -> Vec2 {
        let (heading, speed) = self.agent.wish.normalize_and_length();
        if speed == 0.0 || self.neighbors.is_empty() && unit.traffic == 0.0 {
            unit.side = 0;
            return self.agent.wish;
        }
        if let Some(away) = self.way_to_back_off(unit) {
            return away * speed;
        }
        let heading =
            if detour == Vec2::ZERO { heading } else { (heading + detour).normalize_or(heading) };
        let turn = self.turn(unit, heading).clamp(-MAX_TURN, MAX_TURN);
        self.round_holders(unit, (heading + heading.perp() * turn).normalize_or(heading)) * speed
    }

    /// A few can wedge each other in a gap. So at the start of each later attempt, a unit may back off, by lot.
    #[inline]
    fn way_to_back_off(&self, unit: &Unit) -> Option<Vec2> {
        if !unit.is_jammed() || unit.delay % Unit::ATTEMPT > BACK_OFF || unit.wait > 0.0 {
            return None;
        }
        let lot = mix(mix(unit.id.get()) ^ u64::from(unit.attempts()));
        let pressing = self
            .near()
            .filter(|(it, other)| other.role == Role::Moving && it.gap < self.agent.scale());
        let push: Vec2 = pressing.map(|(it, _)| -it.normal).sum();
        (push != Vec2::ZERO && lot.is_multiple_of(2))
            .then(|| (push - self.agent.wish.normalize_or_zero()).normalize_or_zero())
    }

    /// The neighbours that are nearer than its goal.
    #[inline]
    fn near(&self) -> impl Iterator<Item = (&Neighbor, &Agent)> {
        self.neighbors
            .iter()
            .filter(|it| it.gap < self.agent.remaining)
            .map(|it| (it, &self.agents[it.number as usize]))
    }

    #[inline]
    fn turn(&self, unit: &mut Unit, heading: Vec2) -> f32 {
        let agent = self.agent;
        let mut turn = 0.0;
        // A wall on its right can leave a unit no way past. So one that is held up tries each side in turn.
        let hand = if unit.attempts().is_multiple_of(2) { 1.0 } else { -KEEP_LEFT };
        let mut traffic = agent.traffic * (1.0 - TRAFFIC_FADE * agent.speed / agent.scale());
        for (neighbor, other) in self.near().filter(|(_, other)| other.role != Role::Holding) {
            let ahead = neighbor.normal.dot(heading);
            let nearness = 1.0 - neighbor.gap.max(0.0) / self.lookout;
            let is_moving = other.role == Role::Moving && other.speed > 0.0;
            if is_moving {
                // A field leads everyone onto one line, so they spread out to walk abreast.
                turn -= heading.perp_dot(neighbor.normal)
                    * nearness
                    * (1.0 + ahead * SEPARATION_AHEAD)
                    * SEPARATION;
            }
            if other.goal == agent.goal {
                if is_moving {
                    turn +=
                        heading.perp_dot(other.velocity) / other.speed * ahead.max(0.0) * ALIGNMENT;
                    traffic = traffic.max(other.traffic * TRAFFIC_RELAY);
                }
            } else if ahead > 0.0 {
                let is_oncoming = other.wish.dot(heading) < -ONCOMING * other.speed;
                if is_oncoming && ahead > AHEAD {
                    traffic = traffic.max(nearness);
                }
                turn += self.swerve(neighbor, other, heading, is_oncoming) * nearness * SWERVE;
            }
        }
        // Word of oncoming traffic runs down the column, so all of it keeps right, and two armies form two lanes.
        unit.traffic = if traffic < 0.01 { 0.0 } else { traffic };
        turn - hand
            * unit.traffic
            * if unit.wall_steps > 0 { KEEP_RIGHT_BY_WALL } else { KEEP_RIGHT }
    }

    /// The turn away from one that it would run into.
    #[inline]
    fn swerve(&self, neighbor: &Neighbor, other: &Agent, heading: Vec2, is_oncoming: bool) -> f32 {
        let course = (self.agent.wish - other.wish).normalize_or_zero();
        let reach = self.agent.radius + other.radius;
        // How far to its left the other would pass, in their two radii.
        let miss = course.perp_dot(neighbor.normal) * (neighbor.gap + reach) / reach;
        if course.dot(neighbor.normal) <= 0.0 {
            return 0.0;
        }
        let side = if miss > -BIAS * f32::from(is_oncoming) { -1.0 } else { 1.0 };
        let weight = if other.role.is_going() { 2.0 } else { 1.0 } * other.radius / reach;
        side * (MISS - miss.abs()).max(0.0) * course.dot(heading).max(0.0) * weight
    }

    /// Follows the outline of those who hold, always on one side, so that no notch in it is a trap.
    #[inline]
    fn round_holders(&self, unit: &mut Unit, mut heading: Vec2) -> Vec2 {
        let mut side = std::mem::take(&mut unit.side);
        for _ in 0..4 {
            let in_the_way = self.near().filter(|(_, other)| other.role == Role::Holding).find_map(
                |(neighbor, other)| {
                    // The sine and the cosine of the angle that the other takes up, to either side.
                    let reach = self.agent.radius + other.radius;
                    let sine = reach / (neighbor.gap.max(0.0) + reach);
                    let cosine = (1.0 - sine * sine).sqrt();
                    (heading.dot(neighbor.normal) > cosine + 1e-3).then_some((
                        neighbor.normal,
                        sine,
                        cosine,
                    ))
                },
            );
            let Some((normal, sine, cosine)) = in_the_way else { break };
            if side == 0 {
                side = if normal.perp_dot(heading) > 0.0 { 1 } else { -1 };
            }
            unit.side = side;
            heading = normal * cosine + normal.perp() * sine * f32::from(side);
        }
        heading
    }
}
