//! Memory use and allocations, counted exactly.

#[path = "support/heap.rs"]
mod heap;

use gridforge::prelude::*;
use gridforge::shape::{Cone, Sphere};
use gridforge::{Body, Navigator, ObstacleMask};
use heap::{allocations, growth};

#[derive(Clone)]
struct Tile(#[allow(dead_code, reason = "only its size matters")] u8);

impl VoxelPartition for Tile {}

/// `count` occupants at 0.1 per square unit, on grids of `tile` x `tile`.
fn fill(world: &mut VoxelWorld, count: u64, tile: f32) -> f32 {
    let (side, mut rng) = ((count as f32 * 10.0).sqrt(), fastrand::Rng::with_seed(1));
    let tiles = (side / tile).ceil() as u32;
    for nth in 0..tiles * tiles {
        let min = Vec3::new((nth % tiles) as f32, 0.0, (nth / tiles) as f32) * tile;
        world.add_grid(GridConfiguration::new(min, min + Vec3::new(tile, 0.0, tile))).unwrap();
    }
    for id in 0..count {
        world.register(Occupant::new(id, [rng.f32() * side, 0.0, rng.f32() * side])).unwrap();
    }
    side
}

#[test]
fn an_occupant_costs_at_most_160_bytes_even_after_churn() {
    let (mut world, mut rng) = (VoxelWorld::new(), fastrand::Rng::with_seed(2));
    let fresh = growth(|| assert_eq!(fill(&mut world, 100_000, 1000.0), 1000.0));
    let churn = growth(|| {
        for _ in 0..20 {
            world.update_all(|it| it.position = Vec3::new(rng.f32(), 0.0, rng.f32()) * 1000.0);
        }
    });
    println!(
        "bytes per occupant: {} fresh, {} after churn",
        fresh / 100_000,
        (fresh + churn) / 100_000
    );
    assert!(fresh.max(fresh + churn) <= 160 * 100_000);
}

#[test]
fn an_occupant_costs_at_most_160_bytes_at_every_size_of_crowd() {
    let mut world = VoxelWorld::new();
    world.add_grid(GridConfiguration::new([0.0; 3], [1000.0, 0.0, 1000.0])).unwrap();
    let mut rng = fastrand::Rng::with_seed(3);
    let mut bytes = 0;
    for id in 0..150_000 {
        let occupant = Occupant::new(id, [rng.f32() * 1000.0, 0.0, rng.f32() * 1000.0]);
        bytes += growth(|| assert!(world.register(occupant).is_ok()));
        assert!(id < 2000 || bytes as u64 <= 160 * id, "{} each of {id}", bytes as u64 / id);
    }
}

#[test]
fn a_vast_grid_costs_what_it_holds() {
    let mut world: VoxelWorld = VoxelWorld::new();
    let empty = growth(|| {
        assert!(world.add_grid(GridConfiguration::new([0.0; 3], [4096.0, 128.0, 4096.0])).is_ok());
    });
    let one = growth(|| assert!(world.register(Occupant::new(1, [4000.0, 100.0, 4000.0])).is_ok()));
    println!("bytes: {empty} empty, {} with one occupant", empty + one);
    assert!(empty <= 64 << 10 && empty + one <= 1 << 20);
}

#[test]
fn a_byte_on_every_voxel_costs_at_most_three() {
    let mut world: VoxelWorld = VoxelWorld::new();
    let grid = world.add_grid(GridConfiguration::new([0.0; 3], [1000.0, 0.0, 1000.0])).unwrap();
    let voxels =
        (0..1_000_000).map(|n| WorldVoxelIndex::new(grid, VoxelIndex::new(n / 1000, 0, n % 1000)));
    let bytes = growth(|| voxels.for_each(|voxel| world.add_partition(voxel, Tile(1)).unwrap()));
    println!("bytes per voxel: {}", bytes as f64 / 1e6);
    assert!(bytes <= 3_000_000);
}

#[test]
fn a_filled_byte_costs_at_most_a_tenth_more() {
    for side in [512, 32] {
        let mut world = chunks(side);
        let grids: Vec<_> = world.grids().map(|grid| grid.id()).collect();
        let bytes = growth(|| {
            grids.iter().for_each(|&grid| world.fill_partition(grid, |_| Tile(1)).unwrap());
        });
        println!("bytes per filled voxel in grids of {side}: {}", bytes as f64 / 512.0 / 512.0);
        assert!(bytes <= 512 * 512 * 11 / 10);
    }
}

/// 512 x 512 voxels.
fn chunks(side: i32) -> VoxelWorld {
    let (mut world, count) = (VoxelWorld::new(), 512 / side);
    for nth in 0..count * count {
        let min = Vec3::new((nth % count * side) as f32, 0.0, (nth / count * side) as f32);
        world
            .add_grid(GridConfiguration::new(min, min + Vec3::new(side as f32, 0.0, side as f32)))
            .unwrap();
    }
    world
}

fn assert_walls_cost_at_most_half_a_byte(is_wall: impl Fn(i32, i32) -> bool) {
    let walls: Vec<_> =
        (0..512 * 512).map(|n| [n % 512, 0, n / 512]).filter(|&[x, _, z]| is_wall(x, z)).collect();
    for side in [512, 32] {
        let mut world = chunks(side);
        let mut build = |&wall| {
            world.add_obstacle(world.voxel_at(wall).unwrap(), ObstacleToken::new(1)).unwrap()
        };
        let bytes = growth(|| assert!(walls.iter().all(&mut build)));
        println!(
            "bytes per blocked voxel in grids of {side}: {}",
            bytes as f64 / walls.len() as f64
        );
        assert!(bytes as usize <= walls.len() / 2);
    }
}

#[test]
fn a_map_that_is_half_walls_costs_at_most_half_a_byte_for_each() {
    assert_walls_cost_at_most_half_a_byte(|x, z| (x / 7 + z / 5) % 2 == 0);
}

#[test]
#[ignore = "needs GRIDFORGE_DATA"]
fn a_real_map_costs_at_most_half_a_byte_for_each_wall() {
    let map =
        std::fs::read_to_string(std::env::var("GRIDFORGE_DATA").unwrap() + "/maps/AR0011SR.map")
            .unwrap();
    let rows: Vec<_> = map.lines().skip(4).map(str::as_bytes).collect();
    assert_walls_cost_at_most_half_a_byte(|x, z| rows[z as usize][x as usize] != b'.');
}

#[test]
fn thin_blockers_are_refused_before_they_take_all_memory() {
    let mut world: VoxelWorld = VoxelWorld::new();
    world.add_grid(GridConfiguration::new([0.0; 3], [65_536.0, 0.0, 65_536.0])).unwrap();
    let wall = |nth: i32| {
        Aabb::new([nth as f32 * 16.0, 0.0, 0.0], [nth as f32 * 16.0 + 1.0, 1.0, 65_536.0])
    };
    let mut refusals = Vec::with_capacity(4096);
    let bytes =
        growth(|| refusals.extend((0..4096).filter_map(|nth| world.add_blocker(wall(nth)).err())));
    println!("{} thin blockers take {} MB", 4096 - refusals.len(), bytes >> 20);
    assert!(bytes < 768 << 20 && refusals == vec![GridError::TooManyBlockedTiles; 3072]);
}

#[test]
fn scans_lines_and_moves_within_a_cell_do_not_allocate() {
    for tile in [320.0, 8.0] {
        let mut world = VoxelWorld::new();
        let center = Vec3::new(0.5, 0.0, 0.5) * fill(&mut world, 10_000, tile);
        world.move_to(1, [0.5, 0.0, 0.5]).unwrap();
        for radius in [8.0, 200.0, f32::INFINITY] {
            let scan = || {
                world.scan_radius(center, radius).groups([0]).except(1).filter(|it| it.group == 0)
            };
            assert_eq!(
                allocations(|| (
                    scan().count(),
                    scan().into_iter().last(),
                    scan().visible_from(center).nearest()
                )),
                0
            );
            assert_eq!(
                allocations(|| world.scan(Cone::new(center, Vec3::X, radius, 0.5)).count()),
                0
            );
        }
        assert_eq!(
            allocations(|| world.trace().line([-5.0, 0.0, -5.0], [400.0, 0.0, 400.0]).count()),
            0
        );
        assert_eq!(allocations(|| world.trace().line([3.3, 0.0, 1.0], center).count()), 0);
        let corner = world.locate([8.0, 0.0, 8.0]).unwrap();
        assert_eq!(
            allocations(|| world.neighbors(corner).chain(world.trace().steps(corner)).count()),
            0
        );
        assert_eq!(allocations(|| world.move_to(1, [7.5, 0.0, 3.5]).unwrap()), 0);
        assert_eq!(allocations(|| world.update_all(|it| it.position = it.position.floor())), 0);
    }
}

#[test]
fn warm_sensors_buffers_and_rollbacks_do_not_allocate() {
    let mut world = VoxelWorld::new();
    fill(&mut world, 10_000, 64.0);
    world.add_partition(world.locate(Vec3::ZERO).unwrap(), Tile(1)).unwrap();
    for id in 0..100 {
        let voxel = world.locate([id as f32, 0.0, 200.5]).unwrap();
        world.register(Occupant::new(1 << 40 | id, [id as f32, 0.0, 150.0])).unwrap();
        world.add_to_voxel(id, voxel).unwrap();
    }
    for bit in 0..3 {
        world.add_blocker_with(Aabb::new([0.0; 3], [9.0; 3]), ObstacleMask::bit(bit)).unwrap();
    }
    world.fill_partition(world.locate([99.0, 0.0, 99.0]).unwrap().grid(), |_| Tile(2)).unwrap();
    let (mut sensor, mut nearest, mut copy) =
        (Sensor::new().with_margin(1.0), Vec::new(), world.clone());
    let scan = |x: f32, radius| world.scan_radius([x, 0.0, 100.0], radius);
    sensor.update(scan(100.0, 30.0));
    scan(100.0, 30.0).k_nearest_into(8, &mut nearest);
    for x in [250.0, 101.0, 102.0, -99.0] {
        assert_eq!(allocations(|| sensor.update(scan(x, 20.0))), 0);
        assert_eq!(allocations(|| scan(x, f32::INFINITY).k_nearest_into(8, &mut nearest)), 0);
    }
    assert_eq!(allocations(|| copy.clone_from(&world)), 0);
}

#[test]
fn a_warm_tick_does_not_allocate_though_it_meets_walls_and_a_trigger() {
    let mut world = VoxelWorld::new();
    fill(&mut world, 10_000, 320.0);
    world.add_blocker(Aabb::new([0.0, 0.0, 318.0], [320.0, 1.0, 320.0])).unwrap();
    world.move_to(1, [0.5, 0.0, 0.5]).unwrap();
    let trigger = world.subscribe_occupants_at(world.home(1).unwrap());
    let mut tick = |step: f32| {
        let mut hits = 0;
        world.neighborhoods(8.0).for_each(|_, near| hits += near.len());
        world.pairs(8.0).for_each(|_, _| hits += 1);
        let pass = world.neighborhoods_mut(8.0).k_nearest(10);
        let refused = pass.update(|_, me, _| me.position().x + step, |it, x| it.position.x = x);
        assert!(refused.is_empty() && trigger.drain().count() == 1);
        world.retain(|_| hits > 0);
    };
    let mut there_and_back = || [2.0, -2.0].map(&mut tick);
    (0..10).for_each(|_| _ = there_and_back());
    // Long enough to show runs that are freed and never used again.
    assert_eq!(allocations(|| (0..30).for_each(|_| _ = there_and_back())), 0);
}

#[test]
fn a_warm_tick_of_bodies_that_change_size_does_not_allocate() {
    let mut world = VoxelWorld::new();
    fill(&mut world, 5000, 64.0);
    world.add_blocker(Aabb::new([0.0, 0.0, 240.0], [256.0, 1.0, 241.0])).unwrap();
    let mut tick = |scale: f32| {
        for id in 0..5000 {
            world.set_body(id, Body::ball(scale * if id % 500 == 0 { 9.0 } else { 0.5 })).unwrap();
        }
        let (from, mut found) = (Vec3::new(100.0, 0.0, 100.0), 0);
        world.pairs(0.0).touching().for_each(|_, _| found += 1);
        let slide = world.trace().slide(Sphere::new(from, scale), [30.0, 0.0, 200.0]);
        assert!(found > 0 && slide.normals() == [Vec3::NEG_Z]);
        assert!(world.cast(from, Vec3::Z * 200.0).first().unwrap().occupant().is_some());
        assert!(world.scan_radius(from, 20.0).touching().by_surface().nearest().is_some());
    };
    [1.0, 2.0].into_iter().for_each(&mut tick);
    assert_eq!(allocations(|| [1.0, 2.0].into_iter().for_each(&mut tick)), 0);
}

#[test]
fn a_view_and_a_warm_search_allocate_nothing() {
    for height in [0.0, 2.0] {
        let mut world: VoxelWorld = VoxelWorld::new();
        let grid = world.add_grid(GridConfiguration::new([0.0; 3], [99.0, height, 99.0])).unwrap();
        let is_wall = |index: VoxelIndex| index.x % 9 == 4 && index.z % 7 > 0;
        world.set_obstacles(grid, ObstacleToken::new(1), ObstacleMask::ALL, is_wall).unwrap();
        let [from, to] = [[1, 0, 1], [90, 0, 70]].map(|place| world.voxel_at(place).unwrap());
        let (mut navigator, mut path, mut field) =
            (Navigator::new(), Default::default(), Default::default());
        let mut wide = Navigator::new().with_size(2, 1);
        let mut search = || {
            navigator.path_into(world.trace(), from, to, &mut path).unwrap();
            navigator.weighted(|_| 2.0).path_into(world.trace(), from, to, &mut path).unwrap();
            navigator.field_into(world.trace(), [to], 40.0, &mut field);
            wide.weighted_steps(|step| step.length()).range_into(
                world.trace(),
                from,
                40.0,
                &mut field,
            );
            assert!(field.heading(world.trace(), Vec3::new(2.7, 0.0, 6.2)).is_some());
        };
        search();
        assert_eq!(allocations(search), 0);
        let look = || assert!(world.trace().field_of_view(to, 31.0).count() > 99);
        assert!(height > 0.0 || allocations(look) == 0);
    }
}

#[test]
fn searches_of_a_vast_plain_keep_to_their_limit() {
    let mut world: VoxelWorld = VoxelWorld::new();
    world.add_grid(GridConfiguration::new([0.0; 3], [65_536.0, 0.0, 65_536.0])).unwrap();
    let [from, to] = [[0, 0, 0], [65_535, 0, 65_535]].map(|place| world.voxel_at(place).unwrap());
    let (mut navigator, mut field) = (Navigator::new(), Default::default());
    let small = growth(|| navigator.field_into(world.trace(), [from], 9.0, &mut field));
    let vast = growth(|| {
        assert!(navigator.path(world.trace(), from, to).is_ok());
        navigator.field_into(world.trace(), [from], f32::INFINITY, &mut field);
    });
    println!(
        "bytes: {small} for a small field, {vast} for a path across and a field that gives up"
    );
    assert!(small <= 64 << 10 && vast <= 128 << 20 && !field.is_complete());
}

#[test]
fn a_flier_that_gives_up_has_kept_to_its_limit() {
    let mut world: VoxelWorld = VoxelWorld::new();
    world.add_grid(GridConfiguration::new([0.0; 3], [900.0; 3])).unwrap();
    world.add_blocker(Aabb::new([450.0, 0.0, 1.0], [451.0, 900.0, 900.0])).unwrap();
    let [from, to] = [440, 460].map(|x| world.voxel_at([x, 450, 800]).unwrap());
    let mut navigator = Navigator::new();
    let bytes = growth(|| {
        assert_eq!(navigator.path(world.trace(), from, to), Err(gridforge::PathError::GaveUp));
    });
    println!("bytes: {bytes} for a flier that gives up");
    assert!(bytes <= 160_000_000);
}

#[test]
fn a_warm_step_of_a_crowd_does_not_allocate() {
    use gridforge::crowd::{Crowd, Intent};

    let mut world: VoxelWorld = VoxelWorld::new();
    let side = fill(&mut world, 300, 16.0);
    (0..300).for_each(|id| world.set_body(id, gridforge::Body::ball(0.4)).unwrap());
    let field = Navigator::new().field(
        world.trace(),
        world.locate([side / 2.0, 0.0, side / 2.0]),
        f32::INFINITY,
    );
    let start = world.clone();
    let (mut crowd, new) = (Crowd::new(), Crowd::new());
    // The index grows as they gather, so the first run warms that.
    let mut march = |world: &mut VoxelWorld| {
        crowd.clone_from(&new);
        (0..600).for_each(|_| crowd.step(world, |_| Intent::follow(&field, 0.1)));
        assert!(crowd.has_arrived(0));
    };
    for _ in 0..2 {
        march(&mut world);
        world.clone_from(&start);
    }
    assert_eq!(allocations(|| march(&mut world)), 0);
}
