use std::sync::{Arc, Mutex};

use gridforge::prelude::*;

use crate::support::*;

/// Records its callbacks, and fails the one named `fails`.
#[derive(Clone, Debug, Default)]
struct Probe<const N: u8> {
    calls: Arc<Mutex<Vec<String>>>,
    fails: &'static str,
}

impl<const N: u8> Probe<N> {
    fn record(&self, call: &str, voxel: WorldVoxelIndex) -> Result<(), CallbackError> {
        self.calls.lock().unwrap().push(format!("{call}{N}@{}", voxel.index().x));
        if call == self.fails { Err("out of mortar".into()) } else { Ok(()) }
    }
}

impl<const N: u8> VoxelPartition for Probe<N> {
    fn set_parent_index(&mut self, voxel: WorldVoxelIndex) {
        self.record("parent", voxel).unwrap();
    }

    fn on_add_to_voxel(&mut self, voxel: Voxel<'_>) -> Result<(), CallbackError> {
        self.record("add", voxel.world_index())
    }

    fn on_remove_from_voxel(&mut self, voxel: Voxel<'_>) -> Result<(), CallbackError> {
        self.record("remove", voxel.world_index())
    }
}

mod land {
    #[derive(Clone, Debug, PartialEq)]
    pub struct Tile(pub u32);
    impl gridforge::VoxelPartition for Tile {}
}

mod sea {
    #[derive(Clone, Debug, PartialEq)]
    pub struct Tile(pub u32);
    impl gridforge::VoxelPartition for Tile {}
}

#[test]
fn a_voxel_holds_one_value_of_each_exact_type_and_none_shows_in_scans() {
    let (mut world, grid) = cube(&[]);
    let here = voxel(grid, 1, 1);
    world.add_partition(here, land::Tile(1)).unwrap();
    assert_eq!(world.partition::<sea::Tile>(here), None);
    world.add_partition(here, sea::Tile(2)).unwrap();
    let rejected = world.add_partition(here, land::Tile(3)).unwrap_err();
    assert!(
        rejected.partition == land::Tile(3)
            && matches!(rejected.reason, PartitionError::AlreadyAttached { .. })
    );
    world.partition_mut::<sea::Tile>(here).unwrap().0 += 5;
    assert_eq!(
        (world.remove_partition(here), world.partition(here)),
        (Some(land::Tile(1)), Some(&sea::Tile(7)))
    );
    assert!(world.scan_voxel(here).count() == 0 && !world.is_occupied(grid));
}

#[test]
fn a_failed_add_is_rolled_back_logged_and_handed_back() {
    let ((mut world, grid), probe) = (cube(&[]), Probe::<0> { fails: "add", ..Probe::default() });
    let log = logged(|| {
        let rejected = world.add_partition(voxel(grid, 1, 1), probe.clone()).unwrap_err();
        assert!(rejected.to_string().contains("out of mortar"));
    });
    assert!(
        log.contains("ERROR") && log.contains("out of mortar") && log.contains("Probe"),
        "{log}"
    );
    assert_eq!(*probe.calls.lock().unwrap(), ["parent0@1", "add0@1"]);
    assert!(world.add_partition(voxel(grid, 1, 1), Probe::<0>::default()).is_ok());
}

#[test]
fn a_failed_remove_is_logged_and_the_value_stays_removed() {
    let (mut world, grid) = cube(&[]);
    world
        .add_partition(voxel(grid, 1, 1), Probe::<0> { fails: "remove", ..Probe::default() })
        .unwrap();
    let log = logged(|| assert!(world.remove_partition::<Probe<0>>(voxel(grid, 1, 1)).is_some()));
    assert!(
        log.contains("out of mortar") && world.partition::<Probe<0>>(voxel(grid, 1, 1)).is_none()
    );
}

#[test]
fn removing_a_grid_runs_callbacks_by_type_and_then_place() {
    let ((mut world, grid), calls) = (cube(&[]), Arc::<Mutex<Vec<String>>>::default());
    for x in [9, 2] {
        world
            .add_partition(voxel(grid, x, x), Probe::<1> { calls: calls.clone(), fails: "remove" })
            .unwrap();
        world
            .add_partition(voxel(grid, x, x), Probe::<0> { calls: calls.clone(), fails: "" })
            .unwrap();
    }
    calls.lock().unwrap().clear();
    world.clone().remove_grid(grid);
    assert_eq!(*calls.lock().unwrap(), ["remove1@2", "remove1@9", "remove0@2", "remove0@9"]);
}

#[test]
fn a_view_agrees_with_a_map_through_churn() {
    let ((mut world, grid), mut rng) = (cube(&[]), fastrand::Rng::with_seed(7));
    let mut map = std::collections::BTreeMap::new();
    for step in 0..6000 {
        let (x, y, z) = (rng.i32(0..16), rng.i32(0..5), rng.i32(0..3));
        let here = WorldVoxelIndex::new(grid, VoxelIndex::new(x, y, z));
        if step / 2000 == 1 {
            assert_eq!(
                world.remove_partition::<land::Tile>(here).map(|tile| tile.0),
                map.remove(&(z, y, x))
            );
        } else {
            assert_eq!(
                world.add_partition(here, land::Tile(step)).is_ok(),
                *map.entry((z, y, x)).or_insert(step) == step
            );
        }
        assert_eq!(
            world.partition_view::<land::Tile>().get(here).map(|tile| &tile.0),
            map.get(&(z, y, x))
        );
    }
    world
        .partition_view_mut::<land::Tile>()
        .iter_mut()
        .for_each(|(voxel, tile)| tile.0 += voxel.index().x as u32);
    let found =
        world.partition_view::<land::Tile>().iter().map(|(voxel, tile)| (voxel.index(), tile.0));
    assert!(found.eq(
        map.into_iter().map(|((z, y, x), value)| (VoxelIndex::new(x, y, z), value + x as u32))
    ));
}

#[test]
fn a_view_lists_one_grid_and_nothing_for_a_stale_one() {
    #[derive(Clone)]
    struct Mark;
    impl VoxelPartition for Mark {}

    let (mut world, first) = cube(&[]);
    let second = world.add_grid(GridConfiguration::new([16.0; 3], [20.0; 3])).unwrap();
    for grid in [first, second] {
        world.add_partition(voxel(grid, 1, 2), Mark).unwrap();
    }
    let listed = |world: &VoxelWorld, grid| -> Vec<_> {
        world.partition_view::<Mark>().in_grid(grid).map(|(voxel, _)| voxel).collect()
    };
    assert_eq!(listed(&world, second), [voxel(second, 1, 2)]);
    world.remove_grid(first);
    let third = world.add_grid(cube_config()).unwrap();
    world.add_partition(voxel(third, 0, 0), Mark).unwrap();
    assert_eq!((listed(&world, first).len(), listed(&world, third).len()), (0, 1));
}
