//! The voxels that a segment passes on one lattice: a [`Walk`], read against the map.
//!
//! Each end is in the voxel that `locate` gives. A segment that runs in a plane is in the voxels
//! above it, or where there is no grid, in those whose [face](crate::faces) it lies in.

use glam::{BVec3, IVec3, Vec3};
use gridforge_core::internal::{GridIndexing, GridLookup, IndexBox, Lattice, MapReader};
use gridforge_core::{Grid, GridWorld, ObstacleMask, Voxel};

use super::segment::{Owners, Segment};
use super::timeline::Timeline;
use super::walk::Walk;
use crate::faces::Face;

/// After so many places without a voxel, it tries to skip at least as many.
const GAP: i32 = 8;

pub(crate) struct Track<'w> {
    walk: Walk<'w>,
    window: Window<'w>,
    /// A place that the walk has reached, and that is still to be looked at.
    due: Option<IVec3>,
    reader: MapReader<'w>,
    segment: Segment,
    /// The axes on which the segment could lie in a face.
    still: BVec3,
    misses: i32,
}

/// Places that are known to be voxels of the line: those of the last grid, if it is dense.
#[derive(Clone, Copy)]
struct Window<'w> {
    grid: &'w Grid,
    first: IVec3,
    /// Zero if there are none.
    size: IVec3,
}

impl<'w> Window<'w> {
    #[inline]
    fn on(grid: &'w Grid, is_open: bool) -> Self {
        let geometry = grid.geometry();
        Self {
            grid,
            first: geometry.first(),
            size: if is_open { geometry.dimensions() } else { IVec3::ZERO },
        }
    }

    #[inline]
    fn index(&self, place: IVec3) -> Option<IVec3> {
        let index = place - self.first;
        let within = |axis: usize| (index[axis] as u32) < self.size[axis] as u32;
        (within(0) && within(1) && within(2)).then_some(index)
    }
}

impl<'w> Track<'w> {
    /// The track of a segment that can meet only one lattice.
    #[inline]
    pub(super) fn only(world: &'w GridWorld, segment: Segment) -> Option<Self> {
        let (owners, is_inside) = segment.owners(world);
        if !(is_inside || world.has_one_lattice()) {
            return None;
        }
        let grid = owners[0].map(|(grid, _)| grid).or_else(|| world.grids().next())?;
        Self::new(world, grid, segment, owners)
    }

    /// The track on the lattice of `grid`, given the owners that are on that.
    #[inline]
    pub(super) fn new(
        world: &'w GridWorld,
        grid: &'w Grid,
        segment: Segment,
        owners: Owners<'w>,
    ) -> Option<Self> {
        let (lattice, mut still) = (grid.geometry().lattice(), segment.still_axes());
        let place = |end: usize, point| {
            owners[end].map_or_else(
                || lattice.slabs(point),
                |(grid, index)| grid.geometry().first() + index,
            )
        };
        let (mut from, to) = (place(0, segment.from), place(1, segment.to));
        if let Some(direction) = segment.direction {
            from = IVec3::select(
                still,
                from,
                first_slabs_of_ray(lattice, segment.from, direction, from),
            );
        }
        let slabs = [from, to].map(|own| IVec3::select(still, from.max(to), own));
        if grid.geometry().is_hex() {
            still &= BVec3::new(false, true, false);
        }
        Some(Self::start(world, grid, Walk::along(lattice, &segment, slabs)?, segment, still))
    }

    /// The tracks between the centres of two voxels of one lattice, in integers.
    pub fn between(world: &'w GridWorld, ends: [Voxel<'w>; 2]) -> impl Iterator<Item = Self> {
        let (grid, unused) = (ends[0].grid(), Segment::between(Vec3::ZERO, Vec3::ZERO));
        let places = ends.map(|end| end.grid().geometry().first() + IVec3::from(end.index()));
        let (walk, other_side) = Walk::between(grid.geometry().lattice(), places);
        std::iter::once(walk)
            .chain(other_side)
            .map(move |walk| Self::start(world, grid, walk, unused, BVec3::FALSE))
    }

    #[inline]
    fn start(
        world: &'w GridWorld,
        grid: &'w Grid,
        walk: Walk<'w>,
        segment: Segment,
        still: BVec3,
    ) -> Self {
        let window = Window::on(grid, !grid.is_sparse() && holds_surely(grid, still, segment.from));
        let (due, reader) = (Some(walk.place()), MapReader::new(world, grid));
        Self { walk, window, due, reader, segment, still, misses: 0 }
    }

    pub(super) fn lattice(&self) -> &'w Lattice {
        self.reader.lattice()
    }

    /// The next voxel, if that takes only the stepper and the window. It may not be the first.
    #[inline]
    pub(super) fn next_quickly(&mut self) -> Option<Voxel<'w>> {
        let stepper = &mut self.walk.stepper;
        if !(if stepper.is_level() { stepper.step::<true>() } else { stepper.step::<false>() }) {
            return None;
        }
        let index = self.window.index(stepper.at);
        if index.is_none() {
            self.due = Some(stepper.at);
        }
        index.map(|index| self.window.grid.view(index))
    }

    /// The next voxel that stops `mask`.
    #[inline]
    pub fn next_blocked(&mut self, mask: ObstacleMask) -> Option<Voxel<'w>> {
        loop {
            let voxel = self.next()?;
            if voxel.blocks(mask) {
                return Some(voxel);
            }
            let found = if self.walk.stepper.is_level() {
                self.run::<true>(mask)
            } else {
                self.run::<false>(mask)
            };
            if found.is_some() {
                return found;
            }
        }
    }

    /// [`next_quickly`](Self::next_quickly) until a voxel stops `mask`, with all in registers.
    #[inline(always)]
    fn run<const IS_LEVEL: bool>(&mut self, mask: ObstacleMask) -> Option<Voxel<'w>> {
        let (mut stepper, window, planes) =
            (self.walk.stepper, self.window, self.window.grid.planes(mask));
        let mut found = None;
        while found.is_none() && stepper.step::<IS_LEVEL>() {
            let Some(index) = window.index(stepper.at) else {
                self.due = Some(stepper.at);
                break;
            };
            found = planes.blocks(index).then_some(index);
        }
        self.walk.stepper = stepper;
        found.map(|index| window.grid.view(index))
    }

    /// The voxel for a place outside the window.
    #[inline(never)]
    fn look_up(&mut self, place: IVec3) -> Option<Voxel<'w>> {
        let found = match self.reader.grid_at(place) {
            Some((grid, index)) if holds_surely(grid, self.still, self.segment.from) => {
                self.window = Window::on(grid, !grid.is_sparse());
                Some((grid, index))
            }
            _ => self.holder_of_face(place),
        };
        let found = found.and_then(|(grid, index)| grid.voxel(index.into()));
        self.misses = if found.is_some() { 0 } else { self.misses + 1 };
        if self.misses > 0 && self.walk.is_at_rest() {
            self.skip_void();
        }
        found
    }

    /// The axes on which the segment runs in a plane, within rounding.
    fn face_axes(&self) -> BVec3 {
        let (lattice, point) = (self.lattice(), self.segment.from);
        let error = lattice.rounding_error(point) * 4.0;
        self.still & lattice.slabs(point - error).cmpne(lattice.slabs(point + error))
    }

    #[inline(never)]
    fn holder_of_face(&self, place: IVec3) -> Option<(&'w Grid, IVec3)> {
        if !self.face_axes().any() {
            return None;
        }
        let (world, lattice, Segment { from, to, direction }) =
            (self.reader.world(), self.lattice(), self.segment);
        let is_here = |&(grid, index): &(&Grid, IVec3)| {
            let geometry = grid.geometry();
            geometry.lattice() == lattice
                && ((geometry.first() + index).cmpeq(place) | self.still).all()
        };
        let timeline = Timeline::new(&self.segment);
        let [a, b] = timeline.stay(lattice, place).map(|time| timeline.point(time));
        let face = Face { world, lattice, place, flat: self.segment.still_axes() };
        let ends = [from, to]
            .into_iter()
            .filter(|_| direction.is_none())
            .filter_map(|end| world.owner(end));
        face.holders_along(a, b).chain(ends).find(is_here)
    }

    /// Ends the walk once it has left the world, and else leaps over places without voxels.
    fn skip_void(&mut self) {
        let Some(hull) = self.reader.world().hull() else { return self.walk.finish() };
        let margin = IVec3::from(self.face_axes());
        let bounds = self.lattice().places_near(&hull).grown(margin + 1);
        let meets = |range: IndexBox| range.intersection(bounds).is_some();
        if meets(self.walk.places_until(None)) {
            self.walk.approach(bounds);
        }
        if !meets(self.walk.places_until(None)) {
            return self.walk.finish();
        }
        if self.misses < GAP {
            return;
        }
        let (mut stride, mut is_growing) = (GAP, true);
        while stride >= GAP
            && let Some(later) = self.walk.leap(stride)
        {
            let is_void = self.reader.is_void(self.walk.places_until(Some(&later)).grown(margin));
            if is_void {
                self.walk = later;
            }
            is_growing &= is_void;
            stride = if is_growing { stride * 2 } else { stride / 2 };
        }
        self.misses = 0;
    }
}

impl<'w> Iterator for Track<'w> {
    type Item = Voxel<'w>;

    #[inline]
    fn next(&mut self) -> Option<Voxel<'w>> {
        loop {
            let place = self.due.take().or_else(|| self.walk.advance())?;
            let found = self.window.index(place).map(|index| self.window.grid.view(index));
            if let Some(voxel) = found.or_else(|| self.look_up(place)) {
                return Some(voxel);
            }
        }
    }
}

/// Whether no other grid can have a claim to the coordinates of `point` on some axes.
#[inline]
fn holds_surely(grid: &Grid, axes: BVec3, point: Vec3) -> bool {
    let geometry = grid.geometry();
    !(axes & (point.cmplt(geometry.bounds().min) | point.cmpge(geometry.sure_max()))).any()
}

/// A ray that starts on a plane is already on the side that it goes to, so that it leaves a face
/// that it has bounced off. `located` is where `locate` puts its origin.
fn first_slabs_of_ray(lattice: &Lattice, origin: Vec3, direction: Vec3, located: IVec3) -> IVec3 {
    let (slabs, falls) = (lattice.slabs(origin), direction.cmplt(Vec3::ZERO));
    let below = slabs - IVec3::from(lattice.planes(slabs).cmpeq(origin));
    IVec3::select(falls, below.min(located), slabs.max(located))
}
