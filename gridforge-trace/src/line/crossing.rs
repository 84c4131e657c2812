//! The exact order in which a segment crosses the planes of a lattice.
//!
//! A lattice is cut by *families* of parallel planes, and a *slab* is the space between two neighbours
//! of one family. Boxes have three families: x, y and z. Hexes have four: y, and in the other three
//! lanes of a vector, the planes that cut each hexagon into six triangles. Their slabs are called *strips*.
//!
//! Comparing two crossings is a 2D orientation test, which [`robust`] evaluates without rounding error.

use std::cmp::Ordering;

use glam::{BVec4, DVec4, IVec4, Vec3, Vec4};
use robust::{Coord, orient2d};

use super::Segment;

/// A family, and the number of a plane in it.
type Plane = (usize, i32);

/// A segment with one coordinate for each family, and the planes of those.
#[derive(Clone, Copy, Debug)]
pub(super) struct Crossings {
    pub from: DVec4,
    /// The other end, or a ray's direction. Both of a ray's vectors hold `f32` values.
    pub to: DVec4,
    pub is_ray: bool,
    /// Plane `k` of a family is at the `f32` value of `origin + k * spacing`.
    pub origin: Vec4,
    pub spacing: Vec4,
}

impl Crossings {
    #[inline]
    pub fn among_boxes(segment: &Segment, size: Vec3) -> Self {
        Self {
            from: segment.from.as_dvec3().extend(0.0),
            to: segment.direction.unwrap_or(segment.to).as_dvec3().extend(0.0),
            is_ray: segment.direction.is_some(),
            origin: Vec4::ZERO,
            spacing: size.extend(1.0),
        }
    }

    /// How each coordinate changes along it.
    #[inline]
    pub fn heading(&self) -> DVec4 {
        if self.is_ray { self.to } else { self.to - self.from }
    }

    /// Of one plane for each family that it `moves` along, those that it crosses first, as bits.
    #[inline]
    pub fn first(&self, planes: IVec4, moves: BVec4) -> u32 {
        // Two families take one exact comparison, which costs less than ruling one out.
        let candidates = if moves.bitmask().count_ones() > 2 {
            self.candidates(planes, moves)
        } else {
            moves.bitmask()
        };
        if candidates.is_power_of_two() {
            return candidates;
        }
        let mut first = 0;
        let mut tie = 0;
        for family in (0..4).filter(|&family| candidates >> family & 1 != 0) {
            let order = || self.order((family, planes[family]), (first, planes[first]));
            match if tie == 0 { Ordering::Less } else { order() } {
                Ordering::Less => (first, tie) = (family, 1 << family),
                Ordering::Equal => tie |= 1 << family,
                Ordering::Greater => {}
            }
        }
        tie
    }

    /// A floating-point filter for [`first`](Self::first): the families that it cannot rule out, usually one.
    #[inline]
    fn candidates(&self, planes: IVec4, moves: BVec4) -> u32 {
        let planes = (self.origin + planes.as_vec4() * self.spacing).as_dvec4();
        let times = (planes - self.from) / self.heading();
        // Each time is rounded three times. If one is not finite, nothing is ruled out.
        let error =
            DVec4::select(moves, times.abs(), DVec4::ZERO).element_sum() * 4.0 * f64::EPSILON;
        let first = DVec4::select(moves, times, DVec4::INFINITY).min_element();
        (moves & !times.cmpgt(DVec4::splat(first + error))).bitmask()
    }

    /// Whether it crosses one plane before, with or after one of another family. It must move
    /// along both.
    #[inline]
    pub fn order(&self, (f, first): Plane, (g, second): Plane) -> Ordering {
        let plane = |family: usize, number: i32| {
            f64::from(self.origin[family] + number as f32 * self.spacing[family])
        };
        let p = plane(f, first);
        let q = plane(g, second);
        let Self { from, to, .. } = self;
        // In the plane of these two coordinates: which side of the segment the point (p, q) is on.
        let side = if self.is_ray {
            exact_sum(p * to[g], from[g] * to[f])
                .partial_cmp(&exact_sum(q * to[f], from[f] * to[g]))
        } else {
            let project = |v: &DVec4| Coord { x: v[f], y: v[g] };
            0f64.partial_cmp(&orient2d(project(from), project(to), Coord { x: p, y: q }))
        };
        let side = side.unwrap_or(Ordering::Equal);
        let heading = self.heading();
        if (heading[f] < 0.0) == (heading[g] < 0.0) { side } else { side.reverse() }
    }
}

/// Knuth's two-sum: the rounded sum and its error. Such pairs compare as the true sums do.
/// Products of two `f32`
/// are exact in `f64`, so nothing else is needed.
fn exact_sum(a: f64, b: f64) -> (f64, f64) {
    let sum = a + b;
    let of_b = sum - a;
    (sum, (a - (sum - of_b)) + (b - of_b))
}
