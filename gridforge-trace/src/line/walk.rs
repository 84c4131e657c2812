//! The places that a segment passes on one lattice. It knows nothing of grids.
//!
//! The walk knows which *slab* of each [family](super::course) it is in and which it ends in, and
//! crosses the planes in between in order. Where it crosses several at once, it first yields the
//! other places that meet there. The order is exact, so the reverse walk meets the same ties.

use std::cmp::Ordering;

use glam::{BVec3, BVec4, DVec3, DVec4, IVec3, IVec4, Vec3, Vec3Swizzles};
use gridforge_core::internal::{IndexBox, Lattice};

use super::Segment;
use super::course::Course;
use super::hexes::{Hexes, is_triangle};
use super::stepper::Stepper;
use super::timeline::Timeline;

/// How many planes a ray goes on for past its rounded end.
const OVERRUN: i32 = 8;
/// How far rounding can put a plane or an end from its true place, relative to its coordinate.
pub(super) const ROUNDING: f64 = 1.0 / (1 << 20) as f64;

#[derive(Clone, Copy, Debug)]
pub(super) struct Walk<'w> {
    /// Holds the first three slabs, and for boxes takes most steps.
    pub stepper: Stepper,
    pub segment: Segment,
    /// The size of a box.
    size: Vec3,
    goal: IVec4,
    /// The families whose planes are being crossed together, as bits; 0 between crossings.
    tie: u32,
    /// The part of `tie` that was looked at last. Each part leads to a place that meets there.
    part: u32,
    hexes: Option<Hexes<'w>>,
}

impl<'w> Walk<'w> {
    /// The walk along a segment whose ends are in these slabs, among boxes of `size`. It takes only
    /// exact steps until it is [wound](Self::wind).
    #[inline(always)]
    pub fn new(segment: Segment, [at, mut goal]: [IVec3; 2], size: Vec3) -> Self {
        let mut remaining = (goal - at).abs().element_sum();
        if let Some(direction) = segment.direction {
            let ahead =
                IVec3::from(direction.cmpgt(Vec3::ZERO)) - IVec3::from(direction.cmplt(Vec3::ZERO));
            (goal, remaining) = (goal + ahead * 2 * OVERRUN, remaining + OVERRUN);
        }
        Self {
            stepper: Stepper::new(at, goal, remaining),
            segment,
            size,
            goal: goal.extend(0),
            tie: 0,
            part: 0,
            hexes: None,
        }
    }

    #[inline(always)]
    pub fn wind(&mut self) {
        self.stepper.wind(&self.segment, self.size);
    }

    /// Makes it a walk among hexes, in the same layers. Returns whether the segment
    /// comes within the lattice's reach.
    #[inline(never)]
    pub fn turn_to_hexes(&mut self, lattice: &'w Lattice) -> bool {
        let layers = [self.stepper.at.y, self.goal.y];
        let Some((hexes, slabs)) = Hexes::along(lattice, &self.segment, layers) else {
            self.finish();
            return false;
        };
        self.set_hexes(hexes, slabs);
        if self.segment.direction.is_some() && lattice.reach().contains(self.segment.to) {
            let planes =
                (hexes.slabs_of(self.segment.to, layers[1]) - slabs[0]).abs().element_sum();
            self.stepper.remaining = self.stepper.remaining.min(planes + 2 * OVERRUN);
        }
        true
    }

    pub fn set_hexes(&mut self, hexes: Hexes<'w>, [at, goal]: [IVec4; 2]) {
        self.stepper =
            Stepper::new(at.truncate(), goal.truncate(), (goal - at).abs().element_sum());
        (self.goal, self.hexes, self.tie, self.part) = (goal, Some(hexes), 0, 0);
    }

    #[inline]
    fn course(&self) -> Course {
        self.hexes
            .as_ref()
            .map_or_else(|| Course::among_boxes(&self.segment, self.size), |hexes| hexes.course)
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

    /// Whether it is among boxes and [at rest](Self::is_at_rest), so that the stepper tells its place.
    #[inline]
    pub fn is_plain(&self) -> bool {
        self.hexes.is_none() & self.is_at_rest()
    }

    /// The next place.
    #[inline]
    pub fn advance(&mut self) -> Option<IVec3> {
        if self.stepper.step(|_, _| ()).is_some() {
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
            let (from, steps) = (self.slabs(), self.steps());
            if self.tie == 0 {
                self.tie = Some(self.next_families(from, steps)).filter(|&tie| tie != 0)?;
            }
            // Counts through the subsets of `tie`, ending with the whole.
            self.part = (self.part | !self.tie).wrapping_add(1) & self.tie;
            let slabs = after(from, steps, self.part);
            let place = self.place_of(slabs);
            let is_new = if self.part == self.tie {
                self.enter(slabs, place)
            } else {
                self.is_new_side(slabs)
            };
            if is_new && self.hexes.as_mut().is_none_or(|hexes| hexes.is_first_visit(place)) {
                return Some(place);
            }
        }
    }

    /// Completes a crossing, and returns whether it leads into another place.
    fn enter(&mut self, slabs: IVec4, place: IVec3) -> bool {
        (0..3)
            .filter(|family| self.tie >> family & 1 != 0)
            .for_each(|axis| self.stepper.cross(axis));
        self.stepper.remaining -= (self.tie >> 3) as i32;
        (self.tie, self.part) = (0, 0);
        let Some(hexes) = &mut self.hexes else { return true };
        hexes.fourth_slab = slabs.w;
        (is_triangle(slabs) || slabs == self.goal)
            && std::mem::replace(&mut hexes.inside, place) != place
    }

    /// Whether `slabs` lead to a place that this crossing does not yield otherwise.
    fn is_new_side(&self, slabs: IVec4) -> bool {
        let Some(hexes) = &self.hexes else { return true };
        let place = self.place_of(slabs);
        let earlier = (1..self.part).filter(|part| part & !self.tie == 0).chain([self.tie]);
        let mut others = earlier
            .map(|part| after(self.slabs(), self.steps(), part))
            .filter(|&other| is_triangle(other));
        is_triangle(slabs)
            && place != hexes.inside
            && others.all(|other| self.place_of(other) != place)
    }

    #[inline]
    fn slabs(&self) -> IVec4 {
        self.stepper.at.extend(self.hexes.as_ref().map_or(0, |hexes| hexes.fourth_slab))
    }

    /// Which way each family's slab still has to change.
    #[inline]
    fn steps(&self) -> IVec4 {
        let left = (self.goal - self.slabs()).signum();
        // Beyond the lattice's reach, the stepper can pass the goal.
        let has_passed: BVec3 = left.truncate().cmpne(self.stepper.step);
        IVec3::select(has_passed, IVec3::ZERO, left.truncate()).extend(left.w)
    }

    fn place_of(&self, slabs: IVec4) -> IVec3 {
        self.hexes.as_ref().map_or(slabs.truncate(), |hexes| hexes.place_of(slabs))
    }

    /// The families whose next plane comes first.
    fn next_families(&self, slabs: IVec4, steps: IVec4) -> u32 {
        let course = self.course();
        let planes = slabs + steps.max(IVec4::ZERO);
        let moves = steps.cmpne(IVec4::ZERO) & BVec4::splat(self.stepper.remaining > 0);
        // Two families take one exact comparison, which costs less than ruling one out.
        let contenders = if moves.bitmask().count_ones() > 2 {
            course.contenders(planes, moves)
        } else {
            moves.bitmask()
        };
        if contenders.is_power_of_two() {
            return contenders;
        }
        let mut first = 0;
        let mut tie = 0;
        for family in (0..4).filter(|&family| contenders >> family & 1 != 0) {
            let order = || course.order((family, planes[family]), (first, planes[first]));
            match if tie == 0 { Ordering::Less } else { order() } {
                Ordering::Less => (first, tie) = (family, 1 << family),
                Ordering::Equal => tie |= 1 << family,
                Ordering::Greater => {}
            }
        }
        tie
    }
}

/// The rest of a walk as `base + slope * time`, counted in planes and subject to rounding.
pub(super) struct Heading {
    /// The family that it crosses fastest. It comes to the next plane of that at time 1.
    family: usize,
    /// How many of those planes are left.
    pub planes: i32,
    pub base: DVec4,
    pub slope: DVec4,
}

/// Going ahead without yielding. The walk must be [at rest](Walk::is_at_rest).
impl Walk<'_> {
    /// A range with all places from here to the end.
    pub fn places_ahead(&self) -> IndexBox {
        let range = IndexBox::around(self.place(), self.place_of(self.goal));
        range.grown(IVec3::new(1, 0, 1) * i32::from(self.hexes.is_some()))
    }

    /// How many more planes it is sure to cross before `point`, which is on its line.
    pub fn planes_before(&self, lattice: &Lattice, point: DVec3) -> i32 {
        let boxes = (point - lattice.planes(IVec3::ZERO).as_dvec3()) / lattice.size().as_dvec3();
        let at = lattice.hex().map_or(boxes.extend(0.0), |hexes| {
            let [a, b, c] = hexes.strips(point.xz());
            DVec4::new(a, boxes.y, b, c)
        });
        let planes = (self.planes_to(at) - (at.abs() + 1024.0) * ROUNDING).as_ivec4();
        planes.clamp(IVec4::ZERO, (self.goal - self.slabs()) * self.steps()).element_sum()
    }

    /// How many planes of each family a point is ahead of the last one that was crossed.
    #[inline]
    fn planes_to(&self, at: DVec4) -> DVec4 {
        let steps = self.steps();
        (at - (self.slabs() - steps.min(IVec4::ZERO)).as_dvec4()) * steps.as_dvec4()
    }

    pub fn finish(&mut self) {
        self.stepper.remaining = 0;
    }

    /// A point and the heading of its line, counted in planes. The point is near the world however
    /// far away the ends are.
    #[inline]
    fn line(&self) -> [DVec4; 2] {
        if let Some(Hexes { course, .. }) = &self.hexes {
            let spacing = course.spacing.as_dvec4();
            return [
                (course.from - course.origin.as_dvec4()) / spacing,
                course.heading() / spacing,
            ];
        }
        let timeline = Timeline::new(&self.segment);
        let size = self.size.as_dvec3();
        [(timeline.point(0.0) / size).extend(0.0), (timeline.slope / size).extend(0.0)]
    }

    /// Where it is heading, unless it is about to end.
    pub fn heading(&self) -> Option<Heading> {
        let [point, heading] = self.line();
        let family = heading.abs().max_position();
        let slab = self.slabs()[family];
        let step = heading[family].signum() as i32;
        let planes = ((self.goal[family] - slab) * step).min(self.stepper.remaining);
        let slope = heading / heading[family].abs();
        let base = point + slope * (f64::from(slab - step.min(0)) - point[family]) * slope[family];
        (planes > 0 && slope.is_finite()).then_some(Heading { family, planes, base, slope })
    }

    /// Turns a point or an offset from planes into places. A hex is centred on whole numbers.
    #[inline]
    pub fn in_places(&self, at: DVec4) -> DVec3 {
        self.hexes.as_ref().map_or(at.truncate(), |hexes| hexes.in_places(at))
    }

    /// Crosses up to `count` planes of the fastest family, but not its last, and goes on to just before
    /// its next.
    pub fn jump(&mut self, heading: &Heading, count: i32) {
        let count = count.min(heading.planes - 1);
        if count <= 0 {
            return;
        }
        let family = heading.family;
        let slabs = self.slabs();
        let steps = self.steps();
        let course = self.course();
        let left = (self.goal - slabs) * steps;
        let guess = self.planes_to(heading.base + heading.slope * f64::from(count + 1)).as_ivec4();
        let plane = |family: usize, nth: i32| {
            (family, slabs[family] + steps[family] * nth + steps[family].max(0))
        };
        let mut counts = IVec4::splat(count);
        for other in (0..4).filter(|&other| other != family) {
            let is_earlier = |nth| course.order(plane(other, nth), plane(family, count)).is_lt();
            counts[other] = count_while(left[other], guess[other], is_earlier);
        }
        let slabs = slabs + steps * counts;
        (self.stepper.at, self.stepper.remaining) =
            (slabs.truncate(), self.stepper.remaining - counts.element_sum());
        match &mut self.hexes {
            Some(hexes) => (hexes.fourth_slab, hexes.inside) = (slabs.w, hexes.place_of(slabs)),
            None => self.wind(),
        }
    }
}

/// The slabs after a step in some families, given as bits.
#[inline]
fn after(slabs: IVec4, steps: IVec4, families: u32) -> IVec4 {
    slabs + steps * (IVec4::splat(families as i32) >> IVec4::new(0, 1, 2, 3) & 1)
}

/// How many of the first `limit` numbers `holds` for, given that those come first. The cost is the
/// logarithm of how far off the guess is.
fn count_while(limit: i32, guess: i32, holds: impl Fn(i32) -> bool) -> i32 {
    let mut low = 0;
    let mut high = limit;
    let mut probe = guess;
    let mut stride = 1;
    while low < high {
        probe = probe.clamp(low, high - 1);
        let fits = holds(probe);
        if fits {
            low = probe + 1;
        } else {
            high = probe;
        }
        stride = stride.min((high - low + 1) / 2);
        probe += if fits { stride } else { -stride };
        stride *= 2;
    }
    low
}
