//! The Bevy plugins' work in a frame, against building a tree of the entities anew.

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_transform::prelude::*;
use gridforge::bevy::spatial::{Spatial, SpatialId, SpatialPlugin, SpatialWorld};
use gridforge::bevy::{GridForgePlugin, Tracked, TrackedWorld};
use gridforge::prelude::*;
use gridforge_benches::Scene;

use super::CROWD;
use crate::contenders::{KdTree, Peer};
use crate::race::{Answer, Entrant, Report, race};

#[derive(Component)]
struct Velocity(Vec3);

#[derive(Resource, Default)]
struct Tree {
    entities: Vec<Entity>,
    points: Vec<Vec3>,
    tree: Option<KdTree<2>>,
}

fn rebuild(mut tree: ResMut<Tree>, units: Query<(Entity, &Transform)>) {
    let Tree { entities, points, tree } = &mut *tree;
    entities.clear();
    points.clear();
    for (entity, transform) in &units {
        entities.push(entity);
        points.push(transform.translation);
    }
    *tree = Some(KdTree::new(points));
}

/// Times `PostUpdate`, which holds the index's system alone. Then `count` checks a few scans.
fn entrant<'a, M: Bundle>(
    scene: &'a Scene,
    is_moving: bool,
    set_up: impl FnOnce(&mut App),
    marker: impl Fn(u64) -> M,
    count: fn(&World, Vec3) -> usize,
) -> Entrant<'a> {
    let mut app = App::new();
    set_up(&mut app);
    for (id, (&position, &velocity)) in (0..).zip(scene.positions.iter().zip(&scene.velocities)) {
        app.world_mut().spawn((
            marker(id),
            Transform::from_translation(position),
            Velocity(velocity),
        ));
    }
    Box::new(move |_, clock| {
        let world = app.world_mut();
        if is_moving {
            for (mut transform, velocity) in
                world.query::<(&mut Transform, &Velocity)>().iter_mut(world)
            {
                transform.translation =
                    scene.bounds.closest_point(transform.translation + velocity.0);
            }
        }
        clock.time(|| world.run_schedule(PostUpdate));
        Answer::of(scene.positions[..100].iter().map(|&center| count(world, center) as u64))
    })
}

pub fn bevy(report: &mut Report) -> anyhow::Result<()> {
    report.table(&[
        "ns per entity",
        "GridForgePlugin",
        "SpatialPlugin",
        "kiddo",
        "kiddo / first",
        "kiddo / second",
    ]);
    let scene = Scene::plane(CROWD);
    for (name, is_moving) in [("bevy: all moving", true), ("bevy: all still", false)] {
        if !report.wants(name) {
            continue;
        }
        let tracked = |app: &mut App| {
            **app
                .add_plugins(GridForgePlugin::default())
                .world_mut()
                .resource_mut::<TrackedWorld>() = scene.empty_world();
        };
        let spatial = |app: &mut App| {
            **app.add_plugins(SpatialPlugin::new()).world_mut().resource_mut::<SpatialWorld>() =
                scene.empty_world();
        };
        let tree = |app: &mut App| _ = app.init_resource::<Tree>().add_systems(PostUpdate, rebuild);
        let ours = vec![
            entrant(
                &scene,
                is_moving,
                tracked,
                |_| Tracked::default(),
                |world, center| world.resource::<TrackedWorld>().scan_radius(center, 8.0).count(),
            ),
            entrant(
                &scene,
                is_moving,
                spatial,
                |id| (Spatial::in_group(0), SpatialId(id)),
                |world, center| world.resource::<SpatialWorld>().scan_radius(center, 8.0).count(),
            ),
        ];
        let peers = vec![entrant(
            &scene,
            is_moving,
            tree,
            |_| (),
            |world, center| {
                let mut count = 0;
                world
                    .resource::<Tree>()
                    .tree
                    .iter()
                    .for_each(|tree| tree.scan(center, 8.0, |_| count += 1));
                count
            },
        )];
        let times = race(report, name, 31, CROWD, ours, peers)?;
        report.row(name, &times, &[times[2] / times[0], times[2] / times[1]]);
    }
    Ok(())
}
