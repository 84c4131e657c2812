//! The places that a segment passes on one lattice. It knows nothing of grids.
//!
//! The walk knows which *slab* of each [family](super::course) it is in and which it ends in, and
//! crosses the planes in between in order. Where it crosses several at once, it first yields the
//! other places that meet there. The order is exact, so the reverse walk meets the same ties.

use std::cmp::Ordering;

use glam::{BVec3, DVec3, DVec4, IVec3, IVec4, Vec3, Vec3Swizzles, Vec4};
use gridforge_core::internal::{HexLattice, IndexBox, Lattice};

use super::Segment;
use super::course::{Course, Plane, Y};
use super::stepper::{Stepper, TICKS};
use super::timeline::Timeline;

/// How many planes a ray goes on for past its rounded end.
const OVERRUN: i32 = 8;

#[derive(Clone, Copy, Debug)]
pub(super) struct Walk<'w> {
    /// Holds the first three slabs, and for boxes takes most steps.
    pub stepper: Stepper,
    course: Course,
    goal: IVec4,
    /// What the stepper is wound with.
    pace: DVec3,
    error: Vec3,
    /// The families whose planes are being crossed together, as bits; 0 between crossings.
    tie: u32,
    /// The part of `tie` that was looked at last. Each part leads to a place that meets there.
    part: u32,
    hexes: Option<Hexes<'w>>,
}

/// What a walk needs besides among hexes, each of which is several sets of slabs.
#[derive(Clone, Copy, Debug)]
struct Hexes<'w> {
    lattice: &'w HexLattice,
    fourth_slab: i32,
    /// The place that the walk was last inside.
    inside: IVec3,
    /// An end on a corner can be given to any hex there, so the walk may pass that one besides.
    start: IVec3,
    has_met_goal: bool,
}

impl<'w> Walk<'w> {
    /// The walk along a segment whose ends are in these slabs. For hexes only their y counts.
    #[inline]
    pub fn along(lattice: &'w Lattice, segment: &Segment, slabs: [IVec3; 2]) -> Option<Self> {
        if let Some(hexes) = lattice.hex() {
            return Self::along_hexes(lattice, hexes, segment, slabs);
        }
        let (from, [at, mut goal]) = (segment.from.as_dvec3(), slabs);
        let (mut extent, mut remaining) =
            (segment.to.as_dvec3() - from, (goal - at).abs().element_sum());
        if let Some(direction) = segment.direction {
            let ahead =
                IVec3::from(direction.cmpgt(Vec3::ZERO)) - IVec3::from(direction.cmplt(Vec3::ZERO));
            let length = extent.length().max(16.0 * f64::from(lattice.size().max_element()));
            (goal, remaining) = (goal + ahead * 2 * OVERRUN, remaining + OVERRUN);
            extent = direction.as_dvec3() * (length / direction.as_dvec3().length());
        }
        let course = Course {
            from: from.extend(0.0),
            to: segment.direction.unwrap_or(segment.to).as_dvec3().extend(0.0),
            is_ray: segment.direction.is_some(),
            origin: Vec4::ZERO,
            spacing: lattice.size().extend(1.0),
        };
        let error = lattice.rounding_error(segment.from.abs().max(segment.to.abs()));
        Some(Self::of_boxes(course, [at, goal], remaining, TICKS / extent, error))
    }

    #[inline(never)]
    fn along_hexes(
        lattice: &Lattice,
        hexes: &'w HexLattice,
        segment: &Segment,
        slabs: [IVec3; 2],
    ) -> Option<Self> {
        // Strips lose their precision far away, so only the part within the lattice's reach is walked.
        let timeline = Timeline::new(segment);
        let span = timeline.clip(&lattice.reach())?;
        let [(from, at), (to, goal)] = [0, 1].map(|end| {
            let (mut point, mut layer) = ([segment.from, segment.to][end].as_dvec3(), slabs[end].y);
            if span[end] != timeline.span[end] {
                point = timeline.inner_point(span[end]);
                layer = if timeline.slope.y == 0.0 {
                    layer
                } else {
                    lattice.slabs(round_down(point)).y
                };
            }
            let [a, b, c] = hexes.strips(point.xz());
            let point = DVec4::new(a, point.y, b, c);
            (point, point.floor().as_ivec4().with_y(layer))
        });
        let (origin, spacing) =
            (Vec4::Y * lattice.planes(IVec3::ZERO).y, Vec4::ONE.with_y(lattice.size().y));
        let mut walk =
            Self::of_hexes(Course { from, to, is_ray: false, origin, spacing }, [at, goal], hexes);
        if segment.direction.is_some() {
            let end = lattice.reach().closest_point(segment.to);
            let [a, b, c] = hexes.strips(end.xz().as_dvec2()).map(|strip| strip.floor() as i32);
            let planes = (IVec4::new(a, slabs[1].y, b, c) - at).abs().element_sum();
            if end == segment.to {
                walk.stepper.remaining = walk.stepper.remaining.min(planes + 2 * OVERRUN);
            }
        }
        Some(walk)
    }

    /// The walks from the centre of one place to that of another, in integers. There are two if it
    /// runs along the edges of hexes: one for each side.
    pub fn between(lattice: &'w Lattice, places: [IVec3; 2]) -> (Self, Option<Self>) {
        let course = |[from, to]: [DVec4; 2]| Course {
            from,
            to,
            is_ray: false,
            origin: Vec4::ZERO,
            spacing: Vec4::ONE,
        };
        let Some(hexes) = lattice.hex() else {
            let (centers, extent) =
                (places.map(|it| (it.as_dvec3() + 0.5).extend(0.0)), places[1] - places[0]);
            let (remaining, pace) = (extent.abs().element_sum(), TICKS / extent.as_dvec3());
            return (Self::of_boxes(course(centers), places, remaining, pace, Vec3::ZERO), None);
        };
        let slabs = places.map(|place| {
            let [a, b, c] = hexes.strips_of_cell(place.xz());
            IVec4::new(a, place.y, b, c)
        });
        let course = course(slabs.map(|it| it.as_dvec4() + DVec4::Y * 0.5));
        let walk = |side: IVec4| Self::of_hexes(course, slabs.map(|it| it - side), hexes);
        let along = IVec4::from(slabs[0].cmpeq(slabs[1])).with_y(0);
        (walk(IVec4::ZERO), (along != IVec4::ZERO).then(|| walk(along)))
    }

    #[inline]
    fn of_boxes(
        course: Course,
        [at, goal]: [IVec3; 2],
        remaining: i32,
        pace: DVec3,
        error: Vec3,
    ) -> Self {
        let mut stepper = Stepper::idle(at, (goal - at).signum(), remaining);
        stepper.wind(&course, pace, error);
        Self { stepper, course, goal: goal.extend(0), pace, error, tie: 0, part: 0, hexes: None }
    }

    fn of_hexes(course: Course, [at, goal]: [IVec4; 2], lattice: &'w HexLattice) -> Self {
        let stepper = Stepper::idle(
            at.truncate(),
            (goal - at).truncate().signum(),
            (goal - at).abs().element_sum(),
        );
        let start = hex_of(lattice, at);
        let hexes =
            Some(Hexes { lattice, fourth_slab: at.w, inside: start, start, has_met_goal: false });
        Self { stepper, course, goal, pace: DVec3::ZERO, error: Vec3::ZERO, tie: 0, part: 0, hexes }
    }

    /// The place that it is in, which at first is the start. [`advance`](Self::advance) gives the others.
    #[inline]
    pub fn place(&self) -> IVec3 {
        self.hexes.as_ref().map_or(self.stepper.at, |hexes| hexes.inside)
    }

    /// Whether it is not in the middle of a tie.
    #[inline]
    pub fn is_at_rest(&self) -> bool {
        self.tie == 0
    }

    /// The next place.
    #[inline]
    pub fn advance(&mut self) -> Option<IVec3> {
        if self.stepper.step::<false>() {
            Some(self.stepper.at)
        } else if self.stepper.remaining > 0 {
            self.advance_exactly()
        } else {
            None
        }
    }

    #[inline(never)]
    fn advance_exactly(&mut self) -> Option<IVec3> {
        loop {
            if self.tie == 0 {
                self.tie = Some(self.next_families()).filter(|&tie| tie != 0)?;
            }
            // Counts through the subsets of `tie`, ending with the whole.
            self.part = (self.part | !self.tie).wrapping_add(1) & self.tie;
            let slabs = self.after(self.part);
            let is_new =
                if self.part == self.tie { self.enter(slabs) } else { self.is_new_side(slabs) };
            let place = self.place_of(slabs);
            if is_new
                && self.hexes.as_mut().is_none_or(|hexes| hexes.is_first_visit(place, self.goal))
            {
                return Some(place);
            }
        }
    }

    /// Completes a crossing, and returns whether it leads into another place.
    fn enter(&mut self, slabs: IVec4) -> bool {
        self.stepper.cross([0, 1, 2].map(|family| self.tie >> family & 1 != 0));
        self.stepper.remaining -= self.tie.count_ones() as i32;
        (self.tie, self.part) = (0, 0);
        let Some(hexes) = &mut self.hexes else { return true };
        hexes.fourth_slab = slabs.w;
        let place = hex_of(hexes.lattice, slabs);
        (is_triangle(slabs) || slabs == self.goal)
            && std::mem::replace(&mut hexes.inside, place) != place
    }

    /// Whether `slabs` lead to a place that this crossing does not yield otherwise.
    fn is_new_side(&self, slabs: IVec4) -> bool {
        let Some(hexes) = &self.hexes else { return true };
        let place = self.place_of(slabs);
        let earlier = (1..self.part).filter(|part| part & !self.tie == 0).chain([self.tie]);
        let mut others = earlier.map(|part| self.after(part)).filter(|&other| is_triangle(other));
        is_triangle(slabs)
            && place != hexes.inside
            && others.all(|other| self.place_of(other) != place)
    }

    fn slabs(&self) -> IVec4 {
        self.stepper.at.extend(self.hexes.as_ref().map_or(0, |hexes| hexes.fourth_slab))
    }

    /// Which way each family's slab still has to change.
    fn steps(&self) -> IVec4 {
        let left = (self.goal - self.slabs()).signum();
        // Beyond the lattice's reach, the stepper can pass the goal.
        let has_passed: BVec3 = left.truncate().cmpne(self.stepper.step);
        IVec3::select(has_passed, IVec3::ZERO, left.truncate()).extend(left.w)
    }

    fn after(&self, families: u32) -> IVec4 {
        self.slabs()
            + self.steps() * IVec4::from([0, 1, 2, 3].map(|family| (families >> family & 1) as i32))
    }

    fn place_of(&self, slabs: IVec4) -> IVec3 {
        self.hexes.as_ref().map_or(slabs.truncate(), |hexes| hex_of(hexes.lattice, slabs))
    }

    /// The plane that a family crosses after `count` others.
    fn plane(&self, family: usize, count: i32) -> Plane {
        let step = self.steps()[family];
        (family, self.slabs()[family] + step * count + step.max(0))
    }

    /// The families whose next plane comes first.
    fn next_families(&self) -> u32 {
        let steps = self.steps();
        let (planes, mut first, mut tie) = (self.slabs() + steps.max(IVec4::ZERO), 0, 0);
        for family in (0..4).filter(|&family| steps[family] != 0 && self.stepper.remaining > 0) {
            let order = || self.course.order((family, planes[family]), (first, planes[first]));
            match if tie == 0 { Ordering::Less } else { order() } {
                Ordering::Less => (first, tie) = (family, 1 << family),
                Ordering::Equal => tie |= 1 << family,
                Ordering::Greater => {}
            }
        }
        tie
    }
}

/// Going ahead without yielding. The walk must be [at rest](Walk::is_at_rest).
impl Walk<'_> {
    /// A range with all places from here to where `later` is, or else to the end.
    pub fn places_until(&self, later: Option<&Self>) -> IndexBox {
        let range =
            IndexBox::around(self.place(), later.map_or(self.place_of(self.goal), Self::place));
        range.grown(IVec3::new(1, 0, 1) * i32::from(self.hexes.is_some()))
    }

    pub fn finish(&mut self) {
        self.stepper.remaining = 0;
    }

    /// Goes on to the edge of a range that it is approaching, where the slabs tell that.
    pub fn approach(&mut self, range: IndexBox) {
        for family in if self.hexes.is_some() { Y..=Y } else { 0..=2 } {
            let (at, step) = (self.slabs()[family], self.steps()[family]);
            let edge = if step > 0 { range.min[family] } else { range.max[family] };
            self.cross_many(family, (edge - at) * step);
        }
    }

    /// The walk after it has crossed up to `count` planes of the family that it moves fastest along,
    /// unless it is about to end.
    pub fn leap(mut self, count: i32) -> Option<Self> {
        let speeds = (self.course.heading() / self.course.spacing.as_dvec4()).abs();
        self.cross_many(speeds.max_position(), count).then_some(self)
    }

    /// Crosses up to `count` planes of a family, but not its last, and goes on to just before its next.
    fn cross_many(&mut self, family: usize, count: i32) -> bool {
        let (slabs, steps) = (self.slabs(), self.steps());
        let left = (self.goal - slabs) * steps;
        let count = count.min(left[family] - 1);
        if count <= 0 || self.stepper.remaining <= 0 {
            return false;
        }
        let counts = IVec4::from([0, 1, 2, 3].map(|other| {
            let is_earlier =
                |nth| self.course.order(self.plane(other, nth), self.plane(family, count)).is_lt();
            if other == family { count } else { count_while(left[other], is_earlier) }
        }));
        let slabs = slabs + steps * counts;
        (self.stepper.at, self.stepper.remaining) =
            (slabs.truncate(), self.stepper.remaining - counts.element_sum());
        match &mut self.hexes {
            Some(hexes) => {
                (hexes.fourth_slab, hexes.inside) = (slabs.w, hex_of(hexes.lattice, slabs))
            }
            None => self.stepper.wind(&self.course, self.pace, self.error),
        }
        true
    }
}

impl Hexes<'_> {
    fn is_first_visit(&mut self, place: IVec3, goal: IVec4) -> bool {
        let is_goal = place == hex_of(self.lattice, goal);
        place != self.start && !(is_goal && std::mem::replace(&mut self.has_met_goal, true))
    }
}

fn hex_of(lattice: &HexLattice, slabs: IVec4) -> IVec3 {
    lattice.cell_of_strips([slabs.x, slabs.z, slabs.w]).extend(slabs.y).xzy()
}

/// Three strips have a triangle in common only for these sums. Others occur at a corner.
fn is_triangle(slabs: IVec4) -> bool {
    matches!(slabs.x + slabs.z + slabs.w, -2 | -1)
}

/// How many of the first `limit` numbers `holds` for, given that those come first. The cost is the
/// logarithm of the answer.
fn count_while(limit: i32, holds: impl Fn(i32) -> bool) -> i32 {
    let (mut count, mut stride, mut is_growing) = (0, 1, true);
    while stride > 0 {
        let fits = count + stride <= limit && holds(count + stride - 1);
        (count, is_growing) = (count + stride * i32::from(fits), is_growing && fits);
        stride = if is_growing { stride * 2 } else { stride / 2 };
    }
    count
}

fn round_down(point: DVec3) -> Vec3 {
    let rounded = point.as_vec3();
    Vec3::select(rounded.as_dvec3().cmpgt(point), rounded.map(f32::next_down), rounded)
}
