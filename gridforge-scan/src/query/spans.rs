//! From a box in the world to the *spans* in it: the occupied stretches of rows.

use std::ops::Range;

use glam::IVec3;
use gridforge_core::internal::{GridsTouching, IndexBox, WideBox, Within};
use gridforge_core::{GridId, GridWorld};

use crate::store::{ROW_CELLS, Row, RowTable, Rows, split_cell};

/// Up to this many places are tried one by one. For more, the table lists the occupied ones, which
/// costs more to start but bounds the work by what the grid holds.
const FEW_PLACES: u64 = 32;

/// A search of up to this many places, in up to this many grids, is small.
pub(super) const FEW_SPANS: usize = 18;
const FEW_GRIDS: usize = 8;

/// What a query asks of the rows.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Search<'w> {
    pub rows: &'w Rows,
    pub world: &'w GridWorld,
    pub bounds: WideBox,
    /// Rows with none of these [`Row::groups`] are passed by.
    pub groups: u64,
}

/// The scan cells of one grid that a search covers.
#[derive(Clone, Copy, Debug)]
struct Window<'w> {
    table: &'w RowTable,
    places: IndexBox,
    /// The first covered cell in the first rows along x, and the last in the last.
    cells: (u16, u16),
}

impl Window<'_> {
    /// The first and last covered cell in the rows at `x`.
    #[inline(always)]
    fn cells_at(&self, x: i32) -> (u16, u16) {
        let first = if x == self.places.min.x { self.cells.0 } else { 0 };
        (first, if x == self.places.max.x { self.cells.1 } else { ROW_CELLS as u16 - 1 })
    }
}

impl<'w> Search<'w> {
    #[inline(always)]
    fn window(&self, grid: GridId) -> Option<Window<'w>> {
        let table = self.rows.table(grid)?;
        let cells = table.cells_near(self.world, &self.bounds)?;
        let ((min, first), (max, last)) = (split_cell(cells.min), split_cell(cells.max));
        Some(Window { table, places: IndexBox { min, max }, cells: (first as u16, last as u16) })
    }

    #[inline(always)]
    fn span(&self, row: &'w Row, (first, last): (u16, u16)) -> Option<(&'w Row, Range<usize>)> {
        (row.groups & self.groups != 0).then(|| (row, row.span(first.into(), last.into())))
    }

    /// If the search is small, calls `f` with each span in the order of [`Spans`] and returns `true`.
    ///
    /// It goes in stages, each of which starts loading all that the next will read, so that the
    /// cache misses overlap.
    #[inline(always)]
    pub fn each_if_small(&self, mut f: impl FnMut(&'w Row, Range<usize>)) -> bool {
        let (mut grids, mut grid_count) = ([None; FEW_GRIDS], 0);
        self.world.each_grid_touching(
            &self.bounds,
            #[inline(always)]
            |grid| {
                self.rows.prefetch_table(*grid);
                grids[grid_count % FEW_GRIDS] = Some(grid);
                grid_count += 1;
            },
        );
        let Some(grids) = grids.get(..grid_count) else { return false };

        let (mut found, mut count, rows) = ([(0, (0, 0)); FEW_SPANS], 0, self.rows.as_slice());
        let mut budget = FEW_SPANS as u64;
        for &grid in grids {
            let Some(window) = grid.and_then(|&grid| self.window(grid)) else { continue };
            let Some(left) = budget.checked_sub(window.places.volume()) else { return false };
            budget = left;
            window.table.each_in(window.places, |x, row| {
                Row::prefetch(rows.as_ptr().wrapping_add(row as usize));
                found[count] = (row, window.cells_at(x));
                count += 1;
            });
        }

        for &(row, cells) in &found[..count] {
            if let Some((row, blocks)) = self.span(&rows[row as usize], cells) {
                f(row, blocks);
            }
        }
        true
    }

    pub fn spans(self) -> Spans<'w> {
        Spans { grids: self.world.grids_touching(self.bounds.into()), search: self, current: None }
    }
}

#[derive(Clone, Debug)]
enum Places<'w> {
    Each(Option<IVec3>),
    Occupied(Within<'w>),
}

/// The spans of a search of any size, one at a time.
#[derive(Clone, Debug)]
pub(crate) struct Spans<'w> {
    search: Search<'w>,
    grids: GridsTouching<'w>,
    current: Option<(Window<'w>, Places<'w>)>,
}

impl<'w> Iterator for Spans<'w> {
    type Item = (&'w Row, Range<usize>);

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            while let Some((window, places)) = &mut self.current {
                let place = match places {
                    Places::Each(next) => {
                        next.inspect(|&place| *next = RowTable::place_after(window.places, place))
                    }
                    Places::Occupied(places) => places.next(),
                };
                let Some(place) = place else { break };
                if let Some(row) = window.table.get(place)
                    && let Some(span) =
                        self.search.span(&self.search.rows[row], window.cells_at(place.x))
                {
                    return Some(span);
                }
            }
            self.current = self.search.window(self.grids.next()?.id()).map(|window| {
                if window.places.volume() > FEW_PLACES {
                    (window, Places::Occupied(window.table.within(window.places)))
                } else {
                    (window, Places::Each(Some(window.places.min)))
                }
            });
        }
    }
}
