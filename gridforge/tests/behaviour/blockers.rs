use gridforge::prelude::*;

use crate::support::*;

#[test]
fn blockers_and_obstacles_stack_and_an_occupant_cancels_nothing() {
    let (mut world, grid) = cube(&[(1, 0.5, 0.5)]);
    let [first, second] =
        [(); 2].map(|()| world.add_blocker(Aabb::new([0.0; 3], [2.0; 3])).unwrap());
    let here = voxel(grid, 0, 0);
    world.add_obstacle(here, ObstacleToken::new(0)).unwrap();
    assert_eq!(
        (world.blocked_voxels(grid).count(), world.voxel(here).unwrap().obstacle_count()),
        (8, 3)
    );
    assert!(
        !world.remove_obstacle(here, first.token())
            && world.add_obstacle(here, first.token()).is_err()
    );
    assert!(world.remove_blocker(first) && world.blocked_voxels(grid).count() == 8);
    assert!(!cube(&[]).0.remove_blocker(second));
    assert!(world.remove_blocker(second) && world.blocked_voxels(grid).count() == 1);
}

#[test]
fn a_flat_blocker_on_a_seam_follows_the_grid_that_holds_it() {
    let (mut world, below) = cube(&[]);
    world.add_blocker(Aabb::new([0.0, 16.0, 0.0], [2.0, 16.0, 2.0])).unwrap();
    assert_eq!(world.blocked_voxels(below).count(), 4);
    let above = world.add_grid(GridConfiguration::new([0.0, 16.0, 0.0], [1.0, 17.0, 2.0])).unwrap();
    assert_eq!([below, above].map(|grid| world.blocked_voxels(grid).count()), [2, 2]);
    world.remove_grid(above);
    assert_eq!(world.blocked_voxels(below).count(), 4);
}

#[test]
fn the_limit_holds_whether_the_blocker_or_the_grid_comes_first() {
    let (vast, region) =
        (GridConfiguration::new([100.0; 3], [600.0; 3]), Aabb::new([-1e30; 3], [1e30; 3]));
    assert_eq!(
        world_of::<Occupant>(vast.clone()).0.add_blocker(region),
        Err(GridError::BlockerTooLarge { region })
    );

    let (mut world, _) = cube(&[]);
    world.add_blocker(region).unwrap();
    let events = world.subscribe_grids();
    assert_eq!(world.add_grid(vast), Err(GridError::BlockerTooLarge { region }));
    assert_eq!((world.grids().count(), events.drain().len()), (1, 0));
}

#[test]
fn the_limit_counts_hexes_and_faces_that_another_grid_holds_for_now() {
    let region = Aabb::new([-1e6, 1.0, -1e6], [1e6, 1.0, 1e6]);
    let layout = HexLayout::flat(1.0);
    let boxes = |y| GridConfiguration::new([0.0, y, 0.0], [65_536.0, y, 65_536.0]);
    let hexes = |y| GridConfiguration::hex([0.0, y, 0.0], layout, [65_536, 1, 65_536]);
    for [lower, upper] in [[0.0, 1.0].map(boxes), [0.0, 1.0].map(hexes)] {
        let (mut world, _) = world_of::<Occupant>(lower);
        world.add_grid(upper.with_sparse_voxels([])).unwrap();
        assert_eq!(world.add_blocker(region), Err(GridError::BlockerTooLarge { region }));
    }
}

#[test]
fn removed_grids_do_not_count_toward_the_limits() {
    let (mut world, _) = cube(&[]);
    world.add_blocker(Aabb::new([-1e6; 3], [1e6; 3])).unwrap();
    let block = GridConfiguration::new([100.0; 3], [356.0; 3]);
    for _ in 0..5 {
        let grid = world.add_grid(block.clone()).unwrap();
        assert!(world.voxel(voxel(grid, 255, 255)).unwrap().is_blocked());
        world.remove_grid(grid);
    }
    for _ in 0..16 {
        world.add_blocker(Aabb::new([-1e6; 3], [1e6; 3])).unwrap();
    }
    assert_eq!(world.add_grid(block), Err(GridError::TooManyBlockedVoxels));
}

#[test]
fn blockers_near_a_new_grid_apply_to_it_however_many_are_elsewhere() {
    let (mut world, mut rng): (VoxelWorld, _) = (VoxelWorld::new(), fastrand::Rng::with_seed(3));
    let mut regions = Vec::new();
    for _ in 0..600 {
        let corner = at(rng.i32(-60..60) as f32, rng.i32(-60..60) as f32);
        let region = Aabb::new(corner, corner + rng.choice([0.0, 2.5, 30.0, 1e38, -1e20]).unwrap());
        regions.push((world.add_blocker(region).unwrap(), region));
        if rng.bool() {
            assert!(world.remove_blocker(regions.swap_remove(rng.usize(..regions.len())).0));
        }
    }
    regions.sort_by_key(|(id, _)| *id);
    let grid = world
        .add_grid(GridConfiguration::new([0.0; 3], [9.0, 1.0, 9.0]).with_sparse_voxels([]))
        .unwrap();
    world.add_grid(GridConfiguration::new([-9.0, 0.0, 0.0], [0.0, 1.0, 9.0])).unwrap();
    (0..9).for_each(|x| assert_eq!(world.add_voxel(voxel(grid, x, x)), Ok(true)));
    for voxel in world.grids().flat_map(|grid| grid.voxels()) {
        let covers =
            |region| world.trace().covered_voxels(region).any(|it| it == voxel.world_index());
        assert!(
            voxel.obstacles().eq(regions.iter().filter(|it| covers(it.1)).map(|it| it.0.token()))
        );
    }
}
