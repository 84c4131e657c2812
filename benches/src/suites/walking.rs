//! Characters that walk over the hills, against a controller as one might write it by hand.

use gridforge::glam::{IVec3, Vec2};
use gridforge::prelude::*;
use gridforge_benches::Hills;

use crate::race::{Answer, Report, duel};

const HALF: Vec3 = Vec3::new(0.3, 0.9, 0.3);
const STEP: f32 = 1.0;
/// In voxels and ticks, about those of a block game at 20 ticks a second.
const SPEED: f32 = 0.22;
const GRAVITY: f32 = 0.08;
const CHARACTERS: usize = 1000;
const TICKS: usize = 100;

/// The two have other rules at corners, so the answers only say that each character ends in the open.
pub fn walking(report: &mut Report) -> anyhow::Result<()> {
    let name = "walk of a box over hills";
    if !report.wants(name) {
        return Ok(());
    }
    let hills = Hills::generate();
    let world = hills.world();
    let mut rng = fastrand::Rng::with_seed(24);
    let start = || {
        let [x, z] = [(); 2].map(|()| rng.i32(24..232));
        let center = IVec3::new(x, Hills::ground(x, z), z).as_vec3() + Vec3::new(0.5, HALF.y, 0.5);
        let way = Vec2::from_angle(rng.f32() * std::f32::consts::TAU) * SPEED;
        is_free(&hills, center).then_some((center, Vec3::new(way.x, 0.0, way.y)))
    };
    let starts: Vec<_> = std::iter::repeat_with(start).flatten().take(CHARACTERS).collect();
    let ours = |center: Vec3, motion: Vec3| {
        let walk = world.trace().walk(Aabb::new(center - HALF, center + HALF), motion, STEP);
        (walk.position(), walk.is_on_ground())
    };
    let theirs = |center, motion| walk_by_axes(&hills, center, motion);
    report.table(&["ns each", "GridForge", "an axis at a time", "other / ours"]);
    duel(
        report,
        name,
        CHARACTERS * TICKS,
        || play(&hills, &starts, ours),
        || play(&hills, &starts, theirs),
    )
}

/// Each keeps its way, and falls until it is on the ground.
fn play(
    hills: &Hills,
    starts: &[(Vec3, Vec3)],
    walk: impl Fn(Vec3, Vec3) -> (Vec3, bool),
) -> Answer {
    let mut characters = starts.to_vec();
    for _ in 0..TICKS {
        for (center, velocity) in &mut characters {
            velocity.y = (velocity.y - GRAVITY).max(-0.9);
            let (end, is_on_ground) = walk(*center, *velocity);
            *center = end;
            velocity.y = if is_on_ground { 0.0 } else { velocity.y };
        }
    }
    Answer::of(characters.iter().map(|&(center, _)| is_free(hills, center).into()))
}

#[inline]
fn is_free(hills: &Hills, center: Vec3) -> bool {
    const SKIN: f32 = 1e-3;

    let [min, max] = [center - HALF + SKIN, center + HALF - SKIN].map(Vec3::as_ivec3);
    (min.z..max.z + 1).all(|z| {
        (min.y..max.y + 1).all(|y| (min.x..max.x + 1).all(|x| !hills.is_solid(IVec3::new(x, y, z))))
    })
}

/// A motion is under a voxel on each axis, so only its end needs a look.
#[inline]
fn walk_by_axes(hills: &Hills, mut center: Vec3, motion: Vec3) -> (Vec3, bool) {
    let mut is_on_ground = false;
    for axis in [1, 0, 2] {
        let mut next = center;
        next[axis] += motion[axis];
        if is_free(hills, next) {
            center = next;
        } else if is_on_ground && is_free(hills, next + Vec3::Y * STEP) {
            center = next + Vec3::Y * STEP;
        } else if motion[axis] > 0.0 {
            center[axis] = (next[axis] + HALF[axis]) as i32 as f32 - HALF[axis];
        } else {
            center[axis] = (next[axis] - HALF[axis]) as i32 as f32 + 1.0 + HALF[axis];
            is_on_ground |= axis == 1;
        }
    }
    (center, is_on_ground)
}
