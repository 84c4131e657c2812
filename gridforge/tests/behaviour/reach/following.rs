//! Boxes that follow a field's heading with `walk`, and arrive.

use gridforge::DistanceField;
use rstest::rstest;

use super::landscape::{Block, Features, LADDER, Landscape, Mob};
use super::*;

const SPEED: f32 = 0.15;
const FALL: f32 = 0.4;

struct Creature<'a> {
    tracer: GridTracer<'a>,
    mob: Mob,
    half: Vec3,
    center: Vec3,
}

impl Creature<'_> {
    fn feet(&self) -> Vec3 {
        self.center - Vec3::Y * self.half.y
    }

    /// Whether its lowest layer is on a ladder.
    fn is_held(&self, world: &VoxelWorld) -> bool {
        let sole =
            Aabb::new(self.feet() - self.half.with_y(0.0), self.feet() + self.half.with_y(0.01));
        let is_ladder =
            |it| world.voxel(it).is_some_and(|it| it.blocks(LADDER) && !it.blocks(WALK));
        self.mob.uses_ladders && self.tracer.covered_voxels(sole).any(is_ladder)
    }

    /// Returns how many ticks it took to come within 1 of a goal.
    fn follow(
        &mut self,
        world: &VoxelWorld,
        field: &DistanceField,
        goal: Vec3,
        most: usize,
    ) -> Option<usize> {
        (0..=most).find(|_| {
            if world.offset(self.feet(), goal).length() <= 1.0 {
                return true;
            }
            let heading = field.heading(self.tracer, self.feet());
            let falls = self.mob.ground.is_some() && !self.is_held(world);
            if let Some(heading) = heading {
                assert!(heading.is_normalized());
                assert!(heading.y == 0.0 || self.mob.uses_ladders || self.mob.ground.is_none());
            }
            let motion =
                heading.unwrap_or_default() * SPEED - Vec3::Y * if falls { FALL } else { 0.0 };
            let shape = Aabb::new(self.center - self.half, self.center + self.half);
            let climb = self.mob.ground.map_or(0, |[climb, _]| climb);
            self.center = self.tracer.walk(shape, motion, climb as f32).position();
            false
        })
    }
}

/// Whether something that cannot jump can take each step from a place on: none is up to a ladder that starts
/// over its feet.
fn needs_no_jump(land: &Landscape, mob: Mob, field: &DistanceField, from: WorldVoxelIndex) -> bool {
    let route: Vec<_> =
        std::iter::successors(Some(from), |&it| field.next(it)).map(|it| land.place(it)).collect();
    let first = -((mob.dimensions - 1) / 2).with_y(0);
    let is_held = |place| {
        cells(mob.dimensions.with_y(1)).any(|it| land.block(place + first + it) == Block::Ladder)
    };
    mob.ground.is_none() || route.windows(2).all(|it| it[1] != it[0] + IVec3::Y || is_held(it[0]))
}

#[rstest]
#[case::upright(0.6, 1.8, Some([1, 3]), false, 1.0)]
#[case::wide(1.4, 0.9, Some([1, 3]), false, 1.0)]
#[case::upright_with_ladders(0.6, 1.8, Some([1, 3]), true, 1.0)]
#[case::wide_with_ladders(1.4, 0.9, Some([1, 3]), true, 1.0)]
#[case::climber(2.5, 2.6, Some([2, 9]), false, 1.0)]
#[case::slim(0.1, 1.1, Some([1, 3]), false, 1.0)]
#[case::tight(0.94, 1.98, Some([1, 3]), true, 4.0)]
#[case::flier(1.4, 1.8, None, false, 1.0)]
fn a_box_that_follows_a_heading_arrives_in_time(
    #[case] width: f32,
    #[case] height: f32,
    #[case] ground: Option<[i32; 2]>,
    #[case] uses_ladders: bool,
    #[case] patience: f32,
) {
    let extent = Vec3::new(width, height, width);
    let mob =
        Mob { dimensions: extent.ceil().as_ivec3(), ground, uses_ladders, has_diagonals: true };
    let mut trips = 0;
    // The last few have had a walker strand on a corner, hop over a shaft, fall off the wrong one of two edges,
    // or stop above its goal.
    for seed in seeds(24).chain([53, 141, 171, 816, 1343, 1494]) {
        let mut rng = Rng::with_seed(seed);
        let land =
            Landscape::random(&mut rng, Features { hexes: false, holes: false, odd_sizes: false });
        let tracer = land.trace();
        let mut navigator = mob.navigator();
        let goal = land.handle(land.any_place(&mut rng).with_y(land.len.y - 3)).unwrap();
        let field = navigator.field(tracer, [goal], f32::INFINITY);
        let goal = field.goals()[0];
        assert_eq!(navigator.fits(tracer, goal), mob.fits(&land, land.place(goal)), "seed {seed}");
        if !navigator.fits(tracer, goal) {
            continue;
        }
        let goal = navigator.feet_at(tracer, goal).unwrap();
        assert_eq!(field.heading(tracer, goal), None);
        let starts: Vec<_> =
            field.iter().filter(|it| needs_no_jump(&land, mob, &field, it.0)).collect();
        for (start, distance) in rng.choose_multiple(starts, 12) {
            let slack = (extent.ceil() - extent).with_y(0.0);
            let aside = Vec3::new(rng.f32() - 0.5, 0.0, rng.f32() - 0.5) * slack;
            let feet = navigator.feet_at(tracer, start).unwrap() + aside;
            assert_eq!(navigator.locate(tracer, feet), Some(start), "seed {seed}");
            let mut creature =
                Creature { tracer, mob, half: extent / 2.0, center: feet + Vec3::Y * height / 2.0 };
            let most = ((1.5 * distance / SPEED + 40.0) * patience) as usize;
            let ticks = creature.follow(&land.world, &field, goal, most);
            assert!(
                ticks.is_some(),
                "seed {seed}: from {feet} to {goal} it is at {}",
                creature.feet()
            );
            trips += 1;
        }
    }
    assert!(trips > 100, "{trips}");
}

#[test]
fn there_is_a_heading_wherever_a_walker_can_be() {
    // A ledge of 2 on x < 4, and beyond it a floor, which a high wall at x = 9 cuts in two.
    let (mut world, grid) =
        world_of::<Occupant>(GridConfiguration::new([0.0; 3], [12.0, 12.0, 3.0]));
    world
        .set_obstacles(grid, ROCK, WALK, |it| {
            it.y < if it.x < 4 {
                3
            } else if it.x == 9 {
                9
            } else {
                1
            }
        })
        .unwrap();
    let tracer = world.trace();
    let mut navigator = Navigator::new().with_size(1, 2).on_ground(1, 3);
    let field = navigator.field(tracer, world.voxel_at([8, 1, 1]), f32::INFINITY);
    for (feet, expected) in [
        ([1.9, 3.0, 1.5], Some(Vec3::X)),
        ([1.9, 3f32.next_down().next_down(), 1.5], Some(Vec3::X)),
        ([1.9, 2.9, 1.5], Some(Vec3::X)),
        ([4.2, 3.0, 1.5], Some(Vec3::X)),
        ([5.5, 3.7, 1.5], Some(Vec3::X)),
        ([1.9, 9.0, 1.5], Some(Vec3::NEG_X)),
        ([8.5, 1.0, 0.3], Some(Vec3::Z)),
        ([8.4, 1.0, 1.7], None),
        ([10.5, 1.0, 1.5], None),
        ([99.0, 1.0, 1.5], None),
        ([f32::NAN; 3], None),
    ] {
        let found = field.heading(tracer, feet.into());
        let agrees =
            found.zip(expected).map_or(found == expected, |(a, b)| a.dot(b) > 0.7 && a.y == 0.0);
        assert!(agrees, "{feet:?}: {found:?}");
    }
    // Over the edge, it still stands on the ledge.
    assert_eq!(navigator.locate(tracer, [4.2, 3.0, 1.5]), world.voxel_at([3, 3, 1]));
    assert_eq!(navigator.locate(tracer, [4.2, 2.5, 1.5]), world.voxel_at([4, 2, 1]));
}

#[test]
fn a_point_that_follows_a_heading_arrives_on_every_kind_of_map() {
    for seed in seeds(48) {
        let (board, mut rng) = Board::random(seed);
        let tracer = board.trace();
        let goal = board.any_voxel(&mut rng);
        let field = Navigator::new().field(
            tracer,
            [goal].into_iter().filter(|&it| !board.is_blocked(it)),
            30.0 * board.size.x,
        );
        let speed = board.size.min_element() / 8.0;
        for (start, distance) in rng.choose_multiple(field.iter(), 4) {
            let mut point = board.center(start);
            for _ in 0..(2.0 * distance / speed) as usize + 40 {
                let motion = field.heading(tracer, point).unwrap_or_default() * speed;
                point = tracer.slide(Aabb::new(point, point), motion).position();
            }
            assert_eq!(board.world.locate(point), Some(goal), "seed {seed}");
        }
    }
}
