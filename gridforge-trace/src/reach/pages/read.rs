//! Reading a page from the world.

use glam::{IVec3, Vec3};
use gridforge_core::Aabb;
use gridforge_core::internal::{AabbMath, GridIndexing, GridLookup, GridWrapping, IndexBox};
use smallvec::SmallVec;

use super::bitboard::Bitboard;
use super::layout::Layout;
use crate::GridTracer;
use crate::bit_rows::{GridPart, Select, each_grid_part, ones};
use crate::reach::clearance::covers_wall;
use crate::reach::walker::{MAX_RADIUS, Walker};

/// What a [`Page`](super::page::Page) takes from the world.
pub(super) struct Contents {
    pub open: Bitboard,
    pub fits: Option<Bitboard>,
    pub irregular: Option<Bitboard>,
    pub has_layer: [bool; 2],
    pub sources: Aabb,
}

/// A page's cells with a margin of up to 64 in all, along x and along z.
type WideRows = [u128; 128];

struct Reader<'a, 'w> {
    tracer: GridTracer<'w>,
    layout: &'a Layout,
    walker: &'a Walker,
    /// The points of the page and its border.
    cells: IndexBox,
    /// The grids there, and as far around as the walker reaches.
    parts: SmallVec<[GridPart<'w>; 36]>,
}

pub(super) fn read(
    tracer: GridTracer,
    layout: &Layout,
    walker: &Walker,
    corner: IVec3,
) -> Contents {
    let size = layout.page_size(corner).as_ivec2();
    let cells = IndexBox { min: corner, max: corner + IVec3::new(size.x + 1, 0, size.y + 1) };
    let footprint = layout.swizzle_box(walker.footprint());
    let ball_reach = ball_reach(layout, walker);
    let margin = ball_reach.unwrap_or(IVec3::ZERO).max(IVec3::Y);
    let points = IndexBox { min: cells.min + footprint.min, max: cells.max + footprint.max };
    let places = layout.swizzle_box(points.grown(margin));
    let mut reader = Reader { tracer, layout, walker, cells, parts: SmallVec::new() };
    let Layout { lattice, lattice_period, .. } = layout;
    each_grid_part(tracer.world, lattice, lattice_period, places, |part| reader.parts.push(part));

    let mut fits = reader.fitting(footprint);
    let mut irregular = None;
    if let Some(reach) = ball_reach.filter(|_| walker.radius() > 0.0) {
        let too_near = reader.too_near_walls(reach);
        fits = fits & !too_near;
        irregular = walker.is_wider_than_hex_edge(lattice).then(|| too_near.dilated());
    }
    let step = lattice.size().max_element() * if layout.is_hex() { 2.0 } else { 1.0 };
    let influence = if walker.radius() > 0.0 { walker.radius() + 3.0 * step } else { step / 4.0 };
    let checks_other_lattices = walker.changes_lattice() || walker.radius() > 0.0;
    if ball_reach.is_none() || checks_other_lattices && !tracer.world.has_one_lattice() {
        let mut cells_near = if ball_reach.is_none() { fits } else { Bitboard::EMPTY };
        reader.mark_near_other_lattices(cells, influence, &mut cells_near);
        reader.close_by_geometry(&cells_near, ball_reach.is_none(), &mut fits);
        irregular = Some(irregular.map_or(cells_near, |hexes| hexes | cells_near));
    }
    let fits = reader.without_own_images(fits);
    let is_on_ground = walker.ground.is_some();
    Contents {
        open: if is_on_ground { reader.standing(&fits, footprint) } else { fits },
        fits: is_on_ground.then_some(fits),
        irregular: irregular.map(|cells| cells & fits).filter(|cells| !cells.is_empty()),
        has_layer: [1, -1].map(|rise| layout.period.y != 1 && reader.has_layer(corner.y + rise)),
        sources: bounds_of(layout, places).grown(Vec3::splat(influence)),
    }
}

/// How many points a ball covers at most on each axis, unless that is too wide for rows of bits.
fn ball_reach(layout: &Layout, walker: &Walker) -> Option<IVec3> {
    let reach = (walker.radius() / layout.lattice.size()).ceil().min(Vec3::splat((1 << 22) as f32));
    // A hex that is n steps away is at least n - 1 / 2 radii away, as a box would be.
    let reach = layout.swizzle(reach.as_ivec3());
    // A wall in the next period is no nearer than its image in this one.
    let layers = if layout.period.y > 0 { reach.y.min(layout.period.y) } else { reach.y };
    (reach.x.max(reach.z) <= MAX_RADIUS).then_some(reach.with_y(layers))
}

/// A box around some places that is quick to work out.
fn bounds_of(layout: &Layout, places: IndexBox) -> Aabb {
    let [min, max] = [places.min, places.max].map(|place| layout.lattice.center(place));
    let half = if layout.is_hex() { Vec3::new(1.0, 0.5, 1.0) } else { Vec3::splat(0.5) };
    Aabb { min, max }.grown(layout.lattice.size() * half)
}

impl Reader<'_, '_> {
    /// Sets bits in rows that start at an offset from the page's corner.
    fn copy(&self, select: Select, offset: IVec3, rows: &mut [u64]) {
        let corner = self.layout.swizzle(self.cells.min + offset);
        for part in &self.parts {
            if self.layout.is_upright {
                part.copy::<1>(select, corner, rows);
            } else {
                part.copy::<2>(select, corner, rows);
            }
        }
    }

    /// The selected voxels of one layer, as far around the page as `offsets` reach.
    fn wide_rows(&self, select: Select, offsets: IndexBox, layer: i32) -> WideRows {
        let extent = offsets.max - offsets.min;
        let mut halves = [[0; 128]; 2];
        for (nth, half) in (0..).zip(&mut halves).take(if extent.x > 0 { 2 } else { 1 }) {
            let start = offsets.min.with_y(layer) + IVec3::X * 64 * nth;
            self.copy(select, start, &mut half[..64 + extent.z as usize]);
        }
        std::array::from_fn(|z| u128::from(halves[0][z]) | u128::from(halves[1][z]) << 64)
    }

    /// The cells that have a selected voxel at one of some offsets, or with `is_negated` one that is not.
    fn any_at(&self, select: Select, is_negated: bool, offsets: IndexBox) -> Bitboard {
        let extent = offsets.max - offsets.min;
        let layers = offsets.min.y..=offsets.max.y;
        if extent.x == 0 && extent.z == 0 {
            return layers.fold(Bitboard::EMPTY, |any, layer| {
                let mut board = Bitboard::EMPTY;
                self.copy(select, offsets.min.with_y(layer), &mut board.0);
                any | if is_negated { !board } else { board }
            });
        }
        let mut any = [0; 128];
        for layer in layers {
            for (any, row) in any.iter_mut().zip(self.wide_rows(select, offsets, layer)) {
                *any |= if is_negated { !row } else { row };
            }
        }
        let rows_from =
            |z: usize| any[z..=z + extent.z as usize].iter().fold(0, |all, row| all | row);
        Bitboard(std::array::from_fn(|z| any_of_next(rows_from(z), extent.x + 1)))
    }

    fn fitting(&self, footprint: IndexBox) -> Bitboard {
        let existing = !self.any_at(Select::Existing, true, footprint);
        if existing.is_empty() {
            return existing;
        }
        existing & !self.any_at(Select::Blocking(self.tracer.mask), false, footprint)
    }

    fn standing(&self, fits: &Bitboard, footprint: IndexBox) -> Bitboard {
        if fits.is_empty() {
            return *fits;
        }
        let sole = IndexBox { max: footprint.max.with_y(0), ..footprint };
        let floor = Select::Blocking(self.tracer.mask);
        let mut supported = self.any_at(floor, false, sole.shifted(IVec3::NEG_Y));
        if self.walker.held_by.bits() != 0 {
            supported = supported | self.any_at(Select::Blocking(self.walker.held_by), false, sole);
        }
        *fits & supported
    }

    /// The cells in which the ball would cover a blocked voxel of this lattice.
    fn too_near_walls(&self, reach: IVec3) -> Bitboard {
        let offsets = IndexBox { min: -reach, max: reach };
        let mut near = Bitboard::EMPTY;
        let layers = self.parts.iter().map(|part| self.layout.swizzle_box(part.places));
        let Some((lowest, highest)) =
            layers.map(|it| (it.min.y, it.max.y)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
        else {
            return near;
        };
        for y in (lowest..=highest).map(|layer| layer - self.cells.min.y) {
            let walls = self.wide_rows(Select::Blocking(self.tracer.mask), offsets, y);
            for z in (-reach.z..=reach.z).filter(|_| walls != [0; 128]) {
                let covers = |&x: &i32| {
                    self.walker
                        .covers(&self.layout.lattice, self.layout.swizzle(IVec3::new(x, y, z)))
                };
                let Some(first) = (-reach.x..=reach.x).find(covers) else { continue };
                let last = (first..=reach.x).rfind(covers).unwrap_or(first);
                for (near, walls) in near.0.iter_mut().zip(&walls[(z + reach.z) as usize..]) {
                    *near |= any_of_next(walls >> (first + reach.x), last - first + 1);
                }
            }
        }
        near
    }

    /// Marks those of some points that have a grid of another lattice within `distance`.
    fn mark_near_other_lattices(&self, points: IndexBox, distance: f32, marks: &mut Bitboard) {
        let area =
            bounds_of(self.layout, self.layout.swizzle_box(points)).grown(Vec3::splat(distance));
        let mut near = self.tracer.world.grids_under(area);
        if near.all(|grid| *grid.geometry().lattice() == self.layout.lattice) {
            return;
        }
        if points.min == points.max {
            let cell = points.min - self.cells.min;
            return marks.0[cell.z as usize] |= 1 << cell.x;
        }
        for half in points.halves() {
            self.mark_near_other_lattices(half, distance, marks);
        }
    }

    /// Closes those of some cells in which the ball covers a wall of another lattice, or perhaps of its own.
    fn close_by_geometry(&self, cells: &Bitboard, counts_own: bool, fits: &mut Bitboard) {
        let lattice = &self.layout.lattice;
        for (z, row) in (0..).zip(&mut fits.0).filter(|_| self.walker.radius() > 0.0) {
            for x in ones(*row & cells.0[z as usize]) {
                let point = self.layout.wrapped(self.cells.min + IVec3::new(x as i32, 0, z));
                let center = lattice.center(self.layout.swizzle(point));
                let counts = |other: &_| counts_own || other != lattice;
                *row &=
                    !(u64::from(covers_wall(self.tracer, center, self.walker.radius(), counts))
                        << x);
            }
        }
    }

    /// In a period of one voxel a step along that axis goes nowhere, so the border is left closed.
    fn without_own_images(&self, mut board: Bitboard) -> Bitboard {
        if self.layout.period.x == 1 {
            board.0.iter_mut().for_each(|row| *row &= 0b10);
        }
        if self.layout.period.z == 1 {
            board.0[0] = 0;
            board.0[2..].fill(0);
        }
        board
    }

    fn has_layer(&self, y: i32) -> bool {
        let layer = IndexBox { min: self.cells.min.with_y(y), max: self.cells.max.with_y(y) };
        let layer = self.layout.swizzle_box(layer);
        self.parts.iter().any(|part| part.places.intersection(layer).is_some())
    }
}

/// Each of the low 64 bits is set if any of the `count` from there upward is.
#[inline]
fn any_of_next(mut row: u128, count: i32) -> u64 {
    let mut done = 1;
    while done < count {
        let more = done.min(count - done);
        row |= row >> more;
        done += more;
    }
    row as u64
}
