//! Single queries: one builder, whatever the region, the filters and the ending.
//!
//! A scan narrows in layers. [`spans`] goes from a box to the occupied stretches of rows in it,
//! [`visit`] runs the kernel over those, [`region`] makes the exact test, and [`filter`] the rest.

mod filter;
mod groups;
mod hit;
mod iter;
mod nearest;
mod region;
mod scan;
mod spans;
mod visit;

pub use filter::ScanFilter;
pub(crate) use groups::GroupSet;
pub use hit::Hit;
pub use iter::ScanIter;
pub use nearest::Neighbor;
pub use region::ScanRegion;
pub(crate) use region::{InVoxel, warn_unusable};
pub use scan::Scan;
pub(crate) use spans::for_each_span;
