//! The calls that the digest is taken of.

mod crowd;
mod reach;

use std::fmt::Debug;

use gridforge::prelude::*;
use gridforge::shape::{Capsule, Cone, Cylinder, Sphere};
use gridforge::{Body, ObstacleMask, Wrap};

pub const TICKS: u64 = 600;
pub const DIGEST: u64 = 0x8484_256d_3d73_2e59;

pub type World = VoxelWorld<Occupant<[f32; 3]>>;

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct Scent(u64);

impl VoxelPartition for Scent {}

#[cfg(feature = "serde")]
pub fn schema() -> SnapshotSchema {
    SnapshotSchema::new().partition::<Scent>("scent")
}

/// All of the script's state, so that it can be forked.
#[derive(Clone)]
pub struct Script {
    /// Every kind of grid, with a few occupants.
    pub world: World,
    /// Enough occupants that buckets split as they gather.
    pub crowd: World,
    /// Wraps on all axes, with two sizes of voxel and a period two voxels high.
    pub torus: World,
    sensor: Sensor,
    random: u64,
    pub digest: u64,
}

fn mix(digest: &mut u64, word: u64) {
    *digest = (*digest ^ word).wrapping_mul(0x0100_0000_01b3).rotate_left(23);
}

fn note(digest: &mut u64, result: impl Debug) {
    format!("{result:?}").bytes().for_each(|byte| mix(digest, byte.into()));
}

fn note_hit<T>(digest: &mut u64, hit: Hit<T>) {
    mix(digest, hit.id().get() << 32 | u64::from(hit.distance_squared().to_bits()));
}

fn streamed_grid() -> GridConfiguration {
    GridConfiguration::new([-16.0, 0.0, -16.0], [0.0, 4.0, 0.0]).with_scan_cell_size(3)
}

impl Script {
    pub fn new(identity: u32) -> Self {
        let mut world = World::with_identity(identity);
        let holes = |side: i32| {
            (0..side * side)
                .filter(|n| n % 7 != 3)
                .map(move |n| VoxelIndex::new(n % side, 0, n / side))
        };
        let layout = HexLayout::pointy(0.9).with_layer_height(1.5);
        let configs = [
            GridConfiguration::new([0.0; 3], [16.1, 4.0, 16.1])
                .with_voxel_size([0.7, 1.0, 0.7])
                .with_voxel_capacity(2),
            GridConfiguration::new([-16.0, 0.0, 0.0], [0.0, 4.0, 16.0])
                .with_voxel_size([1.0, 4.0, 1.0])
                .with_sparse_voxels(holes(16)),
            GridConfiguration::new([0.0, 0.0, -16.0], [16.0, 4.0, 0.0]).with_scan_cell_size(64),
            GridConfiguration::hex([-15.0, 4.0, -12.0], layout, [8, 1, 16]),
            GridConfiguration::hex(
                Vec3::new(-15.0, 4.0, -12.0) + layout.offset([8, 0, 0].into()),
                layout,
                [8, 1, 16],
            ),
            GridConfiguration::hex([-9.0, -1.0, -12.0], HexLayout::flat(1.1), [12, 1, 12])
                .with_sparse_voxels(holes(12)),
            streamed_grid(),
        ];
        configs.into_iter().for_each(|config| assert!(world.add_grid(config).is_ok()));
        let mut crowd = World::with_identity(identity);
        crowd.add_grid(GridConfiguration::new([-200.0, 0.0, -200.0], [200.0, 0.0, 200.0])).unwrap();
        let mut torus = World::with_identity(identity);
        torus.set_wrap(Wrap::new().x(-7.0, 14.0).y(0.0, 1.4).z(0.0, 9.8)).unwrap();
        for (min, max, size) in [(-7.0, 0.0, 0.7), (0.0, 7.0, 0.35), (7.0, 14.0, 0.7)] {
            let config = GridConfiguration::new([min, 0.0, 0.0], [max, 1.4, 9.8]);
            torus.add_grid(config.with_voxel_size([size; 3])).unwrap();
        }
        torus.add_blocker(Aabb::new([13.0, 0.0, -1.0], [15.0, 0.5, 1.0])).unwrap();
        Self { world, crowd, torus, sensor: Sensor::new().with_margin(0.5), random: 1, digest: 0 }
    }

    pub fn worlds(&mut self) -> [&mut World; 3] {
        [&mut self.world, &mut self.crowd, &mut self.torus]
    }

    /// From -1 to 1. Written out, so that no dependency's update can change the script.
    fn unit(&mut self) -> f32 {
        self.random = self
            .random
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        (self.random >> 40) as f32 / (1 << 23) as f32 - 1.0
    }

    fn point(&mut self) -> Vec3 {
        Vec3::new(self.unit() * 16.0, self.unit() * 3.25 + 2.25, self.unit() * 16.0)
    }

    pub fn run(mut self, ticks: std::ops::Range<u64>) -> Self {
        for tick in ticks {
            let (occupant_events, grid_events) =
                (self.world.subscribe_occupants(), self.world.subscribe_grids());
            self.edit(tick);
            occupant_events.drain().take(20).for_each(|event| note(&mut self.digest, event));
            grid_events.drain().for_each(|event| note(&mut self.digest, event));
            drop(occupant_events);
            self.advance();
            self.scan(tick);
            self.trace();
            if tick.is_multiple_of(10) {
                self.herd(tick / 10);
                self.reshape(tick / 10);
                self.circle(tick / 10);
                self.collide(tick / 10);
            }
            if tick.is_multiple_of(50) {
                self.navigate(tick / 50);
                self.roam(tick / 50);
                self.march(tick / 50);
            }
            mix(&mut self.digest, self.world.checksum());
        }
        self
    }

    fn edit(&mut self, tick: u64) {
        let ([a, b, c], velocity) =
            ([(); 3].map(|()| self.point()), [(); 3].map(|()| self.unit() * 0.4));
        let Self { world, digest, .. } = self;
        for (id, position) in [(tick % 200, a), (tick % 100 + 200, b)] {
            note(
                digest,
                world.register(
                    Occupant::new(id, position).with_group(id as u8 % 3).with_data(velocity),
                ),
            );
        }
        note(digest, (world.move_to(tick * 7 % 200, c), world.deregister(tick * 13 % 900)));
        if let Some(voxel) = world.locate(c) {
            match tick % 6 {
                0 => note(digest, world.add_obstacle(voxel, ObstacleToken::new(tick))),
                1 => note(digest, world.add_to_voxel(tick % 50, voxel)),
                2 => note(
                    digest,
                    (
                        world.remove_voxel(voxel),
                        world.add_voxel(WorldVoxelIndex::new(voxel.grid(), [3, 0, 0].into())),
                    ),
                ),
                _ => note(digest, world.add_partition(voxel, Scent(tick)).is_ok()),
            }
        }
        match tick % 100 {
            40 => note(digest, world.remove_grid(world.closest_grid([-8.0, 1.0, -8.0]).unwrap())),
            50 => note(digest, world.add_grid(streamed_grid())),
            60 => note(digest, world.add_blocker(Aabb::new(a, a + 2.0))),
            _ => {}
        }
    }

    fn advance(&mut self) {
        for (id, error) in self.world.update_all(|it| it.position += Vec3::from(it.data)) {
            mix(
                &mut self.digest,
                id.get() << 1 | u64::from(matches!(error, OccupantError::OutsideGrids { .. })),
            );
            self.world.update(id, |it| it.data = it.data.map(|v| -v)).unwrap();
        }
    }

    fn scan(&mut self, tick: u64) {
        let [a, b] = [(); 2].map(|()| self.point());
        let Self { world, digest, sensor, .. } = self;
        world.scan_radius(a, 9.0).for_each(|hit| note_hit(digest, hit));
        world
            .scan(Aabb::new(a, b))
            .groups([0, 2])
            .into_iter()
            .for_each(|hit| note_hit(digest, hit));
        world.scan(Capsule::new(a, b, 2.0)).for_each(|hit| note_hit(digest, hit));
        world
            .scan(Cone::new(a, b - a, 12.0, 0.7))
            .min_range(1.0)
            .for_each(|hit| note_hit(digest, hit));
        world.scan(Cylinder::new(b, 4.0)).visible_from(a).for_each(|hit| note_hit(digest, hit));
        world
            .occupied_indices(tick % 50)
            .flat_map(|voxel| world.scan_voxel(voxel))
            .for_each(|hit| note_hit(digest, hit));
        let mut nearest = Vec::new();
        world.scan_radius(b, f32::INFINITY).k_nearest_into(5, &mut nearest);
        sensor.update(world.scan_radius(Vec3::ZERO, 7.0));
        note(
            digest,
            (
                nearest,
                sensor.entered(),
                sensor.left(),
                world.scan_radius(a, 20.0).groups([1]).nearest(),
            ),
        );
        if tick.is_multiple_of(10) {
            world
                .pairs(2.5)
                .for_each(|a, b| [a, b].into_iter().for_each(|hit| note_hit(digest, hit)));
            world
                .neighborhoods(2.5)
                .for_each(|me, hits| hits.chain([me]).for_each(|hit| note_hit(digest, hit)));
            let push = |_: Hit<_>, hits: gridforge::NearbyHits<_>| {
                hits.map(|hit| hit.offset()).sum::<Vec3>()
            };
            #[cfg(feature = "rayon")]
            note(digest, world.neighborhoods(4.0).par_map(push));
            #[cfg(not(feature = "rayon"))]
            note(digest, world.neighborhoods(4.0).map(push));
            world.grids().for_each(|grid| {
                note(
                    digest,
                    (grid.version(), world.active_scan_cells(grid.id()).collect::<Vec<_>>()),
                );
            });
            note(digest, world.partition_view::<Scent>().iter().last());
        }
    }

    /// Uses no random number, so that the other world does not depend on it.
    fn herd(&mut self, round: u64) {
        let Self { crowd, digest, .. } = self;
        for id in round * 40..round * 40 + 40 {
            let place = |prime: u64| (id * prime % 3989) as f32 / 10.0 - 199.0;
            let home = Vec3::new(place(1543), 0.0, place(769));
            let unit = Occupant::new(id, home).with_group(id as u8 % 3).with_data(home.into());
            crowd.register(unit).unwrap();
        }
        crowd.retain(|it| it.id().get() % 23 != round % 23);
        if round % 7 == 3 {
            note(digest, crowd.sort_by_place().new_index(round as usize));
        }
        note(digest, crowd.swap_positions(round * 40, round * 20));

        let pass = crowd.neighborhoods_mut(30.0).k_nearest(4);
        let write = |it: &mut Occupant<[f32; 3]>, push: Vec3| {
            let goal = Vec3::from(it.data) * f32::from(round % 20 > 13);
            it.position += (goal - it.position) * 0.45 - push * 0.01;
        };
        #[cfg(feature = "rayon")]
        note(digest, pass.par_update(|_, _, hits| hits.map(|hit| hit.offset()).sum(), write));
        #[cfg(not(feature = "rayon"))]
        note(digest, pass.update(|_, _, hits| hits.map(|hit| hit.offset()).sum(), write));

        crowd.scan_radius(Vec3::ZERO, 90.0).for_each(|hit| mix(digest, hit.index() as u64));
        let pairs = crowd.pairs(0.05).between([0, 1], [1]);
        #[cfg(feature = "rayon")]
        let pairs = pairs.par_filter_map(|a, b| Some([a, b]));
        #[cfg(not(feature = "rayon"))]
        let pairs = {
            let mut list = Vec::new();
            pairs.for_each(|a, b| list.push([a, b]));
            list
        };
        pairs.into_iter().flatten().for_each(|hit| note_hit(digest, hit));
        mix(digest, crowd.checksum());
    }

    /// Uses no random number either.
    fn circle(&mut self, round: u64) {
        let Self { torus, digest, .. } = self;
        let spot = |nth: u64| {
            Vec3::from([1543, 769, 389].map(|prime| (nth * prime % 3989) as f32 / 70.0 - 28.0))
        };
        for id in round * 4..round * 4 + 4 {
            note(
                digest,
                torus.register(Occupant::new(id, spot(id)).with_data((spot(id + 9) / 9.0).into())),
            );
        }
        note(digest, torus.update_all(|it| it.position += Vec3::from(it.data)));
        let (a, b, trace) = (spot(round + 500), spot(round + 900), torus.trace());
        torus.scan_radius(a, 6.0).visible_from(a).for_each(|hit| note_hit(digest, hit));
        torus.scan(Capsule::new(a, a.lerp(b, 0.2), 0.5)).for_each(|hit| note_hit(digest, hit));
        torus.pairs(1.5).for_each(|a, b| [a, b].into_iter().for_each(|hit| note_hit(digest, hit)));
        note(
            digest,
            torus
                .neighborhoods(9.0)
                .k_nearest(3)
                .map(|_, hits| hits.map(|hit| hit.offset()).sum::<Vec3>()),
        );
        let around = torus.closest_vacant_voxel(a).into_iter().flat_map(|voxel| trace.steps(voxel));
        let voxels =
            trace.line(a, b).chain(trace.covered_voxels(Sphere::new(b, 1.0))).chain(around);
        voxels.for_each(|voxel| note(digest, voxel));
        note(digest, (trace.raycast(a, b, 90.0), torus.checksum()));
    }

    /// Gives sizes to those on the torus and to some of the crowd, and to those in a copy of the world.
    fn collide(&mut self, round: u64) {
        let (mut copy, Self { crowd, torus, digest, .. }) = (self.world.clone(), self);
        let way = |nth: u64| {
            Vec3::from([1543, 769, 389].map(|prime| (nth * prime % 3989) as f32 / 700.0 - 2.85))
        };
        for (world, step) in [(&mut copy, 1), (torus, 1), (crowd, 16)] {
            let ids: Vec<_> = world.occupants().map(|it| it.id().get()).step_by(step).collect();
            for &id in &ids {
                let radius = [0.0, 0.05, 0.3, 0.35, 0.6, 0.1, 0.2, 5.0][(id + round) as usize % 8];
                world.set_body(id, Body::ball(radius)).unwrap();
            }
            for &id in ids.iter().step_by(4) {
                note(digest, world.move_and_slide(id, way(id + round)));
            }
            let (from, motion) = (world.occupant(ids[0]).unwrap().position, way(round + 77) * 9.0);
            let cube = Aabb::new(from - 0.2, from + 0.3);
            note(digest, (world.trace().sweep(cube, motion), world.trace().slide(cube, motion)));
            let fall = motion.with_y(-3.0);
            note(digest, world.trace().walk(cube, fall, 1.0));
            note(digest, world.trace().walk(Sphere::new(from, 0.3), fall, 2.0));
            world.cast(from, motion).with_radius(0.1).into_iter().for_each(|it| note(digest, it));
            world
                .scan(Cylinder::new(from, 2.0).with_height(1.0))
                .touching()
                .for_each(|hit| note_hit(digest, hit));
            note(digest, world.scan_radius(from + motion, 50.0).touching().by_surface().nearest());
            world
                .pairs(0.1)
                .touching()
                .between([0], [0, 1])
                .for_each(|a, b| mix(digest, a.id().get() << 32 | b.id().get()));
            mix(digest, world.checksum());
        }
    }

    /// Works on a copy, so that the world's own checksum stays as it was released.
    fn reshape(&mut self, round: u64) {
        let (mut world, digest) = (self.world.clone(), &mut self.digest);
        let (mask, spot) =
            (ObstacleMask::bit(round as u32 % 2), Vec3::new(round as f32 / 2.0 - 15.0, 0.5, -3.0));
        let grid = world.grids().nth(round as usize % 6).unwrap().id();
        let is_water = |index: VoxelIndex| (index.x * 3 + index.z + round as i32) % 5 == 0;
        note(digest, world.set_obstacles(grid, ObstacleToken::new(0), mask, is_water));
        note(digest, world.fill_partition(grid, |index| Scent(index.x as u64)).is_ok());
        note(digest, world.set_body(round, Body::POINT.stopped_by(ObstacleMask::bit(0))));
        let contents = world.take_grid(grid).unwrap();
        note(digest, (world.put_grid(contents).unwrap(), world.occupants().last()));

        let trace = world.trace().stopped_by(ObstacleMask::bit(0));
        let vacant: Vec<_> = world.vacant_voxels(spot, mask).step_by(40).take(9).collect();
        for &voxel in &vacant {
            note(
                digest,
                (trace.steps(voxel).collect::<Vec<_>>(), trace.sight_between(vacant[0], voxel)),
            );
            note(digest, trace.raycast(spot, world.voxel(voxel).unwrap().center() - spot, 40.0));
        }
        mix(digest, world.checksum());
    }

    fn trace(&mut self) {
        let [a, b] = [(); 2].map(|()| self.point());
        let (world, trace) = (&self.world, self.world.trace());
        let voxels = (trace.line(a, b).chain(trace.covered_voxels(Sphere::new(a, 1.2))))
            .chain(trace.covered_voxels(Aabb::new(b, b + 1.0)))
            .chain(
                world
                    .closest_vacant_voxel(a * 2.0)
                    .into_iter()
                    .flat_map(|voxel| world.neighbors(voxel)),
            );
        for voxel in voxels {
            world
                .voxel(voxel)
                .unwrap()
                .center()
                .to_array()
                .into_iter()
                .for_each(|v| mix(&mut self.digest, v.to_bits().into()));
        }
        note(
            &mut self.digest,
            (trace.raycast(a, b - a, 50.0), trace.covered_scan_cells(Aabb::new(a, b)).last()),
        );
    }
}
