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
//! | [`walk`] | the places that it passes, from those two |
//! | [`track`] | the voxels at those places, skipping empty space |
//! | [`merge`], [`route`], [`timeline`] | putting the tracks of several lattices in order |

mod course;
mod merge;
mod route;
mod segment;
mod stepper;
mod timeline;
mod track;
mod walk;

use gridforge_core::{GridWorld, ObstacleMask, Voxel, WorldVoxelIndex};

use merge::Merge;
pub(crate) use segment::Segment;
pub(crate) use track::Track;

/// It starts at the first call, so that only its small form is moved about.
#[expect(clippy::large_enum_variant, reason = "a line must not allocate")]
pub(crate) enum Line<'w> {
    Unstarted(&'w GridWorld, Segment),
    OneLattice(Track<'w>),
    Several(Merge<'w>),
}

impl Line<'_> {
    #[inline(never)]
    fn next_slowly(&mut self) -> Option<WorldVoxelIndex> {
        if let Self::Unstarted(world, segment) = *self {
            match Track::only(world, segment.checked()?) {
                Some(track) => *self = Self::OneLattice(track),
                None => *self = Self::Several(Merge::new(world, segment)),
            }
        }
        let voxel = match self {
            Self::Unstarted(..) => None,
            Self::OneLattice(track) => track.next(),
            Self::Several(merge) => merge.next(),
        };
        voxel.map(|voxel| voxel.world_index())
    }
}

impl Iterator for Line<'_> {
    type Item = WorldVoxelIndex;

    #[inline]
    fn next(&mut self) -> Option<WorldVoxelIndex> {
        if let Self::OneLattice(track) = self
            && let Some(voxel) = track.next_quickly()
        {
            return Some(voxel.world_index());
        }
        self.next_slowly()
    }
}

/// The first voxel on a segment that stops `mask`, of those that `counts` agrees to.
#[inline]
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
