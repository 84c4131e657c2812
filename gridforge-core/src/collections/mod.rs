//! Containers whose memory follows their contents, shared by all layers.

mod bit_tree;
mod key_table;

pub use bit_tree::{BitTree, Within};
pub(crate) use bit_tree::{brick_bit, brick_key, brick_members};
pub use key_table::KeyTable;
