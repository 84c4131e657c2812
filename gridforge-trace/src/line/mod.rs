//! The voxels on a segment, in order.
//!
//! - [`segment`] gives every point of the segment a *time*, which grows from start to end.
//! - [`route`] finds the grids on the way, in the order they are entered.
//! - [`walk`] steps through one grid with exact arithmetic.
//! - [`run`] does the same steps quickly, for as long as rounding cannot matter.
//!
//! [`Line`] merges the walks by time, since at a seam a line can be in several grids at once.

mod route;
mod run;
mod segment;
mod walk;

use glam::Vec3;
use gridforge_core::{GridWorld, WorldVoxelIndex};
use smallvec::SmallVec;

use route::Route;
use run::Run;
use segment::Segment;
use walk::Walk;

pub(crate) struct Line<'w> {
    /// Stands in for the last of `walks` while it is active.
    run: Option<Run>,
    segment: Segment<'w>,
    route: Route<'w>,
    /// Eight grids can meet at a corner.
    walks: SmallVec<[Walk<'w>; 8]>,
}

impl<'w> Line<'w> {
    #[inline]
    pub fn new(world: &'w GridWorld, from: Vec3, to: Vec3) -> Self {
        let segment = Segment::new(world, from, to);
        Self { run: None, route: Route::new(&segment), segment, walks: SmallVec::new() }
    }

    fn next_exactly(&mut self) -> Option<WorldVoxelIndex> {
        let segment = &self.segment;
        if let (Some(run), Some(walk)) = (self.run.take(), self.walks.last_mut()) {
            walk.resume_from(run.index());
            if !walk.advance(segment) {
                self.walks.pop();
            }
        }
        let earliest = loop {
            let earliest =
                (0..self.walks.len()).min_by(|&a, &b| self.walks[a].order(&self.walks[b]));
            let due = earliest.map_or(f64::INFINITY, |at| self.walks[at].time());
            let Some(grid) = self.route.enter_by(segment, due) else { break earliest? };
            self.walks.extend(Walk::new(segment, grid));
        };

        let mut walk = self.walks.remove(earliest);
        let voxel = walk.voxel();
        let horizon = self.walks.iter().map(Walk::time).fold(self.route.next_entry(), f64::min);
        self.run = walk.start_run(segment, horizon);
        if self.run.is_some() || walk.advance(segment) {
            self.walks.push(walk);
        }
        Some(voxel)
    }
}

impl Iterator for Line<'_> {
    type Item = WorldVoxelIndex;

    #[inline]
    fn next(&mut self) -> Option<WorldVoxelIndex> {
        self.run.as_mut().and_then(Run::step).or_else(|| self.next_exactly())
    }

    #[inline]
    fn fold<B, F: FnMut(B, WorldVoxelIndex) -> B>(mut self, mut state: B, mut f: F) -> B {
        loop {
            // A local copy stays in registers.
            if let Some(mut run) = self.run {
                while let Some(voxel) = run.step() {
                    state = f(state, voxel);
                }
                self.run = Some(run);
            }
            let Some(voxel) = self.next_exactly() else { return state };
            state = f(state, voxel);
        }
    }
}
