//! Lists of users' values, with their field and variant names stored once.
//!
//! `serde_describe` works out a [`layout`] that covers all values of a list, and the bare values follow
//! it in `postcard`'s encoding. Both crates trust their input, so reading goes through a [`guard`] on
//! either side, each with its [`rules`]:
//!
//! ```text
//! bytes -> postcard -> guard (Bytes) -> serde_describe -> guard (Names) -> the user's type
//! ```

mod bare;
mod guard;
mod layout;
mod read;
mod rules;
mod stack;
mod write;

pub(super) use read::{Reader, read_version_1};
pub(super) use write::write;
