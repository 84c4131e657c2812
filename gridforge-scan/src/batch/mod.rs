//! Queries for everyone at once.
//!
//! Occupants that are close together have nearly the same surroundings. So a batch takes them a
//! *patch* at a time: it walks the index once for the patch, packs the *candidates* that any of
//! them could reach, and tests each *subject* against those while they are in the nearest cache.
//!
//! | File | Job |
//! | --- | --- |
//! | [`query`] | what a batch asks for |
//! | [`patches`] | choosing the patches |
//! | [`pass`] | finding the neighbours of a patch's subjects |
//! | [`gather`] | packing their candidates, over wrapped edges too |
//! | [`k_nearest`] | keeping only the nearest of those |
//! | [`results`] | putting a value for each subject into the order of `occupants()` |
//! | the others | the public builders |

mod gather;
mod k_nearest;
mod nearby_hits;
mod neighborhoods;
mod neighborhoods_mut;
mod pairs;
mod pass;
mod patches;
mod query;
mod results;

pub use nearby_hits::NearbyHits;
pub use neighborhoods::Neighborhoods;
pub use neighborhoods_mut::ManagerNeighborhoodsMut;
pub use pairs::Pairs;
pub use query::BatchQuery;
pub use results::Results;
