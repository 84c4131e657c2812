//! Reading and loading terrain, against the same job over a plain array.

use std::hint::black_box;

use anyhow::Context;
#[cfg(feature = "since_0_2")]
use gridforge::ObstacleMask;
use gridforge::prelude::*;
use gridforge_benches::TileMap;

use super::lookups::plain_walk;
use crate::race::{Answer, Report, duel};

pub(super) const AROUND: [[i32; 2]; 8] =
    [[-1, -1], [0, -1], [1, -1], [-1, 0], [1, 0], [-1, 1], [0, 1], [1, 1]];

pub fn terrain(report: &mut Report) -> anyhow::Result<()> {
    report.table(&["ns each", "GridForge", "array", "array / ours"]);
    if let Some(map) = TileMap::load("AR0011SR.map") {
        let map = map.context("could not read maps/AR0011SR.map")?;
        for (layout, side) in [("one grid", map.width.max(map.depth)), ("chunks", 32)] {
            let world = map.world(side);
            sight(report, &format!("terrain: line_of_sight, {layout}"), &map, &world)?;
            neighbors(report, layout, &map, &world)?;
            #[cfg(feature = "since_0_2")]
            steps(report, layout, &map, &world)?;
        }
    }
    lattice_model(report)?;
    #[cfg(feature = "since_0_2")]
    load_chunk(report)?;
    Ok(())
}

/// From a random point on an open tile to one on another, up to 24 away on each axis.
fn sight(report: &mut Report, name: &str, map: &TileMap, world: &VoxelWorld) -> anyhow::Result<()> {
    let (open, mut rng) = (map.open_tiles(), fastrand::Rng::with_seed(11));
    let segment = || {
        let [x, z] = open[rng.usize(..open.len())];
        let ends = [[x, z], [x + rng.i32(-24..=24), z + rng.i32(-24..=24)]];
        let point = |[x, z]: [i32; 2]| {
            Vec3::new(x as f32 + rng.f32() * 0.99, 0.5, z as f32 + rng.f32() * 0.99)
        };
        map.is_open(ends[1][0], ends[1][1]).then(|| ends.map(point))
    };
    let segments: Vec<_> = std::iter::repeat_with(segment).flatten().take(50_000).collect();
    let ours =
        || Answer::of(segments.iter().map(|&[a, b]| world.trace().line_of_sight(a, b).into()));
    let is_clear = |a, b| plain_walk(a, b, |at| !map.walls[(at.z * map.width + at.x) as usize]);
    duel(report, name, segments.len(), ours, || {
        Answer::of(segments.iter().map(|&[a, b]| is_clear(a, b).into()))
    })
}

fn voxels_at(world: &VoxelWorld, tiles: &[[i32; 2]]) -> Vec<WorldVoxelIndex> {
    tiles.iter().filter_map(|&[x, z]| world.locate([x as f32 + 0.5, 0.0, z as f32 + 0.5])).collect()
}

fn neighbors(
    report: &mut Report,
    layout: &str,
    map: &TileMap,
    world: &VoxelWorld,
) -> anyhow::Result<()> {
    let tiles = map.open_tiles();
    let voxels = voxels_at(world, &tiles);

    let is_open = |voxel: &WorldVoxelIndex| world.voxel(*voxel).is_some_and(|it| !it.is_blocked());
    let ours = || {
        Answer::of(
            voxels.iter().map(|&voxel| world.neighbors(voxel).filter(is_open).count() as u64),
        )
    };
    let count =
        |[x, z]: [i32; 2]| AROUND.iter().filter(|[dx, dz]| map.is_open(x + dx, z + dz)).count();
    let theirs = || Answer::of(tiles.iter().map(|&tile| count(tile) as u64));
    duel(report, &format!("terrain: count open neighbors, {layout}"), tiles.len(), ours, theirs)
}

#[cfg(feature = "since_0_2")]
fn steps(
    report: &mut Report,
    layout: &str,
    map: &TileMap,
    world: &VoxelWorld,
) -> anyhow::Result<()> {
    let tiles = map.open_tiles();
    let voxels = voxels_at(world, &tiles);

    // A visit reads where the step leads, in a way that is the same for a chunk and the whole.
    let visit = |answer: &mut Answer, x: i32, z: i32| answer.add(((x + 5 * z) & 31) as u64);
    let ours = || {
        let mut answer = Answer::default();
        for &voxel in &voxels {
            world
                .trace()
                .steps(voxel)
                .for_each(|to| visit(&mut answer, to.index().x, to.index().z));
        }
        answer
    };
    let theirs = || {
        let mut answer = Answer::default();
        for &[x, z] in &tiles {
            for [dx, dz] in AROUND {
                let cuts_no_corner =
                    || dx == 0 || dz == 0 || map.is_open(x + dx, z) && map.is_open(x, z + dz);
                if map.is_open(x + dx, z + dz) && cuts_no_corner() {
                    visit(&mut answer, x + dx, z + dz);
                }
            }
        }
        answer
    };
    duel(report, &format!("terrain: visit steps, {layout}"), tiles.len(), ours, theirs)
}

/// Schelling's model: on a board that is nine tenths full, each counts its own kind around it.
fn lattice_model(report: &mut Report) -> anyhow::Result<()> {
    const SIDE: i32 = 256;
    let (mut world, mut rng): (VoxelWorld, _) = (VoxelWorld::new(), fastrand::Rng::with_seed(12));
    world.add_grid(
        GridConfiguration::new([0.0; 3], [SIDE as f32, 0.0, SIDE as f32]).with_voxel_capacity(1),
    )?;
    let mut tiles: Vec<_> = (0..SIDE * SIDE).collect();
    rng.shuffle(&mut tiles);
    let (mut board, mut agents) = (vec![None; tiles.len()], Vec::new());
    for (id, &tile) in (0..).zip(&tiles[..tiles.len() * 9 / 10]) {
        let (position, group) = ([(tile % SIDE) as f32, 0.0, (tile / SIDE) as f32], rng.u8(..2));
        agents.push((world.register(Occupant::new(id, position).with_group(group))?.voxel, group));
        board[tile as usize] = Some(group);
    }
    let ours = || {
        let alike = |&(home, group)| {
            world
                .neighbors(home)
                .map(|it| world.scan_voxel(it).groups([group]).count() as u64)
                .sum()
        };
        Answer::of(agents.iter().map(alike))
    };
    let theirs = || {
        let at = |x, z| {
            ((0..SIDE).contains(&x) && (0..SIDE).contains(&z))
                .then(|| board[(z * SIDE + x) as usize])?
        };
        Answer::of(agents.iter().map(|&(home, group)| {
            let VoxelIndex { x, z, .. } = home.index();
            AROUND.iter().filter(|[dx, dz]| at(x + dx, z + dz) == Some(group)).count() as u64
        }))
    };
    duel(report, "terrain: scan_voxel on 8 neighbors, 90% full", agents.len(), ours, theirs)
}

#[derive(Clone, Copy)]
struct Block(u8);

impl VoxelPartition for Block {}

/// Each side is given the chunk's blocks as bytes, of which 0 is air, and frees what it built.
#[cfg(feature = "since_0_2")]
fn load_chunk(report: &mut Report) -> anyhow::Result<()> {
    const LOADS: usize = 100;
    let mut rng = fastrand::Rng::with_seed(13);
    let blocks: Vec<_> =
        (0..32 * 32 * 32).map(|_| if rng.bool() { rng.u8(1..) } else { 0 }).collect();
    let block = |index: VoxelIndex| blocks[(index.x + 32 * (index.y + 32 * index.z)) as usize];
    let ours = || {
        let load = |nth: usize| {
            let mut world: VoxelWorld = VoxelWorld::new();
            let grid =
                world.add_grid(GridConfiguration::new([0.0; 3], [32.0; 3])).expect("it is valid");
            world
                .set_obstacles(grid, ObstacleToken::new(1), ObstacleMask::ALL, |index| {
                    block(index) != 0
                })
                .expect("it is there");
            world.fill_partition(grid, |index| Block(block(index))).expect("it has none");
            let voxel = world
                .voxel(WorldVoxelIndex::new(grid, [nth as i32 % 32, 0, 0].into()))
                .expect("it is there");
            u64::from(voxel.is_blocked())
                + voxel.partition::<Block>().map_or(0, |it| u64::from(it.0))
        };
        Answer::of((0..LOADS).map(load))
    };
    let theirs = || {
        let load = |nth: usize| {
            let (mut walls, mut kinds) = (vec![false; blocks.len()], vec![Block(0); blocks.len()]);
            for (y, z) in (0..32).flat_map(|z| (0..32).map(move |y| (y, z))) {
                for x in 0..32 {
                    let (at, block) =
                        ((x + 32 * (y + 32 * z)) as usize, block(VoxelIndex::new(x, y, z)));
                    (walls[at], kinds[at]) = (block != 0, Block(block));
                }
            }
            u64::from(black_box(walls)[nth % 32]) + u64::from(black_box(kinds)[nth % 32].0)
        };
        Answer::of((0..LOADS).map(load))
    };
    duel(report, "terrain: load a chunk of 32 x 32 x 32", LOADS, ours, theirs)
}
