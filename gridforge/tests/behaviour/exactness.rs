//! Lines, rays and coverage with their coordinates on planes and one float to either side: chunks
//! equal one grid, a line equals its reverse, and both equal arithmetic on exact fractions.

use std::collections::BTreeSet;

use fastrand::Rng;
use gridforge::ObstacleMask;
use gridforge::glam::IVec3;
use gridforge::prelude::*;
use gridforge::shape::Sphere;
use num_rational::BigRational;
use rstest::rstest;

use crate::support::*;

const SIZE: IVec3 = IVec3::new(12, 6, 12);

/// One map as a single grid, as chunks, and as sparse chunks that have every voxel.
struct Map {
    worlds: [VoxelWorld; 3],
    first: IVec3,
    size: Vec3,
}

fn is_wall(place: IVec3) -> bool {
    (place.dot(IVec3::new(7, 13, 29)) + place.x % 5 * (place.z % 3)).rem_euclid(11) == 0
}

impl Map {
    fn new(first: [i32; 3], size: [f32; 3], rng: &mut Rng) -> Self {
        let (first, size) = (IVec3::from(first), Vec3::from(size));
        let chunks = [
            SIZE,
            IVec3::from([(); 3].map(|()| rng.choice([1, 2, 3, 6]).unwrap())),
            IVec3::splat(3),
        ];
        let worlds = [0, 1, 2].map(|nth| {
            let (mut world, chunk) = (VoxelWorld::new(), chunks[nth]);
            let mut corners: Vec<_> = cells(SIZE / chunk).map(|at| first + at * chunk).collect();
            rng.shuffle(&mut corners);
            for min in corners {
                let config =
                    GridConfiguration::new(min.as_vec3() * size, (min + chunk).as_vec3() * size)
                        .with_voxel_size(size);
                let config = if nth == 2 {
                    config.with_sparse_voxels(cells(chunk).map(Into::into))
                } else {
                    config
                };
                let grid = world.add_grid(config).unwrap();
                world
                    .set_obstacles(grid, ROCK, ObstacleMask::ALL, |index| {
                        is_wall(min + IVec3::from(index))
                    })
                    .unwrap();
            }
            world
        });
        Self { worlds, first, size }
    }

    fn plane(&self, axis: usize, number: i32) -> f32 {
        number as f32 * self.size[axis]
    }

    fn point(&self, rng: &mut Rng) -> Vec3 {
        Vec3::from([0, 1, 2].map(|axis| {
            let plane = self.plane(axis, self.first[axis] + rng.i32(-2..=SIZE[axis] + 2));
            let between = [0.5, rng.f32()].map(|share| plane + share * self.size[axis]);
            rng.choice([
                plane,
                plane,
                plane,
                plane.next_up(),
                plane.next_down(),
                between[0],
                between[1],
            ])
            .unwrap()
        }))
    }

    /// Often the same as `a` on an axis, or a float away.
    fn second_point(&self, a: Vec3, rng: &mut Rng) -> Vec3 {
        let b = self.point(rng);
        Vec3::from([0, 1, 2].map(|axis| match rng.u8(..10) {
            0 | 1 => a[axis],
            2 => rng.choice([a[axis].next_up(), a[axis].next_down()]).unwrap(),
            _ => b[axis],
        }))
    }

    /// The slab of a coordinate, or one just outside the map.
    fn slab(&self, axis: usize, coordinate: f32) -> i32 {
        let planes = self.first[axis]..=self.first[axis] + SIZE[axis];
        self.first[axis] - 1
            + planes.filter(|&number| self.plane(axis, number) <= coordinate).count() as i32
    }

    /// The slabs of a point. On the map's maximum faces, those are the last ones on the axes in `rims`.
    fn slabs(&self, point: Vec3, rims: [bool; 3]) -> IVec3 {
        IVec3::from([0, 1, 2].map(|axis| {
            let is_on_rim =
                rims[axis] && point[axis] == self.plane(axis, self.first[axis] + SIZE[axis]);
            self.slab(axis, point[axis]) - i32::from(is_on_rim)
        }))
    }

    /// The places between two sets of slabs whose closed box meets `from + time * heading` at a time
    /// of 0 or more, each with the first such time.
    fn met(
        &self,
        from: Vec3,
        heading: [BigRational; 3],
        [a, b]: [IVec3; 2],
    ) -> Vec<(IVec3, BigRational)> {
        let (min, max) = (a.min(b).max(self.first), a.max(b).min(self.first + SIZE - 1));
        let stays = [0, 1, 2].map(|axis| {
            let time =
                |number| (exact(self.plane(axis, number)) - exact(from[axis])) / &heading[axis];
            let stay =
                |slab| (heading[axis] != exact(0.0)).then(|| minmax(time(slab), time(slab + 1)));
            (min[axis]..=max[axis]).map(stay).collect::<Vec<_>>()
        });
        let zero = exact(0.0);
        let mut times: Vec<_> = stays.iter().flatten().flatten().flatten().chain([&zero]).collect();
        times.sort();
        let rank = |time| times.partition_point(|&other| other < time);
        let ranks = stays.each_ref().map(|axis| {
            axis.iter()
                .map(|stay| stay.as_ref().map_or([0, usize::MAX], |it| it.each_ref().map(rank)))
                .collect::<Vec<_>>()
        });
        let start = rank(&zero);
        let entry = |at: IVec3| {
            let [x, y, z] = [0, 1, 2].map(|axis| ranks[axis][at[axis] as usize]);
            let enter = x[0].max(y[0]).max(z[0]).max(start);
            (enter <= x[1].min(y[1]).min(z[1])).then(|| (min + at, times[enter].clone()))
        };
        cells((max - min + 1).max(IVec3::ZERO)).filter_map(entry).collect()
    }
}

fn exact(value: f32) -> BigRational {
    BigRational::from_float(value).unwrap()
}

fn minmax(a: BigRational, b: BigRational) -> [BigRational; 2] {
    if a < b { [a, b] } else { [b, a] }
}

fn places(world: &VoxelWorld, voxels: impl Iterator<Item = WorldVoxelIndex>) -> Vec<IVec3> {
    voxels.map(|voxel| place_of(world, voxel)).collect()
}

fn as_set(places: impl IntoIterator<Item = IVec3>) -> BTreeSet<[i32; 3]> {
    places.into_iter().map(IVec3::into).collect()
}

#[rstest]
fn lines_rays_and_coverage_are_exact_and_see_no_seam(
    #[values([-6, -3, -6], [65_000, 0, -200_000], [-1_048_000, 1_048_000, 0])] first: [i32; 3],
    #[values([1.0; 3], [0.7, 0.1, 3.0])] size: [f32; 3],
) {
    for seed in seeds(2) {
        let mut rng = Rng::with_seed(seed);
        let map = Map::new(first, size, &mut rng);
        for _ in 0..150 {
            let a = map.point(&mut rng);
            let b = map.second_point(a, &mut rng);
            check_line(&map, a, b);
            let whole = Vec3::from([(); 3].map(|()| rng.i32(-2..=2) as f32)) * map.size;
            check_ray(&map, a, if rng.bool() { whole } else { b - a });
            check_coverage(&map, a, b);
        }
    }
}

fn check_line(map: &Map, a: Vec3, b: Vec3) {
    let rims = |end| {
        (a.cmpeq(b) | gridforge::glam::BVec3::splat(map.worlds[0].locate(end).is_some())).into()
    };
    let heading = [0, 1, 2].map(|axis| exact(b[axis]) - exact(a[axis]));
    let mut met = map.met(a, heading, [a, b].map(|end| map.slabs(end, rims(end))));
    met.retain(|(_, time)| *time <= exact(1.0));
    let lines = map.worlds.each_ref().map(|world| places(world, world.trace().line(a, b)));
    for (world, line) in map.worlds.iter().zip(&lines) {
        assert_eq!(line, &lines[0], "{a:?} to {b:?}");
        assert_eq!(
            as_set(places(world, world.trace().line(b, a))),
            as_set(line.clone()),
            "{a:?} to {b:?}"
        );
        assert_eq!(
            world.trace().line_of_sight(a, b),
            !line.iter().copied().any(is_wall),
            "{a:?} to {b:?}"
        );
    }
    assert_eq!(
        (lines[0].len(), as_set(lines[0].clone())),
        (met.len(), as_set(met.iter().map(|it| it.0))),
        "{a:?} to {b:?}"
    );
    assert!(
        lines[0].iter().map(|place| &met.iter().find(|it| it.0 == *place).unwrap().1).is_sorted(),
        "{a:?} to {b:?}"
    );
}

fn check_ray(map: &Map, origin: Vec3, direction: Vec3) {
    if direction == Vec3::ZERO {
        return;
    }
    let (falls, still) = (direction.cmplt(Vec3::ZERO), direction.cmpeq(Vec3::ZERO));
    // On a plane, a ray is already on the side that it goes to.
    let start = map.slabs(Vec3::select(falls, origin.map(f32::next_down), origin), still.into());
    let end = IVec3::select(still, start, IVec3::select(falls, IVec3::MIN, IVec3::MAX));
    let mut met = map.met(origin, direction.to_array().map(exact), [start, end]);
    met.retain(|&(place, _)| is_wall(place));
    let first = met.iter().map(|(_, time)| time).min();

    let cast = |world: &VoxelWorld, range| {
        let hit = world.trace().raycast(origin, direction, range)?;
        Some((place_of(world, hit.voxel), hit.distance, hit.point, hit.normal))
    };
    let hit = cast(&map.worlds[0], f32::INFINITY);
    let time =
        hit.map(|(place, ..)| &met.iter().find(|it| it.0 == place).expect("it is on the ray").1);
    assert_eq!(time, first, "{origin:?} toward {direction:?}");
    for world in &map.worlds {
        assert_eq!(cast(world, f32::INFINITY), hit, "{origin:?} toward {direction:?}");
        let Some((place, distance, point, normal)) = hit else { continue };
        assert_eq!(cast(world, distance), hit, "{origin:?} toward {direction:?}");
        assert!(distance == 0.0 || cast(world, distance.next_down()).is_none());
        let bounce = world.trace().raycast(point, direction.reflect(normal), f32::INFINITY);
        assert!(normal == Vec3::ZERO || bounce.is_none_or(|it| place_of(world, it.voxel) != place));
    }
}

fn check_coverage(map: &Map, a: Vec3, b: Vec3) {
    let (area, ball) = (Aabb::new(a, b), Sphere::new(a, (a - b).abs().min_element()));
    let covered = map.worlds.each_ref().map(|world| {
        assert!(world.trace().covered_voxels(Aabb::new(a, a)).eq(world.locate(a)), "{a:?}");
        let [area, ball] = [
            places(world, world.trace().covered_voxels(area)),
            places(world, world.trace().covered_voxels(ball)),
        ];
        (area.len(), as_set(area), as_set(ball))
    });
    assert!(covered.iter().all(|it| it == &covered[0]), "{a:?} to {b:?}: {covered:?}");
}

#[rstest]
fn hex_chunks_give_the_lines_sight_and_steps_of_one_grid(
    #[values(HexLayout::pointy(1.0), HexLayout::flat(0.7).with_layer_height(0.5))]
    layout: HexLayout,
    #[values([0.0, -1.0, 0.0], [700.3, 2.25, -90.0])] origin: [f32; 3],
) {
    let chunks = [IVec3::new(8, 2, 8), IVec3::new(2, 1, 4)];
    let worlds = chunks.map(|chunk| {
        let mut world: VoxelWorld = VoxelWorld::new();
        for min in cells(chunks[0] / chunk).map(|at| at * chunk) {
            let config = GridConfiguration::hex(
                Vec3::from(origin) + layout.offset(min.into()),
                layout,
                chunk.as_uvec3().into(),
            );
            let grid = world.add_grid(config).unwrap();
            world
                .set_obstacles(grid, ROCK, ObstacleMask::ALL, |index| {
                    is_wall(min + IVec3::from(index))
                })
                .unwrap();
        }
        world
    });
    let voxels: Vec<_> = worlds[0].grids().flat_map(|grid| grid.voxels()).collect();
    for seed in seeds(2) {
        let mut rng = Rng::with_seed(seed);
        for _ in 0..300 {
            let ends = [(); 2].map(|()| rng.choice(&voxels).unwrap());
            let [a, b] = ends.map(|end| {
                let corners: Vec<_> = end.corners().chain([end.center(); 3]).collect();
                let point = rng.choice(corners).unwrap();
                rng.choice([point, point, point.map(f32::next_up), point.map(f32::next_down)])
                    .unwrap()
            });
            let [one, chunked] = worlds.each_ref().map(|world| {
                let (trace, center) = (world.trace(), |voxel| {
                    world.voxel(voxel).unwrap().center().to_array().map(f32::to_bits)
                });
                let [from, to] = ends.map(|end| world.locate(end.center()).unwrap());
                let line: Vec<_> = trace.line(a, b).map(center).collect();
                let back: BTreeSet<_> = trace.line(b, a).map(center).collect();
                assert!(
                    back.len() == line.len() && line.iter().all(|it| back.contains(it)),
                    "{a:?} to {b:?}"
                );
                assert_eq!(trace.sight_between(from, to), trace.sight_between(to, from));
                let hit = trace.raycast(a, b - a, f32::INFINITY);
                if let Some(hit) = hit.filter(|hit| hit.normal != Vec3::ZERO) {
                    let bounce = trace.raycast(hit.point, (b - a).reflect(hit.normal), 9.0);
                    assert!(
                        (b - a).dot(hit.normal) > -1e-6
                            || bounce.is_none_or(|it| it.voxel != hit.voxel),
                        "{a:?} to {b:?}"
                    );
                }
                let around: Vec<_> =
                    trace.steps(from).chain(world.neighbors(from)).map(center).collect();
                (
                    line,
                    trace.sight_between(from, to),
                    hit.map(|it| (center(it.voxel), it.distance)),
                    around,
                )
            });
            assert_eq!(one, chunked, "{a:?} to {b:?}");
        }
    }
}

#[rstest]
fn sight_between_voxels_is_the_same_anywhere_on_the_lattice(
    #[values([65_000, 0, 65_000], [-1_048_000, 1_048_000, 77])] first: [i32; 3],
    #[values([1.0; 3], [0.7, 0.1, 3.0])] size: [f32; 3],
) {
    let mut rng = Rng::with_seed(1);
    let (far, unit) = (Map::new(first, size, &mut rng), Map::new([0; 3], [1.0; 3], &mut rng));
    for _ in seeds(1500) {
        let ends = [(); 2].map(|()| IVec3::from(SIZE.to_array().map(|side| rng.i32(0..side))));
        let [a, b] = ends.map(|end| end.as_vec3() + 0.5);
        let line = unit.met(a, (b - a).to_array().map(exact), ends);
        let is_clear =
            line.iter().all(|(place, _)| ends.contains(place) || !is_wall(far.first + place));
        for world in &far.worlds {
            let [from, to] = ends.map(|end| {
                world
                    .voxel_at(gridforge::VoxelPlace::from(far.first + end).with_voxel_size(size))
                    .unwrap()
            });
            assert_eq!(world.trace().sight_between(from, to), is_clear, "{ends:?}");
        }
    }
}

/// Islands of several lattices, far apart, so that a line has to skip and to merge.
#[test]
fn a_line_over_empty_space_misses_no_voxel() {
    for seed in seeds(20) {
        let (mut world, mut rng): (VoxelWorld, _) = (VoxelWorld::new(), Rng::with_seed(seed));
        let [a, b] = [(); 2]
            .map(|()| Vec3::from([9000.0, 90.0, 9000.0].map(|reach| (rng.f32() - 0.5) * reach)));
        let mut alone = Vec::new();
        for _ in 0..12 {
            let (near, size) = (
                a.lerp(b, rng.f32()) - rng.f32() * 4.0,
                if seed % 2 == 0 { 1.0 } else { rng.choice([1.0, 0.7, 2.0]).unwrap() },
            );
            let config = match rng.u8(..4) {
                _ if seed % 5 == 0 => GridConfiguration::hex(near, HexLayout::flat(size), [4; 3]),
                0 => GridConfiguration::new(near - 90.0, near + 90.0)
                    .with_sparse_voxels(cells(IVec3::splat(5)).map(|at| (at + 90).into())),
                _ => GridConfiguration::new(near, near + 3.0).with_voxel_size([size; 3]),
            };
            alone.extend(world.add_grid(config).ok());
        }
        // The middle of each stretch of 1/50 of a unit.
        let count = (a.distance(b) * 50.0) as u32;
        let points = (0..count).map(|nth| {
            a.as_dvec3().lerp(b.as_dvec3(), (f64::from(nth) + 0.5) / f64::from(count)).as_vec3()
        });
        let is_deep = |&(point, voxel): &(Vec3, _)| {
            cells(IVec3::splat(2))
                .all(|at| world.locate(point + at.as_vec3() * 0.01 - 0.005) == Some(voxel))
        };
        let mut sampled: Vec<_> = points
            .filter_map(|point| Some((point, world.locate(point)?)))
            .filter(is_deep)
            .map(|it| it.1)
            .collect();
        sampled.dedup();
        let line: Vec<_> = world.trace().line(a, b).collect();
        assert!(
            !sampled.is_empty() && line.len() <= sampled.len() + 3 * alone.len(),
            "seed {seed}"
        );
        assert!(line.iter().filter(|voxel| sampled.contains(voxel)).eq(&sampled), "seed {seed}");
    }
}
