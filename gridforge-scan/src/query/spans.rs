//! From a box in the world to the occupied stretches of rows in it.

use std::ops::Range;

use glam::IVec3;
use gridforge_core::internal::{GridsTouching, IndexBox, Within};
use gridforge_core::{Aabb, Grid, GridWorld};

use crate::kernel::LANES;
use crate::store::{ROW_CELLS, Row, RowTable, Rows, split_cell};

/// The scan cells of one grid that a box covers.
#[derive(Clone, Copy, Debug)]
struct Window<'w> {
    rows: &'w Rows,
    table: &'w RowTable,
    places: IndexBox,
    /// The first covered cell in the first rows along x, and the last in the last.
    cells: (usize, usize),
    groups: u64,
}

impl<'w> Window<'w> {
    #[inline(always)]
    fn new(rows: &'w Rows, grid: &Grid, bounds: &Aabb, groups: u64) -> Option<Self> {
        let table = rows.table(grid.id())?;
        let cells = grid.overlay().cells_of(grid.geometry().indices_near(bounds));
        let ((min, first), (max, last)) = (split_cell(cells.min), split_cell(cells.max));
        Some(Self { rows, table, places: IndexBox { min, max }, cells: (first, last), groups })
    }

    /// Whether to try each place, rather than ask the table which ones are occupied. Asking costs
    /// more to start, but bounds the work by what the grid holds.
    #[inline]
    fn is_small(&self) -> bool {
        self.places.volume() <= 32
    }

    /// The row at `place` and its blocks that hold the covered cells. The first and last block may
    /// hold others too, which the kernel's test is just as right for.
    #[inline(always)]
    fn span(&self, place: IVec3) -> Option<(&'w Row, Range<usize>)> {
        let row = &self.rows[self.table.get(place)?];
        let first = if place.x == self.places.min.x { self.cells.0 } else { 0 };
        let last = if place.x == self.places.max.x { self.cells.1 } else { ROW_CELLS - 1 };
        let lanes = row.offsets(first, last);
        (row.groups & self.groups != 0 && !lanes.is_empty())
            .then(|| (row, lanes.start / LANES..lanes.end.div_ceil(LANES)))
    }
}

/// Calls `f` with each row that may hold one of `groups` within `bounds`, and the blocks to test.
#[inline(always)]
pub(crate) fn for_each_span<'w>(
    rows: &'w Rows,
    world: &GridWorld,
    bounds: Aabb,
    groups: u64,
    mut f: impl FnMut(&'w Row, Range<usize>),
) {
    for grid in world.grids_touching(bounds) {
        let Some(window) = Window::new(rows, grid, &bounds, groups) else { continue };
        let mut places = Places::new(&window);
        while let Some(place) = places.next(&window) {
            if let Some((row, blocks)) = window.span(place) {
                f(row, blocks);
            }
        }
    }
}

/// The places of a window that are worth a look.
#[derive(Clone, Debug)]
enum Places<'w> {
    Each(Option<IVec3>),
    Occupied(Within<'w>),
}

impl<'w> Places<'w> {
    #[inline(always)]
    fn new(window: &Window<'w>) -> Self {
        if window.is_small() {
            Self::Each(Some(window.places.min))
        } else {
            Self::Occupied(window.table.within(window.places))
        }
    }

    #[inline(always)]
    fn next(&mut self, window: &Window) -> Option<IVec3> {
        match self {
            Self::Each(next) => next.inspect(|&place| *next = window.places.after(place)),
            Self::Occupied(places) => places.next(),
        }
    }
}

/// The spans of [`for_each_span`], in the same order, one at a time.
#[derive(Clone, Debug)]
pub(super) struct Spans<'w> {
    rows: &'w Rows,
    bounds: Aabb,
    groups: u64,
    grids: GridsTouching<'w>,
    current: Option<(Window<'w>, Places<'w>)>,
}

impl<'w> Spans<'w> {
    #[inline]
    pub fn new(rows: &'w Rows, world: &'w GridWorld, bounds: Aabb, groups: u64) -> Self {
        Self { rows, bounds, groups, grids: world.grids_touching(bounds), current: None }
    }
}

impl<'w> Iterator for Spans<'w> {
    type Item = (&'w Row, Range<usize>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if let Some((window, places)) = &mut self.current {
                while let Some(place) = places.next(window) {
                    if let Some(span) = window.span(place) {
                        return Some(span);
                    }
                }
            }
            let window = Window::new(self.rows, self.grids.next()?, &self.bounds, self.groups);
            self.current = window.map(|window| (window, Places::new(&window)));
        }
    }
}
