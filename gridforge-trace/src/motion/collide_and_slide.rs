//! Collide and slide: a few straight *legs*, each of which ends at a face. The next goes along that face.

use glam::{BVec3, DVec3, Vec3};
use gridforge_core::internal::GridWrapping;

use super::deflect::Contacts;
use super::map_edge::Region;
use super::surface::Surface;
use super::sweep::first_contact;
use super::{Contact, Mover, Nearby, Slide, Travel, VoxelImage, rounding, tolerance};
use crate::coverage::Volume;

/// A mover is at rest once deflection has left less than this share of its motion.
const AT_REST: f64 = 1e-9;
/// A leg ends this much short, so that it cannot pass another face that it meets at the same time.
const UNDERSHOOT: f64 = 1e-14;
/// Rolling into a gap of its own width takes a ball about ten, and twice that on a floor.
const MAX_LEGS: usize = 64;
/// A normal that points up at least this much is a floor to land on.
const LEVEL: f64 = 0.7;

/// A mover on its way.
#[derive(Clone, Debug)]
pub(super) struct Slider<'w> {
    pub mover: Mover,
    /// `None` if it started off the map.
    region: Option<Region<'w>>,
    /// Where it started, and the normals so far.
    pub slide: Slide,
    /// Whether a blocked voxel has stopped it from going down.
    pub has_landed: bool,
    /// Whether its last motion had nowhere left to go.
    is_at_rest: bool,
}

impl<'w> Slider<'w> {
    /// A shape at its start, and as much of `motion` as it may travel. For a shape that cannot move, it is
    /// the result instead.
    #[inline]
    pub fn new(
        nearby: &mut Nearby<'w>,
        volume: Volume,
        motion: Vec3,
    ) -> Result<(Self, DVec3), Slide> {
        let world = nearby.terrain.world;
        let start = world.wrapped(volume.center_and_bounds().0);
        let mover = Mover::new(world, volume, motion).ok_or(Slide::to(start))?;
        // Where it has no thickness, its centre is exact.
        let error =
            DVec3::select(mover.extent.cmpgt(DVec3::ZERO), mover.tolerance / 2.0, DVec3::ZERO);
        let near = Region::near(nearby.terrain, start, error.as_vec3());
        let (region, start) = near.map_or((None, start), |(region, point)| (Some(region), point));
        let mover = mover.at(start.as_dvec3());
        let motion = Travel::new(world, motion).map_or(DVec3::ZERO, |travel| travel.offset());
        if region.as_ref().is_some_and(|region| region.is_short(motion)) {
            nearby.load(mover.surroundings(world, motion), &mut |_| ());
        }
        let slide = Slide::to(start);
        Ok((Self { mover, region, slide, has_landed: false, is_at_rest: true }, motion))
    }

    pub fn slide_by(&mut self, nearby: &mut Nearby<'w>, motion: DVec3) {
        // The whole slide takes a time of 1, of which `left` remains.
        let mut velocity = motion;
        let mut left = 1.0;
        let mut contacts = Contacts::default();
        let mut mover = self.mover;
        let least = motion.length() * AT_REST;
        let goal = mover.center + motion;
        let mut is_free = BVec3::TRUE;
        for _ in 0..MAX_LEGS {
            let speed = velocity.length();
            self.is_at_rest = speed <= least;
            if self.is_at_rest {
                break;
            }
            let heading = velocity / speed;
            let Some((contact, voxel)) = self.next_contact(nearby, &mover, heading, speed * left)
            else {
                // Along an axis that nothing has turned, the legs must add up to exactly the motion.
                self.mover.center =
                    DVec3::select(is_free, goal, self.mover.center + velocity * left);
                break;
            };
            let time = self.advance(heading, &contact);
            if time > 0.0 {
                left -= time / speed;
                contacts = Contacts::default();
            }
            self.slide.meet(contact.normal);
            self.has_landed |= voxel.is_some() && contact.normal.y > LEVEL;
            is_free &= contact.normal.cmpeq(DVec3::ZERO);
            velocity = contacts.deflect(
                contact.normal,
                self.mover.is_flat_against(contact.normal),
                motion,
            );
            mover = contacts.gap().map_or(self.mover, |side| self.mover.squeezed(side));
        }
    }

    /// Goes up or down as far as it can, without turning, and returns the top of the voxel that stopped it.
    pub fn move_vertically(&mut self, nearby: &mut Nearby<'w>, height: f64) -> Option<f64> {
        let heading = DVec3::Y * height.signum();
        let mover = self.mover;
        let Some((contact, voxel)) = self.next_contact(nearby, &mover, heading, height.abs())
        else {
            self.mover.center.y += height;
            return None;
        };
        self.advance(heading, &contact);
        voxel.map(|voxel| voxel.top())
    }

    /// The next wall and its voxel, or the end of the map if that comes first.
    #[inline]
    fn next_contact(
        &mut self,
        nearby: &mut Nearby<'w>,
        mover: &Mover,
        heading: DVec3,
        length: f64,
    ) -> Option<(Contact, Option<VoxelImage<'w>>)> {
        let wall = first_contact(nearby, mover, heading, length, |it| it.time < length);
        let until = wall.map_or(length, |(wall, _)| wall.time);
        let edge =
            self.region.as_mut().and_then(|region| region.follow(mover.center, heading, until));
        edge.map(|edge| (edge, None)).or(wall.map(|(wall, voxel)| (wall, Some(voxel))))
    }

    /// Moves up to a contact and returns how far that was, unless it is as good as there. Closing a gap of a
    /// rounding error would only make a mover at rest tremble.
    fn advance(&mut self, heading: DVec3, &Contact { time, normal, plane, .. }: &Contact) -> f64 {
        let mover = &mut self.mover;
        let speed = -normal.dot(heading);
        if time * speed <= mover.tolerance_along(normal) {
            return 0.0;
        }
        // No float is exactly on a slanting face. Stopping short of each leaves space to round in a wedge.
        let spare = tolerance(mover.center + heading * time, mover.extent).dot(normal.abs()) / 2.0;
        let is_slanting = normal.abs().max_element() < 1.0;
        let time = if is_slanting { (time - spare / speed).max(0.0) } else { time };
        mover.center += heading * (time * (1.0 - UNDERSHOOT));
        if let Some(plane) = plane {
            mover.center[normal.abs().max_position()] = plane;
        }
        time
    }

    pub fn finish(&self, nearby: &mut Nearby<'w>) -> Slide {
        let terrain = nearby.terrain;
        let start = self.slide.position();
        let mut mover = self.mover;
        // If it came to rest as good as where it was, rounding must not make it tremble.
        let error = mover
            .tolerance
            .max(DVec3::splat(self.region.as_ref().map_or(0.0, Region::rounding_error)));
        if self.is_at_rest && (mover.center - start.as_dvec3()).abs().cmple(error * 4.0).all() {
            return self.slide.ending(start, Surface::around(nearby, &mover).ground().is_some());
        }
        if let Some(periods) = terrain.world.periods() {
            let middle = periods.bounds().center().as_dvec3();
            mover.center -= periods.span(periods.nearest_wraps(mover.center - middle));
        }
        let nearest = mover.center.as_vec3();
        mover.tolerance = mover.tolerance.max(tolerance(mover.center, mover.extent));
        let surface = Surface::around(nearby, &mover);
        let end = rounding::away_from(&surface, &mover, nearest);
        let end = rounding::into_voxel(terrain, self.region.as_ref(), start, [end, nearest]);
        self.slide.ending(end, surface.ground().is_some())
    }
}
