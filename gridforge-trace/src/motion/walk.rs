//! A slide that climbs steps.
//!
//! It slides first. If that leaves some of the sideways motion undone, it tries that part again from the top of
//! each voxel in its way, the lowest first, and is set down afterwards. Lifting it no more than it takes is
//! what gets it under a low lintel.

use glam::{DVec3, Vec3};
use gridforge_core::{GridWorld, ObstacleMask};

use super::collide_and_slide::Slider;
use super::surface::Surface;
use super::{Mover, Nearby, Slide, Terrain, fast_path};
use crate::coverage::Volume;

/// How many layers of voxels one step can be.
const MAX_LAYERS: usize = 256;

#[inline]
pub(crate) fn walk(
    world: &GridWorld,
    mask: ObstacleMask,
    volume: Volume,
    motion: Vec3,
    step_height: f32,
) -> Slide {
    let is_usable = step_height >= 0.0 && step_height.is_finite();
    if !is_usable {
        tracing::warn!(step_height, "a step height that is negative or not finite climbs nothing");
    }
    let terrain = Terrain { world, mask };
    let step_height = if is_usable { step_height } else { 0.0 };
    fast_path::walk(terrain, volume, motion, step_height)
        .unwrap_or_else(|| walk_among_walls(terrain, volume, motion, step_height.into()))
}

#[inline(never)]
fn walk_among_walls(terrain: Terrain, volume: Volume, motion: Vec3, step_height: f64) -> Slide {
    let nearby = &mut Nearby::new(terrain);
    let (mut slider, motion) = match Slider::new(nearby, volume, motion) {
        Ok(started) => started,
        Err(unmoved) => return unmoved,
    };
    let start = slider.clone();
    slider.slide_by(nearby, motion);
    let goal = start.mover.center + motion;
    let mut stood = || Surface::around(nearby, &start.mover).ground().is_some();
    let rest = rest_of_way(&slider.mover, goal)
        .filter(|_| step_height > 0.0 && motion.y <= 0.0 && (slider.has_landed || stood()));
    // A ball that has rolled up an edge would be set down in the air, so it starts over.
    let has_risen = slider.mover.center.y > start.mover.center.y;
    let foot = if has_risen { &start } else { &slider };
    let climbed = rest.and_then(|rest| climb(nearby, foot, goal, step_height, rest.length()));
    climbed.as_ref().unwrap_or(&slider).finish(nearby)
}

/// The level motion that is left to `goal`, unless that is only rounding.
fn rest_of_way(mover: &Mover, goal: DVec3) -> Option<DVec3> {
    Some((goal - mover.center).with_y(0.0)).filter(|rest| rest.abs().cmpgt(mover.tolerance).any())
}

/// Where a mover gets by a step up, if less than `left` of the way to `goal` remains from there.
fn climb<'w>(
    nearby: &mut Nearby<'w>,
    foot: &Slider<'w>,
    goal: DVec3,
    step_height: f64,
    left: f64,
) -> Option<Slider<'w>> {
    let mover = foot.mover;
    let rest = rest_of_way(&mover, goal)?;
    let feet = mover.center.y - mover.extent.y;
    // One that is sunk in a floor steps up from the top of that.
    let floor =
        Surface::around(nearby, &mover).ground().filter(|it| it.normal == DVec3::Y).copied();
    let base = feet + floor.map_or(0.0, |floor| floor.depth.max(0.0));
    let highest = base + step_height + mover.tolerance.y * 2.0;

    let mut best = None::<Slider>;
    let mut least_left = left - mover.tolerance_along(rest.normalize());
    let mut level = base;
    let mut furthest = mover;
    for _ in 0..MAX_LAYERS {
        let Some(next) = next_top(nearby, &furthest, rest, level).filter(|&top| top <= highest)
        else {
            break;
        };
        level = next;
        let mut lifted = foot.clone();
        lifted.move_vertically(nearby, level - feet);
        let lift = lifted.mover.center.y - mover.center.y;
        if lift < level - feet - mover.tolerance.y {
            break;
        }
        lifted.slide = Slide::to(foot.slide.position());
        lifted.slide_by(nearby, rest);
        furthest = lifted.mover;
        let left = (goal - furthest.center).with_y(0.0).length();
        if left >= least_left {
            continue;
        }
        // A ball can roll up an edge that is higher than the one that it was lifted to.
        let ledge = lifted.move_vertically(nearby, mover.center.y - furthest.center.y);
        if ledge.is_none_or(|top| top <= highest) {
            lifted.slide.meet(DVec3::Y);
            least_left = left - mover.tolerance_along(rest.normalize());
            best = Some(lifted);
            if rest_of_way(&furthest, goal).is_none() {
                break;
            }
        }
    }
    best
}

/// The lowest top above `level` of the voxels just ahead of a mover.
fn next_top(nearby: &mut Nearby, mover: &Mover, way: DVec3, level: f64) -> Option<f64> {
    let world = nearby.terrain.world;
    let area @ [min, max] = mover.surroundings(world, way.clamp_length_max(mover.extent.x));
    let mut lowest = None::<f64>;
    nearby.each_solid(area, |solid| {
        let [low, high] =
            [solid.bounds.min, solid.bounds.max].map(|it| it.as_dvec3() + solid.image.shift);
        if (low.cmple(max) & min.cmple(high)).all() && high.y > level + mover.tolerance.y {
            lowest = Some(lowest.map_or(high.y, |lowest| lowest.min(high.y)));
        }
    });
    lowest
}
