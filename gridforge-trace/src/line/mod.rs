//! The voxels on a segment or a ray, in order.
//!
//! Which voxels those are is decided on the lattice, by code that does not know where grids end. So
//! chunks give the answers of one grid.
//!
//! | File | Job |
//! | --- | --- |
//! | [`segment`] | what is asked |
//! | [`laps`] | how far it may go, where the world wraps |
//! | [`course`] | which of two planes it crosses first, exactly |
//! | [`stepper`] | the same, quickly, wherever rounding cannot matter |
//! | [`walk`], [`hexes`] | the places that it passes, from those two |
//! | [`track`] | the voxels at those places |
//! | [`void`] | how far it can jump through empty space |
//! | [`blocked`] | the first of them that is blocked, a tile at a time |
//! | [`merge`], [`route`], [`timeline`] | putting the tracks of several lattices in order |

mod blocked;
mod course;
mod hexes;
mod laps;
mod merge;
mod route;
mod segment;
mod stepper;
mod timeline;
mod track;
mod void;
mod walk;

use gridforge_core::internal::{GridIndexing, MapReader};
use gridforge_core::{GridWorld, WorldVoxelIndex};

pub(crate) use blocked::{first_blocked, is_clear};
pub(crate) use laps::{max_travel, travel, warn_of_cut};
use merge::Merge;
pub(crate) use segment::Segment;
pub(crate) use track::Track;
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
        *self = Self::OneLattice(Track::inside(MapReader::new(world, grid), walk));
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
                *self = Self::OneLattice(Track::new(world, grid, segment, owners));
            }
            (owners, None) => *self = Self::Several(Merge::new(world, segment, owners)),
        }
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
        } else if let Self::Several(merge) = self
            && let Some(voxel) = merge.lead().and_then(Track::next_quickly)
        {
            return Some(voxel.world_index());
        }
        self.next_slowly()
    }

    #[inline]
    fn fold<B, F: FnMut(B, WorldVoxelIndex) -> B>(mut self, mut state: B, mut f: F) -> B {
        while let Some(voxel) = self.next_slowly() {
            state = f(state, voxel);
            let track = match &mut self {
                Self::OneLattice(track) => Some(track),
                Self::Several(merge) => merge.lead(),
                Self::Unstarted(..) => None,
            };
            if let Some(track) = track {
                state = track.fold_quickly(state, |state, voxel| f(state, voxel.world_index()));
            }
        }
        state
    }
}
