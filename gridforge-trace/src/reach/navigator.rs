use std::fmt;

use gridforge_core::WorldVoxelIndex;

use super::costs::Costs;
use super::search::{Memory, Search};
use super::walker::{Gait, Walker};
use super::{DistanceField, Path, PathError, WeightedNavigator};
use crate::GridTracer;

/// Finds the cheapest paths and distance fields, over the [steps](GridTracer::steps) of a tracer.
///
/// Keep one for each kind of walker, and for each thread. It caches what it has read of the map, and
/// notices by itself when the world has changed, was rolled back or is another one. Its answers never
/// depend on what it was asked before, so it is no part of a game's state.
///
/// ```
/// # use gridforge_core::*;
/// # use gridforge_trace::{GridTracer, Navigator, PathError};
/// # let mut world = GridWorld::new();
/// let grid = world.add_grid(GridConfiguration::new([0.0; 3], [3.0, 0.0, 3.0]))?;
/// let [from, to] = [[0, 0, 0], [2, 0, 2]].map(|place| world.voxel_at(place).unwrap());
/// let mut navigator = Navigator::new();
///
/// world.add_obstacle(world.voxel_at([1, 0, 1]).unwrap(), ObstacleToken::new(1))?;
/// let path = navigator.path(GridTracer::new(&world), from, to)?;
/// assert_eq!((path.length(), path.voxels().len()), (4.0, 5));
///
/// world.replace_obstacles(grid, ObstacleToken::new(1), ObstacleMask::ALL, |index| index.x == 1)?;
/// assert_eq!(navigator.path(GridTracer::new(&world), from, to), Err(PathError::NoRoute));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
#[doc(alias = "astar", alias = "pathfinding")]
pub struct Navigator {
    gait: Gait,
    max_voxels: u32,
    memory: Box<Memory>,
}

impl Navigator {
    /// A navigator for a point that takes diagonal steps too.
    pub fn new() -> Self {
        let gait = Gait { radius: 0.0, has_diagonals: true };
        Self { gait, max_voxels: 1 << 22, memory: Box::default() }
    }

    /// For a ball of this radius, in world units: a voxel is open only if the ball at its centre covers
    /// no blocked voxel.
    ///
    /// That is cautious. A radius over half a voxel needs three lanes, upward too, where two could hold
    /// it. A radius that is negative, NaN or over 32 voxels makes a path fail with
    /// [`PathError::InvalidRadius`], and leaves a field empty and incomplete.
    #[must_use]
    pub fn with_radius(self, radius: f32) -> Self {
        Self { gait: Gait { radius, ..self.gait }, memory: Box::default(), ..self }
    }

    /// Takes only the steps that cross a face: 4 on a flat map of boxes, and 6 on one of hexes.
    #[must_use]
    pub fn without_diagonals(self) -> Self {
        Self { gait: Gait { has_diagonals: false, ..self.gait }, ..self }
    }

    /// Gives up after looking at this many voxels, which bounds time and memory. The default is 2^22, a
    /// whole map of 2,048 x 2,048, and the most is 2^28.
    ///
    /// Where a search reads a row of up to 64 voxels at once, that counts as one.
    #[must_use]
    pub fn with_max_voxels(self, max_voxels: u32) -> Self {
        Self { max_voxels: max_voxels.min(1 << 28), memory: Box::default(), ..self }
    }

    /// The same searches, with a cost for each voxel.
    pub fn weighted<F: FnMut(WorldVoxelIndex) -> f32>(
        &mut self,
        cost: F,
    ) -> WeightedNavigator<'_, F> {
        WeightedNavigator::new(self, cost)
    }

    /// A shortest path. The start may be blocked.
    ///
    /// # Errors
    ///
    /// If an end does not exist, the goal is blocked, there is no route, or the search gives up.
    pub fn path(
        &mut self,
        tracer: GridTracer,
        from: WorldVoxelIndex,
        to: WorldVoxelIndex,
    ) -> Result<Path, PathError> {
        let mut path = Path::default();
        self.path_into(tracer, from, to, &mut path).map(|()| path)
    }

    /// As [`path`](Self::path), into a buffer, so that a warm call does not allocate.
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
        self.search(tracer, Costs::uniform()).path_into([from, to], path)
    }

    /// A shortest path to `to`, or else to the reachable voxel whose centre is nearest to it. Of equally
    /// near ones it takes the cheapest to reach, so a click on a wall leads to this side of it.
    ///
    /// # Errors
    ///
    /// If an end does not exist, the start is blocked and has no step, or the search gives up.
    #[doc(alias = "closest", alias = "partial")]
    pub fn path_toward(
        &mut self,
        tracer: GridTracer,
        from: WorldVoxelIndex,
        to: WorldVoxelIndex,
    ) -> Result<Path, PathError> {
        self.search(tracer, Costs::uniform()).path_toward([from, to])
    }

    /// Whether there is a path. It is told from connected regions, without finding one.
    ///
    /// # Errors
    ///
    /// If an end does not exist, the goal is blocked, or the search gives up.
    pub fn is_reachable(
        &mut self,
        tracer: GridTracer,
        from: WorldVoxelIndex,
        to: WorldVoxelIndex,
    ) -> Result<bool, PathError> {
        let mut search = self.search(tracer, Costs::uniform());
        search.ends([from, to]).and_then(|ends| search.connects(ends))
    }

    /// The voxels of a path at which a unit has to turn, with both ends. It can walk straight from the
    /// centre of each to the next, at any angle. The path comes back whole if it has a stale voxel, or the
    /// radius is one that a search refuses.
    #[doc(alias = "smooth", alias = "corners")]
    pub fn waypoints(&mut self, tracer: GridTracer, path: &Path) -> Vec<WorldVoxelIndex> {
        self.search(tracer, Costs::uniform()).waypoints(path)
    }

    /// The distance to the nearest of some goals, for each voxel within `max_cost` of one.
    ///
    /// The work follows what it reaches, and `max_cost` may be infinite. Goals may be blocked. Those that
    /// do not exist are left out, and a `max_cost` that is negative or NaN reaches nothing; both are logged.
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

    /// As [`field`](Self::field), into a buffer, so that a warm call does not allocate.
    pub fn field_into(
        &mut self,
        tracer: GridTracer,
        goals: impl IntoIterator<Item = WorldVoxelIndex>,
        max_cost: f32,
        field: &mut DistanceField,
    ) {
        self.search(tracer, Costs::uniform()).field(&mut goals.into_iter(), max_cost, field);
    }

    pub(super) fn search<'a, 'w>(
        &'a mut self,
        tracer: GridTracer<'w>,
        costs: Costs<'a>,
    ) -> Search<'a, 'w> {
        let walker = Walker { world: tracer.world, mask: tracer.mask, gait: self.gait };
        Search::new(walker, costs, self.max_voxels, &mut self.memory)
    }
}

impl Default for Navigator {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Navigator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Navigator")
            .field("radius", &self.gait.radius)
            .field("has_diagonals", &self.gait.has_diagonals)
            .field("max_voxels", &self.max_voxels)
            .finish_non_exhaustive()
    }
}
