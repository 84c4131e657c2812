//! Makes up hills, with two mesas that only a ladder leads up.

use anyhow::Result;
use fastrand::Rng;
use gridforge::ObstacleMask;
use gridforge::glam::{FloatExt, IVec2, IVec3, Vec3Swizzles};
use gridforge::prelude::*;

pub const SIZE: IVec3 = IVec3::new(64, 24, 48);
const CHUNK: IVec3 = IVec3::new(16, SIZE.y, 16);
/// How far apart the heights of the hills are drawn at random.
const SPACING: i32 = 12;

/// A ladder stops only this, which every tracer leaves out.
pub const LADDER: ObstacleMask = ObstacleMask::bit(1);
pub const EARTH: ObstacleToken = ObstacleToken::new(1);
pub const BRICK: ObstacleToken = ObstacleToken::new(2);
const RUNGS: ObstacleToken = ObstacleToken::new(3);

pub fn generate(rng: &mut Rng) -> Result<VoxelWorld> {
    let seed = rng.u64(..);
    let knot = |at: IVec2| Rng::with_seed(seed ^ (at.x * 1000 + at.y) as u64).f32() * 7.0 + 3.0;
    let hill = |at: IVec2| {
        let share = (at % SPACING).as_vec2() / SPACING as f32;
        let row = |z| {
            knot(at / SPACING + IVec2::new(0, z))
                .lerp(knot(at / SPACING + IVec2::new(1, z)), share.x)
        };
        row(0).lerp(row(1), share.y) as i32
    };
    let mesas = [12, 50].map(|x| IVec2::new(x, rng.i32(8..36)));
    let top = |mesa: IVec2| hill(mesa) + 5;
    let ground = |at: IVec2| {
        mesas.iter().find(|&&it| it.distance_squared(at) < 30).map_or(hill(at), |&it| top(it))
    };
    let is_ladder = |at: IVec3| {
        mesas.iter().any(|&it| {
            at.xz() == it + IVec2::new(0, 6) && (ground(at.xz())..top(it)).contains(&at.y)
        })
    };

    let mut world = VoxelWorld::new();
    let starts = |axis: usize| (0..SIZE[axis]).step_by(CHUNK[axis] as usize);
    for first in starts(2).flat_map(|z| starts(0).map(move |x| IVec3::new(x, 0, z))) {
        let chunk =
            world.add_grid(GridConfiguration::new(first.as_vec3(), (first + CHUNK).as_vec3()))?;
        let place = |index| first + IVec3::from(index);
        world.set_obstacles(chunk, EARTH, ObstacleMask::ALL, |index| {
            index.y < ground(place(index).xz())
        })?;
        world.set_obstacles(chunk, RUNGS, LADDER, |index| is_ladder(place(index)))?;
    }
    Ok(world)
}
