//! A* from the `pathfinding` crate, over a map that is cut into touching grids.
//!
//! `search.rs` holds the search. `../support/level.rs` builds the world.

mod picture;
mod scenario;
mod search;

#[path = "../support/canvas.rs"]
mod canvas;
#[path = "../support/cli.rs"]
mod cli;
#[path = "../support/generate.rs"]
mod generate;
#[path = "../support/level.rs"]
mod level;
#[path = "../support/map.rs"]
mod map;
#[path = "../support/text.rs"]
mod text;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use clap::Parser;
use gridforge::VoxelWorld;
use gridforge::glam::IVec2;
use rayon::prelude::*;

use crate::map::Map;
use crate::scenario::Scenario;
use crate::search::find_route;

/// The side of each grid, in tiles.
const GRID_SIDE: i32 = 32;
/// Published lengths are rounded.
const TOLERANCE: f64 = 0.001;

/// Finds shortest routes across touching grids: 8 neighbours, and no cutting of corners.
#[derive(Parser)]
struct Args {
    /// A Moving AI .map file [default: a generated map, crossed from corner to corner]
    #[arg(requires = "scen")]
    map: Option<PathBuf>,
    /// The map's .scen file, whose published lengths are checked
    scen: Option<PathBuf>,
    /// Decides the generated map
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Write a picture of the route; with SCEN, of the longest
    #[arg(long, value_name = "FILE")]
    png: Option<PathBuf>,
}

fn main() -> ExitCode {
    cli::report(run(&Args::parse()))
}

fn run(args: &Args) -> Result<String> {
    let map = match &args.map {
        Some(path) => text::parse_file(path, Map::parse)?,
        None => generate::generate(args.seed),
    };
    let world = level::build(&map, GRID_SIDE)?;
    let mut lines = vec![format!("map: {} x {}", map.size.x, map.size.y)];
    lines.push(format!("grids: {}", world.grids().count()));

    let [start, goal] = match &args.scen {
        Some(path) => {
            let scenarios = text::parse_file(path, |text| scenario::parse(text, &map))?;
            check(&world, &scenarios, path)?;
            lines.push(format!("lengths matched: {0} of {0}", scenarios.len()));
            let longest = scenarios.iter().max_by(|a, b| a.length.total_cmp(&b.length));
            longest.context("there are no scenarios")?.ends
        }
        None => [IVec2::splat(4), map.size - 5],
    };
    let route = find_route(&world, [start, goal]).context("there is no route")?;
    lines.push(format!("route: {start} to {goal}, length {:.3}", route.length));
    if let Some(path) = &args.png {
        picture::save(path, &map, &route)
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(lines.join("\n"))
}

/// Fails unless every scenario's route has its published length.
fn check(world: &VoxelWorld, scenarios: &[Scenario], path: &Path) -> Result<()> {
    let progress = cli::progress("routes", scenarios.len());
    // A search only reads the world, so any number can run at once.
    let lengths: Vec<_> = scenarios
        .par_iter()
        .map(|scenario| find_route(world, scenario.ends).map(|route| route.length))
        .inspect(|_| progress.inc(1))
        .collect();
    let mut wrong = scenarios.iter().zip(lengths).filter(|(scenario, found)| {
        found.is_none_or(|length| (length - scenario.length).abs() > TOLERANCE)
    });
    let Some((first, found)) = wrong.next() else { return Ok(()) };
    bail!(
        "{}: {} of {} lengths differ; line {} gives {}, but {}",
        path.display(),
        wrong.count() + 1,
        scenarios.len(),
        first.line,
        first.length,
        found.map_or("there is no route".into(), |length| format!("the shortest is {length:.5}")),
    )
}
