//! The game: the player roams and changes the land, and the mobs' fields follow.

use anyhow::{Context, Result};
use fastrand::Rng;
use gridforge::glam::IVec3;
use gridforge::prelude::*;
use gridforge::{DistanceField, Navigator};

use crate::creature::{Creature, Kind};
use crate::landscape::{self, BRICK, EARTH, LADDER, SIZE};

const TICKS_PER_FIELD: u32 = 8;
const TICKS_PER_CHANGE: u32 = 40;

pub struct Chase {
    pub world: VoxelWorld,
    pub player: Creature,
    pub mobs: Vec<Creature>,
    pub dug: u32,
    pub built: u32,
    /// For each kind. A navigator notices the digging and building by itself.
    navigators: [Navigator; 3],
    fields: [DistanceField; 3],
    rng: Rng,
}

impl Chase {
    pub fn new(seed: u64, mob_count: u32) -> Result<Self> {
        let mut rng = Rng::with_seed(seed);
        let world = landscape::generate(&mut rng)?;
        let tracer = world.trace().stopped_by(!LADDER);
        let mut navigators = Kind::ALL.map(Kind::navigator);
        // An end in the air means the ground below it.
        let sky = world.voxel_at((SIZE / 2).with_y(SIZE.y - 3)).context("the middle is missing")?;
        let mut spawn = |kind: Kind, count: u32, speed: f32| -> Result<Vec<Creature>> {
            let navigator = &mut navigators[kind as usize];
            let places: Vec<_> = navigator.field(tracer, [sky], f32::INFINITY).iter().collect();
            let creature = |_| {
                let feet = navigator.feet_at(tracer, rng.choice(&places)?.0)?;
                Some(Creature {
                    kind,
                    feet,
                    speed: speed * (0.85 + 0.3 * rng.f32()),
                    has_caught: false,
                })
            };
            (0..count)
                .map(creature)
                .collect::<Option<_>>()
                .context("there is no ground to start on")
        };
        let player = spawn(Kind::Player, 1, 0.15)?.remove(0);
        let mut mobs = spawn(Kind::Zombie, mob_count - mob_count / 3, 0.11)?;
        mobs.extend(spawn(Kind::Spider, mob_count / 3, 0.14)?);
        Ok(Self {
            world,
            player,
            mobs,
            dug: 0,
            built: 0,
            navigators,
            fields: Default::default(),
            rng,
        })
    }

    pub fn tick(&mut self, tick: u32) -> Result<()> {
        if tick % TICKS_PER_CHANGE == TICKS_PER_CHANGE - 1 {
            self.change_land()?;
        }
        if tick.is_multiple_of(TICKS_PER_FIELD) {
            [Kind::Zombie, Kind::Spider].into_iter().for_each(|kind| self.hunt(kind));
        }
        if !self.player.follow(&self.world, &self.fields[Kind::Player as usize]) {
            self.pick_destination();
        }
        for mob in &mut self.mobs {
            mob.follow(&self.world, &self.fields[mob.kind as usize]);
            mob.has_caught |= mob.feet.distance(self.player.feet) < 2.0;
        }
        Ok(())
    }

    /// One field leads all mobs of a kind. They may not fit or climb where the player is, so it leads to the
    /// nearest place that one of them can reach.
    fn hunt(&mut self, kind: Kind) {
        let tracer = self.world.trace().stopped_by(!LADDER);
        let navigator = &mut self.navigators[kind as usize];
        let start = self
            .mobs
            .iter()
            .find(|mob| mob.kind == kind)
            .and_then(|mob| navigator.locate(tracer, mob.feet));
        let ends = start.zip(navigator.locate(tracer, self.player.feet));
        if let Some(path) = ends.and_then(|(from, to)| navigator.path_toward(tracer, from, to).ok())
        {
            let goal = path.voxels().last().copied();
            navigator.field_into(tracer, goal, f32::INFINITY, &mut self.fields[kind as usize]);
        }
    }

    fn pick_destination(&mut self) {
        let tracer = self.world.trace().stopped_by(!LADDER);
        let navigator = &mut self.navigators[Kind::Player as usize];
        let Some(here) = navigator.locate(tracer, self.player.feet) else { return };
        let places: Vec<_> = navigator.range(tracer, here, 60.0).iter().collect();
        let furthest = places.iter().map(|it| it.1).fold(0.0, f32::max);
        let far: Vec<_> =
            places.iter().filter(|it| it.1 >= furthest * 0.7).map(|it| it.0).collect();
        let goal = self.rng.choice(far);
        navigator.field_into(tracer, goal, f32::INFINITY, &mut self.fields[Kind::Player as usize]);
    }

    /// Digs a trench or builds a wall, a little behind the player and where nobody is.
    fn change_land(&mut self) -> Result<()> {
        let tracer = self.world.trace().stopped_by(!LADDER);
        let Some(heading) = self.fields[Kind::Player as usize].heading(tracer, self.player.feet)
        else {
            return Ok(());
        };
        let across = if heading.x.abs() > heading.z.abs() { IVec3::Z } else { IVec3::X };
        let middle = (self.player.feet + Vec3::Y * 0.5 - heading * 2.5).floor().as_ivec3();
        let digs = self.rng.bool();
        for along in -2..=2 {
            for height in if digs { -1..2 } else { -1..3 } {
                let Some(voxel) = self.world.voxel_at(middle + across * along + IVec3::Y * height)
                else {
                    continue;
                };
                let block = self.world.voxel(voxel).context("it was just found")?;
                let is_free = !block.is_blocked()
                    && self
                        .mobs
                        .iter()
                        .chain([&self.player])
                        .all(|it| !it.shape().intersects(&block.bounds()));
                if digs && voxel.index().y > 0 {
                    self.dug += u32::from(self.world.remove_obstacle(voxel, EARTH));
                } else if is_free {
                    self.built += u32::from(self.world.add_obstacle(voxel, BRICK)?);
                }
            }
        }
        // A field does not follow the land by itself.
        let field = &mut self.fields[Kind::Player as usize];
        let goals = field.goals().to_vec();
        self.navigators[Kind::Player as usize].field_into(
            self.world.trace().stopped_by(!LADDER),
            goals,
            f32::INFINITY,
            field,
        );
        Ok(())
    }
}
