//! Which page, and which cell of it, stands for each place.

use glam::{DVec2, IVec2, Vec3Swizzles};

use super::moves::STEPS;
use crate::flat::FlatMap;

/// The side of a page. With a rim of its neighbours' voxels, a row fills a word.
pub(super) const SIDE: i32 = 62;

/// Pages are counted from the start of the period, where there is one. The last before its end is narrower.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Layout {
    origin: IVec2,
    /// 0 on an axis that does not wrap.
    period: IVec2,
    /// Of a step along x, along z, and along both.
    lengths: [f64; 3],
}

impl Layout {
    pub fn of(map: &FlatMap) -> Self {
        let size: DVec2 = map.lattice().size().xz().as_dvec2();
        let (origin, period) = (map.cycle().first().xz(), map.cycle().period().xz());
        Self { origin, period, lengths: [size.x, size.y, size.length()] }
    }

    /// A place's page, and its cell there, which counts from 1. It may be a step past a wrapped edge.
    #[inline]
    pub fn split(&self, place: IVec2) -> (IVec2, IVec2) {
        let at = self.wrapped(place) - self.origin;
        let page = at.div_euclid(IVec2::splat(SIDE));
        (page, at - page * SIDE + 1)
    }

    #[inline]
    pub fn wrapped(&self, place: IVec2) -> IVec2 {
        let at = place - self.origin;
        place
            + self.period
                * (IVec2::from(at.cmplt(IVec2::ZERO)) - IVec2::from(at.cmpge(self.period)))
    }

    /// The place of a page's cell (0, 0), which is in its rim.
    #[inline]
    pub fn corner(&self, page: IVec2) -> IVec2 {
        self.origin + page * SIDE - 1
    }

    #[inline]
    pub fn size(&self, page: IVec2) -> IVec2 {
        let full = IVec2::splat(SIDE);
        IVec2::select(self.period.cmpeq(IVec2::ZERO), full, full.min(self.period - page * SIDE))
    }

    /// The page next to one, in a straight direction.
    pub fn beside(&self, page: IVec2, direction: usize) -> IVec2 {
        let step = STEPS[direction];
        self.split(
            self.corner(page) + 1 + step.min(IVec2::ZERO) + step.max(IVec2::ZERO) * self.size(page),
        )
        .0
    }

    /// How far apart two places of the period are on each axis, the short way round.
    #[inline(always)]
    pub fn gap(&self, a: IVec2, b: IVec2) -> IVec2 {
        let gap = (a - b).abs();
        gap.min((self.period - gap).abs())
    }

    /// The length of a step in each direction.
    pub fn lengths(&self) -> [f64; 8] {
        let [x, z, both] = self.lengths;
        [x, x, z, z, both, both, both, both]
    }

    /// The length of the way between two places if nothing is in it.
    #[inline(always)]
    pub fn shortest(&self, a: IVec2, b: IVec2, has_diagonals: bool) -> f64 {
        let (gap, [x, z, both]) = (self.gap(a, b), self.lengths);
        let diagonals = if has_diagonals { gap.min_element() } else { 0 };
        f64::from(diagonals) * both
            + f64::from(gap.x - diagonals) * x
            + f64::from(gap.y - diagonals) * z
    }
}
