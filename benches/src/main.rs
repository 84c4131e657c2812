//! Prints GridForge's time beside each peer's, and fails if their answers differ.

mod contenders;
mod race;
mod suites;

use clap::Parser;

/// Compares GridForge with kiddo, rstar, flat_spatial, parry2d, broccoli, crates for paths
/// and views, and plain hand-written code.
///
/// Set GRIDFORGE_DATA to a folder with points/room_scan1.xyz and maps/ to include the
/// rows on real data.
#[derive(Parser)]
struct Arguments {
    /// Run only the rows whose name contains one of these
    filters: Vec<String>,
    /// Measure voxel and scan cell sizes instead
    #[arg(long)]
    sweep: bool,
}

fn main() -> anyhow::Result<()> {
    let arguments = Arguments::parse();
    let mut report = race::Report::new(arguments.filters);
    if arguments.sweep {
        suites::sweep(&mut report)?;
    } else {
        suites::game(&mut report)?;
        suites::handfuls(&mut report)?;
        suites::crowds(&mut report)?;
        suites::cliffs(&mut report)?;
        suites::lookups(&mut report)?;
        suites::terrain(&mut report)?;
        suites::bodies(&mut report)?;
        suites::reach(&mut report)?;
        #[cfg(feature = "bevy")]
        suites::bevy(&mut report)?;
        suites::scaling(&mut report)?;
        suites::snapshots(&mut report)?;
        suites::costs(&mut report)?;
        suites::terrain_costs(&mut report)?;
    }
    report.finish()
}
