//! Queries for everyone at once.
//!
//! Occupants of one scan cell have nearly the same surroundings. [`sweep`] packs those once, and
//! tests each occupant of the cell against them while they are in the nearest cache.

mod hits;
mod neighborhoods;
mod pairs;
mod sweep;

pub use hits::NearbyHits;
pub use neighborhoods::Neighborhoods;
pub use pairs::Pairs;
