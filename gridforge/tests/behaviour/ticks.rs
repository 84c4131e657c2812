//! Updating everyone at once gives what moving them one by one does.

use gridforge::gridforge_scan::internal::ManagerTesting;
use gridforge::prelude::*;
use rstest::rstest;

use crate::support::*;

/// Everything that a move can meet: walls, a capacity, a seam, an edge, extra registrations and
/// triggers. With `hears_all`, also a subscriber to every voxel.
struct Town {
    world: VoxelWorld<Occupant<u32>>,
    triggers: Vec<Subscription<OccupantEvent>>,
}

impl Town {
    fn new(seed: u64, hears_all: bool) -> Self {
        let (mut world, mut rng) = (VoxelWorld::with_identity(1), fastrand::Rng::with_seed(seed));
        world.add_grid(GridConfiguration::new([0.0; 3], [96.0, 0.0, 128.0])).unwrap();
        let narrow = GridConfiguration::new([96.0, 0.0, 0.0], [128.0, 0.0, 128.0]);
        world.add_grid(narrow.with_voxel_capacity(1)).unwrap();
        let mut triggers = Vec::from_iter(hears_all.then(|| world.subscribe_occupants()));
        for id in 0..6000 {
            let [position, other] = [(); 2].map(|()| at(rng.f32() * 128.0, rng.f32() * 128.0));
            let other = world.locate(other).unwrap();
            // Those in a wall or a full voxel are refused.
            let _ = world.register(Occupant::new(id, position).with_data(0));
            match id % 100 {
                0..10 => _ = world.add_obstacle(other, ROCK).unwrap(),
                10 => triggers.push(world.subscribe_occupants_at(other)),
                11 => _ = world.add_to_voxel(id, other),
                _ => {}
            }
        }
        Self { world, triggers }
    }

    /// All that can be seen of a tick, but for the order of hits.
    fn outcome(&self, refused: Refused) -> impl PartialEq + std::fmt::Debug + use<> {
        self.world.layers().occupants.assert_well_formed();
        let events: Vec<Vec<_>> = self.triggers.iter().map(|it| it.drain().collect()).collect();
        assert!(!refused.is_empty() && events.iter().any(|events| !events.is_empty()));
        (
            self.world.checksum(),
            refused,
            events,
            self.world.occupants().copied().collect::<Vec<_>>(),
        )
    }
}

type Refused = Vec<(GlobalId, OccupantError)>;

/// A sum that does not depend on the order of its terms.
fn sum<'w>(others: impl Iterator<Item = Hit<'w, Occupant<u32>>>) -> u32 {
    others.map(|hit| hit.occupant().data % 1000 + hit.position().x as u32).sum()
}

fn act(unit: &mut Occupant<u32>, sum: u32) {
    let mut rng = fastrand::Rng::with_seed(unit.id().get() << 32 | u64::from(sum));
    unit.position += Vec3::new(rng.f32() - 0.5, 0.0, rng.f32() - 0.5) * 1.5;
    (unit.data, unit.group) = (sum, u8::from(rng.u8(..) < 9));
}

#[rstest]
fn a_whole_tick_equals_scans_and_then_single_updates(#[values(false, true)] hears_all: bool) {
    for seed in seeds(1) {
        let [mut whole, mut single] = [(); 2].map(|()| Town::new(seed, hears_all));
        for _ in 0..6 {
            let refused =
                whole.world.neighborhoods_mut(2.0).groups([0]).update(|_, _, hits| sum(hits), act);
            let scan = |it: &Occupant<u32>| {
                (
                    it.id(),
                    sum(single
                        .world
                        .scan_radius(it.position, 2.0)
                        .groups([0])
                        .except(it.id())
                        .into_iter()),
                )
            };
            let sums: Vec<_> = single.world.occupants().map(scan).collect();
            let update =
                |(id, sum)| Some((id, single.world.update(id, |it| act(it, sum)).err()?.reason));
            let expected = sums.into_iter().filter_map(update).collect();
            assert!(whole.outcome(refused) == single.outcome(expected), "seed {seed}");
        }
    }
}

#[cfg(feature = "rayon")]
#[rstest]
fn the_scan_layer_alone_ticks_as_the_world_does(#[values(false, true)] is_parallel: bool) {
    let [mut alone, mut whole] = [(); 2].map(|()| Town::new(0, false));
    let layers = alone.world.layers_mut();
    let pass = layers.occupants.neighborhoods_mut(layers.grids, 2.0).touching().k_nearest(3);
    let refused = if is_parallel {
        pass.par_update(|_, _, hits| sum(hits), act)
    } else {
        pass.update(|_, _, hits| sum(hits), act)
    };
    let pass = whole.world.neighborhoods_mut(2.0).touching().k_nearest(3);
    let expected = pass.update(|_, _, hits| sum(hits), act);
    assert!(alone.outcome(refused) == whole.outcome(expected));
}

#[cfg(feature = "rayon")]
#[rstest]
fn a_parallel_tick_equals_a_plain_one(#[values(1, 2, 8)] threads: usize) {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    let order = |town: &Town| -> Vec<_> {
        town.world.scan_radius(Vec3::ZERO, 999.0).into_iter().map(|hit| hit.index()).collect()
    };
    for seed in seeds(1) {
        let [mut parallel, mut plain] = [(); 2].map(|()| Town::new(seed, false));
        for _ in 0..6 {
            let world = &mut parallel.world;
            let refused = pool
                .install(|| world.neighborhoods_mut(2.0).par_update(|_, _, hits| sum(hits), act));
            let expected = plain.world.neighborhoods_mut(2.0).update(|_, _, hits| sum(hits), act);
            assert!(parallel.outcome(refused) == plain.outcome(expected), "seed {seed}");
            assert!(order(&parallel) == order(&plain), "seed {seed}");
        }
    }
}

#[cfg(feature = "rayon")]
#[rstest]
fn a_panic_in_a_parallel_tick_leaves_everyone_indexed_where_they_are(
    #[values(false, true)] in_write: bool,
) {
    use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

    let mut town = Town::new(0, false);
    let victim = town.world.occupants().nth(3000).unwrap().id();
    let fail = |id, now: bool| {
        if now && id == victim {
            resume_unwind(Box::new(()));
        }
    };
    let tick = || {
        town.world.neighborhoods_mut(2.0).par_update(
            |_, me, _| fail(me.id(), !in_write),
            |it, ()| {
                act(it, 1);
                fail(it.id(), in_write);
            },
        )
    };
    assert!(catch_unwind(AssertUnwindSafe(tick)).is_err());
    town.world.layers().occupants.assert_well_formed();
    town.world.neighborhoods(0.0).for_each(|me, _| {
        assert_eq!((me.position(), me.group()), (me.occupant().position, me.occupant().group));
    });
    assert_eq!(town.world.occupant(victim).unwrap().data, u32::from(in_write));
}

#[test]
fn a_swap_is_refused_whole_if_either_would_enter_a_wall() {
    let (mut world, grid) = cube(&[(1, 1.5, 0.5), (2, 9.5, 0.5)]);
    world.add_obstacle(voxel(grid, 1, 0), ROCK).unwrap();
    let (before, events) = (world.checksum(), world.subscribe_occupants());
    assert_eq!(
        world.swap_positions(1, 2),
        Err(OccupantError::Blocked { voxel: voxel(grid, 1, 0) })
    );
    assert_eq!(world.swap_positions(2, 3), Err(OccupantError::UnknownId { id: 3.into() }));
    assert_eq!(world.swap_positions(1, 1), Ok(()));
    assert_eq!((world.checksum(), events.drain().len()), (before, 0));
}
