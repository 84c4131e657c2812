//! What each unit is and wants in one step, read from the world and its intent.

use glam::{Vec2, Vec3Swizzles};

use super::Status;
use super::goals::{GoalHashes, hash_of_point};
use super::intent::{Intent, Order};
use super::unit::Unit;
use crate::{
    Aabb, DistanceField, GridTracer, GridWorld, ObstacleMask, Vec3, Voxel, VoxelOccupant,
    VoxelWorld,
};

/// In voxels: how far a unit in a wall looks for a way out.
const ESCAPE_RANGE: f32 = 4.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Role {
    #[default]
    Idle,
    /// Idle for want of a route.
    Lost,
    /// It has stopped for its goal.
    Stopped,
    Holding,
    Moving,
    /// A player steers it, or it is leaving a wall.
    Steered,
}

impl Role {
    #[inline]
    pub fn is_going(self) -> bool {
        matches!(self, Self::Moving | Self::Steered)
    }
}

/// All that the others see of a unit. It does not change during a step, and is one cache line long.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(align(64))]
pub(super) struct Agent {
    pub position: Vec3,
    pub radius: f32,
    pub mask: ObstacleMask,
    pub role: Role,
    pub is_in_wall: bool,
    /// The move that it would make if it were alone.
    pub wish: Vec2,
    /// How far it is from its goal, where that is known without asking a field.
    pub remaining: f32,
    // The rest is as in its `Unit`.
    pub goal: u64,
    pub velocity: Vec2,
    pub speed: f32,
    pub traffic: f32,
}

impl Agent {
    #[inline]
    pub fn read<O: VoxelOccupant>(
        world: &VoxelWorld<O>,
        occupant: &O,
        intent: Intent,
        unit: &mut Unit,
        hashes: &mut GoalHashes,
    ) -> Self {
        let body = world.body(unit.id).unwrap_or_default();
        let mut agent = Self {
            position: occupant.position(),
            radius: body.radius(),
            mask: body.mask(),
            remaining: f32::INFINITY,
            velocity: unit.velocity,
            traffic: unit.traffic,
            ..Self::default()
        };
        Planner { grids: world.layers().grids, agent: &mut agent, unit }.obey(intent.0, hashes);
        agent
    }

    /// The length that its sense of near and far follows.
    #[inline]
    pub fn scale(&self) -> f32 {
        self.radius.max(self.speed)
    }

    #[inline]
    pub fn tracer<'w>(&self, grids: &'w GridWorld) -> GridTracer<'w> {
        GridTracer::new(grids).stopped_by(self.mask)
    }

    /// The position at its own height over a point.
    #[inline]
    pub fn at(&self, point: Vec2) -> Vec3 {
        point.extend(self.position.y).xzy()
    }

    /// The short way round.
    #[inline]
    pub fn way_to(&self, grids: &GridWorld, point: Vec2) -> Vec2 {
        grids.offset(self.position, self.at(point)).xz()
    }
}

/// Turns an intent into a role and a wish.
pub(super) struct Planner<'a> {
    pub grids: &'a GridWorld,
    pub agent: &'a mut Agent,
    pub unit: &'a mut Unit,
}

impl Planner<'_> {
    #[inline]
    fn obey(mut self, order: Order, hashes: &mut GoalHashes) {
        let is_speed = |speed: f32| (0.0..f32::INFINITY).contains(&speed);
        match order {
            Order::Idle | Order::Steer(Vec2::ZERO) => self.set_goal(0, self.unit.speed),
            Order::Hold => {
                self.set_goal(0, 0.0);
                return self.agent.role = Role::Holding;
            }
            Order::Steer(velocity) if is_speed(velocity.length()) => {
                self.set_goal(0, velocity.length());
                self.go(Role::Steered, velocity);
            }
            Order::Toward(point, speed) if is_speed(speed) && point.is_finite() => {
                self.set_goal(hash_of_point(point), speed);
                if !self.stays_stopped() {
                    self.head_for(point);
                }
            }
            Order::Follow(field, speed) if is_speed(speed) => {
                self.set_goal(hashes.of(self.grids, field), speed);
                if !self.stays_stopped() {
                    self.follow(field);
                }
            }
            _ => self.refuse(order),
        }
        self.leave_wall();
    }

    #[cold]
    fn refuse(&mut self, order: Order) {
        if self.unit.status != Status::NoRoute {
            tracing::warn!(id = %self.unit.id, ?order, "a unit stays: its speed is negative, or its intent is not finite");
        }
        self.set_goal(0, self.unit.speed);
        self.agent.role = Role::Lost;
    }

    #[inline]
    fn set_goal(&mut self, goal: u64, speed: f32) {
        if self.unit.goal != goal {
            *self.unit =
                Unit { goal, stop: None, wait: 0.0, side: 0, last_on_route: None, ..*self.unit };
        }
        self.unit.speed = speed;
        self.agent.speed = speed;
        self.agent.goal = goal;
    }

    #[inline]
    fn go(&mut self, role: Role, wish: Vec2) {
        self.agent.role = role;
        self.agent.wish = wish;
    }

    #[inline]
    fn head_for(&mut self, point: Vec2) {
        // In doubles, so that a point that is very far still gives a direction.
        let (heading, distance) =
            self.agent.way_to(self.grids, point).as_dvec2().normalize_and_length();
        self.agent.remaining = distance as f32;
        if !self.stops_at(point) {
            self.go(Role::Moving, heading.as_vec2() * self.agent.speed.min(self.agent.remaining));
        }
    }

    #[inline]
    fn follow(&mut self, field: &DistanceField) {
        let agent = *self.agent;
        let tracer = agent.tracer(self.grids);
        if let Some(heading) =
            field.heading(tracer, agent.position).and_then(|it| it.xz().try_normalize())
        {
            self.unit.last_on_route = Some(agent.position.xz());
            if !self.stops_short_of(field) {
                self.go(Role::Moving, heading * agent.speed);
            }
        } else if let Some(goal) = field.goal_at(tracer, agent.position) {
            self.head_for(goal.xz());
        } else if let Some(back) =
            self.unit.last_on_route.filter(|&at| field.heading(tracer, agent.at(at)).is_some())
        {
            // A disc can be pushed where the square that its field was made for has no way.
            self.go(Role::Moving, agent.way_to(self.grids, back).clamp_length_max(agent.speed));
        } else {
            self.agent.role = Role::Lost;
        }
    }

    /// A unit that a wall was built on goes to the middle of the nearest open voxel, or as near as it can.
    #[inline]
    fn leave_wall(&mut self) {
        let own = self.grids.locate(self.agent.position).and_then(|voxel| self.grids.voxel(voxel));
        if let Some(wall) = own.filter(|voxel| voxel.blocks(self.agent.mask)) {
            self.agent.is_in_wall = true;
            self.unit.way_out = self.nearest_opening(wall);
        }
        let Some(way_out) = self.unit.way_out else { return };
        let way = self.agent.way_to(self.grids, way_out);
        let pace = if self.agent.speed > 0.0 { self.agent.speed } else { self.agent.radius / 4.0 };
        let is_held_up = self.agent.velocity.dot(way) <= pace * way.length() / 4.0;
        if self.agent.is_in_wall || !is_held_up {
            self.go(Role::Steered, if pace > 0.0 { way.clamp_length_max(pace) } else { way });
        } else {
            self.unit.way_out = None;
        }
    }

    #[cold]
    fn nearest_opening(&self, wall: Voxel) -> Option<Vec2> {
        let Self { grids, agent, .. } = self;
        let reach = wall.grid().voxel_size().with_y(0.0) * ESCAPE_RANGE;
        let near = agent
            .tracer(grids)
            .covered_voxels(Aabb::new(agent.position - reach, agent.position + reach));
        // Among much finer voxels, some are enough.
        let open = near
            .take(4096)
            .filter_map(|voxel| grids.voxel(voxel))
            .filter(|voxel| !voxel.blocks(agent.mask));
        let rank = |&at: &Vec2| {
            (agent.way_to(grids, at).length_squared().to_bits(), at.to_array().map(f32::to_bits))
        };
        open.map(|voxel| voxel.center().xz()).min_by_key(rank)
    }
}
