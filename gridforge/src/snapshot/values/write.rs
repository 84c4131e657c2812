use std::any::type_name;

use serde::Serialize;
use serde_describe::{SchemaBuilder, TraceError};

use super::bare::Writer;
use super::layout::Layout;
use super::stack::with_stack;
use crate::snapshot::{Encoder, SnapshotError};

/// How many values are read at a time.
const BATCH: usize = 256;

/// Writes the layout, the values in batches, and an empty batch. It refuses values that could not be
/// read back under the limits.
///
/// Tracing a value for the layout takes several times as long as writing it. So only the first few are
/// traced, and then those that do not fit. If there were any, all are written again.
pub(in crate::snapshot) fn write<'a, T: Serialize + 'a, I: Iterator<Item = &'a T>>(
    out: &mut Encoder,
    values: impl Fn() -> I,
) -> Result<(), SnapshotError> {
    with_stack(out.max_depth, 0, || write_here(out, values))
}

fn write_here<'a, T: Serialize + 'a, I: Iterator<Item = &'a T>>(
    out: &mut Encoder,
    values: impl Fn() -> I,
) -> Result<(), SnapshotError> {
    let failure = |cause| SnapshotError::Unserializable { what: type_name::<T>().into(), cause };
    let untraceable = |error| match error {
        TraceError::Custom(message) => failure(message.into()),
        error => failure(error.to_string()),
    };
    let (start, max_depth) = (out.bytes.len(), out.max_depth);
    let layout_of = |builder: &SchemaBuilder| {
        let layout = Layout::of(&builder.clone().build().map_err(untraceable)?)?;
        layout.check(max_depth).map(|_| layout)
    };
    let (mut builder, mut batch) = (SchemaBuilder::new(), Vec::from_iter(values().take(BATCH)));
    drop(builder.trace(&batch).map_err(untraceable)?);

    for _ in 0..2 {
        let (layout, mut values, mut misfits) = (layout_of(&builder)?, values(), 0usize);
        out.bytes.truncate(start);
        out.put(&layout);
        let mut writer = Writer::new(layout);
        loop {
            batch.clear();
            batch.extend(values.by_ref().take(BATCH));
            out.put_count(batch.len());
            for value in &batch {
                if writer.write(&mut out.bytes, value).is_err() {
                    drop(builder.trace(&[value].as_slice()).map_err(untraceable)?);
                    misfits += 1;
                    if misfits.is_power_of_two() {
                        writer = Writer::new(layout_of(&builder)?);
                    }
                }
            }
            if batch.is_empty() {
                break;
            }
        }
        if misfits == 0 {
            return Ok(());
        }
    }
    Err(failure("a value serializes differently each time".into()))
}
