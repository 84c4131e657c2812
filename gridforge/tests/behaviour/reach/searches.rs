use gridforge::shape::Sphere;
use gridforge::{DistanceField, Path};

use super::oracle::Rules;
use super::*;

#[test]
fn paths_are_the_cheapest_and_regions_agree() {
    for seed in seeds(96) {
        let (board, mut rng) = Board::random(seed);
        let (rules, tracer) = (Rules::random(&board, &mut rng), board.trace());
        let mut navigator = rules.navigator();
        for _ in 0..2 {
            let from = board.any_voxel(&mut rng);
            let distances = rules.distances(&[from]);
            for _ in 0..12 {
                let (to, least) = (board.any_voxel(&mut rng), rng.choice([0.0, 0.5]).unwrap());
                let found = match rules.costs {
                    Some(_) => navigator
                        .weighted(|it| rules.cost(it))
                        .at_least(least)
                        .path(tracer, from, to),
                    None => navigator.path(tracer, from, to),
                };
                let expected = match distances.get(&to) {
                    _ if !rules.can_be_goal(to) => Err(PathError::BlockedGoal),
                    cost => cost.ok_or(PathError::NoRoute),
                };
                assert_eq!(found.as_ref().err(), expected.as_ref().err(), "seed {seed}");
                if rules.costs.is_none() {
                    assert_eq!(
                        navigator.reaches(tracer, from, to),
                        Ok(expected.is_ok()),
                        "seed {seed}"
                    );
                }
                if let (Ok(path), Ok(&cost)) = (found, expected) {
                    assert!(
                        rules.agree(path.cost(), cost),
                        "seed {seed}: {} for {cost}",
                        path.cost()
                    );
                    assert_eq!((path.voxels()[0], *path.voxels().last().unwrap()), (from, to));
                    rules.check(&path);
                }
            }
        }
    }
}

#[test]
fn fields_have_the_least_costs_and_lead_to_a_goal() {
    // One buffer for all maps, so that anything left in it would show.
    let mut field = DistanceField::default();
    for seed in seeds(96) {
        let (board, mut rng) = Board::random(seed);
        let (rules, tracer) = (Rules::random(&board, &mut rng), board.trace());
        let goals: Vec<_> =
            (0..rng.choice([1, 1, 2, 9]).unwrap()).map(|_| board.any_voxel(&mut rng)).collect();
        let max_cost =
            rng.choice([0.0, 7.3, 41.9, f32::INFINITY, f32::INFINITY]).unwrap() * board.size.x;
        let (mut navigator, sources) = (rules.navigator(), goals.iter().copied());
        match rules.costs {
            Some(_) => navigator
                .weighted(|it| rules.cost(it))
                .field_into(tracer, sources, max_cost, &mut field),
            None => navigator.field_into(tracer, sources, max_cost, &mut field),
        }
        let (distances, mut count) = (rules.distances(&goals), 0);
        for &voxel in &board.voxels {
            let (found, expected) = (field.distance(voxel), distances.get(&voxel).copied());
            let Some(found) = found else {
                let is_beyond = |it: f64| it * (1.0 + rules.tolerance) > max_cost.into();
                assert!(
                    expected.is_none_or(is_beyond) && field.next(voxel).is_none(),
                    "seed {seed}"
                );
                continue;
            };
            assert!(
                found <= max_cost * 1.000_002 && rules.agree(found, expected.unwrap()),
                "seed {seed}"
            );
            count += 1;
            match field.next(voxel) {
                None => assert!(goals.contains(&voxel), "seed {seed}"),
                Some(next) => {
                    let step = rules.steps(next).find(|step| step.0 == voxel).unwrap().1;
                    assert!(
                        rules.agree(found, f64::from(field.distance(next).unwrap()) + step),
                        "seed {seed}"
                    );
                }
            }
        }
        assert!(
            field.is_complete()
                && field.iter().all(|(voxel, cost)| field.distance(voxel) == Some(cost))
        );
        assert_eq!(field.iter().count(), count, "seed {seed}");
    }
}

#[test]
fn a_path_toward_a_goal_ends_at_the_nearest_voxel_that_can_be_reached() {
    for seed in seeds(64) {
        let (board, mut rng) = Board::random(seed);
        let (rules, tracer) = (Rules::random(&board, &mut rng), board.trace());
        let (mut navigator, from) = (rules.navigator(), board.any_voxel(&mut rng));
        let mut reached = rules.distances(&[from]);
        reached.retain(|&voxel, _| rules.can_be_goal(voxel));
        for to in [(); 4].map(|()| board.any_voxel(&mut rng)) {
            let found = match rules.costs {
                Some(_) => navigator.weighted(|it| rules.cost(it)).path_toward(tracer, from, to),
                None => navigator.path_toward(tracer, from, to),
            };
            let Some(least) = reached.keys().map(|&it| board.distance(it, to)).reduce(f64::min)
            else {
                assert_eq!(found, Err(PathError::NoRoute), "seed {seed}");
                continue;
            };
            let path = found.unwrap();
            let end = *path.voxels().last().unwrap();
            rules.check(&path);
            assert!(rules.agree(board.distance(end, to) as f32, least), "seed {seed}");
            assert!(rules.agree(path.cost(), reached[&end]), "seed {seed}");
            if rules.tolerance < 1e-5 {
                let mut equals = reached
                    .iter()
                    .filter(|(it, _)| board.distance(**it, to) == board.distance(end, to));
                assert!(
                    equals.all(|(_, &cost)| cost * 1.00001 >= path.cost().into()),
                    "seed {seed}"
                );
            }
        }
    }
}

/// Whether a unit that slides from one centre to another gets there, and passes only what it may.
fn can_walk(board: &Board, rules: &Rules, from: WorldVoxelIndex, to: WorldVoxelIndex) -> bool {
    let (start, tracer) = (board.center(from), board.trace());
    let motion = board.world.offset(start, board.center(to));
    // Samples that fall short of the planes, on which either side could hold them.
    let is_passable = |nth| {
        let point = start + motion * (nth as f32 + 0.37) / 101.0;
        let near = [-1.0, 1.0].map(|sign| board.world.locate(point + board.size * 0.01 * sign));
        near[0] != near[1]
            || near[0].is_some_and(|it| it == from || !board.is_blocked(it) && rules.cost(it) > 0.0)
    };
    (0..101).all(is_passable)
        && (rules.radius == 0.0 || tracer.sweep(Sphere::new(start, rules.radius), motion).is_none())
}

#[test]
fn corners_can_be_walked_between_and_none_is_needless() {
    let (mut all_voxels, mut all_corners) = (0, 0);
    for seed in seeds(96) {
        let (board, mut rng) = Board::random(seed);
        let (rules, tracer) = (Rules::random(&board, &mut rng), board.trace());
        let (mut navigator, mut path) = (rules.navigator(), Path::default());
        for _ in 0..6 {
            let [from, to] = [(); 2].map(|()| board.any_voxel(&mut rng));
            let mut weighted = navigator.weighted(|it| rules.cost(it));
            let _ = weighted.path_into(tracer, from, to, &mut path);
            let (corners, voxels) = (weighted.waypoints(tracer, &path), path.voxels());
            assert_eq!((corners.first(), corners.last()), (voxels.first(), voxels.last()));
            let places: Vec<_> =
                corners.iter().map(|it| voxels.iter().position(|own| own == it).unwrap()).collect();
            for (pair, places) in corners.windows(2).zip(places.windows(2)) {
                assert!(places[0] < places[1]);
                assert!(
                    places[0] + 1 == places[1] || can_walk(&board, &rules, pair[0], pair[1]),
                    "seed {seed}"
                );
            }
            let is_whole =
                |grid: &gridforge::Grid| !grid.is_sparse() && grid.hex_layout().is_none();
            if rules.costs.is_none()
                && rules.radius == 0.0
                && board.world.grids().map(is_whole).eq([true])
            {
                assert!(
                    corners.windows(3).all(|it| !tracer.sight_between(it[0], it[2])),
                    "seed {seed}"
                );
            }
            // Random costs leave few shortcuts.
            if rules.costs.is_none() {
                all_voxels += voxels.len();
                all_corners += corners.len();
            }
        }
    }
    assert!(all_corners * 2 < all_voxels, "{all_corners} of {all_voxels}");
}

/// Two hexes can be neighbours while the line between them clips a third.
#[test]
fn a_shortcut_clips_no_missing_hex() {
    for hex in [HexLayout::pointy(1.0), HexLayout::flat(1.0)] {
        let hole = IVec3::new(3, 0, 3);
        let kept = cells(IVec3::new(7, 1, 7)).filter(|&it| it != hole).map(VoxelIndex::from);
        let config = GridConfiguration::hex([0.0; 3], hex, [7, 1, 7]).with_sparse_voxels(kept);
        let (world, grid) = world_of(config);
        let voxels: Vec<_> = world.voxels(grid).map(|it| it.world_index()).collect();
        let board = Board { world, voxels, size: Vec3::ONE };
        let (tracer, mut navigator) = (board.trace(), Navigator::new());
        for (&from, &to) in
            board.voxels.iter().flat_map(|a| board.voxels.iter().map(move |b| (a, b)))
        {
            let path = navigator.path(tracer, from, to).unwrap();
            for pair in navigator.waypoints(tracer, &path).windows(2) {
                let [start, end] = [pair[0], pair[1]].map(|it| board.center(it));
                let is_near_a_voxel = |nth| {
                    let ball = Sphere::new(start.lerp(end, nth as f32 / 100.0), 1e-3);
                    tracer.covered_voxels(ball).next().is_some()
                };
                assert!((0..100).all(is_near_a_voxel), "from {start} to {end}");
            }
        }
    }
}
