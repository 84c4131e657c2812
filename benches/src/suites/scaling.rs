//! GridForge against itself: with more occupants, grids, threads or history.

use gridforge::prelude::*;
use gridforge_benches::{Game, GameWorld, Scene, Unit, Walkers};

use super::{BATCH, CROWD, TICK};
use crate::contenders::ours;
use crate::race::{Answer, Entrant, Report, timed, versus};

pub fn scaling(report: &mut Report) -> anyhow::Result<()> {
    report.table(&["ns per occupant: first against second", "first", "second", "first / second"]);
    let (small, large) = (Scene::plane(CROWD), Scene::plane(10 * CROWD));
    let both = [(10 * CROWD, &large), (CROWD, &small)];

    versus(report, "batch tick, 1M against 100k", 9, || {
        both.map(|(count, scene)| (count, ours(scene, BATCH)))
    })?;
    let wrapped = Scene { wraps: true, ..small.clone() };
    #[cfg(feature = "since_0_2")]
    for (kind, work) in [("tick", TICK), ("batch", BATCH)] {
        versus(report, &format!("{kind}, wrapped plane 100k against the plain one"), 21, || {
            [&wrapped, &small].map(|scene| (CROWD, ours(scene, work)))
        })?;
    }
    versus(report, "tick after 1,000 ticks against a fresh world", 21, || {
        [1000, 0].map(|age| (CROWD, tick_from_age(&small, age)))
    })?;
    let (world, pool) = (small.world(), rayon::ThreadPoolBuilder::new().num_threads(2).build()?);
    let push =
        |_: Hit<_>, hits: gridforge::NearbyHits<_>| hits.map(|hit| hit.offset()).sum::<Vec3>();
    versus(report, "map against par_map on 2 threads", 31, || {
        [
            (CROWD, timed(|| world.neighborhoods(8.0).map(push))),
            (CROWD, timed(|| pool.install(|| world.neighborhoods(8.0).par_map(push)))),
        ]
    })?;
    // What the second core is worth at this moment: on a shared host, often much less than double.
    versus(report, "two separate maps on 1 thread against 2 threads", 31, || {
        let map = || world.neighborhoods(8.0).map(push);
        [
            (2 * CROWD, timed(move || (map(), map()))),
            (
                2 * CROWD,
                timed({
                    let pool = &pool;
                    move || pool.join(map, map)
                }),
            ),
        ]
    })?;
    #[cfg(feature = "since_0_2")]
    game_on_two_threads(report, &pool)?;
    versus(report, "register, move, deregister in one voxel, 100k against 10k", 9, || {
        [CROWD, CROWD / 10].map(|count| (count, pile(count, Scene::advance)))
    })?;
    versus(
        report,
        "register, move, deregister 50k in one voxel, update_all against move_to",
        15,
        || [Scene::advance, move_each].map(|advance| (CROWD / 2, pile(CROWD / 2, advance))),
    )?;
    versus(report, "locate among 16,384 grids against 16", 15, || {
        [4096.0, 128.0].map(|side| (CROWD, locating(side)))
    })?;
    versus(report, "clone_from against a batch tick, 100k", 21, || {
        let mut copy = world.clone();
        let world = &world;
        [(CROWD, timed(move || copy.clone_from(world))), (CROWD, ours(&small, BATCH))]
    })?;

    let schema = &SnapshotSchema::new();
    let save = |world: &Walkers| {
        let mut bytes = Vec::new();
        world.save(schema, &mut bytes).map(|()| bytes).expect("the world saves")
    };
    versus(report, "save, 1M against 100k", 5, || {
        both.map(|(count, scene)| (count, scene.world()))
            .map(|(count, world)| (count, timed(move || save(&world))))
    })?;
    versus(report, "load, 1M against 100k", 5, || {
        let load = |bytes: Vec<u8>| {
            timed(move || Walkers::load(schema, &bytes[..]).expect("the snapshot loads"))
        };
        both.map(|(count, scene)| (count, load(save(&scene.world()))))
    })
}

/// A whole batch tick of the game, moves included.
#[cfg(feature = "since_0_2")]
fn game_on_two_threads(report: &mut Report, pool: &rayon::ThreadPool) -> anyhow::Result<()> {
    const ROUNDS: usize = 21;

    let game = std::cell::LazyCell::new(|| Game::new(CROWD, ROUNDS + 1));
    let new_world = || game.world(|unit| unit);
    let read = |_: &GameWorld, _: Hit<_>, hits: gridforge::NearbyHits<Occupant<Unit>>| {
        hits.map(|hit| hit.occupant().data.threat).sum::<u64>()
    };
    let write = |bounds: Aabb| {
        move |it: &mut Occupant<Unit>, threat| {
            it.position = bounds.closest_point(it.position + it.data.velocity);
            it.data.rest[0] = threat as u32;
        }
    };
    let tick = |is_parallel: bool| {
        let ((mut world, trigger), write) = (new_world(), write(game.scene.bounds));
        move || {
            let pass = world.neighborhoods_mut(BATCH.radius);
            let refused = if is_parallel {
                pool.install(|| pass.par_update(read, write))
            } else {
                pass.update(read, write)
            };
            assert!(refused.is_empty());
            trigger.drain().len()
        }
    };
    versus(report, "game 100k, update against par_update on 2 threads", ROUNDS, || {
        [false, true].map(|is_parallel| (CROWD, timed(tick(is_parallel))))
    })?;
    versus(report, "game 100k, two separate updates on 1 thread against 2 threads", ROUNDS, || {
        let [mut a, mut b, mut c, mut d] = [false; 4].map(tick);
        [
            (2 * CROWD, timed(move || (a(), b()))),
            (2 * CROWD, timed(move || pool.join(&mut c, &mut d))),
        ]
    })
}

/// Ticks of a crowd that has moved for `age` ticks. Walkers turn at the edge, since clamping would
/// leave a third of them on it and measure that pile, not the storage.
fn tick_from_age(scene: &Scene, age: usize) -> Entrant<'_> {
    let advance = |world: &mut Walkers| {
        world.update_all(|it| {
            it.data *= if scene.bounds.contains(it.position + it.data) { 1.0 } else { -1.0 };
            it.position = scene.bounds.closest_point(it.position + it.data);
        })
    };
    let mut world = scene.world();
    (0..age).for_each(|_| drop(advance(&mut world)));
    timed(move || {
        advance(&mut world);
        let mut answer = Answer::default();
        world.occupants().for_each(|it| {
            world.scan_radius(it.position, 8.0).for_each(|hit| answer.add(hit.id().get()));
        });
        answer
    })
}

fn pile<'a>(count: usize, advance: fn(&Scene, &mut Walkers)) -> Entrant<'a> {
    let scene = Scene::uniform(count, Vec3::splat(0.5));
    timed(move || {
        let mut world = scene.world();
        advance(&scene, &mut world);
        (0..count as u64).filter_map(|id| world.deregister(id)).count()
    })
}

fn move_each(scene: &Scene, world: &mut Walkers) {
    for (id, (position, velocity)) in (0u64..).zip(scene.positions.iter().zip(&scene.velocities)) {
        let end = scene.bounds.closest_point(position + velocity);
        world.move_to(id, end).expect("it stays within the bounds");
    }
}

fn locating<'a>(side: f32) -> Entrant<'a> {
    let scene = Scene { tile: Some(32.0), ..Scene::uniform(CROWD, Vec3::new(side, 0.0, side)) };
    let world: Walkers = scene.empty_world();
    timed(move || {
        Answer::of(
            scene
                .positions
                .iter()
                .filter_map(|&point| world.locate(point))
                .map(|voxel| voxel.index().x as u64),
        )
    })
}
