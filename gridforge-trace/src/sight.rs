//! Sight between voxels.

use glam::{DVec3, Vec3};
use gridforge_core::internal::{GridIndexing, GridLookup, GridWrapping};
use gridforge_core::{GridWorld, ObstacleMask, Voxel};

use crate::line::{Segment, Traversal, first_blocked};
use crate::metric::ROUNDING_MARGIN;

/// Whether no voxel between two others stops `mask`. If both are on one lattice, the voxels of that are
/// found in integers, so the answer is the same anywhere in the world.
pub(crate) fn is_clear_between(world: &GridWorld, ends: [Voxel; 2], mask: ObstacleMask) -> bool {
    let is_between =
        |voxel: &Voxel| ends.iter().all(|end| end.world_index() != voxel.world_index());
    let [grid, other] = ends.map(|end| end.grid());
    let lattice = grid.geometry().lattice();
    if lattice != other.geometry().lattice() {
        return is_clear_beside(world, ends, mask, is_between);
    }
    let is_clear = |traversal: &mut Traversal| {
        !std::iter::from_fn(|| traversal.next_blocked(mask)).any(|it| is_between(&it))
    };
    let is_inside =
        grid.id() == other.id() && !grid.geometry().is_hex() && world.periods().is_none();
    let is_alone = world.has_one_lattice() || is_inside;
    Traversal::all_between(world, ends, is_clear)
        && (is_alone
            || is_clear_beside(world, ends, mask, |it| it.grid().geometry().lattice() != lattice))
}

/// Centres are rounded, so a line between them that should graze a corner passes on one side or the
/// other by chance. This looks along both sides instead, at the voxels that `counts` agrees to.
fn is_clear_beside(
    world: &GridWorld,
    ends: [Voxel; 2],
    mask: ObstacleMask,
    counts: impl Fn(&Voxel) -> bool,
) -> bool {
    let [from, to] = ends.map(|end| end.center());
    let to = world.periods().map_or(to, |periods| periods.image_near(from, to));
    let [own, other] = ends.map(|end| {
        let far = if world.periods().is_some() { from.abs().max(to.abs()) } else { end.center() };
        let error = end.grid().geometry().rounding_error(far);
        Vec3::splat(error.x.max(error.z)).with_y(error.y)
    });
    // The end that is further out has the larger error, but the nudge must stay inside both.
    let max_nudge = ends[0].bounds().size().min(ends[1].bounds().size()) / 8.0;
    let nudge = (own.max(other) * ROUNDING_MARGIN).min(max_nudge);
    let heading = (to - from).as_dvec3();
    let side = heading.cross(DVec3::Y).normalize_or_zero().as_vec3() * nudge;
    let lifts: &[f32] = if from.y == to.y { &[0.0] } else { &[-nudge.y, nudge.y] };
    let is_clear = |offset: Vec3| {
        first_blocked(world, Segment::between(from + offset, to + offset), mask, &counts).is_none()
    };
    lifts.iter().all(|&lift| is_clear(side.with_y(lift)) && is_clear((-side).with_y(lift)))
}
