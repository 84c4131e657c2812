//! Copying a box of places into rows of bits, whichever grids it lies in.
//!
//! Views and searches work on such copies, so they see neither seams nor wrapped edges. Places count on
//! past such an edge.

use glam::IVec3;
use gridforge_core::internal::{GridIndexing, GridLookup, IndexBox, Lattice, LatticePeriod};
use gridforge_core::{Aabb, Grid, GridWorld, ObstacleMask};

/// Which voxels get a bit.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Select {
    Existing,
    Blocking(ObstacleMask),
}

/// What one grid, or one image of it, has of a box of places.
#[derive(Clone, Copy, Debug)]
pub(crate) struct GridPart<'w> {
    pub grid: &'w Grid,
    pub places: IndexBox,
    /// The place that this image gives the grid's first voxel.
    pub first: IVec3,
}

/// Calls `f` with each part of a box of places.
#[inline]
pub(crate) fn each_grid_part<'w>(
    world: &'w GridWorld,
    lattice: &Lattice,
    period: &LatticePeriod,
    places: IndexBox,
    mut f: impl FnMut(GridPart<'w>),
) {
    let length = period.length();
    let image_of = |place: IVec3| {
        if length == IVec3::ZERO {
            return IVec3::ZERO;
        }
        (place - period.first()).div_euclid(length.max(IVec3::ONE)) * IVec3::from(period.axes())
    };
    for image in (IndexBox { min: image_of(places.min), max: image_of(places.max) }).points() {
        let range = places.shifted(-image * length);
        let area = Aabb { min: lattice.center(range.min), max: lattice.center(range.max) };
        for grid in world.grids_touching(area) {
            let geometry = grid.geometry();
            let first = geometry.first() + image * length;
            if let Some(places) = places.intersection(geometry.indices().shifted(first))
                && (world.has_one_lattice() || geometry.lattice() == lattice)
            {
                f(GridPart { grid, places, first });
            }
        }
    }
}

impl GridPart<'_> {
    /// Sets bits in rows of 64 places along x. The first row starts at `corner`, and the others follow it
    /// along the axis `ACROSS`, which is y or z.
    #[inline]
    pub fn copy<const ACROSS: usize>(&self, select: Select, corner: IVec3, rows: &mut [u64]) {
        let last = corner + IVec3::X * 63 + IVec3::AXES[ACROSS] * (rows.len() as i32 - 1);
        let Some(places) = self.places.intersection(IndexBox { min: corner, max: last }) else {
            return;
        };
        let indices = places.shifted(-self.first);
        let start = places.min - corner;
        let size = places.max - places.min + 1;
        let rows = &mut rows[start[ACROSS] as usize..][..size[ACROSS] as usize];
        match (select, self.grid.sparse_voxels()) {
            (Select::Existing, None) => {
                let span = u64::MAX >> (64 - size.x) << start.x;
                rows.iter_mut().for_each(|row| *row |= span);
            }
            (Select::Existing, Some(voxels)) => {
                for at in voxels.within(indices).map(|index| index - indices.min) {
                    rows[at[ACROSS] as usize] |= 1 << (start.x + at.x);
                }
            }
            (Select::Blocking(mask), _) => {
                let planes = self.grid.planes(mask);
                if !planes.is_empty() {
                    planes.copy_rows::<ACROSS>(indices, rows, start.x as u32);
                }
            }
        }
    }
}

/// The positions of the set bits of a word, lowest first.
#[inline]
pub(crate) fn ones(mut word: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let bit = std::num::NonZero::new(word)?.trailing_zeros();
        word &= word - 1;
        Some(bit)
    })
}
