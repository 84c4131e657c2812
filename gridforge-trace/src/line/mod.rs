//! The voxels on a segment, in order.
//!
//! - [`segment`] gives every point of the segment a *time*, which grows from start to end.
//! - [`route`] finds the grids on the way, in the order they are entered.
//! - [`walk`] steps through one grid with exact arithmetic.
//! - [`run`] does the same steps quickly, for as long as rounding cannot matter.
//!
//! [`Merge`] puts the walks in order by time, since at a seam a line can be in several grids at once.

mod route;
mod run;
mod segment;
mod walk;

use glam::{IVec3, Vec3};
use gridforge_core::{GridWorld, WorldVoxelIndex};
use smallvec::SmallVec;

use route::Route;
use run::Run;
use segment::Segment;
use walk::Walk;

pub(crate) struct Line<'w> {
    /// While it is active, it stands in for the last of the merge's walks.
    run: Option<Run>,
    stage: Stage<'w>,
}

#[expect(clippy::large_enum_variant, reason = "a line must not allocate")]
enum Stage<'w> {
    Unstarted(&'w GridWorld, [Vec3; 2]),
    /// Most lines are one run that ends at this index, and never need the rest.
    Whole(&'w GridWorld, [Vec3; 2], IVec3),
    Merging(Merge<'w>),
}

struct Merge<'w> {
    segment: Segment<'w>,
    route: Route<'w>,
    /// Eight grids can meet at a corner.
    walks: SmallVec<[Walk<'w>; 8]>,
}

impl<'w> Line<'w> {
    #[inline]
    pub fn new(world: &'w GridWorld, from: Vec3, to: Vec3) -> Self {
        Self { run: None, stage: Stage::Unstarted(world, [from, to]) }
    }

    /// The next voxel, where no run can tell.
    fn next_slowly(&mut self) -> Option<WorldVoxelIndex> {
        match self.stage {
            Stage::Unstarted(world, ends) => {
                if let Some((run, goal)) = Run::whole(world, ends[0], ends[1]) {
                    self.stage = Stage::Whole(world, ends, goal);
                    return Some(self.run.insert(run).voxel());
                }
                self.begin_merge(world, ends);
            }
            Stage::Whole(_, _, goal)
                if self.run.as_ref().is_some_and(|run| run.index() == goal) =>
            {
                return None;
            }
            Stage::Whole(world, ends, _) => self.begin_merge(world, ends),
            Stage::Merging(_) => {}
        }
        let Stage::Merging(merge) = &mut self.stage else { return None };
        merge.next(&mut self.run)
    }

    #[inline(never)]
    fn begin_merge(&mut self, world: &'w GridWorld, [from, to]: [Vec3; 2]) {
        let segment = Segment::new(world, from, to);
        self.stage =
            Stage::Merging(Merge { route: Route::new(&segment), segment, walks: SmallVec::new() });
        if let (Stage::Merging(merge), Some(_)) = (&mut self.stage, &self.run) {
            // The walk that the run has stood in for from the start.
            let grid = merge.route.enter_by(&merge.segment, f64::INFINITY);
            merge.walks.extend(grid.and_then(|grid| Walk::new(&merge.segment, grid)));
        }
    }
}

impl Merge<'_> {
    #[inline(never)]
    fn next(&mut self, run: &mut Option<Run>) -> Option<WorldVoxelIndex> {
        let segment = &self.segment;
        if let (Some(run), Some(walk)) = (run.take(), self.walks.last_mut()) {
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
        *run = walk.start_run(segment, horizon);
        if run.is_some() || walk.advance(segment) {
            self.walks.push(walk);
        }
        Some(voxel)
    }
}

impl Iterator for Line<'_> {
    type Item = WorldVoxelIndex;

    #[inline]
    fn next(&mut self) -> Option<WorldVoxelIndex> {
        self.run.as_mut().and_then(Run::step).or_else(|| self.next_slowly())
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
            let Some(voxel) = self.next_slowly() else { return state };
            state = f(state, voxel);
        }
    }
}
