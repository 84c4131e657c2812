//! Each call on terrain with and without something that its cost should not depend on.

#[cfg(feature = "since_0_2")]
use gridforge::ObstacleMask;
use gridforge::prelude::*;
use gridforge::shape::Sphere;

use crate::race::{Entrant, Report, timed, versus};

const CALLS: usize = 200;

pub fn terrain_costs(report: &mut Report) -> anyhow::Result<()> {
    report.table(&["ns each: first against second", "first", "second", "first / second"]);
    versus(
        report,
        "cost of add_grid, add_voxel, remove_grid: 100k blockers elsewhere against 100",
        15,
        || [100_000, 100].map(|count| (CALLS, streaming_among_blockers(count))),
    )?;
    versus(report, "cost of closest_vacant_voxel: 40,000 grids against 100", 15, || {
        [200, 10].map(|side| (CALLS, closest_among_grids(side)))
    })?;
    // 0.1 takes too long over this and over spawning.
    #[cfg(feature = "since_0_2")]
    versus(
        report,
        "cost of closest_vacant_voxel: amid a blocker of 4000 x 4000 against 400 x 400",
        5,
        || [4000.0, 400.0].map(|side| (1, closest_amid_a_blocker(side))),
    )?;
    #[cfg(feature = "since_0_2")]
    for (call, is_listed) in [("closest_vacant_voxel", false), ("vacant_voxels", true)] {
        versus(
            report,
            &format!("cost of spawning at one point with {call}: 10,000 against 1,000"),
            3,
            || [10_000, 1000].map(|count| (count, spawning(count, is_listed))),
        )?;
    }
    versus(
        report,
        "cost of covered_scan_cells of 64 voxels: a sphere against its box",
        15,
        || {
            let (ball, world) =
                (Sphere::new([256.0; 3], 250.0), || world_of(cube(512.0).with_scan_cell_size(64)));
            let [a, b] = [world(), world()];
            [
                (1, timed(move || a.trace().covered_scan_cells(ball).count())),
                (
                    1,
                    timed(move || {
                        b.trace().covered_scan_cells(Aabb::new([6.0; 3], [506.0; 3])).count()
                    }),
                ),
            ]
        },
    )?;
    versus(
        report,
        "cost of neighbors_toward: beside a seam of 4,096 voxels against 16",
        15,
        || [4096.0, 16.0].map(|length| (CALLS, toward_a_corner(length))),
    )?;
    #[cfg(feature = "since_0_2")]
    versus(
        report,
        "cost of checksum: walls and a blocker of 2048 x 2048 against 64 x 64",
        15,
        || [2048.0, 64.0].map(|side| (CALLS, checksum_with_a_door(side))),
    )?;
    Ok(())
}

fn cube(side: f32) -> GridConfiguration {
    GridConfiguration::new([0.0; 3], [side; 3])
}

fn square(corner: Vec3, side: f32) -> GridConfiguration {
    GridConfiguration::new(corner, corner + Vec3::new(side, 0.0, side))
}

fn world_of(config: GridConfiguration) -> VoxelWorld {
    let mut world = VoxelWorld::new();
    world.add_grid(config).expect("the grid is valid");
    world
}

fn repeated<'a, T>(mut call: impl FnMut() -> T + 'a) -> Entrant<'a> {
    timed(move || (0..CALLS).for_each(|_| drop(std::hint::black_box(call()))))
}

fn streaming_among_blockers<'a>(count: usize) -> Entrant<'a> {
    let mut world: VoxelWorld = VoxelWorld::new();
    for nth in 0..count {
        let corner = Vec3::new((nth % 300) as f32, 0.0, (nth / 300) as f32) * 40.0;
        world.add_blocker(Aabb::new(corner, corner + 2.0)).expect("it covers nothing");
    }
    repeated(move || {
        let grid =
            world.add_grid(square(Vec3::ZERO, 32.0).with_sparse_voxels([])).expect("there is room");
        (
            world.add_voxel(WorldVoxelIndex::new(grid, VoxelIndex::default())),
            world.remove_grid(grid),
        )
    })
}

fn closest_among_grids<'a>(side: usize) -> Entrant<'a> {
    let mut world: VoxelWorld = VoxelWorld::new();
    for nth in 0..side * side {
        let corner = Vec3::new((nth % side) as f32, 0.0, (nth / side) as f32) * 16.0;
        world.add_grid(square(corner, 16.0)).expect("the grids only touch");
    }
    world.add_blocker(Aabb::new([70.0, 0.0, 70.0], [73.0, 1.0, 73.0])).expect("it is small");
    repeated(move || world.closest_vacant_voxel([71.3, 0.5, 71.4]))
}

fn closest_amid_a_blocker<'a>(side: f32) -> Entrant<'a> {
    let mut world = world_of(square(Vec3::ZERO, 4096.0));
    world
        .add_blocker(Aabb::new([9.0, 0.0, 9.0], [9.0 + side, 1.0, 9.0 + side]))
        .expect("it is within the limit");
    timed(move || world.closest_vacant_voxel([9.0 + side / 2.0, 0.5, 9.0 + side / 2.0]))
}

#[cfg(feature = "since_0_2")]
fn spawning<'a>(count: usize, is_listed: bool) -> Entrant<'a> {
    timed(move || {
        let (mut world, gate) =
            (world_of(square(Vec3::ZERO, 512.0).with_voxel_capacity(1)), [256.5, 0.5, 256.5]);
        let listed: Vec<_> = world
            .vacant_voxels(gate, ObstacleMask::ALL)
            .take(if is_listed { count } else { 0 })
            .collect();
        for id in 0..count {
            let voxel = listed.get(id).copied().or_else(|| world.closest_vacant_voxel(gate));
            let center =
                voxel.and_then(|voxel| world.voxel(voxel)).expect("there is room").center();
            world.register(Occupant::new(id as u64, center)).expect("it is vacant");
        }
    })
}

/// One coarse voxel beside a strip of fine ones, of which one is diagonally off its corner.
fn toward_a_corner<'a>(length: f32) -> Entrant<'a> {
    let mut world = world_of(square(Vec3::ZERO, length).with_voxel_size([length, 1.0, length]));
    world
        .add_grid(GridConfiguration::new([length, 0.0, -1.0], [length + 1.0, 0.0, length]))
        .expect("they only touch");
    let coarse = world.locate([1.0, 0.0, 1.0]).expect("it is there");
    repeated(move || {
        assert_eq!(world.neighbors_toward(coarse, VoxelDirection::POS_X_NEG_Z).count(), 1);
    })
}

#[cfg(feature = "since_0_2")]
fn checksum_with_a_door<'a>(side: f32) -> Entrant<'a> {
    let (mut world, token) = (world_of(square(Vec3::ZERO, side)), ObstacleToken::new(1));
    let door = world.locate([1.0, 0.0, 0.0]).expect("it is there");
    world
        .set_obstacles(door.grid(), token, ObstacleMask::ALL, |index| index.x % 2 == 0)
        .expect("it is there");
    world.add_blocker(Aabb::new([0.0; 3], [side; 3])).expect("it is within the limit");
    repeated(move || {
        (
            world.remove_obstacle(door, token) || world.add_obstacle(door, token).is_ok(),
            world.checksum(),
        )
    })
}
