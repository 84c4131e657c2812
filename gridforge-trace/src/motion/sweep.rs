//! The first solid that a mover meets. It looks a stretch of its way at a time, so that it pays only
//! for the part before that, and crosses space without obstacles in stretches that double.

use glam::DVec3;
use gridforge_core::internal::{GridIndexing, GridLookup, GridWrapping, Periods};
use gridforge_core::{GridWorld, ObstacleMask};

use super::broad_phase::Area;
use super::surface::Surface;
use super::{
    Contact, Form, Mover, Nearby, PARALLEL, Solid, Terrain, Travel, VoxelImage, fast_path,
};
use crate::coverage::{Coverable, Volume};
use crate::{RayHit, ray};

/// A buried mover is on its way out if the cosine between its heading and that way is above this.
const LEAVING: f64 = 1e-3;
/// The shortest stretch, relative to the distance gone. A shorter one would be lost in rounding.
const MIN_STRETCH: f64 = 1.0 / (1u64 << 40) as f64;

/// What `GridTracer::sweep` gives, for a [`Travel`], which may be shorter than its motion.
pub fn sweep(
    world: &GridWorld,
    mask: ObstacleMask,
    shape: impl Coverable,
    travel: Travel,
) -> Option<RayHit> {
    sweep_volume(Terrain { world, mask }, shape.volume(), travel)
}

fn sweep_volume(terrain: Terrain, volume: Volume, travel: Travel) -> Option<RayHit> {
    let world = terrain.world;
    let Travel { motion, heading, length } = travel;
    if fast_path::is_wide_open(terrain, volume, (heading * length).as_vec3()) {
        return None;
    }
    let mover = Mover::new(world, volume, motion)?;
    if mover.is_point() {
        return ray::cast(world, mover.center.as_vec3(), motion, length as f32, terrain.mask);
    }
    // A box covers nothing that it only reaches by rounding.
    let is_reached = |contact: &Contact| match mover.form {
        Form::Ball { .. } => contact.time < length,
        Form::Cuboid { .. } => contact.core_time < length,
    };
    let nearby = &mut Nearby::new(terrain);
    let (contact, voxel) = first_contact(nearby, &mover, heading, length, is_reached)?;
    let solid = Solid::new(world, voxel);
    let there = mover.at(mover.center + heading * contact.time);
    // Adding zero turns -0.0 into 0.0.
    Some(RayHit {
        voxel: voxel.grid.handle(voxel.index),
        distance: contact.time as f32 + 0.0,
        point: world.wrapped(there.touching_point(&solid, contact.normal).as_vec3()),
        normal: contact.normal.as_vec3() + 0.0,
    })
}

/// The first contact that `is_reached` accepts. It must refuse any whose time is `length` or more.
#[inline]
pub(super) fn first_contact<'w>(
    nearby: &mut Nearby<'w>,
    mover: &Mover,
    heading: DVec3,
    length: f64,
    is_reached: impl Fn(&Contact) -> bool + Copy,
) -> Option<(Contact, VoxelImage<'w>)> {
    let contact = |solid: &Solid| mover.contact(solid, heading).filter(is_reached);
    let first = earliest(nearby, mover, heading, length, contact)?;
    if first.0.is_sunk() {
        return first_from_inside(nearby, mover, heading, length, &is_reached, first.1);
    }
    Some(first)
}

/// The same for a mover that is sunk in `voxel`, and perhaps in others.
#[inline(never)]
fn first_from_inside<'w>(
    nearby: &mut Nearby<'w>,
    mover: &Mover,
    heading: DVec3,
    length: f64,
    is_reached: &dyn Fn(&Contact) -> bool,
    voxel: VoxelImage<'w>,
) -> Option<(Contact, VoxelImage<'w>)> {
    let mut surface = Surface::around(nearby, mover);
    if surface.is_partial() {
        return Some((Contact::at_start(-heading), voxel));
    }
    surface.faces.retain(|face| face.is_sunk);
    if let Some(face) = surface.faces.iter().find(|face| face.normal.dot(heading) < -PARALLEL) {
        return Some((Contact::at_start(face.normal), face.voxel));
    }
    // A buried mover that is not on its way out meets what it would at the surface, or it would pass under a wall.
    let is_leaving = surface.way_out.dot(heading) > surface.way_out.length() * LEAVING;
    let mover = if is_leaving { *mover } else { mover.at(mover.center + surface.way_out) };
    earliest(nearby, &mover, heading, length, |solid| {
        let is_hidden = surface.faces.iter().any(|face| face.hides(solid, &mover));
        mover.contact(solid, heading).filter(|it| !is_hidden && !it.is_sunk() && is_reached(it))
    })
}

/// The earliest of the contacts that the solids along the way give.
#[inline]
fn earliest<'w>(
    nearby: &mut Nearby<'w>,
    mover: &Mover,
    heading: DVec3,
    length: f64,
    contact: impl Fn(&Solid) -> Option<Contact>,
) -> Option<(Contact, VoxelImage<'w>)> {
    let world = nearby.terrain.world;
    let mut first = None::<(Contact, VoxelImage)>;
    let mut best_rank = (f64::INFINITY, true, [f64::INFINITY; 3]);
    let mut stretches = Stretches::new(nearby, mover, heading, length);
    while let Some(area) = stretches.next(nearby.terrain, best_rank.0) {
        nearby.each_solid(area, |solid| {
            let Some(contact) = contact(solid) else { return };
            // Periodic images over a period away are ignored, since only some stretches would include them.
            let is_further = |it: &Periods| {
                let there = mover.center + heading * contact.time - solid.image.shift;
                (there - solid.closest_point(there)).abs().cmpgt(it.size().as_dvec3()).any()
            };
            if contact.core_time > best_rank.0 || world.periods().is_some_and(is_further) {
                return;
            }
            let rank = (contact.core_time, contact.is_on_edge, solid.tie_breaker());
            if rank < best_rank {
                best_rank = rank;
                first = Some((contact, solid.image));
            }
        });
    }
    first
}

/// A mover's way, cut into areas of a few voxels each. It leaves out those where no grid has an obstacle.
struct Stretches<'a> {
    mover: &'a Mover,
    heading: DVec3,
    length: f64,
    /// Where the next begins, and how long it is to be.
    start: f64,
    stretch: f64,
    /// The length that suits the voxels at the start.
    shortest: f64,
}

impl<'a> Stretches<'a> {
    #[inline]
    fn new(nearby: &Nearby, mover: &'a Mover, heading: DVec3, length: f64) -> Self {
        let world = nearby.terrain.world;
        let whole = Self { mover, heading, length, start: 0.0, stretch: length, shortest: length };
        if nearby.has(mover.swept_box(world, DVec3::ZERO, heading * length)) {
            return whole;
        }
        let home = world.sure_owner(mover.center.as_vec3());
        let side = home.map(|(grid, _)| grid.geometry().voxel_size().min_element());
        let shortest = whole.length_for(world, side.unwrap_or_else(|| world.finest_side()));
        Self { stretch: shortest, shortest, ..whole }
    }

    fn length_for(&self, world: &GridWorld, voxel_side: f32) -> f64 {
        let four_periods =
            |it: &Periods| (it.size().as_dvec3() / self.heading.abs()).min_element() * 4.0;
        let length = self.mover.extent.max_element().max(f64::from(voxel_side) * 4.0);
        length.min(world.periods().map_or(f64::MAX, four_periods))
    }

    /// The next one that begins before `until`.
    #[inline]
    fn next(&mut self, terrain: Terrain, until: f64) -> Option<Area> {
        let Self { mover, heading, length, shortest, .. } = *self;
        while self.start < length.min(until) {
            let least = shortest.max(self.start * MIN_STRETCH);
            let stretch = self.stretch.max(least).min(length - self.start);
            let end = self.start + stretch;
            let area = mover.swept_box(terrain.world, heading * self.start, heading * end);
            self.stretch = shortest;
            if length > shortest {
                let Some(side) = terrain.finest_side(area) else {
                    self.start = end;
                    self.stretch = stretch * 2.0;
                    continue;
                };
                self.stretch = self.length_for(terrain.world, side).max(least);
                if stretch > self.stretch * 2.0 {
                    self.stretch = stretch / 4.0;
                    continue;
                }
            }
            self.start = end;
            return Some(area);
        }
        None
    }
}
