use glam::{DVec3, IVec3};
use gridforge_core::{Grid, GridId, WorldVoxelIndex};

use super::Segment;

/// The plain voxel walk of Amanatides and Woo, which stops whenever rounding could change a step:
/// when two crossings are too close to call, and shortly before the segment or the grid ends.
#[derive(Clone, Copy)]
pub(super) struct Run {
    /// When the next plane is crossed on each axis.
    next: DVec3,
    /// The time between planes on each axis.
    period: DVec3,
    /// More than the error in any difference of two times.
    margin: f64,
    until: f64,
    index: IVec3,
    step: IVec3,
    grid: GridId,
}

impl Run {
    /// A run through a dense box grid from `index` toward `goal`, that stops before `horizon`.
    pub fn new(segment: &Segment, grid: &Grid, index: IVec3, goal: IVec3, horizon: f64) -> Self {
        let geometry = grid.geometry();
        let step = (goal - index).signum();
        let (moves, rises) = (step.cmpne(IVec3::ZERO), step.max(IVec3::ZERO));
        let times = |planes: IVec3| segment.times(geometry.planes(planes).as_dvec3());
        let pace = DVec3::select(moves, segment.pace.abs(), DVec3::ZERO);
        // Planes are rounded to `f32`, so they stray from even spacing by this much.
        let error = geometry.rounding_error(geometry.bounds().magnitude()).as_dvec3() * pace;
        let margin = 4.0 * error.element_sum();
        // The plane past the goal, or the grid's face, is the first that must not be crossed.
        let last = goal.clamp(IVec3::ZERO, geometry.dimensions() - 1);
        let limits = DVec3::select(moves, times(last + rises), DVec3::INFINITY);
        Self {
            next: DVec3::select(moves, times(index + rises), DVec3::INFINITY),
            period: geometry.voxel_size().as_dvec3() * pace,
            margin,
            until: limits.min_element().min(horizon) - margin,
            index,
            step,
            grid: grid.id(),
        }
    }

    pub fn index(&self) -> IVec3 {
        self.index
    }

    #[inline]
    pub fn step(&mut self) -> Option<WorldVoxelIndex> {
        let DVec3 { x, y, z } = self.next;
        let least = |a: f64, b: f64| if a < b { a } else { b };
        if x + self.margin < least(y, z) && x < self.until {
            self.next.x += self.period.x;
            self.index.x += self.step.x;
        } else if z + self.margin < least(x, y) && z < self.until {
            self.next.z += self.period.z;
            self.index.z += self.step.z;
        } else if y + self.margin < least(x, z) && y < self.until {
            self.next.y += self.period.y;
            self.index.y += self.step.y;
        } else {
            return None;
        }
        Some(WorldVoxelIndex::new(self.grid, self.index.into()))
    }
}
