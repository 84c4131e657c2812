use gridforge_core::internal::{GridIndexing, GridLookup};
use gridforge_core::{Grid, GridId};

use super::Segment;

/// Finds the grids that a segment meets, in the order it enters them, without allocating.
///
/// It looks ahead through a window of time, which doubles while it finds nothing.
pub(super) struct Route<'w> {
    /// The next grid, and when it is entered.
    upcoming: Option<(f64, &'w Grid)>,
    /// When the segment leaves the world, or NaN if `upcoming` is the only grid.
    end: f64,
}

impl<'w> Route<'w> {
    pub fn new(segment: &Segment<'w>) -> Self {
        let only = |grid: Option<&'w Grid>| Self {
            upcoming: grid.map(|grid| (segment.span[0], grid)),
            end: f64::NAN,
        };
        let [from, to] = segment.ends;
        let first = segment.owners[0].map(|(grid, _)| grid);
        if segment.span[0].is_nan() {
            return only(None);
        }
        // A box grid is convex, and clear of its faces no other grid has a share in the segment.
        let holds_all = |grid: &Grid| {
            let geometry = grid.geometry();
            geometry.hex().is_none()
                && geometry.sure_index(from).and(geometry.sure_index(to)).is_some()
        };
        if from == to || first.is_some_and(holds_all) {
            return only(first);
        }
        let Some([start, end]) = segment.world.hull().and_then(|hull| segment.clip(&hull)) else {
            return only(None);
        };
        let mut route = Self { upcoming: None, end };
        let window = first.map_or((end - start) / 64.0, shortest_crossing(segment));
        route.look_ahead(segment, start, None, window);
        route
    }

    /// When the next grid is entered.
    pub fn next_entry(&self) -> f64 {
        self.upcoming.map_or(f64::INFINITY, |(time, _)| time)
    }

    /// The next grid, if it is entered by `due`.
    #[inline]
    pub fn enter_by(&mut self, segment: &Segment<'w>, due: f64) -> Option<&'w Grid> {
        let (time, grid) = self.upcoming.take_if(|&mut (time, _)| time <= due)?;
        if !self.end.is_nan() {
            self.look_ahead(segment, time, Some(grid.id()), shortest_crossing(segment)(grid));
        }
        Some(grid)
    }

    /// Finds the first grid after `(start, last)`, ordered by time of entry and then by handle.
    fn look_ahead(
        &mut self,
        segment: &Segment<'w>,
        start: f64,
        last: Option<GridId>,
        mut window: f64,
    ) {
        let mut from = start;
        loop {
            let until = if from + window > from { (from + window).min(self.end) } else { self.end };
            let entries = segment.world.grids_touching(segment.bounds_between([from, until]));
            self.upcoming = entries
                .filter_map(|grid| Some((segment.clip(&grid.bounds())?[0], grid)))
                .filter(|&(time, grid)| {
                    time <= until && (last.is_none() || (time, Some(grid.id())) > (start, last))
                })
                .min_by(|a, b| {
                    (a.0, a.1.id()).partial_cmp(&(b.0, b.1.id())).expect("times are not NaN")
                });
            if self.upcoming.is_some() || until >= self.end {
                return;
            }
            (from, window) = (until, window * 2.0);
        }
    }
}

/// A little over the time it takes to cross a grid, as a guess at when the next one comes.
fn shortest_crossing(segment: &Segment) -> impl Fn(&Grid) -> f64 + use<> {
    let pace = segment.pace.abs();
    move |grid| (grid.bounds().size().as_dvec3() * pace).min_element() * 1.01
}
