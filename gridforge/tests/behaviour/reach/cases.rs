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
        Navigator::new().with_radius(radius).is_reachable(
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
        assert_eq!(
            (navigator.path(tracer, from, to), navigator.is_reachable(tracer, from, to)),
            (Err(error), Err(error))
        );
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
