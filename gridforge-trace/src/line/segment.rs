use glam::{BVec3, DVec3, IVec3, Vec3};
use gridforge_core::internal::{AabbMath, GridIndexing, GridLookup, GridWrapping};
use gridforge_core::{Grid, GridWorld};

use super::timeline::Timeline;

/// The grid that each end belongs to, and its index there.
pub(super) type Owners<'w> = [Option<(&'w Grid, IVec3)>; 2];

/// A segment between two points, or the start of a ray.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Segment {
    pub from: Vec3,
    /// For a ray, a rounded point past the last that matters. It decides no voxel.
    pub to: Vec3,
    /// For a ray, its exact direction.
    pub direction: Option<Vec3>,
}

impl Segment {
    #[inline]
    pub fn between(from: Vec3, to: Vec3) -> Self {
        Self { from, to, direction: None }
    }

    /// The segment to walk, unless an end is not finite or it passes the world by.
    #[inline]
    pub(super) fn checked(self, world: &GridWorld) -> Option<Self> {
        if !(self.from.is_finite() & self.to.is_finite()) {
            warn_not_finite(self.from, self.to);
            return None;
        }
        if let Some(periods) = world.periods() {
            return Some(self.near_the_period(world, periods));
        }
        let hull = world.hull()?;
        // The planes of a lattice can be a rounding error outside a grid on it.
        let meets = || Timeline::new(&self).clip(&hull.grown(hull.magnitude() / 65536.0)).is_some();
        (hull.contains(self.from) || meets()).then_some(self)
    }

    /// The axes that it does not move along.
    #[inline]
    pub(super) fn still_axes(&self) -> BVec3 {
        self.direction.map_or(self.from.cmpeq(self.to), |direction| direction.cmpeq(Vec3::ZERO))
    }

    /// From its start to its end. For a ray that is exactly its direction, and several voxels long.
    #[inline]
    pub(super) fn extent(&self, voxel_size: Vec3) -> DVec3 {
        let extent = self.to.as_dvec3() - self.from.as_dvec3();
        self.direction.map_or(extent, |direction| {
            let length = extent.length().max(16.0 * f64::from(voxel_size.max_element()));
            direction.as_dvec3() * (length / direction.as_dvec3().length())
        })
    }

    /// The grid that it starts in and the places of its ends, in the usual case: that grid is dense,
    /// no end is on a rim, and the segment can meet only that lattice of boxes.
    #[inline(always)]
    pub(super) fn ends_among_boxes<'w>(
        &self,
        world: &'w GridWorld,
    ) -> Option<(&'w Grid, [IVec3; 2])> {
        let (grid, index) = world.sure_owner(self.from)?;
        let geometry = grid.geometry();
        if geometry.is_hex() || grid.is_sparse() {
            return None;
        }
        let goal = match geometry.sure_index(self.to) {
            Some(index) => geometry.first() + index,
            None if world.has_one_lattice() => {
                world.sure_owner(self.to).map(|(grid, index)| grid.geometry().first() + index)?
            }
            None => return None,
        };
        Some((grid, [geometry.first() + index, goal]))
    }

    /// Also a grid of the only lattice that it can meet, if there is just one. No other grid has a
    /// share in a segment that is well inside a box grid.
    pub(super) fn owners<'w>(&self, world: &'w GridWorld) -> (Owners<'w>, Option<&'w Grid>) {
        let first = world.sure_owner(self.from);
        let (mut last, mut is_inside) = (None, false);
        if let Some((grid, _)) = first
            && let Some(index) = grid.geometry().sure_index(self.to)
        {
            (last, is_inside) = (Some((grid, index)), !grid.geometry().is_hex());
        } else if self.direction.is_none() {
            last = world.owner(self.to);
        }
        let first = first.or_else(|| world.owner(self.from));
        let only = first.map(|(grid, _)| grid).or_else(|| world.grids().next());
        let only = only.filter(|_| is_inside || world.has_one_lattice());
        ([first, last.filter(|_| self.direction.is_none())], only)
    }
}

#[cold]
fn warn_not_finite(from: Vec3, to: Vec3) {
    tracing::warn!(%from, %to, "a line with an end that is not finite covers nothing");
}
