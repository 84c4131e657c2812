//! The field of view on a flat map, by casting shadows in integers.
//!
//! Places count from the eye. Light leaves it in two fans, toward +z and -z. A *beam* is an open range of
//! slopes, x over depth, whose lines have not yet touched a blocked voxel. In each row a beam lights the
//! centres that it holds, and the runs of blocked voxels there cut it into the beams for the next row.
//! A voxel is a closed square, so a line that grazes it is stopped, as `sight_between` has it.

use glam::{IVec2, IVec3, Vec3Swizzles};
use gridforge_core::internal::{GridIndexing, IndexBox};
use gridforge_core::{GridWorld, ObstacleMask, Voxel};
use smallvec::SmallVec;

use super::bitmap::Bitmap;
use crate::bit_rows::{Select, each_grid_part};
use crate::metric::place_of;

/// A longer view is first tried within this many places, since walls may end it there.
const FIRST_REACH: i32 = 31;

/// The offsets from `eye` of the voxels that it sees.
#[inline]
pub(super) fn seen_from(
    world: &GridWorld,
    mask: ObstacleMask,
    eye: Voxel,
    range: super::Range,
) -> impl Iterator<Item = IVec2> + use<> {
    let [min, max] = [range.offsets.min, range.offsets.max].map(IVec3::xz);
    cast(world, mask, eye, Range { whole: range, min, max }).into_places()
}

fn cast(world: &GridWorld, mask: ObstacleMask, eye: Voxel, range: Range) -> Bitmap {
    let geometry = eye.grid().geometry();
    let place = |offset: IVec2| place_of(&eye) + offset.extend(0).xzy();
    let mut reach = FIRST_REACH;
    loop {
        let [min, max] = [range.min.max(IVec2::splat(-reach)), range.max.min(IVec2::splat(reach))];
        let mut exists = Bitmap::new(min, max);
        let mut blocked = Bitmap::new(min, max);
        for ((corner, exists), (_, blocked)) in exists.strips().zip(blocked.strips()) {
            let strip =
                IndexBox { min: place(corner), max: place(max.with_x(max.x.min(corner.x + 63))) };
            each_grid_part(world, geometry.lattice(), geometry.period(), strip, |part| {
                part.copy::<2>(Select::Existing, strip.min, exists);
                part.copy::<2>(Select::Blocking(mask), strip.min, blocked);
            });
        }
        let mut light = Light::new(&range, &blocked, [min, max]);
        light.shine();
        if !light.has_escaped {
            let mut seen = light.seen;
            seen.combine(&exists, |seen, exists| seen & exists);
            show_walls(&range, &blocked, &mut seen);
            return seen;
        }
        reach *= 4;
    }
}

/// A flat range, in x and z.
struct Range<'w> {
    whole: super::Range<'w>,
    min: IVec2,
    max: IVec2,
}

impl Range<'_> {
    #[inline]
    fn squared_length(&self, offset: IVec2) -> f64 {
        self.whole.squared_length(offset.extend(0).xzy())
    }

    #[inline]
    fn holds(&self, offset: IVec2) -> bool {
        self.squared_length(offset) <= self.whole.squared_radius
    }

    /// The same voxel as a place next to the range, where the range spans a whole period.
    #[inline]
    fn wrapped(&self, offset: IVec2) -> IVec2 {
        let periods = IVec2::from(offset.cmplt(self.min)) - IVec2::from(offset.cmpgt(self.max));
        offset + periods * self.whole.period.xz()
    }
}

#[derive(Clone, Copy)]
struct Slope {
    x: i32,
    /// Above zero.
    depth: i32,
}

impl Slope {
    /// The lowest slope that touches the voxel at `x` in the row at `depth`.
    #[inline]
    fn before(x: i32, depth: i32) -> Self {
        Self { x: 2 * x - 1, depth: 2 * depth + if x > 0 { 1 } else { -1 } }
    }

    /// The highest that does.
    #[inline]
    fn after(x: i32, depth: i32) -> Self {
        Self::before(-x, depth).mirrored()
    }

    #[inline]
    fn mirrored(self) -> Self {
        Self { x: -self.x, ..self }
    }

    #[inline]
    fn is_below(self, other: Self) -> bool {
        self.x * other.depth < other.x * self.depth
    }

    /// The first voxel of a row whose centre has a higher slope.
    #[inline]
    fn first_center(self, depth: i32) -> i32 {
        (self.x * depth).div_euclid(self.depth) + 1
    }

    /// The first voxel of a row that a higher slope touches.
    #[inline]
    fn first_touched(self, depth: i32) -> i32 {
        let side = 2 * depth + if self.x < 0 { 1 } else { -1 };
        (self.x * side + self.depth).div_euclid(2 * self.depth)
    }
}

#[derive(Clone, Copy)]
struct Beam {
    /// That of the row which it enters next.
    depth: i32,
    low: Slope,
    high: Slope,
}

/// The light in a rectangle of the range.
struct Light<'a> {
    range: &'a Range<'a>,
    blocked: &'a Bitmap,
    min: IVec2,
    max: IVec2,
    /// For each depth within the radius, the greatest x that is.
    widths: SmallVec<[i32; 32]>,
    seen: Bitmap,
    /// Whether it has reached a side of the rectangle beyond which the range goes on.
    has_escaped: bool,
}

impl<'a> Light<'a> {
    fn new(range: &'a Range, blocked: &'a Bitmap, [min, max]: [IVec2; 2]) -> Self {
        let far = max.max(-min);
        let mut widths = SmallVec::new();
        let mut edge = far.with_y(0);
        while edge.y <= far.y && edge.x >= 0 {
            if range.holds(edge) {
                widths.push(edge.x);
                edge.y += 1;
            } else {
                edge.x -= 1;
            }
        }
        Self { range, blocked, min, max, widths, seen: Bitmap::new(min, max), has_escaped: false }
    }

    fn shine(&mut self) {
        let [first, last] = self.clipped(0, [i32::MIN, i32::MAX]);
        let right = self.blocked.find(0, 1, last, true);
        let left = (first..0).rev().find(|&x| self.blocked.has(IVec2::X * x)).unwrap_or(first - 1);
        self.seen.fill(0, left.max(first), right.min(last), true);
        self.note_escape(0, [left, right]);

        // In the eye's own row, a line has only half a voxel of depth to pass a wall.
        let [low, high] = [2 * left + 1, 2 * right - 1].map(|x| Slope { x, depth: 1 });
        for (sign, depths) in [(1, self.max.y), (-1, -self.min.y)] {
            let depths = depths.min(self.widths.len() as i32 - 1);
            let mut beams = SmallVec::<[Beam; 16]>::new();
            beams.push(Beam { depth: 1, low, high });
            while let Some(beam) = beams.pop() {
                if beam.depth <= depths {
                    self.cross_row(beam, beam.depth * sign, |next| beams.push(next));
                }
            }
        }
    }

    #[inline]
    fn clipped(&self, depth: i32, [first, last]: [i32; 2]) -> [i32; 2] {
        let width = self.widths[depth as usize];
        [first.max(-width).max(self.min.x), last.min(width).min(self.max.x)]
    }

    #[inline]
    fn note_escape(&mut self, z: i32, [first, last]: [i32; 2]) {
        let Range { min, max, .. } = *self.range;
        self.has_escaped |= (first <= self.min.x) & (min.x < self.min.x)
            | (last >= self.max.x) & (max.x > self.max.x)
            | (z == self.min.y) & (min.y < z)
            | (z == self.max.y) & (max.y > z);
    }

    #[inline]
    fn cross_row(&mut self, beam: Beam, z: i32, mut pass_on: impl FnMut(Beam)) {
        let Beam { depth, mut low, high } = beam;
        let touched = [low.first_touched(depth), -high.mirrored().first_touched(depth)];
        let [first, last] = self.clipped(depth, touched);
        if first > last {
            return;
        }
        self.note_escape(z, [first, last]);
        let centers = [low.first_center(depth), -high.mirrored().first_center(depth)];
        self.seen.fill(z, centers[0].max(first), centers[1].min(last), true);

        let mut start = self.blocked.find(z, first, last, true);
        while start <= last {
            let end = self.blocked.find(z, start, last, false) - 1;
            let (before, after) = (Slope::before(start, depth), Slope::after(end, depth));
            // A line that is no steeper than a diagonal passes other voxels of its target's own row.
            if end + 1 >= depth {
                let hidden = (after.first_center(depth) - 1).min(last);
                self.seen.fill(z, depth.max(start + 1), hidden, false);
            }
            if start - 1 <= -depth {
                let hidden = (1 - before.mirrored().first_center(depth)).max(first);
                self.seen.fill(z, hidden, (-depth).min(end - 1), false);
            }
            if low.is_below(before) {
                pass_on(Beam { depth: depth + 1, low, high: before });
            }
            low = after;
            start = self.blocked.find(z, end + 1, last, true);
        }
        if low.is_below(high) {
            pass_on(Beam { depth: depth + 1, low, high });
        }
    }
}

/// Adds the blocked voxels that touch a seen open one which is nearer to the eye.
fn show_walls(range: &Range, blocked: &Bitmap, seen: &mut Bitmap) {
    let mut lit = seen.clone();
    lit.combine(blocked, |seen, blocked| seen & !blocked);
    let meets_itself = (range.max - range.min + 1).cmpeq(range.whole.period.xz()).any();
    let mut walls = if meets_itself { blocked.clone() } else { lit.spread() };
    walls.combine(blocked, |near, blocked| near & blocked);
    walls.combine(seen, |wall, seen| wall & !seen);
    for wall in walls.into_places() {
        let own = range.squared_length(wall);
        let inward = IVec2::select(wall.cmpgt(IVec2::ZERO), IVec2::NEG_ONE, IVec2::ONE);
        // The likeliest first.
        let steps = [[1, 1], [1, 0], [0, 1], [1, -1], [-1, 1], [-1, 0], [0, -1], [-1, -1]];
        let shows_it = |step| {
            let other = range.wrapped(wall + inward * IVec2::from(step));
            lit.has(other) && range.squared_length(other) < own
        };
        if own <= range.whole.squared_radius && steps.into_iter().any(shows_it) {
            seen.fill(wall.y, wall.x, wall.x, true);
        }
    }
}
