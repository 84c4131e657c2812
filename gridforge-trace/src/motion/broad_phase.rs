//! The broad phase: finding the blocked voxels in a box.

use std::ops::ControlFlow;

use glam::{DVec3, IVec3, Vec3};
use gridforge_core::internal::{AabbMath, GridIndexing, GridLookup, GridWrapping, IndexBox};
use gridforge_core::{Aabb, GridWorld, ObstacleMask};
use smallvec::SmallVec;

use super::{Solid, VoxelImage};

/// A few `f32` steps, relative to a coordinate: more than a box loses when it is rounded to `f32`.
const ROUNDING: f32 = 1.0 / (1 << 21) as f32;

/// The lowest and highest corner of a box.
pub(super) type Area = [DVec3; 2];

const NOWHERE: Area = [DVec3::INFINITY, DVec3::NEG_INFINITY];
/// How many solids a [`Nearby`] keeps. A box of a character's size can touch about this many.
const KEPT: usize = 20;

/// The voxels of a world that block one mask.
#[derive(Clone, Copy, Debug)]
pub(super) struct Terrain<'w> {
    pub world: &'w GridWorld,
    pub mask: ObstacleMask,
}

/// An `f32` box that contains an `f64` one.
#[inline]
fn around(min: DVec3, max: DVec3) -> Aabb {
    let area = Aabb { min: min.as_vec3(), max: max.as_vec3() };
    let area = area.clamped_to(&Aabb { min: Vec3::MIN, max: Vec3::MAX });
    area.grown(area.magnitude() * ROUNDING + f32::MIN_POSITIVE)
}

impl<'w> Terrain<'w> {
    /// `None` where there is no voxel.
    pub fn is_open(self, point: Vec3) -> Option<bool> {
        Some(!self.world.voxel(self.world.locate(point)?)?.blocks(self.mask))
    }

    /// The shortest side of a voxel among the grids under a box that have obstacles, if there are any.
    pub fn finest_side(self, [min, max]: Area) -> Option<f32> {
        let grids = self.world.grids_under(around(min, max));
        let grids = grids.filter(|grid| !grid.planes(self.mask).is_empty());
        grids.map(|grid| grid.geometry().voxel_size().min_element()).reduce(f32::min)
    }

    #[inline(never)]
    fn each_blocked(self, [min, max]: Area, f: &mut dyn FnMut(VoxelImage<'w>)) {
        let whole = around(min, max);
        let mut each_in = |area: Aabb, shift| {
            for grid in self.world.grids_touching(area) {
                let range = grid.geometry().indices_near(&area);
                let _ = grid.planes(self.mask).try_each_blocked(range, |index| {
                    f(VoxelImage { grid, index, shift });
                    ControlFlow::Continue(())
                });
            }
        };
        let Some(periods) = self.world.periods_near(&whole.into()) else {
            return each_in(whole, DVec3::ZERO);
        };
        let [first, last] = [whole.min, whole.max].map(|it| periods.wrap_count_of(it).as_ivec3());
        for image in (IndexBox { min: first, max: last }).points() {
            let shift = periods.span(image.as_dvec3());
            each_in(
                if image == IVec3::ZERO { whole } else { around(min - shift, max - shift) },
                shift,
            );
        }
    }
}

/// The terrain, and the solids of the last area that had few. A short slide then looks them up once.
pub(super) struct Nearby<'w> {
    pub terrain: Terrain<'w>,
    area: Area,
    solids: SmallVec<[Solid<'w>; KEPT]>,
}

impl<'w> Nearby<'w> {
    #[inline]
    pub fn new(terrain: Terrain<'w>) -> Self {
        Self { terrain, area: NOWHERE, solids: SmallVec::new() }
    }

    /// Whether it has kept the solids of an area.
    #[inline]
    pub fn has(&self, [min, max]: Area) -> bool {
        (self.area[0].cmple(min) & max.cmple(self.area[1])).all()
    }

    /// Calls `f` with the solids that reach into an area, and perhaps more, in no useful order.
    #[inline]
    pub fn each_solid(&mut self, area: Area, mut f: impl FnMut(&Solid<'w>)) {
        if !self.has(area) {
            self.load(area, &mut f);
        }
        self.solids.iter().for_each(f);
    }

    /// Keeps the first solids of an area, and passes any others to `rest`.
    #[inline(never)]
    pub fn load(&mut self, area: Area, rest: &mut dyn FnMut(&Solid<'w>)) {
        self.solids.clear();
        self.area = area;
        let world = self.terrain.world;
        self.terrain.each_blocked(area, &mut |image| {
            if self.solids.len() < KEPT {
                self.solids.push(Solid::new(world, image));
            } else {
                self.area = NOWHERE;
                rest(&Solid::new(world, image));
            }
        });
    }
}
