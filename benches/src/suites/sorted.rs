//! What `sort_by_place` costs, and what it does for a game that scans in the order of `occupants()`.

use gridforge_benches::{Game, GameWorld, Scene};

use super::game::kiddo;
use super::{CROWD, TICK};
use crate::race::{Answer, Entrant, Report, race, versus};

pub fn sorted(report: &mut Report) -> anyhow::Result<()> {
    let crowds = [("100k", CROWD, 11), ("1M", 10 * CROWD, 3)];
    report.table(&[
        "ns per scan",
        "as registered",
        "sorted",
        "kiddo, sorted",
        "as registered / sorted",
        "kiddo / sorted",
    ]);
    for (size, count, rounds) in crowds {
        let name = format!("tick after sort_by_place, game {size}");
        if report.wants(&name) {
            let game = Game::new(count, rounds + 1);
            let order = order_of_place(&game);
            let pick = |all: &[_]| order.iter().map(|&nth| all[nth]).collect();
            let positions = pick(&game.scene.positions);
            let scene = Scene { positions, velocities: pick(&game.scene.velocities), ..game.scene };
            let units: Vec<_> = order.iter().map(|&nth| game.unit(nth)).collect();
            let ours = vec![ticks(&game, false), ticks(&game, true)];
            let peer = kiddo(&scene, TICK, move |nth| units[nth].threat);
            let times = race(report, &name, rounds, count, ours, vec![peer])?;
            report.row(&name, &times, &[times[0] / times[1], times[2] / times[1]]);
        }
    }
    report.table(&["ns per occupant: first against second", "first", "second", "first / second"]);
    for (size, count, rounds) in crowds {
        let game = std::cell::LazyCell::new(|| Game::new(count, rounds + 1));
        let name = format!("sort_by_place against a tick without it, game {size}");
        versus(report, &name, rounds, || [(count, sorting(&game)), (count, ticks(&game, false))])?;
    }
    Ok(())
}

/// The units' numbers, as `sort_by_place` orders them.
fn order_of_place(game: &Game) -> Vec<usize> {
    let (mut world, _) = game.world(|unit| unit);
    let mut order: Vec<_> = (0..world.occupants().len()).collect();
    world.sort_by_place().apply(&mut order).expect("each unit has a number");
    order
}

fn ticks(game: &Game, is_sorted: bool) -> Entrant<'_> {
    let (mut world, trigger) = game.world(|unit| unit);
    if is_sorted {
        world.sort_by_place();
    }
    let bounds = game.scene.bounds;
    Box::new(move |_, clock| {
        clock.time(|| {
            let refused = world.update_all(|it| {
                it.position = bounds.closest_point(it.position + it.data.velocity);
            });
            assert!(refused.is_empty());
            std::hint::black_box(trigger.drain().len());
            let mut answer = Answer::default();
            for unit in world.occupants() {
                let scan = world.scan_radius(unit.position, TICK.radius);
                scan.for_each(|hit| answer.add(hit.occupant().data.threat));
            }
            answer
        })
    })
}

/// Sorts a world that has never been sorted, which takes the longest.
fn sorting(game: &Game) -> Entrant<'_> {
    let (original, _) = game.world(|unit| unit);
    let mut world = GameWorld::new();
    Box::new(move |_, clock| {
        world.clone_from(&original);
        clock.time(|| world.sort_by_place());
        Answer::default()
    })
}
