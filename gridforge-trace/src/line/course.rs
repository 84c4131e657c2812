//! A segment in the coordinates of one lattice, and the exact order in which it crosses planes.
//!
//! A lattice is cut by *families* of parallel planes. Boxes have x, y and z. Hexes have y, and in
//! the other three places the families of *strips* that cut each hexagon into six triangles.

use std::cmp::Ordering;

use glam::{BVec4, DVec4, IVec4, Vec3, Vec4};
use robust::{Coord, orient2d};

use super::Segment;

/// A family, and the number of a plane in it.
type Plane = (usize, i32);

#[derive(Clone, Copy, Debug)]
pub(super) struct Course {
    pub from: DVec4,
    /// The other end, or a ray's direction. Both of a ray's vectors hold `f32` values.
    pub to: DVec4,
    pub is_ray: bool,
    /// Plane `k` of a family is at the `f32` value of `origin + k * spacing`.
    pub origin: Vec4,
    pub spacing: Vec4,
}

impl Course {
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

    /// Of the families that it `moves` along, those whose plane may be crossed first as far as floats
    /// can tell, as bits. Usually that leaves one.
    #[inline]
    pub fn contenders(&self, planes: IVec4, moves: BVec4) -> u32 {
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
        let (p, q, Self { from, to, .. }) = (plane(f, first), plane(g, second), self);
        // Seen along both families, the side of the course that their planes meet on.
        let side = if self.is_ray {
            exact_sum(p * to[g], from[g] * to[f])
                .partial_cmp(&exact_sum(q * to[f], from[f] * to[g]))
        } else {
            let project = |v: &DVec4| Coord { x: v[f], y: v[g] };
            0f64.partial_cmp(&orient2d(project(from), project(to), Coord { x: p, y: q }))
        };
        let (side, heading) = (side.unwrap_or(Ordering::Equal), self.heading());
        if (heading[f] < 0.0) == (heading[g] < 0.0) { side } else { side.reverse() }
    }
}

/// The rounded sum and what it leaves out, which compare as the true sums do. Products of two `f32`
/// are exact in `f64`, so nothing else is needed.
fn exact_sum(a: f64, b: f64) -> (f64, f64) {
    let sum = a + b;
    let of_b = sum - a;
    (sum, (a - (sum - of_b)) + (b - of_b))
}
