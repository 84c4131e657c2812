//! Containers whose memory follows their contents, shared by all layers.

mod bit_filter;
mod bit_tree;
mod box_tree;
mod brick;
mod key_table;

pub(crate) use bit_filter::BitFilter;
pub use bit_tree::BitTree;
pub use box_tree::{BoxTree, Leaves, SortKey};
use brick::{BrickMask, brick_bit, brick_key};
pub use key_table::KeyTable;

/// `Vec::push`, except that a full list of at least `long` items grows by an eighth. Doubling would
/// leave up to half of its memory unused.
#[inline]
pub fn push_compact<T>(list: &mut Vec<T>, value: T, long: usize) {
    if list.len() == list.capacity() && list.len() >= long {
        list.reserve_exact(list.len() / 8 + 1);
    }
    list.push(value);
}
