//! Which page, and which cell of it, stands for each place of a lattice.
//!
//! Pages lie on x and z, except on a map that stands upright, on x and y. A *point* is a place in the
//! pages' own axes, where y and z are then swapped. So the rest of the search knows only one case.

use glam::{IVec2, IVec3, UVec2, Vec3Swizzles};
use gridforge_core::Aabb;
use gridforge_core::internal::{IndexBox, Lattice, LatticePeriod};

use super::directions::Direction;
use crate::metric::squared_length;

/// The side of a page. With a border of its neighbours' cells, a row fills a word.
const SIDE: i32 = 62;

/// What a page counts for in a limit of voxels: one for each row, and more where a flier has to read those
/// above and below.
pub(in crate::reach) const PAGE_WEIGHT: u64 = 64;
pub(super) const DEEP_PAGE_WEIGHT: u64 = 256;

/// A layout's number, and the point of a page's cell (0, 0).
pub(in crate::reach) type PageKey = (u32, IVec3);

/// Pages are counted from the start of the period, where there is one. The last before its end is narrower.
#[derive(Clone, Debug)]
pub(in crate::reach) struct Layout {
    pub lattice: Lattice,
    pub lattice_period: LatticePeriod,
    pub is_upright: bool,
    origin: IVec3,
    /// In points, and 0 on an axis that does not wrap.
    pub period: IVec3,
    lengths: [f64; 32],
}

impl Layout {
    pub fn new(lattice: Lattice, lattice_period: LatticePeriod, is_upright: bool) -> Self {
        let swizzle = |place: IVec3| if is_upright { place.xzy() } else { place };
        let length =
            |nth| squared_length(&lattice, swizzle(Direction::new(nth as u32).step())).sqrt();
        let lengths = std::array::from_fn(length);
        Self {
            lattice,
            lattice_period,
            is_upright,
            origin: swizzle(lattice_period.first()),
            period: swizzle(lattice_period.length()),
            lengths,
        }
    }

    /// Swaps y and z on an upright map, which turns a place into a point and back.
    #[inline]
    pub fn swizzle(&self, place: IVec3) -> IVec3 {
        if self.is_upright { place.xzy() } else { place }
    }

    #[inline]
    pub fn swizzle_box(&self, IndexBox { min, max }: IndexBox) -> IndexBox {
        IndexBox { min: self.swizzle(min), max: self.swizzle(max) }
    }

    #[inline]
    pub fn is_hex(&self) -> bool {
        self.lattice.hex().is_some()
    }

    /// The corner of a point's page, and its cell there, which counts from 1.
    #[inline(always)]
    pub fn split(&self, point: IVec3) -> (IVec3, UVec2) {
        let point = self.wrapped(point);
        // No place is as far from the origin as this multiple of the side, and unsigned division is quicker.
        let cell = (point - self.origin).xz().wrapping_add(IVec2::splat(SIDE << 24)).as_uvec2()
            % SIDE as u32
            + 1;
        (point - cell.as_ivec2().extend(0).xzy(), cell)
    }

    #[inline]
    pub fn wrapped(&self, point: IVec3) -> IVec3 {
        if self.period == IVec3::ZERO {
            return point;
        }
        self.swizzle(self.lattice_period.wrapped(self.swizzle(point)))
    }

    /// How many cells of its own a page has along x and z.
    pub fn page_size(&self, corner: IVec3) -> UVec2 {
        let full = IVec2::splat(SIDE);
        let left = (self.origin + self.period - corner - 1).xz();
        IVec2::select(self.period.xz().cmpeq(IVec2::ZERO), full, full.min(left)).as_uvec2()
    }

    /// What all the pages of an area count for in a limit of voxels, at most.
    pub fn weight_of_area(&self, area: &Aabb) -> f64 {
        let places = self.lattice.places_near(area);
        let size = self.swizzle(places.max - places.min);
        let pages = (size / IVec3::new(SIDE, 1, SIDE)).max(IVec3::Y) + IVec3::new(2, 0, 2);
        pages.as_dvec3().element_product()
            * if pages.y > 1 { DEEP_PAGE_WEIGHT } else { PAGE_WEIGHT } as f64
    }

    /// How far apart two points of the period are on each axis, the short way round.
    #[inline]
    pub fn gap(&self, a: IVec3, b: IVec3) -> IVec3 {
        let gap = (a - b).abs();
        gap.min((self.period - gap).abs())
    }

    /// The length of one step, in world units.
    #[inline]
    pub fn length(&self, direction: Direction) -> f64 {
        self.lengths[direction.number() % 32]
    }
}
