//! The goal of a path, and A*'s heuristic: a lower bound on the length of the way there.

use glam::IVec3;
use gridforge_core::internal::GridLookup;

use super::pages::{Cell, Direction, Pages};
use crate::metric::squared_length;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Metric {
    /// Among boxes, without wrapping.
    Plain,
    Wrapped,
    Hexes,
    /// Steps on another lattice could be a shortcut, so only the straight line is sure.
    StraightLine,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Goal {
    pub cell: Cell,
    layout: u32,
    point: IVec3,
    metric: Metric,
    /// The lengths of a step along x, along z, and along both.
    level: [f64; 3],
    has_diagonals: bool,
    /// On the ground, the least that each layer up or down adds to a way.
    per_layer: Option<f64>,
}

impl Goal {
    pub fn new(pages: &Pages, cell: Cell) -> Self {
        let layout = pages.layout(cell.page);
        let metric = if pages.walker.changes_lattice() && pages.tracer.world.has_lattice_seams() {
            Metric::StraightLine
        } else if layout.is_hex() {
            Metric::Hexes
        } else if layout.period != IVec3::ZERO {
            Metric::Wrapped
        } else {
            Metric::Plain
        };
        // A climb by one layer adds less than a ladder does, and less for each layer than a higher one.
        let added = |side: Direction| layout.length(side.with_rise(1)) - layout.length(side);
        Self {
            cell,
            layout: pages.page(cell.page).layout,
            point: pages.point_of(cell),
            metric,
            level: [Direction::X, Direction::Z, Direction::XZ].map(|it| layout.length(it)),
            has_diagonals: pages.walker.has_diagonals,
            per_layer: pages.walker.ground.map(|_| added(Direction::X).min(added(Direction::Z))),
        }
    }

    /// No way from a cell to here is shorter. It is exact for a flier if nothing is in the way.
    #[inline(always)]
    pub fn estimate(&self, pages: &Pages, cell: Cell) -> f64 {
        let way = pages.point_of(cell) - self.point;
        let mut gap = way.abs();
        if self.metric != Metric::Plain {
            gap = match self.metric {
                Metric::Hexes => IVec3::new(gap.x.max(gap.z).max((way.x + way.z).abs()), gap.y, 0),
                Metric::StraightLine => return self.straight_line(pages, cell),
                _ => pages.layout(cell.page).gap(pages.point_of(cell), self.point),
            };
        }
        match self.per_layer {
            Some(per_layer) => self.level_length(gap) + f64::from(gap.y) * per_layer,
            None if gap.y == 0 => self.level_length(gap),
            None => self.flight_length(pages, gap),
        }
    }

    #[inline]
    fn level_length(&self, gap: IVec3) -> f64 {
        let [x, z, both] = self.level;
        let diagonals = if self.has_diagonals { gap.x.min(gap.z) } else { 0 };
        f64::from(diagonals) * both
            + f64::from(gap.x - diagonals) * x
            + f64::from(gap.z - diagonals) * z
    }

    /// Each step goes along all the axes that are left.
    #[inline(never)]
    fn flight_length(&self, pages: &Pages, mut gap: IVec3) -> f64 {
        let layout = &pages.layouts()[self.layout as usize];
        let mut length = 0.0;
        let mut rise = |side: Direction| {
            let step = side.with_rise(1).step();
            let count = IVec3::select(step.cmpeq(IVec3::ZERO), IVec3::MAX, gap).min_element();
            length += f64::from(count) * layout.length(side.with_rise(1));
            gap -= step * count;
        };
        if self.has_diagonals {
            rise(Direction::XZ);
            rise(Direction::X);
            rise(Direction::Z);
        }
        rise(Direction::NONE);
        length + self.level_length(gap)
    }

    #[inline(never)]
    pub fn straight_line(&self, pages: &Pages, cell: Cell) -> f64 {
        let own = pages.layout(cell.page);
        let place = own.swizzle(pages.point_of(cell));
        let theirs = &pages.layouts()[self.layout as usize];
        let goal = theirs.swizzle(self.point);
        if pages.page(cell.page).layout == self.layout {
            return squared_length(&own.lattice, own.lattice_period.shorten(goal - place)).sqrt();
        }
        let offset =
            pages.tracer.world.offset(own.lattice.center(place), theirs.lattice.center(goal));
        offset.as_dvec3().length()
    }
}
