//! The DDA of Amanatides and Woo, for boxes.
//!
//! It keeps the time of the next plane crossing on each axis, and takes the earliest. Times are integer
//! *ticks*, which compare faster than floats. If the two earliest are within the rounding error of each
//! other it refuses the step, and [`Supercover`](super::supercover::Supercover) decides it exactly.

use glam::{IVec3, Vec3};
use gridforge_core::internal::rounding_error;

use super::Segment;

/// How many ticks the whole segment takes.
const TICKS: f64 = (1u64 << 44) as f64;
/// A time far past the end of any segment.
const NEVER: f64 = (1u64 << 50) as f64;

#[derive(Clone, Copy, Debug)]
pub(super) struct Dda {
    /// The slab that it is in on each axis, and which way that changes.
    pub at: IVec3,
    pub step: IVec3,
    /// How many planes are still to be crossed.
    pub remaining: i32,

    /// When the next plane is crossed on each axis, and the time between planes.
    pub next: [i64; 3],
    pub period: [i64; 3],
    /// More than the error in any difference of two times.
    pub margin: i64,
}

/// Clamps and rounds a time. Adding a float whose last bit is 1.0 leaves the integer in the low bits,
/// and unlike a cast needs no branch.
#[inline]
fn ticks(time: f64) -> i64 {
    const ROUNDER: f64 = (3u64 << 51) as f64;
    let time = if time < NEVER { time } else { NEVER };
    ((if time > -NEVER { time } else { -NEVER }) + ROUNDER).to_bits() as i64
        - ROUNDER.to_bits() as i64
}

impl Dda {
    /// A DDA that refuses every step until [`init_times`](Self::init_times) is called.
    #[inline]
    pub fn new(at: IVec3, goal: IVec3, remaining: i32) -> Self {
        Self { at, step: (goal - at).signum(), remaining, next: [0; 3], period: [0; 3], margin: 0 }
    }

    /// Works out the crossing times from its current place, among boxes of `size`.
    #[inline(always)]
    pub fn init_times(&mut self, segment: &Segment, size: Vec3) {
        // How far a plane can be off, or an end from the slab that it was given.
        let error = rounding_error(segment.from.abs().max(segment.to.abs()), size);
        let extent = segment.extent(size);
        let mut margin = 0.0;
        for axis in 0..3 {
            self.next[axis] = ticks(NEVER);
            self.period[axis] = 0;
            if self.step[axis] != 0 {
                let plane = (self.at[axis] + self.step[axis].max(0)) as f32 * size[axis];
                let ticks_per_unit = TICKS / extent[axis];
                self.next[axis] =
                    ticks((f64::from(plane) - f64::from(segment.from[axis])) * ticks_per_unit);
                self.period[axis] = ticks(f64::from(size[axis]) * ticks_per_unit.abs());
                margin += 4.0 * f64::from(error[axis]) * ticks_per_unit.abs();
            }
        }
        // Each step is also off by up to half a tick.
        self.margin = ticks(margin) + i64::from(self.remaining.max(0)) + 4;
    }

    /// Crosses the next plane, if there is one and it is clear which, and calls `then` with the axis.
    ///
    /// This branches on the axis. Between calls the DDA is in memory, where a mispredicted branch costs
    /// less than waiting for the stores of the last step.
    #[inline(always)]
    pub fn step<T>(&mut self, then: impl Fn(&Self, usize) -> T) -> Option<T> {
        let Self { next: [x, y, z], margin, .. } = *self;
        if self.remaining <= 0 {
            None
        } else if x + margin < z && x + margin < y {
            self.cross(0);
            Some(then(self, 0))
        } else if z + margin < x && z + margin < y {
            self.cross(2);
            Some(then(self, 2))
        } else if y + margin < x && y + margin < z {
            self.cross(1);
            Some(then(self, 1))
        } else {
            None
        }
    }

    /// Crosses the next plane on one axis.
    #[inline(always)]
    pub fn cross(&mut self, axis: usize) {
        self.next[axis] += self.period[axis];
        self.at[axis] += self.step[axis];
        self.remaining -= 1;
    }
}
