//! A navigator's paths over a map that is cut into touching grids.
//!
//! `course.rs` builds the world and finds a route.

mod course;
mod picture;
mod scenario;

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

use anyhow::{Context, Result, bail};
use clap::Parser;
use gridforge::Navigator;
use gridforge::glam::IVec3;
use rayon::prelude::*;

use crate::course::Course;
use crate::scenario::Scenario;

/// The hardest routes of the published voxel maps take more than the default.
const MAX_VOXELS: u32 = 1 << 26;

/// Finds shortest routes across touching grids: 8 neighbours, or 26 among voxels, and no cutting of corners.
#[derive(Parser)]
struct Args {
    /// A Moving AI .map or .3dmap file [default: a generated map, crossed from corner to corner]
    #[arg(requires = "scen")]
    map: Option<PathBuf>,
    /// The map's .scen or .3dscen file, whose published lengths are checked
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
    let mut course = match &args.map {
        Some(path) => text::parse_file(path, Course::parse)?,
        None => Course::flat(generate::generate(args.seed))?,
    };
    let read = |path| text::parse_file(path, |text| scenario::parse(text, course.is_deep));
    let scenarios = args.scen.as_deref().map(read).transpose()?.unwrap_or_default();
    let mut lines = vec![format!("map: {}", size_of(&course))];
    if let Some(size) =
        scenarios.first().and_then(|it| it.map_size).filter(|&it| it != course.plan.size)
    {
        course = course.scaled(size)?;
        lines.push(format!("scaled to: {}", size_of(&course)));
    }
    lines.push(format!("grids: {}", course.world.grids().count()));

    let ends = match &args.scen {
        Some(path) => match check(&course, &scenarios, &mut lines)
            .with_context(|| path.display().to_string())?
        {
            Some(longest) => longest.ends,
            None if args.png.is_some() => bail!("no scenario has a route to draw"),
            None => return Ok(lines.join("\n")),
        },
        None => [IVec3::new(4, 0, 4), (course.size - 5).with_y(0)],
    };
    let route = course.route(&mut navigator(), ends)?.context("there is no route")?;
    let [start, goal] = ends.map(|end| course.name(end));
    lines.push(format!("route: {start} to {goal}, length {:.3}", route.length()));
    if let Some(path) = &args.png {
        let points: Vec<_> = route
            .voxels()
            .iter()
            .filter_map(|&it| Some(course.world.voxel(it)?.center()))
            .collect();
        picture::save(path, &course.plan, &points)?;
    }
    Ok(lines.join("\n"))
}

fn navigator() -> Navigator {
    Navigator::new().with_max_voxels(MAX_VOXELS)
}

fn size_of(course: &Course) -> String {
    let IVec3 { x, y, z } = course.size;
    if course.is_deep { format!("{x} x {y} x {z}") } else { format!("{x} x {z}") }
}

/// Fails unless all scenarios with open ends have their published length. Returns the longest that has a route.
fn check<'a>(
    course: &Course,
    scenarios: &'a [Scenario],
    summary: &mut Vec<String>,
) -> Result<Option<&'a Scenario>> {
    let at = |scenario: &Scenario| format!("line {}", scenario.line);
    // A blocked end has no route here, whatever the file's makers could walk on.
    let mut open = Vec::new();
    let mut unchecked = 0;
    for scenario in scenarios {
        let [from, to] = scenario.ends.map(|end| course.voxel(end).with_context(|| at(scenario)));
        if [from?, to?].into_iter().any(|end| course.is_blocked(end)) {
            unchecked += usize::from(scenario.length != 0.0);
        } else {
            open.push(scenario);
        }
    }
    let progress = cli::progress("routes", open.len());
    // A search only reads the world, so each thread can run one with a navigator of its own.
    let search = |navigator: &mut Navigator, &scenario: &&'a Scenario| {
        progress.inc(1);
        let route = course.route(navigator, scenario.ends).with_context(|| at(scenario))?;
        Ok((scenario, route.map(|route| f64::from(route.length()))))
    };
    let results: Vec<_> = open.par_iter().map_init(navigator, search).collect::<Result<_>>()?;
    let mut wrong = results.iter().filter(|(scenario, found)| !scenario.agrees_with(*found));
    if let Some((first, found)) = wrong.next() {
        bail!(
            "{} of {} lengths differ; line {} gives {}, but {}",
            wrong.count() + 1,
            scenarios.len(),
            first.line,
            first.length,
            found.map_or("there is no route".into(), |length| format!(
                "the shortest is {length:.5}"
            )),
        );
    }
    let routed: Vec<_> =
        results.iter().filter_map(|&(scenario, found)| found.and(Some(scenario))).collect();
    summary.push(format!(
        "lengths matched: {} of {}",
        scenarios.len() - unchecked,
        scenarios.len()
    ));
    if routed.len() < scenarios.len() {
        summary.push(format!("no route: {}", scenarios.len() - routed.len()));
    }
    Ok(routed.into_iter().max_by(|a, b| a.length.total_cmp(&b.length)))
}
