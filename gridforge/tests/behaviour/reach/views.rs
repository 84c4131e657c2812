use std::collections::BTreeSet;

use super::*;

#[test]
fn a_view_holds_each_voxel_that_its_rule_admits_once() {
    for seed in seeds(96) {
        let (board, mut rng) = Board::random(seed);
        let (world, tracer) = (&board.world, board.trace());
        for _ in 0..3 {
            let eye = board.any_voxel(&mut rng);
            let radius = rng.choice([0.0, 1.03, 4.61, 16.13, 40.37, 999.0]).unwrap() * board.size.x;
            // Equal distances among hexes differ by rounding here.
            let margin = if world.voxel(eye).unwrap().place().is_some() { 1e-12 } else { 1e-5 };
            let is_nearer = |a, b| board.distance(eye, a) < board.distance(eye, b) * (1.0 - margin);
            let is_seen = |&voxel: &WorldVoxelIndex| {
                let shows_it = |it| {
                    !board.is_blocked(it) && is_nearer(it, voxel) && tracer.sight_between(eye, it)
                };
                board.distance(eye, voxel) <= radius.into()
                    && (tracer.sight_between(eye, voxel)
                        || board.is_blocked(voxel) && world.neighbors(voxel).any(shows_it))
            };
            let expected: BTreeSet<_> = board.voxels.iter().copied().filter(is_seen).collect();
            let found: Vec<_> = tracer.field_of_view(eye, radius).collect();
            let set: BTreeSet<_> = found.iter().copied().collect();
            let wrong: Vec<_> = set.symmetric_difference(&expected).take(3).collect();
            assert!(
                wrong.is_empty() && set.len() == found.len(),
                "seed {seed}: {wrong:?} from {eye}"
            );
        }
    }
}

#[test]
fn a_room_shows_all_of_its_walls() {
    let (wall, floor) = ("###########", "#.........#");
    let world = drawn(&[&[wall][..], &[floor; 9], &[wall]].concat());
    let seen = world.trace().field_of_view(tile(&world, 5, 1), 20.0);
    assert_eq!(seen.filter(|&it| world.voxel(it).unwrap().is_blocked()).count(), 40);
}

#[test]
fn the_radius_is_inclusive_to_the_float() {
    for height in [0.0, 1.5] {
        let (world, _) =
            world_of::<Occupant>(GridConfiguration::new([-9.0, 0.0, -9.0], [9.0, height, 9.0]));
        let count = |radius| {
            let seen = world.trace().field_of_view(tile(&world, 0, 0), radius);
            seen.filter(|it| it.index().y == 0).count()
        };
        let diagonal = std::f32::consts::SQRT_2;
        assert_eq!(
            [0.0, diagonal.next_down(), diagonal, 5f32.next_down(), 5.0].map(count),
            [1, 5, 9, 69, 81]
        );
    }
}

#[test]
fn an_endless_view_ends_at_the_walls_or_at_the_limit() {
    let (mut world, _) =
        world_of::<Occupant>(GridConfiguration::new([0.0; 3], [65_536.0, 0.0, 65_536.0]));
    for z in [99.0, 101.0] {
        world.add_blocker(Aabb::new([0.0, 0.0, z], [65_536.0, 1.0, z + 1.0])).unwrap();
    }
    let count = |world: &VoxelWorld| {
        world.trace().field_of_view(tile(world, 0, 100), f32::INFINITY).count()
    };
    assert!(logged(|| assert_eq!(count(&world), 3 * 4097)).contains("4096"));
    world.add_blocker(Aabb::new([9.0, 0.0, 100.0], [10.0, 1.0, 101.0])).unwrap();
    assert_eq!(count(&world), 30);
}

#[test]
fn a_bad_radius_or_a_stale_eye_sees_nothing() {
    let (world, other) = (drawn(&["..."]), drawn(&["..."]));
    for radius in [-1.0, f32::NAN] {
        let log = logged(|| {
            assert_eq!(world.trace().field_of_view(tile(&world, 0, 0), radius).count(), 0);
        });
        assert!(log.contains("radius"));
    }
    assert_eq!(world.trace().field_of_view(tile(&other, 0, 0), 5.0).count(), 0);
}
