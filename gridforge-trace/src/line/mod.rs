//! The voxels on a segment or a ray, in order.
//!
//! There are three layers, each built on the one before:
//!
//! 1. A [`Supercover`] lists the places that a [`Segment`] touches on one lattice. A [`dda`] takes the
//!    steps, and where two plane [`crossing`]s are too close to call, an exact predicate orders them.
//!    It does not know where grids end, so chunks give the answers of one grid. [`hex`] adapts it to hexes.
//! 2. A [`Traversal`] looks those places up in the grids, and [`skip`]s empty space.
//! 3. A [`Merge`] interleaves one traversal for each lattice, in a world that has several.
//!
//! [`Line`] yields all the voxels, and [`blocked`] finds the first that is blocked.

mod blocked;
mod crossing;
mod dda;
mod hex;
mod merge;
mod segment;
mod skip;
mod supercover;
mod traversal;

use gridforge_core::internal::{GridIndexing, MapReader};
use gridforge_core::{GridWorld, WorldVoxelIndex};

pub(crate) use blocked::{first_blocked, is_clear};
use merge::Merge;
pub(crate) use segment::Segment;
use supercover::Supercover;
pub(crate) use traversal::Traversal;

/// The iterator behind `GridTracer::line`. It is set up by the first `next`, so that returning it copies
/// only the small `Unstarted` variant.
#[expect(clippy::large_enum_variant, reason = "a line must not allocate")]
pub(crate) enum Line<'w> {
    Unstarted(&'w GridWorld, Segment),
    OneLattice(Traversal<'w>),
    Several(Merge<'w>),
}

impl<'w> Line<'w> {
    #[inline(never)]
    fn next_slow(&mut self) -> Option<WorldVoxelIndex> {
        let voxel = match self {
            &mut Self::Unstarted(world, Segment { from, to, .. }) => {
                return self.start(world, Segment::between(from, to));
            }
            Self::OneLattice(traversal) => traversal.next(),
            Self::Several(merge) => merge.next(),
        };
        voxel.map(|voxel| voxel.world_index())
    }

    #[inline]
    fn start(&mut self, world: &'w GridWorld, segment: Segment) -> Option<WorldVoxelIndex> {
        let Some((grid, slabs)) = segment.ends_in_dense_boxes(world) else {
            return self.start_anywhere(world, segment);
        };
        let mut cover = Supercover::new(segment, slabs, grid.geometry().voxel_size());
        cover.init_times();
        *self = Self::OneLattice(Traversal::inside(MapReader::new(world, grid), cover));
        Some(grid.handle(slabs[0] - grid.geometry().first()))
    }

    #[inline(never)]
    fn start_anywhere(
        &mut self,
        world: &'w GridWorld,
        segment: Segment,
    ) -> Option<WorldVoxelIndex> {
        let segment = segment.checked(world)?;
        match segment.owners(world) {
            (owners, Some(grid)) => {
                *self = Self::OneLattice(Traversal::new(world, grid, segment, owners));
            }
            (owners, None) => *self = Self::Several(Merge::new(world, segment, owners)),
        }
        self.next_slow()
    }
}

impl Iterator for Line<'_> {
    type Item = WorldVoxelIndex;

    #[inline(always)]
    fn next(&mut self) -> Option<WorldVoxelIndex> {
        if let Self::OneLattice(traversal) = self {
            if let Some(voxel) = traversal.next_in_window() {
                return Some(voxel.world_index());
            } else if traversal.is_finished() {
                return None;
            }
        } else if let Self::Several(merge) = self
            && let Some(voxel) = merge.lead().and_then(Traversal::next_in_window)
        {
            return Some(voxel.world_index());
        }
        self.next_slow()
    }

    #[inline]
    fn fold<B, F: FnMut(B, WorldVoxelIndex) -> B>(mut self, mut state: B, mut f: F) -> B {
        while let Some(voxel) = self.next_slow() {
            state = f(state, voxel);
            let traversal = match &mut self {
                Self::OneLattice(traversal) => Some(traversal),
                Self::Several(merge) => merge.lead(),
                Self::Unstarted(..) => None,
            };
            if let Some(traversal) = traversal {
                state =
                    traversal.fold_in_window(state, |state, voxel| f(state, voxel.world_index()));
            }
        }
        state
    }
}
