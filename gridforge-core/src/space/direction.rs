use glam::IVec3;

/// One step from a voxel to a neighbour, along the axes of [`VoxelIndex`](crate::VoxelIndex).
///
/// A box voxel has all 26. A hex voxel has 20: there `x` is `q` and `z` is `r`, and a step that
/// raises both, or lowers both, leads to no neighbour.
///
/// ```
/// # use gridforge_core::VoxelDirection;
/// assert_eq!(VoxelDirection::new(1, 0, -1), Some(VoxelDirection::POS_X_NEG_Z));
/// assert_eq!(VoxelDirection::POS_Y.opposite(), VoxelDirection::NEG_Y);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VoxelDirection([i8; 3]);

impl VoxelDirection {
    /// Toward higher x, or `q`.
    pub const POS_X: Self = Self([1, 0, 0]);
    /// Toward lower x, or `q`.
    pub const NEG_X: Self = Self([-1, 0, 0]);
    /// Up.
    pub const POS_Y: Self = Self([0, 1, 0]);
    /// Down.
    pub const NEG_Y: Self = Self([0, -1, 0]);
    /// Toward higher z, or `r`.
    pub const POS_Z: Self = Self([0, 0, 1]);
    /// Toward lower z, or `r`.
    pub const NEG_Z: Self = Self([0, 0, -1]);
    /// A diagonal between boxes; a face between hexes.
    pub const POS_X_NEG_Z: Self = Self([1, 0, -1]);
    /// A diagonal between boxes; a face between hexes.
    pub const NEG_X_POS_Z: Self = Self([-1, 0, 1]);
    /// A diagonal between boxes; hexes lack it.
    pub const POS_X_POS_Z: Self = Self([1, 0, 1]);
    /// A diagonal between boxes; hexes lack it.
    pub const NEG_X_NEG_Z: Self = Self([-1, 0, -1]);

    /// The direction with these steps. `None` unless each is -1, 0 or 1, and one is not 0.
    pub const fn new(x: i32, y: i32, z: i32) -> Option<Self> {
        match (x, y, z) {
            (0, 0, 0) => None,
            (-1..=1, -1..=1, -1..=1) => Some(Self([x as i8, y as i8, z as i8])),
            _ => None,
        }
    }

    /// The steps along x, y and z.
    pub const fn steps(self) -> [i32; 3] {
        [self.0[0] as i32, self.0[1] as i32, self.0[2] as i32]
    }

    /// The direction back.
    #[must_use]
    pub const fn opposite(self) -> Self {
        Self([-self.0[0], -self.0[1], -self.0[2]])
    }

    pub(crate) fn offset(self) -> IVec3 {
        self.steps().into()
    }
}
