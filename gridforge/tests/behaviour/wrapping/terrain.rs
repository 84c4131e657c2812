use std::collections::BTreeSet;

use gridforge::shape::Sphere;

use super::*;

/// How many periods the tiled world has on either side of its middle.
const REACH: i32 = 2;

/// A wrapped map, and the same map repeated in a world that does not wrap.
struct Twins {
    ring: Ring,
    wrapped: VoxelWorld,
    tiled: VoxelWorld,
}

impl Twins {
    /// Some grids are missing or sparse. In a mixed one, some have voxels half as large.
    fn random(rng: &mut fastrand::Rng) -> Self {
        let mut ring = Ring::random(rng, &[1.0, 0.5]);
        ring.len = ring.len.min(IVec3::splat(if ring.wraps.all() { 5 } else { 13 }));
        let mut twins = Self { ring, wrapped: ring.empty(), tiled: VoxelWorld::new() };
        let (is_mixed, has_gaps) = (rng.u8(..3) == 0, rng.bool());
        for (nth, (first, len)) in ring.chunks().enumerate() {
            let (kind, scale) =
                (rng.u8(..if has_gaps { 3 } else { 1 }), 1 + i32::from(is_mixed && rng.bool()));
            let voxels: Vec<_> =
                cells(len * scale).filter(|_| rng.u8(..4) > 0).map(VoxelIndex::from).collect();
            let walls: Vec<_> =
                cells(len * scale).filter(|_| rng.u8(..12) == 0).map(VoxelIndex::from).collect();
            let add = |world: &mut VoxelWorld, laps: IVec3| {
                let config = ring
                    .config((first + laps * ring.len, len))
                    .with_voxel_size([ring.size / scale as f32; 3]);
                let config =
                    if kind == 1 { config.with_sparse_voxels(voxels.clone()) } else { config };
                let grid = world.add_grid(config).unwrap();
                world
                    .set_obstacles(grid, ROCK, gridforge::ObstacleMask::ALL, |it| {
                        walls.contains(&it)
                    })
                    .unwrap();
            };
            if kind < 2 || nth == 0 {
                add(&mut twins.wrapped, IVec3::ZERO);
                ring.laps(REACH).for_each(|laps| add(&mut twins.tiled, laps));
            }
        }
        twins
    }

    /// A point that both worlds give to the same voxel. On a wrapped edge with no grid beyond it they
    /// differ, since the period's maximum is not part of it.
    fn point(&self, rng: &mut fastrand::Rng) -> Vec3 {
        let is_whole = self.wrapped.grids().count() == self.ring.chunks().count();
        let point = self.ring.point(rng, 1, true);
        let is_on_edge =
            self.ring.wraps & self.wrapped.wrapped(point).cmpeq(self.ring.bounds().min);
        point + Vec3::from(is_on_edge) * f32::from(!is_whole) / 64.0
    }

    /// The wrapped world's voxel for one of the tiled world.
    fn fold(&self, voxel: WorldVoxelIndex) -> WorldVoxelIndex {
        self.wrapped.locate(self.tiled.voxel(voxel).unwrap().center()).unwrap()
    }

    fn folded(&self, voxels: impl Iterator<Item = WorldVoxelIndex>) -> BTreeSet<WorldVoxelIndex> {
        voxels.map(|voxel| self.fold(voxel)).collect()
    }

    /// Each voxel, with itself in the middle of the tiled world.
    fn voxels(&self) -> Vec<(WorldVoxelIndex, WorldVoxelIndex)> {
        let all = self.wrapped.grids().flat_map(|grid| grid.voxels());
        all.map(|it| (it.world_index(), self.tiled.locate(it.center()).unwrap())).collect()
    }
}

#[test]
fn neighbors_and_steps_are_those_of_the_tiled_world_once_each() {
    for seed in seeds(80) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut twins = Twins::random(&mut rng);
        // Seams must be counted off as they were counted on.
        let grid = twins.wrapped.grids().last().unwrap().id();
        let contents = twins.wrapped.take_grid(grid).unwrap();
        twins.wrapped.put_grid(contents).unwrap();
        let Twins { wrapped, tiled, .. } = &twins;
        for (own, twin) in rng.choose_multiple(twins.voxels(), 40) {
            let check = |found: &mut dyn Iterator<Item = _>,
                         expected: &mut dyn Iterator<Item = _>| {
                let expected = twins.folded(expected).into_iter().filter(|&other| other != own);
                assert_eq!(sorted(found), Vec::from_iter(expected), "seed {seed}: {own}");
            };
            check(&mut wrapped.neighbors(own), &mut tiled.neighbors(twin));
            check(&mut wrapped.face_neighbors(own), &mut tiled.face_neighbors(twin));
            check(&mut wrapped.trace().steps(own), &mut tiled.trace().steps(twin));
            let step = [(); 3].map(|()| rng.i32(-1..=1));
            if let Some(toward) = VoxelDirection::new(step[0], step[1], step[2]) {
                check(
                    &mut wrapped.neighbors_toward(own, toward),
                    &mut tiled.neighbors_toward(twin, toward),
                );
            }
            let far = IVec3::from(step)
                + IVec3::from(twins.ring.wraps) * twins.ring.len * 2 * rng.i32(-999..999);
            let expected = tiled.offset_voxel(twin, step).map(|voxel| twins.fold(voxel));
            assert_eq!(wrapped.offset_voxel(own, far), expected, "seed {seed}");
        }
    }
}

#[test]
fn lines_rays_and_sight_are_those_of_the_tiled_world() {
    for seed in seeds(120) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let twins = Twins::random(&mut rng);
        let (Twins { ring, wrapped, tiled }, voxels) = (&twins, twins.voxels());
        for _ in 0..60 {
            let [a, b] = [(); 2].map(|()| twins.point(&mut rng));
            let b = Vec3::select(BVec3::from([(); 3].map(|()| rng.u8(..4) == 0)), a, b);
            let context = format!("seed {seed}: {a} to {b} in {ring:?}");
            let line = tiled.trace().line(a, b).map(|voxel| twins.fold(voxel));
            let (expected, found) =
                (Vec::from_iter(line), Vec::from_iter(wrapped.trace().line(a, b)));
            let is_mixed = wrapped.grids().any(|grid| grid.voxel_size().x != ring.size);
            // Ties between lattices go by the handles of grids.
            assert!(
                found == expected || is_mixed && sorted(&found) == sorted(&expected),
                "{context}"
            );
            assert_eq!(
                wrapped.trace().line_of_sight(a, b),
                tiled.trace().line_of_sight(a, b),
                "{context}"
            );

            let [own, twin] =
                [wrapped, tiled].map(|it| it.trace().raycast(a, b - a, a.distance(b)));
            assert_eq!(own.is_some(), twin.is_some(), "{context}");
            if let Some((own, twin)) = own.zip(twin) {
                assert!((own.distance - twin.distance).abs() < 1e-4, "{context}");
                assert!(wrapped.offset(own.point, twin.point).length() < 1e-4, "{context}");
                assert_eq!(own.point, wrapped.wrapped(own.point));
                // On a voxel's edge, either face will do.
                let planes =
                    (own.point / ring.size).fract().cmpeq(Vec3::ZERO).bitmask().count_ones();
                assert!(is_mixed || own.voxel == twins.fold(twin.voxel), "{context}");
                assert!(is_mixed || planes > 1 || own.normal == twin.normal, "{context}");
            }

            let Some(((from, twin), (to, _))) =
                rng.choice(&voxels).copied().zip(rng.choice(&voxels).copied())
            else {
                break;
            };
            let [eye, goal] = [from, to].map(|it| wrapped.voxel(it).unwrap().center());
            let expected = tiled
                .trace()
                .sight_between(twin, tiled.locate(eye + ring.offset(eye, goal)).unwrap());
            assert_eq!(
                wrapped.trace().sight_between(from, to),
                expected,
                "seed {seed}: {eye} to {goal}"
            );
        }
    }
}

#[test]
fn coverage_and_blockers_are_those_of_the_tiled_world_once_each() {
    for seed in seeds(100) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let twins = Twins::random(&mut rng);
        let Twins { ring, wrapped, tiled } = &twins;
        let shortest = Vec3::select(ring.wraps, ring.period(), Vec3::MAX).min_element();
        for _ in 0..20 {
            let [a, b] = [(); 2].map(|()| twins.point(&mut rng));
            let area =
                Aabb::new(a, Vec3::select(BVec3::from([(); 3].map(|()| rng.u8(..4) == 0)), a, b));
            let ball = Sphere::new(a, shortest * rng.u8(..8) as f32 / 8.0);
            let expected = [
                twins.folded(tiled.trace().covered_voxels(area)),
                twins.folded(tiled.trace().covered_voxels(ball)),
            ];
            let (trace, context) =
                (wrapped.trace(), format!("seed {seed}: {area:?} {ball:?} in {ring:?}"));
            let found = [sorted(trace.covered_voxels(area)), sorted(trace.covered_voxels(ball))];
            let cells =
                [sorted(trace.covered_scan_cells(area)), sorted(trace.covered_scan_cells(ball))];
            for ((found, cells), expected) in found.into_iter().zip(cells).zip(&expected) {
                assert!(found.iter().eq(expected), "{context}");
                let cell =
                    |&it: &WorldVoxelIndex| (it.grid(), wrapped.voxel(it).unwrap().scan_cell_key());
                assert!(
                    cells.into_iter().eq(BTreeSet::from_iter(expected.iter().map(cell))),
                    "{context}"
                );
            }

            // A grid that comes after the blocker is blocked as one that was there.
            let mut world = wrapped.clone();
            let blocker = world.add_blocker(area).unwrap();
            let grid = world.grids().last().unwrap().id();
            let contents = world.take_grid(grid).unwrap();
            world.put_grid(contents).unwrap();
            let blocked = |world: &VoxelWorld| {
                let all = world.grids().flat_map(|grid| grid.blocked_voxels());
                let own = all.filter(|it| it.obstacles().any(|token| token == blocker.token()));
                sorted(own.map(|it| wrapped.locate(it.center()).unwrap()))
            };
            assert!(blocked(&world).iter().eq(&expected[0]), "{context}");
            assert!(world.remove_blocker(blocker) && blocked(&world).is_empty());
        }
    }
}

#[test]
fn vacant_voxels_come_once_each_by_the_short_distance() {
    for seed in seeds(60) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let twins = Twins::random(&mut rng);
        let (Twins { ring, wrapped, .. }, point) = (&twins, twins.ring.point(&mut rng, 1, true));
        let distance = |&voxel: &WorldVoxelIndex| {
            let bounds = wrapped.voxel(voxel).unwrap().bounds();
            let images = ring.laps(3).map(|laps| point + laps.as_vec3() * ring.period());
            images
                .map(|image| bounds.closest_point(image).distance_squared(image))
                .fold(f32::MAX, f32::min)
        };
        let found = Vec::from_iter(wrapped.vacant_voxels(point, gridforge::ObstacleMask::ALL));
        let open = twins
            .voxels()
            .into_iter()
            .map(|it| it.0)
            .filter(|&it| !wrapped.voxel(it).unwrap().is_blocked());
        assert!(found.iter().map(distance).is_sorted(), "seed {seed}");
        assert_eq!(sorted(found), sorted(open), "seed {seed}");
    }
}

/// With voxels that no float holds, the period is a rounding error off their planes.
#[test]
fn a_wall_on_the_edge_never_leaks_and_rays_bounce_off_it() {
    for seed in seeds(200) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (size, first, len) =
            (rng.choice([0.1, 0.3, 0.7, 1.0]).unwrap(), rng.i32(-40..40), rng.i32(3..40));
        let [min, max] = [first, first + len].map(|plane| (f64::from(plane) * size) as f32);
        let mut world: VoxelWorld = VoxelWorld::new();
        world.set_wrap(Wrap::new().x(min, max).z(min, max)).unwrap();
        let config = GridConfiguration::new([min, 0.0, min], [max, 0.0, max]);
        let grid = world.add_grid(config.with_voxel_size([size as f32; 3])).unwrap();
        let wall = rng.choice([0, len - 1]).unwrap();
        world
            .set_obstacles(grid, ROCK, gridforge::ObstacleMask::ALL, |index| index.x == wall)
            .unwrap();
        for edge in [min, max, min.next_down(), max.next_down(), min.next_up()] {
            assert!(world.locate([edge, 0.0, edge]).is_some(), "seed {seed}");
        }
        let (mut point, mut heading) = (
            world.voxel(voxel(grid, 1, 0)).unwrap().center(),
            Vec3::new(1.0, 0.0, rng.f32() * 8.0),
        );
        for _ in 0..6 {
            assert!(
                !world.trace().line_of_sight(point, point + heading * (max - min) * 1.1),
                "seed {seed}"
            );
            let hit = world.trace().raycast(point, heading, f32::INFINITY).unwrap();
            assert!(
                hit.distance > size as f32 * 0.4 && hit.normal.x == -heading.x,
                "seed {seed}: {hit:?}"
            );
            (point, heading.x) = (hit.point, -heading.x);
        }
    }
}
