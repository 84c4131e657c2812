//! Single queries: one builder, whatever the region, the filters and the ending.
//!
//! A scan narrows in layers. [`spans`] goes from a box to the occupied stretches of rows in it,
//! [`cursor`] runs the kernel and the [`rules`] over those, [`region`] makes the exact test, and
//! [`filter`] runs user code.

mod cursor;
mod filter;
mod groups;
mod hit;
mod iter;
mod nearest;
mod region;
mod rules;
mod scan;
mod spans;

pub use filter::ScanFilter;
pub(crate) use groups::GroupSet;
pub use hit::Hit;
pub use iter::ScanIter;
pub use nearest::Neighbor;
pub use region::ScanRegion;
pub(crate) use region::{InVoxel, warn_unusable};
pub use scan::Scan;
pub(crate) use spans::Search;
