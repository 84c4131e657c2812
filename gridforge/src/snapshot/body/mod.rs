//! The body of a snapshot: a sequence of `postcard` values. Version 2 adds the shape of the index.

mod decode;
mod encode;
mod records;

use gridforge_scan::internal::Indexed;

pub(super) use decode::{Decoder, decode, decode_column};
pub(super) use encode::{Encoder, encode, encode_column};

use crate::VoxelOccupant;

pub(super) const VERSION: u32 = 2;

/// What an occupant says of itself.
fn claims(occupant: &impl VoxelOccupant) -> Indexed {
    Indexed { id: occupant.global_id(), position: occupant.position(), group: occupant.group_id() }
}
