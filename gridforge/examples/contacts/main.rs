//! Replays recorded walkers frame by frame, and counts who came close to whom.
//!
//! `replay.rs` is the part that uses the library. The rest reads the file.

mod columns;
mod fields;
mod recording;
mod replay;
mod table;

#[path = "../support/cli.rs"]
mod cli;
#[path = "../support/text.rs"]
mod text;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use crate::columns::Columns;
use crate::replay::Tally;

/// Counts the contacts in a recording of walkers: two people in one frame, at most a radius apart.
#[derive(Parser)]
struct Args {
    /// Rows of "frame id x y", or a table whose header names those columns
    file: PathBuf,
    /// The greatest distance that is a contact, in the file's units
    #[arg(long, default_value_t = 2.0, value_parser = parse_radius, allow_negative_numbers = true)]
    radius: f64,
    /// The file's columns in their order, such as id,frame,_,x,y. Other names are skipped
    #[arg(long, value_name = "NAMES")]
    columns: Option<Columns>,
    /// The file writes one and a half as 1,5
    #[arg(long)]
    decimal_comma: bool,
}

fn parse_radius(text: &str) -> Result<f64, &'static str> {
    let radius = text.parse().ok().filter(|&radius: &f64| radius > 0.0 && radius.is_finite());
    radius.ok_or("the radius must be a finite number above 0")
}

fn main() -> ExitCode {
    cli::report(run(&Args::parse()))
}

fn run(args: &Args) -> Result<String> {
    let sightings = text::parse_file(&args.file, |text| {
        recording::parse(text, args.columns, args.decimal_comma)
    })?;
    let Tally { frames, people, contacts, pairs } = replay::replay(&sightings, args.radius)?;
    let people = people.len();
    let pairs = pairs.len();
    Ok(format!("frames: {frames}\npeople: {people}\ncontacts: {contacts}\ndistinct pairs: {pairs}"))
}
