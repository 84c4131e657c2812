//! A slide, as a few straight legs. Each ends at a face, and the next goes along that.

use std::fmt;

use glam::{DVec3, Vec3};
use gridforge_core::internal::GridLookup;
use gridforge_core::{GridWorld, ObstacleMask};

use super::deflect::Faces;
use super::room::Room;
use super::settle::settled;
use super::sweep::first_contact;
use super::{Contact, Mover, Terrain, Travel};
use crate::coverage::Volume;

/// Rolling into a gap of its own width takes a ball about ten.
const MAX_LEGS: usize = 32;

/// Where a shape came to by sliding, and what it met on the way.
///
/// ```
/// # use gridforge_core::*;
/// # use gridforge_trace::{GridTracer, shape::Sphere};
/// # let mut world = GridWorld::new();
/// let grid = world.add_grid(GridConfiguration::new([0.0; 3], [16.0; 3]))?;
/// world.replace_obstacles(grid, ObstacleToken::new(1), ObstacleMask::ALL, |index| index.y == 0)?;
///
/// let fall = GridTracer::new(&world).slide(Sphere::new([4.0, 3.0, 4.0], 0.5), [2.0, -9.0, 0.0]);
/// assert_eq!(fall.position(), Vec3::new(6.0, 1.5, 4.0));
/// let is_on_the_ground = fall.normals().iter().any(|normal| normal.y > 0.7);
/// assert!(is_on_the_ground);
/// # Ok::<(), GridError>(())
/// ```
#[derive(Clone, Copy, PartialEq)]
pub struct Slide {
    position: Vec3,
    normals: [Vec3; 6],
    len: u8,
}

impl Slide {
    #[inline]
    fn to(position: Vec3) -> Self {
        Self { position, normals: [Vec3::ZERO; 6], len: 0 }
    }

    /// The shape's centre at the end.
    #[inline]
    pub fn position(&self) -> Vec3 {
        self.position
    }

    /// The outward unit normals of what it met, in that order: blocked voxels, and the ends of the map.
    ///
    /// Each direction is listed once. Past six, a new one replaces the one most like it.
    #[inline]
    pub fn normals(&self) -> &[Vec3] {
        &self.normals[..self.len.into()]
    }

    fn meet(&mut self, normal: Vec3) {
        let likeness = self.normals().iter().map(|it| it.dot(normal)).enumerate();
        let is_full = usize::from(self.len) == self.normals.len();
        match likeness.max_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((at, likeness)) if is_full || likeness > 0.999 => self.normals[at] = normal,
            _ => {
                self.normals[usize::from(self.len)] = normal;
                self.len += 1;
            }
        }
    }
}

impl fmt::Debug for Slide {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Slide")
            .field("position", &self.position)
            .field("normals", &self.normals())
            .finish()
    }
}

#[inline]
pub(crate) fn slide(world: &GridWorld, mask: ObstacleMask, volume: Volume, motion: Vec3) -> Slide {
    let (terrain, (center, bounds)) = (Terrain { world, mask }, volume.center_and_bounds());
    if terrain.is_wide_open(bounds, center, motion) {
        return Slide::to(center + motion);
    }
    slide_among_walls(terrain, volume, motion)
}

#[inline(never)]
fn slide_among_walls(terrain: Terrain, volume: Volume, motion: Vec3) -> Slide {
    let (world, start) = (terrain.world, terrain.world.wrapped(volume.center_and_bounds().0));
    let mut slide = Slide::to(start);
    let Some(mut mover) = Mover::new(world, volume, motion) else { return slide };
    // Where it has no thickness, its centre is exact.
    let doubt = DVec3::select(mover.extent.cmpgt(DVec3::ZERO), mover.tolerance / 2.0, DVec3::ZERO);
    let near = Room::near(terrain, start, doubt.as_vec3());
    let (mut room, start) = near.map_or((None, start), |(room, point)| (Some(room), point));
    (mover.center, slide.position) = (start.as_dvec3(), start);
    let Some(course) = Travel::new(world, motion) else { return slide };
    let whole = motion.as_dvec3() * (course.length / motion.as_dvec3().length());
    // The leg that it would go in all the time it has, and the share of that time which is left.
    let (mut velocity, mut left, mut faces) = (whole, 1.0, Faces::default());
    let is_at_rest = |velocity: DVec3| velocity.length() <= course.length * 1e-9;
    for _ in 0..MAX_LEGS {
        if is_at_rest(velocity) {
            break;
        }
        let speed = velocity.length();
        let (heading, length) = (velocity / speed, speed * left);
        let wall = first_contact(terrain, &mover, heading, length, |it| it.time < length);
        let wall = wall.map(|(contact, _)| contact);
        let until = wall.map_or(length, |wall| wall.time);
        let edge = room.as_mut().and_then(|room| room.follow(mover.center, heading, until));
        let Some(contact) = edge.or(wall) else {
            mover.center += velocity * left;
            break;
        };
        if advance(&mut mover, heading, &contact) {
            (left, faces) = (left - contact.time / speed, Faces::default());
        }
        // Adding zero turns -0.0 into 0.0.
        slide.meet(contact.normal.as_vec3() + 0.0);
        velocity = faces.deflect(contact.normal, whole);
    }
    // If it came to rest as good as where it was, rounding must not make it tremble.
    let error = room.as_ref().map_or(0.0, Room::rounding_error).max(mover.tolerance.max_element());
    if is_at_rest(velocity) && mover.center.distance(start.as_dvec3()) <= error * 4.0 {
        return slide;
    }

    let end =
        room.as_ref().map_or(world.wrapped(mover.center.as_vec3()), |it| it.position(mover.center));
    let end = short_of_rim(world, start, end);
    // `None` for no voxel, so that a blocked one ranks between that and an open one.
    let is_no_worse = |&point: &Vec3| {
        let is_open = terrain.is_open(point);
        is_open == Some(true) || is_open >= terrain.is_open(start)
    };
    let ends = [settled(terrain, &mover, end), end].into_iter().filter(|end| end.is_finite());
    Slide { position: { ends }.find(is_no_worse).unwrap_or(start), ..slide }
}

/// A grid holds its maximum face only until another is added there, which may start with a wall. So a
/// centre that has come to that face stays a float before it.
fn short_of_rim(world: &GridWorld, start: Vec3, end: Vec3) -> Vec3 {
    let Some((grid, _)) = world.owner(end) else { return end };
    Vec3::select(end.cmpeq(grid.bounds().max) & end.cmpne(start), end.map(f32::next_down), end)
}

/// Moves up to a contact and returns `true`, unless it is as good as there. Closing a gap of a rounding
/// error would only make a mover at rest tremble.
fn advance(mover: &mut Mover, heading: DVec3, contact: &Contact) -> bool {
    let &Contact { time, normal, plane, .. } = contact;
    if time * -normal.dot(heading) <= mover.tolerance_along(normal) {
        return false;
    }
    // A hair short, so that it cannot end up past another face that it meets at the same time.
    mover.center += heading * (time * (1.0 - 1e-14));
    if let Some(plane) = plane {
        mover.center[normal.abs().max_position()] = plane;
    }
    true
}
