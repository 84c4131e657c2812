//! A crowd that writes transforms.

use gridforge::bevy::crowds::*;
use gridforge::crowd::Intent;

use super::*;

#[rstest]
fn entities_end_where_the_crowd_puts_them_and_then_rest(#[values(false, true)] is_2d: bool) {
    let goal = Vec3::new(20.0, 0.0, 12.0);
    let plugin = if is_2d { SpatialPlugin::new().in_2d() } else { SpatialPlugin::new() };
    let mut app = app_with(plugin, GridConfiguration::new([0.0, -1.0, 0.0], [32.0, 1.0, 32.0]));
    let march = move |mut crowd: CrowdStep| crowd.step(|_, _| Intent::toward(goal, 0.2));
    app.add_plugins(TransformPlugin).init_resource::<SpatialCrowd>();
    app.add_systems(PostUpdate, march.after(GridForgeSystems));

    // The first is turned and scaled, and has every third as a child.
    let up = if is_2d { Vec3::Z } else { Vec3::Y };
    let turn = gridforge::glam::Quat::from_axis_angle(up, 0.7);
    let start = if is_2d { Vec3::new(9.0, 9.0, 77.0) } else { Vec3::new(9.0, 0.0, 9.0) };
    let unit = |id| (Spatial::in_group(0), SpatialId(id), SpatialBody::new(Body::ball(0.4)));
    let first = app
        .world_mut()
        .spawn((
            unit(0),
            Transform::from_translation(start).with_rotation(turn).with_scale(Vec3::splat(2.0)),
        ))
        .id();
    for id in 1..12 {
        let aside = Vec3::X * id as f32;
        match id % 3 {
            0 => app.world_mut().spawn((
                unit(id),
                ChildOf(first),
                Transform::from_translation(aside / 4.0),
            )),
            _ => app.world_mut().spawn((unit(id), Transform::from_translation(start + aside))),
        };
    }
    (0..300).for_each(|_| assert_eq!(frame::<()>(&mut app), []));

    let before = spatial(&app).checksum();
    app.update();
    assert_eq!(spatial(&app).checksum(), before);
    for unit in spatial(&app).occupants() {
        let shown = app
            .world()
            .get::<GlobalTransform>(spatial(&app).entity(unit.id()).unwrap())
            .unwrap()
            .translation();
        let expected =
            if is_2d { Vec3::new(unit.position.x, unit.position.z, 77.0) } else { unit.position };
        assert!(app.world().resource::<SpatialCrowd>().has_arrived(unit.id()));
        assert!(
            unit.position.distance(goal) < 4.0 && shown.distance(expected) < 1e-3,
            "{shown} {expected}"
        );
    }
}

#[rstest]
fn a_child_of_a_disabled_parent_is_not_thrown(#[values(false, true)] is_own_component: bool) {
    #[derive(Component)]
    struct Asleep;

    let mut app = app_with(SpatialPlugin::new(), lane());
    app.world_mut().register_disabling_component::<Asleep>();
    let march = |mut crowd: CrowdStep| crowd.step(|_, _| Intent::steer(Vec3::X));
    app.init_resource::<SpatialCrowd>().add_systems(PostUpdate, march.after(GridForgeSystems));
    let mut parent = app.world_mut().spawn(at(10.0));
    let parent =
        if is_own_component { parent.insert(Asleep) } else { parent.insert(Disabled) }.id();
    let child = app.world_mut().spawn((Spatial::in_group(0), ChildOf(parent), at(1.0))).id();
    (0..3).for_each(|_| app.update());
    assert_eq!(
        app.world().get::<Transform>(child).unwrap().translation.x,
        if is_own_component { 1.0 } else { 4.0 }
    );
}
