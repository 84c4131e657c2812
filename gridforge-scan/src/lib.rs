#![doc = include_str!("../README.md")]
// Only the kernel is exempt.
#![deny(unsafe_code)]
#![cfg_attr(docsrs, feature(doc_cfg))]

mod batch;
mod body;
mod cast;
mod error;
mod event;
mod kernel;
mod manager;
mod occupant;
mod query;
mod rows;
mod scratch;
mod sensor;
mod store;
mod tolerance;

pub use batch::{ManagerNeighborhoodsMut, NearbyHits, Neighborhoods, Pairs};
pub use body::Body;
pub use cast::{Cast, Impact, ImpactTarget, Impacts};
pub use error::{OccupantError, Rejected, UpdateRejected};
pub use event::OccupantEvent;
pub use manager::{OccupantManager, Registration, Reordering, ScanCell, Ticket};
pub use occupant::{GlobalId, GroupId, Occupant, VoxelOccupant};
pub use query::{Hit, Neighbor, Scan, ScanFilter, ScanIter, ScanRegion, Touching};
pub use sensor::Sensor;

/// The former name of [`ManagerNeighborhoodsMut`].
#[deprecated(
    since = "0.3.0",
    note = "renamed to `ManagerNeighborhoodsMut`, to tell it from `gridforge::NeighborhoodsMut`"
)]
pub type NeighborhoodsMut<'w, O> = ManagerNeighborhoodsMut<'w, O>;

/// What the `gridforge` crate builds on. Not part of the public API.
#[doc(hidden)]
pub mod internal {
    pub use crate::batch::{BatchQuery, Results};
    pub use crate::kernel::SimdLevel;
    pub use crate::manager::{
        IndexedOccupant, ManagerPersistence, ManagerState, ManagerTesting, RegistrationState,
        residents, transfer_occupants,
    };
    pub use crate::rows::{RowsSnapshot, TableSnapshot};
}
