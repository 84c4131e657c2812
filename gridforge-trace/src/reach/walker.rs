//! The size of a walker and how it moves, whatever the world.

use glam::{DVec3, IVec3, UVec3, Vec3};
use gridforge_core::ObstacleMask;
use gridforge_core::internal::{IndexBox, Lattice};

use super::PathError;
use crate::metric::narrow_side;

/// The limits, in voxels.
pub(super) const MAX_RADIUS: i32 = 32;
const MAX_SIDE: u32 = 64;
pub(super) const MAX_DROP: u32 = 4096;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Size {
    /// A ball at the centre of its voxel, in world units. It may hang over missing voxels.
    Radius(f32),
    /// A box of whole voxels, which must all exist.
    Voxels(UVec3),
}

/// How many voxels a walker on the ground goes up and down in one step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Ground {
    pub climb: u32,
    pub drop: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Walker {
    pub size: Size,
    pub ground: Option<Ground>,
    pub held_by: ObstacleMask,
    pub has_diagonals: bool,
}

impl Default for Walker {
    fn default() -> Self {
        let size = Size::Radius(0.0);
        Self { size, ground: None, held_by: ObstacleMask::NONE, has_diagonals: true }
    }
}

impl Walker {
    /// Whether its numbers are in range, for a start on this lattice.
    pub fn check(&self, lattice: &Lattice) -> Result<(), PathError> {
        if !(0.0..=narrow_side(lattice) * MAX_RADIUS as f32).contains(&self.radius()) {
            return Err(PathError::InvalidRadius);
        }
        self.check_counts()?;
        let IndexBox { min, max } = self.footprint();
        let is_wide = min.x < max.x || min.z < max.z;
        if is_wide && lattice.hex().is_some() { Err(PathError::WideOnHexes) } else { Ok(()) }
    }

    /// The checks that do not depend on the lattice.
    pub fn check_counts(&self) -> Result<(), PathError> {
        if let Size::Voxels(sides) = self.size
            && (sides.min_element() == 0 || sides.max_element() > MAX_SIDE)
        {
            return Err(PathError::InvalidSize);
        }
        let is_too_far = self.ground.is_some_and(|it| it.climb.max(it.drop) > MAX_DROP);
        if is_too_far { Err(PathError::InvalidClimbOrDrop) } else { Ok(()) }
    }

    #[inline]
    pub fn radius(&self) -> f32 {
        match self.size {
            Size::Radius(radius) => radius,
            Size::Voxels(_) => 0.0,
        }
    }

    /// Whether its steps are the tracer's, which lead to other lattices too.
    #[inline]
    pub fn changes_lattice(&self) -> bool {
        matches!(self.size, Size::Radius(_)) && self.ground.is_none()
    }

    /// Whether it keeps its middle at the centre of a voxel, and not its feet on the floor of one.
    #[inline]
    pub fn is_ball_in_the_air(&self) -> bool {
        self.radius() > 0.0 && self.ground.is_none()
    }

    /// The offsets from its voxel that must exist and be open. Those of its lowest layer rest on the ground.
    #[inline]
    pub fn footprint(&self) -> IndexBox {
        let Size::Voxels(sides) = self.size else { return IndexBox::below(IVec3::ONE) };
        let sides = sides.as_ivec3();
        IndexBox::below(sides).shifted(-((sides - 1) / 2).with_y(0))
    }

    /// From the centre of its voxel to the middle of its underside, in world units.
    #[inline]
    pub fn feet_offset(&self, lattice: &Lattice) -> Vec3 {
        if self.is_ball_in_the_air() {
            return Vec3::NEG_Y * self.radius();
        }
        let IndexBox { min, max } = self.footprint();
        (min + max).with_y(-1).as_vec3() * lattice.size() * 0.5
    }

    /// Whether the ball in the middle of a voxel covers the one at `offset`. Deciding it by places keeps
    /// rounding from closing a lane of the ball's own width.
    pub fn covers(&self, lattice: &Lattice, offset: IVec3) -> bool {
        let size = lattice.size().as_dvec3();
        let mut gap = (offset.abs().as_dvec3() - 0.5).max(DVec3::ZERO);
        if lattice.hex().is_some() {
            // In radii: out of the edge that faces the ball, and past the end of that edge.
            let [q, r] = [offset.x, offset.z].map(f64::from);
            let apothems = (2.0 * q + r).abs().max((q + 2.0 * r).abs()).max((q - r).abs());
            let along = (3.0 * (q * q + q * r + r * r) - 0.75 * apothems * apothems).sqrt();
            gap.x = (apothems - 1.0).max(0.0) * 0.75f64.sqrt();
            gap.z = (along - 0.5).max(0.0);
        }
        let radius = f64::from(self.radius());
        offset == IVec3::ZERO || (gap * size).length_squared() < radius * radius
    }

    /// Whether it can fit in two hexes, and not through the edge between them.
    #[inline]
    pub fn is_wider_than_hex_edge(&self, lattice: &Lattice) -> bool {
        lattice.hex().is_some() && self.radius() > lattice.size().x / 2.0
    }
}
