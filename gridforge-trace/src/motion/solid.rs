//! A voxel as a shape in space.

use glam::{DVec3, IVec3, Vec3Swizzles};
use gridforge_core::internal::{GridIndexing, Prism};
use gridforge_core::{Aabb, Grid, GridWorld};

/// A voxel, or where the world wraps, an image of one.
#[derive(Clone, Copy, Debug)]
pub(super) struct VoxelImage<'w> {
    pub grid: &'w Grid,
    pub index: IVec3,
    /// From the voxel to this image of it.
    pub shift: DVec3,
}

impl VoxelImage<'_> {
    pub fn top(&self) -> f64 {
        f64::from(self.grid.geometry().voxel_bounds(self.index).max.y) + self.shift.y
    }
}

/// A voxel's geometry. Its methods are about the voxel itself, without the shift to its periodic image.
#[derive(Clone, Debug)]
pub(super) struct Solid<'w> {
    pub world: &'w GridWorld,
    pub image: VoxelImage<'w>,
    pub bounds: Aabb,
    /// Its shape, if it is a hex.
    pub prism: Option<Prism>,
}

impl<'w> Solid<'w> {
    #[inline]
    pub fn new(world: &'w GridWorld, image: VoxelImage<'w>) -> Self {
        let geometry = image.grid.geometry();
        let prism = geometry.is_hex().then(|| geometry.prism(image.index));
        Self { world, image, bounds: geometry.voxel_bounds(image.index), prism }
    }

    #[inline]
    pub fn closest_point(&self, point: DVec3) -> DVec3 {
        match &self.prism {
            None => point.max(self.bounds.min.as_dvec3()).min(self.bounds.max.as_dvec3()),
            Some(prism) => prism.closest_point(point),
        }
    }

    /// The furthest that its points come along a direction.
    #[inline]
    pub fn reach_along(&self, direction: DVec3) -> f64 {
        let ends = [self.bounds.min, self.bounds.max].map(|end| end.as_dvec3() * direction);
        let reach = ends[0].max(ends[1]);
        match &self.prism {
            None => reach.element_sum(),
            Some(prism) => reach.y + prism.extent_along(direction.xz())[1],
        }
    }

    /// For each two opposite faces: the normal of one, and how far along it both are.
    pub fn face_pairs(&self) -> impl Iterator<Item = (DVec3, [f64; 2])> {
        let axes = if self.prism.is_some() { 1..2 } else { 0..3 };
        let ends = |axis| [self.bounds.min[axis], self.bounds.max[axis]].map(f64::from);
        axes.map(move |axis| (DVec3::AXES[axis], ends(axis))).chain(self.hex_sides())
    }

    /// Those of the pairs that are the sides of a hex.
    pub fn hex_sides(&self) -> impl Iterator<Item = (DVec3, [f64; 2])> {
        self.prism.iter().flat_map(|prism| {
            prism.side_normals().map(|it| (it.extend(0.0).xzy(), prism.extent_along(it)))
        })
    }

    /// Whether `locate` gives it the points of its maximum face on an axis.
    pub fn holds_max_face(&self, axis: usize) -> bool {
        let mut point = self.bounds.center();
        point[axis] = self.bounds.max[axis];
        self.world.locate(point) == Some(self.image.grid.handle(self.image.index))
    }

    /// Orders the solids that are met at the same time, by where they are and not by their grids.
    pub fn tie_breaker(&self) -> [f64; 3] {
        (self.bounds.center().as_dvec3() + self.image.shift).to_array()
    }
}
