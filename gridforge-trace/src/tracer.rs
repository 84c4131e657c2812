use glam::Vec3;
use gridforge_core::{CellKey, GridId, GridWorld, Voxel, WorldVoxelIndex};

use crate::coverage::{Coverable, patches};
use crate::line::Line;
use crate::ray::{self, RayHit};
use crate::sight;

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
    world: &'w GridWorld,
}

impl<'w> GridTracer<'w> {
    /// A tracer over `world`.
    #[inline]
    pub fn new(world: &'w GridWorld) -> Self {
        Self { world }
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
        patches(self.world, shape.volume()).flat_map(|patch| patch.scan_cells())
    }

    /// Every voxel that holds a point of the segment, in order from `from` to `to`.
    ///
    /// Where the segment crosses exactly through an edge or a corner, the other voxels that meet
    /// there are included too. Only axes that it moves along can cross, so a line along a floor
    /// stays above it. The reverse line covers the same voxels. It does not allocate.
    #[inline]
    pub fn line<A: Into<Vec3>, B: Into<Vec3>>(
        self,
        from: A,
        to: B,
    ) -> impl Iterator<Item = WorldVoxelIndex> + use<'w, A, B> {
        Line::new(self.world, from.into(), to.into())
    }

    /// Whether no voxel of the [line](Self::line) is blocked, its ends included. Space without
    /// voxels is clear.
    pub fn line_of_sight(self, from: impl Into<Vec3>, to: impl Into<Vec3>) -> bool {
        self.blocked_on(from.into(), to.into()).next().is_none()
    }

    /// Whether no blocked voxel lies between two voxels, for games played tile by tile.
    ///
    /// It looks from centre to centre. The ends may be blocked, so a wall can be seen. A line that
    /// grazes a blocked voxel is stopped, wherever on the board it is; with
    /// [`line_of_sight`](Self::line_of_sight) between hex centres, their rounding would decide.
    /// A voxel that does not exist sees nothing and is not seen.
    pub fn sight_between(self, from: WorldVoxelIndex, to: WorldVoxelIndex) -> bool {
        let ends = self.world.voxel(from).zip(self.world.voxel(to));
        ends.is_some_and(|ends| sight::is_clear_between(self, ends.into()))
    }

    /// The first blocked voxel on a ray, at most `max_distance` from its origin.
    ///
    /// `direction` may have any length but zero, and `max_distance` may be infinite.
    pub fn raycast(
        self,
        origin: impl Into<Vec3>,
        direction: impl Into<Vec3>,
        max_distance: f32,
    ) -> Option<RayHit> {
        ray::cast(self.world, origin.into(), direction.into(), max_distance)
    }

    pub(crate) fn blocked_on(self, from: Vec3, to: Vec3) -> impl Iterator<Item = Voxel<'w>> {
        let line = Line::new(self.world, from, to);
        line.filter_map(move |voxel| self.world.voxel(voxel)).filter(Voxel::is_blocked)
    }
}
