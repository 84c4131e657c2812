//! Mobs of two sizes chase a player who digs and builds, on a landscape in chunks.
//!
//! `chase.rs` has the game, and `creature.rs` is all that it takes to follow a field on foot.

mod chase;
mod creature;
mod landscape;
mod picture;

#[path = "../support/cli.rs"]
mod cli;
#[path = "../support/images.rs"]
mod images;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::Result;
use clap::Parser;

use crate::chase::Chase;
use crate::images::Gif;

const TICKS_PER_FRAME: u32 = 4;

/// Zombies (1 x 2) and spiders (2 x 1) chase a player who digs pits and builds walls.
#[derive(Parser)]
struct Args {
    /// How many mobs there are
    #[arg(long, default_value_t = 40, value_parser = clap::value_parser!(u32).range(1..=10_000))]
    mobs: u32,
    /// How long the chase lasts
    #[arg(long, default_value_t = 800, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    ticks: u32,
    /// Decides the landscape, and where everyone goes
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Write an animation of the chase
    #[arg(long, value_name = "FILE")]
    gif: Option<PathBuf>,
    /// Write a picture of its end
    #[arg(long, value_name = "FILE")]
    png: Option<PathBuf>,
}

fn main() -> ExitCode {
    cli::report(run(&Args::parse()))
}

fn run(args: &Args) -> Result<String> {
    let mut chase = Chase::new(args.seed, args.mobs)?;
    let palette = picture::palette();
    let mut gif =
        args.gif.as_deref().map(|path| Gif::create(path, picture::SIZE, &palette)).transpose()?;
    let progress = cli::progress("ticks", args.ticks as usize);
    let mut spent = Duration::ZERO;
    for tick in 0..args.ticks {
        let start = Instant::now();
        chase.tick(tick)?;
        spent += start.elapsed();
        if let Some(gif) = gif.as_mut().filter(|_| tick.is_multiple_of(TICKS_PER_FRAME)) {
            gif.add(picture::draw(&chase), 6)?;
        }
        progress.inc(1);
    }
    gif.map(Gif::finish).transpose()?;
    if let Some(path) = &args.png {
        images::save_png(path, picture::SIZE, &palette, &picture::draw(&chase))?;
    }
    let hunters = |kind| chase.mobs.iter().filter(move |mob| mob.kind == kind);
    let [zombies, spiders] = [creature::Kind::Zombie, creature::Kind::Spider].map(|kind| {
        format!(
            "{} of {} reached the player",
            hunters(kind).filter(|it| it.has_caught).count(),
            hunters(kind).count()
        )
    });
    Ok([
        format!("chunks: {}", chase.world.grids().count()),
        format!("blocks: {} dug and {} built", chase.dug, chase.built),
        format!("zombies: {zombies}"),
        format!("spiders: {spiders}"),
        format!("checksum: {:016x}", chase.world.checksum()),
        format!("time per tick: {:.1?}", spent / args.ticks),
    ]
    .join("\n"))
}
