//! One convex shape for box voxels, hex voxels and whole grids, so that "do these touch" has one
//! answer whatever meets at a seam.

use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};
use smallvec::SmallVec;

use crate::Aabb;

/// An edge is perpendicular to a normal if the cosine between them is below this. It is far above
/// the rounding of `f64`, and far below the cosine of any other pair of box or hex edges.
const PERPENDICULAR_COSINE: f64 = 1e-9;

/// How two prisms meet, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Contact {
    Apart,
    /// At an edge or a corner.
    Touch,
    /// Over an area.
    Face,
    /// Over a volume.
    Overlap,
}

/// An upright prism whose floor is a centrally symmetric polygon: `center` plus any mix of the
/// `half_edges`, each taken between -1 and 1 times. A rectangle has two, a hexagon three.
#[derive(Clone, Debug)]
pub struct Prism {
    center: DVec2,
    half_edges: SmallVec<[DVec2; 5]>,
    floor: f64,
    ceiling: f64,
}

impl From<Aabb> for Prism {
    fn from(aabb: Aabb) -> Self {
        let (min, max) = (aabb.min.xz().as_dvec2(), aabb.max.xz().as_dvec2());
        let half = (max - min) * 0.5;
        Self::new((min + max) * 0.5, [half.with_y(0.0), half.with_x(0.0)], aabb.min.y, aabb.max.y)
    }
}

impl Prism {
    pub(crate) fn new(
        center: DVec2,
        half_edges: impl IntoIterator<Item = DVec2>,
        floor: f32,
        ceiling: f32,
    ) -> Self {
        let half_edges = half_edges.into_iter().filter(|&edge| edge != DVec2::ZERO).collect();
        Self { center, half_edges, floor: floor.into(), ceiling: ceiling.into() }
    }

    /// How far the floor reaches from its centre along a unit vector.
    fn reach(&self, axis: DVec2) -> f64 {
        self.half_edges.iter().map(|edge| edge.dot(axis).abs()).sum()
    }

    /// The lowest and highest that its points come along a unit vector in XZ.
    pub fn extent_along(&self, axis: DVec2) -> [f64; 2] {
        let middle = self.center.dot(axis);
        let reach = self.reach(axis);
        [middle - reach, middle + reach]
    }

    /// A unit normal in XZ for each two opposite sides.
    pub fn side_normals(&self) -> impl Iterator<Item = DVec2> {
        self.half_edges.iter().map(|edge| edge.perp() / edge.length())
    }

    /// The middle and half length of the side that faces along `normal`. At a corner the length
    /// is zero.
    fn side(&self, normal: DVec2) -> (DVec2, f64) {
        self.half_edges.iter().fold((self.center, 0.0), |(middle, half), &edge| {
            let along_normal = edge.dot(normal);
            let length = edge.length();
            if along_normal.abs() <= length * PERPENDICULAR_COSINE {
                (middle, half + length)
            } else {
                (middle + edge * along_normal.signum(), half)
            }
        })
    }

    /// The smallest `f32` box around the prism.
    pub(crate) fn bounds(&self) -> Aabb {
        let reach = DVec2::new(self.reach(DVec2::X), self.reach(DVec2::Y));
        let down = |v: f64| if f64::from(v as f32) > v { (v as f32).next_down() } else { v as f32 };
        let (min, max) = (self.center - reach, self.center + reach);
        Aabb {
            min: Vec3::new(down(min.x), self.floor as f32, down(min.y)),
            max: Vec3::new(-down(-max.x), self.ceiling as f32, -down(-max.y)),
        }
    }

    /// How the prisms meet, if gaps and overlaps up to `tolerance` count as neither. Swapping them
    /// gives the same answer.
    pub(crate) fn contact(&self, other: &Self, tolerance: Vec3) -> Contact {
        let rise = self.ceiling.min(other.ceiling) - self.floor.max(other.floor);
        if rise < -f64::from(tolerance.y) {
            return Contact::Apart;
        }
        match (self.floor_contact(other, tolerance), rise > f64::from(tolerance.y)) {
            (contact, true) | (contact @ Contact::Apart, _) => contact,
            (Contact::Overlap, false) => Contact::Face,
            (_, false) => Contact::Touch,
        }
    }

    /// Whether the floors overlap by more than `tolerance`.
    pub fn floor_overlaps(&self, other: &Self, tolerance: Vec3) -> bool {
        self.floor_contact(other, tolerance) == Contact::Overlap
    }

    /// The separating axis test.
    fn floor_contact(&self, other: &Self, tolerance: Vec3) -> Contact {
        let tolerance = |axis: DVec2| axis.abs().dot(tolerance.xz().as_dvec2());
        let mut contact = Contact::Overlap;
        for axis in self.side_normals().chain(other.side_normals()) {
            let distance = (other.center - self.center).dot(axis);
            let gap = distance.abs() - (self.reach(axis) + other.reach(axis));
            if gap > tolerance(axis) {
                return Contact::Apart;
            }
            if gap >= -tolerance(axis) {
                let facing = axis * distance.signum();
                let (mine, a) = self.side(facing);
                let (theirs, b) = other.side(-facing);
                let shared = (a + b - (theirs - mine).dot(axis.perp()).abs()).min(2.0 * a.min(b));
                let is_face = shared > tolerance(axis.perp());
                contact = contact.min(if is_face { Contact::Face } else { Contact::Touch });
            }
        }
        contact
    }

    /// The faces, as outward unit normals and a point on each.
    pub fn faces(&self) -> impl Iterator<Item = (DVec3, DVec3)> {
        let lift = |v: DVec2| DVec3::new(v.x, 0.0, v.y);
        let sides = self.side_normals().flat_map(|normal| [normal, -normal]);
        let caps = [(DVec3::NEG_Y, DVec3::Y * self.floor), (DVec3::Y, DVec3::Y * self.ceiling)];
        sides.map(move |normal| (lift(normal), lift(self.side(normal).0))).chain(caps)
    }

    /// The floor's corners in order round it. The half edges of a voxel are stored in that order.
    pub(crate) fn outline(&self) -> SmallVec<[DVec2; 6]> {
        let edges = || self.half_edges.iter().copied();
        let mut corner = self.center - edges().sum::<DVec2>();
        let steps = edges().chain(edges().map(|edge| -edge));
        steps
            .map(|half| {
                let next = corner + half * 2.0;
                std::mem::replace(&mut corner, next)
            })
            .collect()
    }

    /// The point of a voxel's prism that is closest to `point`.
    pub fn closest_point(&self, point: DVec3) -> DVec3 {
        let flat = point.xz();
        let outside = self.side_normals().map(|normal| {
            let distance = (flat - self.center).dot(normal);
            (distance.abs() - self.reach(normal), normal * distance.signum())
        });
        // On a regular polygon or a rectangle, the closest point is on the side it is furthest from.
        let closest = match outside.max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((gap, normal)) if gap > 0.0 => {
                let (middle, half) = self.side(normal);
                middle + normal.perp() * (flat - middle).dot(normal.perp()).clamp(-half, half)
            }
            _ => flat,
        };
        DVec3::new(closest.x, point.y.clamp(self.floor, self.ceiling), closest.y)
    }
}
