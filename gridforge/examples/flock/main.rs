//! Boids on a torus. A whole tick is one call, which reads each bird's nearest and then moves it.

mod film;

#[path = "../support/cli.rs"]
mod cli;
#[path = "../support/images.rs"]
mod images;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use clap::{Parser, value_parser};
use gridforge::prelude::*;
use gridforge::{NearbyHits, Wrap};

use crate::film::Film;

/// Each bird carries its velocity, in world units a tick.
type Bird = Occupant<Vec3>;

const SPEED: f32 = 0.5;
const SIGHT: f32 = 6.0;
/// Square units for each bird.
const ROOM: f32 = 12.0;
/// Each bird reads its neighbours' data, which in a large flock is quicker if that is nearby in memory too.
const SORTING_TICKS: u32 = 60;

/// Birds flock in a world whose edges meet. The same arguments always give the same flight.
#[derive(Parser)]
struct Args {
    /// How many birds; the world grows with them
    #[arg(long, default_value_t = 3000, value_parser = value_parser!(u32).range(1..=1_000_000))]
    birds: u32,
    /// How many ticks to fly
    #[arg(long, default_value_t = 600, value_parser = value_parser!(u32).range(1..=100_000))]
    ticks: u32,
    /// Decides where the birds start
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Write an animation of the flight
    #[arg(long, value_name = "FILE")]
    gif: Option<PathBuf>,
}

fn main() -> ExitCode {
    cli::report(run(&Args::parse()))
}

fn run(args: &Args) -> Result<String> {
    let side = (args.birds as f32 * ROOM).sqrt().ceil();
    let mut world = VoxelWorld::new();
    let mut rng = fastrand::Rng::with_seed(args.seed);
    world.set_wrap(Wrap::new().x(0.0, side).z(0.0, side))?;
    world.add_grid(GridConfiguration::new([0.0; 3], [side, 0.0, side]))?;
    let mut random = || Vec3::new(rng.f32() - 0.5, 0.0, rng.f32() - 0.5);
    for id in 0..args.birds.into() {
        world.register(Occupant::new(id, random() * side).with_data(cruising(random())))?;
    }

    let mut film = args.gif.as_deref().map(|path| Film::create(path, side)).transpose()?;
    let progress = cli::progress("ticks", args.ticks as usize);
    let mut elapsed = Duration::ZERO;
    let before = agreement(&world);
    for tick in 0..args.ticks {
        let start = Instant::now();
        if tick % SORTING_TICKS == 0 {
            world.sort_by_place();
        }
        let refused = world.neighborhoods_mut(SIGHT).k_nearest(7).par_update(
            |_, me, others| steer(me.occupant().data, others),
            |bird, velocity| (bird.position, bird.data) = (bird.position + velocity, velocity),
        );
        elapsed += start.elapsed();
        ensure!(refused.is_empty(), "a bird left the world, which has no edge: {refused:?}");
        film.iter_mut().try_for_each(|film| film.record(tick, &world))?;
        progress.inc(1);
    }
    film.map(Film::finish).transpose()?;

    let checksum =
        world.checksum_builder().occupants(|bird| bird.data.to_array().map(f32::to_bits));
    let lines = [
        format!("world: {side} x {side}"),
        format!("birds: {}", world.occupants().len()),
        format!("agreement: {before} percent, then {} percent", agreement(&world)),
        format!("checksum: {:016x}", checksum.finish()),
        format!("time per tick: {:.3} ms", (elapsed / args.ticks).as_secs_f64() * 1e3),
    ];
    Ok(lines.join("\n"))
}

/// A bird's next velocity: toward the others, along with them, and away from those too close. Offsets
/// are the short way round, so none of this knows of the edges.
fn steer(velocity: Vec3, others: NearbyHits<Bird>) -> Vec3 {
    let share = 1.0 / others.len().max(1) as f32;
    let pull = |other: Hit<Bird>| {
        let offset = other.offset();
        let heading = other.occupant().data;
        (offset * 0.012 + heading * 0.12) * share
            - offset * 0.014 / (other.distance_squared() + 0.05)
    };
    cruising(velocity + others.map(pull).sum::<Vec3>())
}

fn cruising(direction: Vec3) -> Vec3 {
    direction.normalize_or(Vec3::X) * SPEED
}

/// How nearly neighbours fly the same way, from -100 to 100.
fn agreement(world: &VoxelWorld<Bird>) -> i32 {
    let mut sum = 0.0;
    let mut pairs = 0u64;
    world.pairs(SIGHT).for_each(|a, b| {
        sum += f64::from(a.occupant().data.dot(b.occupant().data) / (SPEED * SPEED));
        pairs += 1;
    });
    (100.0 * sum / pairs.max(1) as f64) as i32
}
