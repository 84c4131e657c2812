use gridforge_core::internal::{GridLookup, GridWrapping};
use gridforge_core::{Grid, GridId, GridWorld};

use super::timeline::Timeline;

/// Finds the grids that a segment meets, in the order it enters them, without allocating.
///
/// It looks ahead through a window of time, which doubles while it finds nothing. Where the world
/// wraps it takes a plainer way, and gives all grids under the segment's box at the start.
pub(super) struct Route<'w> {
    world: &'w GridWorld,
    /// The next grid, and when it is entered.
    upcoming: Option<(f64, &'w Grid)>,
    /// When the segment ends or leaves the world.
    end: f64,
    /// Those still to give, where the world wraps.
    at_once: Vec<&'w Grid>,
}

impl<'w> Route<'w> {
    /// `first` is the grid that the segment starts in.
    pub fn new(world: &'w GridWorld, timeline: &Timeline, first: Option<&Grid>) -> Self {
        let mut route = Self { world, upcoming: None, end: timeline.horizon, at_once: Vec::new() };
        if world.periods().is_some() {
            let area = timeline.bounds_between([timeline.span[0], timeline.horizon]);
            route.at_once.extend(world.grids_under(area));
            route.at_once.sort_unstable_by_key(|grid| grid.id());
        } else if let Some([start, end]) = world.hull().and_then(|hull| timeline.clip(&hull)) {
            route.end = route.end.min(end).max(start);
            let window =
                first.map_or((end - start) / 64.0, |grid| shortest_crossing(timeline, grid));
            route.look_ahead(timeline, start, None, window);
        }
        route
    }

    /// The next grid, if it is entered by `due`.
    #[inline]
    pub fn enter_by(&mut self, timeline: &Timeline, due: f64) -> Option<&'w Grid> {
        let Some((time, grid)) = self.upcoming.take_if(|&mut (time, _)| time <= due) else {
            return self.at_once.pop();
        };
        self.look_ahead(timeline, time, Some(grid.id()), shortest_crossing(timeline, grid));
        Some(grid)
    }

    /// Finds the first grid after `(start, last)`, ordered by time of entry and then by handle.
    fn look_ahead(
        &mut self,
        timeline: &Timeline,
        start: f64,
        last: Option<GridId>,
        mut window: f64,
    ) {
        let mut from = start;
        loop {
            let until = if from + window > from { (from + window).min(self.end) } else { self.end };
            let entries = self.world.grids_touching(timeline.bounds_between([from, until]));
            self.upcoming = entries
                .filter_map(|grid| Some((timeline.clip(&grid.bounds())?[0], grid)))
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
fn shortest_crossing(timeline: &Timeline, grid: &Grid) -> f64 {
    (grid.bounds().size().as_dvec3() / timeline.slope.abs()).min_element() * 1.01
}
