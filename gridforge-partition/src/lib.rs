#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod column;
mod error;
mod page;
mod partition;
mod provider;
mod view;

pub use error::{CallbackError, PartitionError, PartitionRejected};
pub use partition::VoxelPartition;
pub use provider::PartitionProvider;
pub use view::{PartitionView, PartitionViewMut};
