//! Voxel traversal on one lattice: the places of a [`Supercover`], looked up in the grids.
//!
//! Most steps stay in the dense grid of the last voxel, the [`Window`], and need no lookup. Where places
//! have no voxel it [skips](super::skip) ahead. In a world that wraps, places count on past the edge, and a
//! lookup maps them from that periodic image back to the grids.
//!
//! Each end is in the voxel that `locate` gives. A segment that runs in a plane is in the voxels
//! above it, or where there is no grid, in those whose [face](crate::face_ownership) it lies in.

use glam::{BVec3, DVec3, IVec3, Vec3};
use gridforge_core::internal::{GridIndexing, GridLookup, GridWrapping, Lattice, MapReader};
use gridforge_core::{Grid, GridWorld, ObstacleMask, Voxel};

use super::blocked::{Stop, scan_tiles};
use super::dda::Dda;
use super::hex::HexState;
use super::segment::{Owners, Parametric, Segment};
use super::skip::{MIN_SKIP, skip};
use super::supercover::Supercover;
use crate::face_ownership::Face;
use crate::metric::{ROUNDING_MARGIN, place_of};

/// A skip ends within this many places of a grid, so another is not tried before that many misses.
const SKIP_SHORTFALL: i32 = 4;

pub(crate) struct Traversal<'w> {
    cover: Supercover<'w>,
    window: Window<'w>,
    /// A place that the supercover has reached, and that has yet to be looked up.
    pending: Option<IVec3>,
    reader: MapReader<'w>,
    /// The axes that it does not move along, on which it could lie in a face.
    fixed: BVec3,
    /// How many places it has passed since the last voxel or skip.
    misses: i32,
    /// How many planes are held back from the DDA, to make it [pause](Self::pause_before).
    held_back: i32,
    /// From the grids to the periodic image that the last voxel was in, in places.
    shift: IVec3,
}

/// The places that need no lookup: those of the last grid, if it is dense and [surely](holds_surely)
/// has the segment.
#[derive(Clone, Copy)]
struct Window<'w> {
    grid: &'w Grid,
    first: IVec3,
    /// Zero if there are none.
    size: IVec3,
}

impl<'w> Window<'w> {
    #[inline]
    fn on(reader: &MapReader<'w>, is_usable: bool) -> Self {
        let (grid, first) = reader.last();
        Self {
            grid,
            first,
            size: if is_usable { grid.geometry().dimensions() } else { IVec3::ZERO },
        }
    }

    #[inline]
    fn index(&self, place: IVec3) -> Option<IVec3> {
        (self.spans(place, 0) && self.spans(place, 1) && self.spans(place, 2))
            .then(|| place - self.first)
    }

    /// Takes a step if the DDA is sure of it. A place outside the window becomes `pending`.
    #[inline(always)]
    fn step(&self, dda: &mut Dda, pending: &mut Option<IVec3>) -> Option<Voxel<'w>> {
        // The last voxel was in the window, or the window is empty, so only this axis needs a test.
        if dda.step(|dda, axis| self.spans(dda.at, axis))? {
            return Some(self.grid.view(dda.at - self.first));
        }
        *pending = Some(dda.at);
        None
    }

    #[inline]
    fn spans(&self, place: IVec3, axis: usize) -> bool {
        ((place[axis] - self.first[axis]) as u32) < self.size[axis] as u32
    }
}

impl<'w> Traversal<'w> {
    /// The traversal on the lattice of `grid`, given those owners of the ends that are on that lattice.
    pub(super) fn new(
        world: &'w GridWorld,
        grid: &'w Grid,
        segment: Segment,
        owners: Owners<'w>,
    ) -> Self {
        let lattice = grid.geometry().lattice();
        let fixed = segment.fixed_axes();
        let mut from = slabs_of(world, grid, segment.from, owners[0]);
        let to = slabs_of(world, grid, segment.to, owners[1]);
        if let Some(direction) = segment.direction {
            let ahead = first_slabs_of_ray(world, lattice, segment.from, direction, from);
            from = IVec3::select(fixed, from, ahead);
        }
        // In a plane, the ends can be given to either side. The whole segment takes the upper.
        let slabs = [from, to].map(|end| IVec3::select(fixed, from.max(to), end));
        let mut cover = Supercover::new(segment, slabs, lattice.size());
        if lattice.hex().is_none() {
            cover.init_times();
            return Self::of_cover(world, grid, cover, fixed);
        }
        let pending = cover.switch_to_hexes(lattice).then(|| cover.place());
        let fixed = fixed & BVec3::new(false, true, false);
        Self { pending, ..Self::of_cover(world, grid, cover, fixed) }
    }

    /// Continues from the supercover's current place, which is in the reader's last grid. That grid must
    /// be dense and of boxes.
    #[inline(always)]
    pub(super) fn inside(reader: MapReader<'w>, cover: Supercover<'w>) -> Self {
        let window = Window::on(&reader, true);
        let fixed = cover.segment.fixed_axes();
        let pending = None;
        Self { cover, window, pending, reader, fixed, misses: 0, held_back: 0, shift: IVec3::ZERO }
    }

    /// Whether `is_clear` holds for each traversal between the centres of two voxels of one lattice. They
    /// are worked out in places, not in world units, so nothing is rounded.
    pub fn all_between(
        world: &'w GridWorld,
        ends: [Voxel<'w>; 2],
        mut is_clear: impl FnMut(&mut Self) -> bool,
    ) -> bool {
        let grid = ends[0].grid();
        let [from, to] = ends.map(|end| place_of(&end));
        let places = [from, from + grid.geometry().period().shorten(to - from)];
        let centers = Segment::between(places[0].as_vec3() + 0.5, places[1].as_vec3() + 0.5);
        let mut traversal =
            Self::of_cover(world, grid, Supercover::new(centers, places, Vec3::ONE), BVec3::FALSE);
        let Some(lattice) = grid.geometry().lattice().hex() else {
            traversal.cover.init_times();
            return is_clear(&mut traversal);
        };
        HexState::between(lattice, places).all(|(hexes, slabs)| {
            traversal.cover.set_hexes(hexes, slabs);
            is_clear(&mut traversal)
        })
    }

    fn of_cover(world: &'w GridWorld, grid: &'w Grid, cover: Supercover<'w>, fixed: BVec3) -> Self {
        let reader = MapReader::new(world, grid);
        let is_usable = !grid.is_sparse() && holds_surely(grid, fixed, cover.segment.from);
        let window = Window::on(&reader, is_usable);
        let pending = Some(cover.dda.at);
        Self { cover, window, pending, reader, fixed, misses: 0, held_back: 0, shift: IVec3::ZERO }
    }

    /// The unwrapped place of the voxel that was yielded last.
    pub(super) fn place_of_last(&self, voxel: &Voxel) -> IVec3 {
        place_of(voxel) + self.shift
    }

    /// Makes `next` return `None` until it is unpaused, from just before it enters any place at or after
    /// `point` of its line.
    pub(super) fn pause_before(&mut self, point: DVec3) {
        let planes = self.cover.planes_before(self.lattice(), point);
        self.hold_back((self.cover.dda.remaining - planes).max(0));
    }

    /// The same, from where it is.
    pub(super) fn pause(&mut self) {
        self.hold_back(self.cover.dda.remaining.max(0));
    }

    pub(super) fn unpause(&mut self) {
        self.hold_back(-self.held_back);
    }

    fn hold_back(&mut self, planes: i32) {
        self.cover.dda.remaining -= planes;
        self.held_back += planes;
    }

    pub(super) fn lattice(&self) -> &'w Lattice {
        self.reader.lattice()
    }

    /// The voxel after one that has been yielded, if that takes only the DDA and the window.
    #[inline(always)]
    pub(super) fn next_in_window(&mut self) -> Option<Voxel<'w>> {
        self.window.step(&mut self.cover.dda, &mut self.pending)
    }

    /// Folds all that [`next_in_window`](Self::next_in_window) would give, with the DDA in registers.
    #[inline]
    pub(super) fn fold_in_window<B>(
        &mut self,
        mut state: B,
        mut f: impl FnMut(B, Voxel<'w>) -> B,
    ) -> B {
        let mut dda = self.cover.dda;
        let window = self.window;
        while let Some(voxel) = window.step(&mut dda, &mut self.pending) {
            state = f(state, voxel);
        }
        self.cover.dda = dda;
        state
    }

    #[inline]
    pub(super) fn is_finished(&self) -> bool {
        self.cover.dda.remaining <= 0 && self.pending.is_none()
    }

    /// Goes on from where [`scan_tiles`] stopped, with the DDA that it ran along the same segment.
    pub(super) fn resume(&mut self, dda: Dda, stop: Stop) {
        self.cover.dda = dda;
        self.pending = (stop == Stop::Left).then_some(dda.at);
    }

    /// The next voxel that stops `mask`.
    pub fn next_blocked(&mut self, mask: ObstacleMask) -> Option<Voxel<'w>> {
        loop {
            let voxel = self.next()?;
            if voxel.blocks(mask) {
                return Some(voxel);
            }
            if self.cover.is_in_plain_box() && self.window.index(self.cover.dda.at).is_some() {
                let mut dda = self.cover.dda;
                let mut reader = self.reader;
                let is_sure = |grid: &Grid| holds_surely(grid, self.fixed, self.cover.segment.from);
                let stop = scan_tiles(&mut reader, &mut dda, mask, is_sure);
                let (grid, first) = reader.last();
                self.window = Window::on(&reader, true);
                self.reader = reader;
                self.shift = first - grid.geometry().first();
                self.resume(dda, stop);
                if stop == Stop::Blocked {
                    return Some(grid.view(dda.at - self.window.first));
                }
            }
        }
    }

    /// The voxel for a place outside the window.
    #[inline(never)]
    fn look_up(&mut self, place: IVec3) -> Option<Voxel<'w>> {
        self.shift = place - self.window.grid.geometry().period().wrapped(place);
        let found = match self.reader.grid_at(place) {
            Some((grid, index)) if holds_surely(grid, self.fixed, self.cover.segment.from) => {
                self.window = Window::on(&self.reader, !grid.is_sparse());
                Some((grid, index))
            }
            _ => {
                self.window.size = IVec3::ZERO;
                self.owner_of_face(place)
            }
        };
        if let Some(voxel) = found.and_then(|(grid, index)| grid.voxel(index.into())) {
            self.misses = 0;
            return Some(voxel);
        }
        self.misses += 1;
        let should_skip = match found {
            Some(_) => self.misses > MIN_SKIP,
            None => self.misses == 1 || self.misses > SKIP_SHORTFALL,
        };
        if should_skip && self.cover.is_between_crossings() {
            self.skip_empty_space();
        }
        None
    }

    /// The axes on which the segment runs in a plane, within rounding.
    fn face_axes(&self) -> BVec3 {
        let lattice = self.lattice();
        let point = self.cover.segment.from;
        let error = lattice.rounding_error(point) * ROUNDING_MARGIN;
        self.fixed & lattice.slabs(point - error).cmpne(lattice.slabs(point + error))
    }

    /// For a segment that lies in a face: the voxel on either side that `locate` gives its points to.
    #[inline(never)]
    fn owner_of_face(&self, place: IVec3) -> Option<(&'w Grid, IVec3)> {
        if !self.face_axes().any() {
            return None;
        }
        let world = self.reader.world();
        let lattice = self.lattice();
        let Segment { from, to, direction } = self.cover.segment;
        let line = Parametric::new(&self.cover.segment);
        let period = self.window.grid.geometry().period().length().max(IVec3::ONE);
        let back =
            world.periods().map_or(DVec3::ZERO, |it| it.span((self.shift / period).as_dvec3()));
        let [a, b] = line.interval(lattice, place).map(|time| line.point(time) - back);
        let place = place - self.shift;
        let is_here = |&(grid, index): &(&Grid, IVec3)| {
            let geometry = grid.geometry();
            geometry.lattice() == lattice
                && ((geometry.first() + index).cmpeq(place) | self.fixed).all()
        };
        let face = Face { world, lattice, place, flat: self.cover.segment.fixed_axes() };
        let ends = [from, to]
            .into_iter()
            .filter(|_| direction.is_none())
            .filter_map(|end| world.owner(end));
        face.owners_along(a, b).chain(ends).find(is_here)
    }

    /// Jumps over places without voxels, and finishes if no voxel is left.
    #[inline(never)]
    pub(super) fn skip_empty_space(&mut self) {
        let slack = self.face_axes().into();
        let held_back = self.held_back;
        self.unpause();
        let remaining = self.cover.dda.remaining;
        if !skip(&mut self.cover, &mut self.reader, slack) {
            self.cover.finish();
        }
        self.pending = self.pending.filter(|_| self.cover.dda.remaining == remaining);
        // The reader may have moved to another grid.
        self.window.size = IVec3::ZERO;
        self.hold_back(held_back);
        self.misses = 1;
    }
}

impl<'w> Iterator for Traversal<'w> {
    type Item = Voxel<'w>;

    #[inline]
    fn next(&mut self) -> Option<Voxel<'w>> {
        loop {
            let place = self.pending.take().or_else(|| self.cover.advance())?;
            let found = self.window.index(place).map(|index| self.window.grid.view(index));
            if let Some(voxel) = found.or_else(|| self.look_up(place)) {
                return Some(voxel);
            }
        }
    }
}

/// Whether no other grid can have a claim to the coordinates of `point` on some axes.
#[inline]
pub(super) fn holds_surely(grid: &Grid, axes: BVec3, point: Vec3) -> bool {
    let geometry = grid.geometry();
    !(axes & (point.cmplt(geometry.bounds().min) | point.cmpge(geometry.sure_max()))).any()
}

/// A ray that starts on a plane is already on the side that it goes to, so that it leaves a face
/// that it has bounced off. `located` is where `locate` puts its origin.
fn first_slabs_of_ray(
    world: &GridWorld,
    lattice: &Lattice,
    origin: Vec3,
    direction: Vec3,
    located: IVec3,
) -> IVec3 {
    let slabs = lattice.slabs(origin);
    let falls = direction.cmplt(Vec3::ZERO);
    let below = slabs - IVec3::from(lattice.planes(slabs).cmpeq(origin));
    // A wrapped edge stands for the plane that it is within rounding of.
    let is_near =
        (lattice.planes(located) - origin).abs().cmple(lattice.rounding_error(origin) * 2.0);
    let is_edge =
        world.periods().map_or(BVec3::FALSE, |it| is_near & origin.cmpeq(it.bounds().min));
    let below = IVec3::select(is_edge, located - 1, below);
    IVec3::select(falls, below.min(located), slabs.max(located))
}

/// The slabs of a point on the lattice of `grid`, unwrapped. `owner` is where `locate`
/// puts it, if that is on this lattice.
#[inline]
fn slabs_of(world: &GridWorld, grid: &Grid, point: Vec3, owner: Option<(&Grid, IVec3)>) -> IVec3 {
    let geometry = grid.geometry();
    let slabs = match owner {
        Some((grid, index)) => grid.geometry().first() + index,
        None => geometry.lattice().slabs(world.wrapped(point)),
    };
    world
        .periods()
        .map_or(slabs, |it| slabs + it.wrap_count_of(point).as_ivec3() * geometry.period().length())
}
