//! What a step costs.

use std::fmt;

use gridforge_core::WorldVoxelIndex;

pub(super) const IMPASSABLE: f32 = f32::INFINITY;

/// One step of a walker, for [`weighted_steps`](crate::Navigator::weighted_steps) to put a cost on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Step {
    from: WorldVoxelIndex,
    to: WorldVoxelIndex,
    length: f32,
}

impl Step {
    /// The voxel that the walker leaves, whichever way the search runs.
    #[inline]
    pub fn from(&self) -> WorldVoxelIndex {
        self.from
    }

    /// The voxel that it comes to.
    #[inline]
    pub fn to(&self) -> WorldVoxelIndex {
        self.to
    }

    /// The distance between their centres, in world units.
    #[inline]
    pub fn length(&self) -> f32 {
        self.length
    }
}

/// The costs of a [`WeightedNavigator`](crate::WeightedNavigator): a closure that gives each voxel's, or
/// [`StepWeights`]. This trait is sealed.
pub trait Weights {
    #[doc(hidden)]
    fn as_cost_function(&mut self) -> CostFunction<'_>;
}

/// The closure that was given to [`weighted_steps`](crate::Navigator::weighted_steps).
pub struct StepWeights<F>(pub(super) F);

/// Cannot be named outside the crate, which seals [`Weights`].
#[allow(missing_debug_implementations)]
pub enum CostFunction<'a> {
    Length,
    OfVoxel(&'a mut dyn FnMut(WorldVoxelIndex) -> f32),
    OfStep(&'a mut dyn FnMut(Step) -> f32),
}

impl<F: FnMut(WorldVoxelIndex) -> f32> Weights for F {
    fn as_cost_function(&mut self) -> CostFunction<'_> {
        CostFunction::OfVoxel(self)
    }
}

impl<F: FnMut(Step) -> f32> Weights for StepWeights<F> {
    fn as_cost_function(&mut self) -> CostFunction<'_> {
        CostFunction::OfStep(&mut self.0)
    }
}

impl<F> fmt::Debug for StepWeights<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("StepWeights").finish_non_exhaustive()
    }
}

pub(super) struct Costs<'a> {
    function: CostFunction<'a>,
    least: f32,
    has_warned: bool,
}

impl<'a> Costs<'a> {
    /// Every step costs its length.
    pub fn uniform() -> Self {
        Self::new(CostFunction::Length, 1.0)
    }

    pub fn new(function: CostFunction<'a>, least: f32) -> Self {
        Self { function, least, has_warned: false }
    }

    pub fn is_uniform(&self) -> bool {
        matches!(self.function, CostFunction::Length)
    }

    pub fn is_by_voxel(&self) -> bool {
        matches!(self.function, CostFunction::OfVoxel(_))
    }

    #[inline]
    pub fn is_by_step(&self) -> bool {
        matches!(self.function, CostFunction::OfStep(_))
    }

    /// No step costs less for each unit of its length.
    #[inline]
    pub fn least(&self) -> f64 {
        self.least.into()
    }

    /// Above zero, and perhaps [`IMPASSABLE`]. Unless the costs are by voxel, it is 1.
    #[inline]
    pub fn of_voxel(&mut self, voxel: WorldVoxelIndex) -> f32 {
        let CostFunction::OfVoxel(function) = &mut self.function else { return 1.0 };
        let cost = function(voxel);
        if cost > 0.0 { cost.max(self.least) } else { self.refuse(voxel, cost) }
    }

    /// Above zero, and infinite if the step is barred.
    #[inline]
    pub fn of_step(&mut self, from: WorldVoxelIndex, to: WorldVoxelIndex, length: f64) -> f64 {
        let CostFunction::OfStep(function) = &mut self.function else {
            return length * mean(self.of_voxel(from), self.of_voxel(to));
        };
        match function(Step { from, to, length: length as f32 }) {
            cost if cost > 0.0 => f64::from(cost).max(self.least() * length),
            cost => self.refuse(to, cost).into(),
        }
    }

    #[cold]
    fn refuse(&mut self, voxel: WorldVoxelIndex, cost: f32) -> f32 {
        if cost != 0.0 && !std::mem::replace(&mut self.has_warned, true) {
            tracing::warn!(%voxel, cost, "the way to a voxel is barred: its cost is negative or NaN");
        }
        IMPASSABLE
    }
}

/// The mean of two voxels' costs, which is infinite if `to` is impassable. A search can start on such a
/// voxel, and then pays only for the one that it steps to.
#[inline]
pub(super) fn mean(from: f32, to: f32) -> f64 {
    (f64::from(if from == IMPASSABLE { to } else { from }) + f64::from(to)) * 0.5
}
