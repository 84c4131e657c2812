//! Scenes that crowds find hard, each of which can be mirrored and turned.

use fastrand::Rng;
use gridforge::crowd::Intent;
use gridforge::glam::{IVec2, Vec2, Vec2Swizzles, Vec3Swizzles};
use gridforge::prelude::*;
use gridforge::{Body, DistanceField, Navigator, ObstacleMask};

pub const SPEED: f32 = 0.1;
/// Of units that are one, two and three tiles wide.
pub const RADII: [f32; 3] = [0.4, 0.85, 1.3];

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Task {
    Idle,
    Hold,
    Follow { field: usize, goal: Vec3, speed: f32 },
    Toward { goal: Vec3, speed: f32 },
}

impl Task {
    pub fn intent(self, fields: &[DistanceField]) -> Intent<'_> {
        match self {
            Self::Idle => Intent::IDLE,
            Self::Hold => Intent::HOLD,
            Self::Follow { field, speed, .. } => Intent::follow(&fields[field], speed),
            Self::Toward { goal, speed } => Intent::toward(goal, speed),
        }
    }

    pub fn goal_and_speed(self) -> Option<(Vec3, f32)> {
        match self {
            Self::Follow { goal, speed, .. } | Self::Toward { goal, speed } => Some((goal, speed)),
            _ => None,
        }
    }
}

pub type World = VoxelWorld<Occupant<Task>>;

pub struct Scene {
    pub world: World,
    pub fields: Vec<DistanceField>,
    /// After so many steps all must be still, and none further from its goal than the spread.
    pub steps: usize,
    pub spread: f32,
    /// Of the units that are added next.
    pub speed: f32,
    size: Vec2,
    /// Whether x is mirrored, whether z is, and whether the two are swapped.
    turns: [bool; 3],
    rng: Rng,
}

impl Scene {
    /// The seed also decides how the map lies, and whether it is in chunks.
    pub fn new(seed: u64, size: [i32; 2], is_wall: impl Fn(IVec2) -> bool) -> Self {
        let size = IVec2::from(size).as_vec2();
        let turns = [0, 1, 2].map(|bit| seed >> bit & 1 != 0);
        let mut scene = Self {
            world: World::new(),
            fields: Vec::new(),
            steps: 0,
            spread: 0.0,
            speed: SPEED,
            size,
            turns,
            rng: Rng::with_seed(seed),
        };
        let far = if turns[2] { size.yx() } else { size }.as_ivec2();
        let chunk = if seed.is_multiple_of(3) { 16 } else { 1024 };
        for z in (0..far.y).step_by(chunk) {
            for x in (0..far.x).step_by(chunk) {
                let first = IVec2::new(x, z);
                let [min, max] = [first, (first + chunk as i32).min(far)]
                    .map(|it| it.as_vec2().extend(0.0).xzy());
                let grid = scene.world.add_grid(GridConfiguration::new(min, max)).unwrap();
                let is_wall = |index: VoxelIndex| {
                    let at = (first + IVec2::new(index.x, index.z)).as_vec2() + 0.5;
                    is_wall(mirrored(if turns[2] { at.yx() } else { at }, size, turns).as_ivec2())
                };
                scene
                    .world
                    .set_obstacles(grid, ObstacleToken::new(1), ObstacleMask::ALL, is_wall)
                    .unwrap();
            }
        }
        scene
    }

    pub fn within(self, steps: usize, spread: f32) -> Self {
        Self { steps, spread, ..self }
    }

    pub fn position(&self, at: impl Into<Vec2>) -> Vec3 {
        let at = mirrored(at.into(), self.size, self.turns);
        if self.turns[2] { at.yx() } else { at }.extend(0.5).xzy()
    }

    pub fn add(&mut self, at: impl Into<Vec2>, radius: f32, task: Task) {
        let unit =
            Occupant::new(self.world.occupants().len() as u64, self.position(at)).with_data(task);
        self.world.register_with(unit, Body::ball(radius)).unwrap();
    }

    pub fn follow(&mut self, width: usize, goal: [f32; 2]) -> Task {
        let goal = self.position(goal);
        let mut navigator = Navigator::new().with_size(width as u32, 1);
        self.fields.push(navigator.field(
            self.world.trace(),
            self.world.locate(goal),
            f32::INFINITY,
        ));
        Task::Follow { field: self.fields.len() - 1, goal, speed: self.speed }
    }

    /// Scatters units in a rectangle, without overlap, where they have a route to a goal.
    pub fn army(&mut self, count: usize, width: usize, [min, max]: [[f32; 2]; 2], goal: [f32; 2]) {
        let task = self.follow(width, goal);
        let radius = RADII[width - 1];
        let wanted = self.world.occupants().len() + count;
        while self.world.occupants().len() < wanted {
            let at = Vec2::from(min)
                + (Vec2::from(max) - Vec2::from(min)) * Vec2::new(self.rng.f32(), self.rng.f32());
            let position = self.position(at);
            let tracer = self.world.trace();
            if tracer
                .covered_voxels(gridforge::shape::Sphere::new(position, radius))
                .all(|it| !self.world.voxel(it).unwrap().is_blocked())
                && self.world.scan_radius(position, radius).touching().count() == 0
                && self.fields[self.fields.len() - 1].heading(tracer, position).is_some()
            {
                self.add(at, radius, task);
            }
        }
    }
}

fn mirrored(at: Vec2, size: Vec2, turns: [bool; 3]) -> Vec2 {
    Vec2::select([turns[0], turns[1]].into(), size - at, at)
}

pub fn gather(seed: u64) -> Scene {
    let mut scene = Scene::new(seed, [64, 64], |_| false);
    scene.army(500, 1, [[1.0; 2], [63.0; 2]], [32.5; 2]);
    scene.within(500, 13.5)
}

pub fn door(seed: u64) -> Scene {
    let mut scene = Scene::new(seed, [81, 40], |at| at.x == 40 && !(19..22).contains(&at.y));
    scene.army(400, 1, [[1.0; 2], [39.0; 2]], [65.5, 20.5]);
    scene.within(1750, 13.0)
}

pub fn corridor(seed: u64) -> Scene {
    let mut scene =
        Scene::new(seed, [140, 40], |at| (40..100).contains(&at.x) && !(14..26).contains(&at.y));
    scene.army(300, 1, [[10.0, 5.0], [39.0, 35.0]], [125.5, 20.5]);
    scene.army(300, 1, [[101.0, 5.0], [130.0, 35.0]], [14.5, 20.5]);
    scene.within(2300, 12.0)
}

pub fn circle(seed: u64) -> Scene {
    let mut scene = Scene::new(seed, [100, 100], |_| false);
    let phase = (seed / 8) as f32 * 0.37;
    for nth in 0..200 {
        let way = Vec2::from_angle(phase + nth as f32 * std::f32::consts::TAU / 200.0) * 40.0;
        scene.add(
            50.0 + way,
            RADII[0],
            Task::Toward { goal: scene.position(50.0 - way), speed: SPEED },
        );
    }
    scene.within(1400, 1.0)
}

pub fn bystanders(seed: u64) -> Scene {
    let mut scene = Scene::new(seed, [62, 12], |at| at.y == 0 || at.y == 11);
    let aside = if seed < 8 { 0.0 } else { scene.rng.f32() - 0.5 };
    let task = scene.follow(2, [55.5, 5.5]);
    scene.add([5.5, 6.0 + aside], RADII[1], task);
    for nth in 0..100 {
        scene.add([15.5 + (nth / 10) as f32, 1.5 + (nth % 10) as f32], RADII[0], Task::Idle);
    }
    for nth in 0..4 {
        scene.add([42.0, 4.8 + aside + 0.8 * nth as f32], RADII[0], Task::Hold);
    }
    scene.within(800, 1.5)
}

/// It reads `den520d.map` from the folder that `GRIDFORGE_DATA` names.
pub fn armies(seed: u64) -> Scene {
    let folder = std::env::var("GRIDFORGE_DATA").expect("GRIDFORGE_DATA must name the data folder");
    let map = std::fs::read_to_string(format!("{folder}/maps/den520d.map")).unwrap();
    let rows: Vec<_> = map.lines().skip(4).map(str::as_bytes).collect();
    let size = [rows[0].len() as i32, rows.len() as i32];
    let mut scene = Scene::new(seed, size, |at| rows[at.y as usize][at.x as usize] != b'.');
    let camps = [[222.5, 70.5], [70.5, 170.5]];
    for (count, width) in [(20, 3), (80, 2), (400, 1)] {
        for (camp, goal) in [(camps[0], camps[1]), (camps[1], camps[0])] {
            scene.army(count, width, [camp.map(|it| it - 28.0), camp.map(|it| it + 28.0)], goal);
        }
    }
    scene.within(6000, 22.0)
}

/// Each step is as long as a radius.
pub fn rush(seed: u64) -> Scene {
    let mut scene = Scene::new(seed, [61, 30], |at| at.x == 30 && !(13..17).contains(&at.y));
    scene.speed = RADII[0];
    scene.army(200, 1, [[1.0; 2], [29.0; 2]], [48.5, 15.5]);
    scene.within(400, 9.5)
}

/// Three sizes at three speeds from each side, among pillars.
pub fn medley(seed: u64) -> Scene {
    let mut scene =
        Scene::new(seed, [80, 40], |at| (30..50).contains(&at.x) && at.x % 10 < 2 && at.y % 10 > 7);
    for (count, width, speed) in [(5, 3, 0.15), (15, 2, 0.5), (50, 1, 0.08), (50, 1, 0.3)] {
        scene.speed = speed;
        scene.army(count, width, [[2.0; 2], [25.0, 38.0]], [67.5, 20.5]);
        scene.army(count, width, [[55.0, 2.0], [78.0, 38.0]], [12.5, 20.5]);
    }
    scene.within(2000, 11.0)
}

/// The goal is at the end of a blind alley that is two wide.
pub fn alley(seed: u64) -> Scene {
    let mut scene = Scene::new(seed, [50, 20], |at| at.x >= 30 && !(9..11).contains(&at.y));
    scene.army(100, 1, [[1.0; 2], [25.0, 19.0]], [49.5, 9.5]);
    scene.within(1500, 30.0)
}

/// Two armies swap places among rocks.
fn crossing(seed: u64, world: World, camps: [Vec3; 2]) -> Scene {
    let mut scene = Scene { world, turns: [false; 3], ..Scene::new(seed, [1, 1], |_| false) };
    let grid = scene.world.grids().next().unwrap().id();
    let is_rock = |at: VoxelIndex| at.x % 8 == 3 && at.z % 6 == 1;
    scene.world.set_obstacles(grid, ObstacleToken::new(1), ObstacleMask::ALL, is_rock).unwrap();
    let camps =
        camps.map(|it| scene.world.voxel(scene.world.locate(it).unwrap()).unwrap().center().xz());
    for (camp, goal) in [(camps[0], camps[1]), (camps[1], camps[0])] {
        scene.army(120, 1, [(camp - 9.0).into(), (camp + 9.0).into()], goal.into());
    }
    scene.within(1200, 8.0)
}

pub fn hexes(seed: u64) -> Scene {
    let mut world = World::new();
    let layout = if seed.is_multiple_of(2) { HexLayout::pointy(0.9) } else { HexLayout::flat(0.9) };
    world.add_grid(GridConfiguration::hex([0.0; 3], layout, [50, 1, 50])).unwrap();
    crossing(seed, world, [[14, 0, 22], [37, 0, 28]].map(|it| layout.offset(it.into())))
}

/// The short way between the camps is over a corner of the map.
pub fn torus(seed: u64) -> Scene {
    let mut world = World::new();
    world.set_wrap(gridforge::Wrap::new().x(0.0, 80.0).z(0.0, 60.0)).unwrap();
    world.add_grid(GridConfiguration::new([0.0; 3], [80.0, 0.0, 60.0])).unwrap();
    crossing(seed, world, [Vec3::new(1.0, 0.0, 4.0), Vec3::new(48.0, 0.0, 46.0)])
}
