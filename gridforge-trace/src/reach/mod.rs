//! Paths, distance fields and reachability.
//!
//! Each call of a [`Navigator`] becomes a [`search`], which picks one of two engines. The [`plain`] one
//! follows a [`walker`]'s steps in any world. The [`flat`] one gets the same costs from rows of bits.
//!
//! No answer may depend on earlier calls. So work counts toward the limit whether it was cached or not,
//! and no order follows from where something lies in a cache.
//!
//! | File | Job |
//! | --- | --- |
//! | [`navigator`], [`weighted`], [`path`], [`field`], [`error`] | what users hold |
//! | [`walker`], [`costs`] | where a step may go, and what it costs |
//! | [`regions`] | whether two voxels are connected |
//! | [`closest`], [`waypoints`] | the nearest goal that can be reached, and straightening a path |
//! | [`frontier`], [`trail`] | what a search has yet to visit, and what it has found |

mod closest;
mod costs;
mod error;
mod field;
mod flat;
mod frontier;
mod navigator;
mod path;
mod plain;
mod regions;
mod search;
mod trail;
mod walker;
mod waypoints;
mod weighted;

pub use error::PathError;
pub use field::DistanceField;
pub use navigator::Navigator;
pub use path::Path;
pub use weighted::WeightedNavigator;
