//! Single queries: one builder, whatever the region, the filters and the ending.
//!
//! A scan narrows in layers. Its [`cursor`] runs the kernel and the [`index_filter`] over the rows under
//! its box, its [`region`] makes the exact test, and its [`filter`] runs user code. Over a wrapped edge
//! the cursor takes the box piece by piece, and a shape is asked about the [`periodic_images`] of each candidate.

mod cursor;
mod filter;
mod group_set;
mod hit;
mod index_filter;
mod iter;
mod nearest;
mod periodic_images;
mod ranking;
mod region;
mod scan;
mod touching;

pub(crate) use cursor::{Cursor, Space, Wanted};
pub use filter::ScanFilter;
pub(crate) use filter::{Keep, Unfiltered};
pub(crate) use group_set::GroupSet;
pub use hit::Hit;
pub(crate) use hit::HitSource;
pub(crate) use index_filter::IndexFilter;
pub use iter::ScanIter;
pub(crate) use nearest::{RING_GROWTH, min_ring_radius};
pub use ranking::Neighbor;
pub(crate) use ranking::keep_nearest;
pub use region::ScanRegion;
pub(crate) use region::{InVoxel, warn_unusable};
pub use scan::Scan;
pub use touching::Touching;
