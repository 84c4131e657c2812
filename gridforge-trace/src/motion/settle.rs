//! Rounding the end of a slide to a position at which the shape covers no blocked voxel.
//!
//! Rounding, or a graze, can leave it a few floats inside. So close up, each solid around it is as good as
//! a plane. Most often it is enough to step out of each in turn. In a wedge that only leads into the other
//! side, and it takes a point with room to spare. In a gap a float too narrow there is no way out.

use glam::{DVec3, Vec3};
use smallvec::SmallVec;

use super::room::Room;
use super::sweep::way;
use super::{Mover, Terrain};

/// How many times its tolerance a mover is moved at most.
pub(super) const FURTHEST: f64 = 16.0;

/// The centre is clear of a solid if its image there is at least at `level` along `normal`.
struct Plane {
    normal: DVec3,
    level: f64,
    shift: DVec3,
}

impl Plane {
    /// Of the image of a position, which is rounded as `covered_voxels` has it.
    fn depth(&self, position: Vec3) -> f64 {
        self.level - self.normal.dot(image(position, self.shift))
    }
}

fn image(position: Vec3, shift: DVec3) -> DVec3 {
    (position.as_dvec3() - shift).as_vec3().as_dvec3()
}

fn depth(planes: &[Plane], position: Vec3) -> f64 {
    planes.iter().fold(0.0, |most, it| it.depth(position).max(most))
}

pub(super) fn settled(terrain: Terrain, mover: &Mover, position: Vec3) -> Vec3 {
    let (world, reach) = (terrain.world, mover.tolerance * FURTHEST);
    let [min, max] = way(world, &mover.at(position.as_dvec3()), DVec3::ZERO, [0.0; 2]);
    let mut planes = SmallVec::<[Plane; 8]>::new();
    terrain.each_solid([min - reach, max + reach], |solid| {
        let (center, shift) = (image(position, solid.shift), solid.shift);
        let plane = |(normal, depth): (DVec3, f64)| Plane {
            normal,
            level: normal.dot(center) + depth,
            shift,
        };
        planes.extend(mover.closest_face(&solid, center).map(plane));
    });
    if depth(&planes, position) == 0.0 {
        return position;
    }
    // Deepest first, and never in the order of the grids.
    let rank = |it: &Plane| (-it.depth(position), it.normal.to_array(), it.shift.to_array());
    planes.sort_unstable_by(|a, b| rank(a).partial_cmp(&rank(b)).expect("planes are finite"));

    let room = Room::at(world, position, DVec3::ZERO);
    let held = |point: Vec3| room.as_ref().map_or(point, |room| room.holding(point));
    let mut best = position;
    for way_out in [out_of_each, with_room_to_spare] {
        let point = way_out(&planes, position, &held);
        let is_near = point.as_dvec3().distance(position.as_dvec3())
            <= reach.max_element().max(depth(&planes, position) * 4.0);
        best = if is_near && depth(&planes, point) < depth(&planes, best) { point } else { best };
        if depth(&planes, best) == 0.0 {
            break;
        }
    }
    world.wrapped(best)
}

/// The best place on the way counts. An edge's plane overstates it, and to step out of that may undo
/// the step into the middle of a gap.
fn out_of_each(planes: &[Plane], mut position: Vec3, held: &dyn Fn(Vec3) -> Vec3) -> Vec3 {
    let mut best = position;
    for plane in planes {
        let own = plane.depth(position);
        if own > 0.0 {
            let before = image(position, plane.shift);
            let after = moved_at_least(before.as_vec3(), plane.normal * own);
            position = held(moved_at_least(position, after.as_dvec3() - before));
            best = if depth(planes, position) < depth(planes, best) { position } else { best };
        }
    }
    best
}

/// Goes from plane to plane without rounding, each time to a float past it.
fn with_room_to_spare(planes: &[Plane], position: Vec3, held: &dyn Fn(Vec3) -> Vec3) -> Vec3 {
    let mut point = position.as_dvec3();
    for plane in planes.iter().cycle().take(planes.len() * 48) {
        let float = point.abs().max((point - plane.shift).abs()) * f64::from(f32::EPSILON);
        let depth =
            plane.level + plane.normal.abs().dot(float) - plane.normal.dot(point - plane.shift);
        if depth > 0.0 {
            point += plane.normal * depth;
            let inside = held(point.as_vec3());
            point = DVec3::select(inside.cmpeq(point.as_vec3()), point, inside.as_dvec3());
        }
    }
    point.as_vec3()
}

fn moved_at_least(point: Vec3, offset: DVec3) -> Vec3 {
    let moved = (point.as_dvec3() + offset).as_vec3();
    let (short, zero) = (offset - (moved.as_dvec3() - point.as_dvec3()), DVec3::ZERO);
    let moved_up =
        Vec3::select(offset.cmpgt(zero) & short.cmpgt(zero), moved.map(f32::next_up), moved);
    Vec3::select(offset.cmplt(zero) & short.cmplt(zero), moved.map(f32::next_down), moved_up)
}
