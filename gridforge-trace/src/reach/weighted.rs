use std::fmt;

use gridforge_core::WorldVoxelIndex;

use super::costs::{Costs, Weights};
use super::pages::Way;
use super::search::Request;
use super::{DistanceField, Navigator, Path, PathError};
use crate::GridTracer;

/// A [`Navigator`]'s searches with your costs, from [`Navigator::weighted`] or [`Navigator::weighted_steps`].
///
/// With costs by voxel, a step costs its length times the mean of its two voxels' costs. A cost that is infinite or not above
/// zero is impassable, and one that is negative or NaN is also logged. Such a voxel can be left, at the
/// cost of the next. Unlike an obstacle it does not bar the diagonals beside it, nor keep a radius away.
///
/// ```
/// # use gridforge_core::*;
/// # use gridforge_trace::{GridTracer, Navigator};
/// # let mut world = GridWorld::new();
/// world.add_grid(GridConfiguration::new([0.0; 3], [9.0, 0.0, 2.0]))?;
/// let [from, to] = [[0, 0, 0], [8, 0, 0]].map(|place| world.voxel_at(place).unwrap());
/// let road_or_mud = |voxel: WorldVoxelIndex| if voxel.index().z == 1 { 1.0 } else { 5.0 };
///
/// let mut navigator = Navigator::new();
/// let path = navigator.weighted(road_or_mud).at_least(1.0).path(GridTracer::new(&world), from, to)?;
/// assert_eq!((path.length(), path.cost()), (10.0, 14.0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use]
pub struct WeightedNavigator<'n, F> {
    navigator: &'n mut Navigator,
    cost: F,
    least: f32,
}

impl<'n, F: Weights> WeightedNavigator<'n, F> {
    pub(super) fn new(navigator: &'n mut Navigator, cost: F) -> Self {
        Self { navigator, cost, least: 0.0 }
    }

    /// Raises each passable cost to `least` for each unit of length. Give the lowest that you use: a path search then heads for its
    /// goal, where it would otherwise spread evenly. A value that is not finite and above zero does nothing.
    pub fn at_least(self, least: f32) -> Self {
        Self { least: if least.is_finite() { least.max(0.0) } else { 0.0 }, ..self }
    }

    /// A cheapest path.
    ///
    /// # Errors
    ///
    /// As for [`Navigator::path`]. An impassable goal counts as blocked.
    pub fn path(
        &mut self,
        tracer: GridTracer,
        from: WorldVoxelIndex,
        to: WorldVoxelIndex,
    ) -> Result<Path, PathError> {
        let mut path = Path::default();
        self.path_into(tracer, from, to, &mut path).map(|()| path)
    }

    /// As [`path`](Self::path), into a buffer.
    ///
    /// # Errors
    ///
    /// The same, and then the buffer is empty.
    pub fn path_into(
        &mut self,
        tracer: GridTracer,
        from: WorldVoxelIndex,
        to: WorldVoxelIndex,
        path: &mut Path,
    ) -> Result<(), PathError> {
        self.search(tracer).path_into([from, to], path)
    }

    /// A cheapest path to `to`, or else to the reachable voxel that is nearest to it.
    ///
    /// # Errors
    ///
    /// As for [`Navigator::path_toward`].
    pub fn path_toward(
        &mut self,
        tracer: GridTracer,
        from: WorldVoxelIndex,
        to: WorldVoxelIndex,
    ) -> Result<Path, PathError> {
        self.search(tracer).path_toward([from, to])
    }

    /// As [`Navigator::waypoints`], but a shortcut is taken only if it costs no more, so units keep to roads.
    pub fn waypoints(&mut self, tracer: GridTracer, path: &Path) -> Vec<WorldVoxelIndex> {
        self.search(tracer).waypoints(path)
    }

    /// As [`Navigator::field`], with costs for distances.
    pub fn field(
        &mut self,
        tracer: GridTracer,
        goals: impl IntoIterator<Item = WorldVoxelIndex>,
        max_cost: f32,
    ) -> DistanceField {
        let mut field = DistanceField::default();
        self.field_into(tracer, goals, max_cost, &mut field);
        field
    }

    /// As [`field`](Self::field), into a buffer.
    pub fn field_into(
        &mut self,
        tracer: GridTracer,
        goals: impl IntoIterator<Item = WorldVoxelIndex>,
        max_cost: f32,
        field: &mut DistanceField,
    ) {
        self.search(tracer).field(&mut goals.into_iter(), Way::Backward, max_cost, field);
    }

    /// As [`Navigator::range`], with costs for distances.
    pub fn range(
        &mut self,
        tracer: GridTracer,
        from: WorldVoxelIndex,
        max_cost: f32,
    ) -> DistanceField {
        let mut field = DistanceField::default();
        self.range_into(tracer, from, max_cost, &mut field);
        field
    }

    /// As [`range`](Self::range), into a buffer.
    pub fn range_into(
        &mut self,
        tracer: GridTracer,
        from: WorldVoxelIndex,
        max_cost: f32,
        field: &mut DistanceField,
    ) {
        self.search(tracer).field(&mut [from].into_iter(), Way::Forward, max_cost, field);
    }

    fn search<'w>(&mut self, tracer: GridTracer<'w>) -> Request<'_, 'w> {
        self.navigator.search(tracer, Costs::new(self.cost.as_cost_function(), self.least))
    }
}

impl<F> fmt::Debug for WeightedNavigator<'_, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WeightedNavigator").field("least", &self.least).finish_non_exhaustive()
    }
}
