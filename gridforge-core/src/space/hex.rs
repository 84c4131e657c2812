//! Hexagons in the XZ plane, in axial coordinates `(q, r)`. All of it is `f64` arithmetic with no
//! trigonometry, so it is the same on every platform.

use glam::{DVec2, IVec2, Vec3, Vec3Swizzles};

use super::slabs::REACH;
use super::{IndexBox, Prism};
use crate::{Aabb, VoxelIndex};

const SQRT_3: f64 = 1.732_050_807_568_877_2;

/// How far a hexagon reaches from its centre along either axial coordinate: 2/3, rounded up so that
/// no cell is missed.
const AXIAL_REACH: f64 = 0.67;

/// The same along x or z, in radii: 1, rounded up likewise.
const REACH_IN_RADII: f64 = 1.01;

/// The orientation and size of the cells of a hex grid.
///
/// ```
/// # use gridforge_core::*;
/// let layout = HexLayout::pointy(1.0).with_layer_height(2.0);
/// let mut world = GridWorld::new();
/// world.add_grid(GridConfiguration::hex([0.0, 0.0, 0.0], layout, [8, 1, 8]))?;
/// let cell = world.locate(layout.offset(VoxelIndex::new(3, 0, 4))).unwrap();
/// assert_eq!(cell.index(), VoxelIndex::new(3, 0, 4));
/// assert_eq!(world.face_neighbors(cell).count(), 6);
/// # Ok::<(), GridError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct HexLayout {
    pointy: bool,
    radius: f32,
    layer_height: f32,
}

impl HexLayout {
    /// Cells with corners toward ±z, so that `q` runs along x. `radius` is from centre to corner,
    /// in world units.
    pub const fn pointy(radius: f32) -> Self {
        Self { pointy: true, radius, layer_height: 1.0 }
    }

    /// Cells with corners toward ±x, so that `r` runs along z. `radius` is from centre to corner,
    /// in world units.
    pub const fn flat(radius: f32) -> Self {
        Self { pointy: false, ..Self::pointy(radius) }
    }

    /// Sets the height of a layer in world units. The default is 1.
    #[must_use]
    pub const fn with_layer_height(self, layer_height: f32) -> Self {
        Self { layer_height, ..self }
    }

    /// Whether the layout is [`pointy`](Self::pointy) rather than [`flat`](Self::flat).
    pub const fn is_pointy(&self) -> bool {
        self.pointy
    }

    /// The distance from a cell's centre to its corners.
    pub const fn radius(&self) -> f32 {
        self.radius
    }

    /// The height of a layer.
    pub const fn layer_height(&self) -> f32 {
        self.layer_height
    }

    /// From a grid's origin to the middle of the floor of one of its cells.
    ///
    /// To tile hex grids, add the offset of the cell where the next grid should begin.
    pub fn offset(&self, index: VoxelIndex) -> Vec3 {
        let flat = self.to_plane(IVec2::new(index.x, index.z).as_dvec2()).as_vec2();
        Vec3::new(flat.x, index.y as f32 * self.layer_height, flat.y)
    }

    /// The size of the box around a cell.
    pub(crate) fn cell_size(&self) -> Vec3 {
        let flat = self.orient(DVec2::new(SQRT_3, 2.0) * f64::from(self.radius)).as_vec2();
        Vec3::new(flat.x, self.layer_height, flat.y)
    }

    /// A flat layout is a pointy one with both pairs of axes swapped.
    fn orient(&self, v: DVec2) -> DVec2 {
        if self.pointy { v } else { DVec2::new(v.y, v.x) }
    }

    fn to_plane(self, axial: DVec2) -> DVec2 {
        let DVec2 { x: q, y: r } = self.orient(axial);
        self.orient(DVec2::new(SQRT_3 * (q + r * 0.5), 1.5 * r) * f64::from(self.radius))
    }

    fn to_axial(self, plane: DVec2) -> DVec2 {
        let DVec2 { x, y } = self.orient(plane) / f64::from(self.radius);
        self.orient(DVec2::new(x / SQRT_3 - y / 3.0, y * 2.0 / 3.0))
    }
}

/// Ties a hex grid to a lattice. Grids that tile share one `point`, and so agree to the last bit
/// on where the edges between them are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct HexAnchor {
    /// The x and z of the centre of the lattice's cell (0, 0).
    pub point: [f32; 2],
    /// The lattice cell that is the grid's cell (0, 0).
    pub first: [i32; 2],
}

/// Where the cells of one hex grid lie in XZ.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HexLattice {
    pub(crate) layout: HexLayout,
    pub(crate) anchor: HexAnchor,
}

/// How far a grid's origin may be from a cell centre of the lattice at `anchor`, and still join it.
fn tiling_tolerance(origin: DVec2, anchor: DVec2, radius: f64) -> f64 {
    /// Four to eight `f32` steps, since callers add up offsets to get an origin.
    const RELATIVE_ERROR: f64 = 1.0 / (1 << 21) as f64;
    /// A distant anchor has a large error, but must not pull the grid visibly off its origin.
    const MAX_ANCHOR_ERROR_IN_RADII: f64 = 1.0 / 32.0;
    /// Near zero a relative error vanishes, though the sums that led there were rounded.
    const MIN_ERROR_IN_RADII: f64 = 1.0 / (1 << 13) as f64;

    let error_at = |point: DVec2| point.abs().max_element() * RELATIVE_ERROR;
    let anchor_error = error_at(anchor).min(radius * MAX_ANCHOR_ERROR_IN_RADII);
    error_at(origin).max(anchor_error) + radius * MIN_ERROR_IN_RADII
}

impl HexLattice {
    /// The lattice of a grid at `origin`: that of the first of `anchors` which has a cell centred
    /// there, within rounding, or else a new one.
    pub(crate) fn new(
        layout: HexLayout,
        origin: Vec3,
        mut anchors: impl Iterator<Item = [f32; 2]>,
    ) -> Self {
        let own = origin.xz().to_array();
        let origin = origin.xz().as_dvec2();
        let radius = f64::from(layout.radius);
        let adopt = |point: [f32; 2]| {
            let base = DVec2::from(point.map(f64::from));
            let first = layout.to_axial(origin - base).round();
            let error = (base + layout.to_plane(first) - origin).abs().max_element();
            // An anchor from a snapshot can be anything, and this also refuses NaN.
            let in_reach = base.abs().cmple(DVec2::splat(radius * f64::from(REACH))).all();
            (in_reach && error <= tiling_tolerance(origin, base, radius))
                .then(|| HexAnchor { point, first: first.as_ivec2().into() })
        };
        let anchor = anchors.find_map(adopt).unwrap_or(HexAnchor { point: own, first: [0, 0] });
        Self { layout, anchor }
    }

    /// The lattice's anchor point, if a grid with `layout` could share it.
    pub(crate) fn anchor_for(&self, layout: HexLayout) -> Option<[f32; 2]> {
        (self.layout.with_layer_height(layout.layer_height) == layout).then_some(self.anchor.point)
    }

    pub(crate) fn first(&self) -> IVec2 {
        self.anchor.first.into()
    }

    fn base(&self) -> DVec2 {
        self.anchor.point.map(f64::from).into()
    }

    /// The XZ position of the grid's axial coordinates `cell`.
    pub fn position(&self, cell: DVec2) -> DVec2 {
        self.base() + self.layout.to_plane(cell + self.first().as_dvec2())
    }

    /// The grid's fractional axial coordinates of an XZ position.
    fn axial(&self, point: DVec2) -> DVec2 {
        self.layout.to_axial(point - self.base()) - self.first().as_dvec2()
    }

    /// A position in triangle coordinates. Three families of parallel lines cut each hexagon into
    /// six triangles; each coordinate counts the strips between the lines of one family. They sum
    /// to zero.
    pub fn strips(&self, point: DVec2) -> [f64; 3] {
        let DVec2 { x, y } =
            self.layout.orient(point - self.base()) / f64::from(self.layout.radius);
        let x = x / SQRT_3;
        [x - y, x + y, -2.0 * x]
    }

    /// The strips of the centre of a cell, which are whole numbers.
    pub fn strips_of_cell(&self, cell: IVec2) -> [i32; 3] {
        let IVec2 { x, y } = cell + self.first();
        let (q, r) = if self.layout.pointy { (x, y) } else { (y, x) };
        [q - r, q + 2 * r, -2 * q - r]
    }

    /// The lattice's fractional axial coordinates of a position or an offset in strips.
    #[inline]
    pub fn axial_of_strips(&self, [a, b, c]: [f64; 3]) -> DVec2 {
        self.layout.orient(DVec2::new(a - c, b - a) / 3.0)
    }

    /// The grid's cell that holds the triangle between these (rounded down) strips.
    #[inline]
    pub fn cell_of_strips(&self, [a, b, c]: [i32; 3]) -> IVec2 {
        let (q, r) = ((a - c + 1).div_euclid(3), (b - a + 1).div_euclid(3));
        (if self.layout.pointy { IVec2::new(q, r) } else { IVec2::new(r, q) }) - self.first()
    }

    /// The cell that holds a point within the grid's bounding box.
    pub(crate) fn cell(&self, point: Vec3) -> IVec2 {
        self.cell_of_strips(self.strips(point.xz().as_dvec2()).map(|strip| strip.floor() as i32))
    }

    /// The lowest and highest cell that can reach into `area`.
    pub(crate) fn cells_near(&self, area: &Aabb) -> (IVec2, IVec2) {
        let (min, max) = (area.min.xz().as_dvec2(), area.max.xz().as_dvec2());
        let corners = [min, max, min.with_x(max.x), max.with_x(min.x)].map(|p| self.axial(p));
        let low = corners.into_iter().fold(DVec2::INFINITY, DVec2::min);
        let high = corners.into_iter().fold(DVec2::NEG_INFINITY, DVec2::max);
        ((low - AXIAL_REACH).ceil().as_ivec2(), (high + AXIAL_REACH).floor().as_ivec2())
    }

    /// The lowest and highest `q` of the cells in row `r` that can reach into `area`.
    pub(crate) fn row_near(&self, r: i32, area: &Aabb) -> (i32, i32) {
        let reach = f64::from(self.layout.radius) * REACH_IN_RADII;
        let start = self.position(DVec2::new(0.0, r.into()));
        let step = self.layout.to_plane(DVec2::X);
        // A pointy row does not advance in z, which gives infinite limits of the right sign.
        let low = (area.min.xz().as_dvec2() - reach - start) / step;
        let high = (area.max.xz().as_dvec2() + reach - start) / step;
        (low.x.max(low.y).ceil() as i32, high.x.min(high.y).floor() as i32)
    }

    /// The convex shape around a range of cells, between two heights.
    pub(crate) fn prism(&self, range: IndexBox, floor: f32, ceiling: f32) -> Prism {
        let center = self.position((range.min + range.max).xz().as_dvec2() * 0.5);
        let sides = self.half_sides((range.max - range.min).xz());
        Prism::new(center, self.half_edges().into_iter().chain(sides), floor, ceiling)
    }

    /// Half of each of the three distinct edges of a cell.
    fn half_edges(&self) -> [DVec2; 3] {
        let half = f64::from(self.layout.radius) * 0.5;
        [(0.0, 1.0), (SQRT_3 * 0.5, 0.5), (SQRT_3 * 0.5, -0.5)]
            .map(|edge| self.layout.orient(DVec2::from(edge) * half))
    }

    /// Half the sides of the parallelogram between the centres of cells `span` apart.
    fn half_sides(&self, span: IVec2) -> [DVec2; 2] {
        let half = span.as_dvec2() * 0.5;
        [half.with_y(0.0), half.with_x(0.0)].map(|side| self.layout.to_plane(side))
    }
}
