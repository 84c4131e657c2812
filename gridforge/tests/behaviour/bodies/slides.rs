use rstest::rstest;

use super::*;

/// Slides a body on and on, at every speed, and checks each step.
fn wander(stage: &Stage, rng: &mut Rng, steps: usize, label: &str) {
    let body = Solid::random(rng, stage.size, &[0.0, 0.1, 0.3, 0.45, 0.5, 0.8]);
    let body = if rng.u8(..20) == 0 { Solid::Ball(1e-9) } else { body };
    let Some(mut position) = stage.free_point(rng, body) else { return };
    let mut motion = Vec3::ZERO;
    for _ in 0..steps {
        if rng.u8(..3) == 0 {
            motion = stage.motion(rng, &[1e-5, 0.01, 0.3, 1.0, 5.0, 300.0]);
        }
        let slide = body.slide(stage.trace(), position, motion);
        let (end, slack) = (slide.position(), stage.slack());
        let case = || format!("{label}: {body:?} from {position} by {motion}: {slide:?}");
        // Only a gap that rounding has made a little too narrow can leave it a few floats inside.
        // So can one between a wall and a maximum face of the map, since the centre stays a float short of that.
        let is_at_rim = end.map(f32::next_up).cmpge(stage.bounds.max).any();
        let is_squeezed =
            stage.layout == Layout::Mixed && matches!(body, Solid::Ball(_)) && is_at_rim;
        let fits_badly = stage.size % 1.0 != 0.0 || stage.layout == Layout::Hexes || is_squeezed;
        assert!(stage.is_open(end) && end == stage.world.wrapped(end), "{}", case());
        assert!(
            stage.is_free(body, end) || fits_badly && stage.is_free(body.grown(-slack), end),
            "{}",
            case()
        );
        assert!(slide.normals().iter().all(|it| it.is_normalized()), "{}", case());
        if motion.length() < stage.size * 5.0 || stage.layout != Layout::Wrapped {
            let moved = stage.world.offset(position, end);
            assert!(moved.length() <= motion.length() * 1.0001 + slack, "{}", case());
            assert!(moved.dot(motion.normalize_or_zero()) >= -slack, "{}", case());
            assert!(!slide.normals().is_empty() || moved.distance(motion) <= slack, "{}", case());
        }
        position = end;
    }
}

#[test]
fn a_slide_ends_in_the_open_on_every_kind_of_map() {
    // The last ones start a box where its centre is rounded off the map.
    for seed in seeds(300).chain([614, 705, 2318, 6512, 9374]) {
        let (stage, mut rng) = Stage::random(seed);
        (0..4).for_each(|_| wander(&stage, &mut rng, 60, &format!("seed {seed}")));
    }
}

#[rstest]
#[ignore = "needs GRIDFORGE_DATA"]
fn a_slide_ends_in_the_open_on_the_published_maps(
    #[values("AR0011SR", "Berlin_0_256", "battleground")] name: &str,
) {
    let folder = std::env::var("GRIDFORGE_DATA").unwrap();
    let text = std::fs::read_to_string(format!("{folder}/maps/{name}.map")).unwrap();
    let rows: Vec<_> = text.lines().skip(4).map(str::as_bytes).collect();
    let bounds = Aabb::new([0.0; 3], [rows[0].len() as f32, 1.0, rows.len() as f32]);
    let (mut world, grid) = world_of(GridConfiguration::new(bounds.min, bounds.max));
    world
        .set_obstacles(grid, ROCK, WALK, |it| !b".GS".contains(&rows[it.z as usize][it.x as usize]))
        .unwrap();
    let stage = Stage { world, layout: Layout::One, bounds, size: 1.0, is_flat: true };
    seeds(300)
        .for_each(|seed| wander(&stage, &mut Rng::with_seed(seed), 300, &format!("seed {seed}")));
}

/// Each ends under an edge, between two faces that leave it exactly one float.
#[rstest]
#[case(676, [193.95674, 6.282799, -181.82068], [-1611.4156, 0.0, 8716.6455])]
#[case(982, [176.0, 21.430738, 129.9761], [-33.41266, -77.946106, 147.66557])]
#[case(2044, [-40.888428, 0.0, 31.600986], [-9.6, 0.0, 0.0])]
fn a_ball_settles_in_the_middle_of_a_gap_of_its_own_width(
    #[case] seed: u64,
    #[case] start: [f32; 3],
    #[case] motion: [f32; 3],
) {
    let (stage, ball) = (Stage::random(seed).0, Solid::Ball(16.0));
    let slide = ball.slide(stage.trace(), start.into(), motion.into());
    assert!(stage.is_free(ball, slide.position()), "{slide:?}");
}

/// Three voxels that are open, missing and blocked meet at the centre, which a box gives only roughly.
#[test]
fn a_box_at_a_corner_of_the_map_is_not_rounded_into_a_wall() {
    let corner = Vec3::new(11.0, 0.5, 4.0);
    for [open, wall] in
        [[[10, 3], [11, 4]], [[11, 3], [10, 4]], [[10, 4], [11, 3]], [[11, 4], [10, 3]]]
    {
        let index = |[x, z]: [i32; 2]| VoxelIndex::from(IVec3::new(x, 0, z));
        let config = GridConfiguration::new([0.0; 3], [16.0, 1.0, 16.0]);
        let (mut world, grid) =
            world_of::<Occupant>(config.with_sparse_voxels([open, wall].map(index)));
        world.set_obstacles(grid, ROCK, WALK, |it| it == index(wall)).unwrap();
        let inside = Vec3::new(open[0] as f32, 0.0, open[1] as f32);
        let start = corner.clamp(inside, (inside + 1.0).map(f32::next_down));
        for half in [Vec3::new(0.0, 0.5, 0.5), Vec3::new(0.5, 0.5, 0.0), Vec3::new(5.5, 0.5, 0.0)] {
            for motion in [corner - inside - 0.5, Vec3::ZERO] {
                let end = Solid::Box(half).slide(world.trace(), start, motion).position();
                let voxel = world.locate(end).and_then(|it| world.voxel(it));
                assert!(voxel.is_some_and(|it| !it.is_blocked()), "{half} from {start}: {end}");
            }
        }
    }
}

#[test]
fn nothing_passes_a_wall_of_voxels_that_meet_only_at_their_edges() {
    for seed in seeds(200) {
        let mut rng = Rng::with_seed(seed);
        let size = rng.choice([1.0, 0.1, 0.7]).unwrap();
        let world = room(size, |place| place.x + place.z == -1);
        let body = Solid::random(&mut rng, size, &[0.0, 0.0, 1e-30, 1e-6, 0.2, 1.5]);
        let mut position = Vec3::new(4.0, rng.choice([0.0, 0.5]).unwrap(), 4.0) * size;
        for _ in 0..60 {
            let plane = rng.i32(-5..5) as f32;
            let joint = Vec3::new(plane, 0.0, -plane) * size;
            let way = rng.choice([
                (joint - position).with_y(0.0),
                Vec3::new(-1.0, 0.0, -1.0),
                Vec3::NEG_X,
                Vec3::ONE,
            ]);
            position = body
                .slide(
                    world.trace(),
                    position,
                    way.unwrap() * rng.choice([0.1, 1.0, 2.0, 1e9]).unwrap(),
                )
                .position();
            let place = place_of(&world, world.locate(position).unwrap());
            assert!(place.x + place.z >= 0, "seed {seed}: {body:?} at {position}");
        }
    }
}

#[rstest]
fn a_character_walks_at_full_speed_on_the_ground_and_rests_in_a_corner(
    #[values(1.0, 0.1, 0.7)] size: f32,
    #[values(Solid::Ball(0.4), Solid::Box(Vec3::new(0.3, 0.9, 0.3)), Solid::Ball(0.0))] body: Solid,
) {
    let body = match body {
        Solid::Ball(radius) => Solid::Ball(radius * size),
        Solid::Box(half) => Solid::Box(half * size),
    };
    let world = room(size, |place| place.y < 0 || place.x >= 0 || place.z >= 8);
    let (motion, start) = (Vec3::new(0.125, -0.3, 0.25) * size, Vec3::new(-6.0, 2.0, -10.0) * size);
    let mut slide = body.slide(world.trace(), start, Vec3::Y * -9.0 * size);
    for tick in 0..120 {
        let before = slide.position();
        slide = body.slide(world.trace(), before, motion);
        let moved = slide.position() - before;
        assert!(
            slide.normals().contains(&Vec3::Y) && (moved.y == 0.0 || tick == 0),
            "tick {tick}: {slide:?}"
        );
        assert!(
            tick > 40 || moved.distance(motion.with_y(0.0)) < size * 1e-5,
            "tick {tick}: {slide:?}"
        );
        assert!(tick > 66 || (moved.z - motion.z).abs() < size * 1e-5, "tick {tick}: {slide:?}");
        assert!(
            tick < 75 || moved == Vec3::ZERO && slide.normals().len() == 3,
            "tick {tick}: {slide:?}"
        );
    }
    let jump = body.slide(world.trace(), slide.position(), Vec3::new(-1.0, 1.0, -1.0) * size);
    assert_eq!(jump.normals(), []);
}

#[test]
fn a_steady_push_never_makes_a_body_go_to_and_fro() {
    for seed in seeds(300) {
        let (stage, mut rng) = Stage::random(seed);
        let (body, motion) = (
            Solid::random(&mut rng, stage.size, &[0.0, 0.3, 0.4, 0.5]),
            stage.motion(&mut rng, &[0.4]),
        );
        let Some(start) =
            stage.free_point(&mut rng, body).filter(|_| stage.layout != Layout::Wrapped)
        else {
            continue;
        };
        let next = |&position: &Vec3| Some(body.slide(stage.trace(), position, motion).position());
        let mut path: Vec<_> = std::iter::successors(Some(start), next).take(150).collect();
        path.dedup();
        let returns = path.iter().enumerate().find(|&(nth, it)| path[..nth].contains(it));
        assert_eq!(returns, None, "seed {seed}: {body:?} by {motion}: {path:?}");
    }
}

#[test]
fn a_ball_rolls_into_a_gap_of_its_own_width_and_through() {
    for seed in seeds(300) {
        let mut rng = Rng::with_seed(seed);
        let (size, width) = (rng.choice([1.0, 0.1, 0.7, 32.0]).unwrap(), rng.i32(1..=3));
        let world =
            room(size, |place| !(2..2 + width).contains(&place.x) && (0..4).contains(&place.z));
        let (radius, speed) = (width as f32 / 2.0, rng.choice([0.05, 0.3, 2.0, 30.0]).unwrap());
        let mut position =
            Vec3::new(2.0 + radius * (0.4 + 1.2 * rng.f32()), 0.5, -radius - 0.1) * size;
        let motion = Vec3::new(rng.choice([0.0, 0.1, -0.1]).unwrap(), 0.0, 1.0) * speed * size;
        for _ in 0..(12.0 / speed) as u32 + 3 {
            position = world.trace().slide(Sphere::new(position, radius * size), motion).position();
        }
        assert!(
            position.z > 5.0 * size,
            "seed {seed}: {radius} x {size} by {motion} stuck at {position}"
        );
    }
}

#[rstest]
fn a_body_in_a_corridor_of_its_own_width_loses_no_speed(
    #[values(1.0, 0.1, 0.7)] size: f32,
    #[values(Solid::Ball, |extent| Solid::Box(Vec3::splat(extent)))] body: fn(f32) -> Solid,
) {
    let (world, mut position) =
        (room(size, |place| place.x != 7 || place.y != -3), Vec3::new(7.5, -2.5, -10.0) * size);
    for tick in 0..60 {
        let sway = Vec3::new([0.2, -0.3, 0.0][tick % 3], [-0.2, 0.1][tick % 2], 0.3);
        position = body(size / 2.0).slide(world.trace(), position, sway * size).position();
    }
    assert!(position.distance(Vec3::new(7.5, -2.5, 8.0) * size) < size * 1e-4, "{position}");
}

#[test]
fn missing_voxels_stop_the_centre_and_a_wrapped_edge_does_not() {
    let (world, _) = cube(&[]);
    let slide = world.trace().slide(Sphere::new(at(4.0, 4.0), 2.0), [-9.0, 0.0, 3.0]);
    assert_eq!((slide.position(), slide.normals()), (at(0.0, 7.0), &[Vec3::X][..]));
    let outside = world.trace().slide(Sphere::new(at(-4.0, 4.0), 2.0), [-9.0, 0.0, 3.0]);
    assert_eq!(outside.position(), at(-13.0, 7.0));

    let mut torus: VoxelWorld = VoxelWorld::new();
    torus.set_wrap(Wrap::new().x(0.0, 16.0)).unwrap();
    let grid = torus.add_grid(cube_config()).unwrap();
    torus.set_obstacles(grid, ROCK, WALK, |index| index.x == 1).unwrap();
    assert_eq!(
        torus.trace().slide(Sphere::new(at(14.0, 4.0), 0.5), [5.0, 0.0, 1.0]).position(),
        at(0.5, 5.0)
    );
    assert_eq!(
        torus.trace().slide(Sphere::new(at(14.0, 4.0), 1.5), [5.0, 0.0, 1.0]).position(),
        at(15.5, 5.0)
    );
}

#[test]
fn an_occupant_slides_with_its_own_radius_and_mask_and_only_capacity_refuses_it() {
    let (mut world, grid) = world_of(cube_config().with_voxel_capacity(1));
    world.set_obstacles(grid, ROCK, WALK, |index| index.x == 8).unwrap();
    for (id, mask) in [(1, WALK), (2, SIGHT), (3, WALK)] {
        let unit = Occupant::new(id, at(id as f32, 4.0));
        world.register_with(unit, Body::ball(1.5).stopped_by(mask)).unwrap();
    }
    assert_eq!(world.move_and_slide(1, [9.0, 0.0, 0.0]).unwrap().normals(), [Vec3::NEG_X]);
    assert_eq!(world.move_and_slide(2, [9.0, 0.0, 0.0]).unwrap().normals(), []);
    assert_eq!(
        world.move_and_slide(3, [9.0, 0.0, 0.0]),
        Err(OccupantError::Full { voxel: voxel(grid, 6, 4), capacity: 1 })
    );
    assert!(logged(|| assert!(world.move_and_slide(3, Vec3::NAN).is_ok())).contains("not finite"));
    assert!(world.occupants().map(|unit| unit.position.x).eq([6.5, 11.0, 3.0]));
    assert_eq!(world.move_and_slide(9, Vec3::X), Err(OccupantError::UnknownId { id: 9.into() }));
}

#[rstest]
fn a_body_at_the_end_of_the_map_is_not_in_the_wall_of_a_chunk_that_comes_later(
    #[values(0.0, 0.4, 3.0)] radius: f32,
    #[values(0.5, 2.0, 0.7, 100.0)] speed: f32,
    #[values(Vec3::X, Vec3::Y, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z)] way: Vec3,
) {
    let (mut world, _) = world_of(GridConfiguration::new(Vec3::ZERO, [8.0; 3]));
    world.register_with(Occupant::new(1, [4.0; 3]), Body::ball(radius)).unwrap();
    for _ in 0..(4.0 / speed).ceil() as u32 {
        world.move_and_slide(1, way * speed).unwrap();
    }
    let chunk = world.add_grid(GridConfiguration::new(way * 8.0, way * 8.0 + 8.0)).unwrap();
    world.set_obstacles(chunk, ROCK, WALK, |_| true).unwrap();

    let position = world.occupant(1).unwrap().position;
    assert!(position.distance(4.0 + way * 4.0) < 1e-5);
    assert_eq!(world.locate(position), world.home(1));
    let along = way.any_orthonormal_vector();
    assert!(world.move_and_slide(1, along + way).is_ok());
    let end = world.move_and_slide(1, -way).unwrap().position();
    assert!(((position - end).dot(way) - 1.0).abs() < 1e-5, "{end}");
}
