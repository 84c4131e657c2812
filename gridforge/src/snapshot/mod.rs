//! Saving and loading. `docs/snapshot-format.md` describes the bytes.
//!
//! [`frame`] is the envelope that every version shares, [`body`] the records inside it, and
//! [`schema`] the names that stand in for partition types.

mod body;
mod error;
mod frame;
mod schema;

use std::io::{Read, Write};

use serde::Serialize;
use serde::de::DeserializeOwned;

pub use error::SnapshotError;
pub use schema::SnapshotSchema;

use crate::{VoxelOccupant, VoxelWorld};

/// # Snapshots
impl<O: VoxelOccupant> VoxelWorld<O> {
    /// Writes the whole world, which every later release can [`load`](Self::load).
    ///
    /// Your occupants and partitions are encoded with `postcard`, which stores no field names: to
    /// load them, their types need the same fields in the same order.
    ///
    /// # Errors
    ///
    /// If the world has a partition type that `schema` lacks, or a value fails to serialize; nothing
    /// is written then. Or if `writer` fails.
    pub fn save(&self, schema: &SnapshotSchema, writer: impl Write) -> Result<(), SnapshotError>
    where
        O: Serialize,
    {
        let _span = tracing::trace_span!("save").entered();
        frame::write(body::VERSION, &body::encode(self, schema)?, writer)
    }

    /// Reads one snapshot, and no further. The world accepts the saved one's handles and goes on
    /// exactly as it would have. No partition callback runs.
    ///
    /// # Errors
    ///
    /// If the data is not a snapshot, is cut short, damaged or from a newer release, describes a
    /// world that cannot exist, or has a partition type that `schema` lacks. Or if `reader` fails.
    pub fn load(schema: &SnapshotSchema, reader: impl Read) -> Result<Self, SnapshotError>
    where
        O: DeserializeOwned,
    {
        let _span = tracing::trace_span!("load").entered();
        let (version, bytes) = frame::read(body::VERSION, reader)?;
        body::decode(version, &bytes, schema)
    }
}
