use glam::Vec3;
use gridforge_core::WorldVoxelIndex;

use crate::GlobalId;

/// Why a call about an occupant was refused. Nobody moved, and no event was sent.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum OccupantError {
    /// No occupant has this id.
    #[error("no occupant has id {id}")]
    UnknownId {
        /// The id given.
        id: GlobalId,
    },
    /// Another occupant has this id.
    #[error("an occupant with id {id} is already registered")]
    DuplicateId {
        /// The id given.
        id: GlobalId,
    },
    /// The position is outside all grids, in a gap of a sparse one, or not finite.
    #[error("position {position} {}", if .position.is_finite() { "is outside every grid's voxels" } else { "is not finite" })]
    OutsideGrids {
        /// The position given.
        position: Vec3,
    },
    /// The voxel's grid is gone, or does not have it.
    #[error("{voxel} does not exist, or its grid is no longer in the world")]
    NoSuchVoxel {
        /// The handle given.
        voxel: WorldVoxelIndex,
    },
    /// `register_at` was given a voxel other than the one at the occupant's position.
    #[error("position {position} is not in {voxel}")]
    WrongVoxel {
        /// The voxel given.
        voxel: WorldVoxelIndex,
        /// The occupant's position.
        position: Vec3,
    },
    /// The voxel has an obstacle.
    #[error("{voxel} is blocked by an obstacle")]
    Blocked {
        /// The voxel that was to be entered.
        voxel: WorldVoxelIndex,
    },
    /// The voxel is at its grid's capacity.
    #[error("{voxel} is full: its capacity is {capacity}")]
    Full {
        /// The voxel that was to be entered.
        voxel: WorldVoxelIndex,
        /// How many occupants it takes.
        capacity: u32,
    },
    /// The occupant is already registered in the voxel.
    #[error("occupant {id} is already in {voxel}")]
    AlreadyInVoxel {
        /// The occupant.
        id: GlobalId,
        /// The voxel given.
        voxel: WorldVoxelIndex,
    },
    /// The occupant is not registered in the voxel.
    #[error("occupant {id} is not in {voxel}")]
    NotInVoxel {
        /// The occupant.
        id: GlobalId,
        /// The voxel given.
        voxel: WorldVoxelIndex,
    },
    /// An update changed the occupant's id.
    #[error("an update changed id {id} to {new_id}; the occupant is still registered as {id}")]
    IdChanged {
        /// The registered id, which stays in force.
        id: GlobalId,
        /// What the occupant now says.
        new_id: GlobalId,
    },
    /// A body's radius is negative or not finite.
    #[error("a body's radius must be finite and 0 or more, not {radius}")]
    InvalidRadius {
        /// The radius given.
        radius: f32,
    },
    /// A list that is to follow a [`Reordering`](crate::Reordering) does not have an item for each occupant.
    #[error("the list has {items} items, but {occupants} occupants were reordered")]
    WrongLength {
        /// The length of the list.
        items: usize,
        /// How many occupants there were.
        occupants: usize,
    },
}

/// A refused registration, with the occupant handed back.
#[non_exhaustive]
pub struct Rejected<O> {
    /// The occupant, unchanged.
    pub occupant: O,
    /// Why it was refused.
    pub reason: OccupantError,
}

/// A refused update. The position was put back; the closure's other edits stay.
#[non_exhaustive]
pub struct UpdateRejected<R> {
    /// What the closure returned, or `None` if the id was unknown and it never ran.
    pub value: Option<R>,
    /// Why it was refused.
    pub reason: OccupantError,
}

gridforge_core::impl_rejection!(Rejected, OccupantError);
gridforge_core::impl_rejection!(UpdateRejected, OccupantError);
