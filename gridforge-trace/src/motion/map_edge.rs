//! Stopping a shape's centre at the edge of the map, where there are no more voxels.
//!
//! The centre is followed from one convex [`Region`] to the next. `locate` tells whether there is a next one,
//! so seams between lattices and wrapped edges need no special cases.

use glam::{DVec3, Vec3};
use gridforge_core::GridWorld;
use gridforge_core::internal::{GridIndexing, GridLookup, GridWrapping};

use super::{Contact, PARALLEL, Solid, Terrain, VoxelImage};

/// Few regions meet at a corner. More than this many at one point means that rounding between lattices
/// leads round in a circle.
const MAX_AT_CORNER: u32 = 16;

/// Whether a point that moves straight has a voxel all the way.
pub(crate) fn stays_on_map(world: &GridWorld, start: Vec3, motion: Vec3) -> bool {
    let (heading, length) = motion.as_dvec3().normalize_and_length();
    Region::at(world, start, DVec3::ZERO)
        .is_some_and(|mut region| region.follow(start.as_dvec3(), heading, length).is_none())
}

/// A convex part of the map: a whole dense grid of boxes, or one voxel of any other grid.
#[derive(Clone, Debug)]
pub(super) struct Region<'w>(Solid<'w>);

impl<'w> Region<'w> {
    /// The region that holds a point, whose image is `shift` away.
    pub fn at(world: &'w GridWorld, point: Vec3, shift: DVec3) -> Option<Self> {
        let (grid, index) = world.owner(point).filter(|&(grid, index)| grid.has_voxel(index))?;
        let shift =
            shift + world.periods().map_or(DVec3::ZERO, |it| it.span(it.wrap_count_of(point)));
        let image = VoxelImage { grid, index, shift };
        Some(Self(if grid.is_sparse() || grid.geometry().is_hex() {
            Solid::new(world, image)
        } else {
            Solid { world, image, bounds: grid.bounds(), prism: None }
        }))
    }

    /// The region of a centre and a point in it, if that is at most `tolerance` from one. A box gives its
    /// centre only to within rounding, which must not drop it off the edge that it was stopped at, nor
    /// into a wall beside that.
    pub fn near(terrain: Terrain<'w>, center: Vec3, tolerance: Vec3) -> Option<(Self, Vec3)> {
        let world = terrain.world;
        let steps = [0.0, -1.0, 1.0];
        let with_region = |point| Some((Self::at(world, point, DVec3::ZERO)?, point));
        with_region(center).or_else(|| {
            let float = center.abs().map(f32::next_up) - center.abs();
            let way = |nth: usize| Vec3::new(steps[nth % 3], steps[nth / 3 % 3], steps[nth / 9]);
            let points = [float.min(tolerance), tolerance]
                .into_iter()
                .flat_map(|far| (1..27).map(move |nth| world.wrapped(center + way(nth) * far)));
            with_region(points.min_by_key(|&point| match terrain.is_open(point) {
                Some(true) => 0,
                Some(false) => 1,
                None => 2,
            })?)
        })
    }

    /// Follows a centre for `length`. Returns the contact with a face that has no region beyond it, if any.
    pub fn follow(&mut self, center: DVec3, heading: DVec3, length: f64) -> Option<Contact> {
        let mut now = 0.0;
        let mut at_once = 0;
        loop {
            let region = &self.0;
            let own = center - region.image.shift;
            let end = (own + heading * length).as_vec3();
            if region.prism.is_none() && region.bounds.contains(end) {
                return None;
            }
            let exits = region.face_pairs().filter_map(|(axis, [low, high])| {
                let speed = Some(axis.dot(heading)).filter(|speed| speed.abs() > PARALLEL)?;
                let (normal, plane) = if speed > 0.0 { (axis, high) } else { (-axis, -low) };
                let is_passed = region.prism.is_some()
                    || normal.dot(end.as_dvec3()) > plane
                    || !end.is_finite();
                is_passed.then(|| ((plane - normal.dot(own)) / speed.abs(), normal, plane))
            });
            let (time, normal, plane) =
                exits.min_by(|a, b| a.0.total_cmp(&b.0)).filter(|exit| exit.0 < length)?;
            (now, at_once) = if time > now { (time, 0) } else { (now, at_once + 1) };
            match self
                .beyond(own + heading * now, normal, plane)
                .filter(|_| at_once < MAX_AT_CORNER)
            {
                Some(next) => *self = next,
                None => {
                    let axis = Some(normal.abs().max_position())
                        .filter(|&axis| axis == 1 || region.prism.is_none());
                    let plane = axis.map(|axis| {
                        // A region does not hold its maximum face.
                        let face = (plane * normal[axis]) as f32;
                        let last = if normal[axis] > 0.0 { face.next_down() } else { face };
                        f64::from(last) + region.image.shift[axis]
                    });
                    // Short of the side of a hex, so that it is still on the map once it is rounded.
                    let margin = self.rounding_error() * 2.0 * f64::from(plane.is_none());
                    let time = (now - margin / normal.dot(heading)).max(0.0);
                    return Some(Contact { time, plane, ..Contact::at_start(-normal) });
                }
            }
        }
    }

    /// The region on the other side of a face, at a point of it. That is first moved off the face's boundary,
    /// so that a corner is passed one face at a time.
    fn beyond(&self, point: DVec3, normal: DVec3, plane: f64) -> Option<Self> {
        let Solid { world, image: VoxelImage { grid, index, shift }, bounds, .. } = self.0;
        let error = grid.geometry().rounding_error(point.as_vec3()) * 2.0;
        let error = error.max(Vec3::splat(self.rounding_error() as f32 * 2.0).with_y(0.0));
        let inside = self.pulled_in(point.as_vec3(), error.x * 2.0).as_dvec3();
        let past = plane - normal.dot(inside) + normal.abs().dot(error.as_dvec3());
        let next = Self::at(world, (inside + normal * past).as_vec3(), shift)?;
        let is_same = next.0.image.grid.id() == grid.id()
            && next.0.image.shift == shift
            && (next.0.image.index == index || next.0.bounds == bounds);
        (!is_same).then_some(next)
    }

    /// A point that the region holds, near one that is on its boundary. In a hex it is moved `margin` inward.
    fn pulled_in(&self, point: Vec3, margin: f32) -> Vec3 {
        let bounds = self.0.bounds;
        let point = point.min(bounds.max.map(f32::next_down)).max(bounds.min);
        if self.0.prism.is_none() {
            return point;
        }
        let on_boundary = self.0.closest_point(point.as_dvec3()).as_vec3();
        on_boundary.move_towards(bounds.center().with_y(point.y), margin)
    }

    /// A point that the region holds, for one that rounding has put just outside.
    pub fn holding(&self, point: Vec3) -> Vec3 {
        let offset = point.as_dvec3() - self.0.bounds.center().as_dvec3();
        let shift =
            self.0.world.periods().map_or(DVec3::ZERO, |it| it.span(it.nearest_wraps(offset)));
        self.pulled_in((point.as_dvec3() - shift).as_vec3(), self.rounding_error() as f32 * 2.0)
    }

    /// Whether a motion crosses few of its voxels.
    pub fn is_short(&self, motion: DVec3) -> bool {
        motion.abs().cmple(self.0.image.grid.geometry().voxel_size().as_dvec3() * 2.0).all()
    }

    /// How far off the side of a hex a point can be and count as on it. Boxes are exact.
    pub fn rounding_error(&self) -> f64 {
        let error = self.0.image.grid.geometry().rounding_error(self.0.bounds.center());
        if self.0.prism.is_some() { error.x.max(error.z).into() } else { 0.0 }
    }
}
