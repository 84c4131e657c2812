//! Lines and rays that leave the usual path, each against its like in one grid of boxes.

use gridforge::HexLayout;
use gridforge::prelude::*;

use crate::race::{Answer, Entrant, Report, timed, versus};

const CALLS: usize = 1000;
const ROUNDS: usize = 15;
const SIDE: f32 = 256.0;

type Build = fn() -> VoxelWorld;

pub fn lines(report: &mut Report) -> anyhow::Result<()> {
    report.table(&["ns each: first against second", "first", "second", "first / second"]);
    let scenes: [(&str, Build, f32); 8] = [
        ("two lattices", two_lattices, 16.0),
        ("two lattices", two_lattices, 200.0),
        ("chunks of two lattices by turns", checkered_chunks, 64.0),
        ("hexes", hexes, 16.0),
        ("hexes", hexes, 128.0),
        ("a small hex grid, from outside", small_hexes, 1000.0),
        ("one grid, from outside", one_grid, 4000.0),
        ("islands", islands, 2000.0),
    ];
    for (name, build, length) in scenes {
        for (call, is_sight) in [("line", false), ("line_of_sight", true)] {
            let name = format!("{call} of {length} across {name} against one in a plain grid");
            versus(report, &name, ROUNDS, || {
                let plain = world_of([square(Vec3::splat(-2048.0).with_y(0.0), 4608.0)]);
                [with_walls(build(), 0.005), plain]
                    .map(|world| (CALLS, tracing(world, length, is_sight)))
            })?;
        }
    }
    let scenes: [(&str, Build, f32); 7] = [
        ("one grid", one_grid, 1e3),
        ("one grid", one_grid, 1e5),
        ("one grid", one_grid, 1e7),
        ("one grid", one_grid, -1e3),
        ("two lattices", two_lattices, 1e4),
        ("hexes", hexes, 1e4),
        ("islands", islands, 1e3),
    ];
    for (name, build, distance) in scenes {
        let way = if distance > 0.0 { "toward" } else { "away from" };
        let name = format!("raycast {way} {name} from {} against from inside", distance.abs());
        versus(report, &name, ROUNDS, || {
            [distance, 0.0].map(|distance| (CALLS, casting(with_walls(build(), 0.1), distance)))
        })?;
    }
    Ok(())
}

fn square(corner: Vec3, side: f32) -> GridConfiguration {
    GridConfiguration::new(corner, corner + Vec3::new(side, 0.0, side))
}

/// The corners of 8 x 8 tiles, and whether each would be black on a chessboard.
fn tiles(pitch: f32) -> impl Iterator<Item = (Vec3, bool)> {
    (0..64).map(move |nth| {
        let corner = Vec3::new((nth % 8) as f32, 0.0, (nth / 8) as f32) * pitch;
        (corner, (nth % 8 + nth / 8) % 2 == 0)
    })
}

fn world_of(grids: impl IntoIterator<Item = GridConfiguration>) -> VoxelWorld {
    let mut world = VoxelWorld::new();
    for grid in grids {
        world.add_grid(grid).expect("the grids only touch");
    }
    world
}

fn one_grid() -> VoxelWorld {
    world_of([square(Vec3::ZERO, SIDE)])
}

fn two_lattices() -> VoxelWorld {
    world_of([
        GridConfiguration::new([0.0; 3], [SIDE / 2.0, 0.0, SIDE]),
        GridConfiguration::new([SIDE / 2.0, 0.0, 0.0], [SIDE, 0.0, SIDE])
            .with_voxel_size([0.5, 1.0, 0.5]),
    ])
}

fn checkered_chunks() -> VoxelWorld {
    world_of(tiles(32.0).map(|(corner, is_fine)| {
        let size = if is_fine { 0.5 } else { 1.0 };
        square(corner, 32.0).with_voxel_size([size, 1.0, size])
    }))
}

fn islands() -> VoxelWorld {
    let first = Vec3::new(-1.0, 0.0, -1.0) * (1536.0 - 96.0);
    world_of(tiles(512.0).map(|(corner, _)| square(first + corner, 32.0)))
}

fn hexes() -> VoxelWorld {
    world_of([GridConfiguration::hex([-256.0, 0.0, -32.0], HexLayout::pointy(1.0), [320, 1, 220])])
}

fn small_hexes() -> VoxelWorld {
    world_of([GridConfiguration::hex([108.0, 0.0, 116.0], HexLayout::pointy(1.0), [16, 1, 16])])
}

fn with_walls(mut world: VoxelWorld, share: f32) -> VoxelWorld {
    let mut rng = fastrand::Rng::with_seed(3);
    let voxels = world.grids().flat_map(|grid| grid.voxels());
    let walls: Vec<_> = voxels.filter(|_| rng.f32() < share).map(|it| it.world_index()).collect();
    for wall in walls {
        world.add_obstacle(wall, ObstacleToken::new(1)).expect("the voxel exists");
    }
    world
}

/// Points near the middle of every scene, where two lattices meet, each with a level direction.
fn aims() -> Vec<(Vec3, Vec3)> {
    let mut rng = fastrand::Rng::with_seed(2);
    let mut offset = move || Vec3::new(rng.f32() - 0.5, 0.0, rng.f32() - 0.5);
    let middle = Vec3::new(SIDE / 2.0, 0.5, SIDE / 2.0);
    (0..CALLS).map(|_| (middle + offset() * 8.0, offset().normalize())).collect()
}

fn tracing<'a>(world: VoxelWorld, length: f32, is_sight: bool) -> Entrant<'a> {
    let ends = |(middle, way): (Vec3, Vec3)| [-0.5, 0.5].map(|end| middle + way * length * end);
    let segments: Vec<_> = aims().into_iter().map(ends).collect();
    timed(move || {
        let mut answer = Answer::default();
        for &[from, to] in &segments {
            if is_sight {
                answer.add(world.trace().line_of_sight(from, to).into());
            } else {
                for voxel in world.trace().line(from, to) {
                    answer.add((voxel.index().x + voxel.index().z) as u64);
                }
            }
        }
        answer
    })
}

/// Rays of endless reach that start `distance` before the middle.
fn casting<'a>(world: VoxelWorld, distance: f32) -> Entrant<'a> {
    let aims = aims();
    timed(move || {
        let hits = aims.iter().filter_map(|&(middle, way)| {
            world.trace().raycast(middle - way * distance, way, f32::INFINITY)
        });
        Answer::of(hits.map(|hit| hit.distance.to_bits().into()))
    })
}
