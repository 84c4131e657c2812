//! Queries for everyone at once.
//!
//! Occupants of a scan cell, or of a few small ones, have nearly the same surroundings. [`sweep`] packs
//! those once, and tests each of them against that crowd while it is in the nearest cache.

mod hits;
mod neighborhoods;
mod pairs;

mod sweep;

pub use hits::NearbyHits;
pub use neighborhoods::Neighborhoods;
pub use pairs::Pairs;
