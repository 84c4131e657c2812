//! Saving and loading. `docs/snapshot-format.md` describes the bytes.
//!
//! [`frame`] is the envelope that every version shares, and [`stream`] the bytes inside it. [`body`]
//! puts our records there, and [`values`] those of users. [`schema`] has the names that stand in for
//! partition types, and the limits.

mod body;
mod error;
mod frame;
mod schema;
mod stream;
mod values;

use std::io::{Read, Write};

use serde::Serialize;
use serde::de::DeserializeOwned;

use body::Kind;
pub use error::SnapshotError;
pub use schema::SnapshotSchema;
use stream::{Decoder, Encoder};

use crate::{GridContents, VoxelOccupant, VoxelWorld};

/// # Snapshots
impl<O: VoxelOccupant> VoxelWorld<O> {
    /// Writes the whole world, which every later release can [`load`](Self::load).
    ///
    /// Your occupants and partitions are stored with their field and variant names. So their types may
    /// later change as serde allows: reorder, drop fields, gain variants and `#[serde(default)]` fields.
    ///
    /// # Errors
    ///
    /// If the world has a partition type that `schema` lacks, or a value fails to serialize or is
    /// [nested too deeply](SnapshotSchema::with_max_depth); nothing is written then. Or if `writer` fails.
    pub fn save(&self, schema: &SnapshotSchema, writer: impl Write) -> Result<(), SnapshotError>
    where
        O: Serialize,
    {
        let _span = tracing::trace_span!("save").entered();
        frame::write(body::VERSION, &body::encode(self, Kind::World, schema)?, writer)
    }

    /// Reads one snapshot, and no further. The world accepts the saved one's handles and goes on
    /// exactly as it would have. No partition callback runs.
    ///
    /// # Errors
    ///
    /// If the data is not a snapshot, is cut short, damaged or from a newer release, describes a
    /// world that cannot exist, has a partition type that `schema` lacks or a value that does not fit
    /// its type, or is over a limit of `schema`. Or if `reader` fails.
    pub fn load(schema: &SnapshotSchema, reader: impl Read) -> Result<Self, SnapshotError>
    where
        O: DeserializeOwned,
    {
        let _span = tracing::trace_span!("load").entered();
        let (version, bytes) = frame::read(body::VERSION, reader)?;
        body::decode(version, Kind::World, &bytes, schema)
    }
}

impl<O: VoxelOccupant> GridContents<O> {
    /// Writes the grid and all that is in it, as [`VoxelWorld::save`] does a world.
    ///
    /// ```
    /// # use gridforge::prelude::*;
    /// use gridforge::GridContents;
    ///
    /// let (mut server, mut peer): (VoxelWorld, VoxelWorld) = Default::default();
    /// let region = server.add_grid(GridConfiguration::new([0.0; 3], [32.0; 3]))?;
    /// server.register(Occupant::new(7, [4.0; 3]))?;
    ///
    /// let schema = SnapshotSchema::new();
    /// let mut bytes = Vec::new();
    /// server.take_grid(region).unwrap().save(&schema, &mut bytes)?;
    /// peer.put_grid(GridContents::load(&schema, bytes.as_slice())?)?;
    /// assert!(peer.occupant(7).is_some());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of [`VoxelWorld::save`].
    pub fn save(&self, schema: &SnapshotSchema, writer: impl Write) -> Result<(), SnapshotError>
    where
        O: Serialize,
    {
        frame::write(body::VERSION, &body::encode(&self.world, Kind::Grid, schema)?, writer)
    }

    /// Reads what [`save`](Self::save) wrote, and no further.
    ///
    /// # Errors
    ///
    /// Those of [`VoxelWorld::load`], and if the snapshot is of a whole world.
    pub fn load(schema: &SnapshotSchema, reader: impl Read) -> Result<Self, SnapshotError>
    where
        O: DeserializeOwned,
    {
        let (version, bytes) = frame::read(body::VERSION, reader)?;
        body::decode(version, Kind::Grid, &bytes, schema)
            .map(|world| Self { world: Box::new(world) })
    }
}
