use glam::{BVec3, DVec3, IVec3, Vec3};
use gridforge_core::internal::{GridIndexing, GridLookup, GridWrapping};
use gridforge_core::{Grid, GridWorld};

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

    /// The segment to walk, unless an end is not finite.
    #[inline]
    pub(super) fn checked(self, world: &GridWorld) -> Option<Self> {
        let is_finite = self.from.is_finite() & self.to.is_finite();
        if !is_finite {
            warn_not_finite(self.from, self.to);
        }
        is_finite.then(|| world.periods().map_or(self, |it| self.near_the_period(world, it)))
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

    /// Also whether it is well inside one box grid, where no other has a share in it.
    pub(super) fn owners<'w>(&self, world: &'w GridWorld) -> (Owners<'w>, bool) {
        let first = world.sure_owner(self.from);
        let (mut last, mut is_inside) = (None, false);
        if let Some((grid, _)) = first
            && let Some(index) = grid.geometry().sure_index(self.to)
        {
            (last, is_inside) = (Some((grid, index)), !grid.geometry().is_hex());
        } else if self.direction.is_none() {
            last = world.owner(self.to);
        }
        (
            [first.or_else(|| world.owner(self.from)), last.filter(|_| self.direction.is_none())],
            is_inside,
        )
    }
}

#[cold]
fn warn_not_finite(from: Vec3, to: Vec3) {
    tracing::warn!(%from, %to, "a line with an end that is not finite covers nothing");
}
