//! Long runs of slides with gravity, held to the distance from the walls.

use std::f64::consts::SQRT_2;

use super::distance::Walls;
use super::*;

/// A game's motion: a way that changes now and then, and some gravity or a jump.
fn next_motion(stage: &Stage, rng: &mut Rng, last: Vec3) -> Vec3 {
    if last != Vec3::ZERO && rng.u8(..6) > 0 {
        return last;
    }
    let lift =
        if stage.is_flat { 0.0 } else { rng.choice([-0.1, -0.1, -0.01, -0.4, 0.3]).unwrap() };
    stage.motion(rng, &[0.01, 0.1, 0.3, 1.0]).with_y(lift * stage.size)
}

#[test]
fn a_shape_that_can_go_on_does() {
    let (mut free, mut stopped) = (0, 0);
    for seed in seeds(60) {
        let (stage, mut rng) = Stage::random(seed);
        let (walls, slack) = (Walls::of(&stage), stage.slack());
        let body = Solid::random(&mut rng, stage.size, &[0.1, 0.3, 0.45, 0.5]);
        let Some(mut position) = stage.free_point(&mut rng, body) else { continue };
        let mut motion = Vec3::ZERO;
        for _ in 0..200 {
            motion = next_motion(&stage, &mut rng, motion);
            let from = position;
            let slide = body.slide(stage.trace(), from, motion);
            position = slide.position();
            let case = || format!("seed {seed}: {body:?} from {from} by {motion}: {slide:?}");
            let moved = stage.world.offset(from, position);
            let is_on_map = |way: Vec3| {
                let aside = || {
                    cells(IVec3::splat(2))
                        .map(|it| (it * 2 - 1).as_vec3() * (way.abs() / 64.0 + slack))
                };
                let points = (0..=32).map(|step| from + way * step as f32 / 32.0);
                points
                    .flat_map(|it| aside().map(move |by| it + by))
                    .all(|it| stage.world.locate(it).is_some())
            };
            // Between two of its steps, the oracle can miss half of one.
            let gap = f64::from(motion.length() / 64.0);
            if is_on_map(motion) && walls.depth_along(body, from, motion, 32) < -gap {
                assert!(moved.distance(motion) <= slack, "{}", case());
                free += 1;
            }
            if moved != Vec3::ZERO || motion.length() < slack * 20.0 {
                continue;
            }
            // It is at rest, so each step that goes its way must lead into a wall or off the map.
            stopped += 1;
            let here = walls.depth(body, from.as_dvec3()).max(0.0);
            let axes = cells(IVec3::splat(3)).map(|it| (it - 1).as_vec3());
            let others = (0..20).map(|_| stage.motion(&mut rng, &[1.0])).collect::<Vec<_>>();
            for way in axes.chain(others).filter_map(Vec3::try_normalize) {
                let step = way * (stage.size * 0.03).max(slack * 20.0);
                let is_open = way.dot(motion.normalize()) > 0.2
                    && is_on_map(step)
                    && walls.depth_along(body, from, step, 16) <= here + 1e-9;
                assert!(!is_open, "{}, but {step} is open", case());
            }
        }
    }
    assert!(free > 1000 && stopped > 1000, "{free}, {stopped}");
}

#[test]
fn a_sunk_shape_goes_no_deeper_and_no_further_than_its_motion() {
    let mut sunk = 0;
    for seed in seeds(120) {
        let (stage, mut rng) = Stage::random(seed);
        let (walls, slack) = (Walls::of(&stage), stage.slack());
        let body = Solid::random(&mut rng, stage.size, &[0.3, 0.4, 0.5, 0.8]);
        let growth = rng.choice([0.0, 1e-5, 1e-3, 0.05, 0.2]).unwrap() * stage.size;
        let small = body.grown(-growth);
        // A box's shortest way out of a hex can lead into the next. Then only its growth bounds its depth.
        let is_measured = stage.layout != Layout::Hexes || matches!(body, Solid::Ball(_));
        let Some(mut position) = stage.free_point(&mut rng, small) else { continue };
        let mut shallowest = 0.0;
        let mut motion = Vec3::ZERO;
        for tick in 0..300 {
            // A smaller one is pressed against something, and then it grows.
            if tick == 0 || shallowest == 0.0 && rng.u8(..10) == 0 {
                position =
                    small.slide(stage.trace(), position, stage.motion(&mut rng, &[3.0])).position();
                shallowest = if is_measured {
                    walls.depth(body, position.as_dvec3()).max(0.0)
                } else {
                    f64::from(growth) * SQRT_2
                };
            }
            motion = next_motion(&stage, &mut rng, motion);
            let from = position;
            let slide = body.slide(stage.trace(), from, motion);
            position = slide.position();
            let case = || format!("seed {seed}: {body:?} from {from} by {motion}: {slide:?}");
            let now = walls.depth(body, position.as_dvec3()).max(0.0);
            assert!(now <= shallowest + f64::from(slack), "{}: {now} after {shallowest}", case());
            assert!(stage.is_open(position), "{}", case());
            let moved = stage.world.offset(from, position);
            assert!(moved.length() <= motion.length() + slack, "{}", case());
            // A sweep is stopped where the slide turns.
            if body
                .sweep(stage.trace(), from, motion)
                .is_some_and(|it| it.distance < motion.length() - slack)
            {
                assert!(!slide.normals().is_empty(), "{}", case());
            }
            sunk += u32::from(now > f64::from(slack));
            shallowest = if is_measured || now == 0.0 { shallowest.min(now) } else { shallowest };
        }
    }
    assert!(sunk > 500, "{sunk}");
}

/// A cube from 0 to 8 in a space from -8 to 16, which is cut along x into a grid for each size of voxel.
fn block(sizes: &[f32], origin: Vec3) -> VoxelWorld {
    let mut world = VoxelWorld::new();
    for (nth, &size) in sizes.iter().enumerate() {
        let [from, to] = [nth, nth + 1].map(|cut| (24 * cut / sizes.len()) as f32 - 8.0);
        let min = Vec3::new(from, -8.0, -8.0);
        let config = GridConfiguration::new(origin + min, origin + Vec3::new(to, 16.0, 16.0));
        let grid = world.add_grid(config.with_voxel_size([size; 3])).unwrap();
        let is_inside = |index| {
            let middle = min + (IVec3::from(index).as_vec3() + 0.5) * size;
            middle.min_element() > 0.0 && middle.max_element() < 8.0
        };
        world.set_obstacles(grid, ROCK, WALK, is_inside).unwrap();
    }
    world
}

#[test]
fn a_block_of_many_voxels_acts_as_one_large_voxel() {
    let mut met = 0;
    for origin in [Vec3::ZERO, Vec3::new(8000.0, 0.0, -8000.0)] {
        let one = block(&[8.0], origin);
        let many = [block(&[1.0], origin), block(&[2.0, 0.5], origin)];
        for seed in seeds(150) {
            let mut rng = Rng::with_seed(seed);
            let body = Solid::random(&mut rng, 1.0, &[0.3, 0.5, 0.9, 1.7]);
            let extent = body.extent();
            let (axis, is_above) = (rng.usize(..3), rng.bool());
            let depth = rng.choice([0.0, 1e-3, 0.1, 0.28, extent[axis] + 0.4]).unwrap();
            let mut position =
                Vec3::from([(); 3].map(|()| [3.0, 4.0, 2.0 + rng.f32() * 4.0][rng.usize(..3)]));
            position[axis] =
                if is_above { 8.0 + extent[axis] - depth } else { depth - extent[axis] };
            position += origin;
            let inward = Vec3::AXES[axis] * if is_above { -0.05 } else { 0.05 };
            let mut motion = Vec3::ZERO;
            for tick in 0..100 {
                if tick % 25 == 0 {
                    motion = Vec3::from([(); 3].map(|()| rng.f32() - 0.5)) * 0.5;
                    motion[axis] = 0.0;
                    motion += inward * rng.choice([0.0, 1.0, 1.0, 5.0, -0.2]).unwrap();
                }
                let expected = body.slide(one.trace(), position, motion);
                let sweep = |world: &VoxelWorld| {
                    body.sweep(world.trace(), position, motion).map(|it| it.distance)
                };
                for world in &many {
                    let slide = body.slide(world.trace(), position, motion);
                    let case = format!(
                        "seed {seed}: {body:?} from {position} by {motion}: {slide:?}, not {expected:?}"
                    );
                    let slack = position.abs().max_element() * 2e-7 + 1e-5;
                    let is_same = |(a, b): (&Vec3, &Vec3)| a.distance(*b) < 1e-3;
                    assert!(slide.position().distance(expected.position()) <= slack, "{case}");
                    assert_eq!(slide.normals().len(), expected.normals().len(), "{case}");
                    assert!(slide.normals().iter().zip(expected.normals()).all(is_same), "{case}");
                    assert_eq!(slide.is_on_ground(), expected.is_on_ground(), "{case}");
                    assert_eq!(sweep(world).is_some(), sweep(&one).is_some(), "{case}");
                }
                met += expected.normals().len();
                position = expected.position();
            }
        }
    }
    assert!(met > 3000, "{met}");
}
