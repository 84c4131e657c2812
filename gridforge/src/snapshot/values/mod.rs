//! Lists of users' values, with their field and variant names stored once.
//!
//! A list is a [`layout`] that covers all of its values, and then their bare parts. [`write`] works out the
//! layout as it goes, in a [`tree`], and [`read`] follows it. [`plain`] reads the values of version 1, which
//! have none. All three recurse as the user's types do, on a [`stack`] that grows to fit.

mod layout;
mod parts;
mod plain;
mod read;
mod serializer;
mod stack;
mod tree;
mod write;

pub(super) use plain::read_plain;
pub(super) use read::read;
pub(super) use stack::{DEEP, Stack};
pub(super) use write::write;

/// It keeps the message of a user's own error, which `postcard`'s does not.
type Error = serde::de::value::Error;
type Result<T = ()> = std::result::Result<T, Error>;
