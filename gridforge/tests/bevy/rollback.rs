//! With ids of the user's, peers agree whatever their entities and executors are.

use std::collections::BTreeMap;

use bevy_ecs::schedule::{MultiThreadedExecutor, SingleThreadedExecutor};
use fastrand::Rng;

use super::*;

#[derive(Component, Default)]
struct Target(Option<GlobalId>);

/// Puts an entity in another table, and so changes the order of queries.
#[derive(Component)]
struct Decoration;

fn aim(world: Res<SpatialWorld>, mut units: Query<(&SpatialId, &Transform, &mut Target)>) {
    units.par_iter_mut().for_each(|(id, transform, mut target)| {
        target.0 =
            world.scan_radius(transform.translation, 9.0).except(id).nearest().map(|hit| hit.id());
    });
}

fn check_entities(world: Res<SpatialWorld>, ids: Query<&SpatialId>) {
    for occupant in world.occupants() {
        assert_eq!(ids.get(world.entity(occupant.id()).unwrap()).unwrap().0, occupant.id().get());
    }
}

struct Peer {
    app: App,
    entities: BTreeMap<u64, Entity>,
    /// For all that may differ between peers.
    whim: Rng,
}

impl Peer {
    fn new(grid: GridConfiguration, seed: u64) -> Self {
        let mut app = app_with(SpatialPlugin::new().in_schedule(FixedUpdate), grid);
        app.world_mut()
            .resource_mut::<SpatialWorld>()
            .add_blocker(Aabb::new(Vec3::X * 4.0, Vec3::X * 7.0))
            .unwrap();
        app.add_systems(FixedUpdate, (aim, check_entities).after(GridForgeSystems));
        app.edit_schedule(FixedUpdate, |schedule| {
            match seed % 2 {
                0 => schedule.set_executor(SingleThreadedExecutor::new()),
                _ => schedule.set_executor(MultiThreadedExecutor::new()),
            };
        });
        Self { app, entities: BTreeMap::new(), whim: Rng::with_seed(seed) }
    }

    fn tick(&mut self, units: &BTreeMap<u64, f32>) -> (u64, Vec<Option<GlobalId>>) {
        let (world, mut ids) = (self.app.world_mut(), Vec::from_iter(0..60));
        self.whim.shuffle(&mut ids);
        for id in ids {
            if let Some(&x) = units.get(&id) {
                let unit = (Spatial::in_group(0), SpatialId(id), Target::default());
                let entity = *self.entities.entry(id).or_insert_with(|| world.spawn(unit).id());
                let mut entity = world.entity_mut(entity);
                entity.insert(at(x));
                if self.whim.u8(..9) == 0 {
                    entity.insert(Decoration);
                }
            } else if let Some(entity) = self.entities.remove(&id) {
                world.despawn(entity);
            }
        }
        world.run_schedule(FixedUpdate);
        let targets =
            self.entities.values().map(|&it| world.get::<Target>(it).unwrap().0).collect();
        (spatial(&self.app).checksum(), targets)
    }

    /// All entities are made anew at the next tick.
    fn roll_back(&mut self, restore: impl FnOnce(&mut SpatialWorld)) {
        let world = self.app.world_mut();
        std::mem::take(&mut self.entities)
            .into_values()
            .for_each(|entity| _ = world.despawn(entity));
        restore(&mut world.resource_mut());
    }
}

#[rstest]
fn peers_agree_through_rollbacks_and_loads(
    #[values(None, Some(1), Some(2))] capacity: Option<u32>,
) {
    let grid = capacity.map_or(lane(), |most| lane().with_voxel_capacity(most));
    let schema = SnapshotSchema::new();
    for seed in 0..std::env::var("GRIDFORGE_SEEDS").map_or(3, |seeds| seeds.parse().unwrap()) {
        let [mut steady, mut shaken] = [0, 1].map(|nth| Peer::new(grid.clone(), 2 * seed + nth));
        let (mut rng, mut units) = (Rng::with_seed(seed), BTreeMap::new());
        let mut stayed = BTreeMap::new();
        for tick in 0..60 {
            // Whole positions make ties, and some are blocked or off the lane.
            for _ in 0..[1, 40][tick % 2] {
                match (rng.u64(..60), rng.u8(..5)) {
                    (id, 0) => _ = (units.remove(&id), stayed.remove(&id)),
                    (id, _) => _ = units.insert(id, rng.i8(-1..34).into()),
                }
            }
            let (saved, mut bytes) = (spatial(&shaken.app).clone(), Vec::new());
            saved.save(&schema, &mut bytes).unwrap();
            if tick % 5 == 4 {
                shaken.tick(&BTreeMap::from([(3, 9.0), (4, 5.0)]));
                shaken.roll_back(|world| world.clone_from(&saved));
            } else if tick % 7 == 6 {
                shaken.roll_back(|world| **world = VoxelWorld::load(&schema, &bytes[..]).unwrap());
            }
            assert_eq!(steady.tick(&units), shaken.tick(&units), "seed {seed}, tick {tick}");

            if capacity.is_none() {
                let is_open = |x: &f32| (0.0..=32.0).contains(x) && !(4.0..7.0).contains(x);
                stayed.extend(units.iter().filter(|(_, x)| is_open(x)));
                let world = spatial(&steady.app);
                assert!(
                    units.iter().filter(|(_, x)| is_open(x)).all(|(id, x)| world
                        .occupant(*id)
                        .unwrap()
                        .position
                        .x
                        == *x)
                );
                assert!(
                    stayed.iter().all(|(&id, &x): (&u64, &f32)| world
                        .occupant(id)
                        .unwrap()
                        .position
                        .x
                        == x)
                );
                assert!(world.occupants().all(|it| units.contains_key(&it.id().get())));
            }
        }
    }
}
