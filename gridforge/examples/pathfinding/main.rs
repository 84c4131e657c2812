//! A navigator's paths over a map that is cut into touching grids.
//!
//! `../support/level.rs` builds the world.

mod picture;
mod scenario;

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
use gridforge::glam::IVec2;
use gridforge::{Navigator, VoxelWorld};
use rayon::prelude::*;

use crate::level::{SWIM, WALK, center};
use crate::map::{Map, Terrain};
use crate::scenario::Scenario;

/// The side of each grid, in tiles.
const GRID_SIDE: i32 = 32;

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
            let routed = check(&world, &scenarios, path)?;
            // A blocked end has no route here, whatever the file's makers could walk on.
            let checked = scenarios.iter().filter(|it| !it.has_blocked_end || it.length == 0.0);
            lines.push(format!("lengths matched: {} of {}", checked.count(), scenarios.len()));
            if routed.len() < scenarios.len() {
                lines.push(format!("no route: {}", scenarios.len() - routed.len()));
            }
            match routed.into_iter().max_by(|a, b| a.length.total_cmp(&b.length)) {
                Some(longest) => longest.ends,
                None if args.png.is_some() => bail!("no scenario has a route to draw"),
                None => return Ok(lines.join("\n")),
            }
        }
        None => [IVec2::splat(4), map.size - 5],
    };
    let route =
        find_route(&mut Navigator::new(), &world, [start, goal]).context("there is no route")?;
    lines.push(format!("route: {start} to {goal}, length {:.3}", route.length()));
    if let Some(path) = &args.png {
        let points: Vec<_> =
            route.voxels().iter().filter_map(|&it| Some(world.voxel(it)?.center())).collect();
        picture::save(path, &map, &points)
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(lines.join("\n"))
}

/// The shortest route between two tiles. It never mentions a grid: steps cross the seams.
fn find_route(
    navigator: &mut Navigator,
    world: &VoxelWorld,
    ends: [IVec2; 2],
) -> Option<gridforge::Path> {
    let (from, to) = (world.locate(center(ends[0]))?, world.locate(center(ends[1]))?);
    // The map format allows no step between land and water.
    let mask = if world.partition(from) == Some(&Terrain::Water) { SWIM } else { WALK };
    navigator.path(world.trace().stopped_by(mask), from, to).ok()
}

/// The scenarios that have a route. Fails unless all with open ends have their published length.
fn check<'a>(
    world: &VoxelWorld,
    scenarios: &'a [Scenario],
    path: &Path,
) -> Result<Vec<&'a Scenario>> {
    let progress = cli::progress("routes", scenarios.len());
    // A search only reads the world, so each thread can run one with a navigator of its own.
    let results: Vec<_> = scenarios
        .par_iter()
        .inspect(|_| progress.inc(1))
        .filter(|scenario| !scenario.has_blocked_end)
        .map_init(Navigator::new, |navigator, scenario| {
            (
                scenario,
                find_route(navigator, world, scenario.ends).map(|route| route.length().into()),
            )
        })
        .collect();
    let mut wrong = results.iter().filter(|(scenario, found)| !scenario.agrees_with(*found));
    let Some((first, found)) = wrong.next() else {
        return Ok(results
            .iter()
            .filter_map(|&(scenario, found)| found.and(Some(scenario)))
            .collect());
    };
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
