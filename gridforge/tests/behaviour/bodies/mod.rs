//! Contacts against brute force, and sweeps and casts against parry3d, on every kind of map.

mod casts;
mod distance;
mod oracle;
mod progress;
mod slides;
mod sunk;
mod sweeps;
mod touching;
mod walks;

use fastrand::Rng;
use gridforge::glam::{DVec3, IVec3};
use gridforge::prelude::*;
use gridforge::shape::Sphere;
use gridforge::{Body, ObstacleMask, Slide, Wrap};

use crate::support::*;

const WALK: ObstacleMask = ObstacleMask::bit(0);
const SIGHT: ObstacleMask = ObstacleMask::bit(1);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Layout {
    One,
    Chunks,
    Sparse,
    Hexes,
    /// Two sizes of box.
    Mixed,
    Wrapped,
}

/// A small map, of which a fifth stops `WALK`, and some more only `SIGHT`.
struct Stage {
    world: VoxelWorld,
    layout: Layout,
    bounds: Aabb,
    /// The side of a voxel.
    size: f32,
    is_flat: bool,
}

impl Stage {
    fn random(seed: u64) -> (Self, Rng) {
        use Layout::*;
        (
            Self::new([One, Chunks, Sparse, Hexes, Mixed, Wrapped][seed as usize % 6], seed),
            Rng::with_seed(seed),
        )
    }

    fn new(layout: Layout, seed: u64) -> Self {
        let (mut world, mut rng) = (VoxelWorld::new(), Rng::with_seed(!seed));
        let (size, is_flat) = (rng.choice([1.0, 1.0, 0.7, 0.1, 32.0]).unwrap(), rng.bool());
        let first =
            IVec3::new(rng.choice([0, 0, -6, 3000]).unwrap(), 0, rng.choice([0, -6]).unwrap());
        let len = IVec3::new(12, if is_flat { 1 } else { 4 }, 12);
        let corner = |place: IVec3| (first + place).as_vec3() * size;
        let boxes = |min, max, size| {
            GridConfiguration::new(corner(min), corner(max)).with_voxel_size([size; 3])
        };
        let (bounds, whole) =
            (Aabb::new(corner(IVec3::ZERO), corner(len)), boxes(IVec3::ZERO, len, size));
        let configs = match layout {
            Layout::One => vec![whole],
            Layout::Chunks | Layout::Wrapped => {
                let starts = cells((len + 2) / 3).map(|chunk| chunk * 3);
                starts.map(|min| boxes(min, (min + 3).min(len), size)).collect()
            }
            Layout::Sparse => {
                vec![whole.with_sparse_voxels(
                    cells(len).filter(|_| rng.u8(..8) > 0).map(VoxelIndex::from),
                )]
            }
            Layout::Hexes => {
                let hex = rng.choice([HexLayout::pointy, HexLayout::flat]).unwrap()(size * 0.6);
                vec![GridConfiguration::hex(
                    bounds.min,
                    hex.with_layer_height(size),
                    len.as_uvec3().to_array(),
                )]
            }
            Layout::Mixed => {
                vec![boxes(IVec3::ZERO, len.with_z(6), size), boxes(IVec3::Z * 6, len, size / 2.0)]
            }
        };
        if layout == Layout::Wrapped {
            world
                .set_wrap(Wrap::new().x(bounds.min.x, bounds.max.x).z(bounds.min.z, bounds.max.z))
                .unwrap();
        }
        for config in configs {
            let grid = world.add_grid(config.with_scan_cell_size(1 + seed as u32 % 5)).unwrap();
            let start = (world.grid(grid).unwrap().bounds().min / size).round().as_ivec3();
            // By place, so that chunks have the walls of one grid.
            let roll = |index| {
                Rng::with_seed(
                    seed ^ (start + IVec3::from(index)).dot(IVec3::new(1 << 16, 1 << 12, 1 << 7))
                        as u64,
                )
                .u8(..20)
            };
            world.set_obstacles(grid, ROCK, WALK, |index| roll(index) < 4).unwrap();
            world
                .set_obstacles(grid, ObstacleToken::new(2), SIGHT, |index| roll(index) == 4)
                .unwrap();
        }
        Self { world, layout, bounds, size, is_flat }
    }

    fn trace(&self) -> GridTracer<'_> {
        self.world.trace().stopped_by(WALK)
    }

    /// Often on a plane, in the middle of a voxel, or a float away.
    fn point(&self, rng: &mut Rng) -> Vec3 {
        Vec3::from([0, 1, 2].map(|axis| {
            let anywhere = self.bounds.min[axis] + rng.f32() * self.bounds.size()[axis];
            let round = (anywhere / self.size * 2.0).round() / 2.0 * self.size;
            rng.choice([anywhere, anywhere, anywhere, round, round, round.next_down()]).unwrap()
        }))
    }

    /// Often along an axis or a diagonal, and on a flat map mostly level.
    fn motion(&self, rng: &mut Rng, lengths: &[f32]) -> Vec3 {
        let is_square = rng.u8(..3) == 0;
        let way =
            [(); 3].map(|()| if is_square { rng.i8(-1..=1).into() } else { rng.f32() * 2.0 - 1.0 });
        let way = Vec3::from(way) * Vec3::ONE.with_y(f32::from(!self.is_flat || rng.u8(..5) == 0));
        way * *rng.choice(lengths).unwrap() * self.size
    }

    fn is_open(&self, point: Vec3) -> bool {
        self.world.locate(point).is_some_and(|voxel| !self.world.voxel(voxel).unwrap().blocks(WALK))
    }

    fn is_free(&self, body: Solid, center: Vec3) -> bool {
        let is_blocked = |voxel| self.world.voxel(voxel).unwrap().blocks(WALK);
        match body {
            Solid::Ball(radius) => {
                !self.trace().covered_voxels(Sphere::new(center, radius)).any(is_blocked)
            }
            Solid::Box(half) => !self
                .trace()
                .covered_voxels(Aabb::new(center - half, center + half))
                .any(is_blocked),
        }
    }

    fn free_point(&self, rng: &mut Rng, body: Solid) -> Option<Vec3> {
        (0..50).map(|_| self.point(rng)).find(|&it| self.is_open(it) && self.is_free(body, it))
    }

    /// The offsets to this period and those around it.
    fn shifts(&self, reach: i32) -> Vec<DVec3> {
        let reach = IVec3::new(reach, 0, reach) * i32::from(self.layout == Layout::Wrapped);
        let period = self.bounds.max.as_dvec3() - self.bounds.min.as_dvec3();
        cells(reach * 2 + 1).map(|laps| (laps - reach).as_dvec3() * period).collect()
    }

    /// A few floats.
    fn slack(&self) -> f32 {
        self.bounds.max.abs().max_element().max(self.size * 100.0) * 1e-6
    }

    /// Radii a thousandfold apart, with ids from `first` on. Some stand in one pile.
    fn populate(&mut self, rng: &mut Rng, first: u64, count: u64) {
        let pile = self.point(rng);
        for id in first..first + count {
            let position = if count > 100 && rng.u8(..4) > 0 {
                pile.lerp(self.point(rng), 0.02)
            } else {
                self.point(rng)
            };
            let unit = Occupant::new(id, position).with_group(id as u8 % 3);
            let _ = self.world.register_with(unit, self.body(rng));
        }
    }

    fn body(&self, rng: &mut Rng) -> Body {
        let radius =
            [0.0, 0.01, 0.02, 0.1, 0.25, 0.5, 0.5, 1.0, rng.f32(), rng.f32().powi(8) * 20.0];
        Body::ball(rng.choice(radius).unwrap() * self.size).stopped_by(ObstacleMask::bit(5))
    }
}

/// A shape around the origin.
#[derive(Clone, Copy, Debug)]
enum Solid {
    Ball(f32),
    /// With half its sides.
    Box(Vec3),
}

impl Solid {
    fn random(rng: &mut Rng, size: f32, extents: &[f32]) -> Self {
        let (is_ball, mut extent) = (rng.bool(), || *rng.choice(extents).unwrap() * size);
        if is_ball {
            Self::Ball(extent())
        } else {
            Self::Box(Vec3::new(extent(), extent(), extent()))
        }
    }

    fn extent(self) -> Vec3 {
        match self {
            Self::Ball(radius) => Vec3::splat(radius),
            Self::Box(half) => half,
        }
    }

    fn grown(self, margin: f32) -> Self {
        match self {
            Self::Ball(radius) => Self::Ball((radius + margin).max(0.0)),
            Self::Box(half) => Self::Box((half + margin).max(Vec3::ZERO)),
        }
    }

    fn sweep(self, tracer: GridTracer, from: Vec3, motion: Vec3) -> Option<RayHit> {
        match self {
            Self::Ball(radius) => tracer.sweep(Sphere::new(from, radius), motion),
            Self::Box(half) => tracer.sweep(Aabb::new(from - half, from + half), motion),
        }
    }

    fn walk(self, tracer: GridTracer, from: Vec3, motion: Vec3, step: f32) -> Slide {
        match self {
            Self::Ball(radius) => tracer.walk(Sphere::new(from, radius), motion, step),
            Self::Box(half) => tracer.walk(Aabb::new(from - half, from + half), motion, step),
        }
    }

    fn slide(self, tracer: GridTracer, from: Vec3, motion: Vec3) -> Slide {
        match self {
            Self::Ball(radius) => tracer.slide(Sphere::new(from, radius), motion),
            Self::Box(half) => tracer.slide(Aabb::new(from - half, from + half), motion),
        }
    }
}

/// A grid of 24 voxels a side around the origin, blocked where `is_wall` says of a place.
fn room(size: f32, is_wall: impl Fn(IVec3) -> bool) -> VoxelWorld {
    let config = GridConfiguration::new([-12.0 * size; 3], [12.0 * size; 3]);
    let (mut world, grid) = world_of(config.with_voxel_size([size; 3]));
    world
        .set_obstacles(grid, ROCK, ObstacleMask::ALL, |index| is_wall(IVec3::from(index) - 12))
        .unwrap();
    world
}
