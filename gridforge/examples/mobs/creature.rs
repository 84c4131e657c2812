//! Something on legs that follows a field.

use gridforge::prelude::*;
use gridforge::{DistanceField, Navigator};

use crate::landscape::LADDER;

/// In blocks, and in blocks a tick.
const CLIMB: u32 = 1;
const DROP: u32 = 3;
const FALL: f32 = 0.4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Player,
    Zombie,
    Spider,
}

impl Kind {
    pub const ALL: [Self; 3] = [Self::Player, Self::Zombie, Self::Spider];

    /// Half of its box.
    pub fn half(self) -> Vec3 {
        if self == Self::Spider { Vec3::new(0.7, 0.45, 0.7) } else { Vec3::new(0.3, 0.9, 0.3) }
    }

    /// Only the player uses ladders.
    pub fn navigator(self) -> Navigator {
        let size = (self.half() * 2.0).ceil().as_uvec3();
        let navigator = Navigator::new().with_size(size.x, size.y).on_ground(CLIMB, DROP);
        if self == Self::Player { navigator.held_by(LADDER) } else { navigator }
    }
}

pub struct Creature {
    pub kind: Kind,
    pub feet: Vec3,
    /// In blocks a tick.
    pub speed: f32,
    pub has_caught: bool,
}

impl Creature {
    pub fn shape(&self) -> Aabb {
        let half = self.kind.half();
        Aabb::new(self.feet - half.with_y(0.0), self.feet + half.with_y(half.y * 2.0))
    }

    /// Takes one tick's move along a field. Returns whether the field gave it a way to go.
    pub fn follow(&mut self, world: &VoxelWorld, field: &DistanceField) -> bool {
        let tracer = world.trace().stopped_by(!LADDER);
        let heading = field.heading(tracer, self.feet);
        let at_feet = world.locate(self.feet + Vec3::Y * 0.01).and_then(|it| world.voxel(it));
        let is_held = self.kind == Kind::Player && at_feet.is_some_and(|it| it.blocks(LADDER));
        let motion =
            heading.unwrap_or_default() * self.speed - Vec3::Y * if is_held { 0.0 } else { FALL };
        self.feet = tracer.walk(self.shape(), motion, CLIMB as f32).position()
            - Vec3::Y * self.kind.half().y;
        heading.is_some()
    }
}
