use std::any::TypeId;
use std::fmt;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::SnapshotError;
use super::body::{Decoder, Encoder, decode_column, encode_column};
use crate::{GridWorld, PartitionProvider, VoxelPartition};

/// Names the partition types that a snapshot may hold, since a `TypeId` cannot be stored.
///
/// ```
/// use gridforge::prelude::*;
///
/// #[derive(Clone, serde::Serialize, serde::Deserialize)]
/// struct Terrain(u8);
/// impl VoxelPartition for Terrain {}
///
/// let mut world: VoxelWorld = VoxelWorld::new();
/// world.add_grid(GridConfiguration::new([0.0; 3], [8.0; 3]))?;
/// let home = world.register(Occupant::new(1, [1.0; 3]))?.voxel;
/// world.add_partition(home, Terrain(3))?;
///
/// let schema = SnapshotSchema::new().partition::<Terrain>("terrain");
/// let mut bytes = Vec::new();
/// world.save(&schema, &mut bytes)?;
///
/// let loaded: VoxelWorld = VoxelWorld::load(&schema, bytes.as_slice())?;
/// assert_eq!(loaded.checksum(), world.checksum());
/// assert_eq!(loaded.partition::<Terrain>(home).unwrap().0, 3);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct SnapshotSchema {
    columns: Vec<ColumnCodec>,
}

#[derive(Clone)]
pub(super) struct ColumnCodec {
    pub name: String,
    type_id: TypeId,
    pub encode: fn(&GridWorld, &PartitionProvider, &mut Encoder) -> Result<(), SnapshotError>,
    pub decode: fn(&GridWorld, &mut PartitionProvider, &mut Decoder) -> Result<(), SnapshotError>,
}

impl SnapshotSchema {
    /// A schema with no partition types, which is enough for a world without partitions.
    pub fn new() -> Self {
        Self::default()
    }

    /// Stores partitions of type `T` under `name`. The type may be renamed; the name must stay.
    pub fn partition<T: VoxelPartition + Serialize + DeserializeOwned>(
        mut self,
        name: impl Into<String>,
    ) -> Self {
        let (name, type_id) = (name.into(), TypeId::of::<T>());
        self.columns.push(ColumnCodec {
            name,
            type_id,
            encode: encode_column::<T>,
            decode: decode_column::<T>,
        });
        self
    }

    pub(super) fn check(&self) -> Result<(), SnapshotError> {
        for (at, column) in self.columns.iter().enumerate() {
            let clashes = |earlier: &ColumnCodec| {
                (earlier.name == column.name) != (earlier.type_id == column.type_id)
            };
            if self.columns[..at].iter().any(clashes) {
                return Err(SnapshotError::AmbiguousSchema { name: column.name.clone() });
            }
        }
        Ok(())
    }

    pub(super) fn by_type(
        &self,
        type_id: TypeId,
        type_name: &str,
    ) -> Result<&ColumnCodec, SnapshotError> {
        let found = self.columns.iter().find(|column| column.type_id == type_id);
        found.ok_or_else(|| SnapshotError::UnknownPartition { name: type_name.into() })
    }

    pub(super) fn by_name(&self, name: &str) -> Result<&ColumnCodec, SnapshotError> {
        let found = self.columns.iter().find(|column| column.name == name);
        found.ok_or_else(|| SnapshotError::UnknownPartition { name: name.into() })
    }
}

impl fmt::Debug for SnapshotSchema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.columns.iter().map(|column| &column.name)).finish()
    }
}
