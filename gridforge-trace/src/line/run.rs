use glam::{DVec3, IVec3, Vec3};
use gridforge_core::internal::{GridIndexing, GridLookup};
use gridforge_core::{Grid, GridId, GridWorld, WorldVoxelIndex};

use super::Segment;

/// Times are counted in integers, since they compare sooner: this many ticks for the whole run.
const TICKS: f64 = (1u64 << 50) as f64;
/// Far past the end of any run, with room to add to.
const NEVER: f64 = (1u64 << 60) as f64;

/// The plain voxel walk of Amanatides and Woo, which stops whenever rounding could change a step:
/// when two crossings are too close to call, and shortly before the segment or the grid ends.
#[derive(Clone, Copy)]
pub(super) struct Run {
    /// When the next plane is crossed on each axis.
    next: [i64; 3],
    /// The time between planes on each axis.
    period: [i64; 3],
    /// More than the error in any difference of two times.
    margin: i64,
    until: i64,
    index: IVec3,
    step: IVec3,
    grid: GridId,
}

impl Run {
    /// Whether a run can go through `grid`: its voxels are boxes, and all of them exist.
    #[inline]
    pub fn suits(grid: &Grid) -> bool {
        grid.geometry().hex().is_none() && !grid.is_sparse()
    }

    /// A run over a whole segment that is well within a dense box grid, and the index it ends at.
    #[inline]
    pub fn whole(world: &GridWorld, from: Vec3, to: Vec3) -> Option<(Self, IVec3)> {
        let (grid, index) = world.sure_owner(from)?;
        let goal = grid.geometry().sure_index(to).filter(|_| Self::suits(grid))?;
        let pace = TICKS / (to.as_dvec3() - from.as_dvec3());
        Some((Self::new(grid, index, goal, from.as_dvec3(), pace, 2.0 * TICKS), goal))
    }

    /// A run through a dense box grid from `index` toward `goal`, that stops before `horizon`.
    pub fn between(
        segment: &Segment,
        grid: &Grid,
        index: IVec3,
        goal: IVec3,
        horizon: f64,
    ) -> Option<Self> {
        let [enter, leave] = segment.clip(&grid.bounds())?;
        let scale = (leave > enter).then(|| TICKS / (leave - enter))?;
        Some(Self::new(
            grid,
            index,
            goal,
            segment.point(enter),
            segment.pace * scale,
            (horizon - enter) * scale,
        ))
    }

    /// `pace` is the ticks per world unit on each axis, counted from `start`.
    #[inline]
    fn new(
        grid: &Grid,
        index: IVec3,
        goal: IVec3,
        start: DVec3,
        pace: DVec3,
        horizon: f64,
    ) -> Self {
        let geometry = grid.geometry();
        let step = (goal - index).signum();
        let (moves, rises) = (step.cmpne(IVec3::ZERO), step.max(IVec3::ZERO));
        let times = |planes| {
            DVec3::select(
                moves,
                (geometry.planes(planes).as_dvec3() - start) * pace,
                DVec3::splat(NEVER),
            )
        };
        let pace = DVec3::select(moves, pace.abs(), DVec3::ZERO);
        // Each step also drops a fraction of a tick, and there are under 2^23 steps.
        let margin = 4.0 * geometry.unevenness().as_dvec3().dot(pace) + f64::from(1 << 23);
        // The plane past the goal, or the grid's face, is the first that must not be crossed.
        let last = goal.max(IVec3::ZERO).min(geometry.dimensions() - 1);
        Self {
            next: times(index + rises).to_array().map(ticks),
            period: (geometry.voxel_size().as_dvec3() * pace).to_array().map(ticks),
            margin: ticks(margin),
            until: ticks(times(last + rises).min_element().min(horizon)),
            index,
            step,
            grid: grid.id(),
        }
    }

    #[inline]
    pub fn voxel(&self) -> WorldVoxelIndex {
        WorldVoxelIndex::new(self.grid, self.index.into())
    }

    #[inline]
    pub fn index(&self) -> IVec3 {
        self.index
    }

    #[inline(always)]
    pub fn step(&mut self) -> Option<WorldVoxelIndex> {
        let [x, y, z] = self.next;
        let limit = y.min(self.until);
        if x < z && x + self.margin < z.min(limit) {
            self.next[0] += self.period[0];
            self.index.x += self.step.x;
        } else if z + self.margin < x.min(limit) {
            self.next[2] += self.period[2];
            self.index.z += self.step.z;
        } else if y + self.margin < x.min(z).min(self.until) {
            self.next[1] += self.period[1];
            self.index.y += self.step.y;
        } else {
            return None;
        }
        Some(self.voxel())
    }
}

#[inline]
fn ticks(time: f64) -> i64 {
    time.clamp(-NEVER, NEVER) as i64
}
