use std::sync::{Arc, Mutex};

use gridforge::prelude::*;

use crate::support::*;

#[test]
fn registering_counts_the_voxel_activates_the_cell_and_issues_a_ticket() {
    let (mut world, grid) = cube(&[]);
    assert!(!world.is_occupied(grid));
    let Registration { voxel: home, ticket, .. } =
        world.register(Occupant::new(1, at(5.5, 9.5))).unwrap();
    assert_eq!((home, world.voxel(home).unwrap().occupant_count()), (voxel(grid, 5, 9), 1));
    assert!(
        world.occupied_indices(1).eq([home]) && world.occupancy_ticket(1, home) == Some(ticket)
    );
    assert_eq!(world.occupant_by_ticket(home, ticket), world.occupant(1));
    let cell = world.active_scan_cells(grid).next().unwrap();
    assert_eq!(
        (cell.grid(), cell.key(), cell.occupant_count()),
        (grid, world.voxel(home).unwrap().scan_cell_key(), 1)
    );
    // Cell (1, 0, 2) of 4 x 4 x 4.
    assert_eq!(cell.key().get(), 33);
}

#[test]
fn an_emptied_cell_and_grid_stop_being_active() {
    let (mut world, grid) = cube(&[(1, 1.0, 1.0), (2, 2.0, 2.0), (3, 9.0, 9.0)]);
    for (id, cells) in [(1, 2), (2, 1), (3, 0)] {
        assert!(world.deregister(id).is_some() && world.deregister(id).is_none());
        assert_eq!(
            (world.active_scan_cells(grid).count(), world.is_occupied(grid)),
            (cells, cells > 0)
        );
    }
}

#[test]
fn scan_cell_size_counts_voxels_and_a_cell_keeps_them_apart() {
    let (mut world, grid) = world_of(cube_config().with_voxel_size([2.0; 3]));
    for (id, x) in [(1, 0.5), (2, 7.5), (3, 8.5)] {
        world.register(Occupant::new(id, at(x, 0.5))).unwrap();
    }
    let cell = world.active_scan_cells(grid).next().unwrap();
    assert_eq!((world.active_scan_cells(grid).count(), cell.occupants().len()), (2, 2));
    assert!(cell.occupants_at(voxel(grid, 3, 0)).eq(world.occupant(2)));
    assert_eq!(cell.occupants_at(voxel(grid, 4, 0)).count(), 0);
}

#[test]
fn a_refused_registration_hands_the_occupant_back() {
    let (mut world, grid) = world_of(cube_config().with_voxel_capacity(1));
    world.register(Occupant::new(1, at(1.5, 1.5))).unwrap();
    world.add_obstacle(voxel(grid, 2, 2), ROCK).unwrap();
    for (id, x, cause) in [
        (1, 1.5, "already registered"),
        (2, 1.5, "full"),
        (2, 2.5, "blocked"),
        (2, 20.0, "outside"),
    ] {
        let rejected = world.register(Occupant::new(id, at(x, x))).unwrap_err();
        assert!(rejected.to_string().contains(cause), "{rejected}");
        assert_eq!(rejected.occupant, Occupant::new(id, at(x, x)));
    }
    let elsewhere =
        world.register_at(voxel(grid, 3, 3), Occupant::new(2, at(4.5, 4.5))).unwrap_err();
    assert!(matches!(elsewhere.into(), OccupantError::WrongVoxel { .. }));
    assert!(world.register_at(voxel(grid, 4, 4), Occupant::new(2, at(4.5, 4.5))).is_ok());
}

#[test]
fn a_refused_move_names_its_cause_and_changes_nothing() {
    let (mut world, grid) = cube(&[(1, 1.5, 1.5)]);
    world.add_obstacle(voxel(grid, 5, 5), ROCK).unwrap();
    let (before, events) = (world.checksum(), world.subscribe_occupants());
    for (target, cause) in
        [(at(5.5, 5.5), "blocked"), (at(20.0, 1.0), "outside"), (at(f32::NAN, 1.0), "not finite")]
    {
        assert!(world.move_to(1, target).unwrap_err().to_string().contains(cause));
        assert_eq!(world.update(1, |it| it.position = target).unwrap_err().value, Some(()));
        assert_eq!(world.update_all(|it| it.position = target).len(), 1);
    }
    assert_eq!((world.occupant(1).unwrap().position, world.checksum()), (at(1.5, 1.5), before));
    assert_eq!((world.active_scan_cells(grid).count(), events.drain().len()), (1, 0));
}

#[test]
fn an_occupant_may_stay_and_shuffle_in_a_voxel_that_gets_blocked() {
    let (mut world, grid) = cube(&[(1, 1.5, 1.5)]);
    assert_eq!(world.add_obstacle(voxel(grid, 1, 1), ROCK), Ok(true));
    assert!(world.move_to(1, at(1.9, 1.1)).is_ok() && world.move_to(1, at(2.5, 1.1)).is_ok());
    assert!(world.move_to(1, at(1.9, 1.1)).is_err());
}

#[test]
fn a_changed_id_is_reported_and_the_registered_one_stays() {
    let (mut world, _) = cube(&[(1, 1.0, 1.0)]);
    let rejected =
        world.update(1, |it| *it = Occupant::new(2, at(9.0, 9.0)).with_group(3)).unwrap_err();
    assert!(matches!(rejected.reason, OccupantError::IdChanged { .. }));
    assert_eq!(ids(world.scan_radius(at(1.0, 1.0), 0.0).groups([3])), [1]);
    assert!(world.occupant(2).is_none() && world.deregister(1).is_some());
    assert_eq!(world.update(1, |_| 5).unwrap_err().value, None);
}

#[test]
fn an_occupant_in_three_voxels_counts_in_each_and_is_scanned_once() {
    let (mut world, grid) = cube(&[(1, 1.5, 1.5)]);
    for x in [2, 9] {
        world.add_to_voxel(1, voxel(grid, x, 1)).unwrap();
    }
    assert_eq!(
        (ids(world.scan_radius(at(0.0, 0.0), 99.0)), ids(world.scan_voxel(voxel(grid, 9, 1)))),
        (vec![1], vec![1])
    );
    assert_eq!(world.scan_radius(at(9.5, 1.5), 1.0).count(), 0);
    world.add_obstacle(voxel(grid, 2, 1), ROCK).unwrap();
    assert_eq!(world.move_to(1, at(2.5, 1.5)), Ok(voxel(grid, 2, 1)));
    assert!(world.occupied_indices(1).eq([voxel(grid, 2, 1), voxel(grid, 9, 1)]));
    assert!(
        world.remove_from_voxel(1, voxel(grid, 2, 1)).unwrap().is_some()
            && !world.is_occupied(grid)
    );
}

#[test]
fn a_ticket_follows_moves_and_never_resolves_to_a_later_occupant() {
    let (mut world, _) = cube(&[]);
    let first = world.register(Occupant::new(1, at(1.0, 1.0))).unwrap();
    let home = world.move_to(1, at(9.0, 9.0)).unwrap();
    assert!(world.occupant_by_ticket(home, first.ticket).is_some());
    assert!(world.occupant_by_ticket(first.voxel, first.ticket).is_none());
    let occupant = world.deregister(1).unwrap();
    world.register(occupant).unwrap();
    assert!(world.occupant_by_ticket(home, first.ticket).is_none());
}

#[test]
fn the_registry_rules_when_a_position_changes_behind_its_back() {
    struct Shared(Arc<Mutex<Vec3>>);

    impl VoxelOccupant for Shared {
        fn global_id(&self) -> GlobalId {
            1.into()
        }

        fn position(&self) -> Vec3 {
            *self.0.lock().unwrap()
        }

        fn set_position(&mut self, position: Vec3) {
            *self.0.lock().unwrap() = position.round();
        }
    }

    let ((mut world, grid), position) = (world_of(cube_config()), Arc::new(Mutex::new(Vec3::ONE)));
    world.register(Shared(position.clone())).unwrap();
    *position.lock().unwrap() = Vec3::splat(9.0);
    assert_eq!(world.scan_radius(Vec3::ONE, 0.0).count(), 1);
    world.update(1, |_| ()).unwrap();
    assert_eq!(world.scan_radius([9.0; 3], 0.0).count(), 1);
    // The index follows what `set_position` stored.
    assert_eq!(world.move_to(1, [3.8; 3]).unwrap().index(), VoxelIndex::new(4, 4, 4));
    *position.lock().unwrap() = Vec3::splat(-50.0);
    assert!(world.deregister(1).is_some() && !world.is_occupied(grid));
}

#[test]
fn standing_on_a_face_keeps_the_home_when_a_grid_appears_beyond() {
    let (mut world, grid) = cube(&[(1, 16.0, 1.0)]);
    let beyond = world.add_grid(GridConfiguration::new([16.0, 0.0, 0.0], [20.0; 3])).unwrap();
    assert!(world.update_all(|_| ()).is_empty() && world.is_occupied(grid));
    assert_eq!(world.move_to(1, at(16.0, 2.0)).unwrap().grid(), beyond);
}

#[test]
fn all_of_a_large_crowd_can_be_deregistered_from_one_voxel_or_many() {
    for spread in [0.0, 16.0] {
        let ((mut world, grid), mut rng) = (cube(&[]), fastrand::Rng::with_seed(4));
        let mut everyone: Vec<_> = (0..100_000).map(|_| rng.u64(..)).collect();
        for &id in &everyone {
            world.register(Occupant::new(id, at(rng.f32() * spread, rng.f32() * spread))).unwrap();
        }
        rng.shuffle(&mut everyone);
        assert!(
            everyone
                .iter()
                .all(|&id| world.deregister(id).is_some_and(|it| it.global_id().get() == id))
        );
        assert!(!world.is_occupied(grid));
    }
}

#[test]
fn worlds_cross_threads_and_rejections_are_errors_whatever_they_hold() {
    fn shares<T: Send + Sync + Clone>(_: &T) {}
    struct Opaque;
    let (mut world, _) = world_of(cube_config());
    let outside = || Occupant::new(1, [-1.0; 3]).with_data(Opaque);
    let error: Box<dyn std::error::Error + Send + Sync> =
        world.register(outside()).unwrap_err().into();
    assert!(error.to_string().contains("outside"));
    shares(&cube(&[]).0);
}
