//! The user's cost for each voxel.

use gridforge_core::WorldVoxelIndex;

pub(super) const IMPASSABLE: f32 = f32::INFINITY;

pub(super) struct Costs<'a> {
    given: Option<&'a mut dyn FnMut(WorldVoxelIndex) -> f32>,
    least: f32,
    has_warned: bool,
}

impl<'a> Costs<'a> {
    /// Every voxel costs 1.
    pub fn uniform() -> Self {
        Self { given: None, least: 1.0, has_warned: false }
    }

    pub fn new(given: &'a mut dyn FnMut(WorldVoxelIndex) -> f32, least: f32) -> Self {
        Self { given: Some(given), least, has_warned: false }
    }

    pub fn is_uniform(&self) -> bool {
        self.given.is_none()
    }

    /// No voxel costs less.
    pub fn least(&self) -> f64 {
        self.least.into()
    }

    /// Above zero, and perhaps [`IMPASSABLE`].
    #[inline]
    pub fn of(&mut self, voxel: WorldVoxelIndex) -> f32 {
        let cost = self.given.as_mut().map_or(1.0, |given| given(voxel));
        if cost > 0.0 {
            return cost.max(self.least);
        }
        if cost != 0.0 && !std::mem::replace(&mut self.has_warned, true) {
            tracing::warn!(%voxel, cost, "a voxel is impassable: its cost is negative or NaN");
        }
        IMPASSABLE
    }
}

/// What a step costs for each unit of its length. It is infinite if `to` is impassable. A search can
/// start on such a voxel, and then pays only for the one that it steps to.
#[inline(always)]
pub(super) fn rate(from: f32, to: f32) -> f64 {
    (f64::from(if from == IMPASSABLE { to } else { from }) + f64::from(to)) * 0.5
}
