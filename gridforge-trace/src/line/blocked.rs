//! Finding what blocks a segment.

use glam::{IVec3, Vec3};
use gridforge_core::internal::{GridIndexing, MapReader};
use gridforge_core::{Grid, GridWorld, ObstacleMask, Voxel};

use super::segment::Owners;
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
    let mut reader = MapReader::new(world, start);
    let mut stepper = Stepper::new(at, goal, (goal - at).abs().element_sum());
    stepper.wind(&segment, start.geometry().voxel_size());
    let is_sure = |grid: &Grid| holds_surely(grid, segment.still_axes(), from);
    let halt = read_tiles(&mut reader, &mut stepper, mask, is_sure);
    // One branch for both answers, since which it is cannot be foreseen.
    let is_at_end = (halt == Halt::Declined) & (stepper.remaining == 0);
    if is_at_end | (halt == Halt::Blocked) {
        return is_at_end;
    }
    is_rest_clear(reader, Segment::between(from, to), goal, (stepper, halt), mask)
}

#[inline(never)]
fn is_rest_clear(
    reader: MapReader,
    segment: Segment,
    goal: IVec3,
    (stepper, halt): (Stepper, Halt),
    mask: ObstacleMask,
) -> bool {
    let walk = Walk::new(segment, [stepper.at, goal], reader.lattice().size());
    let mut track = Track::inside(reader, walk);
    track.resume(stepper, halt);
    track.next_blocked(mask).is_none()
}

/// The first voxel on a segment that stops `mask`, of those that `counts` agrees to, and its place.
#[inline(never)]
pub(crate) fn first_blocked<'w>(
    world: &'w GridWorld,
    segment: Segment,
    mask: ObstacleMask,
    mut counts: impl FnMut(&Voxel<'w>) -> bool,
) -> Option<(Voxel<'w>, IVec3)> {
    let segment = segment.checked(world)?;
    let (owners, only) = segment.owners(world);
    let Some(grid) = only else {
        return first_on_several(world, segment, owners, mask, &mut counts);
    };
    let mut track = Track::new(world, grid, segment, owners);
    let voxel = std::iter::from_fn(|| track.next_blocked(mask)).find(counts)?;
    Some((voxel, track.place_of_last(&voxel)))
}

/// Apart, because a merge takes much of the stack.
#[inline(never)]
fn first_on_several<'w>(
    world: &'w GridWorld,
    segment: Segment,
    owners: Owners<'w>,
    mask: ObstacleMask,
    counts: &mut dyn FnMut(&Voxel<'w>) -> bool,
) -> Option<(Voxel<'w>, IVec3)> {
    let mut merge = Merge::new(world, segment, owners);
    loop {
        let ahead = merge.lead().and_then(|track| track.next_blocked(mask));
        let voxel = ahead.or_else(|| merge.change_lead())?;
        if voxel.blocks(mask) && counts(&voxel) {
            return Some((voxel, merge.lead()?.place_of_last(&voxel)));
        }
    }
}

/// Runs a stepper, which is in the reader's last grid, through tile after tile until something halts
/// it. It leaves the map where there is no dense grid that `is_sure` agrees to. The reader follows it.
#[inline(always)]
pub(super) fn read_tiles(
    reader: &mut MapReader,
    stepper: &mut Stepper,
    mask: ObstacleMask,
    is_sure: impl Fn(&Grid) -> bool,
) -> Halt {
    let (mut grid, mut index) = (reader.last().0, stepper.at - reader.last().1);
    loop {
        let halt = stepper.run(grid.planes(mask).tile_around(index, &mut None), index);
        if halt != Halt::Left {
            return halt;
        }
        let mut ahead = *reader;
        match ahead.grid_at(stepper.at) {
            Some((next, at)) if std::ptr::eq(next, grid) || !next.is_sparse() && is_sure(next) => {
                (*reader, grid, index) = (ahead, next, at);
            }
            _ => return halt,
        }
    }
}
