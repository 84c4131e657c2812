//! Single queries: one builder, whatever the region, the filters and the ending.
//!
//! A scan narrows in layers. The store's walk goes from a box to the blocks in it, [`cursor`] runs
//! the kernel and the [`index_filter`] over those, [`region`] makes the exact test, and [`filter`]
//! runs user code. Over a wrapped edge the cursor takes the box piece by piece, and a shape is asked
//! about the [`images`] of each candidate. A [`touching`] scan takes its candidates from [`bodies`].

mod bodies;
mod cursor;
mod filter;
mod groups;
mod hit;
mod images;
mod index_filter;
mod iter;
mod nearest;
mod ranking;
mod region;
mod scan;
mod touching;

pub(crate) use bodies::BodyCursor;
pub(crate) use cursor::Cursor;
pub use filter::ScanFilter;
pub(crate) use filter::{Keep, Unfiltered};
pub(crate) use groups::GroupSet;
pub use hit::Hit;
pub(crate) use hit::HitSource;
pub(crate) use index_filter::{IndexFilter, retain};
pub use iter::ScanIter;
pub use ranking::Neighbor;
pub(crate) use ranking::keep_nearest;
pub use region::ScanRegion;
pub(crate) use region::{InVoxel, Space, warn_unusable};
pub use scan::Scan;
pub use touching::Touching;
