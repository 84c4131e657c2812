use gridforge_core::internal::{GridIndexing, GridLookup, GridWrapping, Lattice};
use gridforge_core::{Grid, GridWorld};
use smallvec::SmallVec;

use super::timeline::Timeline;

/// The box around a window grows faster than its length, so one with more grids than this is too long.
const MANY_GRIDS: u32 = 16;

/// Finds the first grid that a segment meets of each lattice, in the order it enters them.
///
/// It looks ahead through a window of time, and only as far as it is asked. Where the world wraps it
/// takes a plainer way, and picks them at the start from all grids under the segment's box.
pub(super) struct Route<'w> {
    world: &'w GridWorld,
    /// The lattices that it has given a grid of.
    met: SmallVec<[&'w Lattice; 32]>,
    /// No other lattice is entered before this time. It is infinite once there are no more.
    horizon: f64,
    /// The grid that is entered just then, if one is known.
    upcoming: Option<&'w Grid>,
    window: f64,
    /// When the segment ends or leaves the world.
    end: f64,
    /// Those still to give, where the world wraps.
    at_once: Vec<&'w Grid>,
}

impl<'w> Route<'w> {
    /// `first` is the grid that the segment starts in.
    #[inline]
    pub fn new(world: &'w GridWorld, timeline: &Timeline, first: Option<&Grid>) -> Self {
        let mut route = Self {
            world,
            met: SmallVec::new(),
            horizon: f64::INFINITY,
            upcoming: None,
            window: 0.0,
            end: timeline.horizon,
            at_once: Vec::new(),
        };
        if world.periods().is_some() {
            let area = timeline.bounds_between([timeline.span[0], timeline.horizon]);
            route.at_once.extend(world.grids_under(area));
            route.at_once.sort_unstable_by_key(|grid| grid.id());
        } else if let Some([start, end]) = world.hull().and_then(|hull| timeline.clip(&hull)) {
            route.horizon = start;
            route.end = route.end.min(end).max(start);
            route.window =
                first.map_or((end - start) / 64.0, |grid| shortest_crossing(timeline, grid));
        }
        route
    }

    /// A time before which no new lattice is entered.
    pub fn horizon(&self) -> f64 {
        self.horizon
    }

    /// The first grid of the next lattice, if it is entered by `due`.
    pub fn enter_by(&mut self, timeline: &Timeline, due: f64) -> Option<&'w Grid> {
        while self.horizon <= due && self.horizon < f64::INFINITY {
            if let Some(grid) = self.upcoming.take() {
                self.met.push(grid.geometry().lattice());
                if self.met.len() == self.world.lattice_count() {
                    self.horizon = f64::INFINITY;
                }
                return Some(grid);
            }
            self.look_ahead(timeline);
        }
        let grid = std::iter::from_fn(|| self.at_once.pop())
            .find(|grid| !self.met.contains(&grid.geometry().lattice()))?;
        self.met.push(grid.geometry().lattice());
        Some(grid)
    }

    /// Moves the horizon on by a window, or to the first grid of a new lattice in that. Grids that are
    /// entered at once go by their handles.
    fn look_ahead(&mut self, timeline: &Timeline) {
        let from = self.horizon;
        let until =
            if from + self.window > from { (from + self.window).min(self.end) } else { self.end };
        self.horizon = until;
        let mut grids = 0;
        for grid in self.world.grids_touching(timeline.bounds_between([from, until])) {
            grids += 1;
            if !self.met.contains(&grid.geometry().lattice())
                && let Some([time, _]) = timeline.clip(&grid.bounds())
                && time <= self.horizon
                && self.upcoming.is_none_or(|other| time < self.horizon || grid.id() < other.id())
            {
                self.horizon = time;
                self.upcoming = Some(grid);
            }
        }
        self.window *= if grids > MANY_GRIDS { 0.5 } else { 2.0 };
        if self.upcoming.is_none() && until >= self.end {
            self.horizon = f64::INFINITY;
        }
    }
}

/// A little over the time it takes to cross a grid, as a guess at when the next one comes.
fn shortest_crossing(timeline: &Timeline, grid: &Grid) -> f64 {
    (grid.bounds().size().as_dvec3() / timeline.slope.abs()).min_element() * 1.01
}
