//! The tables of the comparison.

#[cfg(feature = "bevy")]
mod bevy;
mod bodies;
mod costs;
mod crowds;
mod game;
mod lookups;
mod reach;
mod scaling;
mod snapshots;
mod sweep;
mod terrain;
mod terrain_costs;

#[cfg(feature = "bevy")]
pub use bevy::bevy;
pub use bodies::bodies;
pub use costs::costs;
pub use crowds::{cliffs, crowds};
pub use game::{game, handfuls};
pub use lookups::lookups;
pub use reach::reach;
pub use scaling::scaling;
pub use snapshots::snapshots;
pub use sweep::sweep;
pub use terrain::terrain;
pub use terrain_costs::terrain_costs;

use crate::contenders::{Change, Scans, Work};

const CROWD: usize = 100_000;
const TICK: Work = Work { change: Change::MoveAll, scans: Scans::Each(1), radius: 8.0 };
const BATCH: Work = Work { scans: Scans::Batch, ..TICK };
