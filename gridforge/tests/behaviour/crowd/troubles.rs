//! What must not break a crowd.

use super::*;

fn deepest_overlap(world: &World) -> f32 {
    let mut deepest = 0f32;
    judge::overlaps(world, |depth| deepest = deepest.max(depth));
    deepest
}

/// Whether a small unit is against a wall at x = 10. A slide stops a few floats short.
fn is_at_wall(position: Vec3) -> bool {
    (9.5999..=9.6).contains(&position.x)
}

#[rstest]
fn a_thousand_on_one_point_spread_out(#[values(false, true)] has_goal: bool) {
    let mut scene = open_scene(80);
    let task = if has_goal { scene.follow(1, [40.5; 2]) } else { Task::Idle };
    (0..1000).for_each(|_| scene.add([40.5; 2], RADII[0], task));
    let mut crowd = Crowd::new();
    run(&mut scene, &mut crowd, 1500);
    let before = positions(&scene.world);
    run(&mut scene, &mut crowd, 1);
    assert!(deepest_overlap(&scene.world) <= 0.1 && positions(&scene.world) == before);
    assert!(before.iter().all(|it| it.distance(at(40.5, 40.5)) < 20.0));
    assert!((0..1000).all(|id| crowd.has_arrived(id) == has_goal));
}

#[test]
fn a_blind_alley_fills_up_and_the_rest_stop_outside() {
    for seed in seeds(2) {
        let mut scene = scenes::alley(seed);
        let verdict = judge::play(&mut scene, |_, _, _| {});
        assert!(
            verdict.arrived_after.is_some_and(|it| verdict.still_after <= it),
            "seed {seed}: {verdict:?}"
        );
        assert!(verdict.overlap_at_rest <= 0.1 && !verdict.was_in_wall, "seed {seed}: {verdict:?}");
    }
}

#[rstest]
#[case::walks_out(0.5, true)]
#[case::leaps_out(2.5, true)]
#[case::stays(9.5, false)]
fn a_unit_that_a_wall_is_built_on_leaves_it_if_that_is_near(
    #[case] half: f32,
    #[case] leaves: bool,
) {
    let mut scene = open_scene(30);
    scene.add([15.4, 15.5], RADII[0], Task::Idle);
    scene.add([15.5, 14.5], RADII[0], Task::Hold);
    let mut crowd = Crowd::new();
    run(&mut scene, &mut crowd, 5);
    scene.world.add_blocker(Aabb::new([15.5 - half, 0.0, 0.0], [15.5 + half, 1.0, 30.0])).unwrap();
    run(&mut scene, &mut crowd, 40);
    let expected = if leaves { at(15.0 - half, 15.5) } else { at(15.4, 15.5) };
    assert!(position(&scene.world, 0).distance(expected) < 0.11, "{}", position(&scene.world, 0));
    assert_eq!((position(&scene.world, 1), crowd.velocity(0)), (at(15.5, 14.5), Some(Vec3::ZERO)));
}

#[test]
fn a_stale_field_leaves_a_unit_stuck_at_the_new_wall_until_it_is_rebuilt() {
    let mut scene = open_scene(20);
    let task = scene.follow(1, [18.5, 5.5]);
    scene.add([2.5, 5.5], RADII[0], task);
    scene.world.add_blocker(Aabb::new([10.0, 0.0, 0.0], [11.0, 1.0, 15.0])).unwrap();
    let mut crowd = Crowd::new();
    run(&mut scene, &mut crowd, 400);
    assert_eq!(crowd.status(0), Some(Status::Stuck));
    assert!(is_at_wall(position(&scene.world, 0)));
    scene.fields.clear();
    scene.follow(1, [18.5, 5.5]);
    run(&mut scene, &mut crowd, 30);
    assert_eq!(crowd.status(0), Some(Status::UnderWay));
    run(&mut scene, &mut crowd, 300);
    assert!(crowd.has_arrived(0));
}

#[rstest]
#[case::at_its_face(10.5, [Status::Arrived, Status::Arrived])]
#[case::deep_in_it(13.5, [Status::NoRoute, Status::Stuck])]
fn a_goal_in_a_wall_is_reached_only_at_its_face(#[case] x: f32, #[case] expected: [Status; 2]) {
    let mut scene = Scene::new(8, [20, 20], |at| at.x >= 10);
    let task = scene.follow(1, [x, 4.5]);
    scene.add([2.5, 4.5], RADII[0], task);
    scene.add([2.5, 15.5], RADII[0], Task::Toward { goal: at(x, 15.5), speed: SPEED });
    let mut crowd = Crowd::new();
    run(&mut scene, &mut crowd, 500);
    assert_eq!([0, 1].map(|id| crowd.status(id).unwrap()), expected);
    let end = position(&scene.world, 0);
    assert!(if expected[0] == Status::NoRoute { end.x == 2.5 } else { is_at_wall(end) });
}

#[test]
fn a_door_that_is_too_narrow_leaves_a_unit_without_a_route_or_stuck() {
    let mut scene = Scene::new(8, [30, 20], |at| at.x == 15 && at.y != 4 && at.y != 15);
    for (width, z) in [(2, 4.5), (1, 15.5)] {
        let task = scene.follow(width, [25.5, z]);
        scene.add([5.5, z], RADII[1], task);
    }
    let mut crowd = Crowd::new();
    run(&mut scene, &mut crowd, 800);
    assert_eq!([0, 1].map(|id| crowd.status(id).unwrap()), [Status::NoRoute, Status::Stuck]);
    assert!(position(&scene.world, 0) == at(5.5, 4.5) && position(&scene.world, 1).x < 15.0);
}

#[test]
fn a_full_voxel_holds_a_unit_up_until_it_has_room() {
    let (mut world, _) =
        world_of(GridConfiguration::new([0.0; 3], [9.0, 0.0, 1.0]).with_voxel_capacity(1));
    world
        .register(
            Occupant::new(0, at(0.5, 0.5))
                .with_data(Task::Toward { goal: at(8.5, 0.5), speed: SPEED }),
        )
        .unwrap();
    world.register(Occupant::new(1, at(4.5, 0.5)).with_data(Task::Hold)).unwrap();
    let mut scene = open_scene(1);
    scene.world = world;
    let mut crowd = Crowd::new();
    run(&mut scene, &mut crowd, 200);
    assert!(position(&scene.world, 0).x < 4.0 && crowd.status(0) == Some(Status::Stuck));
    scene.world.deregister(1);
    run(&mut scene, &mut crowd, 100);
    assert!(crowd.has_arrived(0) && crowd.status(1).is_none());
}

#[test]
fn units_without_a_radius_pass_through_each_other_and_round_bodies() {
    let mut scene = open_scene(20);
    let task = scene.follow(1, [17.5, 10.5]);
    (0..30).for_each(|nth| scene.add([2.5, 9.0 + nth as f32 / 10.0], 0.0, task));
    scene.add([10.0, 10.5], 2.0, Task::Hold);
    let mut crowd = Crowd::new();
    for _ in 0..400 {
        run(&mut scene, &mut crowd, 1);
        assert!(deepest_overlap(&scene.world) < 0.1);
    }
    assert!(
        (0..30).all(|id| crowd.has_arrived(id)
            && position(&scene.world, id).distance(at(17.5, 10.5)) < 0.01)
    );
}

#[test]
fn an_intent_that_is_not_finite_is_logged_and_an_extreme_one_is_harmless() {
    let mut scene = open_scene(20);
    scene.follow(1, [15.5; 2]);
    let Scene { mut world, fields, .. } = scene;
    (0..6).for_each(|id| {
        drop(world.register_with(
            Occupant::new(id, at(5.0 + id as f32, 5.0)).with_data(Task::Idle),
            Body::ball(0.4),
        ));
    });
    let before = positions(&world);
    for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        let intents = [
            Intent::follow(&fields[0], bad),
            Intent::toward([bad; 3], 0.1),
            Intent::toward([1.0; 3], bad),
            Intent::steer([bad; 3]),
            Intent::toward([1.0; 3], -0.1),
        ];
        for intent in intents {
            let mut crowd = Crowd::new();
            assert!(logged(|| crowd.step(&mut world, |_| intent)).contains("not finite"));
            assert!(positions(&world) == before && crowd.status(0) == Some(Status::NoRoute));
        }
    }
    let mut crowd = Crowd::new();
    for extreme in [0.0, 1e-40, 1e-20, 1e9, 1e19, f32::MAX] {
        let intents = [
            Intent::follow(&fields[0], extreme),
            Intent::toward([extreme; 3], 0.1),
            Intent::toward([-extreme; 3], extreme),
            Intent::steer([extreme; 3]),
            Intent::IDLE,
        ];
        for round in 0..20 {
            crowd.step(&mut world, |unit| intents[(unit.id().get() as usize + round / 4) % 5]);
            assert!((0..6).all(|id| world.locate(position(&world, id)).is_some()
                && crowd.velocity(id).unwrap().is_finite()));
        }
    }
    for _ in 0..600 {
        crowd.step(&mut world, |_| Intent::follow(&fields[0], 0.1));
    }
    assert!((0..6).all(|id| crowd.has_arrived(id)));
}
