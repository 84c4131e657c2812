//! Queries for everyone at once.
//!
//! Occupants of one scan cell have nearly the same surroundings. [`sweep`] gathers those once into
//! a [`crowd`] that fits the nearest cache, and tests each occupant of the cell against it.

mod crowd;
mod neighborhoods;
mod pairs;
mod sweep;

pub use crowd::NearbyHits;
pub use neighborhoods::Neighborhoods;
pub use pairs::Pairs;
