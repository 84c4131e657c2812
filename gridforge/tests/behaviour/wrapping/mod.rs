//! A world that wraps answers as brute force over images does, and as the middle of a tiled world.

mod occupants;
mod rules;
mod terrain;

use gridforge::Wrap;
use gridforge::glam::{BVec3, IVec3};
use gridforge::prelude::*;

use crate::support::*;

/// A period of whole voxels, and a way to cut it into grids.
#[derive(Clone, Copy, Debug)]
struct Ring {
    wraps: BVec3,
    first: IVec3,
    len: IVec3,
    size: f32,
    chunk: i32,
}

impl Ring {
    /// Often only one or two voxels wide.
    fn random(rng: &mut fastrand::Rng, sizes: &[f32]) -> Self {
        let axes = rng.choice([5, 5, 5, 1, 4, 7, 3, 2]).unwrap();
        let mut len = |choices: &[i32]| *rng.choice(choices).unwrap();
        Self {
            wraps: BVec3::new(axes & 1 != 0, axes & 2 != 0, axes & 4 != 0),
            len: IVec3::new(len(&[1, 2, 3, 8, 13, 40]), len(&[1, 1, 2, 4]), len(&[1, 2, 5, 8, 16])),
            first: IVec3::new(len(&[0, 0, -4, 7]), len(&[0, -1]), len(&[0, 0, -30])),
            chunk: len(&[64, 64, 4, 3]),
            size: *rng.choice(sizes).unwrap(),
        }
    }

    fn bounds(self) -> Aabb {
        Aabb::new(self.first.as_vec3() * self.size, (self.first + self.len).as_vec3() * self.size)
    }

    /// 0 on the axes that do not wrap.
    fn period(self) -> Vec3 {
        Vec3::select(self.wraps, self.bounds().size(), Vec3::ZERO)
    }

    /// With its wrap, and no grids.
    fn empty(self) -> VoxelWorld {
        let (Aabb { min, max }, mut world) = (self.bounds(), VoxelWorld::new());
        let axes = [Wrap::x, Wrap::y, Wrap::z].into_iter().enumerate();
        let axes = axes.filter(|&(axis, _)| self.wraps.test(axis));
        world
            .set_wrap(axes.fold(Wrap::new(), |wrap, (axis, on)| on(wrap, min[axis], max[axis])))
            .unwrap();
        world
    }

    /// The first place and the size of each grid.
    fn chunks(self) -> impl Iterator<Item = (IVec3, IVec3)> {
        cells((self.len + self.chunk - 1) / self.chunk).map(move |nth| {
            (
                self.first + nth * self.chunk,
                (self.len - nth * self.chunk).min(IVec3::splat(self.chunk)),
            )
        })
    }

    fn config(self, (first, len): (IVec3, IVec3)) -> GridConfiguration {
        GridConfiguration::new(first.as_vec3() * self.size, (first + len).as_vec3() * self.size)
            .with_voxel_size([self.size; 3])
    }

    /// Every number of periods up to `reach` either way.
    fn laps(self, reach: i32) -> impl Iterator<Item = IVec3> {
        let reach = IVec3::from(self.wraps) * reach;
        cells(reach * 2 + 1).map(move |laps| laps - reach)
    }

    /// A point up to `laps` periods outside, often on a plane or an edge, or a float away.
    fn point(self, rng: &mut fastrand::Rng, laps: i32, is_exact: bool) -> Vec3 {
        Vec3::from_array([0, 1, 2].map(|axis| {
            let (len, laps) = (self.len[axis], laps * i32::from(self.wraps.test(axis)));
            let plane = if rng.u8(..4) == 0 {
                len * rng.i32(-laps..=laps + 1)
            } else {
                rng.i32(-laps * len..(laps + 1) * len)
            };
            let on = (self.first[axis] + plane) as f32 * self.size;
            let within = if is_exact { rng.u8(..64) as f32 / 64.0 } else { rng.f32() };
            let value = match rng.u8(..8) {
                0 | 1 => on,
                2 if !is_exact => on.next_down(),
                3 if !is_exact => on - 1e-9,
                4 => on + self.size / 2.0,
                _ => on + within * self.size,
            };
            value.min((self.first[axis] + (laps + 1) * len) as f32 * self.size)
        }))
    }

    /// The rule, written out, for two points in the period.
    fn offset(self, from: Vec3, to: Vec3) -> Vec3 {
        Vec3::from_array([0, 1, 2].map(|axis| {
            let (plain, period) = (to[axis] - from[axis], self.period()[axis]);
            plain - period * (f32::from(plain > period / 2.0) - f32::from(plain < -period / 2.0))
        }))
    }
}

fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items = Vec::from_iter(items);
    items.sort();
    items
}

/// A flat torus from 0 to `side`.
fn torus(side: f32) -> (VoxelWorld, GridId) {
    let mut world = VoxelWorld::new();
    world.set_wrap(Wrap::new().x(0.0, side).z(0.0, side)).unwrap();
    let grid = world.add_grid(GridConfiguration::new([0.0; 3], [side, 0.0, side])).unwrap();
    (world, grid)
}
