//! Containers whose memory follows their contents, shared by all layers.

mod bit_tree;
mod brick;
mod key_table;

pub use bit_tree::{BitTree, Within};
pub use brick::BrickMask;
pub(crate) use brick::{brick_bit, brick_key};
pub use key_table::KeyTable;
