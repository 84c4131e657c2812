//! What lies beyond each side of a grid, so that crossing a seam takes no search.
//!
//! A grid has 26 *sides*: its faces, edges and corners. For each it counts the adjacent grids of
//! its own lattice, and XORs their slots together. Among chunks the count is one or zero, so the
//! XOR is the neighbour's slot; a side with more falls back to a search. *Foreign* grids, those of
//! other lattices, have one count for all sides. In a world that wraps, grids across an edge count
//! too, including the grid itself.

use glam::IVec3;

use super::neighbor_bits::{duplicate_steps, step_number};
use super::{GridLookup, GridWrapping};
use crate::grid::GridIndexing;
use crate::space::{AabbMath, IndexBox};
use crate::wrap::LatticePeriod;
use crate::{Aabb, Grid, GridId, GridWorld, ObstacleMask};

/// The grids against one side.
#[derive(Clone, Copy, Debug, Default)]
struct Side {
    count: u32,
    /// The exclusive or of their slots, which is the slot of a grid that is alone.
    slot_xor: u32,
}

#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub(crate) struct Seams {
    /// A bit for each of -x, -y, -z, +x, +y and +z toward which some side has a grid.
    pub linked_faces: u32,
    /// The [`duplicate_steps`] of its lattice.
    pub duplicate_steps: u32,
    /// How many grids of other lattices may touch it.
    pub foreign_grids: u32,
    sides: [Side; 27],
}

/// The side of the grid with these `dimensions` that `index` is beyond.
#[inline]
fn side_of(index: IVec3, dimensions: IVec3) -> IVec3 {
    IVec3::from(index.cmpge(dimensions)) - IVec3::from(index.cmplt(IVec3::ZERO))
}

/// How another grid touches a grid.
enum Relation {
    /// It is on the same lattice, and touches these sides.
    Adjacent(IndexBox),
    /// It is on another lattice, and may touch anywhere.
    Foreign,
}

/// A box that every grid which touches `grid` reaches into.
fn surroundings(grid: &Grid) -> Aabb {
    grid.geometry().contact_search_box(grid.bounds())
}

/// How `other`, moved by `shift` places, touches `grid`. A foreign grid is reported once for all
/// its wrapped images, when `shift` is zero. Swapping the grids never changes whether the result is
/// `None`.
fn relation(world: &GridWorld, grid: &Grid, other: &Grid, shift: IVec3) -> Option<Relation> {
    let (own, theirs) = (grid.geometry(), other.geometry());
    if own.lattice() != theirs.lattice() {
        let reaches = |a, b: &Grid| world.pieces_of(surroundings(a)).intersects(&b.bounds());
        let is_near = shift == IVec3::ZERO && reaches(grid, other) && reaches(other, grid);
        return is_near.then_some(Relation::Foreign);
    }
    let with_border = IndexBox { min: IVec3::NEG_ONE, max: own.dimensions() };
    let IndexBox { min, max } =
        theirs.indices().shifted(theirs.first() + shift - own.first()).intersection(with_border)?;
    let [min, max] = [min, max].map(|index| side_of(index, own.dimensions()));
    Some(Relation::Adjacent(IndexBox { min, max }))
}

impl Seams {
    pub fn new(period: &LatticePeriod) -> Self {
        Self { duplicate_steps: duplicate_steps(period.length()), ..Self::default() }
    }

    fn count(&mut self, relation: &Relation, other: GridId, change: i32) {
        let Relation::Adjacent(sides) = relation else {
            self.foreign_grids = self.foreign_grids.wrapping_add_signed(change);
            return;
        };
        for side in sides.points() {
            let side = &mut self.sides[step_number(side)];
            side.count = side.count.wrapping_add_signed(change);
            side.slot_xor ^= other.slot;
        }
        let all = IndexBox { min: IVec3::NEG_ONE, max: IVec3::ONE }.points();
        let faces = |side: IVec3| {
            side.cmplt(IVec3::ZERO).bitmask() | side.cmpgt(IVec3::ZERO).bitmask() << 3
        };
        let linked = all.filter(|&side| self.sides[step_number(side)].count > 0);
        self.linked_faces = linked.fold(0, |linked, side| linked | faces(side));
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

    /// Updates the seams of `grid` and of the grids that touch it. `change` is 1 just before it is
    /// inserted, and -1 just after it is removed.
    pub(super) fn count_seams(&mut self, grid: &mut Grid, change: i32) {
        let near: Vec<_> = self.grids_around(grid).map(Grid::id).collect();
        for shift in grid.geometry().period().shifts() {
            for &id in &near {
                let other = self.grid(id).expect("it was just found");
                let both =
                    relation(self, grid, other, shift).zip(relation(self, other, grid, -shift));
                if let Some(((there, back), other)) = both.zip(self.grid_mut(id)) {
                    grid.seams.count(&there, id, change);
                    other.seams.count(&back, grid.id, change);
                    if let Relation::Foreign = there {
                        self.lattice_seams = self.lattice_seams.wrapping_add_signed(change.into());
                    }
                }
            }
            if let Some(itself) = relation(self, grid, grid, shift).filter(|_| shift != IVec3::ZERO)
            {
                grid.seams.count(&itself, grid.id, change);
            }
        }
    }

    /// For an index outside `grid`: the grid of the same lattice that holds it, and the index
    /// there.
    #[inline(always)]
    pub(crate) fn grid_beside(&self, grid: &Grid, index: IVec3) -> Option<(&Grid, IVec3)> {
        let other = self.find_beside(grid, index.x, index.y, index.z)?;
        Some((other, other.geometry().index_at(index.wrapping_add(grid.geometry().first()))))
    }

    /// Takes scalars and returns one pointer, so that the inlined caller keeps its values in
    /// registers.
    #[cold]
    #[inline(never)]
    fn find_beside(&self, grid: &Grid, x: i32, y: i32, z: i32) -> Option<&Grid> {
        let geometry = grid.geometry();
        let index = IVec3::new(x, y, z);
        let side = grid.seams.sides[step_number(side_of(index, geometry.dimensions()))];
        let place = index.wrapping_add(geometry.first());
        if side.count == 1 {
            let other = self.grid_in_slot(side.slot_xor as usize)?;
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

/// Whether nothing stops `mask` in a range of indices, which may extend one voxel beyond the grid.
/// `None` if that would take a search for other grids. The range must not cross a wrapped edge.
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
    if !is_adjacent.all() || grid.seams.foreign_grids > 0 {
        return None;
    }
    let [first, last] = [range.min, range.max].map(|it| side_of(it, geometry.dimensions()));
    for z in first.z..last.z + 1 {
        for y in first.y..last.y + 1 {
            for x in first.x..last.x + 1 {
                let side = IVec3::new(x, y, z);
                let other = match grid.seams.sides[step_number(side)] {
                    _ if side == IVec3::ZERO => grid,
                    Side { count: 0, .. } => continue,
                    Side { count: 1, slot_xor } => world.grid_in_slot(slot_xor as usize)?,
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
