//! Bodies of many sizes chase a player, who slides along the walls and shoots with casts.

use gridforge::plane::*;
use gridforge::prelude::*;
use gridforge::shape::Sphere;
use gridforge::{Body, ObstacleMask};

use crate::pen::Pen;
use crate::{Drag, Result, Scene, random};

const PLAYER: u64 = 0;
const MONSTERS: GroupId = 1;
const RANGE: f32 = 64.0;
/// How far it looks for a target by itself.
const AUTO_RANGE: f32 = 12.0;
/// How near the player a drag has to begin to lead it.
const GRIP: f32 = 2.0;
const SHOT_RADIUS: f32 = 0.1;
/// For how many ticks a shot shows.
const GLOW: u32 = 14;

struct Shot {
    ends: [Vec3; 2],
    fired: u32,
}

/// What the pointer is doing, and where it is.
#[derive(Clone, Copy)]
enum Pointer {
    Up,
    /// Down on the player. A move makes this a lead, and lifting makes it a shot.
    Undecided(Vec3),
    Leading(Vec3),
    Aiming(Vec3),
}

pub struct Shooter {
    world: VoxelWorld,
    size: Vec2,
    rng: fastrand::Rng,
    player: Vec3,
    keys: Vec3,
    pointer: Pointer,
    /// How many bodies a shot can hit.
    pierces: usize,
    shots: Vec<Shot>,
    fired: u32,
    hits: u32,
    ticks: u32,
}

impl Shooter {
    pub fn new(size: Vec2) -> Result<Self> {
        let mut world = VoxelWorld::new();
        let player = flat(size / 2.0);
        let grid = world.add_grid(GridConfiguration::new(flat(Vec2::ZERO), flat(size)))?;
        world.set_obstacles(grid, ObstacleToken::new(1), ObstacleMask::ALL, |index| {
            // From the middle, so that the arena is symmetric.
            let Vec2 { x, y } =
                (Vec2::new(index.x as f32, index.z as f32) + 0.5 - size / 2.0).abs();
            let is_rim = x > size.x / 2.0 - 1.0 || y > size.y / 2.0 - 1.0;
            let is_corner = x.max(y) == 9.5 && x.min(y) > 4.0;
            is_rim || is_corner || (19.0..23.0).contains(&x) && y < 3.0
        })?;
        world.register_with(Occupant::new(PLAYER, player), Body::ball(0.6))?;

        let mut shooter = Self {
            world,
            size,
            rng: fastrand::Rng::with_seed(3),
            player,
            keys: Vec3::ZERO,
            pointer: Pointer::Up,
            pierces: 1,
            shots: Vec::new(),
            fired: 0,
            hits: 0,
            ticks: 0,
        };
        (1..=size.element_product() as u64 / 16).try_for_each(|id| shooter.spawn(id))?;
        Ok(shooter)
    }

    /// A monster, mostly small, clear of the walls and far from the player.
    fn spawn(&mut self, id: u64) -> Result {
        loop {
            let position = flat(random(&mut self.rng) * self.size);
            let radius = 0.28 + self.rng.f32() * 0.3 + self.rng.f32().powi(14) * 1.7;
            let mut under = self.world.trace().covered_voxels(Sphere::new(position, radius));
            let is_clear = under.all(|it| self.world.voxel(it).is_some_and(|it| !it.is_blocked()));
            drop(under);
            if is_clear && position.distance(self.player) > AUTO_RANGE {
                let monster = Occupant::new(id, position).with_group(MONSTERS);
                self.world.register_with(monster, Body::ball(radius))?;
                return Ok(());
            }
        }
    }

    fn motion_to(&self, target: Vec3) -> Vec3 {
        (target - self.player).normalize_or(Vec3::X) * RANGE
    }

    /// The nearest monster that a shot would reach. Sight is not enough, since a shot is wider than a ray.
    fn target(&self) -> Option<Vec3> {
        let near = self.world.scan_radius(self.player, AUTO_RANGE).touching().groups([MONSTERS]);
        let mut near: Vec<_> = near.into_iter().collect();
        near.sort_by(|a, b| a.surface_distance().total_cmp(&b.surface_distance()));
        near.iter().map(|hit| hit.position()).find(|&target| {
            let cast = self.world.cast(self.player, self.motion_to(target));
            let first = cast.with_radius(SHOT_RADIUS).except(PLAYER).first();
            first.is_some_and(|impact| impact.occupant().is_some())
        })
    }

    /// A hit shrinks a monster, and one that has become too small is replaced.
    fn fire(&mut self, target: Vec3) -> Result {
        let motion = self.motion_to(target);
        let cast = self.world.cast(self.player, motion).with_radius(SHOT_RADIUS).except(PLAYER);
        let mut end = self.player + motion;
        let mut struck = Vec::new();
        for impact in cast.into_iter().take(self.pierces) {
            end = impact.point();
            struck.extend(impact.occupant().map(|hit| (hit.id().get(), hit.radius())));
        }
        self.fired += 1;
        self.shots.push(Shot { ends: [self.player, end], fired: self.ticks });
        for (id, radius) in struck {
            self.hits += 1;
            if radius > 0.6 {
                self.world.set_body(id, Body::ball(radius - 0.2))?;
            } else {
                self.world.deregister(id);
                self.spawn(id)?;
            }
        }
        Ok(())
    }
}

impl Scene for Shooter {
    fn set(&mut self, _pierces: &str, value: &str) -> Result {
        self.pierces = value.parse()?;
        Ok(())
    }

    fn drag(&mut self, drag: Option<Drag>) -> Result {
        let before = self.pointer;
        self.pointer = drag.map_or(Pointer::Up, |drag| {
            let now = flat(drag.now);
            match before {
                Pointer::Up if now.distance(self.player) < GRIP => Pointer::Undecided(now),
                // A finger never keeps quite still.
                Pointer::Undecided(_) if drag.now.distance(drag.start) < 0.6 => before,
                Pointer::Undecided(_) | Pointer::Leading(_) => Pointer::Leading(now),
                Pointer::Up | Pointer::Aiming(_) => Pointer::Aiming(now),
            }
        });
        // At once, since a tap can end before the next tick.
        match (before, self.pointer) {
            (Pointer::Up, Pointer::Aiming(target)) | (Pointer::Undecided(target), Pointer::Up) => {
                self.fire(target)
            }
            _ => Ok(()),
        }
    }

    fn steer(&mut self, direction: Vec2) {
        self.keys = flat(direction);
    }

    fn tick(&mut self) -> Result {
        self.ticks += 1;
        let heading = match self.pointer {
            Pointer::Leading(to) => to - self.player,
            _ => self.keys,
        };
        let player = self.world.move_and_slide(PLAYER, heading.clamp_length_max(0.25))?.position();
        self.player = player;

        self.world.neighborhoods_mut(0.0).touching().update(
            |world, me, others| {
                // The smaller of two gives way more.
                let pushes = others.map(|other| {
                    let reach = me.radius() + other.radius();
                    let overlap = reach - other.offset().length();
                    other.offset().normalize_or_zero() * overlap * -other.radius() / reach
                });
                let chase =
                    (player - me.position()).normalize_or_zero() * 0.03 / (0.5 + me.radius());
                let motion = if me.group() == MONSTERS {
                    chase + pushes.sum::<Vec3>() * 0.6
                } else {
                    Vec3::ZERO
                };
                world.trace().slide(Sphere::new(me.position(), me.radius()), motion).position()
            },
            |unit, position| unit.position = position,
        );

        self.shots.retain(|shot| self.ticks - shot.fired < GLOW);
        let target = match self.pointer {
            _ if !self.ticks.is_multiple_of(5) => None,
            Pointer::Aiming(target) => Some(target),
            _ => self.target(),
        };
        target.map_or(Ok(()), |target| self.fire(target))
    }

    fn draw(&mut self, pen: &Pen) {
        let world = &self.world;
        for wall in world.grids().flat_map(|grid| world.blocked_voxels(grid.id())) {
            pen.tile(&wall, 0x46557fff);
        }
        for hit in world.scan_radius(self.player, f32::INFINITY).groups([MONSTERS]) {
            let color =
                [0x4cc9f000, 0xb388ff00, 0xff6b9d00][(hit.radius() * 2.0).min(2.0) as usize];
            pen.disc(hit.position(), hit.radius(), color | 0x50);
            pen.ring(hit.position(), hit.radius() - 0.07, color | 0xff);
        }
        for Shot { ends, fired } in &self.shots {
            let color = 0xffd16600 | (255 - 255 * (self.ticks - fired) / GLOW);
            pen.line(*ends, 2.0 * SHOT_RADIUS, color);
            pen.disc(ends[1], 0.35, color);
        }
        pen.ring(self.player, AUTO_RANGE, 0xffd16650);
        pen.disc(self.player, GRIP, 0xffffff18);
        pen.disc(self.player, 0.6, 0xffffffff);
    }

    fn report(&self) -> [String; 2] {
        let bodies = self.world.occupants().len();
        let Self { fired, hits, player: Vec3 { x, z, .. }, .. } = self;
        [
            format!("{bodies} bodies, {fired} shots, {hits} hits\nplayer at {x:.1}, {z:.1}"),
            format!(
                "world.move_and_slide(PLAYER, motion);\n\
                 world.cast(player, aim)\n    .with_radius({SHOT_RADIUS})\n    .except(PLAYER)\n    .into_iter().take({});",
                self.pierces
            ),
        ]
    }
}
