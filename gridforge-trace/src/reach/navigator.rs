use std::fmt;

use glam::{UVec3, Vec3};
use gridforge_core::internal::GridIndexing;
use gridforge_core::{ObstacleMask, WorldVoxelIndex};

use super::clearance::Clearance;
use super::costs::{Costs, Step, StepWeights};
use super::heading::Placement;
use super::pages::Way;
use super::search::{Memory, Request};
use super::walker::{Ground, Size, Walker};
use super::{DistanceField, Path, PathError, WeightedNavigator};
use crate::GridTracer;
use crate::metric::place_of;

/// Finds the cheapest paths and distance fields for one kind of walker.
///
/// By default that is a point, which takes the [steps](GridTracer::steps) of a tracer, and so flies where the
/// map is deep. It can be given a [size](Self::with_size) and be put [on the ground](Self::on_ground).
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
/// world.set_obstacles(grid, ObstacleToken::new(1), ObstacleMask::ALL, |index| index.x == 1)?;
/// assert_eq!(navigator.path(GridTracer::new(&world), from, to), Err(PathError::NoRoute));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
#[doc(alias = "astar", alias = "pathfinding")]
pub struct Navigator {
    walker: Walker,
    max_voxels: u32,
    memory: Box<Memory>,
}

impl Navigator {
    /// A navigator for a point that takes diagonal steps too.
    pub fn new() -> Self {
        Self { walker: Walker::default(), max_voxels: 1 << 22, memory: Box::default() }
    }

    /// For a ball of this radius, in world units: a voxel is open only if the ball at its centre covers
    /// no blocked voxel.
    ///
    /// That is cautious. A radius over half a voxel needs three lanes, upward too, where a
    /// [size](Self::with_size) of two needs two. Of the two calls, the later counts. A radius that is negative, NaN or over 32 voxels makes a path fail with
    /// [`PathError::InvalidRadius`], and leaves a field empty and incomplete.
    #[must_use]
    pub fn with_radius(self, radius: f32) -> Self {
        let walker = Walker { size: Size::Radius(radius), ..self.walker };
        self.for_walker(walker)
    }

    /// For a box of whole voxels, which *fits* where all that it covers exist and are open.
    ///
    /// At a voxel it covers the offsets `-(width - 1) / 2 ..= width / 2` on x and z, and `0..height` on y. So a
    /// width of 2 passes a gate of 2, and has its middle on a corner of its voxel. On a flat map the height must be
    /// 1, and on hexes the width. It keeps to the lattice where it starts. A side of 0 or over 64 makes a path
    /// fail with [`PathError::InvalidSize`], and leaves a field empty and incomplete.
    ///
    /// ```
    /// # use gridforge_core::*;
    /// # use gridforge_trace::{GridTracer, Navigator};
    /// # let mut world = GridWorld::new();
    /// let grid = world.add_grid(GridConfiguration::new([0.0; 3], [9.0, 0.0, 9.0]))?;
    /// let is_wall = |index: VoxelIndex| index.x == 4 && !(3..5).contains(&index.z);
    /// world.set_obstacles(grid, ObstacleToken::new(1), ObstacleMask::ALL, is_wall)?;
    ///
    /// let [from, to] = [[1, 0, 1], [6, 0, 6]].map(|place| world.voxel_at(place).unwrap());
    /// let passes = |width| Navigator::new().with_size(width, 1).reaches(GridTracer::new(&world), from, to);
    /// assert_eq!([passes(2)?, passes(3)?], [true, false]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn with_size(self, width: u32, height: u32) -> Self {
        self.with_dimensions([width, height, width])
    }

    /// As [`with_size`](Self::with_size), with a number for each of x, y and z. On a map that is laid on x
    /// and y, a unit that is two tiles across has `[2, 2, 1]`.
    #[must_use]
    pub fn with_dimensions(self, dimensions: [u32; 3]) -> Self {
        let walker = Walker { size: Size::Voxels(UVec3::from(dimensions)), ..self.walker };
        self.for_walker(walker)
    }

    /// For something that walks, with +y up, and in one step goes up by at most `climb` voxels, or down by `drop`.
    ///
    /// It *stands* where it fits and a voxel right under it is blocked. A missing voxel is no floor. It steps
    /// to each side: down to the first place where it stands if it fits there, and else up to the lowest, given
    /// room above itself. A diagonal is level, and needs level steps to both sides. So steps are one-way. An end
    /// in the air means the place below it. A number over 4,096 makes a path fail with
    /// [`PathError::InvalidClimbOrDrop`].
    ///
    /// ```
    /// # use gridforge_core::*;
    /// # use gridforge_trace::{GridTracer, Navigator};
    /// # let mut world = GridWorld::new();
    /// let grid = world.add_grid(GridConfiguration::new([0.0; 3], [8.0; 3]))?;
    /// let stairs = |index: VoxelIndex| index.y <= index.x / 2;
    /// world.set_obstacles(grid, ObstacleToken::new(1), ObstacleMask::ALL, stairs)?;
    ///
    /// let tracer = GridTracer::new(&world);
    /// let top = world.voxel_at([7, 4, 7]).unwrap();
    /// let field = Navigator::new().with_size(1, 2).on_ground(1, 3).field(tracer, [top], f32::INFINITY);
    ///
    /// let half = Vec3::new(0.3, 0.9, 0.3);
    /// let mut center = Vec3::new(0.5, 1.9, 0.5);
    /// while let Some(heading) = field.heading(tracer, center - Vec3::Y * half.y) {
    ///     let motion = heading * 0.15 - Vec3::Y * 0.4;
    ///     center = tracer.walk(Aabb::new(center - half, center + half), motion, 1.0).position();
    /// }
    /// assert_eq!(world.locate(center), Some(top));
    /// # Ok::<(), GridError>(())
    /// ```
    #[must_use]
    #[doc(alias = "gravity", alias = "walker")]
    pub fn on_ground(self, climb: u32, drop: u32) -> Self {
        let walker = Walker { ground: Some(Ground { climb, drop }), ..self.walker };
        self.for_walker(walker)
    }

    /// Lets a walker [on the ground](Self::on_ground) stand wherever its lowest layer has an obstacle of this
    /// mask, such as a ladder or water, and go straight up and down there. The tracer's mask must leave these
    /// bits out.
    #[must_use]
    #[doc(alias = "ladder", alias = "swim")]
    pub fn held_by(self, mask: ObstacleMask) -> Self {
        let walker = Walker { held_by: mask, ..self.walker };
        self.for_walker(walker)
    }

    /// Takes only the steps that cross a face: 4 on a flat map of boxes, and 6 on one of hexes.
    #[must_use]
    pub fn without_diagonals(self) -> Self {
        let walker = Walker { has_diagonals: false, ..self.walker };
        self.for_walker(walker)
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

    /// The same searches, with the whole cost of each step, in the direction of travel.
    ///
    /// A cost that is infinite or not above zero bars the step, and one that is negative or NaN is also logged.
    ///
    /// ```
    /// # use gridforge_core::*;
    /// # use gridforge_trace::{GridTracer, Navigator};
    /// # let mut world = GridWorld::new();
    /// world.add_grid(GridConfiguration::new([0.0; 3], [5.0, 0.0, 1.0]))?;
    /// let [foot, top] = [0, 4].map(|x| world.voxel_at([x, 0, 0]).unwrap());
    ///
    /// let mut navigator = Navigator::new();
    /// let mut on_slope = navigator.weighted_steps(|step| {
    ///     step.length() * if step.to().index().x > step.from().index().x { 3.0 } else { 1.0 }
    /// });
    /// assert_eq!(on_slope.path(GridTracer::new(&world), foot, top)?.cost(), 12.0);
    /// assert_eq!(on_slope.path(GridTracer::new(&world), top, foot)?.cost(), 4.0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn weighted_steps<F: FnMut(Step) -> f32>(
        &mut self,
        cost: F,
    ) -> WeightedNavigator<'_, StepWeights<F>> {
        WeightedNavigator::new(self, StepWeights(cost))
    }

    /// A shortest path. The start may be blocked, or too tight for the walker.
    ///
    /// # Errors
    ///
    /// If an end does not exist, the goal is blocked, there is no route, or the search gives up. Also if a
    /// setting is out of range, an end has no floor, or a walker with a size can neither be at the start nor leave it.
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

    /// Whether there is a path from `from` to `to`. It is told from connected regions, without finding one.
    ///
    /// A goal that is blocked, or has no room for the walker, is not reached.
    ///
    /// ```
    /// # use gridforge_core::*;
    /// # use gridforge_trace::{GridTracer, Navigator};
    /// # let mut world = GridWorld::new();
    /// world.add_grid(GridConfiguration::new([0.0; 3], [4.0, 0.0, 1.0]))?;
    /// let [start, near, wall, far] = [0, 1, 2, 3].map(|x| world.voxel_at([x, 0, 0]).unwrap());
    /// world.add_obstacle(wall, ObstacleToken::new(1))?;
    ///
    /// let tracer = GridTracer::new(&world);
    /// let mut navigator = Navigator::new();
    /// assert!(navigator.reaches(tracer, start, near)?);
    /// assert!(!navigator.reaches(tracer, start, wall)?);
    /// assert!(!navigator.reaches(tracer, start, far)?);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`path`](Self::path), except that [`PathError::NoRoute`] and [`PathError::BlockedGoal`] are `Ok(false)`.
    #[doc(alias = "reachable", alias = "connected")]
    pub fn reaches(
        &mut self,
        tracer: GridTracer,
        from: WorldVoxelIndex,
        to: WorldVoxelIndex,
    ) -> Result<bool, PathError> {
        match self.search(tracer, Costs::uniform()).connects([from, to]) {
            Err(PathError::BlockedGoal) => Ok(false),
            answer => answer,
        }
    }

    /// As [`reaches`](Self::reaches), but a blocked goal is an error.
    ///
    /// # Errors
    ///
    /// If an end does not exist, the goal is blocked, or the search gives up.
    #[deprecated(
        since = "0.3.0",
        note = "use `reaches`, which gives `Ok(false)` for a blocked goal"
    )]
    pub fn is_reachable(
        &mut self,
        tracer: GridTracer,
        from: WorldVoxelIndex,
        to: WorldVoxelIndex,
    ) -> Result<bool, PathError> {
        self.search(tracer, Costs::uniform()).connects([from, to])
    }

    /// The voxels of a path at which a unit has to turn, with both ends. It can walk straight from the
    /// centre of each to the next, at any angle, and on the ground no such shortcut crosses a hole or a ledge.
    /// The path comes back whole if it has a stale voxel, or a setting is one that a search refuses.
    #[doc(alias = "smooth", alias = "corners")]
    pub fn waypoints(&mut self, tracer: GridTracer, path: &Path) -> Vec<WorldVoxelIndex> {
        self.search(tracer, Costs::uniform()).waypoints(path)
    }

    /// The distance to the nearest of some goals, for each voxel within `max_cost` of one.
    ///
    /// The work follows what it reaches. `max_cost` may be infinite, and one part in a million is allowed for
    /// rounding. Goals may be blocked. Those that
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
        self.search(tracer, Costs::uniform()).field(
            &mut goals.into_iter(),
            Way::Backward,
            max_cost,
            field,
        );
    }

    /// The distance from a start, for each voxel within `max_cost` of it: where a unit can go this turn.
    ///
    /// The field's [`next`](DistanceField::next) leads back to the start. Where steps go both ways, it is the
    /// same as a [`field`](Self::field) with that one goal.
    #[doc(alias = "movement range", alias = "flood")]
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

    /// As [`range`](Self::range), into a buffer, so that a warm call does not allocate.
    pub fn range_into(
        &mut self,
        tracer: GridTracer,
        from: WorldVoxelIndex,
        max_cost: f32,
        field: &mut DistanceField,
    ) {
        self.search(tracer, Costs::uniform()).field(
            &mut [from].into_iter(),
            Way::Forward,
            max_cost,
            field,
        );
    }

    /// The middle of the walker's underside when it is at a voxel, if that exists.
    ///
    /// ```
    /// # use gridforge_core::*;
    /// # use gridforge_trace::{GridTracer, Navigator};
    /// # let mut world = GridWorld::new();
    /// world.add_grid(GridConfiguration::new([0.0; 3], [8.0; 3]))?;
    /// let tracer = GridTracer::new(&world);
    /// let voxel = world.voxel_at([3, 1, 3]).unwrap();
    ///
    /// let spider = Navigator::new().with_size(2, 1);
    /// assert_eq!(spider.feet_at(tracer, voxel), Some(Vec3::new(4.0, 1.0, 4.0)));
    /// assert_eq!(spider.locate(tracer, Vec3::new(4.3, 1.0, 3.8)), Some(voxel));
    /// # Ok::<(), GridError>(())
    /// ```
    pub fn feet_at(&self, tracer: GridTracer, voxel: WorldVoxelIndex) -> Option<Vec3> {
        let voxel = tracer.world.voxel(voxel)?;
        self.walker.check(voxel.grid().geometry().lattice()).ok()?;
        Some(
            Clearance { tracer, walker: &self.walker, grid: voxel.grid() }
                .feet_at(place_of(&voxel)),
        )
    }

    /// The voxel that the walker is at with the middle of its underside at `feet`, to start or end a search.
    ///
    /// That is the one whose [feet](Self::feet_at) are nearest, unless the walker has room only beside it, or
    /// stands on the edge of the next. It is `None` off the map, and if a setting is out of range.
    pub fn locate(&self, tracer: GridTracer, feet: impl Into<Vec3>) -> Option<WorldVoxelIndex> {
        self.walker.check_counts().ok()?;
        let placement = Placement::new(tracer, &self.walker, feet.into())?;
        self.walker.check(placement.clearance.lattice()).ok()?;
        Some(placement.clearance.voxel(placement.best_place())?.world_index())
    }

    /// Whether the walker has room at a voxel. A field leads up to a goal that has none only if the walker fits
    /// one step from it, and the walker then presses against the wall there.
    pub fn fits(&self, tracer: GridTracer, voxel: WorldVoxelIndex) -> bool {
        tracer.world.voxel(voxel).is_some_and(|voxel| {
            let clearance = Clearance { tracer, walker: &self.walker, grid: voxel.grid() };
            self.walker.check(clearance.lattice()).is_ok() && clearance.fits(place_of(&voxel))
        })
    }

    /// What it has read of the map holds for one walker only.
    fn for_walker(self, walker: Walker) -> Self {
        Self { walker, memory: Box::default(), ..self }
    }

    pub(super) fn search<'a, 'w>(
        &'a mut self,
        tracer: GridTracer<'w>,
        costs: Costs<'a>,
    ) -> Request<'a, 'w> {
        Request {
            tracer,
            walker: self.walker,
            costs,
            max_voxels: self.max_voxels,
            memory: &mut self.memory,
        }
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
            .field("walker", &self.walker)
            .field("max_voxels", &self.max_voxels)
            .finish_non_exhaustive()
    }
}
