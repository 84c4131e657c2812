//! The places that an eye could see if nothing were in the way.

use glam::{IVec3, Vec3};
use gridforge_core::internal::{
    AabbMath, GridIndexing, GridLookup, GridWrapping, IndexBox, Lattice,
};
use gridforge_core::{Aabb, GridWorld, Voxel};

use crate::metric::{ROUNDING_MARGIN, place_of, squared_length, widened};

/// The box of offsets is this share too large, so that rounding cannot drop its outermost places.
const OUTWARD: f64 = 1e-6;

/// The offsets from the eye that are within the radius, on the map, and the short way round.
#[derive(Clone, Copy)]
pub(super) struct Range<'w> {
    pub lattice: &'w Lattice,
    pub squared_radius: f64,
    /// The box around them.
    pub offsets: IndexBox,
    /// In places, and 0 on an axis that does not wrap.
    pub period: IVec3,
    /// Whether nearly all of that box is without voxels.
    pub is_sparse: bool,
}

impl<'w> Range<'w> {
    /// `None` if a grid of another lattice is within the radius.
    #[inline]
    pub fn new(world: &GridWorld, eye: Voxel<'w>, radius: f32) -> Option<Self> {
        let geometry = eye.grid().geometry();
        let lattice = geometry.lattice();
        let bounds = world.bounding_box()?;
        let is_flat = world.has_one_lattice()
            && !geometry.is_hex()
            && bounds.size().y < lattice.size().y * 1.5;
        let (places, voxels) = if is_flat {
            let [min, max] = [bounds.min + lattice.size() / 2.0, bounds.max - lattice.size() / 2.0];
            (IndexBox { min: lattice.slabs(min), max: lattice.slabs(max) }, u64::MAX)
        } else {
            grids_in_reach(world, eye, radius)?
        };
        let radius = widened(radius);
        let eye = place_of(&eye);
        // Rows of hexes are one and a half radii apart.
        let spacing =
            lattice.size() * if geometry.is_hex() { Vec3::new(1.5, 1.0, 1.5) } else { Vec3::ONE };
        let reach = (radius / spacing.as_dvec3() * (1.0 + OUTWARD)).as_ivec3();
        // Half a period away, the short way is the one that stays within the period.
        let period = geometry.period().length();
        let back =
            (period - IVec3::from(((eye - geometry.period().first()) * 2).cmplt(period))) / 2;
        let wraps = geometry.period().axes() & places.min.cmpne(places.max);
        let min = IVec3::select(wraps, -back, places.min - eye).max(-reach);
        let max = IVec3::select(wraps, period - 1 - back, places.max - eye).min(reach);
        let offsets = IndexBox { min, max };
        let is_sparse = voxels < offsets.volume() / 64;
        Some(Self { lattice, squared_radius: radius * radius, offsets, period, is_sparse })
    }

    #[inline]
    pub fn squared_length(&self, offset: IVec3) -> f64 {
        squared_length(self.lattice, offset)
    }

    #[inline]
    pub fn holds(&self, offset: IVec3) -> bool {
        self.offsets.contains(offset) && self.squared_length(offset) <= self.squared_radius
    }

    /// Whether it is one layer of boxes. In a period of one or two voxels, some neighbours are the same.
    #[inline]
    pub fn is_flat(&self) -> bool {
        self.lattice.hex().is_none()
            && self.offsets.min.y == self.offsets.max.y
            && [self.period.x, self.period.z].iter().all(|period| !(1..=2).contains(period))
    }
}

/// The box of places around the grids within a radius, and how many voxels they have.
fn grids_in_reach(world: &GridWorld, eye: Voxel, radius: f32) -> Option<(IndexBox, u64)> {
    let own = eye.grid().geometry();
    let slack = own.rounding_error(eye.center().abs() + radius) * ROUNDING_MARGIN;
    let area = Aabb::new(eye.center(), eye.center()).grown(slack + radius);
    let mut places = IndexBox::around(place_of(&eye), place_of(&eye));
    let mut voxels = 0u64;
    for grid in world.grids_under(area) {
        let geometry = grid.geometry();
        if !world.has_one_lattice() && geometry.lattice() != own.lattice() {
            return None;
        }
        places.min = places.min.min(geometry.first());
        places.max = places.max.max(geometry.first() + geometry.dimensions() - 1);
        voxels = voxels.saturating_add(grid.voxel_count());
    }
    Some((places, voxels))
}
