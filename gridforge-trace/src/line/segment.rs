use glam::{BVec3, IVec3, Vec3};
use gridforge_core::internal::{GridIndexing, GridLookup};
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

    #[inline]
    pub(super) fn checked(self) -> Option<Self> {
        let is_finite = self.from.is_finite() & self.to.is_finite();
        if !is_finite {
            warn_not_finite(self.from, self.to);
        }
        is_finite.then_some(self)
    }

    /// The axes that it does not move along.
    #[inline]
    pub(super) fn still_axes(&self) -> BVec3 {
        self.direction.map_or(self.from.cmpeq(self.to), |direction| direction.cmpeq(Vec3::ZERO))
    }

    /// Also whether it is well inside one box grid, where no other has a share in it.
    #[inline]
    pub(super) fn owners<'w>(&self, world: &'w GridWorld) -> (Owners<'w>, bool) {
        let first = world.sure_owner(self.from);
        let same = first.and_then(|(grid, _)| Some((grid, grid.geometry().sure_index(self.to)?)));
        let is_inside = same.is_some_and(|(grid, _)| !grid.geometry().is_hex());
        let last = || same.or_else(|| world.owner(self.to));
        let first = first.or_else(|| world.owner(self.from));
        ([first, if self.direction.is_none() { last() } else { None }], is_inside)
    }
}

#[cold]
fn warn_not_finite(from: Vec3, to: Vec3) {
    tracing::warn!(%from, %to, "a line with an end that is not finite covers nothing");
}
