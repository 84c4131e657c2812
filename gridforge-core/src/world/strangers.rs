//! The neighbours that a voxel has on other lattices, which only geometry can tell.

use glam::{IVec3, Vec3};

use super::GridLookup;
use crate::grid::GridIndexing;
use crate::space::{AabbMath, Contact, Prism};
use crate::{Aabb, Grid, GridWorld, ObstacleMask, WorldVoxelIndex};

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
        // The images of the voxel, in the periods that touch the one which has the grids.
        let images = geometry.cycle().shifts().map(move |shift| {
            let index = index + shift;
            let tolerance = geometry.seam_tolerance(&geometry.voxel_bounds(index));
            let mut area = geometry.voxel_bounds(index).grown(tolerance * 2.0);
            if let Some(step) = toward {
                area = area.clamped_to(&geometry.voxel_bounds(index + step));
            }
            Image { index, area, tolerance }
        });
        let is_stranger = move |other: &&Grid| other.geometry().lattice() != geometry.lattice();
        let mut others = (images.clone().enumerate())
            .flat_map(move |it| {
                self.grids_touching(it.1.area).filter(is_stranger).map(move |to| (it, to))
            })
            .peekable();
        others.peek()?;
        Some(Box::new(others.flat_map(move |((nth, image), other)| {
            let (theirs, earlier) = (other.geometry(), images.clone().take(nth));
            let prisms = move |Image { index, .. }| {
                (geometry.prism(index), toward.map(|step| geometry.prism(index + step)))
            };
            let touches = move |image: Image, (own, target): &(Prism, Option<Prism>), candidate| {
                let tolerance =
                    image.tolerance.min(theirs.seam_tolerance(&theirs.voxel_bounds(candidate)));
                let prism = theirs.prism(candidate);
                own.contact(&prism, tolerance) >= least
                    && target
                        .as_ref()
                        .is_none_or(|it| it.contact(&prism, tolerance) == Contact::Overlap)
            };
            let own = prisms(image);
            let is_neighbor = move |&candidate: &IVec3| {
                let is_near = |it: &Image| it.area.intersects(&theirs.voxel_bounds(candidate));
                touches(image, &own, candidate)
                    && !other.blocks(candidate, mask)
                    && !earlier
                        .clone()
                        .filter(is_near)
                        .any(|it| touches(it, &prisms(it), candidate))
            };
            let candidates = other.existing(theirs.indices_near(&image.area), image.area);
            candidates.filter(is_neighbor).map(|to| other.handle(to))
        })))
    }
}

/// Where a voxel, or an image of it, looks for strangers.
#[derive(Clone, Copy)]
struct Image {
    index: IVec3,
    area: Aabb,
    tolerance: Vec3,
}
