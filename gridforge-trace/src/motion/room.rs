//! Keeping a centre among the voxels that exist.
//!
//! It is followed from *room* to room: a dense grid of boxes as a whole, and any other a voxel at a time.
//! Whether there is a next one is up to `locate`, so seams between lattices and wrapped edges need no care.

use glam::{BVec3, DVec3, Vec3};
use gridforge_core::GridWorld;
use gridforge_core::internal::{GridIndexing, GridLookup, GridWrapping};

use super::{Contact, PARALLEL, Solid, Terrain};

/// Whether a point that moves straight has a voxel all the way.
pub(crate) fn stays_on_map(world: &GridWorld, start: Vec3, motion: Vec3) -> bool {
    let (heading, length) = motion.as_dvec3().normalize_and_length();
    Room::at(world, start, DVec3::ZERO)
        .is_some_and(|mut room| room.follow(start.as_dvec3(), heading, length).is_none())
}

/// Its bounds may be those of the whole grid.
#[derive(Clone, Debug)]
pub(super) struct Room<'w>(Solid<'w>);

impl<'w> Room<'w> {
    /// The room that holds a point, whose image is `shift` away.
    pub fn at(world: &'w GridWorld, point: Vec3, shift: DVec3) -> Option<Self> {
        let (grid, index) = world.owner(point).filter(|&(grid, index)| grid.has_voxel(index))?;
        let shift = shift + world.periods().map_or(DVec3::ZERO, |it| it.span(it.laps_of(point)));
        Some(Self(if grid.is_sparse() || grid.geometry().is_hex() {
            Solid::new(world, grid, index, shift)
        } else {
            Solid { world, grid, index, bounds: grid.bounds(), prism: None, shift }
        }))
    }

    /// The room of a centre and a point in it, if that is at most `tolerance` from one. A box gives its
    /// centre only to within rounding, which must not drop it off the edge that it was stopped at, nor
    /// into a wall beside that.
    pub fn near(terrain: Terrain<'w>, center: Vec3, tolerance: Vec3) -> Option<(Self, Vec3)> {
        let (world, steps) = (terrain.world, [0.0, -1.0, 1.0]);
        let with_room = |point| Some((Self::at(world, point, DVec3::ZERO)?, point));
        with_room(center).or_else(|| {
            let float = center.abs().map(f32::next_up) - center.abs();
            let way = |nth: usize| Vec3::new(steps[nth % 3], steps[nth / 3 % 3], steps[nth / 9]);
            let points = [float.min(tolerance), tolerance]
                .into_iter()
                .flat_map(|far| (1..27).map(move |nth| world.wrapped(center + way(nth) * far)));
            with_room(points.min_by_key(|&point| match terrain.is_open(point) {
                Some(true) => 0,
                Some(false) => 1,
                None => 2,
            })?)
        })
    }

    /// Follows a centre for so long, or up to the face that has no room beyond it.
    pub fn follow(&mut self, center: DVec3, heading: DVec3, length: f64) -> Option<Contact> {
        let (mut now, mut at_once) = (0.0, 0);
        loop {
            let (own, room) = (center - self.0.shift, &self.0);
            if room.prism.is_none() && room.bounds.contains((own + heading * length).as_vec3()) {
                return None;
            }
            let exits = room.face_pairs().filter_map(|(axis, [low, high])| {
                let speed = Some(axis.dot(heading)).filter(|speed| speed.abs() > PARALLEL)?;
                let (normal, plane) = if speed > 0.0 { (axis, high) } else { (-axis, -low) };
                Some(((plane - normal.dot(own)) / speed.abs(), normal, plane))
            });
            let (time, normal, plane) =
                exits.min_by(|a, b| a.0.total_cmp(&b.0)).filter(|exit| exit.0 < length)?;
            // Few rooms meet at a corner, but rounding between lattices could lead round in a circle.
            (now, at_once) = if time > now { (time, 0) } else { (now, at_once + 1) };
            match self.beyond(own + heading * now, normal, plane).filter(|_| at_once < 16) {
                Some(next) => *self = next,
                None => {
                    let axis = Some(normal.abs().max_position())
                        .filter(|&axis| axis == 1 || room.prism.is_none());
                    let plane = axis.map(|axis| {
                        // On the face, or if that is not the room's, a float before it.
                        let mut on_face = room.bounds.center();
                        on_face[axis] = (plane * normal[axis]) as f32;
                        f64::from(self.holding(on_face)[axis]) + room.shift[axis]
                    });
                    return Some(Contact { time: now, plane, ..Contact::at_start(-normal, 0.0) });
                }
            }
        }
    }

    /// The room on the other side of a face, at a point of it. That is first moved off the face's rim,
    /// so that a corner is passed one face at a time.
    fn beyond(&self, point: DVec3, normal: DVec3, plane: f64) -> Option<Self> {
        let Solid { world, grid, index, bounds, shift, .. } = self.0;
        let error = grid.geometry().rounding_error(point.as_vec3()) * 2.0;
        let error = error.max(Vec3::splat(self.rounding_error() as f32 * 2.0).with_y(0.0));
        let inside = self.pulled_in(point.as_vec3(), error.x * 2.0).as_dvec3();
        let past = plane - normal.dot(inside) + normal.abs().dot(error.as_dvec3());
        let next = Self::at(world, (inside + normal * past).as_vec3(), shift)?;
        let is_same = next.0.grid.id() == grid.id()
            && next.0.shift == shift
            && (next.0.index == index || next.0.bounds == bounds);
        (!is_same).then_some(next)
    }

    /// A point that the room holds, near one that is on its rim. In a hex it is moved `margin` inward.
    fn pulled_in(&self, point: Vec3, margin: f32) -> Vec3 {
        let bounds = self.0.bounds;
        let point = point.min(bounds.max.map(f32::next_down)).max(bounds.min);
        if self.0.prism.is_none() {
            return point;
        }
        let on_rim = self.0.closest_point(point.as_dvec3()).as_vec3();
        on_rim.move_towards(bounds.center().with_y(point.y), margin)
    }

    /// The position of a centre that has been followed to here: one that is wrapped, and has a voxel.
    pub fn position(&self, center: DVec3) -> Vec3 {
        self.0.world.wrapped(self.holding((center - self.0.shift).as_vec3()))
    }

    /// A point that is in the room or next to it, or if no voxel is there, one as near as the room has.
    pub fn holding(&self, point: Vec3) -> Vec3 {
        // On as few axes as will do, so that a seam beside it has no say.
        let clamped = self.0.bounds.closest_point(point);
        let on = |axes: u8| {
            Vec3::select(BVec3::new(axes & 1 != 0, axes & 2 != 0, axes & 4 != 0), clamped, point)
        };
        let found = [0, 1, 2, 4, 3, 5, 6, 7]
            .into_iter()
            .map(on)
            .find(|&it| self.0.world.locate(it).is_some());
        found.unwrap_or_else(|| self.pulled_in(point, self.rounding_error() as f32 * 2.0))
    }

    /// How far off the side of a hex a point can be and count as on it. Boxes are exact.
    pub fn rounding_error(&self) -> f64 {
        let error = self.0.grid.geometry().rounding_error(self.0.bounds.center());
        if self.0.prism.is_some() { error.x.max(error.z).into() } else { 0.0 }
    }
}
