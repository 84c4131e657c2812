use rstest::rstest;

use super::oracle::Oracle;
use super::*;

#[test]
fn a_sweep_stops_between_where_parry_stops_a_slightly_larger_and_smaller_shape() {
    let mut hits = 0;
    for seed in seeds(120) {
        let (stage, mut rng) = Stage::random(seed);
        let (oracle, slack) = (Oracle::new(&stage), stage.slack() + stage.size * 1e-3);
        for _ in 0..25 {
            let body = Solid::random(&mut rng, stage.size, &[0.05, 0.25, 0.3, 0.5, 0.9]);
            let motion = stage.motion(&mut rng, &[0.3, 2.0, 7.0]);
            let Some(from) = stage.free_point(&mut rng, body).filter(|_| motion != Vec3::ZERO)
            else {
                continue;
            };
            let hit = body.sweep(stage.trace(), from, motion);
            let found = hit.map_or(f64::INFINITY, |hit| hit.distance.into());
            // Where edges line up exactly, parry now and then misses, so it gets a second try.
            let [early, again, late] = [(slack, 0.0), (slack * 1.7, slack * 0.3), (-slack, 0.0)]
                .map(|(margin, aside)| {
                    oracle.wall(body.grown(margin), from + Vec3::new(1.0, 0.6, 0.2) * aside, motion)
                });
            let early = if early <= found { early } else { again };
            let case = format!("seed {seed}: {body:?} from {from} by {motion}: {hit:?}");
            assert!(early <= found && found <= late, "{case}, not in {early}..{late}");

            let Some(hit) = hit else { continue };
            let (voxel, center) =
                (stage.world.voxel(hit.voxel).unwrap(), from + motion.normalize() * hit.distance);
            assert!(
                voxel.blocks(WALK) && hit.normal.is_normalized() && hit.normal.dot(motion) < 0.0,
                "{case}"
            );
            let (arm, inward) = (
                stage.world.offset(hit.point, center),
                stage.world.offset(hit.point, voxel.center()),
            );
            assert!(inward.abs().cmple(voxel.bounds().size() / 2.0 + slack).all(), "{case}");
            match body {
                Solid::Ball(radius) => assert!(
                    arm.distance(hit.normal * radius) < (slack * radius).sqrt() * 2.0,
                    "{case}"
                ),
                Solid::Box(half) => assert!(arm.abs().cmple(half + slack * 4.0).all(), "{case}"),
            }
            // It leaves the wall that it bounces off.
            let bounce = body.sweep(stage.trace(), center, motion.reflect(hit.normal));
            assert!(
                bounce.is_none_or(|next| next.voxel != hit.voxel || next.distance > stage.size),
                "{case}"
            );
            hits += 1;
        }
    }
    assert!(hits > 500);
}

#[test]
fn chunks_give_the_answers_of_one_grid_and_a_point_those_of_a_ray() {
    for seed in seeds(100) {
        let ([one, chunks], mut rng) =
            ([Layout::One, Layout::Chunks].map(|it| Stage::new(it, seed)), Rng::with_seed(seed));
        for _ in 0..100 {
            let body = Solid::random(&mut rng, one.size, &[0.0, 0.1, 0.25, 0.5, 1.5]);
            let (from, motion) =
                (one.point(&mut rng), one.motion(&mut rng, &[0.1, 0.5, 3.0, 40.0]));
            let answers = [&one, &chunks].map(|stage| {
                let hit = body.sweep(stage.trace(), from, motion);
                (
                    hit.map(|it| {
                        (place_of(&stage.world, it.voxel), it.distance, it.point, it.normal)
                    }),
                    body.slide(stage.trace(), from, motion),
                )
            });
            assert_eq!(answers[0], answers[1], "seed {seed}: {body:?} from {from} by {motion}");
            let ray = (motion != Vec3::ZERO)
                .then(|| one.trace().raycast(from, motion, motion.as_dvec3().length() as f32));
            assert_eq!(Solid::Ball(0.0).sweep(one.trace(), from, motion), ray.flatten());
        }
    }
}

#[rstest]
fn nothing_snags_on_a_floor_or_in_a_gap_of_its_own_width(
    #[values(1.0, 0.1, 0.7, 48.0)] size: f32,
    #[values(0.1, 0.4, 0.5)] extent: f32,
) {
    let floor = room(size, |place| place.y < 1);
    let wall = room(size, |place| place.x != 3 && (2..5).contains(&place.z));
    for body in [Solid::Ball, |extent| Solid::Box(Vec3::splat(extent))] {
        let resting = Vec3::new(-9.3, 1.0 + extent, -9.0) * size;
        for from in [resting, resting.map(f32::next_down)] {
            assert_eq!(
                body(extent * size).sweep(floor.trace(), from, Vec3::new(18.0, 0.0, 17.0) * size),
                None
            );
            let down = body(extent * size)
                .sweep(floor.trace(), from, Vec3::new(1.0, -0.01, 1.0) * size)
                .unwrap();
            assert!(down.normal == Vec3::Y && down.distance < size * 1e-3);
        }
        let (from, motion) = (Vec3::new(3.5, 0.5, -4.0) * size, Vec3::Z * 14.0 * size);
        assert_eq!(body(size * 0.5).sweep(wall.trace(), from, motion), None);
        assert!(body(size * 0.5002).sweep(wall.trace(), from, motion).is_some());
    }
}

#[rstest]
fn a_shape_may_end_touching_and_may_leave_a_wall_but_not_go_deeper(
    #[values(Solid::Ball(0.5), Solid::Box(Vec3::splat(0.5)), Solid::Box(Vec3::new(0.5, 0.0, 0.5)))]
    body: Solid,
) {
    let world = room(1.0, |place| place.x == 4);
    let sweep = |x: f32, by: f32| {
        body.sweep(world.trace(), Vec3::new(x, 0.0, 0.5), Vec3::X * by)
            .map(|it| (it.distance, it.normal.x))
    };
    assert_eq!(
        [sweep(1.0, 2.5), sweep(1.0, 2.5001), sweep(3.5, 1.0)],
        [None, Some((2.5, -1.0)), Some((0.0, -1.0))]
    );
    for inside in [3.7, 4.2] {
        assert_eq!([sweep(inside, 0.01), sweep(inside, -3.0)], [Some((0.0, -1.0)), None]);
    }
}

#[test]
fn what_is_not_finite_hits_nothing_moves_nothing_and_says_so() {
    let (world, here) = (room(1.0, |place| place.x == 4), Vec3::splat(0.5));
    let bad_motions =
        [Vec3::NAN, Vec3::X * f32::INFINITY].map(|motion| (Solid::Ball(0.5), motion, "motion"));
    let bad_shapes =
        [-1.0, f32::NAN, f32::INFINITY].map(|radius| (Solid::Ball(radius), Vec3::X * 9.0, "shape"));
    for (body, motion, culprit) in bad_motions.into_iter().chain(bad_shapes) {
        assert!(
            logged(|| assert_eq!(body.sweep(world.trace(), here, motion), None)).contains(culprit)
        );
        assert!(
            logged(|| assert_eq!(body.slide(world.trace(), here, motion).position(), here))
                .contains(culprit)
        );
    }
    assert_eq!(
        logged(|| assert_eq!(Solid::Ball(0.5).sweep(world.trace(), here, Vec3::ZERO), None)),
        ""
    );
}

#[test]
fn vast_shapes_motions_and_grids_end_at_once() {
    let (mut world, _) = world_of::<Occupant>(GridConfiguration::new([0.0; 3], [1600.0; 3]));
    let rock = world.voxel_at([1500; 3]).unwrap();
    world.add_obstacle(rock, ROCK).unwrap();
    for (radius, from) in [(0.5, 0.5), (700.0, 0.5), (1.0, -1e6), (1e29, -1e30)] {
        let hit = world.trace().sweep(Sphere::new([from; 3], radius), Vec3::MAX);
        assert_eq!(hit.map(|it| it.voxel), Some(rock), "{radius} from {from}");
    }

    let mut torus: VoxelWorld = VoxelWorld::new();
    torus.set_wrap(Wrap::new().x(0.0, 8.0).z(0.0, 1.0)).unwrap();
    torus.add_grid(GridConfiguration::new([0.0; 3], [8.0, 4.0, 1.0])).unwrap();
    torus.add_obstacle(torus.voxel_at([0, 0, 0]).unwrap(), ROCK).unwrap();
    let (ball, far) = (Sphere::new([4.0, 2.5, 0.5], 1.0), Vec3::new(1e30, 0.0, 1e29));
    assert!(logged(|| assert_eq!(torus.trace().sweep(ball, far), None)).contains("64 periods"));
    assert!(
        logged(|| assert_eq!(torus.trace().slide(ball, far).normals(), [])).contains("64 periods")
    );
    assert!(
        logged(|| assert!(torus.cast(ball.center(), far).first().is_none())).contains("64 periods")
    );
    assert!(torus.trace().sweep(Sphere::new([4.0, 2e30, 0.5], 1e30), Vec3::Y * -3e30).is_some());
}

/// A grid's proportions decide how its bits are packed, and so how a small box is read from them.
#[test]
fn a_short_sweep_finds_a_lone_voxel_in_a_grid_of_any_proportions() {
    for seed in seeds(300) {
        let mut rng = Rng::with_seed(seed);
        let size = IVec3::from([(); 3].map(|()| rng.choice([1, 2, 3, 9, 20, 70]).unwrap()));
        let rock = size.map(|side| rng.i32(0..side));
        let (mut world, grid) =
            world_of::<Occupant>(GridConfiguration::new(Vec3::ZERO, size.as_vec3()));
        world.set_obstacles(grid, ROCK, WALK, |index| IVec3::from(index) == rock).unwrap();
        for _ in 0..100 {
            let half = Vec3::from([(); 3].map(|()| rng.choice([0.2, 0.45, 0.9, 2.2]).unwrap()));
            let away = rock.map(|_| rng.i32(-3..=3));
            let from = (rock + away).clamp(IVec3::ZERO, size - 1).as_vec3() + 0.5;
            let way = rock.as_vec3() + 0.5 - from;
            let is_met = way != Vec3::ZERO && (way.abs() * 0.9).cmplt(half + 0.5).all();
            let hit = Solid::Box(half).sweep(world.trace(), from, way * 0.1);
            let is_close = (way.abs() * 0.9 - half - 0.5).abs().min_element() < 1e-4;
            assert!(
                is_close || hit.is_some() == is_met,
                "seed {seed}: {half} from {from}: {hit:?}"
            );
        }
    }
}
