//! Whether a walker fits and stands at one place, read straight from the world.
//!
//! It serves the ends of a search and [`heading`](super::heading), which ask about too few places to read
//! [pages](super::pages) for.

use std::ops::ControlFlow;

use glam::{IVec3, Vec3};
use gridforge_core::internal::{GridIndexing, GridLookup, IndexBox, Lattice};
use gridforge_core::{Grid, ObstacleMask, Voxel};

use super::walker::{MAX_DROP, Walker};
use crate::GridTracer;
use crate::bit_rows::each_grid_part;
use crate::coverage::{Coverable, patches};
use crate::shape::Sphere;

/// A walker on the lattice of one grid. Places near that grid are the quickest to ask about.
#[derive(Clone, Copy)]
pub(super) struct Clearance<'a, 'w> {
    pub tracer: GridTracer<'w>,
    pub walker: &'a Walker,
    pub grid: &'w Grid,
}

/// Whether a ball covers a blocked voxel, on a lattice that `counts` agrees to.
pub(super) fn covers_wall(
    tracer: GridTracer,
    center: Vec3,
    radius: f32,
    counts: impl Fn(&Lattice) -> bool,
) -> bool {
    let patches = patches(tracer.world, Sphere::new(center, radius).volume());
    patches.filter(|patch| counts(patch.grid().geometry().lattice())).any(|patch| {
        let check = |index| {
            if patch.covers(index) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        patch.grid().planes(tracer.mask).try_each_blocked(patch.range(), check).is_break()
    })
}

impl<'w> Clearance<'_, 'w> {
    #[inline]
    pub fn lattice(&self) -> &'w Lattice {
        self.grid.geometry().lattice()
    }

    #[inline]
    pub fn voxel(&self, place: IVec3) -> Option<Voxel<'w>> {
        let index = place - self.grid.geometry().first();
        if self.grid.geometry().has_index(index) {
            return self.grid.voxel(index.into());
        }
        let (grid, index) = self.tracer.world.grid_around(self.lattice(), place)?;
        grid.voxel(index.into())
    }

    /// The middle of its underside when it is at a place.
    #[inline]
    pub fn feet_at(&self, place: IVec3) -> Vec3 {
        let offset = self.walker.feet_offset(self.lattice());
        let feet = self.lattice().center(place) + offset;
        // The floor is a plane of the lattice, which the sum would give only to within rounding.
        if self.walker.is_ball_in_the_air() {
            feet
        } else {
            feet.with_y(self.lattice().planes(place).y)
        }
    }

    pub fn fits(&self, place: IVec3) -> bool {
        let places = self.walker.footprint().shifted(place);
        let radius = self.walker.radius();
        self.all_exist(places)
            && !self.any_blocks(places, self.tracer.mask)
            && (radius == 0.0
                || !covers_wall(self.tracer, self.lattice().center(place), radius, |_| true))
    }

    pub fn has_floor(&self, place: IVec3) -> bool {
        self.any_blocks(self.sole(place - IVec3::Y), self.tracer.mask)
    }

    pub fn is_held(&self, place: IVec3) -> bool {
        self.walker.held_by != ObstacleMask::NONE
            && self.any_blocks(self.sole(place), self.walker.held_by)
    }

    /// Whether there is a voxel above or below a place.
    #[inline]
    pub fn has_layer_beside(&self, place: IVec3) -> bool {
        let layer = self.lattice().size().y;
        self.tracer.world.bounding_box().is_some_and(|bounds| bounds.size().y > layer * 1.5)
            && [IVec3::Y, IVec3::NEG_Y].into_iter().any(|step| self.voxel(place + step).is_some())
    }

    /// Where it comes to stand, going down from a place where it fits.
    pub fn landing(&self, start: IVec3) -> Option<IVec3> {
        let places = (0..=MAX_DROP as i32).map(|layers| start - IVec3::Y * layers);
        let mut places = places.take_while(|&place| place == start || self.fits(place));
        places.find(|&place| self.has_floor(place) || self.is_held(place))
    }

    fn sole(&self, place: IVec3) -> IndexBox {
        let IndexBox { min, max } = self.walker.footprint();
        IndexBox { min, max: max.with_y(0) }.shifted(place)
    }

    /// The indices of some places, if they are all in its grid.
    #[inline]
    fn own_indices(&self, places: IndexBox) -> Option<IndexBox> {
        let geometry = self.grid.geometry();
        let indices = places.shifted(-geometry.first());
        (geometry.has_index(indices.min) && geometry.has_index(indices.max)).then_some(indices)
    }

    fn each_part(&self, places: IndexBox, mut f: impl FnMut(&Grid, IndexBox)) {
        if let Some(indices) = self.own_indices(places) {
            return f(self.grid, indices);
        }
        let period = self.grid.geometry().period();
        each_grid_part(self.tracer.world, self.lattice(), period, places, |part| {
            f(part.grid, part.places.shifted(-part.first));
        });
    }

    fn all_exist(&self, places: IndexBox) -> bool {
        let mut count = 0;
        self.each_part(places, |grid, indices| {
            count += grid
                .sparse_voxels()
                .map_or(indices.volume(), |it| it.within(indices).count() as u64);
        });
        count == places.volume()
    }

    fn any_blocks(&self, places: IndexBox, mask: ObstacleMask) -> bool {
        let mut blocks = false;
        self.each_part(places, |grid, indices| blocks |= !grid.planes(mask).is_clear(indices));
        blocks
    }
}
