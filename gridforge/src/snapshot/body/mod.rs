//! The body of a snapshot: a sequence of `postcard` values.

mod columns;
mod decode;
mod encode;
mod index_shape;
mod records;
mod version_1;

use gridforge_scan::internal::IndexedOccupant;

pub(super) use columns::{decode_column, encode_column};
pub(super) use decode::decode;
pub(super) use encode::encode;
pub(super) use records::Kind;

use crate::{Body, VoxelOccupant};

pub(super) const VERSION: u32 = 3;

/// What an occupant says of itself.
fn claims(occupant: &impl VoxelOccupant) -> IndexedOccupant {
    IndexedOccupant {
        id: occupant.global_id(),
        position: occupant.position(),
        group: occupant.group_id(),
        body: Body::POINT,
    }
}
