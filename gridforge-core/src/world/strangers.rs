//! The neighbours that a voxel has on other lattices, which only geometry can tell.

use glam::IVec3;

use super::GridLookup;
use crate::grid::GridIndexing;
use crate::space::{AabbMath, Contact};
use crate::{Grid, GridWorld, ObstacleMask, WorldVoxelIndex};

/// Boxed, because the search is large and few voxels need it. A coarse voxel can touch more fine ones
/// than memory holds, so it is lazy.
pub(super) type Strangers<'w> = Box<dyn Iterator<Item = WorldVoxelIndex> + Send + Sync + 'w>;

impl GridWorld {
    /// The voxels of other lattices that have at least `least` contact with the one at `index`, reach
    /// into the space of any step `toward`, and do not stop `mask`.
    #[inline(never)]
    pub(super) fn strangers<'w>(
        &'w self,
        grid: &'w Grid,
        index: IVec3,
        least: Contact,
        toward: Option<IVec3>,
        mask: ObstacleMask,
    ) -> Option<Strangers<'w>> {
        let geometry = grid.geometry();
        let own_tolerance = geometry.seam_tolerance(&geometry.voxel_bounds(index));
        let mut area = geometry.voxel_bounds(index).grown(own_tolerance * 2.0);
        if let Some(step) = toward {
            area = area.clamped_to(&geometry.voxel_bounds(index + step));
        }
        let is_stranger = move |other: &&Grid| other.geometry().lattice() != geometry.lattice();
        let mut others = self.grids_touching(area).filter(is_stranger).peekable();
        others.peek()?;
        Some(Box::new(others.flat_map(move |other| {
            let theirs = other.geometry();
            let (own, target) =
                (geometry.prism(index), toward.map(|step| geometry.prism(index + step)));
            let is_neighbor = move |&candidate: &IVec3| {
                let tolerance =
                    own_tolerance.min(theirs.seam_tolerance(&theirs.voxel_bounds(candidate)));
                let prism = theirs.prism(candidate);
                own.contact(&prism, tolerance) >= least
                    && target
                        .as_ref()
                        .is_none_or(|it| it.contact(&prism, tolerance) == Contact::Overlap)
                    && !other.blocks(candidate, mask)
            };
            other
                .existing(theirs.indices_near(&area), area)
                .filter(is_neighbor)
                .map(|to| other.handle(to))
        })))
    }
}
