//! Writes the bare parts of values, as the tree stands, and grows that where a value does not fit it.
//!
//! A layout leaves nothing to write for a value that is always the same. So such an item of a list, map,
//! tuple or struct gets a zero byte, unless it is the only part of the last two. Then no count in a
//! snapshot can ask for more items than the snapshot is long.

use std::any::type_name;

use serde::ser::{Error as _, Serialize};

use super::read::MAP_CALLS;
use super::serializer::Value;
use super::stack::{DEEP, Stack};
use super::tree::Tree;
use super::{Error, Result};
use crate::snapshot::stream::append;
use crate::snapshot::{Encoder, SnapshotError};

/// The tree of so many values usually fits all the others.
const SAMPLE: usize = 256;
/// The longest batch whose count is one byte.
const BATCH: u8 = 127;

/// Writes the layout, the values in batches, and an empty batch. It refuses values that could not be read
/// back under the limits.
pub(in crate::snapshot) fn write<'a, T: Serialize + 'a, I: Iterator<Item = &'a T>>(
    out: &mut Encoder,
    values: impl Fn() -> I,
) -> std::result::Result<(), SnapshotError> {
    let failure = |cause: Error| SnapshotError::Unserializable {
        what: type_name::<T>().into(),
        cause: cause.to_string(),
    };
    let start = out.bytes.len();
    let max_depth = out.max_depth;
    let mut writer = Writer {
        bytes: &mut out.bytes,
        tree: Tree::new(),
        stack: &Stack::new(max_depth),
        max_depth,
        is_too_deep: false,
    };
    // After the sample, a pass may find that it needs a stack, the next grow the tree, and the last fit it.
    for limit in [SAMPLE, usize::MAX, usize::MAX, usize::MAX] {
        let layout = writer.tree.layout();
        layout.check(max_depth)?;
        writer.bytes.truncate(start);
        writer.put(&layout);
        writer.tree.has_grown = false;
        let values = values().take(limit);
        let is_deep = writer.tree.depth >= DEEP;
        let outcome = if is_deep {
            writer.stack.grow(writer.tree.depth, || writer.batches(values))
        } else {
            writer.batches(values)
        };
        if writer.is_too_deep {
            return Err(SnapshotError::TooDeep { limit: writer.tree.depth - 1 });
        }
        if is_deep || writer.tree.depth < DEEP {
            outcome.map_err(failure)?;
        }
        if !writer.tree.has_grown {
            return Ok(());
        }
    }
    Err(failure(Error::custom("a value serializes differently each time")))
}

pub(super) struct Writer<'w> {
    pub bytes: &'w mut Vec<u8>,
    pub tree: Tree,
    stack: &'w Stack,
    max_depth: u32,
    /// Serde's errors cannot carry this, and a user's type may swallow them.
    is_too_deep: bool,
}

impl Writer<'_> {
    fn batches<'a, T: Serialize + 'a>(&mut self, values: impl Iterator<Item = &'a T>) -> Result {
        let mut count_at = self.bytes.len();
        self.bytes.push(0);
        for value in values {
            if self.bytes[count_at] == BATCH {
                count_at = self.bytes.len();
                self.bytes.push(0);
            }
            self.bytes[count_at] += 1;
            self.item(Tree::ROOT, value, true)?;
        }
        if self.bytes[count_at] > 0 {
            self.bytes.push(0);
        }
        Ok(())
    }

    #[inline]
    pub fn item(&mut self, place: usize, value: &(impl Serialize + ?Sized), pads: bool) -> Result {
        let start = self.bytes.len();
        if self.tree.depth < DEEP {
            value.serialize(Value { writer: self, place })?;
        } else {
            self.deep_item(place, value)?;
        }
        if pads && self.bytes.len() == start {
            self.bytes.push(0);
        }
        Ok(())
    }

    #[inline(never)]
    fn deep_item(&mut self, place: usize, value: &(impl Serialize + ?Sized)) -> Result {
        let stack = self.stack;
        if !stack.is_ours() {
            return Err(Error::custom("the pass has to start over on a larger stack"));
        }
        // It is charged as much as reading a level of a small struct.
        if self.tree.depth > self.max_depth || !stack.enter(MAP_CALLS) {
            self.is_too_deep = true;
            return Err(Error::custom("a value is nested too deeply"));
        }
        let to = Value { writer: self, place };
        let outcome = if stack.has_room::<()>(0) {
            value.serialize(to)
        } else {
            stack.grow(0, || value.serialize(to))
        };
        stack.leave(MAP_CALLS);
        outcome
    }

    #[inline]
    pub fn put(&mut self, value: &(impl Serialize + ?Sized)) {
        append(self.bytes, value);
    }

    /// Puts the lowest `bits` of a number: eight at a time, the highest first.
    pub fn put_bits(&mut self, bits: u32, number: u64) {
        (0..bits.div_ceil(8)).rev().for_each(|nth| self.put(&(number >> (8 * nth) & 255)));
    }

    #[inline]
    pub fn put_choice(&mut self, place: usize, end: usize) {
        let (choice, count) = self.tree.choice(place, end);
        if count > 1 {
            self.put_bits(count.next_power_of_two().ilog2(), choice as u64);
        }
    }

    /// Puts something that is known only now in front of what has been written since `start`.
    #[inline]
    pub fn insert(&mut self, start: usize, put: impl FnOnce(&mut Self)) {
        let end = self.bytes.len();
        put(self);
        if self.bytes.len() > end {
            self.bytes[start..].rotate_left(end - start);
        }
    }
}
