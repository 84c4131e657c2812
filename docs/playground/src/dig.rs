//! Walkers of two sizes go to and fro between two flags, in land that the visitor digs and builds. Seen from the side.

use gridforge::glam::UVec3;
use gridforge::plane::*;
use gridforge::prelude::*;
use gridforge::{DistanceField, Navigator, ObstacleMask};

use crate::pen::Pen;
use crate::{Drag, Result, Scene};

const EARTH: ObstacleToken = ObstacleToken::new(1);
const BRICK: ObstacleToken = ObstacleToken::new(2);
/// A block's side in the units of the view. All else is in blocks, with y up.
const BLOCK: f32 = 1.6;
/// A walker is as deep as it is wide, so the land needs room for the widest.
const DEPTH: i32 = 2;
const CLIMB: u32 = 1;
const DROP: u32 = 3;
const FALL: f32 = 0.3;

struct Kind {
    name: &'static str,
    /// Of its box.
    half: Vec3,
    speed: f32,
    color: u32,
}

impl Kind {
    /// Its box, rounded up.
    fn blocks(&self) -> UVec3 {
        (self.half * 2.0).ceil().as_uvec3()
    }
}

const KINDS: [Kind; 2] = [
    Kind { name: "large", half: Vec3::new(0.8, 1.4, 0.8), speed: 0.05, color: 0xff6b6bff },
    Kind { name: "small", half: Vec3::new(0.35, 0.85, 0.35), speed: 0.08, color: 0x4cc9f0ff },
];

struct Walker {
    kind: usize,
    /// The one that it is going to.
    flag: usize,
    feet: Vec3,
    /// Trails its feet, since a step is climbed in one tick.
    drawn_height: f32,
}

impl Walker {
    fn shape(&self) -> Aabb {
        let half = KINDS[self.kind].half;
        Aabb::new(self.feet - half.with_y(0.0), self.feet + half.with_y(2.0 * half.y))
    }
}

#[derive(Default)]
pub struct Dig {
    world: VoxelWorld,
    /// In blocks.
    size: Vec2,
    flags: [[i32; 2]; 2],
    walkers: Vec<Walker>,
    /// For each kind, and in `fields` then for each flag.
    navigators: [Navigator; 2],
    fields: [[DistanceField; 2]; 2],
    trips: [u32; 2],
    tool: String,
    /// Why the last stroke left a block as it was.
    refusal: &'static str,
}

/// The first height of the ground in a column: rolling land, with a rock in the middle.
fn surface(size: Vec2, x: i32) -> i32 {
    let from_middle = (x as f32 + 0.5 - size.x / 2.0).abs();
    let hill = (1.0 - ((from_middle - 4.0).max(0.0) * 0.42).cos()) * 1.4;
    let rise = if from_middle < 3.0 { 9 - from_middle as i32 } else { hill as i32 };
    (size.y * 0.3) as i32 + rise
}

/// The rock has a tunnel, which is too low for the large.
fn is_earth(size: Vec2, VoxelIndex { x, y, .. }: VoxelIndex) -> bool {
    let floor = (size.y * 0.3) as i32;
    let is_tunnel = (x as f32 + 0.5 - size.x / 2.0).abs() < 3.0 && (floor..floor + 2).contains(&y);
    y < surface(size, x) && !is_tunnel
}

impl Dig {
    pub fn new(view: Vec2) -> Result<Self> {
        let size = (view / BLOCK).round();
        let mut world = VoxelWorld::new();
        let grid = world.add_grid(GridConfiguration::new(Vec3::ZERO, size.extend(DEPTH as f32)))?;
        world.set_obstacles(grid, EARTH, ObstacleMask::ALL, |at| is_earth(size, at))?;
        let navigators = KINDS.map(|kind| {
            let blocks = kind.blocks();
            Navigator::new().with_size(blocks.x, blocks.y).on_ground(CLIMB, DROP)
        });
        let flags = [[1, 0], [size.x as i32 - 2, 0]];
        let mut dig = Self { world, size, flags, navigators, ..Self::default() };
        dig.plan();

        // Each drops in from a little above the hills.
        for (kind, flag, share) in
            [(0, 1, 0.2), (0, 0, 0.8), (1, 1, 0.05), (1, 1, 0.3), (1, 0, 0.9)]
        {
            let x = (size.x * share).round();
            let feet = Vec3::new(x, size.y * 0.3 + 3.0, KINDS[kind].half.z.max(0.5));
            dig.walkers.push(Walker { kind, flag, feet, drawn_height: feet.y });
        }
        Ok(dig)
    }

    fn is_solid(&self, x: i32, y: i32) -> bool {
        let voxel = self.world.voxel_at([x, y, 0]).and_then(|it| self.world.voxel(it));
        voxel.is_some_and(|it| it.is_blocked())
    }

    /// Stands the flags on the ground, and fills the fields again, since a field does not follow the land.
    fn plan(&mut self) {
        for (flag, [x, mut y]) in self.flags.into_iter().enumerate() {
            while self.is_solid(x, y) {
                y += 1;
            }
            while !self.is_solid(x, y - 1) {
                y -= 1;
            }
            self.flags[flag] = [x, y];
            for (nth, kind) in KINDS.iter().enumerate() {
                // Wherever it has room while any part of it is at the flag.
                let lefts = x + 1 - kind.blocks().x as i32..=x;
                let places = lefts.filter_map(|left| self.world.voxel_at([left, y, 0]));
                let goals: Vec<_> = places
                    .filter(|&it| self.navigators[nth].fits(self.world.trace(), it))
                    .collect();
                let field = &mut self.fields[nth][flag];
                self.navigators[nth].field_into(self.world.trace(), goals, f32::INFINITY, field);
            }
        }
    }

    /// Digs or builds one block of the picture, through the land's whole depth.
    fn change(&mut self, VoxelIndex { x, y, .. }: VoxelIndex) -> Result {
        let corner = Vec3::new(x as f32, y as f32, 0.0);
        // A little less than the block, so that one can be built under a walker's feet.
        let room = Aabb::new(corner + 0.01, corner + Vec3::new(0.99, 0.99, DEPTH as f32));
        let digs = self.tool == "dig";
        if digs && y == 0 {
            self.refusal = "\nThe lowest layer is too hard to dig.";
        } else if !digs && self.walkers.iter().any(|it| it.shape().intersects(&room)) {
            self.refusal = "\nA walker was in the way of a block.";
        } else if digs == self.is_solid(x, y) {
            for z in 0..DEPTH {
                let voxel = self.world.voxel_at([x, y, z]).ok_or("a block is off the map")?;
                if digs {
                    self.world.remove_obstacle(voxel, EARTH);
                    self.world.remove_obstacle(voxel, BRICK);
                } else {
                    self.world.add_obstacle(voxel, BRICK)?;
                }
            }
        }
        Ok(())
    }

    fn field(&self, walker: &Walker) -> &DistanceField {
        &self.fields[walker.kind][walker.flag]
    }

    /// A field has no heading at its goal either.
    fn is_lost(&self, walker: &Walker) -> bool {
        let field = self.field(walker);
        let tracer = self.world.trace();
        field.heading(tracer, walker.feet).or(field.goal_at(tracer, walker.feet)).is_none()
    }

    fn to_land(&self, point: Vec2) -> Vec3 {
        let point = Vec2::new(point.x / BLOCK, self.size.y - point.y / BLOCK);
        point.clamp(Vec2::splat(0.01), self.size - 0.01).extend(0.5)
    }

    fn to_view(&self, x: f32, y: f32) -> Vec3 {
        flat([x * BLOCK, (self.size.y - y) * BLOCK])
    }

    fn draw_land(&self, pen: &Pen) {
        pen.area(self.to_view(0.0, self.size.y), self.to_view(self.size.x, 0.0), 0x1c2f57ff);
        // The far wall of tunnels and pits.
        for x in 0..self.size.x as i32 {
            let top = self.to_view(x as f32, surface(self.size, x) as f32);
            pen.area(top, self.to_view(x as f32 + 1.0, 0.0), 0x33251dff);
        }
        let blocks = self.world.grids().flat_map(|grid| self.world.blocked_voxels(grid.id()));
        for block in blocks.filter(|it| it.index().z == 0) {
            let VoxelIndex { x, y, .. } = block.index();
            let Aabb { min, max } = block.bounds();
            let is_brick = block.obstacles().any(|it| it == BRICK);
            let shades = match y {
                0 => [0x3a3d4cff, 0x414556ff],
                _ if is_brick => [0xe4d8c0ff, 0xf2e8d5ff],
                _ => [0x7a5638ff, 0x835d3dff],
            };
            let top = self.to_view(min.x, max.y);
            pen.area(top, self.to_view(max.x, min.y), shades[(x + y) as usize % 2]);
            if !is_brick && y + 1 == surface(self.size, x) {
                pen.area(top, self.to_view(max.x, max.y - 0.25), 0x63a15aff);
            }
        }
    }

    fn draw_route(&self, pen: &Pen, walker: &Walker) {
        let tracer = self.world.trace();
        let navigator = &self.navigators[walker.kind];
        let kind = &KINDS[walker.kind];
        let start = navigator.locate(tracer, walker.feet);
        let route = std::iter::successors(start, |&it| self.field(walker).next(it));
        for feet in route.skip(1).filter_map(|it| navigator.feet_at(tracer, it)) {
            pen.disc(self.to_view(feet.x, feet.y + kind.half.y), 0.16, kind.color);
        }
    }

    fn draw_walker(&self, pen: &Pen, walker: &Walker) {
        let Kind { half, color, .. } = KINDS[walker.kind];
        let x = walker.feet.x;
        let top = walker.drawn_height + 2.0 * half.y;
        let is_lost = self.is_lost(walker);
        let corner = self.to_view(x - half.x, top);
        let opposite = self.to_view(x + half.x, walker.drawn_height);
        pen.area(corner, opposite, 0x1b1030ff);
        pen.area(corner + 0.1, opposite - 0.1, if is_lost { 0xb8b8c8ff } else { color });
        let facing = (self.flags[walker.flag][0] as f32 + 0.5 - x).signum();
        for eye in [-0.15, 0.5] {
            pen.disc(self.to_view(x + facing * eye * half.x, top - 0.45), 0.14, 0x1b1030ff);
        }
        if is_lost {
            let x = x.clamp(2.0, self.size.x - 2.0);
            pen.label("no route", self.to_view(x, (top + 0.6).min(self.size.y - 0.6)));
        }
    }
}

impl Scene for Dig {
    fn set(&mut self, _tool: &str, value: &str) -> Result {
        self.tool = value.into();
        Ok(())
    }

    fn drag(&mut self, drag: Option<Drag>) -> Result {
        let Some(drag) = drag else { return Ok(()) };
        let now = self.to_land(drag.now);
        if drag.is_new {
            self.refusal = "";
        }
        if self.tool == "flag" {
            let [first, second] = self.flags.map(|[x, _]| (x as f32 + 0.5 - now.x).abs());
            self.flags[usize::from(second < first)] = [now.x as i32, now.y as i32];
        } else {
            let stroke: Vec<_> = self.world.trace().line(self.to_land(drag.last), now).collect();
            stroke.into_iter().try_for_each(|voxel| self.change(voxel.index()))?;
        }
        self.plan();
        Ok(())
    }

    fn tick(&mut self) -> Result {
        let tracer = self.world.trace();
        for walker in &mut self.walkers {
            let kind = &KINDS[walker.kind];
            let field = &self.fields[walker.kind][walker.flag];
            let heading = field.heading(tracer, walker.feet);
            if heading.is_none() && field.goal_at(tracer, walker.feet).is_some() {
                walker.flag = 1 - walker.flag;
                self.trips[walker.kind] += 1;
            }
            let motion = heading.unwrap_or_default() * kind.speed - Vec3::Y * FALL;
            let center = tracer.walk(walker.shape(), motion, CLIMB as f32).position();
            walker.feet = center - Vec3::Y * kind.half.y;
            walker.drawn_height = walker.feet.y.min(walker.drawn_height + 0.2);
        }
        Ok(())
    }

    fn draw(&mut self, pen: &Pen) {
        self.draw_land(pen);
        for [x, y] in self.flags {
            let at = |right, up| self.to_view(x as f32 + right, y as f32 + up);
            pen.line([at(0.3, 0.0), at(0.3, 2.0)], 0.16, 0xffffffff);
            pen.polygon([at(0.3, 2.0), at(1.3, 1.6), at(0.3, 1.2)], 0xffd166ff);
        }
        self.walkers.iter().for_each(|walker| self.draw_route(pen, walker));
        self.walkers.iter().for_each(|walker| self.draw_walker(pen, walker));
    }

    fn report(&self) -> [String; 2] {
        let [large, small] = [0, 1].map(|kind| {
            let walkers = self.walkers.iter().filter(|it| it.kind == kind);
            let lost = walkers.filter(|it| self.is_lost(it)).count();
            format!("{}: {lost} with no route, {} trips made", KINDS[kind].name, self.trips[kind])
        });
        [
            format!("{large}\n{small}{}", self.refusal),
            format!(
                "let field = Navigator::new()\n    .with_size(2, 3).on_ground({CLIMB}, {DROP})\n    \
                 .field(tracer, [flag], INFINITY);\n\
                 let way = field.heading(tracer, feet)?;\n\
                 tracer.walk(body, way * speed - fall, {CLIMB}.0);"
            ),
        ]
    }
}
