use gridforge::prelude::*;

use crate::support::*;

/// Each event as "+id@x" or "-id@x".
fn drain(events: &Subscription<OccupantEvent>) -> String {
    let describe = |event| match event {
        OccupantEvent::Entered { id, voxel, .. } => format!("+{id}@{}", voxel.index().x),
        OccupantEvent::Left { id, voxel, .. } => format!("-{id}@{}", voxel.index().x),
        other => format!("{other:?}"),
    };
    events.drain().map(describe).collect::<Vec<_>>().join(" ")
}

#[test]
fn the_world_and_the_voxel_each_hear_what_concerns_them() {
    let (mut world, grid) = cube(&[]);
    let (all, here) =
        (world.subscribe_occupants(), world.subscribe_occupants_at(voxel(grid, 2, 0)));
    world.register(Occupant::new(7, at(1.5, 0.5))).unwrap();
    world.move_to(7, at(1.75, 0.5)).unwrap();
    world.update_all(|it| it.position.x += 1.0);
    world.add_to_voxel(7, voxel(grid, 5, 0)).unwrap();
    assert_eq!(world.remove_grid(grid).unwrap().occupants.len(), 1);
    assert_eq!(drain(&all), "+7@1 -7@1 +7@2 +7@5 -7@5 -7@2");
    assert_eq!((drain(&here), drain(&all)), ("+7@2 -7@2".into(), String::new()));
}

#[test]
fn grid_events_tell_of_grids_voxels_and_obstacles() {
    let mut world: VoxelWorld = VoxelWorld::new();
    let events = world.subscribe_grids();
    let blocker = world.add_blocker(Aabb::new([0.0; 3], [1.0; 3])).unwrap();
    let grid = world.add_grid(cube_config().with_sparse_voxels([])).unwrap();
    world.add_voxel(voxel(grid, 0, 0)).unwrap();
    world.remove_voxel(voxel(grid, 0, 0)).unwrap();
    world.remove_grid(grid);
    use GridEvent::*;
    assert!(matches!(
        events.drain().collect::<Vec<_>>()[..],
        [GridAdded { .. }, VoxelAdded { .. }, ObstacleAdded { token, .. }, ObstacleRemoved { .. }, VoxelRemoved { .. }, GridRemoved { .. }]
            if token == blocker.token()
    ));
}

#[test]
fn a_clone_has_no_subscribers_and_a_rollback_keeps_and_tells_them() {
    let (mut world, grid) = cube(&[(1, 1.5, 0.5)]);
    let (all, here, grids) = (
        world.subscribe_occupants(),
        world.subscribe_occupants_at(voxel(grid, 2, 0)),
        world.subscribe_grids(),
    );
    let mut saved = world.clone();
    saved.move_to(1, at(2.5, 0.5)).unwrap();
    world.clone_from(&saved);
    world.deregister(1);
    assert_eq!([drain(&all), drain(&here)], ["Replaced -1@2"; 2]);
    assert!(grids.drain().eq([GridEvent::Replaced]));
}
