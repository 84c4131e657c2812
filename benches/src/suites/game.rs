//! The tick of a real game, against the best crate and against code written by hand.

use gridforge::prelude::*;
use gridforge_benches::{Game, GameWorld, Scene, Unit};

use super::{BATCH, CROWD, TICK};
use crate::contenders::{CountingSort, KdTree, Peer, Plan, Scans, Work, ours};
use crate::race::{Answer, Entrant, Report, race};

/// How the game calls the library, and what it reads of each hit.
#[derive(Clone, Copy)]
enum Caller {
    /// Its id. The peers need not even look that up: their index is its low half.
    Id,
    /// A `u64` of its 48 bytes.
    Data,
    /// The same, after moves that are made one at a time.
    MoveTo,
    /// The same, in a `for` loop.
    ForLoop,
    /// The same, in a function that is not inlined and is given the radius at run time.
    Function,
    /// The same, from an array that is filled each tick and indexed by `Hit::index`.
    #[cfg(feature = "since_0_2")]
    SideArray,
}

pub fn game(report: &mut Report) -> anyhow::Result<()> {
    report.table(&[
        "ns per scan",
        "GridForge",
        "kiddo",
        "counting sort",
        "kiddo / ours",
        "sort / ours",
    ]);
    let rows = [
        ("tick, game 100k", CROWD, 11, TICK, Caller::Data),
        ("tick, game 10k", CROWD / 10, 31, TICK, Caller::Data),
        ("tick, game 10k, moved by move_to", CROWD / 10, 31, TICK, Caller::MoveTo),
        ("tick, game 10k, in a for loop", CROWD / 10, 31, TICK, Caller::ForLoop),
        ("tick, game 10k, a function call for each scan", CROWD / 10, 31, TICK, Caller::Function),
        ("tick, game 1k", CROWD / 100, 31, TICK, Caller::Data),
        ("tick, game 100k, ids for data", CROWD, 11, TICK, Caller::Id),
        #[cfg(feature = "since_0_2")]
        ("tick, game 100k, data in a side array", CROWD, 11, TICK, Caller::SideArray),
        ("batch, game 100k", CROWD, 11, BATCH, Caller::Data),
        ("batch, game 1M", 10 * CROWD, 3, BATCH, Caller::Data),
    ];
    for (name, count, rounds, work, caller) in rows {
        if report.wants(name) {
            let game = Game::new(count, rounds + 1);
            let ours = vec![our_entrant(&game, work, caller)];
            let times = race(report, name, rounds, count, ours, peers(&game, work, caller))?;
            report.row(name, &times, &[times[1] / times[0], times[2] / times[0]]);
        }
    }
    Ok(())
}

fn our_entrant(game: &Game, work: Work, caller: Caller) -> Entrant<'_> {
    match caller {
        Caller::Id => library(
            game,
            work,
            |unit| unit.velocity,
            |&it| it,
            |hit| std::hint::black_box(hit.id().get()) as u32 as u64,
        ),
        Caller::Data => library(
            game,
            work,
            |unit| unit,
            |it: &Unit| it.velocity,
            |hit| hit.occupant().data.threat,
        ),
        Caller::MoveTo => tick(game, work, move_each, |world, center, radius, answer| {
            world
                .scan_radius(center, radius)
                .for_each(|hit| answer.add(hit.occupant().data.threat));
        }),
        Caller::ForLoop => tick(game, work, move_all, |world, center, radius, answer| {
            for hit in world.scan_radius(center, radius) {
                answer.add(hit.occupant().data.threat);
            }
        }),
        Caller::Function => tick(game, work, move_all, read_threats),
        #[cfg(feature = "since_0_2")]
        Caller::SideArray => side_array(game, work),
    }
}

fn peers(game: &Game, work: Work, caller: Caller) -> Vec<Entrant<'_>> {
    let scene = &game.scene;
    if let Caller::Id = caller {
        return vec![
            kiddo(scene, work, |nth| nth as u64),
            counting_sort(scene, work, |nth| nth as u32),
        ];
    }
    let units: Vec<_> = (0..scene.positions.len()).map(|nth| game.unit(nth)).collect();
    let copy = units.clone();
    vec![
        kiddo(scene, work, move |nth| units[nth].threat),
        counting_sort(scene, work, move |nth| copy[nth].threat),
    ]
}

fn library<'a, T: 'static>(
    game: &'a Game,
    work: Work,
    data: impl Fn(Unit) -> T,
    velocity: impl Fn(&T) -> Vec3 + 'a,
    read: impl Fn(Hit<Occupant<T>>) -> u64 + 'a,
) -> Entrant<'a> {
    let ((mut world, trigger), mut plan) = (game.world(data), Plan::new(&game.scene));
    let bounds = game.scene.bounds;
    Box::new(move |round, clock| {
        plan.advance(&game.scene, work, round);
        clock.time(|| {
            let refused = world.update_all(|it| {
                it.position = bounds.closest_point(it.position + velocity(&it.data));
            });
            assert!(refused.is_empty());
            std::hint::black_box(trigger.drain().len());
            let mut answer = Answer::default();
            if work.scans == Scans::Batch {
                world.neighborhoods(work.radius).for_each(|me, hits| {
                    answer.add(read(me));
                    hits.for_each(|hit| answer.add(read(hit)));
                });
            } else {
                for &center in &plan.centers {
                    world.scan_radius(center, work.radius).for_each(|hit| answer.add(read(hit)));
                }
            }
            answer
        })
    })
}

fn tick<'a>(
    game: &'a Game,
    work: Work,
    advance: impl Fn(&mut GameWorld, &Scene, &Plan) + 'a,
    scan: impl Fn(&GameWorld, Vec3, f32, &mut Answer) + 'a,
) -> Entrant<'a> {
    let (mut world, trigger) = game.world(|unit| unit);
    let mut plan = Plan::new(&game.scene);
    Box::new(move |round, clock| {
        plan.advance(&game.scene, work, round);
        clock.time(|| {
            advance(&mut world, &game.scene, &plan);
            std::hint::black_box(trigger.drain().len());
            let mut answer = Answer::default();
            for &center in &plan.centers {
                scan(&world, center, work.radius, &mut answer);
            }
            answer
        })
    })
}

fn move_all(world: &mut GameWorld, scene: &Scene, _: &Plan) {
    let bounds = scene.bounds;
    let refused =
        world.update_all(|it| it.position = bounds.closest_point(it.position + it.data.velocity));
    assert!(refused.is_empty());
}

fn move_each(world: &mut GameWorld, _: &Scene, plan: &Plan) {
    for (nth, &position) in plan.new.iter().enumerate() {
        world.move_to(Game::id(nth), position).expect("nobody walks into a wall");
    }
}

#[inline(never)]
fn read_threats(world: &GameWorld, center: Vec3, radius: f32, answer: &mut Answer) {
    // A copy can stay in registers, as the peers' answers do.
    let mut copy = *answer;
    world.scan_radius(center, radius).for_each(|hit| copy.add(hit.occupant().data.threat));
    *answer = copy;
}

#[cfg(feature = "since_0_2")]
fn side_array(game: &Game, work: Work) -> Entrant<'_> {
    let ((mut world, trigger), mut plan) = (game.world(|unit| unit), Plan::new(&game.scene));
    let (bounds, mut threats) = (game.scene.bounds, Vec::new());
    Box::new(move |round, clock| {
        plan.advance(&game.scene, work, round);
        clock.time(|| {
            threats.clear();
            let refused = world.update_all(|it| {
                it.position = bounds.closest_point(it.position + it.data.velocity);
                threats.push(it.data.threat);
            });
            assert!(refused.is_empty());
            std::hint::black_box(trigger.drain().len());
            let mut answer = Answer::default();
            for &center in &plan.centers {
                world
                    .scan_radius(center, work.radius)
                    .for_each(|hit| answer.add(threats[hit.index()]));
            }
            answer
        })
    })
}

/// Looks each hit's value up.
pub(super) fn kiddo<'a>(
    scene: &'a Scene,
    work: Work,
    value: impl Fn(usize) -> u64 + 'a,
) -> Entrant<'a> {
    let mut plan = Plan::new(scene);
    Box::new(move |round, clock| {
        plan.advance(scene, work, round);
        clock.time(|| {
            let (tree, mut answer) = (KdTree::<2>::new(&plan.new), Answer::default());
            for &center in &plan.centers {
                tree.scan(center, work.radius, |nth| answer.add(value(nth as usize)));
            }
            answer
        })
    })
}

/// Copies the values into cell order as it sorts.
fn counting_sort<'a, T: Copy + Default + Into<u64> + 'a>(
    scene: &'a Scene,
    work: Work,
    value: impl Fn(usize) -> T + 'a,
) -> Entrant<'a> {
    let (mut plan, mut grid) = (Plan::new(scene), CountingSort::new(scene, work.radius));
    Box::new(move |round, clock| {
        plan.advance(scene, work, round);
        clock.time(|| {
            grid.sort(&plan.new, (0..plan.new.len()).map(&value));
            let mut answer = Answer::default();
            for &center in &plan.centers {
                grid.near(center, work.radius, |value| answer.add(value.into()));
            }
            answer
        })
    })
}

/// Crowds so small that they may need no index.
pub fn handfuls(report: &mut Report) -> anyhow::Result<()> {
    report.table(&["ns per scan", "tick", "batch", "double loop", "loop / tick", "loop / batch"]);
    for count in [10, 30, 100, 300] {
        let name = format!("a handful of {count}");
        if report.wants(&name) {
            let scene = Scene::plane(count);
            let entrants = vec![ours(&scene, TICK), ours(&scene, BATCH)];
            let times = race(report, &name, 41, count, entrants, vec![double_loop(&scene)])?;
            report.row(&name, &times, &[times[2] / times[0], times[2] / times[1]]);
        }
    }
    Ok(())
}

fn double_loop(scene: &Scene) -> Entrant<'_> {
    let mut plan = Plan::new(scene);
    Box::new(move |round, clock| {
        plan.advance(scene, TICK, round);
        clock.time(|| {
            let mut answer = Answer::default();
            for center in &plan.centers {
                for (id, point) in (0..).zip(&plan.new) {
                    if point.distance_squared(*center) <= TICK.radius * TICK.radius {
                        answer.add(id);
                    }
                }
            }
            answer
        })
    })
}
