//! The voxels on a segment or a ray, in order.
//!
//! Which voxels those are is decided on the lattice, by code that does not know where grids end. So
//! chunks give the answers of one grid.
//!
//! | File | Job |
//! | --- | --- |
//! | [`segment`] | what is asked |
//! | [`course`] | which of two planes it crosses first, exactly |
//! | [`stepper`] | the same, quickly, wherever rounding cannot matter |
//! | [`walk`], [`hexes`] | the places that it passes, from those two |
//! | [`track`] | the voxels at those places, skipping empty space |
//! | [`merge`], [`route`], [`timeline`] | putting the tracks of several lattices in order |

mod course;
mod hexes;
mod merge;
mod route;
mod segment;
mod stepper;
mod timeline;
mod track;
mod walk;

use glam::{IVec3, Vec3};
use gridforge_core::internal::GridIndexing;
use gridforge_core::{Grid, GridWorld, ObstacleMask, Voxel, WorldVoxelIndex};

use merge::Merge;
pub(crate) use segment::Segment;
use stepper::{Halt, Stepper};
pub(crate) use track::Track;
use track::{holds_surely, read_tiles};
use walk::Walk;

/// It starts at the first call, so that only its small form is moved about.
#[expect(clippy::large_enum_variant, reason = "a line must not allocate")]
pub(crate) enum Line<'w> {
    Unstarted(&'w GridWorld, Segment),
    OneLattice(Track<'w>),
    Several(Merge<'w>),
}

impl<'w> Line<'w> {
    #[inline(never)]
    fn next_slowly(&mut self) -> Option<WorldVoxelIndex> {
        let voxel = match self {
            &mut Self::Unstarted(world, Segment { from, to, .. }) => {
                return self.start(world, Segment::between(from, to));
            }
            Self::OneLattice(track) => track.next(),
            Self::Several(merge) => merge.next(),
        };
        voxel.map(|voxel| voxel.world_index())
    }

    #[inline]
    fn start(&mut self, world: &'w GridWorld, segment: Segment) -> Option<WorldVoxelIndex> {
        let Some((grid, slabs)) = segment.ends_among_boxes(world) else {
            return self.start_anywhere(world, segment);
        };
        let mut walk = Walk::new(segment, slabs, grid.geometry().voxel_size());
        walk.wind();
        *self = Self::OneLattice(Track::inside(world, grid, walk));
        Some(grid.handle(slabs[0] - grid.geometry().first()))
    }

    #[inline(never)]
    fn start_anywhere(
        &mut self,
        world: &'w GridWorld,
        segment: Segment,
    ) -> Option<WorldVoxelIndex> {
        *self = Track::only(world, segment.checked()?)
            .map_or_else(|| Self::Several(Merge::new(world, segment)), Self::OneLattice);
        self.next_slowly()
    }
}

impl Iterator for Line<'_> {
    type Item = WorldVoxelIndex;

    #[inline(always)]
    fn next(&mut self) -> Option<WorldVoxelIndex> {
        if let Self::OneLattice(track) = self {
            if let Some(voxel) = track.next_quickly() {
                return Some(voxel.world_index());
            } else if track.is_spent() {
                return None;
            }
        }
        self.next_slowly()
    }
}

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
    match read_tiles(world, &mut grid, &mut stepper, mask, |grid| {
        holds_surely(grid, segment.still_axes(), from)
    }) {
        halt if (halt == Halt::Blocked) | (halt == Halt::Declined) & (stepper.remaining == 0) => {
            halt == Halt::Declined
        }
        halt => is_rest_clear(world, grid, Segment::between(from, to), goal, (stepper, halt), mask),
    }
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
