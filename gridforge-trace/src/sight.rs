//! Sight between voxels.

use glam::{DVec3, Vec3};
use gridforge_core::Voxel;
use gridforge_core::internal::GridIndexing;

use crate::GridTracer;

/// The centres of hexes and of uneven boxes are rounded, so a line between them that should graze
/// a corner passes on one side or the other by chance. This looks along both sides instead.
pub(crate) fn is_clear_between(tracer: GridTracer, ends: [Voxel; 2]) -> bool {
    let [from, to] = ends.map(|end| end.center());
    let [own, other] = ends.map(|end| {
        let error = end.grid().geometry().rounding_error(end.center());
        Vec3::splat(error.x.max(error.z)).with_y(error.y)
    });
    // The end that is further out has the larger error, but the nudge must stay inside both.
    let room = ends[0].bounds().size().min(ends[1].bounds().size()) / 8.0;
    let (nudge, heading) = ((own.max(other) * 4.0).min(room), (to - from).as_dvec3());
    let side = heading.cross(DVec3::Y).normalize_or_zero().as_vec3() * nudge;
    let lifts: &[f32] = if from.y == to.y { &[0.0] } else { &[-nudge.y, nudge.y] };
    let is_clear = |offset: Vec3| {
        let mut blocked = tracer.blocked_on(from + offset, to + offset);
        blocked.all(|voxel| ends.iter().any(|end| end.world_index() == voxel.world_index()))
    };
    lifts.iter().all(|&lift| is_clear(side.with_y(lift)) && is_clear((-side).with_y(lift)))
}
