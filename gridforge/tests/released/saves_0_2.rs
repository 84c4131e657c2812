//! Files that release 0.2.0 saved, from [`battle`]. They must open in every release: never rewrite them.
//!
//! Unlike the samples of the format, this world has a past. Its index has buckets that are split though
//! they have thinned out, and moves and removals have shuffled its registrations.

use gridforge::prelude::*;
use gridforge::{Body, GridContents, ObstacleMask};
use serde::{Deserialize, Serialize};

use crate::voxel;

const WORLD: &[u8] = include_bytes!("../fixtures/release-0.2-world.gridforge");
/// The first grid of that world.
const GRID: &[u8] = include_bytes!("../fixtures/release-0.2-grid.gridforge");

/// The corners of two squares of side 1, each of which holds a pile.
const PILES: [Vec3; 2] = [Vec3::new(10.0, 0.0, 10.0), Vec3::new(42.5, 0.0, 20.5)];

type World = VoxelWorld<Occupant<Memory>>;

/// What the saving program knew of an occupant, to compare with what the loading one finds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Memory {
    /// Its place in `occupants()`.
    place: u32,
    /// Its home comes first.
    registrations: Vec<(WorldVoxelIndex, Ticket)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Mud(u8);

impl VoxelPartition for Mud {}

fn schema() -> SnapshotSchema {
    SnapshotSchema::new().partition::<Mud>("mud")
}

/// A point in the square of side 1, different for each of the first 997 ids.
fn scatter(id: u64) -> Vec3 {
    Vec3::new((id * 389 % 997) as f32, 0.0, (id * 613 % 997) as f32) / 1024.0
}

fn battle() -> World {
    let mut world = World::with_identity(2);
    let field = world.add_grid(GridConfiguration::new([0.0; 3], [64.0, 0.0, 64.0])).unwrap();
    let islands = [[0, 0, 0], [5, 0, 5]].map(VoxelIndex::from);
    let shore = GridConfiguration::new([64.0, 0.0, 0.0], [72.0, 0.0, 8.0]);
    let shore = world.add_grid(shore.with_sparse_voxels(islands).with_voxel_capacity(2)).unwrap();
    let layout = HexLayout::flat(1.5).with_layer_height(1.5);
    let hex = world.add_grid(GridConfiguration::hex([100.0, 0.0, 0.0], layout, [4, 2, 4])).unwrap();

    let places = (0..900).map(|id| match id {
        0..400 => PILES[0] + scatter(id),
        400..700 => PILES[1] + scatter(id),
        _ => scatter(id) * 60.0,
    });
    let outposts = [Vec3::new(64.5, 0.0, 0.5), Vec3::new(100.5, 2.0, 0.5)];
    for (id, place) in (0..).zip(places.chain(outposts)) {
        let body = match id % 8 {
            0 => Body::ball(id as f32 / 256.0),
            1 => Body::POINT.stopped_by(ObstacleMask::bit(1)),
            _ => Body::POINT,
        };
        let unit = Occupant::new(id, place).with_group((id % 3) as u8);
        world.register_with(unit.with_data(Memory::default()), body).unwrap();
    }

    // The second pile thins out, and some of the others come to share one spot in the first.
    for id in (400..700).step_by(3) {
        world.deregister(id).unwrap();
    }
    for id in (700..900).step_by(5) {
        world.move_to(id, PILES[0] + Vec3::new(0.5, 0.0, 0.5)).unwrap();
    }
    assert!(world.update_all(|it| it.position.x += 0.125).is_empty());

    for id in (701..900).step_by(10) {
        world.add_to_voxel(id, voxel(field, [10, 0, 10])).unwrap();
    }
    for extra in [voxel(field, [63, 0, 63]), voxel(shore, [5, 0, 5]), voxel(hex, [2, 0, 2])] {
        world.add_to_voxel(7, extra).unwrap();
    }
    world.add_to_voxel(900, voxel(field, [63, 0, 0])).unwrap();

    world
        .set_obstacles(field, ObstacleToken::new(1), ObstacleMask::bit(0), |at| at.z == 40)
        .unwrap();
    world.add_blocker(Aabb::new([62.0, 0.0, 3.0], [70.0, 0.5, 4.0])).unwrap();
    world.add_partition(voxel(field, [10, 0, 10]), Mud(3)).unwrap();
    remember(&mut world);
    world
}

fn remember(world: &mut World) {
    for (place, id) in (0..).zip(ids(world)) {
        let memory = Memory { place, registrations: registrations(world, id) };
        world.update(id, |it| it.data = memory).unwrap();
    }
}

fn ids(world: &World) -> Vec<GlobalId> {
    world.occupants().map(|it| it.id()).collect()
}

fn registrations(world: &World, id: GlobalId) -> Vec<(WorldVoxelIndex, Ticket)> {
    let with_ticket = |voxel| (voxel, world.occupancy_ticket(id, voxel).unwrap());
    world.occupied_indices(id).map(with_ticket).collect()
}

fn loaded_world() -> World {
    World::load(&schema(), WORLD).unwrap()
}

fn world_with(contents: GridContents<Occupant<Memory>>) -> World {
    let mut world = World::new();
    world.put_grid(contents).unwrap();
    world
}

fn loaded_grid() -> World {
    world_with(GridContents::load(&schema(), GRID).unwrap())
}

fn take_field(mut world: World) -> GridContents<Occupant<Memory>> {
    let field = world.locate(PILES[0]).unwrap().grid();
    world.take_grid(field).unwrap()
}

/// The checksum does not look at the index, so this does.
#[track_caller]
fn assert_scans_equal_brute_force(world: &World) {
    let mut found = Vec::new();
    let matching = |is_match: &dyn Fn(&Occupant<Memory>) -> bool| {
        let mut ids: Vec<_> =
            world.occupants().filter(|it| is_match(it)).map(|it| it.id()).collect();
        ids.sort();
        ids
    };
    for unit in world.occupants().step_by(7) {
        for radius in [0.0, 0.1, 9.0] {
            world.scan_radius(unit.position, radius).ids_into(&mut found);
            let is_near =
                |it: &Occupant<_>| it.position.distance_squared(unit.position) <= radius * radius;
            assert_eq!(found, matching(&is_near));
        }
        for voxel in world.occupied_indices(unit.id()) {
            world.scan_voxel(voxel).ids_into(&mut found);
            assert_eq!(
                found,
                matching(&|it| world.occupied_indices(it.id()).any(|at| at == voxel))
            );
        }
    }
}

#[test]
fn the_world_opens_whole() {
    let world = loaded_world();
    assert_eq!(
        format!("{} {:x}", world.occupants().len(), world.checksum()),
        "802 9d78808d73489ac7"
    );
    assert_eq!(world.checksum(), battle().checksum());
    assert_eq!(world.partition(world.locate(PILES[0]).unwrap()), Some(&Mud(3)));
    assert_scans_equal_brute_force(&world);
}

#[test]
fn the_world_keeps_its_order_and_honours_saved_handles() {
    let world = loaded_world();
    for (place, unit) in (0..).zip(world.occupants()) {
        assert_eq!(unit.data, Memory { place, registrations: registrations(&world, unit.id()) });
        for &(voxel, ticket) in &unit.data.registrations {
            assert_eq!(world.occupant_by_ticket(voxel, ticket), Some(unit));
        }
    }
}

#[test]
fn the_grid_opens_whole() {
    let world = loaded_grid();
    assert_eq!(
        format!("{} {:x}", world.occupants().len(), world.checksum()),
        "800 af2cd26dd3b3d0a4"
    );
    assert_eq!(world.checksum(), world_with(take_field(battle())).checksum());
    assert_eq!(world.partition(world.locate(PILES[0]).unwrap()), Some(&Mud(3)));
    let whole = loaded_world();
    assert!(world.occupants().all(|it| whole.occupant(it.id()) == Some(it)));
    assert_scans_equal_brute_force(&world);
}

#[rstest::rstest]
#[case::world(loaded_world, "16504f0e3cbcc55b")]
#[case::grid(loaded_grid, "74c823ec8c599609")]
fn play_goes_on_after_loading(#[case] load: fn() -> World, #[case] checksum: &str) {
    let mut world = load();
    for tick in 0..8 {
        world.update_all(|it| it.position += scatter(it.id().get()) * 4.0);
        world.retain(|it| it.id().get() % 16 != tick);
        assert_scans_equal_brute_force(&world);
    }
    assert_eq!(format!("{:x}", world.checksum()), checksum);
}
