use gridforge::prelude::*;
use rstest::rstest;

use crate::support::*;

fn flat(min_x: f32, max_x: f32) -> GridConfiguration {
    GridConfiguration::new([min_x, 0.0, 0.0], [max_x, 0.0, 8.0])
}

#[rstest]
fn corners_and_centres_locate_back(
    #[values(0.1, 0.7, 1.0, 3.3, 1e-5)] size: f32,
    #[values(0.0, -100.0, -37.0, 1_048_000.0)] first: f32,
) {
    let (min, max) =
        (Vec3::new(first, 0.0, first) * size, Vec3::new(first + 100.0, 2.0, first + 3.0) * size);
    let (world, grid) =
        world_of::<Occupant>(GridConfiguration::new(min, max).with_voxel_size([size; 3]));
    assert_eq!(world.grid(grid).unwrap().dimensions(), [100, 2, 3]);
    for voxel in world.voxels(grid) {
        assert_eq!(world.locate(voxel.center()), Some(voxel.world_index()));
        assert_eq!(world.locate(voxel.bounds().min), Some(voxel.world_index()));
    }
    assert_eq!(world.locate(max).unwrap().index(), VoxelIndex::new(99, 1, 2));
}

#[test]
fn decimal_bounds_make_seams_whatever_the_voxel_sizes() {
    for tenths in (7..700).step_by(7) {
        let seam: f32 = format!("{}.{}", tenths / 10, tenths % 10).parse().unwrap();
        for (lower_size, upper_size) in [(0.1, 0.1), (0.1, 0.7), (0.7, 0.1)] {
            let (mut world, lower) =
                world_of::<Occupant>(flat(0.0, seam).with_voxel_size([lower_size, 1.0, 1.0]));
            assert_eq!(world.locate(at(seam, 1.0)).unwrap().grid(), lower);
            let upper =
                world.add_grid(flat(seam, 77.0).with_voxel_size([upper_size, 1.0, 1.0])).unwrap();
            assert_eq!(world.locate(at(seam, 1.0)), Some(voxel(upper, 0, 1)), "at {seam}");
            assert_eq!(
                world.face_neighbors(voxel(upper, 0, 1)).filter(|it| it.grid() == lower).count(),
                1
            );
        }
    }
}

#[rstest]
fn a_seam_belongs_to_the_upper_grid_whichever_came_first(
    #[values([0, 1], [1, 0])] order: [usize; 2],
) {
    let (mut world, mut grids): (VoxelWorld, _) = (VoxelWorld::new(), [None; 2]);
    for nth in order {
        grids[nth] = world.add_grid(flat(nth as f32 * 8.0, nth as f32 * 8.0 + 8.0)).ok();
    }
    for (id, x, z) in [(1, 1.0, 1.0), (2, 8.0, 4.0), (3, 15.0, 7.0)] {
        world.register(Occupant::new(id, at(x, z))).unwrap();
    }
    assert_eq!(ids(world.scan_radius(at(8.0, 4.0), 1000.0)), [1, 2, 3]);
    assert_eq!(world.occupied_indices(2).next().map(|home| home.grid()), grids[1]);
    assert_eq!(world.locate([8.0, 1.0, 8.0]).map(|it| it.grid()), grids[1]);
    assert_eq!(world.locate(at(8f32.next_down(), 4.0)).map(|it| it.grid()), grids[0]);
    assert_eq!(world.locate(at(16f32.next_up(), 4.0)), None);
}

#[rstest]
#[case(GridConfiguration::new([f32::NAN; 3], [1.0; 3]), "finite")]
#[case(GridConfiguration::new([0.0; 3], [f32::INFINITY; 3]), "finite")]
#[case(flat(20.0, 30.0).with_voxel_size([1.0, 0.0, 1.0]), "voxel size")]
#[case(flat(20.0, 30.0).with_voxel_size([-1.0; 3]), "voxel size")]
#[case(flat(20.0, 30.0).with_voxel_size([f32::NAN; 3]), "voxel size")]
#[case(flat(20.0, 30.0).with_scan_cell_size(0), "scan cell size")]
#[case(flat(20.0, 1_048_577.0), "2^20")]
#[case(flat(-1e30, -1e29), "2^20")]
#[case(GridConfiguration::new([20.0; 3], [2000.0; 3]), "2^32")]
#[case(flat(15.0, 30.0), "overlaps")]
#[case(flat(20.0, 30.0).with_sparse_voxels([VoxelIndex::new(10, 0, 0)]), "outside")]
#[case(GridConfiguration::hex([40.0; 3], HexLayout::flat(0.0), [1; 3]), "hex radius")]
#[case(GridConfiguration::hex([40.0; 3], HexLayout::flat(1.0).with_layer_height(-1.0), [1; 3]), "layer height")]
#[case(GridConfiguration::hex([40.0; 3], HexLayout::flat(1.0), [1, 0, 1]), "at least 1")]
#[case(GridConfiguration::hex([40.0; 3], HexLayout::pointy(1.0), [u32::MAX; 3]), "2^20")]
#[case(GridConfiguration::hex([16.5, 0.0, 4.0], HexLayout::pointy(1.0), [2; 3]), "overlaps")]
fn an_unusable_grid_is_refused_with_its_cause(
    #[case] config: GridConfiguration,
    #[case] cause: &str,
) {
    let (mut world, _) = cube(&[]);
    let (before, events) = (world.checksum(), world.subscribe_grids());
    let message = world.add_grid(config).unwrap_err().to_string();
    assert!(message.contains(cause), "{message}");
    assert_eq!((world.checksum(), events.drain().len()), (before, 0));
}

#[test]
fn stale_and_foreign_handles_find_nothing() {
    let (mut world, old) = cube(&[]);
    let (other, foreign) = cube(&[]);
    assert!(world.remove_grid(old).is_some() && world.remove_grid(old).is_none());
    let new = world.add_grid(cube_config()).unwrap();
    for grid in [old, foreign] {
        assert!(grid != new && world.voxel(voxel(grid, 0, 0)).is_none());
        assert!(matches!(
            world.add_obstacle(voxel(grid, 0, 0), ROCK),
            Err(GridError::NoSuchVoxel { .. })
        ));
    }
    assert!(other.clone().voxel(voxel(foreign, 0, 0)).is_some());
}

#[test]
fn peers_with_one_identity_share_handles_and_identity_changes_nothing_else() {
    let [a, b, c] = [7, 7, 8].map(|identity| {
        let mut world: VoxelWorld = VoxelWorld::with_identity(identity);
        world.add_grid(cube_config()).unwrap();
        (world.register(Occupant::new(1, at(1.0, 1.0))).unwrap(), world.checksum())
    });
    assert_eq!(a, b);
    assert!(a.0.voxel != c.0.voxel && a.0.ticket != c.0.ticket && a.1 == c.1);
}

#[rstest]
fn chunks_are_found_as_they_stream_past(#[values(0, 1, 2, 3)] seed: u64) {
    let (mut rng, mut world) = (fastrand::Rng::with_seed(seed), VoxelWorld::new());
    let mut live = std::collections::VecDeque::new();
    for id in 0..600 {
        let chunk = [id as i32 / 20 - 12 + rng.i32(0..5), rng.i32(-1..1), rng.i32(-2..3)];
        // Now and then one lies across the others' lattice, or far from them all.
        let stray = match rng.u8(..100) {
            0 => Vec3::new(2.0, 0.0, 12.0),
            1 => Vec3::Z * 4000.0,
            _ => Vec3::ZERO,
        };
        let min = Vec3::from(chunk.map(|v| v as f32)) * 4.0 + stray;
        if let Ok(grid) = world.add_grid(GridConfiguration::new(min, min + 4.0)) {
            world.register(Occupant::new(id, min + rng.f32() * 3.9)).unwrap();
            live.push_back(grid);
        }
        if live.len() > 30 {
            assert_eq!(world.remove_grid(live.pop_front().unwrap()).unwrap().occupants.len(), 1);
        }
        assert!(world.occupants().all(|it| world.locate(it.position) == world.home(it.id())));
        let radius = rng.f32() * 5.0;
        let near =
            world.occupants().filter(|it| it.position.distance_squared(min) <= radius * radius);
        let mut near: Vec<u64> = near.map(|it| it.id().into()).collect();
        near.sort_unstable();
        assert_eq!(ids(world.scan_radius(min, radius)), near);
    }
}

#[test]
fn many_grids_of_mixed_sizes_are_found_as_they_come_and_go() {
    let (mut rng, mut world, mut live): (_, VoxelWorld, _) =
        (fastrand::Rng::with_seed(2), VoxelWorld::new(), Vec::new());
    for _ in 0..3000 {
        let min =
            Vec3::new(rng.i32(-100..100) as f32, rng.i32(-2..2) as f32, rng.i32(-100..100) as f32);
        let bounds =
            Aabb::new(min, min + Vec3::new(rng.i32(1..20) as f32, 1.0, rng.i32(1..7) as f32));
        let overlaps = |&(_, other): &(GridId, Aabb)| {
            (bounds.min.cmplt(other.max) & other.min.cmplt(bounds.max)).all()
        };
        let added = world.add_grid(GridConfiguration::new(bounds.min, bounds.max));
        assert_eq!(added.is_err(), live.iter().any(overlaps));
        live.extend(added.map(|grid| (grid, bounds)));
        if rng.u8(..4) == 0 && !live.is_empty() {
            assert!(world.remove_grid(live.swap_remove(rng.usize(..live.len())).0).is_some());
        }
        let probe = min + Vec3::new(7.5, 0.5, 3.5);
        assert_eq!(
            world.locate(probe).map(|it| it.grid()),
            live.iter().find(|it| it.1.contains(probe)).map(|it| it.0)
        );
        assert!(live.iter().take(20).all(|&(_, bounds)| world.locate(bounds.max).is_some()));
    }
}

#[rstest]
fn hex_grids_on_one_lattice_tile_with_no_gap(
    #[values(HexLayout::pointy(0.7), HexLayout::flat(1.3))] layout: HexLayout,
) {
    let (origin, mut tiled): (_, VoxelWorld) = (Vec3::new(-3.3, 0.0, 5.1), VoxelWorld::new());
    let (whole, _) = world_of::<Occupant>(GridConfiguration::hex(origin, layout, [8, 1, 8]));
    let tile = |q, r| {
        GridConfiguration::hex(origin + layout.offset(VoxelIndex::new(q, 0, r)), layout, [4, 1, 4])
    };
    for (q, r) in [(0, 0), (4, 4), (4, 0), (0, 4)] {
        tiled.add_grid(tile(q, r)).unwrap();
    }
    assert!(matches!(tiled.add_grid(tile(7, 7)), Err(GridError::Overlap { .. })));
    let centers = |world: &VoxelWorld, voxels: &mut dyn Iterator<Item = WorldVoxelIndex>| {
        let mut centers: Vec<_> = voxels
            .map(|it| world.voxel(it).unwrap().center().to_array().map(f32::to_bits))
            .collect();
        centers.sort_unstable();
        centers
    };
    let cells: Vec<_> = whole.grids().flat_map(|grid| grid.voxels()).collect();
    for cell in &cells {
        for corner in cell.corners() {
            assert_eq!(
                centers(&tiled, &mut tiled.locate(corner).into_iter()),
                centers(&whole, &mut whole.locate(corner).into_iter())
            );
        }
        let twin = tiled.locate(cell.center()).unwrap();
        assert_eq!(
            centers(&tiled, &mut tiled.face_neighbors(twin)),
            centers(&whole, &mut whole.face_neighbors(cell.world_index()))
        );
        for (from, to) in cells.iter().map(|other| (cell.center(), other.center())) {
            assert_eq!(
                centers(&tiled, &mut tiled.trace().line(from, to)),
                centers(&whole, &mut whole.trace().line(from, to))
            );
        }
    }
}

#[test]
fn a_vast_sparse_grid_costs_what_its_voxels_do() {
    let (reach, last) = (1_048_576.0, (1 << 21) - 1);
    let voxels = [
        VoxelIndex::new(0, 0, 0),
        VoxelIndex::new(last, last, last),
        VoxelIndex::new(last, 1 << 20, 1 << 20),
    ];
    let (world, _) = world_of::<Occupant>(
        GridConfiguration::new([-reach; 3], [reach; 3]).with_sparse_voxels(voxels),
    );
    let everything = Aabb::new([-1e30; 3], [1e30; 3]);
    assert_eq!(world.trace().covered_voxels(everything).count(), 3);
    assert_eq!(world.trace().covered_scan_cells(everything).count(), 3);
    for _ in 0..200 {
        assert_eq!(world.trace().line([-1e9; 3], [1e9; 3]).count(), 2);
        assert_eq!(world.trace().line([-1e9, 0.0, 0.5], [1e9, 0.0, 0.5]).count(), 1);
    }
    assert_eq!(world.closest_voxel([5.0, 0.0, 0.0]).unwrap().index(), voxels[2]);
}

#[test]
fn the_closest_voxel_is_found_from_afar_and_past_full_ones() {
    let (mut world, grid) = world_of(
        GridConfiguration::new([0.0; 3], [60_000.0, 0.0, 60_000.0]).with_voxel_capacity(1),
    );
    assert_eq!(world.closest_voxel([1e30, 0.0, 1234.5]), Some(voxel(grid, 59_999, 1234)));
    assert_eq!(
        (world.closest_grid([-5.0; 3]), world.closest_voxel([f32::NAN; 3])),
        (Some(grid), None)
    );
    for id in 0..9 {
        let spot = world.voxel(world.closest_vacant_voxel(at(5.5, 5.5)).unwrap()).unwrap().center();
        assert!(spot.distance(at(5.5, 5.5)) < 1.5);
        world.register(Occupant::new(id, spot)).unwrap();
    }
}

#[test]
fn a_search_for_a_voxel_is_offered_just_those_within_its_distance() {
    let (world, grid) = world_of::<Occupant>(flat(0.0, 8.0));
    for (from, reach) in [
        (at(3.5, 3.5), 0.0),
        (at(3.5, 3.5), 1.5),
        (at(-3.0, 2.0), 5.0),
        (at(-3.0, 2.0), 2.9),
        (at(3.5, 3.5), -1.0),
    ] {
        let mut offered = 0;
        let found = world.closest_voxel_where(from, reach, |_| {
            offered += 1;
            false
        });
        let is_near = |it: &VoxelRef| it.bounds().closest_point(from).distance(from) <= reach;
        assert_eq!((found, offered), (None, world.voxels(grid).filter(is_near).count()));
    }
}

#[test]
fn a_distant_hex_grid_does_not_pull_a_new_one_off_its_origin() {
    let hexes = |x| GridConfiguration::hex([x, 0.0, 0.0], HexLayout::pointy(1.0), [2, 1, 2]);
    for origin in (0..40).map(|step| step as f32 * 0.05) {
        let (mut world, _) = world_of::<Occupant>(hexes(866_025.4));
        let near = world.add_grid(hexes(origin)).unwrap();
        assert!((world.voxel(voxel(near, 0, 0)).unwrap().center().x - origin).abs() < 0.04);
    }
}

#[test]
fn hex_distance_counts_the_steps_of_a_flood() {
    let (world, grid) =
        world_of::<Occupant>(GridConfiguration::hex([0.0; 3], HexLayout::flat(1.0), [9, 1, 9]));
    let start = voxel(grid, 3, 5);
    let mut reached = std::collections::BTreeSet::from([start]);
    for steps in 0..9 {
        let within =
            world.voxels(grid).filter(|it| it.index().hex_distance(start.index()) <= steps);
        assert_eq!(reached, within.map(|it| it.world_index()).collect());
        reached.extend(reached.clone().into_iter().flat_map(|it| world.face_neighbors(it)));
    }
}

#[test]
fn the_version_counts_changes_to_voxels_and_obstacles_only() {
    let (mut world, grid) = world_of(flat(0.0, 8.0).with_sparse_voxels([VoxelIndex::new(0, 0, 0)]));
    let mut last = world.grid(grid).unwrap().version();
    let mut changed = |world: &VoxelWorld| {
        std::mem::replace(&mut last, world.grid(grid).unwrap().version()) != last
    };
    assert!(world.register(Occupant::new(1, at(0.5, 0.5))).is_ok() && !changed(&world));
    assert!(world.add_voxel(voxel(grid, 1, 0)) == Ok(true) && changed(&world));
    assert!(world.add_obstacle(voxel(grid, 1, 0), ROCK) == Ok(true) && changed(&world));
    assert!(world.add_obstacle(voxel(grid, 1, 0), ROCK) == Ok(false) && !changed(&world));
    assert!(world.remove_voxel(voxel(grid, 1, 0)).is_err() && !changed(&world));
    assert!(world.add_blocker(Aabb::new([0.0; 3], [8.0; 3])).is_ok() && changed(&world));
}

#[test]
fn the_checksum_follows_contents_and_not_history() {
    let (direct, _) = cube(&[(1, 1.0, 1.0), (2, 9.0, 9.0)]);
    let (mut winding, scrap) = world_of(flat(40.0, 48.0));
    let grid = winding.add_grid(cube_config()).unwrap();
    winding.remove_grid(scrap);
    winding.register(Occupant::new(2, at(3.0, 3.0))).unwrap();
    winding.register(Occupant::new(1, at(1.0, 1.0))).unwrap();
    winding.move_to(2, at(9.0, 9.0)).unwrap();
    assert_eq!(winding.checksum(), direct.checksum());

    let changes: [&dyn Fn(&mut VoxelWorld) -> bool; 6] = [
        &|world| world.move_to(1, at(1f32.next_up(), 1.0)).is_ok(),
        &|world| world.update(1, |it| it.group = 1).is_ok(),
        &|world| world.add_to_voxel(1, voxel(grid, 5, 5)).is_ok(),
        &|world| world.add_obstacle(voxel(grid, 5, 5), ROCK).is_ok(),
        &|world| world.add_blocker(Aabb::new([5.0; 3], [6.0; 3])).is_ok(),
        &|world| world.add_grid(flat(40.0, 48.0)).is_ok(),
    ];
    for change in changes {
        let mut world = winding.clone();
        assert!(change(&mut world) && world.checksum() != direct.checksum());
    }
}
