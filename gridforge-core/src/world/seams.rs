//! What lies beyond each side of a grid, so that crossing a seam takes no search.
//!
//! A grid has 26 sides: its faces, edges and corners. For each it counts the grids of its own lattice
//! that lie against it there, and among chunks that is one or none. Grids of other lattices are
//! only counted as a whole. Where the world wraps, the images of grids count too, its own included.

use glam::IVec3;

use super::around::repeated_steps;
use super::{GridLookup, GridWrapping};
use crate::grid::GridIndexing;
use crate::space::{AabbMath, IndexBox};
use crate::wrap::Cycle;
use crate::{Aabb, Grid, GridId, GridWorld, ObstacleMask};

/// The grids against one side.
#[derive(Clone, Copy, Debug, Default)]
struct Side {
    count: u32,
    /// The exclusive or of their slots, which is the slot of a grid that is alone.
    slots: u32,
}

#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub(crate) struct Seams {
    /// A bit for each of -x, -y, -z, +x, +y and +z toward which some side has a grid.
    pub open_faces: u32,
    /// The steps that lead where another does, or nowhere, in a period of one or two voxels.
    pub repeats: u32,
    /// How many grids of other lattices may touch it.
    pub strangers: u32,
    sides: [Side; 27],
}

/// Numbers the sides, and likewise the steps to a neighbour, along x, then y, then z.
#[inline]
fn side_number(side: IVec3) -> usize {
    (side.x + 3 * side.y + 9 * side.z + 13) as usize
}

/// The side of the grid with these `dimensions` that `index` is beyond.
#[inline]
fn side_of(index: IVec3, dimensions: IVec3) -> IVec3 {
    IVec3::from(index.cmpge(dimensions)) - IVec3::from(index.cmplt(IVec3::ZERO))
}

/// What one grid is to another.
enum Relation {
    /// Of its lattice, and against these sides.
    Against(IndexBox),
    Stranger,
}

/// A box that every grid which touches `grid` reaches into.
fn surroundings(grid: &Grid) -> Aabb {
    grid.bounds().grown(grid.geometry().seam_tolerance(&grid.bounds()) * 2.0)
}

/// What the image of `other` is that lies `shift` places on. Of a stranger all images count as one, at
/// no shift. It is `None` both ways round or neither.
fn relation(world: &GridWorld, grid: &Grid, other: &Grid, shift: IVec3) -> Option<Relation> {
    let (own, theirs) = (grid.geometry(), other.geometry());
    if own.lattice() != theirs.lattice() {
        let reaches = |a, b: &Grid| world.pieces_of(surroundings(a)).intersects(&b.bounds());
        let is_near = shift == IVec3::ZERO && reaches(grid, other) && reaches(other, grid);
        return is_near.then_some(Relation::Stranger);
    }
    let rim = IndexBox { min: IVec3::NEG_ONE, max: own.dimensions() };
    let IndexBox { min, max } =
        theirs.indices().shifted(theirs.first() + shift - own.first()).intersection(rim)?;
    let [min, max] = [min, max].map(|index| side_of(index, own.dimensions()));
    Some(Relation::Against(IndexBox { min, max }))
}

impl Seams {
    pub fn new(cycle: &Cycle) -> Self {
        Self { repeats: repeated_steps(cycle.period()), ..Self::default() }
    }

    fn count(&mut self, relation: &Relation, other: GridId, change: i32) {
        let Relation::Against(sides) = relation else {
            return self.strangers = self.strangers.wrapping_add_signed(change);
        };
        for side in sides.points() {
            let side = &mut self.sides[side_number(side)];
            (side.count, side.slots) =
                (side.count.wrapping_add_signed(change), side.slots ^ other.slot);
        }
        let all = IndexBox { min: IVec3::NEG_ONE, max: IVec3::ONE }.points();
        let faces = |side: IVec3| {
            side.cmplt(IVec3::ZERO).bitmask() | side.cmpgt(IVec3::ZERO).bitmask() << 3
        };
        let open = all.filter(|&side| self.sides[side_number(side)].count > 0);
        self.open_faces = open.fold(0, |open, side| open | faces(side));
    }
}

impl GridWorld {
    /// The grids that may touch one.
    pub(super) fn grids_around(&self, grid: &Grid) -> impl Iterator<Item = &Grid> {
        // Hexes that are a step apart along both `q` and `r` do not touch, but are counted.
        self.grids_under(surroundings(grid).grown(match grid.hex_layout() {
            Some(_) => grid.geometry().voxel_size().with_y(0.0) * 2.0,
            None => glam::Vec3::ZERO,
        }))
    }

    /// Tells a grid that is not in the world, and those that touch it, that it comes (1) or has
    /// gone (-1).
    pub(super) fn count_seams(&mut self, grid: &mut Grid, change: i32) {
        let near: Vec<_> = self.grids_around(grid).map(Grid::id).collect();
        for shift in grid.geometry().cycle().shifts() {
            for &id in &near {
                let other = self.grid(id).expect("it was just found");
                let both =
                    relation(self, grid, other, shift).zip(relation(self, other, grid, -shift));
                if let Some(((there, back), other)) = both.zip(self.grid_mut(id)) {
                    grid.seams.count(&there, id, change);
                    other.seams.count(&back, grid.id, change);
                }
            }
            if let Some(itself) = relation(self, grid, grid, shift).filter(|_| shift != IVec3::ZERO)
            {
                grid.seams.count(&itself, grid.id, change);
            }
        }
    }

    /// The grid on the lattice of `grid` that is around `index`, which is outside `grid`, and the
    /// index there.
    #[inline(always)]
    pub(crate) fn grid_beside(&self, grid: &Grid, index: IVec3) -> Option<(&Grid, IVec3)> {
        let other = self.find_beside(grid, index.x, index.y, index.z)?;
        Some((other, other.geometry().index_at(index.wrapping_add(grid.geometry().first()))))
    }

    /// All that goes in and out fits in registers.
    #[cold]
    #[inline(never)]
    fn find_beside(&self, grid: &Grid, x: i32, y: i32, z: i32) -> Option<&Grid> {
        let (geometry, index) = (grid.geometry(), IVec3::new(x, y, z));
        let side = grid.seams.sides[side_number(side_of(index, geometry.dimensions()))];
        let place = index.wrapping_add(geometry.first());
        if side.count == 1 {
            let other = self.grid_in_slot(side.slots as usize)?;
            if other.geometry().has_index(other.geometry().index_at(place)) {
                return Some(other);
            }
        }
        let is_adjacent = (index.cmpge(IVec3::NEG_ONE) & index.cmple(geometry.dimensions())).all();
        if side.count <= 1 && is_adjacent {
            return None;
        }
        self.grid_around(geometry.lattice(), place).map(|(grid, _)| grid)
    }
}

/// Whether nothing stops `mask` in a range of a grid's indices, which may stick out of it by one. `None` if
/// its sides cannot tell. The range must be clear of wrapped edges.
#[inline(always)]
pub fn is_clear_around(
    world: &GridWorld,
    grid: &Grid,
    mask: ObstacleMask,
    range: IndexBox,
) -> Option<bool> {
    if grid.geometry().has_index(range.min) & grid.geometry().has_index(range.max) {
        return Some(grid.planes(mask).is_clear(range));
    }
    is_clear_across_seams(world, grid, mask, range)
}

#[inline(never)]
fn is_clear_across_seams(
    world: &GridWorld,
    grid: &Grid,
    mask: ObstacleMask,
    range: IndexBox,
) -> Option<bool> {
    let geometry = grid.geometry();
    let is_adjacent = range.min.cmpge(IVec3::NEG_ONE) & range.max.cmple(geometry.dimensions());
    if !is_adjacent.all() || grid.seams.strangers > 0 {
        return None;
    }
    let [first, last] = [range.min, range.max].map(|it| side_of(it, geometry.dimensions()));
    for z in first.z..last.z + 1 {
        for y in first.y..last.y + 1 {
            for x in first.x..last.x + 1 {
                let side = IVec3::new(x, y, z);
                let other = match grid.seams.sides[side_number(side)] {
                    _ if side == IVec3::ZERO => grid,
                    Side { count: 0, .. } => continue,
                    Side { count: 1, slots } => world.grid_in_slot(slots as usize)?,
                    Side { .. } => return None,
                };
                let part = range.shifted(geometry.first() - other.geometry().first());
                let part = part.intersection(other.geometry().indices());
                if part.is_some_and(|part| !other.planes(mask).is_clear(part)) {
                    return Some(false);
                }
            }
        }
    }
    Some(true)
}
