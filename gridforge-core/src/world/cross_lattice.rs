//! The *foreign* neighbours of a voxel: those in grids of another voxel size or shape.
//!
//! Indices mean nothing across lattices, so this lists the voxels near a box around the voxel, and
//! tests their prisms for contact. In a world that wraps it does so for each image of the voxel,
//! and reports a neighbour only for the first image that touches it.

use glam::{IVec3, Vec3};

use super::GridLookup;
use crate::grid::GridIndexing;
use crate::space::{AabbMath, Contact, Prism};
use crate::{Aabb, Grid, GridWorld, ObstacleMask, WorldVoxelIndex};

/// Boxed, because the search is large and few voxels need it. A coarse voxel can touch more fine ones
/// than memory holds, so it is lazy.
pub(super) type ForeignNeighbors<'w> = Box<dyn Iterator<Item = WorldVoxelIndex> + Send + Sync + 'w>;

impl GridWorld {
    /// The voxels of other lattices that touch the one at `index` with at least `min_contact`, and
    /// do not stop `mask`. With `toward`, only those that overlap the space one such step away.
    #[inline(never)]
    pub(super) fn foreign_neighbors<'w>(
        &'w self,
        grid: &'w Grid,
        index: IVec3,
        min_contact: Contact,
        toward: Option<IVec3>,
        mask: ObstacleMask,
    ) -> Option<ForeignNeighbors<'w>> {
        let geometry = grid.geometry();
        // The images of the voxel, in the periods that touch the one which has the grids.
        let images = geometry.period().shifts().map(move |shift| {
            let index = index + shift;
            let bounds = geometry.voxel_bounds(index);
            let tolerance = geometry.seam_tolerance(&bounds);
            let mut area = geometry.contact_search_box(bounds);
            if let Some(step) = toward {
                area = area.clamped_to(&geometry.voxel_bounds(index + step));
            }
            Image { index, area, tolerance }
        });
        let is_foreign = move |other: &&Grid| other.geometry().lattice() != geometry.lattice();
        let mut others = (images.clone().enumerate())
            .flat_map(move |it| {
                self.grids_touching(it.1.area).filter(is_foreign).map(move |to| (it, to))
            })
            .peekable();
        others.peek()?;
        Some(Box::new(others.flat_map(move |((nth, image), other)| {
            let theirs = other.geometry();
            let earlier = images.clone().take(nth);
            let prisms = move |Image { index, .. }| {
                (geometry.prism(index), toward.map(|step| geometry.prism(index + step)))
            };
            let touches = move |image: Image, (own, target): &(Prism, Option<Prism>), candidate| {
                let tolerance =
                    image.tolerance.min(theirs.seam_tolerance(&theirs.voxel_bounds(candidate)));
                let prism = theirs.prism(candidate);
                own.contact(&prism, tolerance) >= min_contact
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

/// The voxel or one of its wrapped images, with the box to search around it.
#[derive(Clone, Copy)]
struct Image {
    index: IVec3,
    area: Aabb,
    tolerance: Vec3,
}
