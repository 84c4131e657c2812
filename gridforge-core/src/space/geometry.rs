//! Where one grid's voxels are: converts between positions, indices and shapes.
//!
//! Bounds are `f32`, so grids that should touch may overlap by a rounding error, and a point near a
//! maximum face may belong to the next grid. A point from `min` up to `sure_max` belongs to this
//! grid for certain, and the methods with `sure` in their name answer only for those.
//! [`GridWorld::locate`](crate::GridWorld::locate) decides the others by comparing grids.

use glam::{DVec3, IVec2, IVec3, Vec3, Vec3A, Vec3Swizzles};

use super::slabs::{REACH, Slabs, next_down, rounding_error};
use super::{Aabb, AabbMath, Contact, HexLattice, IndexBox, Lattice, Prism, WideBox};
use crate::GridError;
use crate::digest::Digest;
use crate::wrap::{LatticePeriod, Periods};

/// Caps each side's rounding error where a grid's face snaps to a wrapped edge. Far from the
/// origin, a face that is really part of a voxel away would otherwise snap too.
const MAX_SNAP_ERROR_IN_VOXELS: f32 = 1.0 / 16.0;

/// How many rounding errors to pad a box around hexes by. Their centres and corners are each
/// rounded to `f32`, and too large a box only costs time.
const HEX_PADDING_IN_ERRORS: f32 = 4.0;

/// The shape of a grid: a box of voxels, or layers of a parallelogram of hexagons.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Geometry {
    dimensions: IVec3,
    /// The place of voxel (0, 0, 0) on the lattice.
    first: IVec3,
    is_hex: bool,
    /// `min` and `max` are the bounds, snapped to whole voxels. A configured corner that is a
    /// rounding error outside them extends them, so that it still lies in the grid.
    min: Vec3A,
    /// A rounding error below `max`. From here up, a point may belong to the next grid.
    sure_max: Vec3A,
    /// All three axes of a box grid; only the layers of a hex grid.
    slabs: Slabs,
    // Locating a point reads only the fields above, which keeps it to three cache lines of a grid.
    max: Vec3A,
    lattice: Lattice,
    hex: Option<HexLattice>,
    period: LatticePeriod,
}

impl Geometry {
    pub(crate) fn boxes(given: Aabb, size: Vec3) -> Result<Self, GridError> {
        let slabs = Slabs::around(given, size)?;
        let dimensions = slabs.dimensions();
        let snapped = Aabb { min: slabs.planes(IVec3::ZERO), max: slabs.planes(dimensions) };
        let error = rounding_error(snapped.max, size);
        let lowest_max = Vec3::select(
            given.max.cmpge(snapped.max - error),
            given.max.min(snapped.max),
            snapped.max,
        );
        let Aabb { min, max } = snapped.union(given);
        let sure_max = (lowest_max - error).into();
        Ok(Self {
            min: min.into(),
            max: max.into(),
            sure_max,
            slabs,
            lattice: Lattice::of_boxes(size),
            first: slabs.first(),
            dimensions,
            is_hex: false,
            hex: None,
            period: LatticePeriod::default(),
        })
    }

    pub(crate) fn hexes(hex: HexLattice, floor: f32, dimensions: IVec3) -> Result<Self, GridError> {
        let radius = hex.layout.radius();
        let size = Vec3::new(radius, hex.layout.layer_height(), radius);
        let slabs = Slabs::new(Vec3::Y * floor, size, IVec3::ZERO, dimensions);
        let (min, max) = (slabs.planes(IVec3::ZERO).into(), slabs.planes(dimensions).into());
        let (lattice, first) = Lattice::of_hexes(hex, floor);
        let mut geometry = Self {
            min,
            max,
            sure_max: max,
            slabs,
            lattice,
            first,
            dimensions,
            is_hex: true,
            hex: Some(hex),
            period: LatticePeriod::default(),
        };
        let Aabb { min, max } = geometry.prism_of(geometry.indices()).bounds();
        if let Some(corner) = [min, max].into_iter().find(|c| c.abs().cmpgt(size * REACH).any()) {
            return Err(GridError::TooFarFromOrigin { corner });
        }
        (geometry.min, geometry.max) = (min.into(), max.into());
        // The top of a stack that starts far below zero carries the error of its floor.
        geometry.sure_max = (max - rounding_error(geometry.bounds().magnitude(), size)).into();
        Ok(geometry)
    }

    /// Fits the grid into a world that wraps. A face within rounding of an edge of the period moves
    /// exactly onto it. So no wrapped point falls between the two, and a point that is surely in
    /// the grid needs no wrapping.
    pub(crate) fn within(mut self, periods: &Periods) -> Result<Self, GridError> {
        if self.is_hex {
            return Err(GridError::WrappedHexes);
        }
        let size = self.voxel_size();
        self.period = LatticePeriod::new(periods, size)?;
        self.period.check(periods, size, self.indices().shifted(self.first))?;
        let own = self.bounds();
        let period = periods.bounds();
        // Twice, because both the grid's face and the period's are rounded.
        let error =
            rounding_error(own.magnitude(), size).min(size * MAX_SNAP_ERROR_IN_VOXELS) * 2.0;
        self.min = Vec3::select(own.min.cmple(period.min + error), period.min, own.min).into();
        self.max = Vec3::select(own.max.cmpge(period.max - error), period.max, own.max).into();
        self.sure_max = self.sure_max.min(self.max);
        Ok(self)
    }

    /// How its lattice repeats, in a world that wraps.
    #[inline]
    pub fn period(&self) -> &LatticePeriod {
        &self.period
    }

    /// Converts a place to an index of this grid, wrapping it if needed. The result may be outside
    /// the grid.
    #[inline]
    pub fn index_at(&self, place: IVec3) -> IVec3 {
        let index = place.wrapping_sub(self.first);
        if self.has_index(index) { index } else { self.index_of_image(place) }
    }

    #[inline(never)]
    fn index_of_image(&self, place: IVec3) -> IVec3 {
        self.period.wrapped(place).wrapping_sub(self.first)
    }

    /// The box around all voxels.
    #[inline]
    pub fn bounds(&self) -> Aabb {
        Aabb { min: self.min.into(), max: self.max.into() }
    }

    /// Where the maximum faces begin: from here up, a point may belong to the next grid.
    #[inline]
    pub fn sure_max(&self) -> Vec3 {
        self.sure_max.into()
    }

    /// The number of voxels along each axis.
    #[inline]
    pub fn dimensions(&self) -> IVec3 {
        self.dimensions
    }

    /// The lattice that the grid is a part of.
    #[inline]
    pub fn lattice(&self) -> &Lattice {
        &self.lattice
    }

    /// The place of voxel (0, 0, 0) on the lattice.
    #[inline]
    pub fn first(&self) -> IVec3 {
        self.first
    }

    /// Whether the voxels are hexes. Unlike [`hex`](Self::hex), it stays in the first cache line.
    #[inline]
    pub fn is_hex(&self) -> bool {
        self.is_hex
    }

    /// All indices in the grid.
    #[inline]
    pub fn indices(&self) -> IndexBox {
        IndexBox::below(self.dimensions)
    }

    /// Whether `index` is within the grid's dimensions.
    #[inline]
    pub fn has_index(&self, index: IVec3) -> bool {
        let within = |index: i32, count: i32| (index as u32) < count as u32;
        within(index.x, self.dimensions.x)
            && within(index.y, self.dimensions.y)
            && within(index.z, self.dimensions.z)
    }

    /// The size of a box voxel. For a hex, its radius, height and radius.
    #[inline]
    pub fn voxel_size(&self) -> Vec3 {
        self.slabs.size()
    }

    /// The hex lattice, unless the voxels are boxes.
    #[inline]
    pub fn hex(&self) -> Option<&HexLattice> {
        self.hex.as_ref()
    }

    /// How far off a plane the coordinates of `point` can be and still count as on it.
    pub fn rounding_error(&self, point: Vec3) -> Vec3 {
        rounding_error(point, self.voxel_size())
    }

    /// The lower planes of the voxel at `index`, which may be one past the last. On a hex grid
    /// only y has meaning.
    #[inline]
    pub fn planes(&self, index: IVec3) -> Vec3 {
        let inner = self.slabs.planes(index);
        let inner = Vec3::select(index.cmpeq(IVec3::ZERO), self.min.into(), inner);
        Vec3::select(index.cmpeq(self.dimensions), self.max.into(), inner)
    }

    /// The slab that holds `point` on each axis, or the nearest one. On a hex grid only y has
    /// meaning.
    #[inline]
    pub fn slab(&self, point: Vec3) -> IVec3 {
        self.slabs.index(Vec3A::from(point).max(self.min).min(self.max))
    }

    /// The voxel at `point`, if the point is in the grid or on its faces.
    pub fn index(&self, point: Vec3) -> Option<IVec3> {
        if !self.bounds().contains(point) {
            return None;
        }
        let slab = self.slab(point);
        let Some(hex) = &self.hex else { return Some(slab) };
        let cell = hex.cell(point);
        Some(IVec3::new(cell.x, slab.y, cell.y)).filter(|&index| self.has_index(index))
    }

    /// The slabs that a box reaches, or the nearest ones.
    #[inline]
    pub fn slabs_of(&self, area: &WideBox) -> IndexBox {
        let slab = |point: Vec3A| self.slabs.index(point.max(self.min).min(self.max));
        IndexBox { min: slab(area.min), max: slab(area.max) }
    }

    /// Whether all of a box is within the bounds.
    #[inline]
    pub fn holds_box(&self, area: &WideBox) -> bool {
        (self.min.cmple(area.min) & area.max.cmple(self.max)).all()
    }

    /// Whether `point` is within the bounds, and short of where the maximum faces begin.
    #[inline]
    pub fn surely_holds(&self, point: Vec3A) -> bool {
        (self.min.cmple(point) & point.cmplt(self.sure_max)).all()
    }

    /// The voxel at `point`, if no other grid can have a claim to the point.
    #[inline]
    pub fn sure_index(&self, point: Vec3) -> Option<IVec3> {
        self.wide_sure_index(super::widen(point))
    }

    /// [`sure_index`](Self::sure_index) for a point in a SIMD register.
    #[inline(always)]
    pub fn wide_sure_index(&self, point: Vec3A) -> Option<IVec3> {
        if !self.surely_holds(point) {
            None
        } else if !self.is_hex {
            Some(self.slabs.index(point))
        } else {
            self.inner_hex_index(point.into())
        }
    }

    /// The hex at `point`, unless it is on the border, which another grid may overlap by a rounding
    /// error.
    #[inline(never)]
    fn inner_hex_index(&self, point: Vec3) -> Option<IVec3> {
        let border = IVec3::new(1, 0, 1);
        let inner = IndexBox { min: border, max: self.dimensions - 1 - border };
        self.index(point).filter(|&index| inner.contains(index))
    }

    /// A range with every voxel that holds a point of `area`, which must intersect the bounds.
    /// It is exact for boxes and generous for hexes.
    #[inline]
    pub fn indices_near(&self, area: &Aabb) -> IndexBox {
        let slabs = self.slabs_of(&(*area).into());
        match &self.hex {
            None => slabs,
            Some(hex) => self.hex_indices_near(hex, area, slabs),
        }
    }

    #[inline(never)]
    fn hex_indices_near(&self, hex: &HexLattice, area: &Aabb, slabs: IndexBox) -> IndexBox {
        let (low, high) = hex.cells_near(&area.clamped_to(&self.bounds()));
        let clamp =
            |cell: IVec2, y| IVec3::new(cell.x, y, cell.y).clamp(IVec3::ZERO, self.dimensions - 1);
        IndexBox { min: clamp(low, slabs.min.y), max: clamp(high, slabs.max.y) }
    }

    /// The slices of `range` along z. On a hex grid each is trimmed along x to about the cells that
    /// reach `area`.
    pub fn rows_near(
        &self,
        range: IndexBox,
        area: Aabb,
    ) -> impl Iterator<Item = IndexBox> + use<'_> {
        (range.min.z..=range.max.z).filter_map(move |z| {
            let (low, high) = self.hex.map_or((i32::MIN, i32::MAX), |hex| hex.row_near(z, &area));
            let (min, max) = (IVec3::new(low, i32::MIN, z), IVec3::new(high, i32::MAX, z));
            range.intersection(IndexBox { min, max })
        })
    }

    /// The convex shape around a range of voxels.
    pub(crate) fn prism_of(&self, range: IndexBox) -> Prism {
        let slabs = Aabb { min: self.planes(range.min), max: self.planes(range.max + 1) };
        self.hex.map_or_else(|| slabs.into(), |hex| hex.prism(range, slabs.min.y, slabs.max.y))
    }

    /// The shape of a voxel, which may lie just outside the grid.
    pub fn prism(&self, index: IVec3) -> Prism {
        self.prism_of(IndexBox { min: index, max: index })
    }

    /// The box around a range of voxels.
    pub fn bounds_of(&self, range: IndexBox) -> Aabb {
        match self.hex {
            None => Aabb { min: self.planes(range.min), max: self.planes(range.max + 1) },
            Some(_) => self.prism_of(range).bounds(),
        }
    }

    /// A box with every point whose [`index`](Self::index) is in `range`.
    #[inline]
    pub fn points_of(&self, range: IndexBox) -> WideBox {
        if self.is_hex {
            return self.points_of_hexes(range);
        }
        let [first, last] = [range.min, range.max].map(|index| index.as_vec3a());
        let beyond = self.slabs.wide_planes(last + 1.0);
        WideBox {
            min: Vec3A::select(first.cmpeq(Vec3A::ZERO), self.min, self.slabs.wide_planes(first)),
            max: Vec3A::select(last.cmpeq(self.slabs.last()), self.max, next_down(beyond)),
        }
    }

    /// Whether [`points_of`](Self::points_of) is exact. For hexes it also holds points of other
    /// voxels.
    #[inline]
    pub fn has_exact_points(&self) -> bool {
        !self.is_hex
    }

    #[inline(never)]
    fn points_of_hexes(&self, IndexBox { min, max }: IndexBox) -> WideBox {
        // Both `q` and `r` lead toward higher x and z, so the two far corners are the extremes.
        let centers = Aabb { min: self.center(min), max: self.center(max) };
        let reach = self.voxel_size() * Vec3::new(1.0, 0.5, 1.0);
        let padding = self.rounding_error(self.bounds().magnitude()) * HEX_PADDING_IN_ERRORS;
        centers.grown(reach + padding).into()
    }

    /// The box around a voxel.
    pub fn voxel_bounds(&self, index: IVec3) -> Aabb {
        self.bounds_of(IndexBox { min: index, max: index })
    }

    /// The middle of a voxel.
    #[inline]
    pub fn center(&self, index: IVec3) -> Vec3 {
        let middle = self.slabs.planes(index) * 0.5 + self.slabs.planes(index + 1) * 0.5;
        let Some(hex) = &self.hex else { return middle };
        let flat = hex.position(index.xz().as_dvec2()).as_vec2();
        Vec3::new(flat.x, middle.y, flat.y)
    }

    /// The point of a voxel that is closest to `point`.
    pub fn closest_point(&self, index: IVec3, point: Vec3) -> DVec3 {
        match self.hex {
            None => self.voxel_bounds(index).closest_point(point).as_dvec3(),
            Some(_) => self.prism(index).closest_point(point.as_dvec3()),
        }
    }

    /// The largest gap or overlap at which two voxels or grids in `area` still count as touching:
    /// one rounding error for each of them.
    pub(crate) fn seam_tolerance(&self, area: &Aabb) -> Vec3 {
        let error = self.rounding_error(area.magnitude()) * 2.0;
        match self.hex {
            None => error,
            // A hex's x and z each depend on both axial coordinates, so they share the larger
            // error. Its y is measured from the grid's floor, and inherits the error of that.
            Some(_) => Vec3::splat(error.x.max(error.z))
                .with_y(error.y.max(2.0 * self.rounding_error(self.min.into()).y)),
        }
    }

    /// `area` grown so that whatever touches it intersects it. The margin is twice the
    /// [`seam_tolerance`](Self::seam_tolerance), since growing the box rounds too.
    pub(crate) fn contact_search_box(&self, area: Aabb) -> Aabb {
        area.grown(self.seam_tolerance(&area) * 2.0)
    }

    /// Whether the grids share more than a surface.
    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        if !(self.min.cmplt(other.sure_max) & other.min.cmplt(self.sure_max)).all() {
            return false;
        }
        match (&self.hex, &other.hex) {
            (None, None) => true,
            (Some(a), Some(b)) if a.anchor_for(b.layout) == Some(b.anchor.point) => {
                let (a, b) = (a.first(), b.first());
                (a.cmplt(b + other.dimensions.xz()) & b.cmplt(a + self.dimensions.xz())).all()
            }
            _ => {
                let seam = self.bounds().clamped_to(&other.bounds());
                let tolerance = self.seam_tolerance(&seam).min(other.seam_tolerance(&seam));
                let outlines = [self, other].map(|grid| grid.prism_of(grid.indices()));
                outlines[0].contact(&outlines[1], tolerance) == Contact::Overlap
            }
        }
    }

    /// Hashes where the voxels are. A hex grid's origin is left to the caller.
    pub(crate) fn digest(&self, digest: Digest) -> Digest {
        let kind = self.hex.map_or(0, |hex| if hex.layout.is_pointy() { 1 } else { 2 });
        digest
            .word(kind)
            .floats(self.voxel_size())
            .integers(self.slabs.first())
            .integers(self.dimensions)
    }
}
