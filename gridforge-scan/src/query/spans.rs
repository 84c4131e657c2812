//! From a box in the world to the *spans* in it: the occupied stretches of rows.

use std::ops::Range;

use glam::IVec3;
use gridforge_core::internal::{GridsTouching, IndexBox, WideBox, Within};
use gridforge_core::{GridId, GridWorld};

use crate::store::{ROW_CELLS, Row, RowTable, Rows, split_cell};

/// Up to this many places are tried one by one. For more, the table lists the occupied ones, which
/// costs more to start but bounds the work by what the grid holds.
const FEW_PLACES: u64 = 32;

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
    cells: (usize, usize),
}

impl<'w> Search<'w> {
    #[inline(always)]
    fn window(&self, grid: GridId) -> Option<Window<'w>> {
        let table = self.rows.table(grid)?;
        let cells = table.cells_near(self.world, &self.bounds)?;
        let ((min, first), (max, last)) = (split_cell(cells.min), split_cell(cells.max));
        Some(Window { table, places: IndexBox { min, max }, cells: (first, last) })
    }

    #[inline(always)]
    fn span(&self, window: &Window, x: i32, row: &'w Row) -> Option<(&'w Row, Range<usize>)> {
        let first = if x == window.places.min.x { window.cells.0 } else { 0 };
        let last = if x == window.places.max.x { window.cells.1 } else { ROW_CELLS - 1 };
        (row.groups & self.groups != 0).then(|| (row, row.span(first, last)))
    }

    /// The quick way for a small search: calls `f` with each span, in the order of [`Spans`].
    /// Returns `false`, perhaps after some calls, if the search is not small.
    #[inline(always)]
    pub fn each_if_small(&self, mut f: impl FnMut(&'w Row, Range<usize>)) -> bool {
        let (mut is_small, rows) = (true, self.rows.as_slice());
        self.world.each_grid_touching(
            &self.bounds,
            #[inline(always)]
            |grid| {
                let Some(window) = self.window(grid) else { return };
                if window.places.volume() > FEW_PLACES {
                    is_small = false;
                    return;
                }
                window.table.each_in(window.places, |x, row| {
                    if let Some((row, blocks)) = self.span(&window, x, &rows[row as usize]) {
                        f(row, blocks);
                    }
                });
            },
        );
        is_small
    }

    pub fn spans(self) -> Spans<'w> {
        Spans { grids: self.world.grids_touching(self.bounds.into()), search: self, current: None }
    }
}

/// The place after `place`, in the order of [`RowTable::each_in`].
#[inline(always)]
fn after(range: IndexBox, place: IVec3) -> Option<IVec3> {
    if place.z < range.max.z {
        Some(place.with_z(place.z + 1))
    } else if place.y < range.max.y {
        Some(IVec3::new(place.x, place.y + 1, range.min.z))
    } else {
        (place.x < range.max.x).then(|| range.min.with_x(place.x + 1))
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
                        next.inspect(|&place| *next = after(window.places, place))
                    }
                    Places::Occupied(places) => places.next(),
                };
                let Some(place) = place else { break };
                if let Some(row) = window.table.get(place)
                    && let Some(span) = self.search.span(window, place.x, &self.search.rows[row])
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
