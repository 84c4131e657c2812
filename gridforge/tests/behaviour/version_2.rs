//! Snapshots that together use all of format version 2. They must open in every release: never rewrite them.

use std::collections::BTreeMap;
use std::ffi::CString;

use gridforge::prelude::*;
use gridforge::{Body, GridContents, ObstacleMask, Wrap};
use serde::{Deserialize, Serialize};

use crate::snapshots::{self, World};
use crate::support::*;

const WORLD: &[u8] = include_bytes!("../fixtures/version-2.gridforge");
const WRAPPED: &[u8] = include_bytes!("../fixtures/version-2-wrapped.gridforge");
const GRID: &[u8] = include_bytes!("../fixtures/version-2-grid.gridforge");

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Height(u8);

impl VoxelPartition for Height {}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Nothing;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Pair(i8, i16);

/// Every type of serde's data model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Loot {
    Empty,
    Numbers((u8, u16, u32, u64, u128), (i32, i64, i128), (f32, f64)),
    Bag(Vec<Loot>),
    Scroll {
        text: (bool, char, String, CString),
        #[serde(default, skip_serializing_if = "Option::is_none")]
        seal: Option<Height>,
        runes: BTreeMap<u8, Option<Pair>>,
        blanks: Vec<((), Nothing)>,
    },
    Note(Note),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Note {
    page: u8,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    text: String,
}

impl VoxelPartition for Loot {}

fn loot() -> Loot {
    let scroll = |seal| Loot::Scroll {
        text: (true, 'ß', "fire".into(), c"ice".into()),
        seal,
        runes: BTreeMap::from([(1, None), (2, Some(Pair(-3, -400)))]),
        blanks: vec![((), Nothing); 2],
    };
    let note = |text: &str| Loot::Note(Note { page: 3, text: text.into() });
    let numbers = Loot::Numbers((1, 2, 3, 4, u128::MAX), (-5, -6, i128::MIN), (0.1, -0.2));
    Loot::Bag(vec![
        Loot::Empty,
        numbers,
        scroll(None),
        scroll(Some(Height(7))),
        note(""),
        note("!"),
    ])
}

fn schema() -> SnapshotSchema {
    snapshots::schema().partition::<Height>("height").partition::<Loot>("loot")
}

/// Adds a grid with full and partial words of obstacles, both kinds of holders, bodies and a pile.
fn furnish(world: &mut World) -> GridId {
    let grid = world.add_grid(GridConfiguration::new(at(-64.0, 0.0), at(-32.0, 32.0))).unwrap();
    let (feet, eyes) = (ObstacleMask::bit(0), ObstacleMask::bit(31));
    world.set_obstacles(grid, ObstacleToken::new(1), feet, |it| it.z < 4 || it.x == 9).unwrap();
    world.add_obstacle_with(voxel(grid, 9, 9), ObstacleToken::new(2), eyes).unwrap();
    world.add_blocker_with(Aabb::new(at(-40.0, 20.0), at(-38.0, 22.0)), eyes).unwrap();
    world.fill_partition(grid, |it| Height((it.x * 3 + it.z) as u8)).unwrap();
    world.add_partition(voxel(grid, 5, 5), loot()).unwrap();
    world.add_partition(voxel(grid, 6, 5), Loot::Empty).unwrap();
    for nth in 0..300 {
        let position = at(-48.0 + (nth % 20) as f32 * 0.25, 8.0 + (nth / 20) as f32 * 0.25);
        let body =
            [Body::POINT, Body::POINT.stopped_by(feet), Body::ball(nth as f32 / 8.0)][nth % 3];
        let unit = Occupant::new(1 << 40 | nth as u64, position).with_data(nth as i32);
        world.register_with(unit, body).unwrap();
    }
    world.add_to_voxel(1 << 40, voxel(grid, 30, 30)).unwrap();
    grid
}

fn world() -> World {
    let mut world = snapshots::showcase();
    furnish(&mut world);
    world
}

fn wrapped() -> World {
    let mut world = World::with_identity(78);
    world.set_wrap(Wrap::new().x(-64.0, -32.0).z(0.0, 32.0)).unwrap();
    furnish(&mut world);
    world
}

fn grid() -> GridContents<Occupant<i32>> {
    let mut world = World::with_identity(79);
    let grid = furnish(&mut world);
    world.take_grid(grid).unwrap()
}

/// The checksum in it covers masks and bodies.
fn describe(world: World) -> impl PartialEq + std::fmt::Debug {
    let heights: Vec<_> =
        world.partition_view::<Height>().iter().map(|(at, &it)| (at, it)).collect();
    let loot: Vec<_> =
        world.partition_view::<Loot>().iter().map(|(at, it)| (at, it.clone())).collect();
    assert_eq!((heights.len(), loot.len()), (1024, 2));
    (heights, loot, world.wrap(), snapshots::describe(world))
}

#[rstest::rstest]
#[case(WORLD, world, 5_933_687_330_476_959_226)]
#[case(WRAPPED, wrapped, 6_984_736_357_800_001_481)]
fn a_committed_world_opens_whole(
    #[case] bytes: &[u8],
    #[case] original: fn() -> World,
    #[case] checksum: u64,
) {
    let world = World::load(&schema(), bytes).unwrap();
    assert_eq!(world.checksum(), checksum);
    assert_eq!(describe(world), describe(original()));
}

#[test]
fn the_committed_grid_opens_whole() {
    let [loaded, original] =
        [GridContents::load(&schema(), GRID).unwrap(), grid()].map(|contents| {
            let mut world = World::with_identity(80);
            world.put_grid(contents).unwrap();
            world
        });
    assert_eq!(loaded.checksum(), 4_420_599_392_630_975_282);
    assert_eq!(describe(loaded), describe(original));
}
