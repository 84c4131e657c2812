//! Wolves hunt sheep in a Bevy app with no window.
//!
//! `cargo run --release --features bevy_0_20 --example bevy_headless`

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_transform::prelude::*;
use clap::Parser;
use fastrand::Rng;
use gridforge::bevy::*;
use gridforge::prelude::*;
use indicatif::ProgressIterator;

const SHEEP: GroupId = 0;
const WOLVES: GroupId = 1;
const FIELD_SIZE: f32 = 128.0;
const SIGHT: f32 = 12.0;
const BITE: f32 = 0.6;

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

#[derive(Component)]
struct Wolf;

#[derive(Resource, Default)]
struct Bumps(usize);

fn main() {
    let options = Options::parse();
    let (frames, flock) = (options.frames, options.sheep);
    let mut app = App::new();
    app.add_plugins((TransformPlugin, GridForgePlugin::default()))
        .insert_resource(options)
        .init_resource::<Bumps>()
        .add_systems(Startup, set_up)
        .add_systems(Update, (step_back, flee, hunt).chain());
    for _ in (0..frames).progress() {
        app.update();
    }

    let world = app.world().resource::<TrackedWorld>();
    let left = world.scan_radius(Vec3::ZERO, f32::INFINITY).groups([SHEEP]).count();
    let bumps = app.world().resource::<Bumps>().0;
    println!("{frames} frames: {left} of {flock} sheep left, {bumps} steps into a wall refused");
}

/// A field with a wall along part of its middle, and the animals on either side of that.
fn set_up(
    mut commands: Commands,
    mut world: ResMut<TrackedWorld>,
    options: Res<Options>,
) -> Result {
    world.add_grid(GridConfiguration::new(Vec3::ZERO, [FIELD_SIZE, 0.0, FIELD_SIZE]))?;
    world.add_blocker(Aabb::new([64.0, 0.0, 32.0], [64.5, 0.0, 96.0]))?;

    let mut rng = Rng::with_seed(options.seed);
    let mut somewhere = || {
        let x = rng.f32() * 60.0 + if rng.bool() { 68.0 } else { 0.0 };
        Transform::from_xyz(x, 0.0, rng.f32() * FIELD_SIZE)
    };
    for _ in 0..options.sheep {
        commands.spawn((Tracked::in_group(SHEEP), somewhere()));
    }
    for _ in 0..options.wolves {
        commands.spawn((Wolf, Tracked::in_group(WOLVES), somewhere()));
    }
    Ok(())
}

/// The plugin never writes a transform, so walls stop only those that the game puts back.
fn step_back(
    mut refusals: MessageReader<PlacementRefused>,
    mut transforms: Query<&mut Transform>,
    mut bumps: ResMut<Bumps>,
) {
    for refusal in refusals.read() {
        if let Some(position) = refusal.stays_at
            && let Ok(mut transform) = transforms.get_mut(refusal.entity)
        {
            transform.translation = position;
            bumps.0 += 1;
        }
    }
}

fn flee(
    world: Res<TrackedWorld>,
    mut sheep: Query<&mut Transform, (With<Tracked>, Without<Wolf>)>,
) {
    for mut transform in &mut sheep {
        let wolves = world.scan_radius(transform.translation, SIGHT / 2.0).groups([WOLVES]);
        if let Some(wolf) = wolves.nearest() {
            transform.translation -= wolf.offset().normalize_or_zero() * 0.2;
        }
    }
}

fn hunt(
    mut commands: Commands,
    world: Res<TrackedWorld>,
    mut wolves: Query<&mut Transform, With<Wolf>>,
) {
    for mut transform in &mut wolves {
        let eye = transform.translation;
        let sheep = world.scan_radius(eye, SIGHT).groups([SHEEP]).visible_from(eye);
        let Some(prey) = sheep.nearest() else { continue };
        if prey.distance_squared() <= BITE * BITE {
            // Two wolves may catch the same sheep in one frame.
            commands.entity(prey.entity()).try_despawn();
        } else {
            transform.translation += prey.offset().normalize() * 0.4;
        }
    }
}
