//! A segment in a world of several lattices: a k-way merge of one [`Traversal`] for each, by the time at
//! which the segment enters each voxel.
//!
//! Comparing times is slow, and needed only near a seam. So the traversal with the earliest voxel takes
//! the *lead* and runs on by itself, until it pauses short of where another could have a voxel.
//!
//! A traversal is started only when the segment comes to a grid of its lattice. Those grids are found by
//! searching the segment one stretch at a time, no further than needed.

use gridforge_core::internal::{GridIndexing, GridLookup, GridWrapping, Lattice};
use gridforge_core::{Grid, GridWorld, Voxel};
use smallvec::SmallVec;

use super::Traversal;
use super::segment::{Owners, Parametric, Segment};

/// The box around a stretch grows faster than its length, so one with more grids than this is too long.
const MANY_GRIDS: u32 = 16;

pub(crate) struct Merge<'w> {
    world: &'w GridWorld,
    segment: Segment,
    owners: Owners<'w>,
    line: Parametric,
    /// The traversal that gave the last voxel, and its index among the others.
    lead: Option<(Traversal<'w>, usize)>,
    /// The others, in the order they were started, which settles ties.
    waiting: SmallVec<[Waiting<'w>; 4]>,
    /// The lattices whose traversals have been started.
    started: SmallVec<[&'w Lattice; 32]>,
    /// No other lattice is entered before this time. It is infinite once there are no more.
    horizon: f64,
    /// The grid that is entered just then, if one is known.
    upcoming: Option<&'w Grid>,
    /// The length of the next stretch to search, as a time.
    stretch: f64,
    /// When the segment ends or leaves the world.
    end: f64,
    /// A world that wraps is not searched by stretches. These are all the grids under the segment's box.
    wrapped_grids: Vec<&'w Grid>,
}

/// A traversal, its next voxel, and when the segment enters and leaves that.
struct Waiting<'w> {
    traversal: Traversal<'w>,
    voxel: Voxel<'w>,
    interval: [f64; 2],
}

impl<'w> Merge<'w> {
    #[inline]
    pub(super) fn new(world: &'w GridWorld, segment: Segment, owners: Owners<'w>) -> Self {
        let line = Parametric::new(&segment);
        let mut wrapped_grids = Vec::new();
        let mut horizon = f64::INFINITY;
        let mut stretch = 0.0;
        let mut end = line.to_time;
        if world.periods().is_some() {
            wrapped_grids.extend(world.grids_under(line.bounds_between([line.span[0], end])));
            wrapped_grids.sort_unstable_by_key(|grid| grid.id());
        } else if let Some([enter, leave]) =
            world.bounding_box().and_then(|bounds| line.clip(&bounds))
        {
            horizon = enter;
            end = end.min(leave).max(enter);
            // A guess at when the next grid comes: a little over the time it takes to cross the first.
            stretch = owners[0].map_or((leave - enter) / 64.0, |(grid, _)| {
                (grid.bounds().size().as_dvec3() / line.slope.abs()).min_element() * 1.01
            });
        }
        Self {
            world,
            segment,
            owners,
            line,
            lead: None,
            waiting: SmallVec::new(),
            started: SmallVec::new(),
            horizon,
            upcoming: None,
            stretch,
            end,
            wrapped_grids,
        }
    }

    /// The traversal whose voxels come next, for as long as it has any.
    #[inline]
    pub(super) fn lead(&mut self) -> Option<&mut Traversal<'w>> {
        self.lead.as_mut().map(|(traversal, _)| traversal)
    }

    /// The next voxel once the lead has no more. Its traversal becomes the lead.
    pub(super) fn change_lead(&mut self) -> Option<Voxel<'w>> {
        if let Some((traversal, _)) = &mut self.lead {
            traversal.unpause();
            if let Some((voxel, interval)) = next_of(traversal, &self.line) {
                let (traversal, nth) = self.lead.take()?;
                self.waiting.insert(nth, Waiting { traversal, voxel, interval });
            }
        }
        let nth = self.earliest()?;
        let Waiting { traversal, voxel, interval } = self.waiting.remove(nth);
        let (lead, _) = self.lead.insert((traversal, nth));
        let until = self.waiting.iter().map(|it| it.interval[0]).fold(self.horizon, f64::min);
        if until <= interval[0] {
            lead.pause();
        } else if until < f64::INFINITY {
            lead.pause_before(self.line.point(until));
        }
        Some(voxel)
    }

    /// The traversal with the earliest voxel, after starting those of the lattices that are met by then.
    fn earliest(&mut self) -> Option<usize> {
        loop {
            let intervals = self.waiting.iter().map(|it| it.interval).enumerate();
            let earliest = intervals.reduce(|a, b| if b.1 < a.1 { b } else { a });
            let time = earliest.map_or(f64::INFINITY, |(_, [enter, _])| enter);
            let Some(grid) = self.next_lattice_by(time) else {
                return earliest.map(|(nth, _)| nth);
            };
            let lattice = grid.geometry().lattice();
            self.started.push(lattice);
            if self.started.len() == self.world.lattice_count() {
                self.horizon = f64::INFINITY;
            }
            let mut owners = self.owners;
            for owner in &mut owners {
                owner.take_if(|(grid, _)| grid.geometry().lattice() != lattice);
            }
            let mut traversal = Traversal::new(self.world, grid, self.segment, owners);
            if owners[0].is_none() {
                traversal.skip_empty_space();
            }
            if let Some((voxel, interval)) = next_of(&mut traversal, &self.line) {
                self.waiting.push(Waiting { traversal, voxel, interval });
            }
        }
    }

    /// The first grid of a lattice that has not been started, if the segment enters one by `time`.
    fn next_lattice_by(&mut self, time: f64) -> Option<&'w Grid> {
        while self.horizon <= time && self.horizon < f64::INFINITY {
            if let Some(grid) = self.upcoming.take() {
                return Some(grid);
            }
            self.search_stretch();
        }
        std::iter::from_fn(|| self.wrapped_grids.pop())
            .find(|grid| !self.started.contains(&grid.geometry().lattice()))
    }

    /// Moves the horizon on by a stretch, or to the first grid of a new lattice in that. Of grids that are
    /// entered at the same time, the lowest id comes first.
    fn search_stretch(&mut self) {
        let from = self.horizon;
        let until =
            if from + self.stretch > from { (from + self.stretch).min(self.end) } else { self.end };
        self.horizon = until;
        let mut grids = 0;
        for grid in self.world.grids_touching(self.line.bounds_between([from, until])) {
            grids += 1;
            if !self.started.contains(&grid.geometry().lattice())
                && let Some([time, _]) = self.line.clip(&grid.bounds())
                && time <= self.horizon
                && self.upcoming.is_none_or(|other| time < self.horizon || grid.id() < other.id())
            {
                self.horizon = time;
                self.upcoming = Some(grid);
            }
        }
        self.stretch *= if grids > MANY_GRIDS { 0.5 } else { 2.0 };
        if self.upcoming.is_none() && until >= self.end {
            self.horizon = f64::INFINITY;
        }
    }
}

impl<'w> Iterator for Merge<'w> {
    type Item = Voxel<'w>;

    #[inline(never)]
    fn next(&mut self) -> Option<Voxel<'w>> {
        self.lead().and_then(Traversal::next).or_else(|| self.change_lead())
    }
}

#[inline]
fn next_of<'w>(traversal: &mut Traversal<'w>, line: &Parametric) -> Option<(Voxel<'w>, [f64; 2])> {
    let voxel = traversal.next()?;
    Some((voxel, line.interval(traversal.lattice(), traversal.place_of_last(&voxel))))
}
