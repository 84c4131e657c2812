//! Each call with and without something that its cost should not depend on. A ratio near 1 is right.

use gridforge::prelude::*;
use gridforge_benches::Scene;

use super::CROWD;
use crate::race::{Answer, Entrant, Report, timed, versus};

pub fn costs(report: &mut Report) -> anyhow::Result<()> {
    report.table(&["ns each: first against second", "first", "second", "first / second"]);
    versus(report, "cost of between: the larger group first against last", 15, || {
        [[0, 1], [1, 0]].map(|groups| (CROWD, between(Scene::plane(CROWD).world(), 8.0, groups)))
    })?;
    for (name, groups) in [("larger", [0, 1]), ("smaller", [1, 0])] {
        versus(
            report,
            &format!("cost of between in a pile, the {name} group first: 100k against 10k"),
            5,
            || [CROWD, CROWD / 10].map(|count| (count, between(pile(count), 8.0, groups))),
        )?;
    }
    versus(
        report,
        "cost of between two halves of a pile, few in range: 100k against 10k",
        5,
        || {
            [CROWD, CROWD / 10].map(|count| {
                let mut world = pile(count);
                world.update_all(|it| it.group = (it.id().get() % 2) as GroupId);
                (count, between(world, 0.5 / (count as f32).sqrt(), [0, 1]))
            })
        },
    )?;
    versus(report, "cost of between on one spot, one of a group: 100k against 10k", 5, || {
        [CROWD, CROWD / 10].map(|count| {
            let mut world = pile(count);
            world.update_all(|it| it.position = Vec3::splat(0.5));
            (count, between(world, 8.0, [0, 1]))
        })
    })?;
    versus(report, "cost of a move between cells: beside a pile of 100k against none", 15, || {
        [CROWD, 0].map(|count| (MOVES, moves_beside_a_pile(count)))
    })?;
    versus(
        report,
        "cost of a move under a capacity: 30,000 in its scan cell against 300",
        15,
        || [30_000, 300].map(|count| (MOVES, moves_under_a_capacity(count))),
    )?;
    let worlds = || [true, false].map(islands);
    versus(report, "cost of a scan: 10,000 grids of many sizes against one size", 15, || {
        worlds().map(|(world, points)| {
            (
                points.len(),
                timed(move || {
                    points.iter().map(|&at| world.scan_radius(at, 8.0).count()).sum::<usize>()
                }),
            )
        })
    })?;
    versus(report, "cost of locate: 10,000 grids of many sizes against one size", 15, || {
        worlds().map(|(world, points)| {
            (points.len(), timed(move || points.iter().filter_map(|&at| world.locate(at)).count()))
        })
    })
}

const MOVES: usize = 2000;

fn between<'a, O: 'a>(
    world: VoxelWorld<O>,
    radius: f32,
    [first, second]: [GroupId; 2],
) -> Entrant<'a> {
    timed(move || {
        let mut answer = Answer::default();
        world
            .pairs(radius)
            .between([first], [second])
            .for_each(|a, b| answer.add(a.id().get() ^ b.id().get()));
        answer
    })
}

fn flat_world(scan_cell_size: u32, capacity: Option<u32>) -> VoxelWorld {
    let config =
        GridConfiguration::new([0.0; 3], [256.0, 0.0, 256.0]).with_scan_cell_size(scan_cell_size);
    let mut world = VoxelWorld::new();
    let config = capacity.into_iter().fold(config, GridConfiguration::with_voxel_capacity);
    world.add_grid(config).expect("the grid is valid");
    world
}

/// `count` in the voxel at x = 100. One of them is in group 1.
fn pile(count: usize) -> VoxelWorld {
    let (mut world, mut rng) = (flat_world(8, None), fastrand::Rng::with_seed(8));
    for id in 0..count as u64 {
        let occupant = Occupant::new(id, [100.0 + rng.f32() * 0.99, 0.0, rng.f32() * 0.99]);
        world.register(occupant.with_group((id == 0).into())).expect("there is room");
    }
    world
}

/// A walker of a group of its own goes back and forth between two places.
fn pacing<'a>(mut world: VoxelWorld, places: [[f32; 3]; 2]) -> Entrant<'a> {
    world.register(Occupant::new(u64::MAX, places[1]).with_group(2)).expect("there is room");
    timed(move || {
        (0..MOVES).for_each(|nth| assert!(world.move_to(u64::MAX, places[nth % 2]).is_ok()));
    })
}

fn moves_beside_a_pile<'a>(count: usize) -> Entrant<'a> {
    let mut world = pile(count);
    // Enough others that the cells are apart in both worlds.
    for nth in 0..1000 {
        let place = [(nth % 40) as f32 * 3.0, 0.0, 9.0 + (nth / 40) as f32 * 2.0];
        world.register(Occupant::new(1 << 32 | nth, place)).expect("there is room");
    }
    pacing(world, [[71.5, 0.0, 1.0], [72.5, 0.0, 1.0]])
}

fn moves_under_a_capacity<'a>(count: u64) -> Entrant<'a> {
    let mut world = flat_world(256, Some(1));
    for id in 0..count {
        let place = [(id % 200) as f32, 0.0, 1.0 + (id / 200) as f32];
        world.register(Occupant::new(id, place)).expect("each has a voxel");
    }
    pacing(world, [[1.5, 0.0, 0.5], [2.5, 0.0, 0.5]])
}

/// 100 x 100 grids with an occupant each, and where those are. Sides are from 1 to 512, or all 32.
fn islands(is_varied: bool) -> (VoxelWorld, Vec<Vec3>) {
    let (mut world, mut rng) = (VoxelWorld::new(), fastrand::Rng::with_seed(9));
    let pitch = if is_varied { 512.0 } else { 32.0 };
    let mut points: Vec<_> = (0..10_000)
        .map(|nth| Vec3::new((nth % 100) as f32, 0.0, (nth / 100) as f32) * pitch)
        .collect();
    for (id, point) in (0..).zip(&mut points) {
        let size = Vec3::from(
            [(); 3].map(|()| if is_varied { (rng.f32() * 9.0).exp2().round() } else { 32.0 }),
        );
        world.add_grid(GridConfiguration::new(*point, *point + size)).expect("the grids are apart");
        *point += size / 2.0;
        world.register(Occupant::new(id, *point)).expect("its grid is there");
    }
    rng.shuffle(&mut points);
    (world, points)
}
