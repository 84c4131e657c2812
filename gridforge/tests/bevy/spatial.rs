//! `SpatialPlugin`: ids, bodies, schedules, 2D and several worlds.

use gridforge::ObstacleMask;
use gridforge::plane::*;

use super::*;

fn spawn(app: &mut App, id: u64, x: f32) -> Entity {
    app.world_mut().spawn((Spatial::in_group(0), SpatialId(id), at(x))).id()
}

#[test]
fn an_id_leads_to_its_entity_as_long_as_that_has_it() {
    let mut app = app_with(SpatialPlugin::new(), lane());
    let (named, plain) =
        (spawn(&mut app, 0, 1.0), app.world_mut().spawn(Spatial::in_group(0)).id());
    app.update();
    assert_eq!(
        [0, plain.to_bits(), 5].map(|id| spatial(&app).entity(id)),
        [Some(named), Some(plain), None]
    );

    app.world_mut().entity_mut(named).insert(SpatialId(5));
    app.update();
    assert_eq!([0, 5].map(|id| spatial(&app).entity(id)), [None, Some(named)]);

    app.world_mut().despawn(named);
    assert_eq!((spatial(&app).entity(5), spatial(&app).occupants().len()), (None, 1));

    let grid = spatial(&app).grids().next().unwrap().id();
    app.world_mut().resource_mut::<SpatialWorld>().remove_grid(grid);
    assert_eq!(frame::<()>(&mut app).len(), 1);
    assert_eq!(spatial(&app).entity(plain.to_bits()), None);
}

#[rstest]
fn a_second_entity_with_an_id_waits_for_the_first_to_go(
    #[values(false, true)] is_same_frame: bool,
) {
    let mut app = app_with(SpatialPlugin::new(), lane());
    let first = spawn(&mut app, 7, 1.0);
    if !is_same_frame {
        app.update();
    }
    let [second, third] = [2.0, 3.0].map(|x| spawn(&mut app, 7, x));
    let reports = frame::<()>(&mut app);
    assert!(
        reports.len() == 2
            && reports.iter().all(|it| it.reason == OccupantError::DuplicateId { id: 7.into() })
    );
    assert_eq!(frame::<()>(&mut app), []);

    app.world_mut().despawn(third);
    assert_eq!(spatial(&app).entity(7), Some(first));
    app.world_mut().despawn(first);
    assert_eq!(frame::<()>(&mut app), []);
    assert_eq!(
        (spatial(&app).entity(7), spatial(&app).occupant(7).unwrap().position.x),
        (Some(second), 2.0)
    );
}

#[test]
fn a_body_follows_its_component_and_a_bad_one_is_reported_once() {
    const WALK: ObstacleMask = ObstacleMask::bit(0);
    let mut app = app_with(SpatialPlugin::new(), lane());
    let water = Aabb::new([4.0, 0.0, 0.0], [8.0, 0.0, 0.0]);
    app.world_mut().resource_mut::<SpatialWorld>().add_blocker_with(water, WALK).unwrap();
    let (entity, boat) = (spawn(&mut app, 1, 1.0), Body::ball(2.0).stopped_by(ObstacleMask::NONE));
    app.update();
    app.world_mut().entity_mut(entity).insert((SpatialBody::new(boat), at(5.0)));
    assert_eq!((frame::<()>(&mut app), spatial(&app).body(1)), (vec![], Some(boat)));

    app.world_mut().entity_mut(entity).insert((SpatialBody::new(Body::ball(f32::NAN)), at(99.0)));
    let reports = [(); 3].map(|()| frame::<()>(&mut app)).concat();
    assert!(matches!(
        reports[..],
        [PlacementRefused { reason: OccupantError::InvalidRadius { .. }, .. }]
    ));

    app.world_mut().entity_mut(entity).remove::<SpatialBody>().insert(at(1.0));
    assert_eq!((frame::<()>(&mut app), spatial(&app).body(1)), (vec![], Some(Body::POINT)));
}

#[test]
fn it_runs_in_the_chosen_schedule_alone() {
    let mut app = app_with(SpatialPlugin::new().in_schedule(FixedUpdate), lane());
    let entity = spawn(&mut app, 1, 1.0);
    app.update();
    app.world_mut().entity_mut(entity).insert(at(5.0));
    app.update();
    assert_eq!(spatial(&app).occupant(1).unwrap().position.x, 1.0);
    app.world_mut().run_schedule(FixedUpdate);
    assert_eq!(spatial(&app).occupant(1).unwrap().position.x, 5.0);
}

#[test]
fn in_2d_depth_counts_for_nothing_and_comes_back_in_a_refusal() {
    let mut app = app_with(
        SpatialPlugin::new().in_2d(),
        GridConfiguration::new(Vec3::ZERO, flat([9.0, 9.0])),
    );
    let sprite = app
        .world_mut()
        .spawn((Spatial::in_group(0), SpatialId(1), Transform::from_xyz(3.0, 4.0, 900.0)))
        .id();
    app.update();
    assert_eq!(spatial(&app).occupant(1).unwrap().position, Vec3::new(3.0, 0.0, 4.0));

    app.world_mut().entity_mut(sprite).insert(Transform::from_xyz(3.0, 40.0, -5.0));
    let refusal = frame::<()>(&mut app)[0];
    assert_eq!(
        (refusal.position, refusal.stays_at),
        (Vec3::new(3.0, 40.0, -5.0), Some(Vec3::new(3.0, 4.0, -5.0)))
    );
}

#[test]
fn worlds_have_their_own_entities_and_reports() {
    struct Sky;

    let mut app = app_with(SpatialPlugin::new().in_world::<Sky>(), lane());
    app.add_plugins(SpatialPlugin::new());
    let both = spawn(&mut app, 1, 1.0);
    spawn(&mut app, 2, 2.0);
    app.world_mut().entity_mut(both).insert(Spatial::in_group(3).in_world::<Sky>());
    // The first world has no grid.
    assert_eq!(frame::<()>(&mut app).len(), 2);
    assert_eq!(frame::<Sky>(&mut app), []);
    let sky = app.world().resource::<SpatialWorld<Sky>>();
    assert!(sky.occupants().map(|it| (sky.entity(it.id()), it.group)).eq([(Some(both), 3)]));

    #[cfg(feature = "bevy_reflect_0_20")]
    {
        let registry = app.world().resource::<AppTypeRegistry>().read();
        let reflected = |name| {
            registry.get_with_short_type_path(name).unwrap().data::<ReflectComponent>().unwrap()
        };
        let id = reflected("SpatialId").reflect(app.world().entity(both)).unwrap();
        assert_eq!(id.downcast_ref(), Some(&SpatialId(1)));
        assert!(reflected("Spatial").contains(app.world().entity(both)));
        assert!(!reflected("SpatialBody").contains(app.world().entity(both)));
        assert!(
            registry
                .get_type_data::<ReflectResource>(std::any::TypeId::of::<SpatialWorld<Sky>>())
                .is_some()
        );
    }
}

#[test]
fn a_still_frame_does_not_mark_the_resource_changed() {
    let mut app = app_with(SpatialPlugin::new(), lane());
    spawn(&mut app, 1, 1.0);
    app.update();
    let changed = |app: &App| app.world().resource_ref::<SpatialWorld>().last_changed();
    let before = changed(&app);
    app.update();
    assert_eq!(changed(&app), before);
}
