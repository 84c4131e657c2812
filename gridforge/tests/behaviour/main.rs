//! What the manual promises, through the public API. One module a topic.

mod batches;
mod blockers;
mod bodies;
mod coverage;
mod crowd;
mod crowds;
mod events;
mod exactness;
mod grids;
mod index;
mod layers;
mod lines;
mod neighbors;
mod occupants;
mod panics;
mod partitions;
mod reach;
mod scans;
mod scenarios;
mod seams;
mod sensors;
mod shapes;
#[cfg(feature = "serde")]
mod snapshots;
mod sorting;
mod streaming;
mod support;
mod terrain;
mod ticks;
#[cfg(feature = "serde")]
mod version_2;
#[cfg(feature = "serde")]
mod version_3;
mod wrapping;
