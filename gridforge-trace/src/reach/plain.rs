//! The engine for any world: A* or Dijkstra's search over a walker's steps.

use std::ops::ControlFlow;

use glam::IVec3;
use gridforge_core::internal::{GridIndexing, GridLookup};
use gridforge_core::{Voxel, WorldVoxelIndex};
use hashbrown::HashMap;

use super::costs::{Costs, rate};
use super::frontier::Frontier;
use super::regions::Graph;
use super::trail::Trail;
use super::walker::Walker;
use super::{Path, PathError};
use crate::metric::{offset, squared_distance, squared_length};

/// Each node keeps its voxel's cost.
pub(super) type VoxelTrail = Trail<WorldVoxelIndex, f32>;

pub(super) struct Plain<'a, 'w> {
    pub walker: Walker<'w>,
    /// Whether each voxel is open, where a radius makes that slow to tell.
    pub openness: &'a mut HashMap<WorldVoxelIndex, bool>,
}

/// What a search from some sources looks for.
#[derive(Clone, Copy)]
pub(super) struct Quest<'w> {
    /// It heads for this voxel and ends there. Without one it spreads evenly.
    pub goal: Option<Voxel<'w>>,
    pub max_cost: f64,
    pub max_voxels: u32,
}

impl<'w> Plain<'_, 'w> {
    #[inline]
    pub fn try_each_step<B>(
        &mut self,
        from: &Voxel<'w>,
        f: impl FnMut(Voxel<'w>) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let Self { walker, openness } = self;
        let is_open =
            |it: &Voxel| *openness.entry(it.world_index()).or_insert_with(|| walker.is_open(it));
        walker.try_each_step(from, is_open, f)
    }

    /// Fills an empty trail, and returns the number of the goal if it comes to that.
    pub fn explore(
        &mut self,
        sources: &[WorldVoxelIndex],
        quest: Quest<'w>,
        costs: &mut Costs,
        (trail, frontier): (&mut VoxelTrail, &mut Frontier),
    ) -> Result<Option<u32>, PathError> {
        let (walker, least) = (self.walker, costs.least());
        let estimate =
            |it: &Voxel| quest.goal.map_or(0.0, |goal| least * shortest(&walker, it, &goal));
        frontier.clear();
        for &source in sources {
            let (number, node) = trail.entry(source, || costs.of(source));
            node.offer(0.0, None);
            frontier.push(0, number);
        }
        while let Some(number) = frontier.pop() {
            let Some(node) = trail.settle(number) else { continue };
            let Some(from) = walker.world.voxel(node.key) else { continue };
            if quest.goal.is_some_and(|goal| goal.world_index() == node.key) {
                return Ok(Some(number));
            }
            let outcome = self.try_each_step(&from, |to| {
                let (next, found) = trail.entry(to.world_index(), || costs.of(to.world_index()));
                if !found.is_settled {
                    let length = squared_distance(walker.world, &from, &to).sqrt();
                    let cost = node.cost + length * rate(node.extra, found.extra);
                    if cost <= quest.max_cost && found.offer(cost, Some(number)) {
                        frontier.push_cost(cost + estimate(&to), next);
                    }
                }
                if next < quest.max_voxels {
                    ControlFlow::Continue(())
                } else {
                    ControlFlow::Break(())
                }
            });
            if outcome.is_break() {
                return Err(PathError::GaveUp);
            }
        }
        Ok(None)
    }

    /// Fills an empty path with the way to a node.
    pub fn retrace(&self, trail: &VoxelTrail, goal: u32, path: &mut Path) {
        let world = self.walker.world;
        path.voxels.extend(trail.way_back(goal).map(|node| node.key));
        path.voxels.reverse();
        let steps =
            path.voxels.windows(2).filter_map(|it| world.voxel(it[0]).zip(world.voxel(it[1])));
        path.length =
            steps.fold(0.0, |sum, (from, to)| sum + squared_distance(world, &from, &to).sqrt());
        path.cost = trail.nodes()[goal as usize].cost;
    }
}

impl Graph for Plain<'_, '_> {
    type Node = WorldVoxelIndex;

    const WORTH: u64 = 1;

    fn try_each_neighbor(
        &mut self,
        node: WorldVoxelIndex,
        target: WorldVoxelIndex,
        mut f: impl FnMut(WorldVoxelIndex, f32) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let world = self.walker.world;
        let Some((from, target)) = world.voxel(node).zip(world.voxel(target)) else {
            return ControlFlow::Continue(());
        };
        self.try_each_step(&from, |to| {
            f(to.world_index(), squared_distance(world, &to, &target) as f32)
        })
    }
}

/// The length of the way between two voxels if nothing is in it.
#[inline]
fn shortest(walker: &Walker, from: &Voxel, to: &Voxel) -> f64 {
    let lattice = from.grid().geometry().lattice();
    // Steps on another lattice could be a shortcut.
    let Some(way) = offset(from, to).filter(|_| walker.world.has_one_lattice()) else {
        return squared_distance(walker.world, from, to).sqrt();
    };
    let mut left = match lattice.hex() {
        None => way.abs(),
        Some(_) => {
            IVec3::new(way.x.abs().max(way.z.abs()).max((way.x + way.z).abs()), way.y.abs(), 0)
        }
    };
    if !walker.gait.has_diagonals {
        let along =
            |axis: usize| f64::from(left[axis]) * squared_length(lattice, IVec3::AXES[axis]).sqrt();
        return along(0) + along(1) + along(2);
    }
    // Steps along all the axes that are left, until one of them is done.
    let mut length = 0.0;
    while left != IVec3::ZERO {
        let step = left.min(IVec3::ONE);
        let count = IVec3::select(left.cmpeq(IVec3::ZERO), IVec3::MAX, left).min_element();
        length += f64::from(count) * squared_length(lattice, step).sqrt();
        left -= step * count;
    }
    length
}
