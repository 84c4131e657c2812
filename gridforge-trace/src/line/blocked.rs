//! The first blocked voxel on a segment.
//!
//! In dense grids of boxes it does not look up each voxel. [`scan_tiles`] runs the DDA straight over the
//! obstacle bits of one tile after another.

use std::hint::select_unpredictable;

use glam::{IVec3, Vec3};
use gridforge_core::internal::{GridIndexing, MapReader, TileView};
use gridforge_core::{Grid, GridWorld, ObstacleMask, Voxel};

use super::dda::Dda;
use super::segment::Owners;
use super::traversal::holds_surely;
use super::{Merge, Segment, Supercover, Traversal};

/// Why a scan of obstacle bits ended.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stop {
    /// The DDA is in a blocked voxel.
    Blocked,
    /// It has stepped out of the tile.
    Left,
    /// It is in an open voxel, and at its end or not sure of the next step.
    Refused,
}

/// Whether no voxel between two points stops `mask`.
///
/// Most such lines need only the DDA, which then stays in registers. A traversal is made for the
/// rest of one only when the DDA cannot go on.
pub(crate) fn is_clear(world: &GridWorld, from: Vec3, to: Vec3, mask: ObstacleMask) -> bool {
    let segment = Segment::between(from, to);
    let Some((start, [at, goal])) = segment.ends_in_dense_boxes(world) else {
        return first_blocked(world, Segment::between(from, to), mask, |_| true).is_none();
    };
    let mut reader = MapReader::new(world, start);
    let mut dda = Dda::new(at, goal, (goal - at).abs().element_sum());
    dda.init_times(&segment, start.geometry().voxel_size());
    let is_sure = |grid: &Grid| holds_surely(grid, segment.fixed_axes(), from);
    let stop = scan_tiles(&mut reader, &mut dda, mask, is_sure);
    // One branch for both answers, since a branch between them would be mispredicted.
    let is_at_end = (stop == Stop::Refused) & (dda.remaining == 0);
    if is_at_end | (stop == Stop::Blocked) {
        return is_at_end;
    }
    is_rest_clear(reader, Segment::between(from, to), goal, (dda, stop), mask)
}

/// Goes on with a full traversal from where the scan of tiles stopped.
#[inline(never)]
fn is_rest_clear(
    reader: MapReader,
    segment: Segment,
    goal: IVec3,
    (dda, stop): (Dda, Stop),
    mask: ObstacleMask,
) -> bool {
    let cover = Supercover::new(segment, [dda.at, goal], reader.lattice().size());
    let mut traversal = Traversal::inside(reader, cover);
    traversal.resume(dda, stop);
    traversal.next_blocked(mask).is_none()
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
    let mut traversal = Traversal::new(world, grid, segment, owners);
    let voxel = std::iter::from_fn(|| traversal.next_blocked(mask)).find(counts)?;
    Some((voxel, traversal.place_of_last(&voxel)))
}

/// Not inlined, because a [`Merge`] takes a lot of stack.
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
        let ahead = merge.lead().and_then(|traversal| traversal.next_blocked(mask));
        let voxel = ahead.or_else(|| merge.change_lead())?;
        if voxel.blocks(mask) && counts(&voxel) {
            return Some((voxel, merge.lead()?.place_of_last(&voxel)));
        }
    }
}

/// Runs a DDA, which is in the reader's last grid, through tile after tile, and keeps the reader on its
/// grid. Returns [`Stop::Left`] if the next tile is not in a dense grid that `is_sure` accepts.
#[inline]
pub(super) fn scan_tiles(
    reader: &mut MapReader,
    dda: &mut Dda,
    mask: ObstacleMask,
    is_sure: impl Fn(&Grid) -> bool,
) -> Stop {
    let mut grid = reader.last().0;
    let mut index = dda.at - reader.last().1;
    loop {
        let mut spare = None;
        let tile = grid.planes(mask).tile_around(index, &mut spare);
        let stop = if dda.step.y == 0 {
            scan_tile::<true>(dda, tile, index)
        } else {
            scan_tile::<false>(dda, tile, index)
        };
        if stop != Stop::Left {
            return stop;
        }
        let mut ahead = *reader;
        match ahead.grid_at(dda.at) {
            Some((next, at)) if std::ptr::eq(next, grid) || !next.is_sparse() && is_sure(next) => {
                *reader = ahead;
                grid = next;
                index = at;
            }
            _ => return stop,
        }
    }
}

/// Tests the voxel at `index` of `tile`, where the DDA is, and steps on through that tile. `IS_LEVEL`
/// means that y does not change.
///
/// One word holds a counter for each axis, one for all steps, and above them the voxel's bit, so
/// that a step is one addition. A counter's top bit comes on when it has run out.
#[inline]
fn scan_tile<const IS_LEVEL: bool>(dda: &mut Dda, tile: TileView, index: IVec3) -> Stop {
    const WIDTH: usize = 12;
    const FULL: i32 = 1 << (WIDTH - 1);
    const LEFT: u64 = FULL as u64 * (1 | 1 << WIDTH | 1 << (2 * WIDTH));
    const AT_END: u64 = (FULL as u64) << (3 * WIDTH);

    let to_edge = IVec3::select(
        dda.step.cmpgt(IVec3::ZERO),
        tile.voxels.max - index,
        index - tile.voxels.min,
    );
    let start = [
        FULL - 1 - to_edge.x,
        FULL - 1 - to_edge.y,
        FULL - 1 - to_edge.z,
        FULL - dda.remaining.clamp(0, FULL),
        tile.bit as i32,
    ];
    let mut word = start.iter().rev().fold(0, |word, &field| word << WIDTH | field as u64);
    let delta = |axis: usize| {
        let bits = i64::from(dda.step[axis] * tile.strides[axis] as i32) as u64;
        1 << (axis * WIDTH) | 1 << (3 * WIDTH) | bits << (4 * WIDTH)
    };
    let deltas = [delta(0), delta(1), delta(2)];
    let mut next = dda.next;
    if IS_LEVEL {
        next[0] = next[0] - next[2] + dda.margin;
    }
    let is_blocked = |word: u64| tile.bits.has((word >> (4 * WIDTH)) as u32);
    while word & (LEFT | AT_END) == 0
        && !is_blocked(word)
        && let Some(delta) = step_branchless::<IS_LEVEL>(dda, &mut next, deltas)
    {
        word = word.wrapping_add(delta);
    }
    let taken = |field: usize| ((word >> (field * WIDTH)) as i32 & (2 * FULL - 1)) - start[field];
    for axis in (0..3).filter(|&axis| !IS_LEVEL || axis != 1) {
        dda.at[axis] += dda.step[axis] * taken(axis);
        dda.next[axis] += dda.period[axis] * i64::from(taken(axis));
    }
    dda.remaining -= taken(3);
    if word & LEFT != 0 {
        Stop::Left
    } else {
        select_unpredictable(is_blocked(word), Stop::Blocked, Stop::Refused)
    }
}

/// [`Dda::step`] on the crossing times in `next`, without a branch on the axis, which is unpredictable.
/// Returns that axis's entry of `choices`.
///
/// A level line needs only the difference of the times on x and z. That is in `next[0]`, plus the margin.
#[inline]
fn step_branchless<const IS_LEVEL: bool>(
    dda: &Dda,
    next: &mut [i64; 3],
    choices: [u64; 3],
) -> Option<u64> {
    let Dda { period, margin, .. } = *dda;
    let [x, y, z] = *next;
    if IS_LEVEL {
        next[0] += select_unpredictable(x < 0, period[0], -period[2]);
        let choice = select_unpredictable(x < 0, choices[0], choices[2]);
        return (x as u64 > 2 * margin as u64).then_some(choice);
    }
    let (low, high) = (x.min(z), x.max(z));
    let first = low.min(y);
    let second = high.min(low.max(y));
    for (next, period) in next.iter_mut().zip(period) {
        *next += select_unpredictable(*next == first, period, 0);
    }
    let y_or_z = select_unpredictable(y == first, choices[1], choices[2]);
    let choice = select_unpredictable(x == first, choices[0], y_or_z);
    (second - first > margin).then_some(choice)
}
