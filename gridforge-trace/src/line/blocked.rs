//! Finding what blocks a segment.

use glam::{IVec3, Vec3};
use gridforge_core::internal::{GridIndexing, MapReader};
use gridforge_core::{Grid, GridWorld, ObstacleMask, Voxel};

use super::stepper::{Halt, Stepper};
use super::track::holds_surely;
use super::{Merge, Segment, Track, Walk};

/// Whether no voxel between two points stops `mask`.
///
/// Most such lines need only the stepper, which then stays in registers. A track is made for the
/// rest of one only when the stepper cannot go on.
pub(crate) fn is_clear(world: &GridWorld, from: Vec3, to: Vec3, mask: ObstacleMask) -> bool {
    let segment = Segment::between(from, to);
    let Some((start, [at, goal])) = segment.ends_among_boxes(world) else {
        return first_blocked(world, Segment::between(from, to), mask, |_| true).is_none();
    };
    let (mut grid, mut stepper) = (start, Stepper::new(at, goal, (goal - at).abs().element_sum()));
    stepper.wind(&segment, grid.geometry().voxel_size());
    let is_sure = |grid: &Grid| holds_surely(grid, segment.still_axes(), from);
    let halt = read_tiles(world, &mut grid, &mut stepper, mask, is_sure);
    // One branch for both answers, since which it is cannot be foreseen.
    let is_at_end = (halt == Halt::Declined) & (stepper.remaining == 0);
    if is_at_end | (halt == Halt::Blocked) {
        return is_at_end;
    }
    is_rest_clear(world, grid, Segment::between(from, to), goal, (stepper, halt), mask)
}

#[inline(never)]
fn is_rest_clear(
    world: &GridWorld,
    grid: &Grid,
    segment: Segment,
    goal: IVec3,
    (stepper, halt): (Stepper, Halt),
    mask: ObstacleMask,
) -> bool {
    let walk = Walk::new(segment, [stepper.at, goal], grid.geometry().voxel_size());
    let mut track = Track::inside(world, grid, walk);
    track.resume(stepper, halt);
    track.next_blocked(mask).is_none()
}

/// The first voxel on a segment that stops `mask`, of those that `counts` agrees to.
#[inline(never)]
pub(crate) fn first_blocked<'w>(
    world: &'w GridWorld,
    segment: Segment,
    mask: ObstacleMask,
    mut counts: impl FnMut(&Voxel<'w>) -> bool,
) -> Option<Voxel<'w>> {
    match &mut Track::only(world, segment.checked()?) {
        Some(track) => std::iter::from_fn(|| track.next_blocked(mask)).find(counts),
        None => first_on_several(world, segment, &mut |voxel| voxel.blocks(mask) && counts(voxel)),
    }
}

/// Apart, because a merge takes much of the stack.
#[inline(never)]
fn first_on_several<'w>(
    world: &'w GridWorld,
    segment: Segment,
    is_wanted: &mut dyn FnMut(&Voxel<'w>) -> bool,
) -> Option<Voxel<'w>> {
    Merge::new(world, segment).find(is_wanted)
}

/// Runs a stepper, which is in `grid`, through tile after tile until something halts it. It leaves
/// the map where there is no dense grid that `is_sure` agrees to. `grid` follows it.
#[inline(always)]
pub(super) fn read_tiles<'w>(
    world: &'w GridWorld,
    grid: &mut &'w Grid,
    stepper: &mut Stepper,
    mask: ObstacleMask,
    is_sure: impl Fn(&Grid) -> bool,
) -> Halt {
    let mut index = stepper.at - grid.geometry().first();
    loop {
        let halt = stepper.run(grid.planes(mask).tile_around(index, &mut None), index);
        if halt != Halt::Left {
            return halt;
        }
        match MapReader::new(world, grid).grid_at(stepper.at) {
            Some((next, at)) if std::ptr::eq(next, *grid) || !next.is_sparse() && is_sure(next) => {
                (*grid, index) = (next, at);
            }
            _ => return halt,
        }
    }
}
