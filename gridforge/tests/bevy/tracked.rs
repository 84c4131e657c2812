//! `GridForgePlugin`, whose ids are the entities' bits.

use super::*;

struct Game {
    app: App,
    grid: GridId,
}

impl Game {
    fn new(grid: GridConfiguration) -> Self {
        let mut game = Self::without_propagation(grid);
        game.app.add_plugins(TransformPlugin);
        game
    }

    fn without_propagation(grid: GridConfiguration) -> Self {
        let mut app = App::new();
        app.add_plugins(GridForgePlugin::default());
        let grid = app.world_mut().resource_mut::<TrackedWorld>().add_grid(grid).unwrap();
        Self { app, grid }
    }

    fn world(&mut self) -> Mut<'_, TrackedWorld> {
        self.app.world_mut().resource_mut()
    }

    fn entity(&mut self, entity: Entity) -> EntityWorldMut<'_> {
        self.app.world_mut().entity_mut(entity)
    }

    fn spawn(&mut self, x: f32) -> Entity {
        self.app.world_mut().spawn((Tracked::default(), at(x))).id()
    }

    fn block(&mut self, x: f32) -> BlockerId {
        self.world().add_blocker(Aabb::new([x, 0.0, 0.0], [x, 0.0, 0.0])).unwrap()
    }

    /// Runs a frame and returns its reports.
    fn frame(&mut self) -> Vec<PlacementRefused> {
        self.app.update();
        self.app.world_mut().resource_mut::<Messages<PlacementRefused>>().drain().collect()
    }

    /// Runs a frame that must have one report, then two that must not repeat it.
    #[track_caller]
    fn refusal(&mut self) -> PlacementRefused {
        let reports = self.frame();
        assert_eq!(reports.len(), 1, "{reports:?}");
        assert_eq!([self.frame(), self.frame()].concat(), []);
        reports[0]
    }

    /// Runs a frame that must have no report, and returns what a scan then finds.
    #[track_caller]
    fn settle(&mut self) -> Vec<(Entity, f32)> {
        assert_eq!(self.frame(), []);
        self.found(0)
    }

    /// The entities of a group, with their X, from left to right.
    fn found(&self, group: GroupId) -> Vec<(Entity, f32)> {
        let world = self.app.world().resource::<TrackedWorld>();
        let hits = world.scan_radius(Vec3::ZERO, f32::INFINITY).groups([group]).into_iter();
        let mut found: Vec<_> = hits.map(|hit| (hit.entity(), hit.position().x)).collect();
        found.sort_by(|a, b| a.1.total_cmp(&b.1));
        found
    }
}

#[rstest]
fn entities_and_children_follow_their_transforms(
    #[values(Game::new, Game::without_propagation)] new_game: fn(GridConfiguration) -> Game,
) {
    let mut game = new_game(lane());
    let (parent, child) = (game.spawn(10.0), game.spawn(2.0));
    game.entity(child).insert(ChildOf(parent));
    assert_eq!(game.settle(), [(parent, 10.0), (child, 12.0)]);

    game.entity(parent).insert(at(20.0));
    assert_eq!(game.settle(), [(parent, 20.0), (child, 22.0)]);

    game.entity(child).remove::<ChildOf>();
    assert_eq!(game.settle(), [(child, 2.0), (parent, 20.0)]);
}

#[test]
fn the_first_update_sees_what_startup_spawned() {
    #[derive(Resource)]
    struct Seen(usize);

    let mut game = Game::new(lane());
    game.app.add_systems(Startup, |mut commands: Commands| {
        commands.spawn((Tracked::default(), at(5.0)));
    });
    game.app.add_systems(Update, |mut commands: Commands, world: Res<TrackedWorld>| {
        commands.insert_resource(Seen(world.scan_radius([5.0, 0.0, 0.0], 1.0).count()));
    });
    game.frame();
    assert_eq!(game.app.world().resource::<Seen>().0, 1);
}

#[test]
fn an_entity_spawned_after_propagation_is_not_put_at_the_origin() {
    let mut game = Game::new(lane());
    let spawn = |mut commands: Commands| {
        commands.spawn((Tracked::default(), at(5.0)));
    };
    game.app
        .add_systems(PostUpdate, spawn.after(TransformSystems::Propagate).before(GridForgeSystems));
    assert_eq!(game.settle()[0].1, 5.0);
}

#[test]
fn neighbours_and_sensors_lead_back_to_entities() {
    let mut game = Game::new(lane());
    let (me, other) = (game.spawn(1.0), game.spawn(3.0));
    game.frame();
    let world = game.world();
    let others = || world.scan_radius(Vec3::ZERO, 9.0).except(me.to_bits());

    let (mut sensor, mut nearest) = (Sensor::new(), Vec::new());
    sensor.update(others());
    others().k_nearest_into(1, &mut nearest);
    assert_eq!([sensor.entered()[0].entity(), nearest[0].entity()], [other, other]);
}

#[test]
fn the_group_changes_even_while_the_move_is_refused() {
    let mut game = Game::new(lane());
    let entity = game.spawn(1.0);
    game.frame();
    game.entity(entity).get_mut::<Tracked>().unwrap().group = 1;
    assert_eq!(game.settle(), []);
    assert_eq!(game.found(1), [(entity, 1.0)]);

    game.entity(entity).insert((Tracked::in_group(2), at(99.0)));
    game.refusal();
    assert_eq!(game.found(2), [(entity, 1.0)]);
}

#[rstest]
#[case::despawned(|entity: EntityWorldMut| entity.despawn())]
#[case::unmarked(|mut entity: EntityWorldMut| _ = entity.remove::<Tracked>())]
#[case::disabled(|mut entity: EntityWorldMut| _ = entity.insert(Disabled))]
fn one_that_leaves_frees_its_place_in_the_same_frame(#[case] leave: fn(EntityWorldMut)) {
    let mut game = Game::new(lane().with_voxel_capacity(1));
    let old = game.spawn(1.0);
    assert_eq!(game.settle(), [(old, 1.0)]);
    leave(game.entity(old));
    let new = game.spawn(1.0);
    assert_eq!(game.settle(), [(new, 1.0)]);
}

#[test]
fn the_last_change_to_the_marker_in_a_frame_wins() {
    let mut game = Game::new(lane());
    let (kept, lost) = (game.spawn(1.0), game.spawn(2.0));
    game.frame();
    game.entity(kept).remove::<Tracked>().insert(Tracked::in_group(1));
    game.entity(lost).remove::<Tracked>().insert(Tracked::default()).remove::<Tracked>();
    assert_eq!(game.settle(), []);
    assert_eq!(game.found(1), [(kept, 1.0)]);
}

#[test]
fn nothing_is_missed_while_the_set_is_paused() {
    #[derive(Resource)]
    struct Paused;

    let mut game = Game::new(lane());
    game.app.configure_sets(PostUpdate, GridForgeSystems.run_if(not(resource_exists::<Paused>)));
    let (moved, unmarked) = (game.spawn(1.0), game.spawn(2.0));
    game.frame();
    game.app.insert_resource(Paused);
    game.entity(moved).insert(at(7.0));
    game.entity(unmarked).remove::<Tracked>();
    for _ in 0..4 {
        assert_eq!(game.settle(), [(moved, 1.0), (unmarked, 2.0)]);
    }
    game.app.world_mut().remove_resource::<Paused>();
    assert_eq!(game.settle(), [(moved, 7.0)]);
}

#[test]
fn a_refused_move_is_reported_once_and_made_when_the_wall_goes() {
    let mut game = Game::new(lane());
    let (entity, wall) = (game.spawn(1.0), game.block(5.25));
    game.frame();
    game.entity(entity).insert(at(5.25));
    let refusal = game.refusal();
    assert_eq!((refusal.entity, refusal.position.x), (entity, 5.25));
    assert_eq!(refusal.stays_at, Some(Vec3::X));
    assert!(matches!(refusal.reason, OccupantError::Blocked { .. }));

    game.entity(entity).insert(at(5.25));
    assert_eq!(game.settle(), [(entity, 1.0)], "writing the same transform is no news");

    game.world().remove_blocker(wall);
    assert_eq!(game.settle(), [(entity, 5.25)]);
}

#[test]
fn each_new_attempt_is_reported() {
    let mut game = Game::new(lane());
    let entity = game.spawn(1.0);
    for (x, reports) in [(1.0, 0), (50.0, 1), (51.0, 1), (1.0, 0), (51.0, 1)] {
        game.entity(entity).insert(at(x));
        assert_eq!(game.frame().len(), reports, "at {x}");
    }
}

#[rstest]
fn a_refused_registration_is_reported_once(#[values(-9.0, f32::NAN, f32::INFINITY)] x: f32) {
    let mut game = Game::new(lane());
    let entity = game.spawn(x);
    let refusal = game.refusal();
    assert_eq!((refusal.entity, refusal.stays_at), (entity, None));
    assert!(matches!(refusal.reason, OccupantError::OutsideGrids { .. }));

    game.entity(entity).insert(at(1.0));
    assert_eq!(game.settle(), [(entity, 1.0)]);
}

#[test]
fn an_evicted_entity_returns_with_its_grid() {
    let mut game = Game::new(lane());
    let (entity, grid) = (game.spawn(1.0), game.grid);
    game.frame();
    game.world().remove_grid(grid).unwrap();
    assert_eq!(game.refusal().stays_at, None);

    game.world().add_grid(lane()).unwrap();
    assert_eq!(game.settle(), [(entity, 1.0)]);
}

#[test]
fn a_column_marches_through_full_voxels_in_one_frame() {
    let mut game = Game::new(lane().with_voxel_capacity(1));
    let column = [3.0, 1.0, 5.0, 2.0, 6.0, 4.0].map(|x| (game.spawn(x), x));
    let mut expected = game.settle();
    for (entity, x) in column {
        game.entity(entity).insert(at(x + 1.0));
    }
    expected.iter_mut().for_each(|(_, x)| *x += 1.0);
    assert_eq!(game.settle(), expected);
}

#[test]
fn a_full_voxel_is_entered_once_it_has_room() {
    let mut game = Game::new(lane().with_voxel_capacity(1));
    let (waiting, sitting) = (game.spawn(1.0), game.spawn(2.0));
    game.frame();
    game.entity(waiting).insert(at(2.0));
    assert!(matches!(game.refusal().reason, OccupantError::Full { .. }));

    game.entity(sitting).insert(at(3.0));
    assert_eq!(game.settle(), [(waiting, 2.0), (sitting, 3.0)]);
}

#[test]
fn two_cannot_swap_full_voxels() {
    let mut game = Game::new(lane().with_voxel_capacity(1));
    let (left, right) = (game.spawn(1.0), game.spawn(2.0));
    game.frame();
    game.entity(left).insert(at(2.0));
    game.entity(right).insert(at(1.0));
    assert_eq!(game.frame().len(), 2);
    assert_eq!(game.settle(), [(left, 1.0), (right, 2.0)]);
}

#[test]
fn direct_changes_to_occupants_are_undone() {
    let mut game = Game::new(lane());
    game.spawn(1.0);
    game.spawn(2.0);
    let before = game.settle();
    let mut world = game.world();
    world.move_to(before[0].0.to_bits(), [9.0, 0.0, 0.0]).unwrap();
    world.deregister(before[1].0.to_bits()).unwrap();
    // No entity has these bits.
    world.register(Occupant::new(0, Vec3::ZERO)).unwrap();
    assert_eq!(game.settle(), before);
}

#[test]
fn a_still_frame_does_not_mark_the_resource_changed() {
    let mut game = Game::new(lane());
    game.spawn(1.0);
    game.frame();
    let before = game.world().last_changed();
    game.frame();
    assert_eq!(game.world().last_changed(), before);
}

#[test]
fn a_despawned_entity_leaves_before_the_set_runs() {
    let mut game = Game::new(lane());
    let [parent, child, other] = [1.0, 2.0, 9.0].map(|x| game.spawn(x));
    game.entity(child).insert(ChildOf(parent));
    game.frame();
    game.entity(parent).despawn();
    assert_eq!(game.found(0), [(other, 9.0)]);
}

#[test]
fn it_takes_a_body_but_keeps_to_entity_bits() {
    let mut game = Game::new(lane());
    let entity = game.spawn(1.0);
    game.entity(entity).insert((SpatialBody::new(Body::ball(2.0)), SpatialId(7)));
    game.frame();
    assert_eq!(game.world().body(entity.to_bits()), Some(Body::ball(2.0)));
}

#[test]
fn a_global_transform_of_the_users_own_counts() {
    let mut game = Game::without_propagation(lane());
    let entity = game.spawn(1.0);
    game.frame();
    game.entity(entity).insert(GlobalTransform::from_xyz(8.0, 0.0, 0.0));
    assert_eq!(game.settle(), [(entity, 8.0)]);
}

#[test]
fn cloning_through_the_resource_rolls_back_the_world_inside() {
    let mut game = Game::new(lane());
    let saved: VoxelWorld = game.world().clone();
    game.block(3.0);
    game.world().clone_from(&saved);
    assert_eq!(game.world().checksum(), saved.checksum());
}

/// Resources and observers are entities, so one more would change the ids, and so the checksums, of a game.
#[test]
fn the_plugin_spawns_as_many_entities_as_its_first_release() {
    let next_index = |mut app: App| app.world_mut().spawn_empty().id().index_u32();
    let mut app = App::new();
    app.add_plugins(GridForgePlugin::default());
    assert_eq!(next_index(app) - next_index(App::new()), 3);
}

#[test]
fn generic_code_clones_the_resource() {
    fn copy<R: Clone>(resource: &R) -> R {
        resource.clone()
    }
    let mut game = Game::new(lane());
    game.spawn(1.0);
    game.frame();
    let copy: TrackedWorld = copy(game.app.world().resource::<TrackedWorld>());
    assert_eq!(copy.occupants().len(), 1);
}
