//! The rules. In each tick all units decide while reading the world, and only then shoot and move.

use anyhow::Result;
use fastrand::Rng;
use gridforge::crowd::{Crowd, Intent};
use gridforge::prelude::*;
use gridforge::{Body, ObstacleMask};

use crate::deploy::Deployment;
use crate::flow::{FlowField, pace};
use crate::level::{self, WALK, center};
use crate::map::{Map, Terrain};

/// Tiles a tick.
const SPEED: f32 = 0.3;
/// The radius of a soldier, and of a captain, who just fits a gate of one tile.
const RADII: [f32; 2] = [0.3, 0.5];
const SOLDIERS_PER_CAPTAIN: u64 = 15;
/// Arrows fly over water, so only what stops everything stops them.
const ARROW: ObstacleMask = ObstacleMask::bit(2);
/// To the target's body.
const RANGE: f32 = 5.7;
const RELOAD_TICKS: u8 = 8;
const HEALTH: u8 = 10;
const MAX_DAMAGE: u8 = 4;

/// A unit's group is its army: 0 for red and 1 for blue.
pub type Unit = Occupant<Soldier>;

pub struct Soldier {
    health: u8,
    reload: u8,
    /// In this tick.
    speed: f32,
}

/// What a unit has decided to do in this tick.
struct Order {
    speed: f32,
    /// Whom it hits, if it shoots.
    target: Option<GlobalId>,
}

pub struct Battle<'m> {
    pub world: VoxelWorld<Unit>,
    pub ticks: u32,
    /// From where to where each shot of the last tick went.
    pub shots: Vec<[Vec3; 2]>,
    /// Those who died in the last tick.
    pub fallen: Vec<Unit>,
    map: &'m Map,
    flows: [FlowField; 2],
    crowd: Crowd,
    rng: Rng,
}

impl<'m> Battle<'m> {
    pub fn new(map: &'m Map, deployment: &Deployment, seed: u64) -> Result<Self> {
        // Nothing is streamed, so a single grid does, and spares each query the seams.
        let mut world = level::build(map, map.size.max_element())?;
        let mut rng = Rng::with_seed(seed);
        for (army, tiles) in (0..).zip(&deployment.armies) {
            for &tile in tiles {
                let id = world.occupants().len() as u64;
                let radius =
                    RADII[usize::from(id % (SOLDIERS_PER_CAPTAIN + 1) == SOLDIERS_PER_CAPTAIN)];
                // Out of line as far as its tile allows.
                let aside = Vec3::new(rng.f32() - 0.5, 0.0, rng.f32() - 0.5) * (1.0 - 2.0 * radius);
                let position = center(tile) + aside;
                let soldier = Soldier { health: HEALTH, reload: 0, speed: 0.0 };
                let unit = Occupant::new(id, position).with_group(army).with_data(soldier);
                world.register_with(unit, Body::ball(radius).stopped_by(WALK))?;
            }
        }
        let mut flows = Default::default();
        plan_routes(&mut flows, &world);
        Ok(Self {
            world,
            ticks: 0,
            shots: Vec::new(),
            fallen: Vec::new(),
            map,
            flows,
            crowd: Crowd::new(),
            rng,
        })
    }

    /// The number of living units in each army.
    pub fn strength(&self) -> [usize; 2] {
        [0, 1].map(|army| self.world.occupants().filter(|unit| unit.group == army).count())
    }

    pub fn tick(&mut self) -> Result<()> {
        self.ticks += 1;
        // A search costs as much as the map is large, so larger maps get fewer.
        let interval = (self.map.size.element_product() as u32 / 8192).max(12);
        if self.ticks.is_multiple_of(interval) {
            plan_routes(&mut self.flows, &self.world);
        }
        let orders: Vec<_> = self.world.occupants().map(|unit| decide(&self.world, unit)).collect();
        let mut orders = orders.into_iter();
        let mut shots = Vec::new();
        self.world
            .update_all(|unit| shots.extend(orders.next().and_then(|order| obey(unit, order))));
        self.crowd.step(&mut self.world, |unit| {
            Intent::follow(&self.flows[usize::from(unit.group)].field, unit.data.speed)
        });
        self.resolve(shots)
    }

    /// Deals the damage. The dying have already fired, so neither army gains by going first.
    fn resolve(&mut self, shots: Vec<(Vec3, GlobalId)>) -> Result<()> {
        self.shots.clear();
        self.fallen.clear();
        for (from, target) in shots {
            // An earlier shot may have killed it.
            let Some(victim) = self.world.occupant(target) else { continue };
            self.shots.push([from, victim.position]);
            match victim.data.health.saturating_sub(self.rng.u8(0..=MAX_DAMAGE)) {
                0 => self.fallen.extend(self.world.deregister(target)),
                health => self.world.update(target, |victim| victim.data.health = health)?,
            }
        }
        Ok(())
    }
}

fn decide(world: &VoxelWorld<Unit>, me: &Unit) -> Order {
    let here = me.position;
    let enemy = 1 - me.group;
    let in_range = world.scan_radius(here, RANGE).touching().by_surface().groups([enemy]);
    let aim = in_range.visible_from_with(here, ARROW).nearest().map(|it| it.offset());
    // An arrow flies over comrades, and ends in the first enemy on its way.
    let shoot = |aim| world.cast(here, aim).stopped_by(ARROW).groups([enemy]).first();
    let target = aim.filter(|_| me.data.reload <= 1).and_then(|aim| shoot(aim)?.occupant());

    let terrain = world.locate(here).and_then(|voxel| world.partition::<Terrain>(voxel).copied());
    // If those who shoot stood still, a few would block a bridge for the whole army.
    let speed = SPEED * terrain.map_or(0.0, pace) * if aim.is_some() { 0.5 } else { 1.0 };
    Order { speed, target: target.map(|it| it.id()) }
}

/// Readies a unit. If it fires, returns where the shot came from and whom it is for.
fn obey(unit: &mut Unit, order: Order) -> Option<(Vec3, GlobalId)> {
    unit.data.speed = order.speed;
    unit.data.reload = unit.data.reload.saturating_sub(1);
    let target = order.target?;
    unit.data.reload = RELOAD_TICKS;
    Some((unit.position, target))
}

fn plan_routes(flows: &mut [FlowField; 2], world: &VoxelWorld<Unit>) {
    (0..).zip(flows).for_each(|(army, flow)| flow.plan(world, army));
}
