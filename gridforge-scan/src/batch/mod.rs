//! Queries for everyone at once.
//!
//! Occupants of one scan cell have nearly the same surroundings. [`sweep`] finds those once, and
//! tests each occupant of the cell against them while they are in the nearest cache. [`split`]
//! takes over in cells that are crowded and much wider than the radius.

mod hits;
mod neighborhoods;
mod pairs;
mod split;
mod sweep;

pub use hits::NearbyHits;
pub use neighborhoods::Neighborhoods;
pub use pairs::Pairs;
