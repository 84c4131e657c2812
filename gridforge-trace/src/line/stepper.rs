//! The plain voxel walk of Amanatides and Woo, which declines any step that rounding could change.
//!
//! Times are integers, since those compare sooner.

use std::hint::select_unpredictable;

use glam::{IVec3, Vec3};
use gridforge_core::internal::{TileView, rounding_error};

use super::Segment;

/// How many ticks the whole segment takes.
const TICKS: f64 = (1u64 << 44) as f64;
/// Far past the end of any.
const NEVER: f64 = (1u64 << 50) as f64;

#[derive(Clone, Copy, Debug)]
pub(super) struct Stepper {
    /// The slab that it is in on each axis, and which way that changes.
    pub at: IVec3,
    pub step: IVec3,
    /// How many planes are still to be crossed.
    pub remaining: i32,
    clock: Clock,
}

#[derive(Clone, Copy, Debug)]
struct Clock {
    /// When the next plane is crossed on each axis, and the time between planes.
    next: [i64; 3],
    period: [i64; 3],
    /// More than the error in any difference of two times.
    margin: i64,
}

/// Why a run through a tile ended.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Halt {
    /// It is in a blocked voxel.
    Blocked,
    /// It has stepped out of the tile.
    Left,
    /// It is in an open voxel, and at its end or not sure of the next step.
    Declined,
}

/// Rounds by adding a number whose last bit is worth one, which unlike a cast takes no branch.
#[inline]
fn ticks(time: f64) -> i64 {
    const ROUNDER: f64 = (3u64 << 51) as f64;
    let time = if time < NEVER { time } else { NEVER };
    ((if time > -NEVER { time } else { -NEVER }) + ROUNDER).to_bits() as i64
        - ROUNDER.to_bits() as i64
}

impl Clock {
    /// The clock of a walk along x and z alone, as one difference that [`tick`](Self::tick) keeps.
    #[inline(always)]
    fn level(self) -> Self {
        Self { next: [self.next[0] - self.next[2] + self.margin, 0, 0], ..self }
    }

    /// Crosses the next plane if it is clear which, and returns the one of `choices` for its axis.
    #[inline(always)]
    fn tick<const IS_LEVEL: bool>(&mut self, choices: [u64; 3]) -> Option<u64> {
        let Self { next: [x, y, z], period, margin } = *self;
        if IS_LEVEL {
            self.next[0] += select_unpredictable(x < 0, period[0], -period[2]);
            return (x as u64 > 2 * margin as u64).then_some(select_unpredictable(
                x < 0,
                choices[0],
                choices[2],
            ));
        }
        let (low, high) = (x.min(z), x.max(z));
        let (first, second) = (low.min(y), high.min(low.max(y)));
        for (next, period) in self.next.iter_mut().zip(period) {
            *next += select_unpredictable(*next == first, period, 0);
        }
        let choice = select_unpredictable(
            x == first,
            choices[0],
            select_unpredictable(y == first, choices[1], choices[2]),
        );
        (second - first > margin).then_some(choice)
    }
}

impl Stepper {
    /// One that declines every step, until it is [wound](Self::wind).
    #[inline]
    pub fn new(at: IVec3, goal: IVec3, remaining: i32) -> Self {
        let clock = Clock { next: [0; 3], period: [0; 3], margin: 0 };
        Self { at, step: (goal - at).signum(), remaining, clock }
    }

    /// Works out the times from where it is, among boxes of `size`.
    #[inline(always)]
    pub fn wind(&mut self, segment: &Segment, size: Vec3) {
        // How far a plane can be off, or an end from the slab that it was given.
        let error = rounding_error(segment.from.abs().max(segment.to.abs()), size);
        let (extent, mut margin) = (segment.extent(size), 0.0);
        for axis in 0..3 {
            (self.clock.next[axis], self.clock.period[axis]) = (ticks(NEVER), 0);
            if self.step[axis] != 0 {
                let (plane, pace) = (
                    (self.at[axis] + self.step[axis].max(0)) as f32 * size[axis],
                    TICKS / extent[axis],
                );
                self.clock.next[axis] =
                    ticks((f64::from(plane) - f64::from(segment.from[axis])) * pace);
                self.clock.period[axis] = ticks(f64::from(size[axis]) * pace.abs());
                margin += 4.0 * f64::from(error[axis]) * pace.abs();
            }
        }
        // Each step is also off by up to half a tick.
        self.clock.margin = ticks(margin) + i64::from(self.remaining.max(0)) + 4;
    }

    /// Crosses the next plane, if there is one and it is clear which, and calls `then` with the axis.
    ///
    /// It is in memory between such calls, and then a branch is cheaper than waiting for the last
    /// step's stores.
    #[inline(always)]
    pub fn step<T>(&mut self, then: impl Fn(&Self, usize) -> T) -> Option<T> {
        let Clock { next: [x, y, z], margin, .. } = self.clock;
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
        self.clock.next[axis] += self.clock.period[axis];
        self.at[axis] += self.step[axis];
        self.remaining -= 1;
    }

    /// Looks at the voxel that it is in, at `index` of `tile`, and steps on through that tile.
    #[inline(always)]
    pub fn run(&mut self, tile: TileView, index: IVec3) -> Halt {
        if self.step.y == 0 {
            self.run_as::<true>(tile, index)
        } else {
            self.run_as::<false>(tile, index)
        }
    }

    /// Which axis comes next is a coin toss, so it does not branch on that.
    ///
    /// One word holds a counter for each axis, one for all steps, and above them the voxel's bit, so
    /// that a step is one addition. A counter's top bit comes on when it has run out.
    #[inline(always)]
    fn run_as<const IS_LEVEL: bool>(&mut self, tile: TileView, index: IVec3) -> Halt {
        const WIDTH: usize = 12;
        const FULL: i32 = 1 << (WIDTH - 1);
        const LEFT: u64 = FULL as u64 * (1 | 1 << WIDTH | 1 << (2 * WIDTH));
        const SPENT: u64 = (FULL as u64) << (3 * WIDTH);

        let room = IVec3::select(
            self.step.cmpgt(IVec3::ZERO),
            tile.voxels.max - index,
            index - tile.voxels.min,
        );
        let start = [
            FULL - 1 - room.x,
            FULL - 1 - room.y,
            FULL - 1 - room.z,
            FULL - self.remaining.clamp(0, FULL),
            tile.bit as i32,
        ];
        let mut word = start.iter().rev().fold(0, |word, &field| word << WIDTH | field as u64);
        let delta = |axis: usize| {
            let bits = i64::from(self.step[axis] * tile.strides[axis] as i32) as u64;
            1 << (axis * WIDTH) | 1 << (3 * WIDTH) | bits << (4 * WIDTH)
        };
        let (deltas, mut clock) = (
            [delta(0), delta(1), delta(2)],
            if IS_LEVEL { self.clock.level() } else { self.clock },
        );
        let is_blocked = |word: u64| tile.bits.has((word >> (4 * WIDTH)) as u32);
        while word & (LEFT | SPENT) == 0
            && !is_blocked(word)
            && let Some(delta) = clock.tick::<IS_LEVEL>(deltas)
        {
            word = word.wrapping_add(delta);
        }
        let taken =
            |field: usize| ((word >> (field * WIDTH)) as i32 & (2 * FULL - 1)) - start[field];
        for axis in (0..3).filter(|&axis| !IS_LEVEL || axis != 1) {
            self.at[axis] += self.step[axis] * taken(axis);
            self.clock.next[axis] += self.clock.period[axis] * i64::from(taken(axis));
        }
        self.remaining -= taken(3);
        if word & LEFT != 0 {
            Halt::Left
        } else {
            select_unpredictable(is_blocked(word), Halt::Blocked, Halt::Declined)
        }
    }
}
