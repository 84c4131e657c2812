//! An army follows a flow field round walls and water, and lifts the fog as it goes.

use gridforge::plane::*;
use gridforge::prelude::*;
use gridforge::shape::Sphere;
use gridforge::{Body, DistanceField, Navigator, ObstacleMask, Path};

use crate::pen::Pen;
use crate::{Drag, Result, Scene};

const WALK: ObstacleMask = ObstacleMask::bit(0);
const SIGHT: ObstacleMask = ObstacleMask::bit(1);
/// Painting a voxel again replaces this token's mask.
const GROUND: ObstacleToken = ObstacleToken::new(1);
const UNITS: usize = 80;
const SIGHT_RADIUS: f32 = 11.0;

/// The last tick in which a voxel was seen, or 0.
#[derive(Clone)]
struct Seen(u32);

impl VoxelPartition for Seen {}

#[derive(Default)]
pub struct Rts {
    world: VoxelWorld,
    navigator: Navigator,
    field: DistanceField,
    /// From the first unit.
    path: Path,
    waypoints: Vec<WorldVoxelIndex>,
    goal: Vec3,
    tool: String,
    ticks: u32,
}

/// What stops whom on the first map: a river with two fords, and ruins.
fn landscape(size: Vec2, VoxelIndex { x, z, .. }: VoxelIndex) -> ObstacleMask {
    let from_river = x as f32 - size.x / 2.0 - 4.0 * (z as f32 / 6.0).sin();
    let is_ruin = (x + 2) / 13 % 2 != (z + 1) / 13 % 2 && from_river.abs() > 5.0;
    let (across, down) = ((x + 2) % 13 - 6, (z + 1) % 13 - 6);
    if from_river.abs() < 2.2 && !(7..10).contains(&(z % 22)) {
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
        let mut rts = Self { world, goal: flat([size.x - 8.5, 5.5]), ..Self::default() };
        for tile in tiles {
            rts.paint(tile, landscape(size, tile.index()))?;
        }
        let camp: Vec<_> =
            rts.world.vacant_voxels(flat([5.0, size.y - 6.0]), WALK).take(UNITS).collect();
        for (id, tile) in (0..).zip(camp) {
            let unit = Occupant::new(id, center(&rts.world, tile));
            rts.world.register_with(unit, Body::ball(0.36).stopped_by(WALK))?;
        }
        rts.plan()?;
        Ok(rts)
    }

    fn paint(&mut self, tile: WorldVoxelIndex, mask: ObstacleMask) -> Result {
        if mask == ObstacleMask::NONE {
            self.world.remove_obstacle(tile, GROUND);
        } else if self.world.scan_voxel(tile).count() == 0 {
            self.world.add_obstacle_with(tile, GROUND, mask)?;
        }
        Ok(())
    }

    /// Finds the path, the field and the fog anew, which is cheap enough for every tick.
    fn plan(&mut self) -> Result {
        let (from, to) =
            self.world.home(0).zip(self.world.closest_voxel(self.goal)).ok_or("no map")?;
        let walker = self.world.trace().stopped_by(WALK);
        self.path = self.navigator.path_toward(walker, from, to)?;
        self.waypoints = self.navigator.waypoints(walker, &self.path);
        self.navigator.field_into(
            walker,
            self.waypoints.last().copied(),
            f32::INFINITY,
            &mut self.field,
        );

        self.ticks += 1;
        let layers = self.world.layers_mut();
        let eyes =
            layers.occupants.occupants().filter_map(|unit| layers.grids.locate(unit.position));
        let tracer = layers.trace().stopped_by(SIGHT);
        let mut fog = layers.partitions.view_mut(layers.grids);
        for tile in eyes.flat_map(|eye| tracer.field_of_view(eye, SIGHT_RADIUS)) {
            fog.get_mut(tile).into_iter().for_each(|seen| *seen = Seen(self.ticks));
        }
        Ok(())
    }
}

/// On the ground, where units are.
fn center(world: &VoxelWorld, tile: WorldVoxelIndex) -> Vec3 {
    world.voxel(tile).map_or(Vec3::NAN, |it| flat(it.center().xz()))
}

impl Scene for Rts {
    fn set(&mut self, _tool: &str, value: &str) -> Result {
        self.tool = value.into();
        Ok(())
    }

    fn drag(&mut self, drag: Option<Drag>) -> Result {
        let Some(Drag { last, now, .. }) = drag else { return Ok(()) };
        let mask = match &*self.tool {
            "wall" => WALK | SIGHT,
            "water" => WALK,
            "erase" => ObstacleMask::NONE,
            _ => {
                self.goal = flat(now);
                return self.plan();
            }
        };
        for tile in self.world.trace().line(flat(last), flat(now)).collect::<Vec<_>>() {
            self.paint(tile, mask)?;
        }
        self.plan()
    }

    fn tick(&mut self) -> Result {
        self.world.neighborhoods_mut(0.25).touching().update(
            |world, me, others| {
                let next = world.home(me.id()).and_then(|here| self.field.next(here));
                let onward = next.map_or(Vec3::ZERO, |next| center(world, next) - me.position());
                let apart = others
                    .map(|it| it.offset().normalize_or_zero() * (it.offset().length() - 0.97));
                let motion = onward.normalize_or_zero() * 0.07 + apart.sum::<Vec3>() * 0.25;
                let body = Sphere::new(me.position(), me.radius());
                world.trace().stopped_by(WALK).slide(body, motion).position()
            },
            |unit, position| unit.position = position,
        );
        self.plan()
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
            if let Some(next) = self.field.next(tile.world_index()) {
                let ahead = (center(world, next) - tile.center()).with_y(0.0).normalize() * 0.17;
                let side = ahead.cross(Vec3::Y);
                pen.line(
                    [side - ahead, ahead, -side - ahead].map(|it| tile.center() + it),
                    0.08,
                    0xffffff58,
                );
            }
        }
        pen.line(self.waypoints.iter().map(|&it| center(world, it)), 0.2, 0xffd166ff);
        self.waypoints.iter().for_each(|&it| pen.disc(center(world, it), 0.3, 0xffd166ff));
        pen.ring(self.goal, 0.9, 0xffd166ff);
        for unit in world.occupants() {
            pen.disc(unit.position, 0.42, 0x1b1030ff);
            pen.disc(
                unit.position,
                0.33,
                if unit.id().get() == 0 { 0xffd166ff } else { 0xff6b6bff },
            );
        }
    }

    fn report(&self) -> [String; 2] {
        let seen =
            self.world.partition_view::<Seen>().iter().filter(|it| it.1.0 == self.ticks).count();
        let (length, reached) = (self.path.length(), self.field.iter().count());
        [
            format!("path of {length:.1}, field over {reached} tiles, {seen} in sight"),
            format!(
                "nav.path_toward(walker, leader, goal);\n\
                 nav.field(walker, [goal], INFINITY);\n\
                 world.trace().stopped_by(SIGHT)\n    .field_of_view(eye, {SIGHT_RADIUS:.1});"
            ),
        ]
    }
}
