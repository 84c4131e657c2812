//! Wolves hunt sheep in a Bevy app with no window.
//!
//! `cargo run --release --features bevy_0_20 --example bevy_headless`

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_transform::prelude::*;
use clap::Parser;
use fastrand::Rng;
use gridforge::bevy::GridForgeSystems;
use gridforge::bevy::crowds::*;
use gridforge::bevy::spatial::*;
use gridforge::game::*;
use indicatif::ProgressIterator;

const SHEEP: GroupId = 0;
const WOLVES: GroupId = 1;
const FIELD_SIZE: f32 = 128.0;
const PEN: Vec3 = Vec3::new(100.0, 0.0, 64.0);
const SIGHT: f32 = 12.0;
const RADIUS: f32 = 0.4;
const BITE: f32 = 1.0;

/// Wolves hunt sheep in a Bevy app with no window.
#[derive(Parser, Resource)]
struct Options {
    /// How many sheep to start with.
    #[arg(long, default_value_t = 2000)]
    sheep: u32,
    /// How many wolves hunt them.
    #[arg(long, default_value_t = 20)]
    wolves: u32,
    /// How many frames to run.
    #[arg(long, default_value_t = 300)]
    frames: u32,
    /// Seeds the starting positions.
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

/// Where a wolf has seen a sheep.
#[derive(Component, Default)]
struct Prey(Option<Vec3>);

#[derive(Resource, Default)]
struct WayToPen(DistanceField);

fn main() {
    let options = Options::parse();
    let frames = options.frames;
    let flock = options.sheep;
    let mut app = App::new();
    app.add_plugins(SpatialPlugin::new())
        .insert_resource(options)
        .init_resource::<SpatialCrowd>()
        .init_resource::<WayToPen>()
        .add_systems(Startup, (set_up, find_way).chain())
        .add_systems(PostUpdate, (hunt, run).chain().after(GridForgeSystems));
    for _ in (0..frames).progress() {
        app.update();
    }

    let world = app.world().resource::<SpatialWorld>();
    let crowd = app.world().resource::<SpatialCrowd>();
    let left = world.occupants().filter(|it| it.group == SHEEP).count();
    let penned =
        world.occupants().filter(|it| it.group == SHEEP && crowd.has_arrived(it.id())).count();
    println!("{frames} frames: {left} of {flock} sheep left, {penned} of them at the pen");
}

/// A field with a wall along part of its middle, and the animals on either side of that.
fn set_up(
    mut commands: Commands,
    mut world: ResMut<SpatialWorld>,
    options: Res<Options>,
) -> Result {
    world.add_grid(GridConfiguration::new(Vec3::ZERO, [FIELD_SIZE, 0.0, FIELD_SIZE]))?;
    world.add_blocker(Aabb::new([64.0, 0.0, 32.0], [64.5, 0.0, 96.0]))?;

    let mut rng = Rng::with_seed(options.seed);
    let mut count = 0;
    let mut animal = |group| {
        count += 1;
        let x = rng.f32() * 60.0 + if rng.bool() { 68.0 } else { 0.0 };
        let place = Transform::from_xyz(x, 0.0, rng.f32() * FIELD_SIZE);
        (Spatial::in_group(group), SpatialId(count), SpatialBody::new(Body::ball(RADIUS)), place)
    };
    for _ in 0..options.sheep {
        commands.spawn(animal(SHEEP));
    }
    for _ in 0..options.wolves {
        commands.spawn((animal(WOLVES), Prey::default()));
    }
    Ok(())
}

/// In a `Local`, a navigator keeps what it has read of the map from one run to the next.
fn find_way(world: Res<SpatialWorld>, mut navigator: Local<Navigator>, mut way: ResMut<WayToPen>) {
    navigator.field_into(world.trace(), world.locate(PEN), f32::INFINITY, &mut way.0);
}

fn hunt(
    mut commands: Commands,
    world: Res<SpatialWorld>,
    mut wolves: Query<(&Transform, &mut Prey)>,
) {
    for (transform, mut prey) in &mut wolves {
        let eye = transform.translation;
        let nearest = world.scan_radius(eye, SIGHT).groups([SHEEP]).visible_from(eye).nearest();
        prey.0 = nearest.map(|hit| hit.position());
        if let Some(caught) = nearest.filter(|hit| hit.distance_squared() <= BITE * BITE)
            && let Some(sheep) = world.entity(caught.id())
        {
            // Two wolves may catch the same sheep in one frame.
            commands.entity(sheep).try_despawn();
        }
    }
}

/// The crowd keeps them out of the wall and of each other, and writes their transforms.
fn run(mut crowd: CrowdStep, way: Res<WayToPen>, wolves: Query<&Prey>) {
    crowd.step(|entity, _| match wolves.get(entity) {
        Ok(Prey(Some(sheep))) => Intent::toward(*sheep, 0.4),
        Ok(Prey(None)) => Intent::IDLE,
        Err(_) => Intent::follow(&way.0, 0.2),
    });
}
