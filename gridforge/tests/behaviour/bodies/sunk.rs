//! Shapes that start in a wall, fit a gap exactly, or are far from the origin, where the answer is plain.

use rstest::rstest;

use super::*;

const BALL: Solid = Solid::Ball(0.5);
const CUBE: Solid = Solid::Box(Vec3::splat(0.5));

fn repeated(world: &VoxelWorld, body: Solid, from: Vec3, motion: Vec3, times: u32) -> Vec3 {
    (0..times).fold(from, |position, _| body.slide(world.trace(), position, motion).position())
}

fn walled(min: Vec3, size: [f32; 3], is_wall: impl Fn(VoxelIndex) -> bool) -> VoxelWorld {
    let (mut world, grid) = world_of(GridConfiguration::new(min, min + Vec3::from(size)));
    world.set_obstacles(grid, ROCK, WALK, is_wall).unwrap();
    world
}

#[test]
fn a_ball_passes_a_door_of_its_own_width_under_gravity() {
    let world = walled(Vec3::ZERO, [8.0, 3.0, 3.0], |it| it.y == 0 || it.x == 3 && it.z != 1);
    assert!(repeated(&world, BALL, Vec3::splat(1.5), Vec3::new(0.2, -0.1, -0.004), 300).x > 7.0);

    for seed in seeds(300) {
        let mut rng = Rng::with_seed(seed);
        let size = rng.choice([1.0, 0.1, 0.7, 32.0]).unwrap();
        let first = Vec3::from([(); 3].map(|()| rng.choice([0.0, 0.0, -5.0, 3001.0]).unwrap()));
        let config =
            GridConfiguration::new(first * size, (first + Vec3::new(8.0, 3.0, 3.0)) * size);
        let (mut world, grid) = world_of(config.with_voxel_size([size; 3]));
        world.set_obstacles(grid, ROCK, WALK, |it| it.y == 0 || it.x == 3 && it.z != 1).unwrap();
        let sunk = rng.choice([0.0, 0.0, 0.001, 0.1]).unwrap();
        let from = (first + Vec3::new(1.5, 1.5 - sunk, 1.3 + rng.f32() * 0.4)) * size;
        let speed = rng.choice([0.02, 0.2, 0.9]).unwrap();
        let motion = Vec3::new(1.0, -rng.f32() * 2.0, (rng.f32() - 0.5) * 0.3) * speed * size;
        let end = repeated(&world, Solid::Ball(size / 2.0), from, motion, (8.0 / speed) as u32);
        assert!(end.x > (first.x + 5.0) * size, "seed {seed}: from {from} by {motion} to {end}");
    }
}

/// From 0.5 on, its centre is in the floor too.
#[rstest]
fn a_sunk_shape_goes_along_a_floor_and_stops_at_a_wall(
    #[values(BALL, CUBE)] body: Solid,
    #[values(0.001, 0.01, 0.3, 0.5, 0.75, 2.25)] depth: f32,
    #[values(0.0, -0.125)] gravity: f32,
) {
    let world = room(1.0, |place| place.y < 1 || place.x >= 6);
    let mut position = Vec3::new(-7.5, 1.5 - depth, 1.0);
    for _ in 0..8 {
        let slide = body.slide(world.trace(), position, Vec3::new(1.25, gravity, 0.5));
        assert_eq!(slide.position(), position + Vec3::new(1.25, 0.0, 0.5));
        assert_eq!(slide.normals(), &[Vec3::Y][..usize::from(gravity < 0.0)]);
        assert!(slide.is_on_ground());
        position = slide.position();
    }
    assert_eq!(body.sweep(world.trace(), position, Vec3::NEG_X * 9.0), None);
    let wall = body.sweep(world.trace(), position, Vec3::X * 9.0).unwrap();
    assert!((wall.distance - 3.0).abs() < 1e-6 && wall.normal == Vec3::NEG_X, "{wall:?}");
    let end = repeated(&world, body, position, Vec3::new(0.7, gravity, 0.0), 9);
    assert!(end.distance(position.with_x(5.5)) < 1e-6, "{end}");
    let out = body.slide(world.trace(), position, Vec3::Y * 4.0);
    assert_eq!((out.position(), out.normals()), (position + Vec3::Y * 4.0, &[][..]));
}

#[rstest]
fn a_shape_that_is_sunk_in_a_wall_is_not_thrown_and_lands_on_top_of_the_floor(
    #[values(BALL, CUBE)] body: Solid,
    #[values(1.49, 1.3, 1.0, 0.75)] z: f32,
) {
    let world = walled(Vec3::ZERO, [16.0, 8.0, 4.0], |it| it.z == 0 || it.y == 0);
    let from = Vec3::new(2.5, 4.0, z);
    assert_eq!(repeated(&world, body, from, Vec3::X * 5.0, 1), from.with_x(7.5));
    let end = repeated(&world, body, from, Vec3::new(0.1, -0.1, -0.1), 100);
    assert!((end.x - 12.5).abs() < 1e-4 && (end.y - 1.5).abs() < 1e-5 && end.z == z, "{end}");
}

#[rstest]
fn a_centre_in_the_corner_of_a_floor_and_a_wall_goes_along_both(
    #[values(BALL, CUBE, Solid::Ball(0.01), Solid::Ball(0.0))] body: Solid,
) {
    let world = room(1.0, |place| place.y < 1 || place.x < 1);
    let from = Vec3::new(0.875, 0.75, -5.0);
    assert_eq!(repeated(&world, body, from, Vec3::new(-0.5, -0.5, 0.25), 40), from.with_z(5.0));
    assert_eq!(repeated(&world, body, from, Vec3::ONE, 3), from + 3.0);
}

#[test]
fn a_box_on_the_edge_of_a_voxel_sinks_no_further() {
    let world = walled(Vec3::ZERO, [8.0, 3.0, 3.0], |it| IVec3::from(it) == IVec3::new(2, 0, 1));
    let end = repeated(&world, CUBE, Vec3::new(2.6, 1.4, 1.5), Vec3::new(0.6, -0.05, 0.0), 1);
    assert!(end.distance(Vec3::new(3.2, 1.4, 1.5)) < 1e-6, "{end}");
}

#[rstest]
fn a_shape_walks_along_a_chunk_that_was_loaded_onto_its_rim(
    #[values(BALL, CUBE, Solid::Box(Vec3::new(0.3, 0.9, 0.3)))] body: Solid,
    #[values(1.0, -1.0)] side: f32,
) {
    let mut world = walled(Vec3::ZERO, [8.0; 3], |it| it.y == 0);
    let from = repeated(&world, body, Vec3::new(4.0, 3.0, 1.0), Vec3::new(side, -1.0, 0.0), 6);
    let corner = Vec3::X * side * 8.0;
    let chunk = world.add_grid(GridConfiguration::new(corner, corner + 8.0)).unwrap();
    world.set_obstacles(chunk, ROCK, WALK, |_| true).unwrap();
    let end = repeated(&world, body, from, Vec3::new(side * 0.1, -0.1, 0.25), 20);
    assert!(end.distance(from.with_z(6.0)) < 1e-5, "from {from} to {end}");
}

#[rstest]
fn coarse_floats_on_one_axis_do_not_show_on_another(
    #[values(Solid::Ball(0.4), Solid::Box(Vec3::splat(0.4)))] body: Solid,
    #[values(1e5, -1e5, 1e6)] x: f32,
) {
    let world = walled(Vec3::X * x, [64.0, 4.0, 1.0], |it| it.y == 0);
    let mut position = Vec3::new(x + 2.0, 2.5, 0.5);
    for tick in 0..200 {
        let slide = body.slide(world.trace(), position, Vec3::new(0.19, -0.27, 0.0));
        assert_eq!(slide.position().x, position.x + 0.19);
        position = slide.position();
        assert!(
            tick < 4 || (position.y - 1.4).abs() < 1e-6 && slide.normals() == [Vec3::Y],
            "{slide:?}"
        );
    }
}

#[rstest]
fn a_cast_that_leaves_one_image_of_a_body_meets_the_next(#[values(1.0, -1.0)] way: f32) {
    let mut torus: VoxelWorld = VoxelWorld::new();
    torus.set_wrap(Wrap::new().x(0.0, 10.0)).unwrap();
    torus.add_grid(GridConfiguration::new([0.0; 3], [10.0, 1.0, 1.0])).unwrap();
    torus.register_with(Occupant::new(1, Vec3::ZERO), Body::ball(4.5)).unwrap();
    let cast = torus.cast(Vec3::X * (5.0 - 0.4 * way), Vec3::X * 0.3 * way).with_radius(0.75);
    let impact = cast.first().unwrap();
    assert!((impact.distance() - 0.15).abs() < 1e-5 && impact.normal() == Vec3::X * -way);
}
