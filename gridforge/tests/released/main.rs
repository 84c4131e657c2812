//! What programs written against a release rely on: its checksums, its saves, and the serde form of
//! the types that they keep in files of their own.
//!
//! Every value here was produced by a release. None may ever change; add to them instead. So none
//! rests on what a release may change: a slide, a tie between paths, or an unspecified order.

#![allow(deprecated, reason = "released programs use the old names")]

mod checksums_0_1;
mod checksums_0_2;
#[cfg(feature = "serde")]
mod saves_0_2;
#[cfg(feature = "serde")]
mod serde_forms;

use gridforge::prelude::*;

fn voxel(grid: GridId, index: [i32; 3]) -> WorldVoxelIndex {
    WorldVoxelIndex::new(grid, index.into())
}

fn hexes() -> GridConfiguration {
    GridConfiguration::hex(
        [40.5, 0.0, -3.0],
        HexLayout::pointy(0.9).with_layer_height(1.5),
        [6, 2, 6],
    )
}
