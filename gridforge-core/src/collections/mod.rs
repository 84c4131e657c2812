//! Containers whose memory follows their contents, shared by all layers.

mod bit_filter;
mod bit_tree;
mod brick;
mod key_table;

pub(crate) use bit_filter::BitFilter;
pub use bit_tree::BitTree;
pub use brick::BrickMask;
pub(crate) use brick::{brick_bit, brick_key};
pub use key_table::KeyTable;
