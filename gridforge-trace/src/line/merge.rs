use glam::IVec3;
use gridforge_core::internal::{GridIndexing, GridWrapping, Lattice};
use gridforge_core::{GridWorld, Voxel};
use smallvec::SmallVec;

use super::Track;
use super::route::Route;
use super::segment::{Owners, Segment};
use super::timeline::Timeline;

/// The voxels on a segment in a world of several lattices. It starts a lattice's track when it comes
/// to the first of its grids.
pub(crate) struct Merge<'w> {
    world: &'w GridWorld,
    segment: Segment,
    owners: Owners<'w>,
    timeline: Timeline,
    route: Route<'w>,
    tracks: SmallVec<[Pending<'w>; 4]>,
    started: SmallVec<[&'w Lattice; 32]>,
}

/// A voxel, and the place that the walk had for it.
type Found<'w> = (Voxel<'w>, IVec3);

/// A track, its next voxel, and when the segment enters and leaves that.
struct Pending<'w> {
    track: Track<'w>,
    found: Found<'w>,
    stay: [f64; 2],
}

impl<'w> Merge<'w> {
    pub(super) fn new(world: &'w GridWorld, segment: Segment) -> Self {
        let (timeline, (owners, _)) = (Timeline::new(&segment), segment.owners(world));
        let route = Route::new(world, &timeline, owners[0].map(|(grid, _)| grid));
        Self {
            world,
            segment,
            owners,
            timeline,
            route,
            tracks: SmallVec::new(),
            started: SmallVec::new(),
        }
    }
}

fn next_of<'w>(track: &mut Track<'w>, timeline: &Timeline) -> Option<(Found<'w>, [f64; 2])> {
    let voxel = track.next()?;
    let place = track.place_of_last(&voxel);
    Some(((voxel, place), timeline.stay(track.lattice(), place)))
}

impl<'w> Iterator for Merge<'w> {
    type Item = Found<'w>;

    fn next(&mut self) -> Option<Found<'w>> {
        let earliest = loop {
            let stays = self.tracks.iter().map(|it| it.stay).enumerate();
            let earliest = stays.reduce(|a, b| if b.1 < a.1 { b } else { a });
            let due = earliest.map_or(f64::INFINITY, |(_, [enter, _])| enter);
            let Some(grid) = self.route.enter_by(&self.timeline, due) else { break earliest?.0 };
            let lattice = grid.geometry().lattice();
            if !self.started.contains(&lattice) {
                self.started.push(lattice);
                let owners =
                    self.owners.map(|it| it.filter(|it| it.0.geometry().lattice() == lattice));
                let mut track = Track::new(self.world, grid, self.segment, owners);
                if self.world.periods().is_none() {
                    track.approach(grid);
                }
                if let Some((found, stay)) = next_of(&mut track, &self.timeline) {
                    self.tracks.push(Pending { track, found, stay });
                }
            }
        };
        let pending = &mut self.tracks[earliest];
        let found = pending.found;
        match next_of(&mut pending.track, &self.timeline) {
            Some(next) => (pending.found, pending.stay) = next,
            None => _ = self.tracks.remove(earliest),
        }
        Some(found)
    }
}
