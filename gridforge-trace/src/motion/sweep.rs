//! The first solid that a mover meets. It looks a stretch of its way at a time, so that it pays only
//! for the part before that, and crosses space without obstacles in stretches that double.

use glam::{DVec3, Vec3};
use gridforge_core::internal::{GridIndexing, GridLookup, GridWrapping, Periods};
use gridforge_core::{GridWorld, ObstacleMask};

use super::{Contact, Form, Mover, Solid, Terrain, Travel};
use crate::coverage::{Coverable, Volume};
use crate::{RayHit, ray};

/// What `GridTracer::sweep` gives, for a course that may be cut shorter than its motion.
pub fn sweep(
    world: &GridWorld,
    mask: ObstacleMask,
    shape: impl Coverable,
    course: Travel,
) -> Option<RayHit> {
    sweep_volume(Terrain { world, mask }, shape.volume(), course)
}

fn sweep_volume(terrain: Terrain, volume: Volume, course: Travel) -> Option<RayHit> {
    let (world, Travel { motion, heading, length }) = (terrain.world, course);
    let (center, bounds) = volume.center_and_bounds();
    if terrain.is_wide_open(bounds, center, (heading * length).as_vec3()) {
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
    let (contact, solid) = first_contact(terrain, &mover, heading, length, is_reached)?;
    let there = mover.at(mover.center + heading * contact.time);
    // Adding zero turns -0.0 into 0.0.
    Some(RayHit {
        voxel: solid.grid.handle(solid.index),
        distance: contact.time as f32 + 0.0,
        point: world.wrapped(there.touching_point(&solid, contact.normal).as_vec3()),
        normal: contact.normal.as_vec3() + 0.0,
    })
}

/// The box that a mover passes through between two times. Where the world wraps it leaves out what is
/// over a period from the centre, since that holds only further images.
pub(super) fn way(world: &GridWorld, mover: &Mover, heading: DVec3, times: [f64; 2]) -> [DVec3; 2] {
    let extent = world.periods().map_or(mover.extent, |it| mover.extent.min(it.size().as_dvec3()));
    let [from, to] = times.map(|time| mover.center + heading * time);
    [from.min(to) - extent, from.max(to) + extent]
}

/// The first contact that `is_reached`, which none is whose time is `length` or more.
pub(super) fn first_contact<'w>(
    terrain: Terrain<'w>,
    mover: &Mover,
    heading: DVec3,
    length: f64,
    is_reached: impl Fn(&Contact) -> bool,
) -> Option<(Contact, Solid<'w>)> {
    let world = terrain.world;
    let laps = world.periods().map(|it| (it.size().as_dvec3() / heading.abs()).min_element() * 4.0);
    let stretch_for = |side: f32| {
        mover.extent.max_element().max(f64::from(side) * 4.0).min(laps.unwrap_or(f64::MAX))
    };
    let home =
        world.sure_owner(mover.center.as_vec3()).map(|(grid, _)| grid.geometry().voxel_size());
    let shortest = stretch_for(home.map_or_else(|| world.finest_side(), Vec3::min_element));
    let (mut start, mut stretch, mut first) = (0.0, shortest, None::<(Contact, Solid)>);
    while start < length && first.as_ref().is_none_or(|(contact, _)| contact.core_time > start) {
        // From very far away, a short stretch would be lost in rounding.
        let least = shortest.max(start / (1u64 << 40) as f64);
        stretch = stretch.max(least).min(length - start);
        let area = way(world, mover, heading, [start, start + stretch]);
        let mut next = shortest;
        if length > shortest {
            let Some(side) = terrain.finest_side(area) else {
                (start, stretch) = (start + stretch, stretch * 2.0);
                continue;
            };
            next = stretch_for(side).max(least);
            if stretch > next * 2.0 {
                stretch /= 4.0;
                continue;
            }
        }
        terrain.each_solid(area, |solid| {
            let Some(contact) = mover.contact(&solid, heading).filter(&is_reached) else { return };
            // Whether the area has a further image depends on the stretch, which must not show.
            let there = mover.center + heading * contact.time - solid.shift;
            let is_further = |it: &Periods| {
                (there - solid.closest_point(there)).abs().cmpgt(it.size().as_dvec3()).any()
            };
            if world.periods().is_some_and(is_further) {
                return;
            }
            let rank =
                |it: &Contact, solid: &Solid| (it.core_time, it.is_on_edge, solid.tie_breaker());
            if first.as_ref().is_none_or(|(best, other)| rank(&contact, &solid) < rank(best, other))
            {
                first = Some((contact, solid));
            }
        });
        (start, stretch) = (start + stretch, next);
    }
    first
}
