//! Checksums that release 0.2.0 gave, of what 0.1.0 does not have.

use gridforge::prelude::*;
use gridforge::{Body, ObstacleMask, Wrap};

use crate::{hexes, voxel};

const FEET: ObstacleMask = ObstacleMask::bit(0);
const WINGS: ObstacleMask = ObstacleMask::bit(31);

#[derive(Clone)]
struct Ore(u16);

impl VoxelPartition for Ore {}

fn square(x: f32, side: f32) -> GridConfiguration {
    GridConfiguration::new([x, 0.0, 0.0], [x + side, 0.0, side])
}

/// Each step brings in one more kind of state, so that a failure names the kind.
#[test]
fn each_kind_of_state_keeps_its_checksum() {
    let mut world: VoxelWorld = VoxelWorld::new();
    let mut sums = Vec::new();
    let mut note =
        |step: &str, world: &VoxelWorld| sums.push(format!("{step} {:x}", world.checksum()));

    let dense = world.add_grid(square(0.0, 24.0).with_voxel_capacity(2)).unwrap();
    let islands = [[0, 0, 0], [1, 0, 0], [5, 0, 5]].map(VoxelIndex::from);
    let sparse = world.add_grid(square(24.0, 8.0).with_sparse_voxels(islands)).unwrap();
    let hex = world.add_grid(hexes()).unwrap();
    for grid in [dense, sparse, hex] {
        world.set_obstacles(grid, ObstacleToken::new(1), FEET, |at| at.z == 5).unwrap();
    }
    note("walls", &world);
    world.add_obstacle_with(voxel(dense, [3, 0, 5]), ObstacleToken::new(2), WINGS).unwrap();
    world.add_obstacle_with(voxel(hex, [1, 1, 1]), ObstacleToken::new(2), FEET | WINGS).unwrap();
    note("masks", &world);
    world.add_blocker_with(Aabb::new([20.0, 0.0, 0.0], [25.5, 0.5, 2.0]), WINGS).unwrap();
    note("blocker", &world);

    world.register_with(Occupant::new(1, [1.5, 0.0, 1.5]), Body::ball(0.4)).unwrap();
    world.register_with(Occupant::new(2, [41.0, 0.5, -2.5]), Body::ball(1000.0)).unwrap();
    note("radii", &world);
    let flier = Body::POINT.stopped_by(WINGS);
    world.register_with(Occupant::new(3, [9.5, 0.0, 5.5]), flier).unwrap();
    let walker = Body::ball(0.25).stopped_by(FEET);
    world.register_with(Occupant::new(4, [24.5, 0.0, 0.5]).with_group(9), walker).unwrap();
    note("stopped", &world);
    world.set_body(1, Body::POINT.stopped_by(ObstacleMask::NONE)).unwrap();
    note("set_body", &world);
    world.swap_positions(1, 2).unwrap();
    note("swap", &world);

    for extra in [voxel(sparse, [1, 0, 0]), voxel(dense, [7, 0, 7])] {
        world.add_to_voxel(4, extra).unwrap();
    }
    note("extras", &world);
    let taken = world.take_grid(sparse).unwrap();
    note("taken", &world);
    world.put_grid(taken).unwrap();
    note("put", &world);
    world.retain(|it| it.id().get() % 2 == 0);
    note("retained", &world);

    assert_eq!(
        sums,
        [
            "walls f662cee8fde30044",
            "masks 55e065f0417e51f4",
            "blocker 9c236b4b9cddf16b",
            "radii 61af5d8a8f463975",
            "stopped 5d11ae982d98c428",
            "set_body 39fa7641b4d589d7",
            "swap 1f85632328a6c1ca",
            "extras 75fb38464266b12d",
            "taken a6469937407178a4",
            "put 92d796d4fd4b1552",
            "retained c4b18a75bb843322"
        ]
    );
}

#[test]
fn each_wrap_keeps_its_checksum() {
    let wraps = [
        Wrap::new().x(0.0, 16.0),
        Wrap::new().z(0.0, 16.0),
        Wrap::new().x(0.0, 16.0).y(0.0, 16.0).z(0.0, 16.0),
    ];
    let sums = wraps.map(|wrap| {
        let mut world: VoxelWorld = VoxelWorld::new();
        world.set_wrap(wrap).unwrap();
        world.add_grid(GridConfiguration::new([0.0; 3], [16.0; 3])).unwrap();
        world.add_blocker(Aabb::new([14.0, 3.0, 14.0], [18.0, 4.0, 18.0])).unwrap();
        // Which of these are let in, and where, depends on the wrap.
        let places = [[-0.1, 1.0, 1.0], [1.0, 16.0, 33.3], [16.0, -7.7, 1.0], [1.0, 3.5, 15.0]];
        for (id, place) in (0..).zip(places) {
            _ = world.register(Occupant::new(id, place));
        }
        format!("{} {:x}", world.occupants().len(), world.checksum())
    });
    assert_eq!(sums, ["1 bbf3eeb9ce313aec", "2 9c35a1e711983018", "3 9ccf2c3e0df19c4b"]);
}

#[test]
fn a_users_own_data_keeps_its_checksum() {
    let mut world = VoxelWorld::new();
    let dense = world.add_grid(square(0.0, 24.0)).unwrap();
    let hex = world.add_grid(hexes()).unwrap();
    world.fill_partition(dense, |at| Ore((at.x * 31 + at.z) as u16)).unwrap();
    world.add_partition(voxel(hex, [4, 1, 2]), Ore(u16::MAX)).unwrap();
    for id in 0..5 {
        world.register(Occupant::new(id, [id as f32, 0.0, 2.0]).with_data(2 - id as i32)).unwrap();
    }

    let sums = [
        world.checksum_with().occupants(|it| it.data),
        world.checksum_with().partition(|ore: &Ore| ore.0),
        world.checksum_with().value((1u8, -2i16, 3u32, 4usize, u128::MAX)),
        world.checksum_with().value(7u64).partition(|ore: &Ore| ore.0).occupants(|it| it.data),
    ];
    assert_eq!(
        sums.map(|sum| format!("{:x}", sum.finish())),
        ["80237abd0103661b", "f3d5045bf0e7b1cb", "85ace7f73de58468", "47c2631bbbd2edad"]
    );
}

/// Masks, capacity and the wrap decide who may move, and the order of `occupants()` who comes first.
#[test]
fn a_crowd_of_bodies_on_a_torus_keeps_its_checksum() {
    let mut world = VoxelWorld::new();
    world.set_wrap(Wrap::new().x(0.0, 64.0).z(0.0, 32.0)).unwrap();
    for (x, mask) in [(0.0, FEET), (32.0, WINGS)] {
        let grid = world.add_grid(square(x, 32.0).with_voxel_capacity(2)).unwrap();
        world.set_obstacles(grid, ObstacleToken::new(1), mask, |at| at.x == at.z).unwrap();
    }
    let mut refusals = 0;
    for tick in 0..60u64 {
        for id in tick * 40..tick * 40 + 40 {
            let [x, z, dx, dz] = [37, 101, 11, 29].map(|stride| (id * stride % 257) as f32 / 4.0);
            let velocity = Vec3::new(dx, 32.0, dz) / 32.0 - 1.0;
            let mask = [FEET, WINGS, ObstacleMask::ALL][id as usize % 3];
            let body = Body::ball((id % 5) as f32 / 4.0).stopped_by(mask);
            let walker = Occupant::new(id, [x, 0.0, z]).with_data(velocity);
            refusals += usize::from(world.register_with(walker, body).is_err());
        }
        world.deregister(tick * 17);
        for (id, _) in world.update_all(|it| it.position += it.data) {
            world.update(id, |it| it.data = -it.data).unwrap();
            refusals += 1;
        }
    }
    assert_eq!(format!("{refusals} {:x}", world.checksum()), "11261 c7b1de79b8195608");
}
