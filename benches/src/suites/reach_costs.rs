//! What the cost of a search or a view should not follow.

use gridforge::glam::{IVec3, Vec3Swizzles};
use gridforge::prelude::*;
use gridforge::{DistanceField, Navigator, ObstacleMask, Path};
use gridforge_benches::TileMap;

use super::reach::{DOOR, voxel};
use crate::race::{Entrant, Report, timed, versus};

pub fn reach_costs(report: &mut Report) -> anyhow::Result<()> {
    report.table(&["ns each: first against second", "first", "second", "first / second"]);
    sizes(report)?;
    flat_maps(report)?;
    versus(report, "reach: path_toward a click 12 under the ground against 6", 15, || {
        [12, 6].map(click_under_ground)
    })?;
    versus(report, "reach: field_of_view on hexes, radius 64 against 16", 15, || {
        [64.0, 16.0].map(view_on_hexes)
    })?;
    versus(report, "reach: field_of_view in a closed room, radius 60 against 8", 15, || {
        [60.0, 8.0].map(view_in_room)
    })?;
    places(report)
}

fn world_of(size: IVec3, is_wall: impl Fn(IVec3) -> bool) -> VoxelWorld {
    let mut world = VoxelWorld::new();
    let grid =
        world.add_grid(GridConfiguration::new([0.0; 3], size.as_vec3())).expect("it is alone");
    world
        .set_obstacles(grid, ObstacleToken::new(1), ObstacleMask::ALL, |index| {
            is_wall(index.into())
        })
        .expect("it is there");
    world
}

/// Paths through rooms of 16 x 16, on x and z or on x and y, and perhaps with another grid.
fn paths_through_rooms(
    is_upright: bool,
    other: Option<GridConfiguration>,
) -> (usize, Entrant<'static>) {
    let turn = |place: IVec3| if is_upright { place.xzy() } else { place };
    let is_wall = |place: IVec3| {
        let IVec3 { x, z, .. } = turn(place);
        x % 16 == 0 && z % 16 != 1 + x * 7 / 16 % 15
            || z % 16 == 0 && x % 16 != 1 + z * 11 / 16 % 15
    };
    let mut world = world_of(turn(IVec3::new(512, 1, 512)), is_wall);
    other.map(|config| world.add_grid(config).expect("it is clear of the map"));
    let mut rng = fastrand::Rng::with_seed(25);
    let mut end = || {
        world
            .voxel_at(turn(
                IVec3::new(rng.i32(0..32), 0, rng.i32(0..32)) * 16 + IVec3::new(8, 0, 8),
            ))
            .expect("it is there")
    };
    let routes: Vec<_> = (0..8).map(|_| [end(), end()]).collect();
    let mut navigator = Navigator::new();
    (
        routes.len(),
        timed(move || {
            routes
                .iter()
                .for_each(|&[from, to]| assert!(navigator.path(world.trace(), from, to).is_ok()));
        }),
    )
}

fn flat_maps(report: &mut Report) -> anyhow::Result<()> {
    let cellar = |y: f32| GridConfiguration::new([1.0, y - 1.0, 1.0], [9.0, y, 9.0]);
    for (name, is_upright, other) in [
        ("with a cellar", false, Some(cellar(0.0))),
        (
            "with a far grid of another size",
            false,
            Some(cellar(-900.0).with_voxel_size([2.0, 1.0, 2.0])),
        ),
        (
            "with a cellar of another size",
            false,
            Some(cellar(0.0).with_voxel_size([2.0, 1.0, 2.0])),
        ),
        ("laid on x and y", true, None),
    ] {
        versus(
            report,
            &format!("reach: path on a flat map {name} against a plain one"),
            9,
            || [paths_through_rooms(is_upright, other), paths_through_rooms(false, None)],
        )?;
    }
    Ok(())
}

fn click_under_ground(depth: i32) -> (usize, Entrant<'static>) {
    let world = world_of(IVec3::new(96, 48, 96), |place| place.y < 32);
    let [from, to] =
        [[40, 36, 40], [48, 32 - depth, 48]].map(|it| world.voxel_at(it).expect("it is there"));
    let mut navigator = Navigator::new();
    (
        1,
        timed(move || {
            navigator.path_toward(world.trace(), from, to).expect("the ground is in reach")
        }),
    )
}

fn view_on_hexes(radius: f32) -> (usize, Entrant<'static>) {
    let mut world: VoxelWorld = VoxelWorld::new();
    let grid =
        world.add_grid(GridConfiguration::hex([0.0; 3], HexLayout::pointy(1.0), [200, 1, 200]));
    let eye = WorldVoxelIndex::new(grid.expect("it is alone"), VoxelIndex::new(100, 0, 100));
    (1, timed(move || world.trace().field_of_view(eye, radius).count()))
}

fn view_in_room(radius: f32) -> (usize, Entrant<'static>) {
    let world = world_of(IVec3::splat(128), |place| (place - 64).abs().max_element() == 4);
    let eye = world.voxel_at([63, 62, 64]).expect("it is there");
    (1, timed(move || world.trace().field_of_view(eye, radius).count()))
}

fn places(report: &mut Report) -> anyhow::Result<()> {
    for (layout, side) in [("one grid", 512), ("chunks", 32)] {
        versus(report, &format!("reach: voxel_at against locate, {layout}"), 15, || {
            let world =
                TileMap { width: 512, depth: 512, walls: vec![false; 512 * 512] }.world(side);
            let mut rng = fastrand::Rng::with_seed(26);
            let places: Vec<_> =
                (0..10_000).map(|_| IVec3::new(rng.i32(0..512), 0, rng.i32(0..512))).collect();
            let points: Vec<_> = places.iter().map(|it| it.as_vec3() + 0.5).collect();
            let copy = world.clone();
            let sum = |sum: i32, voxel: WorldVoxelIndex| sum ^ voxel.index().x ^ voxel.index().z;
            [
                (
                    places.len(),
                    timed(move || places.iter().filter_map(|&it| world.voxel_at(it)).fold(0, sum)),
                ),
                (
                    points.len(),
                    timed(move || points.iter().filter_map(|&it| copy.locate(it)).fold(0, sum)),
                ),
            ]
        })?;
    }
    Ok(())
}

/// A map of `side` x `side` in chunks of 64, with a wall through its middle.
fn divided(side: i32) -> VoxelWorld {
    let walls = (0..side * side).map(|nth| nth % side == side / 2).collect();
    TileMap { width: side, depth: side, walls }.world(64)
}

/// What should not follow the size of the map.
fn sizes(report: &mut Report) -> anyhow::Result<()> {
    const CALLS: usize = 200;
    type Call = fn(&mut Navigator, &mut VoxelWorld, &mut (Path, DistanceField), i32);
    let calls: [(&str, Call); 3] = [
        ("a field of cost 6", |navigator, world, (_, field), _| {
            navigator.field_into(world.trace(), [voxel(world, [20, 20])], 6.0, field);
        }),
        ("a goal with no route", |navigator, world, (path, _), side| {
            let [from, to] = [[20, 20], [side - 1, 20]].map(|end| voxel(world, end));
            assert!(navigator.path_into(world.trace(), from, to, path).is_err());
        }),
        ("a door and a short path", |navigator, world, (path, _), _| {
            let [from, door, to] = [10, 20, 30].map(|x| voxel(world, [x, 20]));
            if !world.remove_obstacle(door, DOOR) {
                world.add_obstacle(door, DOOR).expect("it exists");
            }
            assert!(navigator.path_into(world.trace(), from, to, path).is_ok());
        }),
    ];
    for (name, call) in calls {
        versus(
            report,
            &format!("reach: {name}: a map of 4096 x 4096 against 256 x 256"),
            15,
            || {
                [4096, 256].map(|side| {
                    let (mut world, mut navigator, mut buffers) =
                        (divided(side), Navigator::new(), Default::default());
                    (
                        CALLS,
                        timed(move || {
                            (0..CALLS)
                                .for_each(|_| call(&mut navigator, &mut world, &mut buffers, side));
                        }),
                    )
                })
            },
        )?;
    }
    Ok(())
}
