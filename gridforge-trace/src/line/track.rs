//! The voxels that a segment passes on one lattice: a [`Walk`], read against the map.
//!
//! Each end is in the voxel that `locate` gives. A segment that runs in a plane is in the voxels
//! above it, or where there is no grid, in those whose [face](crate::faces) it lies in.

use glam::{BVec3, DVec3, IVec3, Vec3};
use gridforge_core::internal::{GridIndexing, GridLookup, GridWrapping, Lattice, MapReader};
use gridforge_core::{Grid, GridWorld, ObstacleMask, Voxel};

use super::blocked::read_tiles;
use super::hexes::Hexes;
use super::laps::slabs_of;
use super::segment::{Owners, Segment};
use super::stepper::{Halt, Stepper};
use super::timeline::Timeline;
use super::void::{self, GAP};
use super::walk::Walk;
use crate::faces::Face;

/// A skip ends within so many places of a grid, so until then another is not worth trying.
const LANDING: i32 = 4;

pub(crate) struct Track<'w> {
    walk: Walk<'w>,
    window: Window<'w>,
    /// A place that the walk has reached, and that is still to be looked at.
    due: Option<IVec3>,
    reader: MapReader<'w>,
    /// The axes on which the segment could lie in a face.
    still: BVec3,
    /// How many places it has passed since the last voxel or skip.
    misses: i32,
    /// How many planes are kept from the walk, to make it [pause](Self::pause_before).
    withheld: i32,
    /// From the period that has the grids to that of the last voxel, in places.
    shift: IVec3,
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
    fn on(reader: &MapReader<'w>, is_open: bool) -> Self {
        let (grid, first) = reader.last();
        Self { grid, first, size: if is_open { grid.geometry().dimensions() } else { IVec3::ZERO } }
    }

    #[inline]
    fn index(&self, place: IVec3) -> Option<IVec3> {
        (self.spans(place, 0) && self.spans(place, 1) && self.spans(place, 2))
            .then(|| place - self.first)
    }

    /// Takes a step if the stepper is sure of it. A place outside the window becomes `due`.
    #[inline(always)]
    fn step(&self, stepper: &mut Stepper, due: &mut Option<IVec3>) -> Option<Voxel<'w>> {
        // The last voxel was in the window, or that is closed, so the other axes need no look.
        if stepper.step(|stepper, axis| self.spans(stepper.at, axis))? {
            return Some(self.grid.view(stepper.at - self.first));
        }
        *due = Some(stepper.at);
        None
    }

    #[inline]
    fn spans(&self, place: IVec3, axis: usize) -> bool {
        ((place[axis] - self.first[axis]) as u32) < self.size[axis] as u32
    }
}

impl<'w> Track<'w> {
    /// The track on the lattice of `grid`, given the owners that are on that.
    pub(super) fn new(
        world: &'w GridWorld,
        grid: &'w Grid,
        segment: Segment,
        owners: Owners<'w>,
    ) -> Self {
        let (lattice, still) = (grid.geometry().lattice(), segment.still_axes());
        let mut from = slabs_of(world, grid, segment.from, owners[0]);
        let to = slabs_of(world, grid, segment.to, owners[1]);
        if let Some(direction) = segment.direction {
            from = IVec3::select(
                still,
                from,
                first_slabs_of_ray(world, lattice, segment.from, direction, from),
            );
        }
        let slabs =
            [IVec3::select(still, from.max(to), from), IVec3::select(still, from.max(to), to)];
        let mut walk = Walk::new(segment, slabs, lattice.size());
        if lattice.hex().is_none() {
            walk.wind();
            return Self::of_walk(world, grid, walk, still);
        }
        let due = walk.turn_to_hexes(lattice).then(|| walk.place());
        Self { due, ..Self::of_walk(world, grid, walk, still & BVec3::new(false, true, false)) }
    }

    /// The rest of a track whose walk is in a voxel of the line, in the reader's last grid. That is
    /// dense and of boxes.
    #[inline(always)]
    pub(super) fn inside(reader: MapReader<'w>, walk: Walk<'w>) -> Self {
        let (window, still) = (Window::on(&reader, true), walk.segment.still_axes());
        Self { walk, window, due: None, reader, still, misses: 0, withheld: 0, shift: IVec3::ZERO }
    }

    /// Whether `is_clear` holds for each track between the centres of two voxels of one lattice. They
    /// are worked out in places, not in world units, so nothing is rounded.
    pub fn all_between(
        world: &'w GridWorld,
        ends: [Voxel<'w>; 2],
        mut is_clear: impl FnMut(&mut Self) -> bool,
    ) -> bool {
        let grid = ends[0].grid();
        let [from, to] = ends.map(|end| end.grid().geometry().first() + IVec3::from(end.index()));
        let places = [from, from + grid.geometry().cycle().shorten(to - from)];
        let centers = Segment::between(places[0].as_vec3() + 0.5, places[1].as_vec3() + 0.5);
        let mut track =
            Self::of_walk(world, grid, Walk::new(centers, places, Vec3::ONE), BVec3::FALSE);
        let Some(lattice) = grid.geometry().lattice().hex() else {
            track.walk.wind();
            return is_clear(&mut track);
        };
        Hexes::between(lattice, places).all(|(hexes, slabs)| {
            track.walk.set_hexes(hexes, slabs);
            is_clear(&mut track)
        })
    }

    fn of_walk(world: &'w GridWorld, grid: &'w Grid, walk: Walk<'w>, still: BVec3) -> Self {
        let reader = MapReader::new(world, grid);
        let is_open = !grid.is_sparse() && holds_surely(grid, still, walk.segment.from);
        let (window, due) = (Window::on(&reader, is_open), Some(walk.stepper.at));
        Self { walk, window, due, reader, still, misses: 0, withheld: 0, shift: IVec3::ZERO }
    }

    /// The place that the walk had for the voxel that was yielded last.
    pub(super) fn place_of_last(&self, voxel: &Voxel) -> IVec3 {
        voxel.grid().geometry().first() + IVec3::from(voxel.index()) + self.shift
    }

    /// Makes it end for now, before it enters any place at or after `point` of its line.
    pub(super) fn pause_before(&mut self, point: DVec3) {
        let planes = self.walk.planes_before(self.lattice(), point);
        self.withhold((self.walk.stepper.remaining - planes).max(0));
    }

    /// Makes it end for now, where it is.
    pub(super) fn pause(&mut self) {
        self.withhold(self.walk.stepper.remaining.max(0));
    }

    pub(super) fn unpause(&mut self) {
        self.withhold(-self.withheld);
    }

    fn withhold(&mut self, planes: i32) {
        self.walk.stepper.remaining -= planes;
        self.withheld += planes;
    }

    pub(super) fn lattice(&self) -> &'w Lattice {
        self.reader.lattice()
    }

    /// The voxel after one that has been yielded, if that takes only the stepper and the window.
    #[inline(always)]
    pub(super) fn next_quickly(&mut self) -> Option<Voxel<'w>> {
        self.window.step(&mut self.walk.stepper, &mut self.due)
    }

    /// Folds all that [`next_quickly`](Self::next_quickly) would give, with the stepper in registers.
    #[inline]
    pub(super) fn fold_quickly<B>(
        &mut self,
        mut state: B,
        mut f: impl FnMut(B, Voxel<'w>) -> B,
    ) -> B {
        let mut stepper = self.walk.stepper;
        let window = self.window;
        while let Some(voxel) = window.step(&mut stepper, &mut self.due) {
            state = f(state, voxel);
        }
        self.walk.stepper = stepper;
        state
    }

    #[inline]
    pub(super) fn is_spent(&self) -> bool {
        self.walk.stepper.remaining <= 0 && self.due.is_none()
    }

    /// Goes on from where [`read_tiles`] halted, with a stepper of its own along the same segment.
    pub(super) fn resume(&mut self, stepper: Stepper, halt: Halt) {
        (self.walk.stepper, self.due) = (stepper, (halt == Halt::Left).then_some(stepper.at));
    }

    /// The next voxel that stops `mask`.
    pub fn next_blocked(&mut self, mask: ObstacleMask) -> Option<Voxel<'w>> {
        loop {
            let voxel = self.next()?;
            if voxel.blocks(mask) {
                return Some(voxel);
            }
            if self.walk.is_plain() && self.window.index(self.walk.stepper.at).is_some() {
                let (mut stepper, mut reader) = (self.walk.stepper, self.reader);
                let is_sure = |grid: &Grid| holds_surely(grid, self.still, self.walk.segment.from);
                let halt = read_tiles(&mut reader, &mut stepper, mask, is_sure);
                let (grid, first) = reader.last();
                (self.window, self.reader) = (Window::on(&reader, true), reader);
                self.shift = first - grid.geometry().first();
                self.resume(stepper, halt);
                if halt == Halt::Blocked {
                    return Some(grid.view(stepper.at - self.window.first));
                }
            }
        }
    }

    /// The voxel for a place outside the window.
    #[inline(never)]
    fn look_up(&mut self, place: IVec3) -> Option<Voxel<'w>> {
        self.shift = place - self.window.grid.geometry().cycle().wrapped(place);
        let found = match self.reader.grid_at(place) {
            Some((grid, index)) if holds_surely(grid, self.still, self.walk.segment.from) => {
                self.window = Window::on(&self.reader, !grid.is_sparse());
                Some((grid, index))
            }
            _ => {
                self.window.size = IVec3::ZERO;
                self.holder_of_face(place)
            }
        };
        if let Some(voxel) = found.and_then(|(grid, index)| grid.voxel(index.into())) {
            self.misses = 0;
            return Some(voxel);
        }
        self.misses += 1;
        let is_worth_a_skip = match found {
            Some(_) => self.misses > GAP,
            None => self.misses == 1 || self.misses > LANDING,
        };
        if is_worth_a_skip && self.walk.is_at_rest() {
            self.skip_void();
        }
        None
    }

    /// The axes on which the segment runs in a plane, within rounding.
    fn face_axes(&self) -> BVec3 {
        let (lattice, point) = (self.lattice(), self.walk.segment.from);
        let error = lattice.rounding_error(point) * 4.0;
        self.still & lattice.slabs(point - error).cmpne(lattice.slabs(point + error))
    }

    #[inline(never)]
    fn holder_of_face(&self, place: IVec3) -> Option<(&'w Grid, IVec3)> {
        if !self.face_axes().any() {
            return None;
        }
        let (world, lattice, Segment { from, to, direction }) =
            (self.reader.world(), self.lattice(), self.walk.segment);
        let timeline = Timeline::new(&self.walk.segment);
        let period = self.window.grid.geometry().cycle().period().max(IVec3::ONE);
        let back =
            world.periods().map_or(DVec3::ZERO, |it| it.span((self.shift / period).as_dvec3()));
        let [a, b] = timeline.stay(lattice, place).map(|time| timeline.point(time) - back);
        let place = place - self.shift;
        let is_here = |&(grid, index): &(&Grid, IVec3)| {
            let geometry = grid.geometry();
            geometry.lattice() == lattice
                && ((geometry.first() + index).cmpeq(place) | self.still).all()
        };
        let face = Face { world, lattice, place, flat: self.walk.segment.still_axes() };
        let ends = [from, to]
            .into_iter()
            .filter(|_| direction.is_none())
            .filter_map(|end| world.owner(end));
        face.holders_along(a, b).chain(ends).find(is_here)
    }

    /// Jumps over places without voxels, and ends the walk if there are no others.
    #[inline(never)]
    pub(super) fn skip_void(&mut self) {
        let slack = self.face_axes().into();
        let withheld = self.withheld;
        self.unpause();
        let remaining = self.walk.stepper.remaining;
        if !void::skip(&mut self.walk, &mut self.reader, slack) {
            self.walk.finish();
        }
        self.due = self.due.filter(|_| self.walk.stepper.remaining == remaining);
        // The reader may have moved to another grid.
        self.window.size = IVec3::ZERO;
        self.withhold(withheld);
        self.misses = 1;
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
    let (slabs, falls) = (lattice.slabs(origin), direction.cmplt(Vec3::ZERO));
    let below = slabs - IVec3::from(lattice.planes(slabs).cmpeq(origin));
    // A wrapped edge stands for the plane that it is within rounding of.
    let is_near =
        (lattice.planes(located) - origin).abs().cmple(lattice.rounding_error(origin) * 2.0);
    let is_edge =
        world.periods().map_or(BVec3::FALSE, |it| is_near & origin.cmpeq(it.bounds().min));
    let below = IVec3::select(is_edge, located - 1, below);
    IVec3::select(falls, below.min(located), slabs.max(located))
}
