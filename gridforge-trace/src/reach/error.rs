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
    #[error(
        "the start or the goal does not exist: its handle is stale, or its grid has no such voxel"
    )]
    NoSuchVoxel,
    /// The goal is blocked, is too near a wall for the radius, or has an impassable cost.
    #[error("the goal is blocked, impassable, or too near a wall for the radius")]
    BlockedGoal,
    /// The [radius](crate::Navigator::with_radius) is negative, NaN, or over 32 voxels.
    #[error("the navigator's radius is negative, NaN, or over 32 voxels")]
    InvalidRadius,
}
