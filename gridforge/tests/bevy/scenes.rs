//! Resources and components through text and back, by the calls that Bevy's scenes make.

use bevy_reflect::prelude::*;
use bevy_reflect::serde::{ReflectDeserializer, ReflectSerializer};
use serde::de::DeserializeSeed;

use super::*;

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
struct Mud(u8);

impl VoxelPartition for Mud {}

struct Sky;

fn write(app: &App, value: &dyn PartialReflect) -> serde_json::Result<String> {
    serde_json::to_string(&ReflectSerializer::new(
        value,
        &app.world().resource::<AppTypeRegistry>().read(),
    ))
}

fn insert(app: &mut App, entity: Entity, text: &str) {
    let registry = app.world().resource::<AppTypeRegistry>().clone();
    let registry = registry.read();
    let value = ReflectDeserializer::new(&registry)
        .deserialize(&mut serde_json::Deserializer::from_str(text))
        .unwrap();
    let component = registry
        .get_type_data::<ReflectComponent>(value.get_represented_type_info().unwrap().type_id())
        .unwrap();
    let mode = bevy_ecs::relationship::RelationshipHookMode::Skip;
    component.apply_or_insert_mapped(
        &mut app.world_mut().entity_mut(entity),
        &*value,
        &registry,
        &mut (),
        mode,
    );
}

/// These are the paths of release 0.2, which users' files hold: never rewrite them.
const COMPONENTS: [&str; 5] = [
    r#"{"gridforge::bevy::spatial::components::Spatial":{"group":3}}"#,
    r#"{"gridforge::bevy::spatial::components::Spatial<bevy::scenes::Sky>":{"group":4}}"#,
    r#"{"gridforge::bevy::spatial::components::SpatialId":7}"#,
    r#"{"gridforge::bevy::spatial::components::SpatialBody":{"radius":0.5,"stopped_by":4294967295}}"#,
    r#"{"gridforge::bevy::tracked::Tracked":{"group":5}}"#,
];

#[test]
fn components_keep_their_paths_and_have_defaults() {
    let mut app = App::new();
    app.add_plugins((
        SpatialPlugin::new(),
        SpatialPlugin::new().in_world::<Sky>(),
        GridForgePlugin::default(),
    ));
    let entity = app.world_mut().spawn_empty().id();
    COMPONENTS.iter().for_each(|text| insert(&mut app, entity, text));
    let it =
        app.world()
            .entity(entity)
            .components::<(&Spatial, &Spatial<Sky>, &SpatialId, &SpatialBody, &Tracked)>();
    let values: [&dyn Reflect; 5] = [it.0, it.1, it.2, it.3, it.4];
    assert_eq!(values.map(|it| write(&app, it.as_partial_reflect()).unwrap()), COMPONENTS);

    let registry = app.world().resource::<AppTypeRegistry>().read();
    assert!(values.iter().all(|it| {
        registry.get_type_data::<ReflectDefault>(it.reflect_type_info().type_id()).is_some()
    }));
    assert_eq!(<SpatialWorld>::type_path(), "gridforge::bevy::spatial::world::SpatialWorld");
}

#[test]
fn a_world_returns_with_its_terrain_and_finds_the_new_entities() {
    let plugin = || SpatialPlugin::new().with_schema(SnapshotSchema::new().partition::<Mud>("mud"));
    let mut app = app_with(plugin(), lane());
    app.world_mut().spawn((Spatial::in_group(0), SpatialId(1), at(3.0)));
    app.world_mut().spawn((Spatial::in_group(0), at(9.0)));
    app.update();
    let home = spatial(&app).locate([3.0, 0.0, 0.0]).unwrap();
    app.world_mut().resource_mut::<SpatialWorld>().add_partition(home, Mud(2)).unwrap();
    let text = write(&app, spatial(&app)).unwrap();

    let mut other = App::new();
    other.add_plugins(plugin());
    let error = write(App::new().add_plugins(SpatialPlugin::new()), spatial(&app)).unwrap_err();
    assert!(error.to_string().contains("Mud` is not in the snapshot schema"), "{error}");
    let resource = other
        .world()
        .resource_entities()
        .get(other.world().component_id::<SpatialWorld>().unwrap())
        .unwrap();
    insert(&mut other, resource, &text);
    other.world_mut().spawn_empty();
    let plain = other.world_mut().spawn((Spatial::in_group(0), at(9.0))).id();
    let named = other.world_mut().spawn((Spatial::in_group(0), SpatialId(1), at(3.0))).id();
    assert_eq!(frame::<()>(&mut other), []);
    let world = spatial(&other);
    let near = |x| {
        Vec::from_iter(
            world.scan_radius([x, 0.0, 0.0], 1.0).into_iter().map(|hit| world.entity(hit.id())),
        )
    };
    assert_eq!([near(3.0), near(9.0)], [[Some(named)], [Some(plain)]]);
    assert_eq!((world.occupants().len(), world.partition(home)), (2, Some(&Mud(2))));
}
