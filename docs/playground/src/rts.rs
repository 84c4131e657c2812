//! An army of three sizes follows flow fields round walls and water, and lifts the fog as it goes.

use gridforge::crowd::{Crowd, Intent, Status};
use gridforge::plane::*;
use gridforge::prelude::*;
use gridforge::shape::Sphere;
use gridforge::{Body, DistanceField, Navigator, ObstacleMask};

use crate::pen::Pen;
use crate::{Drag, Result, Scene};

const WALK: ObstacleMask = ObstacleMask::bit(0);
const SIGHT: ObstacleMask = ObstacleMask::bit(1);
/// Painting a voxel again replaces this token's mask.
const GROUND: ObstacleToken = ObstacleToken::new(1);
/// How many units besides the leader are one, two and three tiles wide, and their radii.
const SIZES: [(usize, f32); 3] = [(59, 0.4), (6, 0.85), (2, 1.3)];
const SPEED: f32 = 0.1;
const SIGHT_RADIUS: f32 = 11.0;

/// The last tick in which a voxel was seen, or 0.
#[derive(Clone)]
struct Seen(u32);

impl VoxelPartition for Seen {}

/// A unit's data is its width less 1.
type World = VoxelWorld<Occupant<usize>>;

#[derive(Default)]
pub struct Rts {
    world: World,
    crowd: Crowd,
    /// One for each width.
    navigators: [Navigator; 3],
    fields: [DistanceField; 3],
    goal: Option<WorldVoxelIndex>,
    tool: String,
    /// Why the last stroke was not painted in full.
    refusal: &'static str,
    ticks: u32,
}

/// What stops whom on the first map: a river with two fords, and ruins.
fn landscape(size: Vec2, VoxelIndex { x, z, .. }: VoxelIndex) -> ObstacleMask {
    let from_river =
        |x: i32, z: i32| (x as f32 - size.x / 2.0 - 4.0 * (z as f32 / 6.0).sin()).abs();
    // From the middle of the nearest ruin.
    let across = (x + 2) % 13 - 6;
    let down = (z + 1) % 13 - 6;
    let is_ruin = (x + 2) / 13 % 2 != (z + 1) / 13 % 2 && from_river(x - across, z - down) > 7.5;
    if from_river(x, z) < 2.2 && !(7..10).contains(&(z % 22)) {
        WALK
    } else if is_ruin && across.abs().max(down.abs()) == 4 && across.abs().min(down.abs()) > 1 {
        WALK | SIGHT
    } else {
        ObstacleMask::NONE
    }
}

impl Rts {
    pub fn new(size: Vec2) -> Result<Self> {
        let mut world = VoxelWorld::new();
        let grid = world.add_grid(GridConfiguration::new(flat(Vec2::ZERO), flat(size)))?;
        world.fill_partition(grid, |_| Seen(0))?;
        let tiles: Vec<_> = world.voxels(grid).map(|it| it.world_index()).collect();
        let navigators = [1, 2, 3].map(|width| Navigator::new().with_size(width, 1));
        let mut rts = Self { world, navigators, ..Self::default() };
        for tile in tiles {
            rts.paint(tile, landscape(size, tile.index()))?;
        }
        for (kind, (count, _)) in SIZES.into_iter().enumerate().rev() {
            (0..count).try_for_each(|_| rts.enlist(kind, flat([5.0, size.y - 6.0])))?;
        }
        // The leader starts ahead, where the press of the others does not push it off its route.
        rts.enlist(0, flat([14.5, size.y - 11.5]))?;
        rts.set_goal(flat([size.x - 8.5, 5.5]));
        rts.look();
        Ok(rts)
    }

    fn enlist(&mut self, kind: usize, near: Vec3) -> Result {
        let radius = SIZES[kind].1;
        let spot = self.room_near(near, radius, radius).ok_or("the camp is full")?;
        let unit = Occupant::new(self.world.occupants().len() as u64, center(&self.world, spot));
        self.world.register_with(unit.with_data(kind), Body::ball(radius).stopped_by(WALK))?;
        Ok(())
    }

    /// The nearest tile whose middle is so far from walls, water and the edge, and from units.
    fn room_near(&self, point: Vec3, from_walls: f32, from_units: f32) -> Option<WorldVoxelIndex> {
        let world = &self.world;
        let tiles = world.grids().flat_map(|grid| grid.voxels());
        let has_room = |tile: &Voxel| {
            let square = Aabb::new(
                tile.center() - flat([from_walls; 2]),
                tile.center() + flat([from_walls; 2]),
            );
            [square.min, square.max].iter().all(|&corner| world.locate(corner).is_some())
                && world
                    .trace()
                    .covered_voxels(square)
                    .all(|it| world.voxel(it).is_some_and(|it| !it.blocks(WALK)))
                && (from_units == 0.0
                    || world.scan_radius(flat(tile.center().xz()), from_units).touching().count()
                        == 0)
        };
        let mut tiles: Vec<_> = tiles.collect();
        tiles.sort_by_key(|tile| tile.center().distance_squared(point).to_bits());
        tiles.into_iter().find(has_room).map(|tile| tile.world_index())
    }

    /// It goes where the widest fit.
    fn set_goal(&mut self, point: Vec3) {
        self.goal = self.room_near(point, SIZES[2].1, 0.0).or(self.goal);
        self.plan();
    }

    fn paint(&mut self, tile: WorldVoxelIndex, mask: ObstacleMask) -> Result {
        if mask == ObstacleMask::NONE {
            self.world.remove_obstacle(tile, GROUND);
        } else {
            self.world.add_obstacle_with(tile, GROUND, mask)?;
        }
        Ok(())
    }

    /// Moves units out of walls. The crowd would too, but only to a tile nearby, and not during a pause.
    /// Returns whether there was room for all.
    fn make_way(&mut self) -> Result<bool> {
        let world = &self.world;
        let is_buried = |unit: &&Occupant<usize>| {
            let body = Sphere::new(unit.position, SIZES[unit.data].1 - 0.05);
            let mut under = world.trace().covered_voxels(body);
            under.any(|it| world.voxel(it).is_some_and(|it| it.blocks(WALK)))
        };
        let buried = world.occupants().filter(is_buried);
        let buried: Vec<_> = buried.map(|it| (it.id(), it.position, SIZES[it.data].1)).collect();
        for (id, position, radius) in buried {
            let Some(spot) = self.room_near(position, radius, radius) else { return Ok(false) };
            self.world.move_to(id, center(&self.world, spot))?;
        }
        Ok(true)
    }

    fn plan(&mut self) {
        for (navigator, field) in self.navigators.iter_mut().zip(&mut self.fields) {
            navigator.field_into(
                self.world.trace().stopped_by(WALK),
                self.goal,
                f32::INFINITY,
                field,
            );
        }
    }

    /// The tiles that the field leads the leader over. That is the last unit, which is one tile wide.
    fn route(&self) -> impl Iterator<Item = WorldVoxelIndex> {
        let start =
            self.world.occupants().last().and_then(|leader| self.world.locate(leader.position));
        let field = &self.fields[0];
        std::iter::successors(start.filter(|&it| field.distance(it).is_some()), |&tile| {
            field.next(tile)
        })
    }

    /// From the field, since the crowd's status is that of its last step, and there are none in a pause.
    fn is_lost(&self, unit: &Occupant<usize>) -> bool {
        let field = &self.fields[unit.data];
        let tracer = self.world.trace().stopped_by(WALK);
        field.heading(tracer, unit.position).or(field.goal_at(tracer, unit.position)).is_none()
    }

    fn look(&mut self) {
        self.ticks += 1;
        let layers = self.world.layers_mut();
        let eyes =
            layers.occupants.occupants().filter_map(|unit| layers.grids.locate(unit.position));
        let tracer = layers.trace().stopped_by(SIGHT);
        let mut fog = layers.partitions.view_mut(layers.grids);
        for tile in eyes.flat_map(|eye| tracer.field_of_view(eye, SIGHT_RADIUS)) {
            fog.get_mut(tile).into_iter().for_each(|seen| *seen = Seen(self.ticks));
        }
    }
}

/// On the ground, where units are.
fn center(world: &World, tile: WorldVoxelIndex) -> Vec3 {
    world.voxel(tile).map_or(Vec3::NAN, |it| flat(it.center().xz()))
}

impl Scene for Rts {
    fn set(&mut self, _tool: &str, value: &str) -> Result {
        self.tool = value.into();
        Ok(())
    }

    fn drag(&mut self, drag: Option<Drag>) -> Result {
        let Some(Drag { last, now, is_new, .. }) = drag else { return Ok(()) };
        if is_new {
            self.refusal = "";
        }
        let mask = match &*self.tool {
            "wall" => WALK | SIGHT,
            "water" => WALK,
            "erase" => ObstacleMask::NONE,
            _ => {
                self.set_goal(flat(now));
                return Ok(());
            }
        };
        for tile in self.world.trace().line(flat(last), flat(now)).collect::<Vec<_>>() {
            let was_open = self.world.voxel(tile).is_some_and(|it| !it.blocks(WALK));
            self.paint(tile, mask)?;
            if was_open && !self.make_way()? {
                self.paint(tile, ObstacleMask::NONE)?;
                self.refusal = "\nThe units there have nowhere else to stand.";
            }
        }
        self.plan();
        self.look();
        Ok(())
    }

    fn tick(&mut self) -> Result {
        self.crowd.step(&mut self.world, |unit| Intent::follow(&self.fields[unit.data], SPEED));
        self.look();
        Ok(())
    }

    fn draw(&mut self, pen: &Pen) {
        let world = &self.world;
        for tile in world.grids().flat_map(|grid| world.voxels(grid.id())) {
            let is_odd = (tile.index().x + tile.index().z) % 2 == 1;
            let grass = if is_odd { 0x5d9a55ff } else { 0x63a15aff };
            let ground = if tile.blocks(WALK) { 0x3f95e0ff } else { grass };
            pen.tile(&tile, if tile.blocks(SIGHT) { 0xf2e8d5ff } else { ground });
            match tile.partition() {
                Some(&Seen(0)) => pen.tile(&tile, 0x0b1020a8),
                Some(&Seen(tick)) if tick < self.ticks => pen.tile(&tile, 0x0b102060),
                _ => {}
            }
            if let Some(next) = self.fields[0].next(tile.world_index()) {
                let ahead = (center(world, next) - tile.center()).with_y(0.0).normalize() * 0.17;
                let side = ahead.cross(Vec3::Y);
                pen.line(
                    [side - ahead, ahead, -side - ahead].map(|it| tile.center() + it),
                    0.08,
                    0xffffff58,
                );
            }
        }
        pen.line(self.route().map(|it| center(world, it)), 0.2, 0xffd166ff);
        for (behind, unit) in (0..world.occupants().len()).rev().zip(world.occupants()) {
            let color = match behind {
                _ if self.is_lost(unit) => 0xb8b8c8ff,
                0 => 0xffd166ff,
                _ => [0xff6b6bff, 0xff9f5aff, 0xc792ffff][unit.data],
            };
            pen.disc(unit.position, SIZES[unit.data].1, 0x1b1030ff);
            pen.disc(unit.position, SIZES[unit.data].1 - 0.09, color);
        }
        self.goal.into_iter().for_each(|goal| pen.ring(center(world, goal), 0.9, 0xffd166ff));
    }

    fn report(&self) -> [String; 2] {
        let seen =
            self.world.partition_view::<Seen>().iter().filter(|it| it.1.0 == self.ticks).count();
        let count = |status| {
            self.world.occupants().filter(|it| self.crowd.status(it.id()) == Some(status)).count()
        };
        let arrived = count(Status::Arrived);
        let lost = self.world.occupants().filter(|it| self.is_lost(it)).count();
        let army = self.world.occupants().len();
        let reached = self.fields[0].iter().count();
        let length = self.route().next().and_then(|start| self.fields[0].distance(start));
        let route = length.map_or("has no route".into(), |it| format!("is {it:.1} from the goal"));
        let refusal = self.refusal;
        [
            format!(
                "{arrived} of {army} arrived, {lost} with no route\nthe leader {route}\n\
                 field over {reached} tiles, {seen} in sight{refusal}"
            ),
            format!(
                "nav.field(walker, [goal], INFINITY);\n\
                 crowd.step(&mut world, |unit| {{\n    Intent::follow(&fields[unit.size], {SPEED})\n}});\n\
                 world.trace().stopped_by(SIGHT)\n    .field_of_view(eye, {SIGHT_RADIUS:.1});"
            ),
        ]
    }
}
