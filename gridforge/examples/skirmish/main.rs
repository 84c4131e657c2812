//! Two armies march across a map, keep apart, and shoot at the nearest enemy they can see.
//!
//! `battle.rs` holds the tick. `../support/level.rs` builds the world.

mod battle;
mod deploy;
mod film;
mod flow;

#[path = "../support/canvas.rs"]
mod canvas;
#[path = "../support/cli.rs"]
mod cli;
#[path = "../support/generate.rs"]
mod generate;
#[path = "../support/images.rs"]
mod images;
#[path = "../support/level.rs"]
mod level;
#[path = "../support/map.rs"]
mod map;
#[path = "../support/text.rs"]
mod text;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::Result;
use clap::{Parser, value_parser};

use crate::battle::Battle;
use crate::deploy::Deployment;
use crate::film::Film;
use crate::map::Map;

/// Two armies fight on a map. The same arguments always give the same battle.
#[derive(Parser)]
struct Args {
    /// A Moving AI .map file [default: a generated map]
    map: Option<PathBuf>,
    /// Units in each army; fewer if the map is small
    #[arg(long, default_value_t = 2000, value_parser = value_parser!(u32).range(1..=100_000))]
    units: u32,
    /// Stop after this many ticks if both armies still stand
    #[arg(long, default_value_t = 5000, value_parser = value_parser!(u32).range(1..=100_000))]
    ticks: u32,
    /// Decides the generated map and the luck of the battle
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Write an animation of the battle
    #[arg(long, value_name = "FILE")]
    gif: Option<PathBuf>,
}

fn main() -> ExitCode {
    cli::report(run(&Args::parse()))
}

fn run(args: &Args) -> Result<String> {
    let map = match &args.map {
        Some(path) => text::parse_file(path, Map::parse)?,
        None => generate::generate(args.seed),
    };
    let deployment = Deployment::plan(&map, args.units as usize)?;
    let mut battle = Battle::new(&map, &deployment, args.seed)?;
    let [army, _] = battle.strength();
    let mut film = args.gif.as_deref().map(|path| Film::create(path, &map, army)).transpose()?;

    let progress = cli::progress("fallen", army);
    let mut elapsed = Duration::ZERO;
    while battle.ticks < args.ticks && !battle.strength().contains(&0) {
        let start = Instant::now();
        battle.tick()?;
        elapsed += start.elapsed();
        if let Some(film) = &mut film {
            film.record(&battle)?;
        }
        let [red, blue] = battle.strength();
        progress.set_position((army - red.min(blue)) as u64);
    }
    if let Some(film) = film {
        film.finish(&battle)?;
    }

    let [red, blue] = battle.strength();
    let result = match (red, blue) {
        (0, 0) => "both armies fell",
        (_, 0) => "red wins",
        (0, _) => "blue wins",
        _ => "undecided",
    };
    let lines = [
        format!("map: {} x {}", map.size.x, map.size.y),
        format!("field: {deployment}"),
        format!("armies: {army} red, {army} blue"),
        format!("result: {result} after {} ticks", battle.ticks),
        format!("survivors: {red} red, {blue} blue"),
        format!("checksum: {:016x}", battle.world.checksum()),
        format!("time per tick: {:.3} ms", (elapsed / battle.ticks).as_secs_f64() * 1e3),
    ];
    Ok(lines.join("\n"))
}
