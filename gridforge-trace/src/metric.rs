//! Distances between the centres of voxels.
//!
//! On one lattice they follow from places, so they are the same wherever in the world the voxels are.

use glam::IVec3;
use gridforge_core::internal::{GridIndexing, Lattice};
use gridforge_core::{GridWorld, Voxel};

/// A point is surely on one side of a plane once it is this many of the lattice's rounding errors from it.
pub(crate) const ROUNDING_MARGIN: f32 = 4.0;

#[inline]
pub(crate) fn place_of(voxel: &Voxel) -> IVec3 {
    voxel.grid().geometry().first() + IVec3::from(voxel.index())
}

/// The short way from one voxel to another in places, if they are on one lattice.
#[inline]
pub(crate) fn offset(from: &Voxel, to: &Voxel) -> Option<IVec3> {
    let own = from.grid().geometry();
    let theirs = to.grid().geometry();
    let is_shared = std::ptr::eq(own, theirs) || own.lattice() == theirs.lattice();
    is_shared.then(|| own.period().shorten(place_of(to) - place_of(from)))
}

#[inline]
pub(crate) fn squared_length(lattice: &Lattice, offset: IVec3) -> f64 {
    let size = lattice.size().as_dvec3();
    let offset = offset.as_dvec3();
    let [x, y, z] = ((offset * size) * (offset * size)).to_array();
    if lattice.hex().is_none() {
        return x + z + y;
    }
    // Neighbouring hexes are the square root of 3 radii apart, and their axes 60 degrees.
    let hexes = offset.x * offset.x + offset.x * offset.z + offset.z * offset.z;
    hexes * (3.0 * size.x * size.x) + y
}

#[inline]
pub(crate) fn squared_distance(world: &GridWorld, from: &Voxel, to: &Voxel) -> f64 {
    match offset(from, to) {
        Some(offset) => squared_length(from.grid().geometry().lattice(), offset),
        None => world.offset(from.center(), to.center()).as_dvec3().length_squared(),
    }
}

/// The most that still rounds to `limit`, so that a limit of `SQRT_2` admits a diagonal.
#[inline]
pub(crate) fn widened(limit: f32) -> f64 {
    f64::from(limit).midpoint(limit.next_up().into())
}

/// The shorter of a lattice's sides in XZ, in world units.
#[inline]
pub(crate) fn narrow_side(lattice: &Lattice) -> f32 {
    lattice.size().x.min(lattice.size().z)
}
