//! The bytes of a body, as they are written and read.
//!
//! No count is trusted beyond the bytes that are left, and each item of a list takes at least a
//! byte. Whatever costs more than that is counted against the schema's limits.

use std::cell::Cell;

use gridforge_core::internal::{Allowance, RestoreError};
use postcard::de_flavors::Flavor;
use serde::Serialize;
use serde::de::value::Error;
use serde::de::{DeserializeOwned, Error as _};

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

/// The guards and `postcard` read through one at the same time, so it keeps its state in cells.
pub(super) struct Decoder<'a> {
    pub version: u32,
    pub max_depth: u32,
    pub allowance: Allowance,
    /// How deep the layout that is being followed goes.
    pub layout_depth: Cell<u32>,
    max_expansion: u64,
    body: &'a [u8],
    at: Cell<usize>,
    paid_steps: Cell<u64>,
    /// The limit that a guard met. Serde's errors cannot carry it, and a user's type may swallow them.
    stopped: Cell<Option<SnapshotError>>,
}

impl<'a> Decoder<'a> {
    pub fn new(version: u32, body: &'a [u8], schema: &SnapshotSchema) -> Self {
        let (max_depth, max_expansion) = (schema.max_depth, schema.max_expansion);
        Self {
            version,
            max_depth,
            allowance: Allowance::new(max_expansion),
            layout_depth: Cell::new(0),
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
    pub fn next_bytes(&self, count: usize) -> postcard::Result<&'a [u8]> {
        let bytes = self.body[self.at.get()..].get(..count);
        let bytes = bytes.ok_or(postcard::Error::DeserializeUnexpectedEnd)?;
        self.at.set(self.at.get() + count);
        Ok(bytes)
    }

    /// Reads one of our own records.
    pub fn take<T: DeserializeOwned>(&self, what: &str) -> Result<T, SnapshotError> {
        let (value, rest) = postcard::take_from_bytes(&self.body[self.at.get()..])
            .map_err(|cause| unreadable(what, cause))?;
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

    /// Reads users' values, which `read` must do through a guard.
    pub fn read<T>(
        &'a self,
        what: &str,
        read: impl FnOnce(&mut postcard::Deserializer<'a, &'a Self>) -> Result<T, Error>,
    ) -> Result<T, SnapshotError> {
        let value = read(&mut postcard::Deserializer::from_flavor(self));
        self.stopped.take().map_or_else(|| value.map_err(|cause| unreadable(what, cause)), Err)
    }

    /// Makes [`read`](Self::read) fail with `limit`.
    #[cold]
    pub fn stop(&self, limit: SnapshotError) -> Error {
        let error = Error::custom(&limit);
        self.stopped.set(Some(limit));
        error
    }

    #[inline]
    pub fn spend(&self, bytes: u64) -> Result<(), Error> {
        self.allowance.spend(bytes).map_err(|error| self.stop(self.explain(error)))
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
            RestoreError::OverAllowance => SnapshotError::TooLarge { limit: self.max_expansion },
        }
    }
}

fn unreadable(what: &str, cause: impl std::fmt::Display) -> SnapshotError {
    SnapshotError::invalid(format_args!("could not read {what}: {cause}"))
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
