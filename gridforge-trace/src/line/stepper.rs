//! The plain voxel walk of Amanatides and Woo, which declines any step that rounding could change.
//!
//! Which axis comes next is a coin toss, so it does not branch on that. Times are integers, since
//! those compare sooner.

use std::hint::select_unpredictable;

use glam::{DVec3, IVec3, Vec3};

use super::course::Course;

/// How many ticks the whole segment takes.
pub(super) const TICKS: f64 = (1u64 << 50) as f64;
/// Far past the end of any, with room to add to.
const NEVER: f64 = (1u64 << 60) as f64;

#[derive(Clone, Copy, Debug)]
pub(super) struct Stepper {
    /// The slab that it is in on each axis, and which way that changes.
    pub at: IVec3,
    pub step: IVec3,
    /// How many planes are still to be crossed.
    pub remaining: i32,
    /// When the next plane is crossed on each axis, and the time between planes.
    next: [i64; 3],
    period: [i64; 3],
    /// More than the error in any difference of two times.
    margin: i64,
}

#[inline]
fn ticks(time: f64) -> i64 {
    time.clamp(-NEVER, NEVER) as i64
}

impl Stepper {
    /// One that declines every step.
    #[inline]
    pub fn idle(at: IVec3, step: IVec3, remaining: i32) -> Self {
        Self { at, step, remaining, next: [0; 3], period: [0; 3], margin: i64::MAX }
    }

    /// Works out the times from where it is. `pace` is the ticks per unit on each axis, and `error`
    /// how far a plane, or an end from the slab that it was given, can be off.
    #[inline]
    pub fn wind(&mut self, course: &Course, pace: DVec3, error: Vec3) {
        let moves = self.step.cmpne(IVec3::ZERO);
        let planes = course.planes((self.at + self.step.max(IVec3::ZERO)).as_vec3());
        let times = (planes - course.from.truncate()) * pace;
        let pace = DVec3::select(moves, pace.abs(), DVec3::ZERO);
        self.next = DVec3::select(moves, times, DVec3::splat(NEVER)).to_array().map(ticks);
        self.period = (course.spacing.truncate().as_dvec3() * pace).to_array().map(ticks);
        // Each step also drops a fraction of a tick, and there are under 2^23 steps.
        self.margin = ticks(4.0 * error.as_dvec3().dot(pace) + f64::from(1 << 23));
    }

    /// Whether it can only move along x and z.
    #[inline]
    pub fn is_level(&self) -> bool {
        self.step.y == 0
    }

    /// Crosses the next plane, if there is one and it is clear which. `IS_LEVEL` may be `true` only
    /// if it [is](Self::is_level).
    #[inline(always)]
    pub fn step<const IS_LEVEL: bool>(&mut self) -> bool {
        let [x, y, z] = self.next;
        let (first, second) = match (x.min(z), x.max(z)) {
            (low, high) if !IS_LEVEL => (low.min(y), high.min(low.max(y))),
            both => both,
        };
        if self.remaining <= 0 || second.wrapping_sub(first) <= self.margin {
            return false;
        }
        self.cross(if IS_LEVEL { [x < z, false, x >= z] } else { self.next.map(|it| it == first) });
        self.remaining -= 1;
        true
    }

    /// Crosses the next plane on some axes.
    #[inline(always)]
    pub fn cross(&mut self, axes: [bool; 3]) {
        for (axis, is_crossed) in axes.into_iter().enumerate() {
            let (next, at) = (self.next[axis], self.at[axis]);
            self.next[axis] =
                select_unpredictable(is_crossed, next.wrapping_add(self.period[axis]), next);
            self.at[axis] = select_unpredictable(is_crossed, at + self.step[axis], at);
        }
    }
}
