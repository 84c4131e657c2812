//! Where both plugins put a child, however Bevy's propagation fares.

use super::*;

/// A chain of a root at 10, a middle at 12, and a child at 13, which alone is in the two worlds.
fn family(propagates: bool) -> (App, [Entity; 3]) {
    let mut app = app_with(SpatialPlugin::new(), lane());
    app.add_plugins(GridForgePlugin::default());
    if propagates {
        app.add_plugins(TransformPlugin);
    }
    let world = app.world_mut();
    world.resource_mut::<TrackedWorld>().add_grid(lane()).unwrap();
    let root = world.spawn(at(10.0)).id();
    let middle = world.spawn((at(2.0), ChildOf(root))).id();
    let child =
        world.spawn((Tracked::default(), Spatial::in_group(0), at(1.0), ChildOf(middle))).id();
    (app, [root, middle, child])
}

#[track_caller]
fn assert_at(app: &mut App, entity: Entity, position: Vec3) {
    assert_eq!(frame::<()>(app), []);
    for world in [&**spatial(app), app.world().resource::<TrackedWorld>()] {
        assert_eq!(world.occupant(entity.to_bits()).map(|it| it.position), Some(position));
    }
}

type Change = fn(&mut World, [Entity; 3]);

#[rstest]
#[case::moved(|world: &mut World, [root, ..]: [Entity; 3]| _ = world.entity_mut(root).insert(at(20.0)), 23.0)]
#[case::disabled_root(|world: &mut World, [root, ..]: [Entity; 3]| _ = world.entity_mut(root).insert((Disabled, at(20.0))), 23.0)]
#[case::disabled_parent(|world: &mut World, [_, middle, _]: [Entity; 3]| _ = world.entity_mut(middle).insert((Disabled, at(5.0))), 16.0)]
#[case::bare_root(|world: &mut World, [root, ..]: [Entity; 3]| _ = world.entity_mut(root).remove::<Transform>(), 3.0)]
#[case::bare_parent(|world: &mut World, [_, middle, _]: [Entity; 3]| _ = world.entity_mut(middle).remove::<Transform>(), 11.0)]
#[case::adopted(|world: &mut World, [root, _, child]: [Entity; 3]| _ = world.entity_mut(child).insert(ChildOf(root)), 11.0)]
fn a_child_follows_a_change_above_it(
    #[case] change: Change,
    #[case] x: f32,
    #[values(false, true)] propagates: bool,
    #[values(false, true)] is_late: bool,
    #[values(0, 2)] frames_before: usize,
) {
    let (mut app, family) = family(propagates);
    (0..frames_before).for_each(|_| assert_at(&mut app, family[2], Vec3::X * 13.0));
    if is_late {
        let late = (move |world: &mut World| change(world, family)).run_if(run_once);
        app.add_systems(
            PostUpdate,
            late.after(TransformSystems::Propagate).before(GridForgeSystems),
        );
    } else {
        change(app.world_mut(), family);
    }
    (0..3).for_each(|_| assert_at(&mut app, family[2], Vec3::X * x));
}

#[test]
fn turns_and_scales_give_the_very_position_that_bevy_does() {
    let (mut app, family) = family(true);
    let volume = GridConfiguration::new([-99.0, 2.0, -99.0], [99.0; 3]);
    app.world_mut().resource_mut::<SpatialWorld>().add_grid(volume.clone()).unwrap();
    app.world_mut().resource_mut::<TrackedWorld>().add_grid(volume).unwrap();
    for (entity, turn) in family.into_iter().zip([0.3, 1.1, 2.3]) {
        let mut transform = Transform::from_xyz(turn, 7.1, 0.9).with_scale(Vec3::splat(1.3));
        transform.rotate_y(turn);
        app.world_mut().entity_mut(entity).insert(transform);
    }
    app.update();
    let propagated = app.world().get::<GlobalTransform>(family[2]).unwrap().translation();
    assert_at(&mut app, family[2], propagated);
}

#[test]
fn a_cycle_is_reported_and_a_long_chain_is_followed() {
    let (mut app, [root, middle, child]) = family(false);
    let mut top = root;
    for _ in 0..20_000 {
        let above = app.world_mut().spawn(Spatial::in_group(0)).id();
        app.world_mut().entity_mut(top).insert(ChildOf(above));
        top = above;
    }
    assert_at(&mut app, child, Vec3::X * 13.0);

    app.world_mut().entity_mut(root).insert(ChildOf(middle));
    let reports = frame::<()>(&mut app);
    assert!(reports.iter().map(|it| (it.entity, it.position.is_nan())).eq([(child, true)]));
}
