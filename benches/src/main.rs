//! Prints GridForge's time beside each peer's, and fails if their answers differ.

// What only the left-out rows use is unused on an earlier commit.
#![cfg_attr(not(feature = "unreleased"), allow(unused))]

mod against;
mod contenders;
mod race;
mod suites;
mod tables;

use std::num::NonZero;

use anyhow::ensure;
use clap::Parser;

use race::Report;
use tables::Tables;

/// Compares GridForge with kiddo, rstar, flat_spatial, parry2d, broccoli, crates for paths
/// and views, and plain hand-written code.
///
/// Set GRIDFORGE_DATA to a folder with points/room_scan1.xyz and maps/ to include the
/// rows on real data.
#[derive(Parser)]
struct Arguments {
    /// Run only the rows whose name contains one of these
    filters: Vec<String>,
    /// Run this many times, and print the median of each cell
    #[arg(long, value_name = "N", default_value = "1")]
    runs: NonZero<usize>,
    /// Compare with GridForge at this commit instead of the peers; with several, the fastest counts
    #[arg(long, value_name = "COMMIT")]
    against: Vec<String>,
    /// Build those commits, and time nothing
    #[arg(long, requires = "against")]
    no_run: bool,
    /// Be one side of a comparison of commits
    #[arg(long, hide = true)]
    take_turns: bool,
}

fn main() -> anyhow::Result<()> {
    let Arguments { filters, runs, against, no_run, take_turns } = Arguments::parse();
    if take_turns {
        return suites::all(&mut Report::new(&filters, None));
    }
    if no_run {
        return against.iter().try_for_each(|commit| against::build(commit).map(drop));
    }
    if !against.is_empty() {
        let arguments: Vec<_> = ["--".to_owned()].into_iter().chain(filters).collect();
        return against::compare(&against, &arguments, runs.get());
    }

    let mut tables = Tables::new(runs.get());
    for _ in 0..runs.get() {
        tables.start_run();
        suites::all(&mut Report::new(&filters, Some(&mut tables)))?;
    }
    ensure!(!tables.is_empty(), "no row's name contains any of {filters:?}");
    Ok(())
}
