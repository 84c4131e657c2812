//! A world that is one layer of boxes, read as rows of bits.
//!
//! Fields of view and searches have tuned versions for such maps. They work on copies of these rows,
//! so they see neither seams nor wrapped edges.

use glam::{IVec2, IVec3, Vec3Swizzles};
use gridforge_core::internal::{Cycle, GridIndexing, GridLookup, IndexBox, Lattice, MapReader};
use gridforge_core::{Aabb, Grid, GridWorld, ObstacleMask, WorldVoxelIndex};

/// Its places are x and z, and count on past a wrapped edge.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FlatMap<'w> {
    reader: MapReader<'w>,
    mask: ObstacleMask,
    hull: Aabb,
    layer: i32,
}

impl<'w> FlatMap<'w> {
    /// The map, if all of the world is in the one layer of `grid`.
    pub fn new(world: &'w GridWorld, grid: &'w Grid, mask: ObstacleMask) -> Option<Self> {
        let (geometry, hull) = (grid.geometry(), world.hull()?);
        let heights = |bounds: Aabb| [bounds.min.y, bounds.max.y];
        // In a period of one or two voxels, some steps are missing.
        let has_all_steps = |period: i32| !(1..=2).contains(&period);
        let is_flat = world.has_one_lattice()
            && !geometry.is_hex()
            && geometry.dimensions().y == 1
            && heights(hull) == heights(grid.bounds())
            && geometry.cycle().period().xz().to_array().into_iter().all(has_all_steps);
        let (reader, layer) = (MapReader::new(world, grid), geometry.first().y);
        is_flat.then_some(Self { reader, mask, hull, layer })
    }

    #[inline]
    pub fn lattice(&self) -> &'w Lattice {
        self.reader.lattice()
    }

    #[inline]
    pub fn cycle(&self) -> &'w Cycle {
        self.reader.last().0.geometry().cycle()
    }

    /// The lowest and the highest place that a voxel can have.
    pub fn corners(&self) -> [IVec2; 2] {
        let (lattice, inward) = (self.lattice(), self.lattice().size() / 2.0);
        [self.hull.min + inward, self.hull.max - inward].map(|it| lattice.slabs(it).xz())
    }

    /// The handle for a place in some grid.
    #[inline(always)]
    pub fn handle(&mut self, place: IVec2) -> Option<WorldVoxelIndex> {
        let (grid, index) = self.reader.grid_at(IVec3::new(place.x, self.layer, place.y))?;
        Some(grid.handle(index))
    }

    /// Calls `f` for each part of a grid in a rectangle, with its indices and its offset from `corner`.
    #[inline]
    pub fn each_part(
        &self,
        corner: IVec2,
        size: IVec2,
        mut f: impl FnMut(&'w Grid, IndexBox, IVec2),
    ) {
        let min = corner.extend(self.layer).xzy();
        let whole = IndexBox { min, max: min + (size - 1).extend(0).xzy() };
        let (cycle, lattice) = (self.cycle(), self.lattice());
        let (period, wraps) = (cycle.period(), IVec3::from(cycle.axes()).with_y(0));
        let lap = |place: IVec3| {
            if wraps == IVec3::ZERO {
                return IVec3::ZERO;
            }
            (place - cycle.first()).div_euclid(period.max(IVec3::ONE)) * wraps
        };
        for lap in (IndexBox { min: lap(whole.min), max: lap(whole.max) }).points() {
            let range = whole.shifted(-lap * period);
            let area = Aabb { min: lattice.center(range.min), max: lattice.center(range.max) };
            for grid in self.reader.world().grids_touching(area) {
                let own = range.shifted(-grid.geometry().first());
                if let Some(part) = own.intersection(grid.geometry().indices()) {
                    f(grid, part, (part.min - own.min).xz());
                }
            }
        }
    }

    /// Sets the bits of the voxels that exist, and of those that are blocked, in a rectangle up to 64
    /// wide. Both lists have a word for each of its rows.
    pub fn read(&self, corner: IVec2, width: i32, exists: &mut [u64], blocked: &mut [u64]) {
        self.each_part(corner, IVec2::new(width, exists.len() as i32), |grid, part, offset| {
            let (size, first) = (part.max - part.min + 1, offset.y as usize);
            let exists = &mut exists[first..][..size.z as usize];
            match grid.sparse_voxels() {
                None => {
                    let span = u64::MAX >> (64 - size.x) << offset.x;
                    exists.iter_mut().for_each(|row| *row |= span);
                }
                Some(voxels) => {
                    for at in voxels.within(part).map(|index| index - part.min) {
                        exists[at.z as usize] |= 1 << (offset.x + at.x);
                    }
                }
            }
            let planes = grid.planes(self.mask);
            if !planes.is_empty() {
                planes.copy_rows(part, &mut blocked[first..], offset.x as u32);
            }
        });
    }
}

/// The positions of the set bits of a word, lowest first.
#[inline(always)]
pub(crate) fn ones(mut word: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let bit = std::num::NonZero::new(word)?.trailing_zeros();
        word &= word - 1;
        Some(bit)
    })
}
