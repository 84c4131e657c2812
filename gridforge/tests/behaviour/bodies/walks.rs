//! Characters on stairs.

use rstest::rstest;

use super::distance::Walls;
use super::*;

const PERSON: Solid = Solid::Box(Vec3::new(0.3, 0.9, 0.3));
const BALL: Solid = Solid::Ball(0.45);

/// A shape with its feet at a place, in a world whose voxels have some size. All is given in voxels.
struct Character {
    world: VoxelWorld,
    size: f32,
    body: Solid,
    position: Vec3,
}

impl Character {
    fn new(body: Solid, size: f32, feet: [f32; 3], is_wall: impl Fn(IVec3) -> bool) -> Self {
        let body = match body {
            Solid::Ball(radius) => Solid::Ball(radius * size),
            Solid::Box(half) => Solid::Box(half * size),
        };
        let position = Vec3::from(feet) * size + Vec3::Y * body.extent().y;
        Self { world: room(size, is_wall), size, body, position }
    }

    fn walk(&mut self, motion: [f32; 3], step: f32, ticks: u32) -> Slide {
        let walks = (0..ticks).map(|_| {
            let motion = Vec3::from(motion) * self.size;
            let slide = self.body.walk(self.world.trace(), self.position, motion, step * self.size);
            self.position = slide.position();
            slide
        });
        walks.collect::<Vec<_>>().pop().unwrap()
    }

    #[track_caller]
    fn assert_at(&self, expected: [f32; 3]) {
        let feet = (self.position - Vec3::Y * self.body.extent().y) / self.size;
        assert!(
            feet.distance(expected.into()) < 1e-3,
            "{:?} is at {feet}, not {expected:?}",
            self.body
        );
    }
}

#[rstest]
fn stairs_cost_no_speed_on_the_way_up_and_are_a_fall_on_the_way_down(
    #[values(PERSON, BALL)] body: Solid,
    #[values(1.0, 0.1, 0.7, 32.0)] size: f32,
    #[values(0.02, 0.125, 0.5)] speed: f32,
    #[values(0.0, -0.01, -0.3)] gravity: f32,
    #[values(0.0, 0.001)] sunk: f32,
) {
    let stairs = |place: IVec3| place.y < (place.x + 1).clamp(0, 4);
    let mut it = Character::new(body, size, [-2.0, -sunk, 0.5], stairs);
    let ticks = (8.0 / speed).round() as u32;
    assert!(it.walk([speed, gravity, speed / 4.0], 1.0, ticks).is_on_ground());
    it.assert_at([6.0, 4.0, 2.5]);

    assert!(!it.walk([-7.0, 0.0, 0.0], 1.0, 1).is_on_ground());
    it.assert_at([-1.0, 4.0, 2.5]);
    it.walk([0.0, -0.5, 0.0], 1.0, 3);
    it.assert_at([-1.0, 2.5, 2.5]);
}

#[rstest]
fn a_ledge_is_climbed_if_it_is_no_higher_than_the_step(
    #[values(PERSON, BALL)] body: Solid,
    #[values(1.0, 0.1, 0.7)] size: f32,
    #[values(1, 3)] height: i32,
) {
    let ledge = |place: IVec3| place.y < if place.x >= 0 { height } else { 0 };
    let mut it = Character::new(body, size, [-2.0, 0.0, 0.5], ledge);
    let stopped = it.walk([0.25, -0.1, 0.0], height as f32 - 0.001, 20);
    assert!(stopped.is_on_ground() && stopped.normals().contains(&Vec3::NEG_X));
    it.assert_at([-body.extent().x, 0.0, 0.5]);

    let climbed = it.walk([1.0, -0.1, 0.0], height as f32, 1);
    assert!(climbed.is_on_ground() && climbed.normals() == [Vec3::Y], "{climbed:?}");
    it.assert_at([1.0 - body.extent().x, height as f32, 0.5]);
}

#[rstest]
#[case::over_the_ledge(|place: IVec3| place.y >= 2 && place.x >= 0, false)]
#[case::over_its_head(|place: IVec3| place.y >= 2 && place.x < 0, false)]
#[case::with_just_room(|place: IVec3| place.y >= 3, true)]
#[case::a_lintel_below_the_full_step(|place: IVec3| place.y >= 3 && place.x >= 0, true)]
fn a_step_takes_room_above(#[case] ceiling: fn(IVec3) -> bool, #[case] climbs: bool) {
    let is_wall = |place: IVec3| place.y < i32::from(place.x >= 0) || ceiling(place);
    let mut it = Character::new(PERSON, 1.0, [-2.0, 0.0, 0.5], is_wall);
    it.walk([0.25, -0.1, 0.0], 2.5, 16);
    it.assert_at(if climbs { [2.0, 1.0, 0.5] } else { [-0.3, 0.0, 0.5] });
}

#[rstest]
fn in_a_corner_it_climbs_the_step_and_not_the_wall(#[values(PERSON, BALL)] body: Solid) {
    let is_wall = |place: IVec3| place.y < i32::from(place.x >= 0) || place.z >= 1;
    let mut it = Character::new(body, 1.0, [-2.0, 0.0, -1.0], is_wall);
    assert!(it.walk([0.25, -0.1, 0.3], 1.0, 16).normals().contains(&Vec3::NEG_Z));
    it.assert_at([2.0, 1.0, 1.0 - body.extent().z]);
}

#[rstest]
fn it_climbs_only_from_the_ground(#[values(PERSON, BALL)] body: Solid) {
    let (reach, ledge) = (body.extent().x, |place: IVec3| place.y < i32::from(place.x >= 0));
    for (height, fall, end) in [
        (0.2, 0.0, [-reach, 0.2, 0.5]),
        (0.2, -0.1, [-reach, 0.1, 0.5]),
        (0.0, 0.1, [-reach, 0.1, 0.5]),
        (0.2, -0.3, [1.0, 1.0, 0.5]),
    ] {
        let mut it = Character::new(body, 1.0, [-1.0, height, 0.5], ledge);
        assert_eq!(it.walk([2.0, fall, 0.0], 1.0, 1).is_on_ground(), end[1] == 1.0);
        it.assert_at(end);
    }
}

#[test]
fn over_a_fence_it_is_set_down_no_lower_than_it_was() {
    let fence = |place: IVec3| place.y < [0, 1, -5][(place.x.signum() + 1) as usize];
    let mut it = Character::new(PERSON, 1.0, [-1.0, 0.0, 0.5], fence);
    assert!(!it.walk([4.0, -0.1, 0.0], 1.0, 1).is_on_ground());
    it.assert_at([3.0, 0.0, 0.5]);
}

#[rstest]
fn a_step_height_that_is_no_length_climbs_nothing_and_says_so(
    #[values(-1.0, f32::NAN, f32::INFINITY)] step: f32,
) {
    let mut it =
        Character::new(PERSON, 1.0, [-1.0, 0.0, 0.5], |place| place.y < i32::from(place.x >= 0));
    assert!(logged(|| _ = it.walk([2.0, -0.1, 0.0], step, 1)).contains("step height"));
    it.assert_at([-0.3, 0.0, 0.5]);
    assert_eq!(logged(|| _ = it.walk([2.0, -0.1, 0.0], f32::MAX, 1)), "");
    it.assert_at([1.7, 1.0, 0.5]);
}

#[test]
fn a_walk_is_a_slide_unless_a_step_gets_it_further() {
    let mut climbs = 0;
    for seed in seeds(300) {
        let (stage, mut rng) = Stage::random(seed);
        let (walls, slack) = (Walls::of(&stage), stage.slack());
        let body = Solid::random(&mut rng, stage.size, &[0.1, 0.3, 0.45]);
        let step = rng.choice([0.0, 0.5, 1.0, 1.0, 2.0]).unwrap() * stage.size;
        let Some(mut position) = stage.free_point(&mut rng, body) else { continue };
        let mut motion = Vec3::ZERO;
        for tick in 0..200 {
            if tick % 10 == 0 {
                let rise = rng.choice([-0.3, -0.1, -0.1, 0.2]).unwrap() * stage.size;
                motion = stage.motion(&mut rng, &[0.1, 0.4, 1.5]).with_y(rise);
            }
            let from = position;
            let slide = body.slide(stage.trace(), from, motion);
            let walk = body.walk(stage.trace(), from, motion, step);
            position = walk.position();
            let case =
                || format!("seed {seed}: {body:?} from {from} by {motion}: {walk:?}, {slide:?}");
            let depth = |by: f32| walls.depth(body, (position + Vec3::Y * by).as_dvec3());
            assert!(stage.is_open(position) && depth(0.0) <= slack.into(), "{}", case());
            // What it stands on is in the way of going down, and what is squarely in that way is ground.
            let drop = (stage.size * 1e-3).max(slack * 10.0);
            assert!(!walk.is_on_ground() || depth(0.0) > (-slack).into(), "{}", case());
            assert!(walk.is_on_ground() || depth(-drop) < f64::from(drop) * 0.9999, "{}", case());
            if walk != slide {
                let short = |it: Slide| {
                    (stage.world.offset(from, it.position()) - motion).with_y(0.0).length()
                };
                let rise = position.y - slide.position().y.min(from.y);
                assert!(short(walk) < short(slide) + slack, "{}", case());
                assert!(step > 0.0 && (-slack..=step + slack * 2.0).contains(&rise), "{}", case());
                climbs += 1;
            }
        }
    }
    assert!(climbs > 100, "{climbs}");
}

/// Short motions in dense grids take shortcuts, and those in a sparse one never do.
#[test]
fn dense_grids_give_the_answers_of_a_sparse_grid_with_every_voxel() {
    for seed in seeds(200) {
        let dense = Stage::new([Layout::Chunks, Layout::One][seed as usize % 2], seed);
        let mut rng = Rng::with_seed(seed);
        let (Aabb { min, max }, size) = (dense.bounds, dense.size);
        let all = cells((dense.bounds.size() / size).round().as_ivec3()).map(VoxelIndex::from);
        let config = GridConfiguration::new(min, max).with_voxel_size([size; 3]);
        let (mut sparse, grid) = world_of::<Occupant>(config.with_sparse_voxels(all));
        let is_wall = |index| !dense.is_open(min + (IVec3::from(index).as_vec3() + 0.5) * size);
        sparse.set_obstacles(grid, ROCK, WALK, is_wall).unwrap();

        let body = Solid::random(&mut rng, size, &[0.1, 0.3, 0.3, 0.45, 0.5, 0.9]);
        let step = rng.choice([0.0, 0.6, 1.0, 1.0, 2.0]).unwrap() * size;
        let mut position = Vec3::ZERO;
        let mut motion = Vec3::ZERO;
        for tick in 0..300 {
            if tick % 50 == 0 {
                position =
                    dense.free_point(&mut rng, body).unwrap_or_else(|| dense.point(&mut rng));
            }
            if tick % 10 == 0 {
                let rise = rng.choice([-0.9, -0.25, -0.08, -0.08, 0.0, 0.2]).unwrap() * size;
                motion = dense.motion(&mut rng, &[0.1, 0.25, 0.9]).with_y(rise);
            }
            let walk = body.walk(dense.trace(), position, motion, step);
            let expected = body.walk(sparse.trace(), position, motion, step);
            let case = format!(
                "seed {seed}: {body:?} from {position} by {motion}, {step}: {walk:?}, {expected:?}"
            );
            // A box's size is rounded once more in a shortcut.
            let error = position.abs().max(Vec3::splat(size)) * f32::EPSILON * 2.0;
            assert!((walk.position() - expected.position()).abs().cmple(error).all(), "{case}");
            assert_eq!(walk.normals(), expected.normals(), "{case}");
            assert_eq!(walk.is_on_ground(), expected.is_on_ground(), "{case}");
            position = walk.position();
        }
    }
}

/// The tolerance of a vast shape spans many periods.
#[rstest]
fn vast_shapes_and_steps_end_at_once_on_a_torus(
    #[values(Solid::Ball, |extent| Solid::Box(Vec3::splat(extent)))] body: fn(f32) -> Solid,
    #[values(0.3, 1e4, 1e12, 1e30)] extent: f32,
    #[values(0.5, 1e30)] speed: f32,
) {
    let mut torus: VoxelWorld = VoxelWorld::new();
    torus.set_wrap(Wrap::new().x(0.0, 4.0).y(0.0, 4.0).z(0.0, 4.0)).unwrap();
    let grid = torus.add_grid(GridConfiguration::new([0.0; 3], [4.0; 3])).unwrap();
    torus
        .set_obstacles(grid, ROCK, WALK, |index| index.x == 3 || index.y == 0 && index.x == 2)
        .unwrap();
    let motion = Vec3::new(1.0, -1.0, 1.0) * speed;
    let end =
        body(extent).walk(torus.trace(), Vec3::new(2.5, 1.4, 0.5), motion, f32::MAX).position();
    assert!(end.x < 3.0 && torus.locate(end).is_some(), "{end}");
}
