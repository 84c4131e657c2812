//! What the two guards check, so that no value takes more stack, time or memory than the limits allow.

use serde::de::Error as _;
use serde::de::value::Error;

use super::guard::{Result, Rules};
use super::stack::with_stack;
use crate::SnapshotError;
use crate::snapshot::Decoder;

/// How many levels have been entered.
#[derive(Clone, Copy)]
struct Depth(u32);

impl Depth {
    /// Only a recursive type gets this far.
    #[inline]
    fn is_deep(self) -> bool {
        self.0 >= 12
    }

    #[inline]
    fn descend<T>(
        self,
        input: &Decoder,
        limit: u32,
        read: impl FnOnce(Self) -> Result<T>,
    ) -> Result<T> {
        if self.0 >= limit {
            return Err(input.stop(SnapshotError::TooDeep { limit: input.max_depth }));
        }
        let read = || read(Self(self.0 + 1));
        if !self.is_deep() {
            return read();
        }
        // An unoptimised build copies the value many times on its way up.
        with_stack(input.layout_depth.get(), 64 * size_of::<T>(), read)
    }
}

/// For the guard right above `postcard`.
#[derive(Clone, Copy)]
pub(super) struct Bytes<'a, const IS_PADDED: bool> {
    input: &'a Decoder<'a>,
    depth: Depth,
    /// Whether it is in a tuple of one, whose item is not padded.
    is_single: bool,
}

impl<'a> Bytes<'a, true> {
    /// For version 2, whose layout has been checked for depth.
    pub fn padded(input: &'a Decoder<'a>) -> Self {
        Self { input, depth: Depth(0), is_single: false }
    }
}

impl<'a> Bytes<'a, false> {
    /// For version 1.
    pub fn bare(input: &'a Decoder<'a>) -> Self {
        Self { input, depth: Depth(0), is_single: false }
    }
}

/// What an item that takes no bytes counts as at least.
const EMPTY_ITEM: usize = 16;

impl<const IS_PADDED: bool> Rules for Bytes<'_, IS_PADDED> {
    const HAS_NAMES: bool = false;

    #[inline]
    fn descend<T>(self, read: impl FnOnce(Self) -> Result<T>) -> Result<T> {
        if IS_PADDED {
            return read(self);
        }
        self.depth.descend(self.input, self.input.max_depth, |depth| read(Self { depth, ..self }))
    }

    #[inline]
    fn is_deep(self) -> bool {
        self.depth.is_deep()
    }

    #[inline]
    fn begin(self, len: Option<usize>) -> Self {
        Self { is_single: IS_PADDED && len == Some(1), ..self }
    }

    #[inline]
    fn item<T>(self, read: impl FnOnce() -> Result<Option<T>>) -> Result<Option<T>> {
        let before = self.input.left();
        let item = read()?;
        if item.is_some() && self.input.left() == before && !self.is_single {
            if IS_PADDED {
                self.input.next_bytes(1).map_err(Error::custom)?;
            } else {
                self.input.spend(size_of::<T>().max(EMPTY_ITEM) as u64)?;
            }
        }
        Ok(item)
    }
}

/// For the guard right below the user's type. One byte can stand for many levels and long names
/// there, so it counts steps.
#[derive(Clone, Copy)]
pub(super) struct Names<'a> {
    input: &'a Decoder<'a>,
    depth: Depth,
    /// The steps that a struct may take to pass over fields that no value has.
    absent: u32,
}

/// So many bytes of text, or absent fields, count as a step.
const PER_STEP: u64 = 16;

impl<'a> Names<'a> {
    pub fn new(input: &'a Decoder<'a>, most_absent_fields: u64) -> Self {
        Self { input, depth: Depth(0), absent: (most_absent_fields / PER_STEP) as u32 }
    }
}

impl Rules for Names<'_> {
    const HAS_NAMES: bool = true;

    #[inline]
    fn descend<T>(self, read: impl FnOnce(Self) -> Result<T>) -> Result<T> {
        self.input.take_steps(self.absent.into())?;
        // One more, for the list of all values.
        let limit = self.input.max_depth.saturating_add(1);
        self.depth.descend(self.input, limit, |depth| read(Self { depth, ..self }))
    }

    #[inline]
    fn is_deep(self) -> bool {
        self.depth.is_deep()
    }

    #[inline]
    fn step(self, text: usize) -> Result<()> {
        self.input.take_steps(if text == 0 { 1 } else { text as u64 / PER_STEP })
    }
}
