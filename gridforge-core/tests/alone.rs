//! The crate used without the facade: a flood fill across two grids.

use std::collections::BTreeSet;

use gridforge_core::{GridConfiguration, GridWorld, ObstacleToken};

#[test]
fn a_flood_crosses_the_seam_and_stops_at_the_wall() {
    let mut world = GridWorld::new();
    for x in [0.0, 4.0] {
        world.add_grid(GridConfiguration::new([x, 0.0, 0.0], [x + 4.0, 0.0, 3.0])).unwrap();
    }
    for z in [0.5, 1.5, 2.5] {
        world.add_obstacle(world.locate([6.5, 0.0, z]).unwrap(), ObstacleToken::new(0)).unwrap();
    }
    let mut open = vec![world.locate([0.0; 3]).unwrap()];
    let mut reached = BTreeSet::new();
    while let Some(voxel) = open.pop() {
        if !world.voxel(voxel).unwrap().is_blocked() && reached.insert(voxel) {
            open.extend(world.face_neighbors(voxel));
        }
    }
    assert_eq!(reached.len(), 6 * 3);
}
