//! What a crowd tells of its units, and how it is kept.

use super::*;

#[test]
fn a_unit_sets_off_again_only_when_its_goal_changes() {
    let mut scene = open_scene(40);
    [(30, 1), (5, 2), (2, 3)]
        .into_iter()
        .for_each(|(count, width)| scene.army(count, width, [[2.0; 2], [38.0; 2]], [20.5; 2]));
    let mut crowd = Crowd::new();
    assert_eq!((crowd.status(0), crowd.velocity(0), crowd.has_arrived(0)), (None, None, false));
    run(&mut scene, &mut crowd, 500);
    let before = positions(&scene.world);
    for (goal, has_arrived) in [([20.5; 2], true), ([5.5, 20.5], false)] {
        scene.fields.clear();
        (1..=3).for_each(|width| _ = scene.follow(width, goal));
        run(&mut scene, &mut crowd, 3);
        assert!((0..37).all(|id| crowd.has_arrived(id) == has_arrived));
        assert_eq!(positions(&scene.world) == before, has_arrived);
    }
}

#[test]
fn a_steered_unit_goes_as_told_through_the_idle_and_not_through_those_who_hold() {
    let mut scene = open_scene(30);
    scene.add([2.0, 10.0], RADII[0], Task::Idle);
    scene.add([8.0, 10.1], RADII[0], Task::Idle);
    scene.add([20.0, 10.0], 3.0, Task::Hold);
    let mut crowd = Crowd::new();
    let mut step = |world: &mut World| {
        crowd.step(world, |unit| {
            if unit.id().get() == 0 {
                Intent::steer([0.25, 9.0, 0.0])
            } else {
                unit.data.intent(&[])
            }
        });
        assert!(
            crowd.velocity(1).unwrap().length() <= 0.25 * 1.5
                && position(world, 0).distance(at(20.0, 10.0)) > 3.0
        );
        (crowd.velocity(0).unwrap(), crowd.status(0).unwrap())
    };
    assert_eq!(step(&mut scene.world), (Vec3::X * 0.25, Status::UnderWay));
    (0..39).for_each(|_| _ = step(&mut scene.world));
    assert!(
        position(&scene.world, 0).distance(at(12.0, 10.0)) < 0.6
            && position(&scene.world, 1).z > 10.4
    );
    (0..40).for_each(|_| _ = step(&mut scene.world));
}

#[test]
fn each_body_is_stopped_by_its_own_mask_and_keeps_its_height() {
    let (mut world, grid) = world_of(GridConfiguration::new([0.0; 3], [20.0, 0.0, 20.0]));
    let [land, sea] = [0, 1].map(gridforge::ObstacleMask::bit);
    world.set_obstacles(grid, ROCK, land, |index| index.x == 10).unwrap();
    for (id, mask, y) in [(0, land, 0.0), (1, sea, 0.9)] {
        let unit = Occupant::new(id, [5.0, y, 5.0 + id as f32 * 0.1]).with_data(Task::Idle);
        world.register_with(unit, Body::ball(0.4).stopped_by(mask)).unwrap();
    }
    let mut crowd = Crowd::new();
    (0..20).for_each(|_| crowd.step(&mut world, |_| Intent::IDLE));
    assert!((position(&world, 0).z - position(&world, 1).z).abs() > 0.72);
    (0..200).for_each(|_| {
        crowd.step(&mut world, |unit| {
            Intent::toward([15.0, 7.0, 5.0 + unit.id().get() as f32], SPEED)
        });
    });
    assert_eq!(
        [0, 1].map(|id| position(&world, id)).map(|it| [(it.x * 10.0).round(), it.y]),
        [[96.0, 0.0], [150.0, 0.9]]
    );
}

#[test]
fn it_follows_its_units_through_departures_and_reordering() {
    let mut scene = scenes::rush(1);
    let mut crowd = Crowd::new();
    for round in 0..500 {
        if round % 40 == 20 {
            let velocities: Vec<_> = (0..200).map(|id| crowd.velocity(id)).collect();
            scene.world.sort_by_place();
            scene.world.deregister(round / 40);
            assert!((0..200).map(|id| crowd.velocity(id)).eq(velocities));
        }
        let before: Vec<_> = scene.world.occupants().map(|it| (it.id(), it.position)).collect();
        run(&mut scene, &mut crowd, 1);
        assert!(before.into_iter().all(|(id, was)| crowd.velocity(id) == Some(position(&scene.world, id.get()) - was)));
    }
    assert!((0..200).all(|id| crowd.status(id) == (id >= 12).then_some(Status::Arrived)));
}

#[test]
fn a_unit_arrives_while_a_player_keeps_moving() {
    let mut scene = open_scene(30);
    scene.add([2.0, 2.0], RADII[0], Task::Toward { goal: at(5.0, 2.0), speed: SPEED });
    scene.add([2.0, 20.0], RADII[0], Task::Idle);
    let mut crowd = Crowd::new();
    for _ in 0..60 {
        crowd.step(&mut scene.world, |unit| {
            if unit.data == Task::Idle {
                Intent::steer(Vec3::X * SPEED)
            } else {
                unit.data.intent(&[])
            }
        });
    }
    assert_eq!([0, 1].map(|id| crowd.status(id).unwrap()), [Status::Arrived, Status::UnderWay]);
}

#[test]
fn units_that_walls_have_squeezed_part_when_those_go_as_a_clone_does() {
    for steps in 1..30 {
        let mut scene = Scene::new(8, [9, 9], |at| at.y != 4 || at.x < 4);
        let door = scene.world.add_blocker(Aabb::new([5.0, 0.0, 4.0], [6.0, 1.0, 5.0])).unwrap();
        [4.4, 4.6].into_iter().for_each(|x| scene.add([x, 4.5], RADII[0], Task::Idle));
        let mut crowd = Crowd::new();
        run(&mut scene, &mut crowd, steps);
        scene.world.remove_blocker(door);
        let expected = future(&mut scene.world.clone(), &mut crowd.clone(), &[]);
        assert_eq!(future(&mut scene.world, &mut crowd, &[]), expected, "{steps}");
        assert!(position(&scene.world, 1).x > 5.1, "{steps}");
    }
}

/// Steps on, and returns all that can be seen of the outcome.
fn future(
    world: &mut World,
    crowd: &mut Crowd,
    fields: &[gridforge::DistanceField],
) -> (u64, Vec<Option<Status>>) {
    (0..60).for_each(|_| crowd.step(world, |unit| unit.data.intent(fields)));
    (world.checksum(), world.occupants().map(|it| crowd.status(it.id())).collect())
}

#[test]
fn a_clone_a_rollback_and_a_save_all_go_on_bit_for_bit() {
    let Scene { mut world, fields, .. } = scenes::medley(2);
    let mut crowd = Crowd::new();
    let (mut used_world, mut used_crowd) = (world.clone(), crowd.clone());
    // Until well after all have come to rest.
    for _ in 0..30 {
        let mut clone = (world.clone(), crowd.clone());
        used_world.clone_from(&world);
        used_crowd.clone_from(&crowd);
        #[cfg(feature = "serde")]
        let mut loaded: (World, Crowd) = {
            let mut bytes = Vec::new();
            world.save(&SnapshotSchema::new(), &mut bytes).unwrap();
            let crowd = serde_json::from_str(&serde_json::to_string(&crowd).unwrap());
            (World::load(&SnapshotSchema::new(), &bytes[..]).unwrap(), crowd.unwrap())
        };
        let expected = future(&mut world, &mut crowd, &fields);
        assert_eq!(future(&mut clone.0, &mut clone.1, &fields), expected);
        assert_eq!(future(&mut used_world, &mut used_crowd, &fields), expected);
        #[cfg(feature = "serde")]
        assert_eq!(future(&mut loaded.0, &mut loaded.1, &fields), expected);
    }
    assert!(world.occupants().all(|it| crowd.has_arrived(it.id())));
}

#[cfg(feature = "rayon")]
#[rstest]
fn a_step_on_threads_has_the_same_outcome(#[values(1, 2, 8)] threads: usize) {
    let mut scene = scenes::corridor(4);
    let task = scene.follow(1, [125.5, 20.5]);
    (0..700).for_each(|_| scene.add([20.0, 20.0], RADII[0], task));
    let Scene { mut world, fields, .. } = scene;
    let mut twin = world.clone();
    let [mut one, mut many] = [Crowd::new(), Crowd::new()];
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
        for _ in 0..200 {
            one.step(&mut world, |unit| unit.data.intent(&fields));
            many.par_step(&mut twin, |unit| unit.data.intent(&fields));
            assert_eq!(world.checksum(), twin.checksum());
        }
    });
    assert!(world.occupants().all(|it| one.status(it.id()) == many.status(it.id())));
}
