//! The voxels on a segment in a world of several lattices: those of each lattice's track, in the
//! order that the segment enters them.
//!
//! Comparing times is slow, and needed only near a seam. So the track with the earliest voxel takes
//! the lead and runs on by itself, until it pauses short of where another could have one.

use gridforge_core::internal::GridIndexing;
use gridforge_core::{GridWorld, Voxel};
use smallvec::SmallVec;

use super::Track;
use super::route::Route;
use super::segment::{Owners, Segment};
use super::timeline::Timeline;

pub(crate) struct Merge<'w> {
    world: &'w GridWorld,
    segment: Segment,
    owners: Owners<'w>,
    timeline: Timeline,
    route: Route<'w>,
    /// The track that gave the last voxel, and its place among the others.
    lead: Option<(Track<'w>, usize)>,
    /// The others, in the order they were started, which settles ties.
    tracks: SmallVec<[Pending<'w>; 4]>,
}

/// A track, its next voxel, and when the segment enters and leaves that.
struct Pending<'w> {
    track: Track<'w>,
    voxel: Voxel<'w>,
    stay: [f64; 2],
}

impl<'w> Merge<'w> {
    #[inline]
    pub(super) fn new(world: &'w GridWorld, segment: Segment, owners: Owners<'w>) -> Self {
        let timeline = Timeline::new(&segment);
        let route = Route::new(world, &timeline, owners[0].map(|(grid, _)| grid));
        Self { world, segment, owners, timeline, route, tracks: SmallVec::new(), lead: None }
    }

    /// The track whose voxels come next, for as long as it has any.
    #[inline]
    pub(super) fn lead(&mut self) -> Option<&mut Track<'w>> {
        self.lead.as_mut().map(|(track, _)| track)
    }

    /// The next voxel once the lead has no more. Its track becomes the lead.
    pub(super) fn change_lead(&mut self) -> Option<Voxel<'w>> {
        if let Some((track, _)) = &mut self.lead {
            track.unpause();
            if let Some((voxel, stay)) = next_of(track, &self.timeline) {
                let (track, nth) = self.lead.take()?;
                self.tracks.insert(nth, Pending { track, voxel, stay });
            }
        }
        let nth = self.earliest()?;
        let Pending { track, voxel, stay } = self.tracks.remove(nth);
        let (lead, _) = self.lead.insert((track, nth));
        let horizon = self.tracks.iter().map(|it| it.stay[0]).fold(self.route.horizon(), f64::min);
        if horizon <= stay[0] {
            lead.pause();
        } else if horizon < f64::INFINITY {
            lead.pause_before(self.timeline.point(horizon));
        }
        Some(voxel)
    }

    /// The track with the earliest voxel, after starting those of the lattices that are met by then.
    fn earliest(&mut self) -> Option<usize> {
        loop {
            let stays = self.tracks.iter().map(|it| it.stay).enumerate();
            let earliest = stays.reduce(|a, b| if b.1 < a.1 { b } else { a });
            let due = earliest.map_or(f64::INFINITY, |(_, [enter, _])| enter);
            let Some(grid) = self.route.enter_by(&self.timeline, due) else {
                return earliest.map(|(nth, _)| nth);
            };
            let lattice = grid.geometry().lattice();
            let mut owners = self.owners;
            for owner in &mut owners {
                owner.take_if(|(grid, _)| grid.geometry().lattice() != lattice);
            }
            let mut track = Track::new(self.world, grid, self.segment, owners);
            if owners[0].is_none() {
                track.skip_void();
            }
            if let Some((voxel, stay)) = next_of(&mut track, &self.timeline) {
                self.tracks.push(Pending { track, voxel, stay });
            }
        }
    }
}

impl<'w> Iterator for Merge<'w> {
    type Item = Voxel<'w>;

    #[inline(never)]
    fn next(&mut self) -> Option<Voxel<'w>> {
        self.lead().and_then(Track::next).or_else(|| self.change_lead())
    }
}

#[inline]
fn next_of<'w>(track: &mut Track<'w>, timeline: &Timeline) -> Option<(Voxel<'w>, [f64; 2])> {
    let voxel = track.next()?;
    Some((voxel, timeline.stay(track.lattice(), track.place_of_last(&voxel))))
}
