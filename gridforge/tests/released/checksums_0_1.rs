//! Checksums that release 0.1.0 gave.

use gridforge::prelude::*;

use crate::{hexes, voxel};

/// Each step brings in one more kind of state, so that a failure names the kind.
#[test]
fn each_kind_of_state_keeps_its_checksum() {
    let (mut world, mut sums) = (VoxelWorld::new(), Vec::new());
    let mut note =
        |step: &str, world: &VoxelWorld| sums.push(format!("{step} {:x}", world.checksum()));
    note("empty", &world);

    let boxes =
        GridConfiguration::new([-7.0, 0.0, -7.0], [7.0, 2.1, 7.0]).with_voxel_size([0.7; 3]);
    let dense = world.add_grid(boxes.with_scan_cell_size(3).with_voxel_capacity(4)).unwrap();
    note("dense", &world);
    let islands = [[0, 0, 0], [5, 0, 5]].map(VoxelIndex::from);
    let sparse =
        GridConfiguration::new([7.0, 0.0, 0.0], [15.0, 0.0, 8.0]).with_sparse_voxels(islands);
    let sparse = world.add_grid(sparse).unwrap();
    world.add_voxel(voxel(sparse, [1, 0, 0])).unwrap();
    note("sparse", &world);
    let hex = world.add_grid(hexes()).unwrap();
    world
        .add_grid(GridConfiguration::hex([0.0, 9.0, 0.0], HexLayout::flat(2.0), [3, 1, 3]))
        .unwrap();
    note("hexes", &world);

    for (at, token) in [
        (voxel(dense, [1, 2, 3]), 1),
        (voxel(dense, [1, 2, 3]), u64::MAX),
        (voxel(hex, [5, 1, 0]), 0),
    ] {
        world.add_obstacle(at, ObstacleToken::new(token)).unwrap();
    }
    note("obstacles", &world);
    world.add_blocker(Aabb::new([6.0, -0.0, 3.0], [13.0, 0.5, 6.0])).unwrap();
    note("blocker", &world);

    let places =
        [[-0.0, 0.0, 0.1], [0.1, 0.1, 0.1], [7.0, 0.5, 0.5], [41.0, 2.0, -2.5], [-7.0, 2.1, 7.0]];
    for (nth, place) in (0..).zip(places) {
        world.register(Occupant::new(nth << 40 | nth, place).with_group((nth * 60) as u8)).unwrap();
    }
    note("occupants", &world);
    world.add_to_voxel(0, voxel(sparse, [1, 0, 0])).unwrap();
    world.add_to_voxel(0, voxel(hex, [2, 0, 2])).unwrap();
    note("extras", &world);
    world.remove_grid(sparse).unwrap();
    note("removal", &world);

    assert_eq!(
        sums,
        [
            "empty b81f433a1d3b62be",
            "dense 6b25824dc356e072",
            "sparse 20f21de1980d226",
            "hexes b3de2413b4c8e537",
            "obstacles fd42b689efe0289a",
            "blocker 2f75c86c03d434f5",
            "occupants 2494eb4bc747aae5",
            "extras fb22a6ddda25ea6c",
            "removal c5db9d9f6b36f5b9"
        ]
    );
}

/// Walls, capacity and seams decide who may move, and the order of `occupants()` who comes first.
#[test]
fn a_jostling_crowd_keeps_its_checksum() {
    let mut world = VoxelWorld::new();
    for corner in [[0.0, 0.0, 0.0], [32.0, 0.0, 0.0], [0.0, 0.0, 32.0]].map(Vec3::from) {
        let config = GridConfiguration::new(corner, corner + Vec3::new(32.0, 0.0, 32.0));
        world.add_grid(config.with_voxel_capacity(2)).unwrap();
    }
    world.add_blocker(Aabb::new([20.0, 0.0, 10.0], [40.0, 1.0, 12.0])).unwrap();
    let mut refusals = 0;
    for tick in 0..100u64 {
        for id in tick * 40..tick * 40 + 40 {
            let [x, z, dx, dz] = [37, 101, 11, 29].map(|stride| (id * stride % 257) as f32 / 4.0);
            let velocity = Vec3::new(dx, 32.0, dz) / 32.0 - 1.0;
            let walker = Occupant::new(id, [x, 0.0, z]).with_data(velocity);
            refusals += usize::from(world.register(walker).is_err());
        }
        world.deregister(tick * 17);
        for (id, _) in world.update_all(|it| it.position += it.data) {
            world.update(id, |it| it.data = -it.data).unwrap();
            refusals += 1;
        }
    }
    assert_eq!(format!("{refusals} {:x}", world.checksum()), "25944 71666122570ad258");
}

/// Most voxels around a point are as far from it as some other, and the ties decide who stands where.
#[test]
fn a_crowd_spawned_at_one_point_keeps_its_checksum() {
    let mut world: VoxelWorld = VoxelWorld::new();
    for corner in [[13.0, 0.0, 0.0], [0.0, 0.0, 0.0], [0.0, 0.0, 13.0]].map(Vec3::from) {
        let config = GridConfiguration::new(corner, corner + Vec3::new(13.0, 2.0, 13.0));
        world.add_grid(config.with_voxel_capacity(1)).unwrap();
    }
    world.add_blocker(Aabb::new([3.0, 0.0, 3.0], [11.0, 1.0, 9.0])).unwrap();
    for id in 0..800 {
        let gate = [[12.5, 0.5, 12.5], [13.0, 1.0, 4.0], [40.0, 0.0, 40.0]][id as usize % 3];
        let center = world.voxel(world.closest_vacant_voxel(gate).unwrap()).unwrap().center();
        world.register(Occupant::new(id, center)).unwrap();
    }
    assert_eq!(format!("{:x}", world.checksum()), "8be9542cc1a3837b");
}
