//! The supercover of a segment on one lattice: every place that it touches, in order. It knows nothing
//! of grids.
//!
//! It tracks the slab that it is in for each [family of planes](super::crossing), and crosses the planes up
//! to the goal's slabs one by one. The [`Dda`] takes each step that it is sure of, and [`Crossings`] orders
//! the others exactly. In a *tie* the segment crosses several planes at once, at an edge or a corner, and
//! the other places that meet there are yielded first. The reverse segment has the same ties.

use glam::{BVec3, BVec4, IVec3, IVec4, Vec3};
use gridforge_core::internal::Lattice;

use super::Segment;
use super::crossing::Crossings;
use super::dda::Dda;
use super::hex::{HexState, is_triangle};

/// How many planes a ray goes on for past its rounded end.
const OVERRUN: i32 = 8;

#[derive(Clone, Copy, Debug)]
pub(super) struct Supercover<'w> {
    /// Holds the first three slabs, and for boxes takes most steps.
    pub dda: Dda,
    pub segment: Segment,
    /// The size of a box.
    pub size: Vec3,
    /// The slabs of the end.
    pub goal: IVec4,
    /// The families whose planes are being crossed together, as bits; 0 between crossings.
    tie: u32,
    /// The subset of `tie` that was looked at last. Each subset leads to a place that meets there.
    subset: u32,
    pub hexes: Option<HexState<'w>>,
}

impl<'w> Supercover<'w> {
    /// For a segment whose ends are in these slabs, among boxes of `size`. Every step takes the exact
    /// path until [`init_times`](Self::init_times) is called.
    #[inline(always)]
    pub fn new(segment: Segment, [at, mut goal]: [IVec3; 2], size: Vec3) -> Self {
        let mut remaining = (goal - at).abs().element_sum();
        if let Some(direction) = segment.direction {
            let ahead =
                IVec3::from(direction.cmpgt(Vec3::ZERO)) - IVec3::from(direction.cmplt(Vec3::ZERO));
            goal += ahead * 2 * OVERRUN;
            remaining += OVERRUN;
        }
        Self {
            dda: Dda::new(at, goal, remaining),
            segment,
            size,
            goal: goal.extend(0),
            tie: 0,
            subset: 0,
            hexes: None,
        }
    }

    #[inline(always)]
    pub fn init_times(&mut self) {
        self.dda.init_times(&self.segment, self.size);
    }

    /// Switches it to a lattice of hexes, in the same layers. Returns whether the segment
    /// comes within the lattice's reach.
    #[inline(never)]
    pub fn switch_to_hexes(&mut self, lattice: &'w Lattice) -> bool {
        let layers = [self.dda.at.y, self.goal.y];
        let Some((hexes, slabs)) = HexState::along(lattice, &self.segment, layers) else {
            self.finish();
            return false;
        };
        self.set_hexes(hexes, slabs);
        if self.segment.direction.is_some() && lattice.reach().contains(self.segment.to) {
            let planes =
                (hexes.slabs_of(self.segment.to, layers[1]) - slabs[0]).abs().element_sum();
            self.dda.remaining = self.dda.remaining.min(planes + 2 * OVERRUN);
        }
        true
    }

    pub fn set_hexes(&mut self, hexes: HexState<'w>, [at, goal]: [IVec4; 2]) {
        self.dda = Dda::new(at.truncate(), goal.truncate(), (goal - at).abs().element_sum());
        self.goal = goal;
        self.hexes = Some(hexes);
        self.tie = 0;
        self.subset = 0;
    }

    #[inline]
    pub fn crossings(&self) -> Crossings {
        self.hexes.as_ref().map_or_else(
            || Crossings::among_boxes(&self.segment, self.size),
            |hexes| hexes.crossings,
        )
    }

    /// The place that it is in, which at first is the start. [`advance`](Self::advance) gives the others.
    #[inline]
    pub fn place(&self) -> IVec3 {
        self.hexes.as_ref().map_or(self.dda.at, |hexes| hexes.inside)
    }

    /// Whether it is not in the middle of a tie.
    #[inline]
    pub fn is_between_crossings(&self) -> bool {
        self.tie == 0
    }

    /// Whether it is among boxes and not in a tie, so that the DDA has its place.
    #[inline]
    pub fn is_in_plain_box(&self) -> bool {
        self.hexes.is_none() & self.is_between_crossings()
    }

    pub fn finish(&mut self) {
        self.dda.remaining = 0;
    }

    /// The next place.
    #[inline]
    pub fn advance(&mut self) -> Option<IVec3> {
        if self.dda.step(|_, _| ()).is_some() {
            Some(self.dda.at)
        } else if self.dda.remaining > 0 {
            self.advance_exactly()
        } else {
            None
        }
    }

    #[inline(never)]
    fn advance_exactly(&mut self) -> Option<IVec3> {
        loop {
            let from = self.slabs();
            let steps = self.steps();
            if self.tie == 0 {
                let planes = from + steps.max(IVec4::ZERO);
                let moves = steps.cmpne(IVec4::ZERO) & BVec4::splat(self.dda.remaining > 0);
                self.tie = Some(self.crossings().first(planes, moves)).filter(|&tie| tie != 0)?;
            }
            // Counts through the subsets of `tie`, ending with the whole.
            self.subset = (self.subset | !self.tie).wrapping_add(1) & self.tie;
            let slabs = after(from, steps, self.subset);
            let place = self.place_of(slabs);
            let is_new = if self.subset == self.tie {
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
        (0..3).filter(|family| self.tie >> family & 1 != 0).for_each(|axis| self.dda.cross(axis));
        self.dda.remaining -= (self.tie >> 3) as i32;
        self.tie = 0;
        self.subset = 0;
        let Some(hexes) = &mut self.hexes else { return true };
        hexes.fourth_slab = slabs.w;
        (is_triangle(slabs) || slabs == self.goal)
            && std::mem::replace(&mut hexes.inside, place) != place
    }

    /// Whether `slabs` lead to a place that this crossing does not yield otherwise.
    fn is_new_side(&self, slabs: IVec4) -> bool {
        let Some(hexes) = &self.hexes else { return true };
        let place = self.place_of(slabs);
        let earlier = (1..self.subset).filter(|subset| subset & !self.tie == 0).chain([self.tie]);
        let mut others = earlier
            .map(|subset| after(self.slabs(), self.steps(), subset))
            .filter(|&other| is_triangle(other));
        is_triangle(slabs)
            && place != hexes.inside
            && others.all(|other| self.place_of(other) != place)
    }

    #[inline]
    pub fn slabs(&self) -> IVec4 {
        self.dda.at.extend(self.hexes.as_ref().map_or(0, |hexes| hexes.fourth_slab))
    }

    /// Which way each family's slab still has to change.
    #[inline]
    pub fn steps(&self) -> IVec4 {
        let left = (self.goal - self.slabs()).signum();
        // Beyond the lattice's reach, the DDA can pass the goal.
        let has_passed: BVec3 = left.truncate().cmpne(self.dda.step);
        IVec3::select(has_passed, IVec3::ZERO, left.truncate()).extend(left.w)
    }

    pub fn place_of(&self, slabs: IVec4) -> IVec3 {
        self.hexes.as_ref().map_or(slabs.truncate(), |hexes| hexes.place_of(slabs))
    }
}

/// The slabs after a step in some families, given as bits.
#[inline]
fn after(slabs: IVec4, steps: IVec4, families: u32) -> IVec4 {
    slabs + steps * (IVec4::splat(families as i32) >> IVec4::new(0, 1, 2, 3) & 1)
}
