use std::fmt;

use glam::Vec3;

/// Names a box voxel by where it is in the world: in whole voxels from the origin, whichever grid
/// it is in. Unlike a handle, it outlives the grid, and is the same in every world.
///
/// One from [`Voxel::place`](crate::Voxel::place) has its voxels' size. Bare coordinates have none, and
/// count the smallest box voxels of the world that is asked. The two kinds are never equal, so to use
/// both as keys, give yours the size.
///
/// ```
/// # use gridforge_core::*;
/// let mut world = GridWorld::new();
/// world.add_grid(GridConfiguration::new([-16.0, 0.0, 0.0], [0.0, 0.0, 16.0]))?;
/// let voxel = world.voxel_at([-3, 0, 5]).unwrap();
/// assert_eq!(voxel.index(), VoxelIndex::new(13, 0, 5));
///
/// let place = VoxelPlace::new(-3, 0, 5).with_voxel_size(Vec3::ONE);
/// assert_eq!(world.voxel(voxel).unwrap().place(), Some(place));
/// # Ok::<(), GridError>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct VoxelPlace {
    /// Voxels along x.
    pub x: i32,
    /// Voxels along y.
    pub y: i32,
    /// Voxels along z.
    pub z: i32,
    /// The bits of each `f32`, so that `Eq`, `Ord` and `Hash` can be derived.
    #[cfg_attr(feature = "serde", serde(default, with = "size_as_floats"))]
    voxel_size: Option<[u32; 3]>,
}

impl VoxelPlace {
    /// The place with these coordinates, and no size.
    #[inline]
    pub const fn new(x: i32, y: i32, z: i32) -> Self {
        Self { x, y, z, voxel_size: None }
    }

    /// The same coordinates among voxels of this size, in world units.
    #[inline]
    #[must_use]
    pub fn with_voxel_size(self, size: impl Into<Vec3>) -> Self {
        Self { voxel_size: Some(size.into().to_array().map(f32::to_bits)), ..self }
    }

    /// The size of the voxels that it counts, in world units, if it has one.
    #[inline]
    pub fn voxel_size(self) -> Option<Vec3> {
        self.voxel_size.map(|size| size.map(f32::from_bits).into())
    }
}

impl fmt::Debug for VoxelPlace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "VoxelPlace({}, {}, {})", self.x, self.y, self.z)?;
        self.voxel_size().map_or(Ok(()), |size| write!(f, " of size {size}"))
    }
}

impl From<[i32; 3]> for VoxelPlace {
    #[inline]
    fn from([x, y, z]: [i32; 3]) -> Self {
        Self::new(x, y, z)
    }
}

impl From<glam::IVec3> for VoxelPlace {
    #[inline]
    fn from(place: glam::IVec3) -> Self {
        place.to_array().into()
    }
}

/// Writes the voxel size as the numbers that the user gave, and not as their bits.
#[cfg(feature = "serde")]
mod size_as_floats {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    type SizeBits = Option<[u32; 3]>;

    pub fn serialize<S: Serializer>(size: &SizeBits, serializer: S) -> Result<S::Ok, S::Error> {
        size.map(|bits| bits.map(f32::from_bits)).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<SizeBits, D::Error> {
        let size = Option::<[f32; 3]>::deserialize(deserializer)?;
        Ok(size.map(|floats| floats.map(f32::to_bits)))
    }
}
