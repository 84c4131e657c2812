//! The tables of the comparison.

#[cfg(feature = "bevy")]
mod bevy;
#[cfg(feature = "since_0_2")]
mod bodies;
mod costs;
mod crowds;
mod game;
mod lines;
mod lookups;
#[cfg(feature = "since_0_2")]
mod reach;
#[cfg(feature = "since_0_2")]
mod reach_anywhere;
#[cfg(feature = "since_0_2")]
mod reach_costs;
mod scaling;
mod snapshots;
#[cfg(feature = "unreleased")]
mod sorted;
#[cfg(feature = "unreleased")]
mod steering;
mod terrain;
mod terrain_costs;
#[cfg(feature = "unreleased")]
mod walkers;
#[cfg(feature = "unreleased")]
mod walking;

use crate::contenders::{Change, Scans, Work};
use crate::race::Report;

const CROWD: usize = 100_000;
const TICK: Work = Work { change: Change::MoveAll, scans: Scans::Each(1), radius: 8.0 };
const BATCH: Work = Work { scans: Scans::Batch, ..TICK };

pub fn all(report: &mut Report) -> anyhow::Result<()> {
    game::game(report)?;
    #[cfg(feature = "unreleased")]
    sorted::sorted(report)?;
    game::handfuls(report)?;
    crowds::crowds(report)?;
    crowds::cliffs(report)?;
    lookups::lookups(report)?;
    lines::lines(report)?;
    terrain::terrain(report)?;
    #[cfg(feature = "since_0_2")]
    bodies::bodies(report)?;
    #[cfg(feature = "unreleased")]
    walking::walking(report)?;
    #[cfg(feature = "since_0_2")]
    reach::reach(report)?;
    #[cfg(feature = "since_0_2")]
    reach_anywhere::reach_anywhere(report)?;
    #[cfg(feature = "unreleased")]
    walkers::walkers(report)?;
    #[cfg(feature = "since_0_2")]
    reach_costs::reach_costs(report)?;
    #[cfg(feature = "unreleased")]
    steering::steering(report)?;
    #[cfg(feature = "bevy")]
    bevy::bevy(report)?;
    scaling::scaling(report)?;
    snapshots::snapshots(report)?;
    costs::costs(report)?;
    terrain_costs::terrain_costs(report)
}
