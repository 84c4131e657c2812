use gridforge_core::WorldVoxelIndex;

/// A route of [steps](crate::GridTracer::steps), which a [`Navigator`](crate::Navigator) has found.
///
/// The default is empty, and serves as a buffer for [`path_into`](crate::Navigator::path_into).
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Path {
    pub(super) voxels: Vec<WorldVoxelIndex>,
    pub(super) length: f64,
    pub(super) cost: f64,
}

impl Path {
    /// Every voxel on the way, from the start to the goal, both included.
    pub fn voxels(&self) -> &[WorldVoxelIndex] {
        &self.voxels
    }

    /// The distance from centre to centre along it, in world units.
    pub fn length(&self) -> f32 {
        self.length as f32
    }

    /// What its steps cost. That is its length, unless the search was [weighted](crate::Navigator::weighted).
    pub fn cost(&self) -> f32 {
        self.cost as f32
    }

    pub(super) fn clear(&mut self) {
        self.voxels.clear();
        self.length = 0.0;
        self.cost = 0.0;
    }
}
