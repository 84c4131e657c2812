use std::fmt;

use glam::IVec3;

/// A voxel's place in its grid, counted in voxels from the grid's minimum corner.
///
/// On a hex grid `x` is the axial `q`, `y` the layer and `z` the axial `r`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct VoxelIndex {
    /// Voxels along x, or `q`.
    pub x: i32,
    /// Voxels along y: the layer.
    pub y: i32,
    /// Voxels along z, or `r`.
    pub z: i32,
}

impl VoxelIndex {
    /// The index with these coordinates.
    #[inline]
    pub const fn new(x: i32, y: i32, z: i32) -> Self {
        Self { x, y, z }
    }

    /// How many steps across a hex grid lead to `other`, ignoring layers and obstacles.
    ///
    /// ```
    /// # use gridforge_core::VoxelIndex;
    /// let here = VoxelIndex::new(2, 0, 2);
    /// assert_eq!(here.hex_distance(VoxelIndex::new(3, 0, 1)), 1);
    /// assert_eq!(here.hex_distance(VoxelIndex::new(3, 0, 3)), 2);
    /// ```
    pub fn hex_distance(self, other: Self) -> u32 {
        let (q, r) = (self.x.abs_diff(other.x), self.z.abs_diff(other.z));
        // One step can raise `q` and lower `r`, but not raise both.
        if (self.x < other.x) == (self.z < other.z) { q.saturating_add(r) } else { q.max(r) }
    }
}

impl From<[i32; 3]> for VoxelIndex {
    #[inline]
    fn from([x, y, z]: [i32; 3]) -> Self {
        Self { x, y, z }
    }
}

impl From<VoxelIndex> for [i32; 3] {
    #[inline]
    fn from(index: VoxelIndex) -> Self {
        [index.x, index.y, index.z]
    }
}

impl From<IVec3> for VoxelIndex {
    #[inline]
    fn from(v: IVec3) -> Self {
        Self::new(v.x, v.y, v.z)
    }
}

impl From<VoxelIndex> for IVec3 {
    #[inline]
    fn from(index: VoxelIndex) -> Self {
        Self::new(index.x, index.y, index.z)
    }
}

impl fmt::Display for VoxelIndex {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({}, {}, {})", self.x, self.y, self.z)
    }
}

/// A box of lattice points, both corners included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IndexBox {
    /// The lowest point.
    pub min: IVec3,
    /// The highest point.
    pub max: IVec3,
}

impl IndexBox {
    /// All points from zero up to, but without, `dimensions`.
    #[inline]
    pub fn below(dimensions: IVec3) -> Self {
        Self { min: IVec3::ZERO, max: dimensions - 1 }
    }

    /// Whether `point` is in the box.
    #[inline]
    pub fn contains(&self, point: IVec3) -> bool {
        (self.min.cmple(point) & point.cmple(self.max)).all()
    }

    /// The points in both boxes, if there are any.
    #[inline]
    pub fn intersection(self, other: Self) -> Option<Self> {
        let (min, max) = (self.min.max(other.min), self.max.min(other.max));
        min.cmple(max).all().then_some(Self { min, max })
    }

    /// The box around two points.
    #[inline]
    pub fn around(a: IVec3, b: IVec3) -> Self {
        Self { min: a.min(b), max: a.max(b) }
    }

    /// The box moved by `offset`.
    #[inline]
    #[must_use]
    pub fn shifted(self, offset: IVec3) -> Self {
        Self { min: self.min + offset, max: self.max + offset }
    }

    /// The box moved outward by `margin` on each side.
    #[inline]
    #[must_use]
    pub fn grown(self, margin: IVec3) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    /// A box of two or more points, cut across its longest side.
    #[inline]
    pub fn halves(self) -> [Self; 2] {
        let axis = (self.max - self.min).max_position();
        let [mut lower, mut upper] = [self; 2];
        lower.max[axis] = self.min[axis] + (self.max[axis] - self.min[axis]) / 2;
        upper.min[axis] = lower.max[axis] + 1;
        [lower, upper]
    }

    /// The number of points.
    #[inline]
    pub fn volume(&self) -> u64 {
        let size = self.max - self.min + 1;
        (size.x as u64 * size.y as u64).saturating_mul(size.z as u64)
    }

    /// The point after `point`, counting along x, then y, then z.
    #[inline]
    pub fn after(&self, point: IVec3) -> Option<IVec3> {
        if point.x < self.max.x {
            Some(point + IVec3::X)
        } else if point.y < self.max.y {
            Some(IVec3::new(self.min.x, point.y + 1, point.z))
        } else {
            (point.z < self.max.z).then(|| self.min.with_z(point.z + 1))
        }
    }

    /// All points, x fastest.
    #[inline]
    pub fn points(self) -> impl Iterator<Item = IVec3> + Clone {
        std::iter::successors(Some(self.min), move |&point| self.after(point))
    }
}
