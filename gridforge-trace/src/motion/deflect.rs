//! What is left of a motion among the faces that a mover touches.

use glam::DVec3;

/// The normals of the last faces that it has met without getting anywhere.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Faces {
    /// The latest first.
    normals: [DVec3; 4],
    len: usize,
}

impl Faces {
    /// Adds a face, and returns the nearest thing to `motion` that goes into none.
    ///
    /// It is always the whole motion that is deflected, never what an earlier face left of it. So the
    /// mover keeps going its own way, and comes to rest in a corner instead of going back and forth.
    pub fn deflect(&mut self, normal: DVec3, motion: DVec3) -> DVec3 {
        // A round edge soon falls away from its tangent. So going a little into an earlier face is tried
        // first, or a ball would be wedged at the mouth of a gap that it fits.
        let known = self.normals[..self.len].iter().position(|it| it.dot(normal) > 1.0 - 1e-12);
        let leeway = if known.is_some() { 1e-13 } else { 0.05 };
        self.len = (self.len + usize::from(known.is_none())).min(self.normals.len());
        self.normals[..=known.unwrap_or(self.len - 1)].rotate_right(1);
        self.normals[0] = normal;

        let normals = &self.normals[..self.len];
        let is_free = |way: &DVec3| {
            let speed = way.length();
            way.dot(normal) >= -1e-13 * speed
                && normals.iter().all(|it| way.dot(*it) >= -leeway * speed)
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

/// `motion` without its part along `normal`. Where little is left, it takes a second go to remove the rounding.
fn along(normal: DVec3, motion: DVec3) -> DVec3 {
    motion - normal * normal.dot(motion)
}
