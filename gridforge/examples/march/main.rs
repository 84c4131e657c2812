//! Two armies of three sizes march through each other to swap places. A `Crowd` does all the moving.

#[allow(dead_code, reason = "it reads no file and draws only discs")]
#[path = "../support/canvas.rs"]
mod canvas;
#[allow(dead_code, reason = "it is too quick for a progress bar")]
#[path = "../support/cli.rs"]
mod cli;
#[path = "../support/images.rs"]
mod images;
#[allow(dead_code, reason = "it reads no file and draws only discs")]
#[path = "../support/level.rs"]
mod level;
#[allow(dead_code, reason = "it reads no file and draws only discs")]
#[path = "../support/map.rs"]
mod map;
#[allow(dead_code, reason = "it reads no file and draws only discs")]
#[path = "../support/text.rs"]
mod text;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::Parser;
use gridforge::crowd::{Crowd, Intent};
use gridforge::glam::IVec2;
use gridforge::prelude::*;
use gridforge::{Body, Navigator};

use crate::canvas::{Canvas, Ink, palette};
use crate::images::Gif;
use crate::level::{WALK, center};
use crate::map::{Map, Terrain, rectangle};

const SIZE: IVec2 = IVec2::new(100, 44);
const CAMPS: [IVec2; 2] = [IVec2::new(14, 22), IVec2::new(85, 22)];
/// Of units that are one, two and three tiles wide.
const RADII: [f32; 3] = [0.4, 0.85, 1.3];
/// In tiles a step.
const SPEED: f32 = 0.15;
const MAX_STEPS: u32 = 10_000;
const STEPS_PER_FRAME: u32 = 10;
/// Each army on its way, each where it has arrived, and the outlines.
const INKS: [[u8; 3]; 5] =
    [[226, 74, 62], [58, 112, 226], [150, 40, 44], [30, 60, 140], [40, 42, 50]];

/// Two armies swap places across a wall with two gates.
#[derive(Parser)]
struct Args {
    /// Write an animation of the march
    #[arg(long, value_name = "FILE")]
    gif: Option<PathBuf>,
}

fn main() -> ExitCode {
    cli::report(run(&Args::parse()))
}

fn run(args: &Args) -> Result<String> {
    let map = walled_field();
    // A unit's group is its army, and its data the number of its size.
    let mut world: VoxelWorld<Occupant<usize>> = level::build(&map, 32)?;
    for (army, camp) in (0..).zip(CAMPS) {
        for (size, spacing, columns, rows) in
            [(2, 3, -12..-9, -9..9), (1, 2, -9..-5, -12..12), (0, 1, -4..5, -12..12)]
        {
            for offset in rows
                .step_by(spacing)
                .flat_map(|y| columns.clone().step_by(spacing).map(move |x| IVec2::new(x, y)))
            {
                let tile = camp + offset * if army == 0 { 1 } else { -1 };
                let unit = Occupant::new(world.occupants().len() as u64, center(tile))
                    .with_group(army)
                    .with_data(size);
                world.register_with(unit, Body::ball(RADII[size]).stopped_by(WALK))?;
            }
        }
    }
    let fields = [CAMPS[1], CAMPS[0]].map(|goal| {
        let field = |width| {
            Navigator::new().with_size(width, 1).field(
                world.trace().stopped_by(WALK),
                world.locate(center(goal)),
                f32::INFINITY,
            )
        };
        [1, 2, 3].map(field)
    });

    let ground = Canvas::new(&map);
    let mut gif = args
        .gif
        .as_deref()
        .map(|path| Gif::create(path, ground.pixels.size, &palette(&INKS)))
        .transpose()?;
    let mut crowd = Crowd::new();
    for step in 1..=MAX_STEPS {
        crowd.step(&mut world, |unit| {
            Intent::follow(&fields[usize::from(unit.group)][unit.data], SPEED)
        });
        let is_over = world.occupants().all(|unit| crowd.has_arrived(unit.id()));
        if let Some(gif) = gif.as_mut().filter(|_| is_over || step.is_multiple_of(STEPS_PER_FRAME))
        {
            gif.add(draw(&ground, &world, &crowd), if is_over { 200 } else { 7 })?;
        }
        if is_over {
            gif.map(Gif::finish).transpose()?;
            return Ok(format!(
                "units: {}\nat rest after: {step} steps\nchecksum: {:016x}",
                world.occupants().len(),
                world.checksum()
            ));
        }
    }
    bail!("the armies had not arrived after {MAX_STEPS} steps")
}

fn walled_field() -> Map {
    let mut map = Map::filled(SIZE, Terrain::Ground);
    for (corner, size, terrain) in [
        ([49, 0], [2, 44], Terrain::Wall),
        ([49, 9], [2, 9], Terrain::Road),
        ([49, 26], [2, 9], Terrain::Road),
        ([34, 19], [4, 6], Terrain::Trees),
        ([62, 19], [4, 6], Terrain::Water),
    ] {
        rectangle(corner.into(), size.into()).for_each(|tile| map.set(tile, terrain));
    }
    map
}

fn draw(ground: &Canvas, world: &VoxelWorld<Occupant<usize>>, crowd: &Crowd) -> Vec<u8> {
    let mut canvas = ground.clone();
    for unit in world.occupants() {
        let radius = RADII[unit.data] * canvas.scale as f32;
        canvas.disc(unit.position, radius + 0.3, Ink(4));
        canvas.disc(
            unit.position,
            radius - 0.7,
            Ink(unit.group + 2 * u8::from(crowd.has_arrived(unit.id()))),
        );
    }
    canvas.bytes()
}
