use std::any::type_name;
use std::marker::PhantomData;

use serde::de::{DeserializeOwned, DeserializeSeed};
use serde_describe::Schema;

use super::guard::Guarded;
use super::layout::Layout;
use super::rules::{Bytes, Names};
use super::stack::with_stack;
use crate::snapshot::{Decoder, SnapshotError};

/// The values that [`write`](super::write()) wrote, one at a time.
pub(in crate::snapshot) struct Reader<'a, T> {
    input: &'a Decoder<'a>,
    schema: Schema,
    names: Names<'a>,
    batch: std::vec::IntoIter<T>,
}

impl<'a, T: DeserializeOwned> Reader<'a, T> {
    pub fn new(input: &'a Decoder<'a>) -> Result<Self, SnapshotError> {
        let layout: Layout = input.take("the layout of a type")?;
        input.layout_depth.set(layout.check(input.max_depth)?);
        let names = Names::new(input, layout.most_absent_fields());
        Ok(Self { input, names, schema: layout.into_schema()?, batch: Vec::new().into_iter() })
    }

    #[inline]
    pub fn next(&mut self) -> Result<T, SnapshotError> {
        self.refill()?;
        self.batch.next().ok_or_else(|| miscount::<T>("few"))
    }

    /// Fails if values are left.
    pub fn finish(mut self) -> Result<(), SnapshotError> {
        self.refill()?;
        self.batch.next().map_or(Ok(()), |_| Err(miscount::<T>("many")))
    }

    #[inline]
    fn refill(&mut self) -> Result<(), SnapshotError> {
        if self.batch.len() == 0 {
            self.batch = self.read_batch()?.into_iter();
        }
        Ok(())
    }

    #[inline(never)]
    fn read_batch(&self) -> Result<Vec<T>, SnapshotError> {
        let seed = self.schema.describe_seed(Guarded::new(self.names, PhantomData));
        self.input.read(type_name::<T>(), |bytes| {
            let bytes = Guarded::new(Bytes::padded(self.input), bytes);
            with_stack(self.input.layout_depth.get(), 0, || seed.deserialize(bytes))?.0
        })
    }
}

fn miscount<T>(how: &str) -> SnapshotError {
    SnapshotError::invalid(format_args!("it has too {how} values of {}", type_name::<T>()))
}

/// Reads a value that has no layout.
pub(in crate::snapshot) fn read_version_1<'a, T: DeserializeOwned>(
    input: &'a Decoder<'a>,
) -> Result<T, SnapshotError> {
    input.read(type_name::<T>(), |bytes| T::deserialize(Guarded::new(Bytes::bare(input), bytes)))
}
