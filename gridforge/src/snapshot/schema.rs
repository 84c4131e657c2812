use std::any::TypeId;
use std::fmt;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::body::{decode_column, encode_column};
use super::{Decoder, Encoder, SnapshotError};
use crate::{GridWorld, PartitionProvider, VoxelPartition};

pub(super) const MAX_DEPTH: u32 = 4096;

/// Names the partition types that a snapshot may hold, since a `TypeId` cannot be stored, and sets
/// the limits of loading.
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
#[derive(Clone)]
#[must_use]
pub struct SnapshotSchema {
    columns: Vec<ColumnCodec>,
    pub(super) max_depth: u32,
    pub(super) max_expansion: u64,
}

impl Default for SnapshotSchema {
    fn default() -> Self {
        Self { columns: Vec::new(), max_depth: MAX_DEPTH, max_expansion: 1 << 30 }
    }
}

#[derive(Clone)]
pub(super) struct ColumnCodec {
    pub name: String,
    type_id: TypeId,
    pub encode: fn(&GridWorld, &PartitionProvider, &mut Encoder) -> Result<(), SnapshotError>,
    pub decode: fn(&GridWorld, &mut PartitionProvider, &Decoder) -> Result<(), SnapshotError>,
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
        let name = name.into();
        let type_id = TypeId::of::<T>();
        self.columns.push(ColumnCodec {
            name,
            type_id,
            encode: encode_column::<T>,
            decode: decode_column::<T>,
        });
        self
    }

    /// Sets how deeply your values may be nested, 4,096 levels by default. Each struct, variant, option
    /// and collection is a level.
    ///
    /// Saving and loading get the stack that they need. Dropping or cloning a value is up to yours.
    ///
    /// WebAssembly's stack cannot grow, so there a value is also refused if it might not fit in 1 MB: from about
    /// 1,500 levels of small structs, or 400 in a debug build. A limit above the default raises that in proportion.
    pub fn with_max_depth(mut self, levels: u32) -> Self {
        self.max_depth = levels;
        self
    }

    /// Sets how much a snapshot may ask for beyond its length, 1 GiB by default.
    ///
    /// Most of a snapshot loads in memory and time that follow its length. This bounds the rest, with
    /// time counted as bytes too: the voxels that blockers cover, pairs of grids that touch, and values
    /// that take next to no room in the file. Lower it for snapshots from strangers.
    ///
    /// ```
    /// # use gridforge::prelude::*;
    /// let mut world: VoxelWorld = VoxelWorld::new();
    /// world.add_grid(GridConfiguration::new([0.0; 3], [256.0; 3]))?;
    /// world.add_blocker(Aabb::new([0.0; 3], [256.0; 3]))?;
    /// let schema = SnapshotSchema::new().with_max_expansion(1 << 20);
    /// let mut bytes = Vec::new();
    /// world.save(&schema, &mut bytes)?;
    ///
    /// let refused = VoxelWorld::<Occupant>::load(&schema, bytes.as_slice());
    /// assert!(matches!(refused, Err(SnapshotError::TooLarge { .. })));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn with_max_expansion(mut self, bytes: u64) -> Self {
        self.max_expansion = bytes;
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
