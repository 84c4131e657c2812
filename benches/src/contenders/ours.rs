use gridforge::prelude::*;
use gridforge_benches::{Scene, Walkers};

use super::{Change, FEW, Plan, Scans, Work};
use crate::race::{Answer, Entrant};

/// GridForge, through the facade. When all move, it also pays for working out the new positions.
pub fn entrant(scene: &Scene, work: Work) -> Entrant<'_> {
    let (mut world, mut plan) = (scene.world(), Plan::new(scene));
    Box::new(move |round, clock| {
        plan.advance(scene, work, round);
        clock.time(|| change(&mut world, scene, work, &plan, round));
        let scan = || scan(&world, work, &plan.centers);
        if let Change::Replace(_) = work.change { scan() } else { clock.time(scan) }
    })
}

fn change(world: &mut Walkers, scene: &Scene, work: Work, plan: &Plan, round: usize) {
    let changed = work.changed(round, scene.positions.len());
    match work.change {
        Change::MoveAll => scene.advance(world),
        Change::MoveSome(_) => changed.for_each(|id| {
            world.move_to(id as u64, plan.new[id]).unwrap();
        }),
        Change::MoveFewInPass => {
            let share = round % FEW;
            let refused = world.update_all(|it| {
                if it.id().get() as usize % FEW == share {
                    it.position = scene.bounds.closest_point(it.position + it.data);
                }
            });
            assert!(refused.is_empty());
        }
        Change::Replace(_) => {
            changed.clone().for_each(|id| assert!(world.deregister(id as u64).is_some()));
            for id in changed {
                world
                    .register(Occupant::new(id as u64, plan.new[id]).with_data(Vec3::ZERO))
                    .unwrap();
            }
        }
    }
}

fn scan(world: &Walkers, work: Work, centers: &[Vec3]) -> Answer {
    let (mut answer, radius) = (Answer::default(), work.radius);
    match work.scans {
        Scans::Each(_) => centers.iter().for_each(|&center| {
            world.scan_radius(center, radius).for_each(|hit| answer.add(hit.id().get()));
        }),
        Scans::ForRareGroup(_) => centers.iter().for_each(|&center| {
            world
                .scan_radius(center, radius)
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
