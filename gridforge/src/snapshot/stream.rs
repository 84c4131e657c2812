//! The bytes of a body, as they are written and read.
//!
//! No count is trusted beyond the bytes that are left, and each item of a list takes at least a
//! byte. Whatever costs more than that is counted against the schema's limits.

use std::cell::Cell;

use gridforge_core::internal::{RestoreBudget, RestoreError};
use postcard::de_flavors::Flavor;
use serde::de::value::Error;
use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Serialize};

use super::values::{DEEP, Stack};
use super::{SnapshotError, SnapshotSchema};

pub(super) struct Encoder {
    pub bytes: Vec<u8>,
    pub max_depth: u32,
}

impl Encoder {
    /// Writes one of our own records.
    pub fn put<T: Serialize + ?Sized>(&mut self, value: &T) {
        append(&mut self.bytes, value);
    }

    pub fn put_count(&mut self, count: usize) {
        self.put(&(count as u64));
    }
}

/// Adds a value of plain numbers, strings and lists.
#[inline]
pub(super) fn append<T: Serialize + ?Sized>(bytes: &mut Vec<u8>, value: &T) {
    let written = value.serialize(&mut postcard::Serializer { output: Append(bytes) });
    written.expect("postcard takes all of those");
}

/// `postcard`'s own outputs either own their vector or make a call for each byte.
struct Append<'a>(&'a mut Vec<u8>);

impl postcard::ser_flavors::Flavor for Append<'_> {
    type Output = ();

    #[inline]
    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.0.push(byte);
        Ok(())
    }

    #[inline]
    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        self.0.extend_from_slice(bytes);
        Ok(())
    }

    fn finalize(self) -> postcard::Result<()> {
        Ok(())
    }
}

/// The steps of building users' values that each byte pays for, and what one more counts as.
const STEPS_PER_BYTE: u64 = 32;
const UNPAID_STEP: u64 = 256;

/// Every level of a value reads through the same one, so it keeps its state in cells.
pub(super) struct Decoder<'a> {
    pub version: u32,
    pub max_depth: u32,
    pub budget: RestoreBudget,
    pub stack: Stack,
    max_expansion: u64,
    body: &'a [u8],
    at: Cell<usize>,
    paid_steps: Cell<u64>,
    /// The limit that a value met. Serde's errors cannot carry it, and a user's type may swallow them.
    stopped: Cell<Option<SnapshotError>>,
}

impl<'a> Decoder<'a> {
    pub fn new(version: u32, body: &'a [u8], schema: &SnapshotSchema) -> Self {
        let max_expansion = schema.max_expansion;
        Self {
            version,
            max_depth: schema.max_depth,
            budget: RestoreBudget::new(max_expansion),
            stack: Stack::new(schema.max_depth),
            max_expansion,
            body,
            at: Cell::new(0),
            paid_steps: Cell::new(STEPS_PER_BYTE * body.len() as u64),
            stopped: Cell::new(None),
        }
    }

    /// How many bytes have not been read.
    #[inline]
    pub fn left(&self) -> usize {
        self.body.len() - self.at.get()
    }

    #[inline]
    fn next_bytes(&self, count: usize) -> postcard::Result<&'a [u8]> {
        let bytes = self.body[self.at.get()..].get(..count);
        let bytes = bytes.ok_or(postcard::Error::DeserializeUnexpectedEnd)?;
        self.at.set(self.at.get() + count);
        Ok(bytes)
    }

    /// Reads one of our own records.
    pub fn take<T: DeserializeOwned>(&self, what: &str) -> Result<T, SnapshotError> {
        let (value, rest) = postcard::take_from_bytes(&self.body[self.at.get()..])
            .map_err(|cause| self.unreadable(what, cause))?;
        self.at.set(self.body.len() - rest.len());
        Ok(value)
    }

    /// Reads a count, and calls `item` as often.
    pub fn each(
        &self,
        mut item: impl FnMut() -> Result<(), SnapshotError>,
    ) -> Result<(), SnapshotError> {
        (0..self.take::<u64>("a count")?).try_for_each(|_| item())
    }

    /// Reads a number, a character, a string or some bytes of a user's value.
    #[inline]
    pub fn leaf<T: Deserialize<'a>>(&'a self) -> Result<T, Error> {
        T::deserialize(&mut postcard::Deserializer::from_flavor(self)).map_err(Error::custom)
    }

    /// Leaves the bytes unread if `read` finds nothing.
    pub fn attempt<T>(
        &self,
        read: impl FnOnce() -> Result<Option<T>, Error>,
    ) -> Result<Option<T>, Error> {
        let start = self.at.get();
        let found = read()?;
        if found.is_none() {
            self.at.set(start);
        }
        Ok(found)
    }

    /// Reads the parts of a value at some depth, and gives `read` theirs. They may have so many `levels`, and this
    /// one takes so many [calls](Stack::enter).
    #[inline]
    pub fn descend<T>(
        &self,
        depth: u32,
        levels: u32,
        calls: u64,
        read: impl FnOnce(u32) -> Result<T, Error>,
    ) -> Result<T, Error> {
        // The code that builds a large struct has many locals.
        let calls = calls + (size_of::<T>().clamp(24, 512) as u64 - 24) / 12;
        if depth >= self.max_depth || !self.stack.enter(calls) {
            return Err(self.too_deep(depth));
        }
        let value = if depth < DEEP || self.stack.has_room::<T>(levels) {
            read(depth + 1)
        } else {
            self.stack.grow(levels, move || read(depth + 1))
        };
        self.stack.leave(calls);
        value
    }

    /// Far down in a recursive type, the room for every claimed length would add up.
    #[inline]
    pub fn size_hint(&self, claimed: u64, depth: u32) -> Option<usize> {
        (depth < DEEP && claimed <= self.left() as u64).then_some(claimed as usize)
    }

    #[cold]
    pub fn unreadable(&self, what: &str, cause: impl std::fmt::Display) -> SnapshotError {
        self.limit_met().unwrap_or_else(|| {
            SnapshotError::invalid(format_args!("could not read {what}: {cause}"))
        })
    }

    pub fn limit_met(&self) -> Option<SnapshotError> {
        self.stopped.take()
    }

    #[cold]
    #[inline(never)]
    fn too_deep(&self, limit: u32) -> Error {
        self.stop(SnapshotError::TooDeep { limit })
    }

    #[cold]
    fn stop(&self, limit: SnapshotError) -> Error {
        let error = Error::custom(&limit);
        self.stopped.set(Some(limit));
        error
    }

    #[cold]
    pub fn spend(&self, bytes: u64) -> Result<(), Error> {
        self.budget.spend(bytes).map_err(|error| self.stop(self.explain(error)))
    }

    #[inline]
    pub fn take_steps(&self, steps: u64) -> Result<(), Error> {
        match self.paid_steps.get().checked_sub(steps) {
            Some(left) => self.paid_steps.set(left),
            None => self.spend(steps * UNPAID_STEP)?,
        }
        Ok(())
    }

    pub fn explain(&self, error: RestoreError) -> SnapshotError {
        match error {
            RestoreError::Grid(error) => SnapshotError::invalid(error),
            RestoreError::OverBudget => SnapshotError::TooLarge { limit: self.max_expansion },
        }
    }
}

impl<'a> Flavor<'a> for &'a Decoder<'a> {
    type Remainder = ();
    type Source = ();

    #[inline]
    fn pop(&mut self) -> postcard::Result<u8> {
        Ok(self.next_bytes(1)?[0])
    }

    #[inline]
    fn size_hint(&self) -> Option<usize> {
        Some(self.left())
    }

    #[inline]
    fn try_take_n(&mut self, count: usize) -> postcard::Result<&'a [u8]> {
        self.next_bytes(count)
    }

    fn finalize(self) -> postcard::Result<()> {
        Ok(())
    }
}
