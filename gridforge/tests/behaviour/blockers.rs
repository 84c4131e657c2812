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
