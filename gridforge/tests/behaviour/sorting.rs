//! `sort_by_place` changes the order of the occupants, and nothing else.

use gridforge::gridforge_scan::internal::ManagerTesting;
use gridforge::prelude::*;
use gridforge::{Body, ObstacleMask};
use rstest::rstest;

use crate::support::*;

/// Some have ids that are hashed, masks, large bodies or extra registrations.
fn crowd(count: u64) -> VoxelWorld<Occupant<u64>> {
    let (mut world, grid) = world_of(GridConfiguration::new([0.0; 3], [200.0, 0.0, 200.0]));
    let mut rng = fastrand::Rng::with_seed(count);
    for nth in 0..count {
        let id = if nth % 3 == 0 { nth << 40 } else { nth };
        let body = match nth % 50 {
            1 if nth < count / 2 => Body::POINT.stopped_by(ObstacleMask::bit(2)),
            2 => Body::ball(30.0),
            _ => Body::ball(0.5),
        };
        let occupant = Occupant::new(id, at(1.0 + rng.f32() * 199.0, rng.f32() * 200.0));
        world.register_with(occupant.with_data(nth), body).unwrap();
        if nth % 40 == 0 {
            world.add_to_voxel(id, voxel(grid, 0, 7)).unwrap();
        }
    }
    world
}

#[rstest]
fn only_the_order_changes_and_side_arrays_follow(#[values(0, 1, 2, 4000)] count: u64) {
    let mut world = crowd(count);
    let before = world.clone();
    let events = world.subscribe_occupants();
    let mut side: Vec<_> = world.occupants().map(|it| it.data.to_string()).collect();

    let reordering = world.sort_by_place();
    reordering.apply(&mut side).unwrap();

    world.layers().occupants.assert_well_formed();
    assert_eq!((world.checksum(), events.drain().len()), (before.checksum(), 0));
    assert!(world.occupants().map(|it| it.data.to_string()).eq(side));
    let facts = |world: &VoxelWorld<Occupant<u64>>, id| {
        let tickets = world.occupied_indices(id).map(|it| (it, world.occupancy_ticket(id, it)));
        (world.occupant(id).copied(), world.body(id), Vec::from_iter(tickets))
    };
    for (old, occupant) in before.occupants().enumerate() {
        assert_eq!(facts(&world, occupant.id()), facts(&before, occupant.id()));
        let hit = world.scan_radius(occupant.position, 0.0).nearest().unwrap();
        assert_eq!((Some(hit.index()), hit.occupant()), (reordering.new_index(old), occupant));
    }
    assert_eq!(reordering.new_index(count as usize), None);
}

#[test]
fn those_who_follow_one_another_are_then_neighbours() {
    let mean_step = |world: &VoxelWorld<Occupant<u64>>| {
        let steps = world.occupants().zip(world.occupants().skip(1));
        steps.map(|(a, b)| a.position.distance(b.position)).sum::<f32>() / 4000.0
    };
    let mut world = crowd(4000);
    assert!(mean_step(&world) > 90.0);
    world.sort_by_place();
    assert!(mean_step(&world) < 8.0, "{}", mean_step(&world));
}

#[test]
fn a_list_of_another_length_is_refused_and_left_alone() {
    let reordering = crowd(100).sort_by_place();
    for items in [0, 99, 101] {
        let mut list: Vec<_> = (0..items).collect();
        let error = OccupantError::WrongLength { items, occupants: 100 };
        assert_eq!(reordering.apply(&mut list), Err(error));
        assert!(list.is_sorted());
    }
}

#[test]
fn moving_everyone_keeps_the_order() {
    let mut world = crowd(4000);
    world.update_all(|it| it.position = at(it.position.z.max(1.0), it.position.x));
    assert!(world.occupants().map(|it| it.data).eq(0..4000));
}
