//! Which voxel owns a flat shape that lies exactly in a face between two grids.
//!
//! The rule is that of `locate`: the shape belongs to the voxels that its points would be located in. The
//! edges of the grids nearby cut the shape into pieces that each have one owner, so it is enough to locate
//! the middle of every piece.

use glam::{BVec3, DVec3, IVec3, Vec3, Vec3Swizzles};
use gridforge_core::internal::{GridLookup, Lattice};
use gridforge_core::{Aabb, Grid, GridWorld};

use crate::metric::ROUNDING_MARGIN;

/// A sample stays at least this share of a voxel inside its place, also where floats are finer than that.
const INSET: f32 = 1.0 / 1024.0;
/// Pieces under this share of the whole come from rounding.
const SLIVER: f64 = 1.0 / 4096.0;

/// The part of a shape that is at one place of a lattice.
#[derive(Clone, Copy)]
pub(crate) struct Face<'w> {
    pub world: &'w GridWorld,
    pub lattice: &'w Lattice,
    pub place: IVec3,
    /// The axes on which the shape has no thickness.
    pub flat: BVec3,
}

impl<'w> Face<'w> {
    /// The owners of the pieces of a segment.
    pub fn owners_along(self, a: DVec3, b: DVec3) -> impl Iterator<Item = (&'w Grid, IVec3)> {
        // The same samples in both directions.
        let (a, b) = if a.to_array() < b.to_array() { (a, b) } else { (b, a) };
        self.middles(a, b, BVec3::TRUE).filter_map(move |share| self.owner(a + (b - a) * share))
    }

    /// The owners of the pieces of a box.
    pub fn owners_over(self, area: Aabb) -> impl Iterator<Item = (&'w Grid, IVec3)> {
        let a = area.min.as_dvec3();
        let b = area.max.as_dvec3();
        let along =
            move |axis| self.middles(a, b, BVec3::from([0, 1, 2].map(|other| other == axis)));
        let shares = along(0).flat_map(move |x| {
            along(1).flat_map(move |y| along(2).map(move |z| DVec3::new(x, y, z)))
        });
        shares.filter_map(move |share| self.owner(a + (b - a) * share))
    }

    /// The point is first moved in from the boundary of the place, so that a seam there does not affect it.
    fn owner(self, point: DVec3) -> Option<(&'w Grid, IVec3)> {
        let center = self.lattice.center(self.place);
        let size = self.lattice.size();
        let point = point.as_vec3();
        let margin = (size * INSET).max(self.lattice.rounding_error(center) * ROUNDING_MARGIN);
        let max_offset = (size / 2.0 - margin).max(Vec3::ZERO);
        let mut offset = (point - center).clamp(-max_offset, max_offset);
        let mut is_kept = self.flat;
        if self.lattice.hex().is_some() {
            // From the centre of a hexagon to its sides is just over 0.86 of its radius.
            let max_offset = (size.x * 0.86 - margin.xz().max_element()).max(0.0);
            offset = (point - center).xz().clamp_length_max(max_offset).extend(offset.y).xzy();
            is_kept &= BVec3::new(self.flat.z, true, self.flat.x);
        }
        self.world.owner(Vec3::select(is_kept, point, center + offset))
    }

    /// The middle of each piece, as a share of the way from `a` to `b`, when cut along `axes`.
    fn middles(self, a: DVec3, b: DVec3, axes: BVec3) -> impl Iterator<Item = f64> {
        let next_cut = move |after: f64| {
            let near = self.world.grids_touching(Aabb::new(a.as_vec3(), b.as_vec3()));
            near.flat_map(|other| [other.bounds().min, other.bounds().max])
                .map(|planes| DVec3::select(axes, (planes.as_dvec3() - a) / (b - a), DVec3::ONE))
                .flat_map(|shares| shares.to_array())
                .filter(|&share| after + SLIVER < share && share < 1.0 - SLIVER)
                .fold(1.0, f64::min)
        };
        let mut start = 0.0;
        std::iter::from_fn(move || {
            let end = (start < 1.0).then(|| next_cut(start))?;
            Some((std::mem::replace(&mut start, end) + end) * 0.5)
        })
    }
}
