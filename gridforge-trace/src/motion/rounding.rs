//! Rounding the end of a slide from `f64` to `f32`.
//!
//! A position is rounded away from the faces that the shape touches, so that it ends outside of what it
//! grazed and no deeper in what it is sunk in. Its centre stays in the voxel that it came to.

use glam::{BVec3, DVec3, Vec3};
use gridforge_core::internal::{GridIndexing, GridLookup};

use super::map_edge::Region;
use super::surface::{Face, Surface};
use super::{Form, Mover, Terrain};

/// A normal's components below this are ignored. A whole float along such an axis would hardly help, and
/// could lead into another face.
const MINOR_AXIS: f64 = 0.01;
/// In a corner, a step out of one face can be one into another.
const PASSES: usize = 3;
/// What `f64` can be off by, as a share of the tolerance.
const DOUBLE_ROUNDING: f64 = 1e-8;
/// A depth of this share of the tolerance is left, rather than move another float. The tangent plane of an
/// edge overstates depths by about that much.
const NEGLIGIBLE: f64 = 2e-5;

/// An `f32` position that is outside the faces it grazes. `nearest` is the centre rounded to nearest.
#[inline]
pub(super) fn away_from(surface: &Surface, mover: &Mover, nearest: Vec3) -> Vec3 {
    // To sink deeper would add up from slide to slide, so it is worse than any graze.
    let worst = |point| {
        surface.faces.iter().fold([0.0; 2], |mut most, face| {
            let kind = usize::from(is_grazed(face, mover));
            most[kind] = excess(face, mover, point).max(most[kind]);
            most
        })
    };
    let mut point = nearest;
    // In a gap that is a float too narrow, a step out of one side is one into the other.
    let mut best = (worst(point), point);
    for face in surface.faces.iter().cycle().take(surface.faces.len() * PASSES) {
        if best.0 == [0.0; 2] {
            break;
        }
        let excess = excess(face, mover, point);
        if excess > 0.0 {
            let way = DVec3::select(
                face.normal.abs().cmplt(DVec3::splat(MINOR_AXIS)),
                DVec3::ZERO,
                face.normal,
            );
            let before = in_period_of(face, point);
            let slack = mover.tolerance * NEGLIGIBLE;
            let after =
                moved_at_least(before.as_vec3(), way * (excess / way.dot(face.normal)), slack);
            point = moved_at_least(point, after.as_dvec3() - before, slack);
            let now = (worst(point), point);
            best = if now.0 < best.0 { now } else { best };
        }
    }
    best.1
}

#[inline]
fn is_grazed(face: &Face, mover: &Mover) -> bool {
    face.depth <= mover.tolerance_along(face.normal)
}

/// How much deeper than it may be a mover would be at `point`.
#[inline]
fn excess(face: &Face, mover: &Mover, point: Vec3) -> f64 {
    let at = in_period_of(face, point);
    let tolerance = mover.tolerance_along(face.normal);
    let by_rounding = face.normal.dot(mover.center - face.voxel.shift - at);
    let by_grazing = if is_grazed(face, mover) { face.depth } else { 0.0 };
    let excess = by_rounding + by_grazing;
    // A box is given by its corners, so its size has rounding in it. `covered_voxels` allows for that.
    let is_allowed = || {
        let geometry = face.voxel.grid.geometry();
        let error = geometry.rounding_error(at.as_vec3()).as_dvec3().dot(face.normal.abs());
        let is_thick = |flat: BVec3| !flat.test(face.normal.abs().max_position());
        matches!(mover.form, Form::Cuboid { flat } if is_thick(flat))
            && !geometry.is_hex()
            && is_grazed(face, mover)
            && excess <= error.min(tolerance) / 4.0
    };
    if excess <= tolerance * DOUBLE_ROUNDING || is_allowed() { 0.0 } else { excess }
}

/// The image of a point that is next to a face, rounded as `covered_voxels` has it.
fn in_period_of(face: &Face, point: Vec3) -> DVec3 {
    (point.as_dvec3() - face.voxel.shift).as_vec3().as_dvec3()
}

/// `point + offset`, rounded so that it falls short by `slack` at most.
fn moved_at_least(point: Vec3, offset: DVec3, slack: DVec3) -> Vec3 {
    let moved = (point.as_dvec3() + offset).as_vec3();
    let short = offset - (moved.as_dvec3() - point.as_dvec3());
    let is_low = offset.cmpgt(DVec3::ZERO) & short.cmpgt(slack);
    let is_high = offset.cmplt(DVec3::ZERO) & short.cmplt(-slack);
    let moved_up = Vec3::select(is_low, moved.map(f32::next_up), moved);
    Vec3::select(is_high, moved.map(f32::next_down), moved_up)
}

/// A voxel does not hold its maximum faces, and a grid holds them only until another is added there, which may
/// start with a wall. So a centre that was rounded onto one steps back a float, on as few axes as will do.
///
/// `ends` are the point that [`away_from`] gave, and the nearest.
pub(super) fn into_voxel(
    terrain: Terrain,
    region: Option<&Region>,
    start: Vec3,
    ends: [Vec3; 2],
) -> Vec3 {
    // Where it has not moved, or a wall has pushed it, there is nowhere else to go.
    let is_pinned = ends[0].cmpeq(start) | ends[0].cmpne(ends[1]);
    let world = terrain.world;
    let is_sound = |&point: &Vec3| {
        let owner = world.owner(point).filter(|&(grid, index)| grid.has_voxel(index));
        let is_open = owner.map(|(grid, index)| !grid.planes(terrain.mask).blocks(index));
        let is_on_max_face =
            owner.is_some_and(|(grid, _)| (point.cmpeq(grid.bounds().max) & !is_pinned).any());
        // No voxel ranks below a blocked one, and that below an open one.
        let is_no_worse = is_open == Some(true) || is_open >= terrain.is_open(start);
        point.is_finite() && is_no_worse && !is_on_max_face
    };
    let end = world.wrapped(ends[0]);
    if is_sound(&end) {
        return end;
    }
    let stepped_back = ends.into_iter().flat_map(|end| {
        [0, 1, 2, 4, 3, 5, 6, 7].map(|axes: u8| {
            let axes = BVec3::new(axes & 1 != 0, axes & 2 != 0, axes & 4 != 0);
            Vec3::select(axes, end.map(f32::next_down), end)
        })
    });
    // The side of a hex is on no float.
    let points = stepped_back.chain(region.map(|region| region.holding(end)));
    points.map(|point| world.wrapped(point)).find(is_sound).unwrap_or(start)
}
