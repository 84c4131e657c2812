//! Small maps with known answers, bad input, and maps too large to search.

use rstest::rstest;

use super::*;

fn length(world: &VoxelWorld, [x, z]: [i32; 2], goal: [i32; 2]) -> Result<f32, PathError> {
    let path =
        Navigator::new().path(world.trace(), tile(world, x, z), tile(world, goal[0], goal[1]));
    path.map(|path| path.length())
}

#[test]
fn diagonals_cost_their_length_and_cut_no_corner() {
    let open = drawn(&["....."; 5]);
    for (z, expected) in [(0, 4.0), (2, 4.8284), (4, 5.6569)] {
        assert!((length(&open, [0, 0], [4, z]).unwrap() - expected).abs() < 1e-4);
    }
    assert_eq!(length(&drawn(&[".#.", "#..", "..."]), [0, 0], [2, 2]), Err(PathError::NoRoute));
    let ring = drawn(&["...", ".#.", "..."]);
    let path = Navigator::new().path(ring.trace(), tile(&ring, 0, 0), tile(&ring, 2, 2)).unwrap();
    assert_eq!((path.length(), path.voxels().len()), (4.0, 5));
}

#[test]
fn a_field_counts_from_the_nearest_goal() {
    let world = drawn(&["......."]);
    let field =
        Navigator::new().field(world.trace(), [0, 6].map(|x| tile(&world, x, 0)), f32::INFINITY);
    let distances: Vec<_> = (0..7).filter_map(|x| field.distance(tile(&world, x, 0))).collect();
    assert_eq!(distances, [0.0, 1.0, 2.0, 3.0, 2.0, 1.0, 0.0]);
}

#[test]
fn a_fill_neither_overflows_nor_leaks() {
    let (mut world, grid) = world_of::<Occupant>(GridConfiguration::new([0.0; 3], [64.0; 3]));
    world.set_obstacles(grid, ROCK, WALK, |index| index.x == 32).unwrap();
    let field = Navigator::new().field(world.trace(), [voxel(grid, 0, 0)], f32::INFINITY);
    assert_eq!((field.iter().count(), field.is_complete()), (131_072, true));
}

#[rstest]
fn a_ball_passes_a_lane_of_its_own_width_anywhere(
    #[values(1.0, 0.1, 0.7)] size: f32,
    #[values(0.0, 900_001.0)] far: f32,
    #[values(1.0, 2.0)] height: f32,
) {
    let min = Vec3::new(far, 0.0, far);
    let config = GridConfiguration::new(
        (min + 0.5) * size,
        (min + Vec3::new(9.0, height, 5.0) - 0.5) * size,
    );
    let (mut world, grid) = world_of::<Occupant>(config.with_voxel_size([size; 3]));
    world.set_obstacles(grid, ROCK, WALK, |index| index.x == 4 && index.z != 2).unwrap();
    let passes = |radius| {
        Navigator::new().with_radius(radius).reaches(
            world.trace(),
            voxel(grid, 1, 2),
            voxel(grid, 7, 2),
        )
    };
    assert_eq!([size / 2.0, (size / 2.0).next_up()].map(passes), [Ok(true), Ok(false)]);
}

#[test]
fn a_click_on_a_wall_leads_to_this_side_of_it() {
    let world = drawn(&["..#..", "..#..", "..#..", "....."]);
    for (start, end) in [(0, 1), (4, 3)] {
        let path = Navigator::new()
            .path_toward(world.trace(), tile(&world, start, 0), tile(&world, 2, 0))
            .unwrap();
        assert_eq!(path.voxels(), [tile(&world, start, 0), tile(&world, end, 0)]);
    }
}

#[test]
fn bad_input_is_refused_by_name_or_logged() {
    let (world, other, mut navigator) = (drawn(&["..#."]), drawn(&["...."]), Navigator::new());
    let (tracer, [a, b, wall], stale) =
        (world.trace(), [0, 1, 2].map(|x| tile(&world, x, 0)), tile(&other, 0, 0));
    for (from, to, error) in [
        (a, stale, PathError::NoSuchVoxel),
        (stale, a, PathError::NoSuchVoxel),
        (a, wall, PathError::BlockedGoal),
    ] {
        #[allow(deprecated, reason = "it is released")]
        let old_answer = navigator.is_reachable(tracer, from, to);
        assert_eq!((navigator.path(tracer, from, to), old_answer), (Err(error), Err(error)));
        let answer = if error == PathError::BlockedGoal { Ok(false) } else { Err(error) };
        assert_eq!(navigator.reaches(tracer, from, to), answer);
    }
    for radius in [-1.0, f32::NAN, f32::INFINITY, 32.1] {
        let mut navigator = Navigator::new().with_radius(radius);
        assert_eq!(navigator.path(tracer, a, b), Err(PathError::InvalidRadius));
        let straight = Navigator::new().path(other.trace(), stale, tile(&other, 3, 0)).unwrap();
        assert_eq!(navigator.waypoints(other.trace(), &straight), straight.voxels());
        assert!(
            logged(|| assert!(!navigator.field(tracer, [a], 9.0).is_complete())).contains("radius")
        );
    }
    for bad in [-1.0, f32::NAN] {
        let log = logged(|| {
            assert_eq!(navigator.weighted(|_| bad).path(tracer, a, b), Err(PathError::BlockedGoal));
        });
        assert!(log.contains("negative or NaN"));
        assert!(
            logged(|| assert_eq!(navigator.field(tracer, [a], bad).iter().count(), 0))
                .contains("max_cost")
        );
    }
    let log = logged(|| assert_eq!(navigator.field(tracer, [stale, a], 9.0).iter().count(), 2));
    assert!(log.contains("do not exist"));
    assert!(
        !Navigator::new()
            .with_max_voxels(99)
            .field(tracer, std::iter::repeat(a), 9.0)
            .is_complete()
    );

    let field = navigator.field(tracer, [a], 9.0);
    for index in [[-1, 0, 0], [0, 1, 0], [i32::MAX; 3], [i32::MIN, 0, i32::MAX]] {
        assert_eq!(field.distance(WorldVoxelIndex::new(a.grid(), index.into())), None);
    }
    assert_eq!(field.distance(stale), None);
}

#[rstest]
fn a_vast_plain_is_crossed_or_given_up_on(#[values(false, true)] is_annexed: bool) {
    let (mut world, grid) =
        world_of::<Occupant>(GridConfiguration::new([0.0; 3], [65_536.0, 0.0, 65_536.0]));
    if is_annexed {
        world.add_grid(GridConfiguration::new([-9.0; 3], [-8.0; 3])).unwrap();
    }
    let (mut navigator, start) = (Navigator::new(), voxel(grid, 0, 0));
    let path = navigator.path(world.trace(), start, voxel(grid, 65_535, 30_000)).unwrap();
    assert_eq!(path.length(), (35_535.0 + 30_000.0 * 2f64.sqrt()) as f32);

    // Whatever is near costs little.
    let (mut navigator, middle) = (Navigator::new().with_max_voxels(2000), voxel(grid, 500, 500));
    assert_eq!(navigator.path(world.trace(), middle, voxel(grid, 509, 500)).unwrap().length(), 9.0);
    assert_eq!(navigator.field(world.trace(), [middle], 2.0).iter().count(), 13);
    let endless = navigator.field(world.trace(), [middle], f32::INFINITY);
    assert!(!endless.is_complete() && endless.iter().count() <= 2000);
    assert_eq!(endless.distance(voxel(grid, 510, 500)), Some(10.0));

    world.add_blocker(Aabb::new([9.0, 0.0, 0.0], [10.0, 1.0, 10.0])).unwrap();
    world.add_blocker(Aabb::new([0.0, 0.0, 9.0], [10.0, 1.0, 10.0])).unwrap();
    world.add_blocker(Aabb::new([600.0, 0.0, 0.0], [601.0, 1.0, 65_536.0])).unwrap();
    assert_eq!(navigator.path(world.trace(), middle, start), Err(PathError::NoRoute));
    assert_eq!(navigator.path(world.trace(), start, middle), Err(PathError::NoRoute));
    assert_eq!(navigator.path(world.trace(), middle, voxel(grid, 700, 0)), Err(PathError::GaveUp));
    let toward = Navigator::new().path_toward(world.trace(), middle, voxel(grid, 600, 500));
    assert_eq!(toward.unwrap().length(), 99.0);
}

#[test]
fn a_budget_keeps_its_last_step() {
    let corridor = drawn(&[&".".repeat(60)]);
    let start = tile(&corridor, 0, 0);
    for (cost, steps) in
        [0.1, 0.3, 0.7, 1.1, 1e-3].into_iter().flat_map(|cost| (1..50).map(move |it| (cost, it)))
    {
        let budget = (cost * steps as f64) as f32;
        let mut navigator = Navigator::new();
        let by_voxel = navigator.weighted(|_| cost as f32).field(corridor.trace(), [start], budget);
        let by_step =
            navigator.weighted_steps(|_| cost as f32).range(corridor.trace(), start, budget);
        assert_eq!([by_voxel, by_step].map(|it| it.iter().count()), [steps + 1; 2], "{cost}");
    }
    let (hexes, grid) =
        world_of::<Occupant>(GridConfiguration::hex([0.0; 3], HexLayout::pointy(1.0), [41, 1, 41]));
    for rings in 1..20 {
        let field = Navigator::new().field(
            hexes.trace(),
            [voxel(grid, 20, 20)],
            rings as f32 * 3f32.sqrt(),
        );
        assert_eq!(field.iter().count(), 1 + 3 * rings * (rings + 1));
    }
}

#[rstest]
fn a_ball_passes_between_hexes_only_if_their_edge_is_as_wide(
    #[values(HexLayout::pointy(1.0), HexLayout::flat(1.0))] hex: HexLayout,
    #[values(1, 3)] layers: u32,
) {
    let (mut world, grid) =
        world_of::<Occupant>(GridConfiguration::hex([0.0; 3], hex, [70, layers, 3]));
    world.set_obstacles(grid, ROCK, WALK, |index| index.z != 1).unwrap();
    let [from, to] = [1, 68].map(|q| voxel(grid, q, 1));
    for (radius, passes) in [(0.5, true), (0.51, false), (0.8, false)] {
        let mut navigator = Navigator::new().with_radius(radius);
        assert_eq!(navigator.reaches(world.trace(), from, to), Ok(passes));
        assert_eq!(navigator.path(world.trace(), from, to).is_ok(), passes);
        assert_eq!(navigator.field(world.trace(), [to], 999.0).distance(from).is_some(), passes);
    }
}

#[test]
fn a_click_deep_in_a_wall_or_far_from_a_cell_finds_the_nearest_voxel_of_a_large_map() {
    let (mut world, grid) =
        world_of::<Occupant>(GridConfiguration::new([0.0; 3], [2200.0, 0.0, 2200.0]));
    let is_wall = |it: VoxelIndex| {
        (100..200).contains(&it.x) && (100..200).contains(&it.z) && [it.x, it.z] != [110, 110]
    };
    world.set_obstacles(grid, ROCK, WALK, is_wall).unwrap();
    let toward = |world: &VoxelWorld, from, to| {
        Navigator::new()
            .path_toward(world.trace(), world.voxel_at(from).unwrap(), world.voxel_at(to).unwrap())
            .map(|it| it.length())
    };
    assert_eq!(toward(&world, [90, 0, 150], [132, 0, 150]), Ok(9.0));
    assert_eq!(toward(&world, [110, 0, 110], [2100, 0, 2100]), Ok(0.0));

    let (mut world, grid) = world_of::<Occupant>(GridConfiguration::new([0.0; 3], [200.0; 3]));
    world.set_obstacles(grid, ROCK, WALK, |index| index.y < 50).unwrap();
    assert_eq!(toward(&world, [100, 57, 100], [100, 10, 100]), Ok(7.0));
}

#[rstest]
fn each_leg_between_waypoints_can_be_slid_along_past_a_missing_voxel(
    #[values([10, 1, 10], [10, 10, 1], [6, 6, 6])] sides: [i32; 3],
    #[values(0.0, 0.25)] radius: f32,
) {
    let sides = IVec3::from(sides);
    for hole in cells(sides.min(IVec3::splat(4))).skip(1) {
        let kept = cells(sides).filter(|&it| it != hole).map(VoxelIndex::from);
        let (world, grid) = world_of::<Occupant>(
            GridConfiguration::new([0.0; 3], sides.as_vec3()).with_sparse_voxels(kept),
        );
        let mut navigator = Navigator::new().with_radius(radius);
        for goal in world.voxels(grid) {
            let path =
                navigator.path(world.trace(), voxel(grid, 0, 0), goal.world_index()).unwrap();
            for leg in navigator.waypoints(world.trace(), &path).windows(2) {
                let [start, end] = [leg[0], leg[1]].map(|it| world.voxel(it).unwrap().center());
                let slide =
                    world.trace().slide(gridforge::shape::Sphere::new(start, radius), end - start);
                assert!(slide.position().distance(end) < 1e-4, "from {start} to {end} past {hole}");
            }
        }
    }
}
