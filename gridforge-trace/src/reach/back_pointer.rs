//! The step or jump that led to a node, in one word.

use glam::IVec3;

use super::pages::{Direction, LEVEL_STEPS};

/// From the lowest bit: the direction of its last step (5), whether it is settled (1), and how many more
/// voxels it went that way (12). A jump adds the direction (3) and length of the sweep before that. After a
/// step from another lattice, all that follows the first six bits is a number for the parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct BackPointer(u32);

const SETTLED: u32 = 1 << 5;

impl BackPointer {
    pub const START: Self = Self::step(Direction::NONE);
    pub const UNREACHED: Self = Self(31);
    /// How many steps from other lattices can be told apart.
    pub const MAX_PARENTS: usize = 1 << 26;

    #[inline]
    pub const fn step(direction: Direction) -> Self {
        Self(direction.number() as u32)
    }

    /// A step to the side that also goes `layers` up, or down if that is below 0.
    #[inline]
    pub fn climb(side: Direction, layers: i32) -> Self {
        Self(Self::step(side.with_rise(layers.signum())).0 | (layers.unsigned_abs() - 1) << 6)
    }

    /// Some steps in one level direction, and then one or more in another.
    #[inline]
    pub fn jump([sweep, scan]: [(Direction, u32); 2]) -> Self {
        let sweep = (sweep.0.number() as u32 % 8) | sweep.1 << 3;
        Self(Self::step(scan.0).0 | (scan.1 - 1) << 6 | sweep << 18)
    }

    pub fn from_other_lattice(parent: usize) -> Self {
        Self(Self::step(Direction::OTHER_LATTICE).0 | (parent as u32) << 6)
    }

    #[inline]
    pub fn direction(self) -> Direction {
        Direction::new(self.0 % 32)
    }

    #[inline]
    pub fn is_settled(self) -> bool {
        self.0 & SETTLED != 0
    }

    #[inline]
    pub fn settled(self) -> Self {
        Self(self.0 | SETTLED)
    }

    #[inline]
    pub fn parent(self) -> Option<usize> {
        (self.direction() == Direction::OTHER_LATTICE).then_some(self.0 as usize >> 6)
    }

    /// The last step, in points. On the ground it can span several layers.
    #[inline]
    pub fn last_step(self) -> IVec3 {
        let step = self.direction().step();
        step.with_y(step.y * self.count() as i32)
    }

    /// Its steps on one lattice, each with how often it is taken, the last first.
    #[inline]
    pub fn legs(self) -> [(IVec3, u32); 2] {
        let last = (self.last_step(), if self.direction().layer() == 0 { self.count() } else { 1 });
        [last, (LEVEL_STEPS[(self.0 >> 18) as usize % 8], self.0 >> 21)]
    }

    #[inline]
    fn count(self) -> u32 {
        (self.0 >> 6) % 4096 + 1
    }
}
