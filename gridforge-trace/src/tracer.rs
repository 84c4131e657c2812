use std::collections::BTreeSet;

use glam::Vec3;
use gridforge_core::internal::GridWrapping;
use gridforge_core::{CellKey, GridId, GridWorld, ObstacleMask, WorldVoxelIndex};

use crate::coverage::{Coverable, patches};
use crate::line::{self, Line, Segment};
use crate::motion::{self, Slide, Travel};
use crate::ray::{self, RayHit};
use crate::{sight, view};

/// A view of a world that tells which voxels a shape touches.
///
/// Iterators are lazy, and their work follows the grids, not the size of the shape. Input with a
/// NaN touches nothing and logs a warning.
///
/// ```
/// # use gridforge_core::*;
/// # use gridforge_trace::GridTracer;
/// let mut world = GridWorld::new();
/// world.add_grid(GridConfiguration::new([0.0; 3], [16.0; 3]))?;
/// let tracer = GridTracer::new(&world);
/// assert_eq!(tracer.covered_voxels(Aabb::new([0.0; 3], [2.0; 3])).count(), 8);
/// assert_eq!(tracer.line([0.5, 0.5, 0.5], [2.5, 0.5, 1.5]).count(), 4);
/// # Ok::<(), GridError>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct GridTracer<'w> {
    pub(crate) world: &'w GridWorld,
    pub(crate) mask: ObstacleMask,
}

impl<'w> GridTracer<'w> {
    /// A tracer over `world` that every obstacle stops.
    #[inline]
    pub fn new(world: &'w GridWorld) -> Self {
        Self { world, mask: ObstacleMask::ALL }
    }

    /// The same tracer, for which only the obstacles that share a bit with `mask` block a voxel.
    ///
    /// ```
    /// # use gridforge_core::*;
    /// # use gridforge_trace::GridTracer;
    /// const WALK: ObstacleMask = ObstacleMask::bit(0);
    /// const SIGHT: ObstacleMask = ObstacleMask::bit(1);
    ///
    /// # let mut world = GridWorld::new();
    /// let grid = world.add_grid(GridConfiguration::new([0.0; 3], [16.0, 0.0, 16.0]))?;
    /// world.set_obstacles(grid, ObstacleToken::new(1), WALK, |index| index.x == 8)?; // A river.
    /// let tracer = GridTracer::new(&world);
    /// let [from, to] = [[2.5, 0.0, 2.5], [14.5, 0.0, 2.5]];
    /// assert!(tracer.stopped_by(SIGHT).line_of_sight(from, to));
    /// assert!(!tracer.stopped_by(WALK).line_of_sight(from, to));
    /// # Ok::<(), GridError>(())
    /// ```
    #[inline]
    #[must_use]
    pub fn stopped_by(self, mask: ObstacleMask) -> Self {
        Self { mask, ..self }
    }

    /// The open neighbours that a walker can step to from a voxel, which may itself be blocked.
    ///
    /// A step cuts no corner: on one lattice, every voxel at the edge or corner that it crosses must
    /// exist and be open too. A step to another lattice needs a shared face.
    ///
    /// ```
    /// # use gridforge_core::*;
    /// # use gridforge_trace::GridTracer;
    /// # let mut world = GridWorld::new();
    /// world.add_grid(GridConfiguration::new([0.0; 3], [3.0, 0.0, 3.0]))?;
    /// world.add_obstacle(world.voxel_at([1, 0, 0]).unwrap(), ObstacleToken::new(1))?;
    /// // The rock also bars the two diagonals beside it.
    /// assert_eq!(GridTracer::new(&world).steps(world.voxel_at([1, 0, 1]).unwrap()).count(), 5);
    /// # Ok::<(), GridError>(())
    /// ```
    #[inline(always)]
    pub fn steps(self, voxel: WorldVoxelIndex) -> impl Iterator<Item = WorldVoxelIndex> + use<'w> {
        gridforge_core::internal::steps(self.world, voxel, self.mask)
    }

    /// The voxels that a box or a [`Sphere`](crate::shape::Sphere) overlaps with some thickness.
    ///
    /// A box from 0 to 2 covers two unit voxels; a bound within rounding of a plane counts as on
    /// it. Where a shape has no thickness, it covers the voxel that holds that coordinate.
    pub fn covered_voxels<C: Coverable>(
        self,
        shape: C,
    ) -> impl Iterator<Item = WorldVoxelIndex> + use<'w, C> {
        patches(self.world, shape.volume()).flat_map(|patch| patch.voxels())
    }

    /// The scan cells of the [covered voxels](Self::covered_voxels), once each, occupied or not.
    pub fn covered_scan_cells<C: Coverable>(
        self,
        shape: C,
    ) -> impl Iterator<Item = (GridId, CellKey)> + use<'w, C> {
        // Both ends of a shape that wraps around can be in one cell.
        let mut seen = self.world.periods().map(|_| BTreeSet::new());
        let cells = patches(self.world, shape.volume()).flat_map(|patch| patch.scan_cells());
        cells.filter(move |&cell| seen.as_mut().is_none_or(|seen| seen.insert(cell)))
    }

    /// Every voxel that holds a point of the segment, in order from `from` to `to`.
    ///
    /// Where the segment crosses exactly through an edge or a corner, the other voxels that meet
    /// there are included too. Only axes that it moves along can cross, so a line along a floor
    /// stays above it. The reverse line covers the same voxels. It does not allocate, unless it meets
    /// many kinds of grid.
    ///
    /// Where the world wraps it goes as given, so it crosses an edge when an end lies beyond that, and
    /// can pass a voxel again. Like a ray, it ends after 64 periods and logs that.
    #[inline]
    pub fn line<A: Into<Vec3>, B: Into<Vec3>>(
        self,
        from: A,
        to: B,
    ) -> impl Iterator<Item = WorldVoxelIndex> + use<'w, A, B> {
        Line::Unstarted(self.world, Segment::between(from.into(), to.into()))
    }

    /// Whether no voxel of the [line](Self::line) is blocked, its ends included. Space without
    /// voxels is clear.
    #[inline]
    pub fn line_of_sight(self, from: impl Into<Vec3>, to: impl Into<Vec3>) -> bool {
        line::is_clear(self.world, from.into(), to.into(), self.mask)
    }

    /// Whether no blocked voxel lies between two voxels, for games played tile by tile.
    ///
    /// It looks from centre to centre, the short way round. The ends may be blocked, so a wall can be seen. A line that
    /// grazes a blocked voxel is stopped, wherever on the board it is; with
    /// [`line_of_sight`](Self::line_of_sight) between hex centres, their rounding would decide.
    /// A voxel that does not exist sees nothing and is not seen.
    pub fn sight_between(self, from: WorldVoxelIndex, to: WorldVoxelIndex) -> bool {
        let ends = self.world.voxel(from).zip(self.world.voxel(to));
        ends.is_some_and(|ends| sight::is_clear_between(self.world, ends.into(), self.mask))
    }

    /// The voxels that an eye sees, once each, among those whose centres are within `radius` of its own.
    ///
    /// An open voxel is seen exactly when [`sight_between`](Self::sight_between) holds, so two units see
    /// each other or neither does. A blocked one is also seen when it touches a seen open voxel that is
    /// nearer, so a room shows all of its walls.
    ///
    /// The radius is in world units, and is cut to 4,096 voxels. If it is negative or NaN, or the eye does
    /// not exist, nothing is seen. The cost follows what is seen, unless grids of several lattices are in
    /// range, which takes a line to each voxel. On a flat map of boxes, a radius of up to 31 voxels needs no allocation.
    ///
    /// ```
    /// # use gridforge_core::*;
    /// # use gridforge_trace::GridTracer;
    /// # let mut world = GridWorld::new();
    /// let grid = world.add_grid(GridConfiguration::new([0.0; 3], [9.0, 0.0, 5.0]))?;
    /// world.set_obstacles(grid, ObstacleToken::new(1), ObstacleMask::ALL, |index| index.x == 3)?;
    ///
    /// let eye = world.voxel_at([1, 0, 2]).unwrap();
    /// // Three columns of floor, and the wall.
    /// assert_eq!(GridTracer::new(&world).field_of_view(eye, 20.0).count(), 4 * 5);
    /// # Ok::<(), GridError>(())
    /// ```
    #[inline]
    #[doc(alias = "fov", alias = "shadowcasting")]
    pub fn field_of_view(
        self,
        eye: WorldVoxelIndex,
        radius: f32,
    ) -> impl Iterator<Item = WorldVoxelIndex> + use<'w> {
        view::field_of_view(self.world, self.mask, eye, radius)
    }

    /// The first blocked voxel on a ray, at most `max_distance` from its origin.
    ///
    /// `direction` may have any length but zero, and `max_distance` may be infinite. A ray that starts
    /// on a face and points out ignores that voxel, so one can bounce from the `point` of a hit.
    pub fn raycast(
        self,
        origin: impl Into<Vec3>,
        direction: impl Into<Vec3>,
        max_distance: f32,
    ) -> Option<RayHit> {
        ray::cast(self.world, origin.into(), direction.into(), max_distance, self.mask)
    }

    /// The first blocked voxel that a [`Sphere`](crate::shape::Sphere) or a box meets, when moved by
    /// `motion`.
    ///
    /// It stops where it would begin to [cover](Self::covered_voxels) one, or to go deeper into one. A
    /// graze no deeper than rounding does not count, so it rolls over the joints of a floor, passes a
    /// gap of its own width, and can bounce from where it was stopped. A point stops where
    /// [`raycast`](Self::raycast) does. A shape or motion that is not finite hits nothing, and logs that.
    ///
    /// ```
    /// # use gridforge_core::*;
    /// # use gridforge_trace::{GridTracer, shape::Sphere};
    /// # let mut world = GridWorld::new();
    /// let grid = world.add_grid(GridConfiguration::new([0.0; 3], [16.0, 0.0, 16.0]))?;
    /// world.set_obstacles(grid, ObstacleToken::new(1), ObstacleMask::ALL, |index| index.x == 8)?;
    ///
    /// let ball = Sphere::new([2.0, 0.5, 4.5], 0.5);
    /// let hit = GridTracer::new(&world).sweep(ball, [10.0, 0.0, 0.0]).unwrap();
    /// assert_eq!((hit.distance, hit.point.x, hit.normal), (5.5, 8.0, Vec3::NEG_X));
    /// # Ok::<(), GridError>(())
    /// ```
    pub fn sweep(self, shape: impl Coverable, motion: impl Into<Vec3>) -> Option<RayHit> {
        motion::sweep(self.world, self.mask, shape, Travel::new(self.world, motion.into())?)
    }

    /// Moves a [`Sphere`](crate::shape::Sphere) or a box as far as a [sweep](Self::sweep) lets it, and
    /// spends the rest of `motion` along what it met. [`Slide`] has an example.
    ///
    /// At no speed does it pass through a blocked voxel. Missing voxels stop its centre, so from an open
    /// voxel it ends in an open one. A shape that starts in a wall can go along its surface or leave it, but
    /// go no deeper, and is not pushed out. A shape or motion that is not finite stays where it is, and logs that.
    #[inline]
    #[must_use = "it only tells where the shape would end"]
    pub fn slide(self, shape: impl Coverable, motion: impl Into<Vec3>) -> Slide {
        motion::slide(self.world, self.mask, shape.volume(), motion.into())
    }

    /// A [slide](Self::slide) for something on legs, with +y up.
    ///
    /// If it is on the ground or lands, and a wall stops it sideways, it is lifted by up to `step_height`
    /// world units where that gets it further, and set down on the ledge. That takes room above it. It goes down
    /// only as `motion` takes it. A step height that is negative or not finite climbs nothing, and is logged.
    ///
    /// ```
    /// # use gridforge_core::*;
    /// # use gridforge_trace::GridTracer;
    /// # let mut world = GridWorld::new();
    /// let grid = world.add_grid(GridConfiguration::new([0.0; 3], [16.0; 3]))?;
    /// let is_solid = |index: VoxelIndex| index.y < if index.x < 8 { 1 } else { 2 };
    /// world.set_obstacles(grid, ObstacleToken::new(1), ObstacleMask::ALL, is_solid)?;
    ///
    /// let body = Aabb::new([6.5, 1.0, 4.0], [7.5, 3.0, 5.0]);
    /// let walk = GridTracer::new(&world).walk(body, [2.0, -0.1, 0.0], 1.0);
    /// assert_eq!((walk.position(), walk.is_on_ground()), (Vec3::new(9.0, 3.0, 4.5), true));
    /// # Ok::<(), GridError>(())
    /// ```
    #[inline]
    #[must_use = "it only tells where the shape would end"]
    pub fn walk(self, shape: impl Coverable, motion: impl Into<Vec3>, step_height: f32) -> Slide {
        motion::walk(self.world, self.mask, shape.volume(), motion.into(), step_height)
    }
}
