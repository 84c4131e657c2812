/// Why a search has no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PathError {
    /// No steps lead from the start to the goal.
    #[error("no route leads from the start to the goal")]
    NoRoute,
    /// The search reached its [limit](crate::Navigator::with_max_voxels), so there may or may not be a route.
    #[error("the search gave up at its limit of voxels, which `with_max_voxels` raises")]
    GaveUp,
    /// The start or the goal is stale, of another world, or missing from its grid.
    ///
    /// A `tracing` warning tells which end it is, and gives its handle.
    #[error(
        "the start or the goal does not exist: its handle is stale, or its grid has no such voxel"
    )]
    NoSuchVoxel,
    /// The goal is blocked, has no room for the walker, or has an impassable cost.
    #[error("the goal is blocked, impassable, or has no room for the walker's radius or size")]
    BlockedGoal,
    /// The [radius](crate::Navigator::with_radius) is negative, NaN, or over 32 voxels.
    #[error("the navigator's radius is negative, NaN, or over 32 voxels")]
    InvalidRadius,
    /// A side of the walker's [size](crate::Navigator::with_size) is 0, or over 64 voxels.
    #[error("the navigator's width or height is 0, or over 64 voxels")]
    InvalidSize,
    /// Its [climb or drop](crate::Navigator::on_ground) is over 4,096 voxels.
    #[error("the navigator's climb or drop is over 4,096 voxels")]
    InvalidClimbOrDrop,
    /// It is more than one voxel wide, and starts on hexes.
    #[error("on hexes the navigator's width must be 1; `with_radius` makes it wider there")]
    WideOnHexes,
    /// A walker with a size, or on the ground, neither fits at the start nor has a step from there.
    #[error(
        "the walker does not fit at the start, and has no step from it: a voxel that it would cover is \
         blocked or missing, as with a height over 1 on a flat map"
    )]
    NoRoomAtStart,
    /// An end is in the air, and the walker would fall off the map from there, or over 4,096 voxels.
    #[error("the start or the goal is in the air, with no blocked voxel below it to stand on")]
    NoFloor,
}
