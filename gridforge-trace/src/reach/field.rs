use std::fmt;

use gridforge_core::WorldVoxelIndex;

use super::flat::Sheet;
use super::plain::VoxelTrail;

/// For each voxel that a search has reached, the cost of the way to the nearest goal, and its first step.
///
/// One field steers any number of units. It holds no borrow, and does not follow later changes. The
/// default is empty, and serves as a buffer for [`field_into`](crate::Navigator::field_into).
///
/// ```
/// # use gridforge_core::*;
/// # use gridforge_trace::{GridTracer, Navigator};
/// # let mut world = GridWorld::new();
/// world.add_grid(GridConfiguration::new([0.0; 3], [7.0, 0.0, 1.0]))?;
/// let tile = |x| world.voxel_at([x, 0, 0]).unwrap();
///
/// let field = Navigator::new().field(GridTracer::new(&world), [tile(0), tile(6)], 2.0);
/// assert_eq!((field.distance(tile(2)), field.next(tile(2))), (Some(2.0), Some(tile(1))));
/// assert_eq!((field.distance(tile(3)), field.iter().count()), (None, 6));
/// # Ok::<(), GridError>(())
/// ```
#[derive(Clone, Default)]
#[doc(alias = "flow field", alias = "dijkstra map")]
pub struct DistanceField {
    /// One engine fills the first, and the other the second.
    pub(super) sheet: Sheet,
    pub(super) trail: VoxelTrail,
    pub(super) is_complete: bool,
}

impl DistanceField {
    /// The cost of the cheapest way from a voxel to a goal, if the search has reached it.
    #[inline]
    pub fn distance(&self, voxel: WorldVoxelIndex) -> Option<f32> {
        let cost = self.sheet.cost(voxel).or_else(|| Some(self.trail.settled(voxel)?.cost));
        cost.map(|cost| cost as f32)
    }

    /// The first step of that way. A goal has none.
    #[inline]
    pub fn next(&self, voxel: WorldVoxelIndex) -> Option<WorldVoxelIndex> {
        self.sheet.next(voxel).or_else(|| Some(self.trail.parent(self.trail.settled(voxel)?)?.key))
    }

    /// The voxels that have a distance, each with it, in no useful order.
    pub fn iter(&self) -> impl Iterator<Item = (WorldVoxelIndex, f32)> {
        let plain =
            self.trail.nodes().iter().filter(|it| it.is_settled).map(|it| (it.key, it.cost));
        self.sheet.costs().chain(plain).map(|(voxel, cost)| (voxel, cost as f32))
    }

    /// Whether every voxel within `max_cost` of a goal has its distance. If the search gave up, only
    /// the nearest have.
    pub fn is_complete(&self) -> bool {
        self.is_complete
    }

    pub(super) fn clear(&mut self) {
        self.sheet.clear();
        self.trail.clear();
        self.is_complete = false;
    }
}

impl fmt::Debug for DistanceField {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DistanceField")
            .field("is_complete", &self.is_complete)
            .finish_non_exhaustive()
    }
}
