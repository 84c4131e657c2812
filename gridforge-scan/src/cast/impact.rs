use std::fmt;

use glam::Vec3;
use gridforge_core::WorldVoxelIndex;

use crate::Hit;

/// Where a [`Cast`](crate::Cast) met a wall or a body.
pub struct Impact<'w, O> {
    pub(super) distance: f32,
    pub(super) point: Vec3,
    pub(super) normal: Vec3,
    /// One of the two.
    pub(super) occupant: Option<Hit<'w, O>>,
    pub(super) voxel: Option<WorldVoxelIndex>,
}

impl<'w, O> Impact<'w, O> {
    /// How far the cast's centre had gone, in world units.
    #[inline]
    pub fn distance(&self) -> f32 {
        self.distance
    }

    /// Where it touches the wall or the body, or its start if that is inside.
    #[inline]
    pub fn point(&self) -> Vec3 {
        self.point
    }

    /// The outward unit normal of the wall or the body there, or zero if it started inside.
    #[inline]
    pub fn normal(&self) -> Vec3 {
        self.normal
    }

    /// The occupant, if it met a body. The hit's offset is from the cast's start.
    #[inline]
    pub fn occupant(&self) -> Option<Hit<'w, O>> {
        self.occupant
    }

    /// The blocked voxel, if it met a wall.
    #[inline]
    pub fn voxel(&self) -> Option<WorldVoxelIndex> {
        self.voxel
    }
}

impl<O> Clone for Impact<'_, O> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<O> Copy for Impact<'_, O> {}

impl<O> fmt::Debug for Impact<'_, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Impact")
            .field("distance", &self.distance)
            .field("point", &self.point)
            .field("normal", &self.normal)
            .field("occupant", &self.occupant)
            .field("voxel", &self.voxel)
            .finish()
    }
}
