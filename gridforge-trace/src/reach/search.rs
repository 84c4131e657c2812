//! One call of a navigator: checks what was asked, and hands it to the engine that suits the world.

use std::ops::ControlFlow;

use glam::Vec3Swizzles;
use gridforge_core::internal::{GridIndexing, Survey};
use gridforge_core::{ObstacleMask, Voxel, WorldVoxelIndex};
use hashbrown::HashMap;

use super::costs::{Costs, IMPASSABLE};
use super::flat::{Atlas, Flat, JumpTrail, Part, Sheet};
use super::frontier::Frontier;
use super::plain::{Plain, Quest, VoxelTrail};
use super::regions::Regions;
use super::walker::Walker;
use super::{DistanceField, Path, PathError};
use crate::flat::FlatMap;
use crate::metric::{place_of, widened};

/// What a navigator keeps between calls.
#[derive(Clone, Default)]
pub(super) struct Memory {
    /// What the caches are true of.
    terrain: Option<(Survey, ObstacleMask)>,
    atlas: Atlas,
    flat_regions: Regions<Part>,
    plain_regions: Regions<WorldVoxelIndex>,
    openness: HashMap<WorldVoxelIndex, bool>,
    // The rest is scratch.
    frontier: Frontier,
    jumps: JumpTrail,
    trail: VoxelTrail,
    sheet: Sheet,
    sources: Vec<WorldVoxelIndex>,
}

pub(super) struct Search<'a, 'w> {
    pub walker: Walker<'w>,
    pub costs: Costs<'a>,
    max_voxels: u32,
    memory: &'a mut Memory,
    flat: Option<FlatMap<'w>>,
    /// How many voxels the regions may still reach in this call.
    allowance: u64,
}

impl<'a, 'w> Search<'a, 'w> {
    pub fn new(
        walker: Walker<'w>,
        costs: Costs<'a>,
        max_voxels: u32,
        memory: &'a mut Memory,
    ) -> Self {
        Self { walker, costs, max_voxels, memory, flat: None, allowance: 0 }
    }

    /// Picks the engine, and drops what the caches no longer know. It comes first in each call.
    fn begin(&mut self, near: &Voxel<'w>) -> Result<(), PathError> {
        let (Walker { world, mask, gait }, memory) = (self.walker, &mut *self.memory);
        if !gait.suits(near.grid().geometry().lattice()) {
            return Err(PathError::InvalidRadius);
        }
        let survey = Survey::of(world);
        let mut is_stale = memory.terrain.replace((survey, mask)) != Some((survey, mask));
        if is_stale || memory.openness.len() > self.max_voxels as usize {
            memory.openness = HashMap::new();
        }
        self.flat = FlatMap::new(world, near.grid(), mask);
        let mut size = survey.voxels;
        if let Some(map) = &self.flat {
            is_stale |= memory.atlas.adopt(map, is_stale, self.max_voxels);
            size = Atlas::worth_of(map);
        }
        // Where regions can run into the limit, what they remember would change the answers.
        let is_vast = size > self.max_voxels.into();
        self.allowance = if is_vast { self.max_voxels.into() } else { u64::MAX };
        if is_stale || is_vast {
            memory.flat_regions.forget();
            memory.plain_regions.forget();
        }
        Ok(())
    }

    /// [Begins](Self::begin) a call that has two ends.
    pub fn ends(&mut self, ends: [WorldVoxelIndex; 2]) -> Result<[Voxel<'w>; 2], PathError> {
        let [from, to] = ends.map(|end| self.walker.world.voxel(end).ok_or(PathError::NoSuchVoxel));
        let ends = [from?, to?];
        self.begin(&ends[0]).map(|()| ends)
    }

    pub fn can_be_goal(&mut self, voxel: &Voxel) -> bool {
        self.walker.is_open(voxel) && self.costs.of(voxel.world_index()) != IMPASSABLE
    }

    /// Whether steps lead to a goal, whatever they cost.
    pub fn connects(&mut self, [from, to]: [Voxel<'w>; 2]) -> Result<bool, PathError> {
        if !self.can_be_goal(&to) {
            return Err(PathError::BlockedGoal);
        }
        let walker = self.walker;
        if walker.is_open(&from) {
            return self.shares_region([from, to]);
        }
        let is_open = |it: &Voxel| walker.is_open(it);
        let found =
            walker.try_each_step(&from, is_open, |first| match self.shares_region([first, to]) {
                Ok(false) => ControlFlow::Continue(()),
                answer => ControlFlow::Break(answer),
            });
        found.break_value().unwrap_or(Ok(false))
    }

    /// Both ends are open.
    fn shares_region(&mut self, ends: [Voxel<'w>; 2]) -> Result<bool, PathError> {
        let (walker, Memory { atlas, flat_regions, plain_regions, openness, .. }) =
            (self.walker, &mut *self.memory);
        let Some(map) = self.flat else {
            let ends = ends.map(|end| end.world_index());
            return plain_regions.connects(
                &mut Plain { walker, openness },
                ends,
                &mut self.allowance,
            );
        };
        let mut flat = Flat::new(map, walker.gait, atlas);
        let parts = ends.map(|end| flat.part_at(place_of(&end).xz()));
        flat_regions.connects(&mut flat, parts, &mut self.allowance)
    }

    /// Fills an empty path.
    pub fn path(
        &mut self,
        ends @ [from, to]: [Voxel<'w>; 2],
        path: &mut Path,
    ) -> Result<(), PathError> {
        if !self.connects(ends)? {
            return Err(PathError::NoRoute);
        }
        let Self { walker, ref mut costs, max_voxels, .. } = *self;
        let Memory { atlas, openness, frontier, jumps, trail, sheet, .. } = &mut *self.memory;
        let quest = Quest { goal: Some(to), max_cost: f64::MAX, max_voxels };
        let Some(map) = self.flat else {
            let mut plain = Plain { walker, openness };
            trail.clear();
            let goal = plain.explore(&[from.world_index()], quest, costs, (trail, frontier))?;
            return goal.map(|goal| plain.retrace(trail, goal, path)).ok_or(PathError::NoRoute);
        };
        let (mut flat, places) =
            (Flat::new(map, walker.gait, atlas), ends.map(|end| place_of(&end).xz()));
        if costs.is_uniform() {
            return flat.jump(places, max_voxels, (jumps, frontier), path);
        }
        sheet.clear();
        flat.flood(places[..1].iter().copied(), quest, costs, (sheet, frontier))?;
        sheet.retrace(to.world_index(), path).ok_or(PathError::NoRoute)
    }

    pub fn field(
        &mut self,
        goals: &mut dyn Iterator<Item = WorldVoxelIndex>,
        max_cost: f32,
        field: &mut DistanceField,
    ) {
        field.clear();
        let (world, max_voxels, sources) =
            (self.walker.world, self.max_voxels, &mut self.memory.sources);
        sources.clear();
        sources.extend(goals.take(max_voxels as usize + 1));
        let count = sources.len();
        sources.retain(|&goal| world.voxel(goal).is_some());
        if sources.len() < count {
            tracing::warn!(
                "{} of a field's goals do not exist, and are left out",
                count - sources.len()
            );
        }
        let outcome = match sources.first().and_then(|&goal| world.voxel(goal)) {
            _ if count > max_voxels as usize => Err(PathError::GaveUp),
            _ if max_cost.is_nan() || max_cost < 0.0 => {
                tracing::warn!(max_cost, "the field is empty: its max_cost is negative or NaN");
                Ok(())
            }
            Some(first) => self.begin(&first).and_then(|()| self.spread(widened(max_cost), field)),
            None => Ok(()),
        };
        field.is_complete =
            outcome.inspect_err(|error| tracing::warn!("a field is incomplete: {error}")).is_ok();
    }

    fn spread(&mut self, max_cost: f64, field: &mut DistanceField) -> Result<(), PathError> {
        let Self { walker, ref mut costs, max_voxels, .. } = *self;
        let Memory { atlas, openness, frontier, sources, .. } = &mut *self.memory;
        // An impassable voxel costs more than any limit.
        let quest = Quest { goal: None, max_cost: max_cost.min(f64::MAX), max_voxels };
        let Some(map) = self.flat else {
            let scratch = (&mut field.trail, frontier);
            return Plain { walker, openness }.explore(sources, quest, costs, scratch).map(drop);
        };
        let places = sources.iter().filter_map(|&it| Some(place_of(&walker.world.voxel(it)?).xz()));
        Flat::new(map, walker.gait, atlas).flood(places, quest, costs, (&mut field.sheet, frontier))
    }

    pub fn path_into(
        &mut self,
        ends: [WorldVoxelIndex; 2],
        path: &mut Path,
    ) -> Result<(), PathError> {
        path.clear();
        let ends = self.ends(ends)?;
        self.path(ends, path)
    }
}
