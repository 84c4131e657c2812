use std::fmt;

use glam::Vec3;
use gridforge_core::WorldVoxelIndex;

use crate::Hit;

/// Where a [`Cast`](crate::Cast) met a wall or a body.
pub struct Impact<'w, O> {
    pub(super) distance: f32,
    pub(super) point: Vec3,
    pub(super) normal: Vec3,
    pub(super) target: ImpactTarget<'w, O>,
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

    /// What it met.
    ///
    /// ```
    /// # use gridforge_core::*;
    /// # use gridforge_scan::*;
    /// # let mut grids = GridWorld::new();
    /// # let mut units = OccupantManager::new();
    /// let grid = grids.add_grid(GridConfiguration::new([0.0; 3], [32.0, 0.0, 32.0]))?;
    /// grids.set_obstacles(grid, ObstacleToken::new(1), ObstacleMask::ALL, |at| at.x == 20)?;
    /// units.register_with(&grids, Occupant::new(7, [9.0, 0.0, 4.5]), Body::ball(1.0))?;
    ///
    /// let mut log = Vec::new();
    /// for impact in units.cast(&grids, [2.0, 0.0, 4.5], [30.0, 0.0, 0.0]) {
    ///     log.push(match impact.target() {
    ///         ImpactTarget::Occupant(hit) => format!("unit {}", hit.id()),
    ///         ImpactTarget::Voxel(voxel) => format!("wall at {}", voxel.index().x),
    ///     });
    /// }
    /// assert_eq!(log, ["unit 7", "wall at 20"]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn target(&self) -> ImpactTarget<'w, O> {
        self.target
    }

    /// The occupant, if it met a body. The hit's offset is from the cast's start.
    #[inline]
    pub fn occupant(&self) -> Option<Hit<'w, O>> {
        match self.target {
            ImpactTarget::Occupant(hit) => Some(hit),
            ImpactTarget::Voxel(_) => None,
        }
    }

    /// The blocked voxel, if it met a wall.
    #[inline]
    pub fn voxel(&self) -> Option<WorldVoxelIndex> {
        match self.target {
            ImpactTarget::Occupant(_) => None,
            ImpactTarget::Voxel(voxel) => Some(voxel),
        }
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
            .field("occupant", &self.occupant())
            .field("voxel", &self.voxel())
            .finish()
    }
}

/// What a [`Cast`](crate::Cast) met, from [`Impact::target`].
pub enum ImpactTarget<'w, O> {
    /// An occupant's body. The hit's offset is from the cast's start.
    Occupant(Hit<'w, O>),
    /// A blocked voxel.
    Voxel(WorldVoxelIndex),
}

impl<O> Clone for ImpactTarget<'_, O> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<O> Copy for ImpactTarget<'_, O> {}

impl<O> fmt::Debug for ImpactTarget<'_, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Occupant(hit) => f.debug_tuple("Occupant").field(hit).finish(),
            Self::Voxel(voxel) => f.debug_tuple("Voxel").field(voxel).finish(),
        }
    }
}
