use gridforge::prelude::*;
use gridforge_benches::{Scene, Walkers};

use super::{Change, Scans, Work, respawn};
use crate::race::{Answer, Entrant};

/// GridForge, through the facade. Unlike the peers it also pays for working out the new positions.
pub fn entrant(scene: &Scene, work: Work) -> Entrant<'_> {
    let mut world = scene.world();
    Box::new(move |round, clock| {
        clock.time(|| change(&mut world, scene, work, round));
        let scan = || scan(&world, work, round);
        if let Change::Replace(_) = work.change { scan() } else { clock.time(scan) }
    })
}

fn change(world: &mut Walkers, scene: &Scene, work: Work, round: usize) {
    let changed = work.changed(round, scene.positions.len()).map(|id| id as u64);
    match work.change {
        Change::MoveAll => scene.advance(world),
        Change::MoveSome(_) => changed.for_each(|id| {
            let it = world.occupant(id).unwrap();
            world.move_to(id, scene.bounds.closest_point(it.position + it.data)).unwrap();
        }),
        Change::Replace(_) => {
            let removed: Vec<_> = changed.map(|id| world.deregister(id).unwrap()).collect();
            for mut it in removed {
                it.position = respawn(it.position);
                world.register(it).unwrap();
            }
        }
    }
}

fn scan(world: &Walkers, work: Work, round: usize) -> Answer {
    let (mut answer, radius) = (Answer::default(), work.radius);
    let scanners =
        work.scanners(round, world.occupants().len()).map(|id| world.occupant(id as u64).unwrap());
    match work.scans {
        Scans::Each(1) => world.occupants().for_each(|it| {
            world.scan_radius(it.position, radius).for_each(|hit| answer.add(hit.id().get()));
        }),
        Scans::Each(_) => scanners.for_each(|it| {
            world.scan_radius(it.position, radius).for_each(|hit| answer.add(hit.id().get()));
        }),
        Scans::ForRareGroup(_) => scanners.for_each(|it| {
            world
                .scan_radius(it.position, radius)
                .groups([1])
                .for_each(|hit| answer.add(hit.id().get()));
        }),
        // A peer's scan finds the scanner too, and each pair from both sides.
        Scans::Batch => world.neighborhoods(radius).for_each(|me, hits| {
            answer.add(me.id().get());
            hits.for_each(|hit| answer.add(hit.id().get()));
        }),
        Scans::Pairs => {
            world.occupants().for_each(|it| answer.add(it.global_id().get()));
            world.pairs(radius).for_each(|a, b| {
                answer.add(a.id().get());
                answer.add(b.id().get());
            });
        }
    }
    answer
}
