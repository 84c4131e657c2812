//! The plugins look only at what has changed, and must miss nothing.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::*;

#[derive(Component)]
struct Asleep;

#[derive(Component)]
#[component(storage = "SparseSet")]
struct Hidden;

/// What the index should hold, worked out from the entities alone.
fn expected(world: &World, entities: &[Entity]) -> BTreeMap<Entity, (f32, GroupId, f32)> {
    let place = |entity| {
        let chain =
            std::iter::successors(Some(entity), |&it| Some(world.get::<ChildOf>(it)?.parent()));
        chain.map(|it| world.get::<Transform>(it).unwrap().translation.x).sum()
    };
    let state = |&entity: &Entity| {
        let it = world.entity(entity);
        let is_disabled =
            it.contains::<Disabled>() || it.contains::<Asleep>() || it.contains::<Hidden>();
        let group = it.get::<Spatial>().filter(|_| !is_disabled)?.group;
        Some((
            entity,
            (place(entity), group, it.get::<SpatialBody>().map_or(0.0, |it| it.get().radius())),
        ))
    };
    entities.iter().filter_map(state).collect()
}

#[rstest]
fn the_index_matches_the_entities_after_any_change(#[values(false, true)] disables_late: bool) {
    for seed in 0..std::env::var("GRIDFORGE_SEEDS").map_or(3, |seeds| seeds.parse().unwrap()) {
        let mut rng = Rng::with_seed(seed);
        let mut app = app_with(SpatialPlugin::new(), lane());
        app.add_plugins(GridForgePlugin::default());
        app.world_mut().resource_mut::<TrackedWorld>().add_grid(lane()).unwrap();
        if disables_late {
            app.update();
        }
        app.world_mut().register_disabling_component::<Asleep>();
        app.world_mut().register_disabling_component::<Hidden>();
        let both = |group| (Spatial::in_group(group), Tracked::in_group(group));
        let entities: Vec<_> = (0..150).map(|_| app.world_mut().spawn(both(0)).id()).collect();
        for step in 0..600 {
            let parent = entities[rng.usize(..5)];
            let among = if rng.bool() { 10 } else { 150 };
            let nth = rng.usize(..among);
            let mut entity = app.world_mut().entity_mut(entities[nth]);
            match rng.u8(..24) {
                0 => _ = entity.insert(Disabled),
                1 => _ = entity.insert(Asleep),
                2 => _ = entity.insert(Hidden),
                3..6 => _ = entity.remove::<(Disabled, Asleep, Hidden)>(),
                6 => _ = entity.remove::<(Spatial, Tracked)>(),
                7..9 => _ = entity.insert(both(rng.u8(..3))),
                9..11 => _ = entity.insert(SpatialBody::new(Body::ball(rng.f32()))),
                11 => _ = entity.remove::<(SpatialBody, SpatialId, ChildOf)>(),
                12..14 => _ = entity.insert(SpatialId(step)),
                14 if nth >= 5 => _ = entity.insert(ChildOf(parent)),
                15..17 => {}
                _ => entity.get_mut::<Transform>().unwrap().translation.x = rng.u8(..16).into(),
            }
            app.update();
            let state = |world: &VoxelWorld, it: &Occupant| {
                (it.position.x, it.group, world.body(it.id()).unwrap().radius())
            };
            let spatial = spatial(&app);
            let tracked = app.world().resource::<TrackedWorld>();
            let expected = expected(app.world(), &entities);
            let found = BTreeMap::from_iter(
                spatial
                    .occupants()
                    .map(|it| (spatial.entity(it.id()).unwrap(), state(spatial, it))),
            );
            assert_eq!(found, expected, "seed {seed}, step {step}");
            let found = BTreeMap::from_iter(
                tracked.occupants().map(|it| (it.id().entity(), state(tracked, it))),
            );
            assert_eq!(found, expected, "seed {seed}, step {step}");
        }
    }
}
