#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod column;
mod error;
mod fill;
mod linear_index;
mod page;
mod partition;
mod provider;
mod values;
mod view;

pub use error::{CallbackError, PartitionError, PartitionRejected};
pub use partition::VoxelPartition;
pub use provider::PartitionProvider;
pub use view::{PartitionView, PartitionViewMut};

/// What the `gridforge` crate builds on. Not part of the public API.
#[doc(hidden)]
pub mod internal {
    pub use crate::linear_index::Numbering;
    pub use crate::provider::ProviderPersistence;
}
