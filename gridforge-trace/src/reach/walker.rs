//! Where a walker of some size can stand and step, in any world.

use std::ops::ControlFlow;

use glam::{IVec3, Vec3Swizzles};
use gridforge_core::internal::{GridIndexing, GridLookup, Lattice, steps};
use gridforge_core::{GridWorld, ObstacleMask, Voxel};
use smallvec::SmallVec;

use crate::coverage::{Coverable, patches};
use crate::metric::{narrow_side, offset};
use crate::shape::Sphere;

/// The greatest radius, in voxels.
pub(super) const MAX_RADIUS: i32 = 32;

/// How a walker moves, whatever the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Gait {
    pub radius: f32,
    pub has_diagonals: bool,
}

impl Gait {
    pub fn suits(&self, lattice: &Lattice) -> bool {
        (0.0..=narrow_side(lattice) * MAX_RADIUS as f32).contains(&self.radius)
    }

    /// Whether the ball in the middle of a box covers the one at `offset`. Deciding it by places keeps
    /// rounding from closing a lane of the ball's own width.
    #[inline]
    pub fn covers(&self, lattice: &Lattice, offset: IVec3) -> bool {
        let gap =
            (offset.abs().as_dvec3() - 0.5).max(glam::DVec3::ZERO) * lattice.size().as_dvec3();
        offset == IVec3::ZERO
            || gap.length_squared() < f64::from(self.radius) * f64::from(self.radius)
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Walker<'w> {
    pub world: &'w GridWorld,
    pub mask: ObstacleMask,
    pub gait: Gait,
}

impl<'w> Walker<'w> {
    pub fn is_open(&self, voxel: &Voxel) -> bool {
        !voxel.blocks(self.mask) && (self.gait.radius == 0.0 || self.has_room(voxel))
    }

    /// Whether the ball at a voxel's centre covers no blocked voxel.
    fn has_room(&self, voxel: &Voxel) -> bool {
        let (lattice, center) = (voxel.grid().geometry().lattice(), voxel.center());
        let is_box = lattice.hex().is_none();
        // The first look is generous, and leaves the boxes of its own lattice to `covers`.
        let error = lattice.rounding_error(center.abs() + self.gait.radius).max_element();
        let is_clear = |by_places: bool, radius: f32| {
            patches(self.world, Sphere::new(center, radius).volume()).all(|patch| {
                let grid = patch.grid();
                let check = |index: IVec3| {
                    let covers = match offset(voxel, &grid.view(index)).filter(|_| is_box) {
                        Some(offset) => by_places && self.gait.covers(lattice, offset),
                        None => !by_places && patch.covers(index),
                    };
                    if covers { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
                };
                grid.planes(self.mask).try_each_blocked(patch.range(), check).is_continue()
            })
        };
        (!is_box || is_clear(true, self.gait.radius + error * 2.0))
            && (is_box && self.world.has_one_lattice() || is_clear(false, self.gait.radius))
    }

    /// Calls `f` with each voxel that it can step to, until that breaks. `is_open` may be a cache of
    /// [`Self::is_open`].
    #[inline]
    pub fn try_each_step<B>(
        &self,
        from: &Voxel<'w>,
        mut is_open: impl FnMut(&Voxel) -> bool,
        mut f: impl FnMut(Voxel<'w>) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let mut all =
            steps(self.world, from.world_index(), self.mask).filter_map(|it| self.world.voxel(it));
        if self.gait.radius == 0.0 && self.gait.has_diagonals {
            return all.try_for_each(f);
        }
        let mut own = SmallVec::<[_; 26]>::new();
        for to in all {
            let is_open = self.gait.radius == 0.0 || is_open(&to);
            match offset(from, &to) {
                Some(step) => own.push((to, moves_of(step, from), is_open)),
                None if is_open => f(to)?,
                None => {}
            }
        }
        for &(to, moves, _) in &own {
            // A step passes the voxels that some of its moves lead to.
            let is_passed =
                |other: [i32; 3]| (0..3).all(|nth| other[nth] == 0 || other[nth] == moves[nth]);
            let is_straight = moves.into_iter().filter(|&it| it != 0).count() == 1;
            if (is_straight || self.gait.has_diagonals)
                && own.iter().all(|&(_, other, is_open)| is_open || !is_passed(other))
            {
                f(to)?;
            }
        }
        ControlFlow::Continue(())
    }
}

/// A step as moves that each cross a face: one for each axis, but for hexes one for all of XZ.
#[inline]
fn moves_of(step: IVec3, from: &Voxel) -> [i32; 3] {
    if from.grid().geometry().is_hex() {
        [step.xz().dot([1, 3].into()), step.y, 0]
    } else {
        step.into()
    }
}
