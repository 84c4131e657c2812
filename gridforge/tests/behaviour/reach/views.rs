use std::collections::BTreeSet;

use rstest::rstest;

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
            let wrong = set.symmetric_difference(&expected).take(3);
            let wrong: Vec<_> =
                wrong.map(|it| (it.to_string(), set.contains(it), board.is_blocked(*it))).collect();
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

#[test]
fn a_floor_of_hexes_hides_what_is_above_it_in_every_direction() {
    for hex in [HexLayout::pointy(1.0), HexLayout::flat(1.0)] {
        let (mut world, grid) =
            world_of::<Occupant>(GridConfiguration::hex([0.0; 3], hex, [5, 5, 5]));
        world.set_obstacles(grid, ROCK, WALK, |index| index.y == 2).unwrap();
        let layer = |y| {
            cells(IVec3::new(5, 1, 5))
                .map(move |it| WorldVoxelIndex::new(grid, it.with_y(y).into()))
        };
        for eye in layer(1) {
            assert!(
                layer(3).all(|it| !world.trace().sight_between(eye, it)
                    && !world.trace().sight_between(it, eye))
            );
            assert_eq!(world.trace().field_of_view(eye, 99.0).count(), 75);
        }
    }
}

/// Far enough for frustums to be split several times, among enough walls for few to be clear.
#[rstest]
fn a_long_view_in_a_deep_map_holds_the_open_voxels_that_lines_reach(
    #[values(false, true)] is_hex: bool,
) {
    for seed in seeds(4) {
        let mut rng = Rng::with_seed(seed);
        let mut sides = [70, 40, 12];
        rng.shuffle(&mut sides);
        let config = match is_hex {
            true => GridConfiguration::hex([0.0; 3], HexLayout::flat(0.6), sides),
            false => GridConfiguration::new([0.0; 3], sides.map(|it| it as f32)),
        };
        let (mut world, grid) = world_of::<Occupant>(config);
        let odds = rng.choice([30, 300]).unwrap();
        world.set_obstacles(grid, ROCK, WALK, |_| rng.u32(..odds) == 0).unwrap();
        let open: Vec<_> =
            world.voxels(grid).filter(|it| !it.is_blocked()).map(|it| it.world_index()).collect();
        let eye = *rng.choice(&open).unwrap();
        let mut found: Vec<_> = world.trace().field_of_view(eye, 999.0).collect();
        found.retain(|&it| !world.voxel(it).unwrap().is_blocked());
        found.sort();
        let expected: BTreeSet<_> =
            open.into_iter().filter(|&it| world.trace().sight_between(eye, it)).collect();
        assert!(found.into_iter().eq(expected), "seed {seed}");
    }
}

#[test]
fn a_view_of_a_vast_deep_world_ends_at_the_walls_or_with_its_voxels() {
    let (mut world, grid) = world_of::<Occupant>(GridConfiguration::new([0.0; 3], [1600.0; 3]));
    for shell in cells(IVec3::splat(7)).filter(|it| it.min_element() == 0 || it.max_element() == 6)
    {
        world.add_obstacle(WorldVoxelIndex::new(grid, (shell + 800).into()), ROCK).unwrap();
    }
    let eye = world.voxel_at([802, 803, 804]).unwrap();
    assert_eq!(world.trace().field_of_view(eye, f32::INFINITY).count(), 7 * 7 * 7);

    let ends = [0, 2000].map(|it| VoxelIndex::new(it, it, it));
    let (world, grid) = world_of::<Occupant>(
        GridConfiguration::new([0.0; 3], [2001.0; 3]).with_sparse_voxels(ends),
    );
    assert_eq!(world.trace().field_of_view(voxel(grid, 0, 0), f32::INFINITY).count(), 2);
}
