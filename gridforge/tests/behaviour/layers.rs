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

/// A scan remembers that it found every grid, which must not outlast a change of worlds.
#[test]
fn occupants_are_hits_only_in_a_world_that_has_their_grid() {
    let mut grids = GridWorld::new();
    grids.add_grid(cube_config()).unwrap();
    let before = grids.clone();
    let mut occupants = OccupantManager::new();
    occupants.register(&grids, Occupant::new(1, at(15.0, 1.0))).unwrap();
    let everyone = |occupants: &OccupantManager, grids: &GridWorld| {
        let mut pairs = 0;
        occupants.pairs(grids, 9.0).for_each(|_, _| pairs += 1);
        (ids(occupants.scan_radius(grids, at(16.0, 1.0), 9.0)), pairs)
    };
    assert_eq!(everyone(&occupants, &before), (vec![1], 0));

    grids.add_grid(GridConfiguration::new([16.0, 0.0, 0.0], [32.0, 16.0, 16.0])).unwrap();
    occupants.register(&grids, Occupant::new(2, at(17.0, 1.0))).unwrap();
    assert_eq!(everyone(&occupants, &before), (vec![1], 0));
    assert_eq!(everyone(&occupants, &grids), (vec![1, 2], 1));

    let after = grids.clone();
    grids.clone_from(&before);
    assert_eq!(everyone(&occupants, &grids), (vec![1], 0));
    grids.clone_from(&after);
    assert_eq!(everyone(&occupants, &grids), (vec![1, 2], 1));
}
