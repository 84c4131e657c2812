//! Clipping a motion against the faces that a mover touches.
//!
//! The result is the longest motion along one face, or along the crease of two, that goes into none of them.

use glam::DVec3;

/// Two normals whose dot product is above this are the same but for rounding.
const SAME_NORMAL: f64 = 1.0 - 1e-12;
/// How far a direction may point into an edge that the mover has met, as the sine of the angle.
const INTO_EDGE: f64 = 0.25;
/// The same for any other face, which is only what rounding leaves.
const INTO_FACE: f64 = 1e-13;

/// The faces that a mover has met since it last moved.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Contacts {
    /// The latest first, each with how far a direction may point into it.
    normals: [DVec3; 5],
    leeways: [f64; 5],
    len: usize,
    has_edge: bool,
}

impl Contacts {
    /// If a ball is caught at the mouth of a gap, the normal of one side.
    #[inline]
    pub fn gap(&self) -> Option<DVec3> {
        let normals = &self.normals[..if self.has_edge { self.len } else { 0 }];
        normals.iter().find_map(|&side| self.opposite(side))
    }

    fn opposite(&self, normal: DVec3) -> Option<DVec3> {
        self.normals[..self.len].iter().copied().find(|&it| (it + normal).length() < INTO_EDGE)
    }

    /// Adds a face, and returns the nearest thing to `motion` that goes into none.
    ///
    /// It is always the whole motion that is deflected, never what an earlier face left of it. So the
    /// mover keeps going its own way, and comes to rest in a corner instead of going back and forth.
    #[inline]
    pub fn deflect(&mut self, normal: DVec3, is_flat: bool, motion: DVec3) -> DVec3 {
        let squared = if is_flat { None } else { self.side_of_gap(normal) };
        self.has_edge |= !is_flat;
        let normal = squared.unwrap_or(normal);
        // An edge soon falls away from its tangent. So going a little into one is tried until it stops the
        // mover a second time, or a ball would be wedged at the mouth of a gap that it fits.
        let known = self.find(normal);
        let is_new_edge = !is_flat && known.is_none() && squared.is_none();
        self.len = (self.len + usize::from(known.is_none())).min(self.normals.len());
        for at in (0..known.unwrap_or(self.len - 1)).rev() {
            self.normals[at + 1] = self.normals[at];
            self.leeways[at + 1] = self.leeways[at];
        }
        self.normals[0] = normal;
        self.leeways[0] = if is_new_edge { INTO_EDGE } else { INTO_FACE };
        // With both sides of a gap known, it tries going straight in, even if the edges have stopped it.
        if self.has_edge && known.is_none() && !is_new_edge && self.opposite(normal).is_some() {
            for (edge, leeway) in self.normals.iter().zip(&mut self.leeways).skip(1) {
                *leeway = if edge.abs().max_element() < 1.0 { INTO_EDGE } else { INTO_FACE };
            }
        }
        if self.len == 1 {
            along(normal, along(normal, motion))
        } else {
            self.best_direction(motion)
        }
    }

    #[inline]
    fn find(&self, normal: DVec3) -> Option<usize> {
        self.normals[..self.len].iter().position(|it| it.dot(normal) > SAME_NORMAL)
    }

    /// At the mouth of a gap, the tangent of each edge leads into the far side. So an edge that has
    /// nearly turned into a face is first taken for that face.
    #[inline]
    fn side_of_gap(&self, normal: DVec3) -> Option<DVec3> {
        self.opposite(normal)?;
        let face = DVec3::AXES[normal.abs().max_position()] * normal.signum();
        (face.distance(normal) < INTO_EDGE / 2.0 && self.find(face).is_none()).then_some(face)
    }

    fn best_direction(&self, motion: DVec3) -> DVec3 {
        let normals = &self.normals[..self.len];
        let is_free = |way: &DVec3| {
            let speed = way.length();
            way.dot(normals[0]) >= -INTO_FACE * speed
                && normals
                    .iter()
                    .zip(self.leeways)
                    .all(|(it, leeway)| way.dot(*it) >= -leeway * speed)
        };
        let along_faces = normals.iter().map(|&face| along(face, along(face, motion)));
        let along_creases = normals.iter().enumerate().flat_map(|(nth, first)| {
            let creases =
                normals[..nth].iter().filter_map(|&second| first.cross(second).try_normalize());
            creases.map(|crease| crease * crease.dot(motion))
        });
        let ways = along_faces.chain(along_creases).filter(is_free);
        ways.fold(DVec3::ZERO, |best, way| {
            if way.length_squared() > best.length_squared() { way } else { best }
        })
    }
}

/// `motion` without its part along `normal`. Callers apply it twice, since rounding leaves some of
/// that part when the result is short.
fn along(normal: DVec3, motion: DVec3) -> DVec3 {
    motion - normal * normal.dot(motion)
}
