//! Paths, distance fields and reachability.
//!
//! One search serves every map and walker. What sets them apart is settled in [`pages`], which copies the
//! places where the walker can be into squares of bits, and tells the steps from each. [`best_first`] is
//! Dijkstra's search or A* over those steps. Where they all lie in one layer of boxes it uses [`jump_point`] search.
//!
//! No answer may depend on earlier calls. So work counts toward the limit whether it was cached or not,
//! and no order follows from where something lies in a cache.
//!
//! | File | Job |
//! | --- | --- |
//! | [`navigator`], [`weighted`], [`path`], [`field`], [`error`] | what users hold |
//! | [`walker`], [`clearance`], [`costs`] | who moves, whether it fits and stands at one place, and what a step costs |
//! | [`search`] | one call: its ends, and the order of the work |
//! | [`heuristic`], [`frontier`], [`nodes`], [`back_pointer`] | A*'s estimate, the open list, the cost of each cell, and the step that led to it |
//! | [`regions`] | whether a route exists |
//! | [`closest`], [`waypoints`], [`heading`] | the nearest goal that can be reached, straightening a path, and following a field |

mod back_pointer;
mod best_first;
mod clearance;
mod closest;
mod costs;
mod error;
mod field;
mod frontier;
mod heading;
mod heuristic;
mod jump_point;
mod navigator;
mod nodes;
mod pages;
mod path;
mod regions;
mod search;
mod walker;
mod waypoints;
mod weighted;

pub use costs::{Step, StepWeights, Weights};
pub use error::PathError;
pub use field::DistanceField;
pub use navigator::Navigator;
pub use path::Path;
pub use weighted::WeightedNavigator;
