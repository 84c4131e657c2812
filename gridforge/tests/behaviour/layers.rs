//! The layers used apart, where nobody tells one that a grid is gone.

use gridforge::prelude::*;

use crate::support::*;

#[derive(Clone, Debug, PartialEq)]
struct Mark(u8);

impl VoxelPartition for Mark {}

#[test]
fn leftovers_of_a_removed_grid_are_never_served_as_a_new_ones() {
    let (mut grids, mut occupants, mut partitions) =
        (GridWorld::new(), OccupantManager::new(), PartitionProvider::new());
    let old = grids.add_grid(cube_config()).unwrap();
    for id in 1..=3 {
        occupants.register(&grids, Occupant::new(id, at(1.5, 1.5))).unwrap();
    }
    partitions.add(&grids, voxel(old, 1, 1), Mark(1)).unwrap();

    assert!(grids.remove_grid(old));
    let new = grids.add_grid(cube_config()).unwrap();
    assert!(!occupants.is_occupied(&grids, new) && !occupants.is_occupied(&grids, old));
    assert!(
        [old, new].iter().all(|&grid| partitions.get::<Mark>(&grids, voxel(grid, 1, 1)).is_none())
    );
    assert_eq!(partitions.view::<Mark>(&grids).iter().count(), 0);

    occupants.register(&grids, Occupant::new(4, at(1.5, 1.5))).unwrap();
    partitions.add(&grids, voxel(new, 1, 1), Mark(2)).unwrap();
    assert_eq!(ids(occupants.scan_radius(&grids, at(0.0, 0.0), 9.0)), [4]);
    assert_eq!(occupants.neighborhoods(&grids, 9.0).map(|_, hits| hits.len()), [0; 4]);

    // They are still owned: they can move on, or be collected late.
    assert_eq!(occupants.move_to(&grids, 1, at(1.5, 1.5)), Ok(voxel(new, 1, 1)));
    assert_eq!(occupants.evict_grid(old).len(), 2);
    assert_eq!(ids(occupants.scan_voxel(&grids, voxel(new, 1, 1))), [1, 4]);
}
