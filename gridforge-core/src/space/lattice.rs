//! The endless pattern of voxels that a grid is a part of.
//!
//! A voxel's *place* is its index on its lattice. Whatever is decided by places cannot depend on
//! where one grid ends and the next begins.

use std::hash::{Hash, Hasher};

use glam::{IVec3, Vec3, Vec3A, Vec3Swizzles};

use super::slabs::{REACH, floor_among, rounding_error};
use super::{Aabb, AabbMath, HexLattice, IndexBox, Prism, widen};

/// Points are clamped to this many voxels from the origin: a few more than any grid can reach, so
/// that a clamped point is still outside every grid.
const LIMIT: f32 = REACH + 8.0;

/// Boxes of one size, or hexes of one layout that tile.
#[derive(Clone, Copy, Debug)]
pub struct Lattice {
    size: Vec3,
    /// The height of plane 0 along y. It is 0 for boxes.
    floor: f32,
    hex: Option<HexLattice>,
}

impl Lattice {
    pub(crate) fn of_boxes(size: Vec3) -> Self {
        Self { size, floor: 0.0, hex: None }
    }

    /// The lattice of a hex grid that stands on `floor`, and the place of the grid's first voxel.
    pub(crate) fn of_hexes(mut hex: HexLattice, floor: f32) -> (Self, IVec3) {
        let size = Vec3::splat(hex.layout.radius()).with_y(hex.layout.layer_height());
        let layer = (f64::from(floor) / f64::from(size.y) + 0.5).floor();
        let rest = (f64::from(floor) - layer * f64::from(size.y)) as f32;
        let is_whole = rest.abs() <= rounding_error(Vec3::splat(floor), size).y;
        let [q, r] = std::mem::take(&mut hex.anchor.first);
        let lattice = Self { size, floor: if is_whole { 0.0 } else { rest }, hex: Some(hex) };
        (lattice, IVec3::new(q, layer as i32, r))
    }

    /// The size of a box. For a hex, its radius, height and radius.
    #[inline]
    pub fn size(&self) -> Vec3 {
        self.size
    }

    /// Where the hexes are in XZ, unless the voxels are boxes.
    #[inline]
    pub fn hex(&self) -> Option<&HexLattice> {
        self.hex.as_ref()
    }

    /// A box around every grid that the lattice can have.
    #[inline]
    pub fn reach(&self) -> Aabb {
        Aabb { min: self.size * -LIMIT, max: self.size * LIMIT }
    }

    /// How far off a plane the coordinates of `point` can be and still count as on it.
    #[inline]
    pub fn rounding_error(&self, point: Vec3) -> Vec3 {
        rounding_error(self.reach().closest_point(point), self.size)
    }

    /// The lower planes of a place. For hexes only y has meaning.
    #[inline]
    pub fn planes(&self, place: IVec3) -> Vec3 {
        Vec3::Y * self.floor + place.as_vec3() * self.size
    }

    /// The slab that holds `point` on each axis, or the last within [reach](Self::reach). For hexes
    /// only y has meaning.
    #[inline]
    pub fn slabs(&self, point: Vec3) -> IVec3 {
        let size = widen(self.size);
        let point = widen(point).max(size * -LIMIT).min(size * LIMIT);
        super::nearest(floor_among(point, Vec3A::Y * self.floor, size, size.recip()))
    }

    /// A range with every place that holds a point of `area`. It is generous for hexes.
    pub fn places_near(&self, area: &Aabb) -> IndexBox {
        let slabs = IndexBox { min: self.slabs(area.min), max: self.slabs(area.max) };
        let Some(hex) = &self.hex else { return slabs };
        let (low, high) = hex.cells_near(&area.clamped_to(&self.reach()));
        IndexBox { min: low.extend(slabs.min.y).xzy(), max: high.extend(slabs.max.y).xzy() }
    }

    /// The convex shape around a range of places.
    pub fn prism(&self, range: IndexBox) -> Prism {
        let slabs = Aabb { min: self.planes(range.min), max: self.planes(range.max + 1) };
        self.hex.map_or_else(|| slabs.into(), |hex| hex.prism(range, slabs.min.y, slabs.max.y))
    }

    /// The box around a range of places.
    pub fn bounds(&self, range: IndexBox) -> Aabb {
        match self.hex {
            None => Aabb { min: self.planes(range.min), max: self.planes(range.max + 1) },
            Some(_) => self.prism(range).bounds(),
        }
    }

    /// The middle of a place.
    #[inline]
    pub fn center(&self, place: IVec3) -> Vec3 {
        let middle = self.planes(place) * 0.5 + self.planes(place + 1) * 0.5;
        let Some(hex) = &self.hex else { return middle };
        hex.position(place.xz().as_dvec2()).as_vec2().extend(middle.y).xzy()
    }

    /// The vector between the centres of two places that are `offset` apart.
    #[inline]
    pub fn displacement(&self, offset: IVec3) -> Vec3 {
        self.hex.map_or(offset.as_vec3() * self.size, |hex| hex.layout.offset(offset.into()))
    }

    #[inline]
    fn key(&self) -> ([u32; 4], Option<(bool, [u32; 2])>) {
        // Adding zero turns -0.0 into 0.0.
        let anchor = |hex: HexLattice| hex.anchor.point.map(|v| (v + 0.0).to_bits());
        let hex = self.hex.map(|hex| (hex.layout.is_pointy(), anchor(hex)));
        (self.size.extend(self.floor).to_array().map(f32::to_bits), hex)
    }
}

impl PartialEq for Lattice {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Lattice {}

impl Hash for Lattice {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}
