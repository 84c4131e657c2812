use glam::Vec3;

use crate::{Aabb, GridId, VoxelIndex, WorldVoxelIndex};

/// Why a grid, voxel, obstacle or blocker was refused. The world is unchanged.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum GridError {
    /// A corner or origin is NaN or infinite.
    #[error("bounds must be finite, but one corner is {corner}")]
    NonFiniteBounds {
        /// The corner or origin given.
        corner: Vec3,
    },
    /// A voxel size, hex radius or layer height is not a usable length.
    #[error("{what} must be a finite, positive length from 1e-12 to 1e12, but is {value}")]
    InvalidSize {
        /// Which setting it is.
        what: &'static str,
        /// The value given.
        value: f32,
    },
    /// The scan cell size or a hex grid's cell count is zero.
    #[error("{what} must be at least 1 voxel, but is 0")]
    ZeroCount {
        /// Which setting it is.
        what: &'static str,
    },
    /// The grid reaches further out than `f32` can tell voxels apart.
    #[error("bounds reach {corner}, beyond the limit of 2^20 voxels from the origin")]
    TooFarFromOrigin {
        /// A corner that is out of range.
        corner: Vec3,
    },
    /// A dense grid would be too large. A sparse one has no such limit.
    #[error(
        "a dense grid of {voxels} voxels is over the limit of 2^32; split it or make it sparse"
    )]
    TooManyVoxels {
        /// How many voxels it would have.
        voxels: u64,
    },
    /// The new grid shares space with an existing one.
    #[error("the new grid overlaps {other}; grids may only touch")]
    Overlap {
        /// The existing grid.
        other: GridId,
    },
    /// The grid was removed, or belongs to another world.
    #[error("{grid} is not in this world")]
    NoSuchGrid {
        /// The handle given.
        grid: GridId,
    },
    /// The voxel's grid is gone, or does not have it.
    #[error("{voxel} does not exist, or its grid is no longer in the world")]
    NoSuchVoxel {
        /// The handle given.
        voxel: WorldVoxelIndex,
    },
    /// A sparse voxel lies outside its grid's bounds.
    #[error("voxel {index} is outside its grid, whose last voxel is {last}")]
    IndexOutOfBounds {
        /// The index given.
        index: VoxelIndex,
        /// The highest index in the grid.
        last: VoxelIndex,
    },
    /// Voxels can be added to and removed from sparse grids only.
    #[error("{grid} is dense; only sparse grids gain and lose voxels")]
    NotSparse {
        /// The dense grid.
        grid: GridId,
    },
    /// The voxel still holds something.
    #[error("{voxel} still has {what}")]
    VoxelInUse {
        /// The voxel that was to be removed.
        voxel: WorldVoxelIndex,
        /// What it holds: `"obstacles"`, `"occupants"` or `"partitions"`.
        what: &'static str,
    },
    /// The token is a blocker's, and only that blocker places it.
    #[error("the obstacle token belongs to a blocker")]
    BlockerToken,
    /// A blocker would cover too many voxels, now or with the grid or voxel being added.
    #[error("the blocker from {} to {} would cover more than the limit of 2^26 voxels", .region.min, .region.max)]
    BlockerTooLarge {
        /// The blocker's region.
        region: Aabb,
    },
    /// All blockers together would cover too many voxels.
    #[error("the blockers together would cover more than the limit of 2^28 voxels")]
    TooManyBlockedVoxels,
    /// Blockers would take too much memory, since they are thin and long, or very many.
    #[error(
        "the blockers together would reach into more than the limit of 2^22 tiles of 512 voxels"
    )]
    TooManyBlockedTiles,
    /// An obstacle or blocker was given a mask with no bit.
    #[error("the obstacle's mask is empty, so it would stop nothing; bits go from 0 to 31")]
    EmptyMask,
    /// The grid is too large to be asked about voxel by voxel.
    #[error("{grid} has {voxels} voxels, over the limit of 2^30 for setting them all at once")]
    TooLargeForBulk {
        /// The grid given.
        grid: GridId,
        /// How many voxels it has.
        voxels: u64,
    },
    /// A period is empty or not finite.
    #[error("the period along {axis} must be finite and not empty, but is from {min} to {max}")]
    InvalidPeriod {
        /// `'x'`, `'y'` or `'z'`.
        axis: char,
        /// The minimum given.
        min: f32,
        /// The maximum given.
        max: f32,
    },
    /// The wrap was set after a grid was added.
    #[error("the wrap must be set before the first grid, but the world has {grid}")]
    WrapTooLate {
        /// One of the world's grids.
        grid: GridId,
    },
    /// The grid's voxels do not divide the period.
    #[error("the period of {period} along {axis} is not a whole number of voxels of {voxel_size}")]
    PeriodNotWhole {
        /// `'x'`, `'y'` or `'z'`.
        axis: char,
        /// The period's length, in world units.
        period: f32,
        /// The voxels' size along that axis.
        voxel_size: f32,
    },
    /// The grid does not lie within the period.
    #[error(
        "the grid, snapped to whole voxels, sticks out of the period from {min} to {max} along {axis}"
    )]
    OutsidePeriod {
        /// `'x'`, `'y'` or `'z'`.
        axis: char,
        /// Where the period starts.
        min: f32,
        /// Where it ends.
        max: f32,
    },
    /// A world that wraps takes only grids of boxes.
    #[error("a world that wraps cannot have a hex grid")]
    WrappedHexes,
}
