//! A navigator's answers do not depend on what it was asked before.

use super::*;

fn change(board: &mut Board, rng: &mut Rng) {
    let (voxel, world) = (board.any_voxel(rng), &mut board.world);
    let Some(center) = world.voxel(voxel).map(|it| it.center()) else {
        return drop(world.add_voxel(voxel));
    };
    match rng.u8(..7) {
        0 => drop(world.remove_obstacle(voxel, ROCK)),
        1 => drop(world.add_obstacle_with(voxel, ROCK, WALK)),
        2 => drop(world.remove_voxel(voxel)),
        3 => drop(world.set_obstacles(voxel.grid(), ROCK, WALK, |_| rng.u8(..5) == 0)),
        4 => {
            let reach = Vec3::new(0.1, 9.0, 200.0) * board.size;
            drop(world.add_blocker_with(Aabb::new(center - reach, center + reach), WALK));
        }
        _ => {
            let contents = world.take_grid(voxel.grid()).unwrap();
            if rng.bool() && world.grids().count() > 0 {
                return;
            }
            world.put_grid(contents).unwrap();
            board.voxels =
                world.grids().flat_map(|it| it.voxels()).map(|it| it.world_index()).collect();
        }
    }
}

#[test]
fn a_used_navigator_answers_as_a_new_one_through_changes_rollbacks_and_other_worlds() {
    let mut outcomes = [0; 3];
    for seed in seeds(32) {
        let (board, mut rng) = Board::random(seed);
        // Small limits make the caches matter most.
        let fresh = Navigator::new()
            .with_radius(rng.choice([0.0, 0.0, 0.7]).unwrap() * board.size.x)
            .with_max_voxels(rng.choice([30, 300, 700, 1 << 22, 1 << 22]).unwrap());
        let (mut used, mut boards) = (fresh.clone(), [board, Board::random(seed + 1).0]);
        let mut saved = (boards[0].world.clone(), boards[0].voxels.clone());
        for _ in 0..40 {
            let board = &mut boards[0];
            match rng.u8(..10) {
                0 => saved = (board.world.clone(), board.voxels.clone()),
                1 => {
                    board.world.clone_from(&saved.0);
                    board.voxels.clone_from(&saved.1);
                }
                2..6 => change(board, &mut rng),
                _ => {}
            }
            let board = &boards[usize::from(rng.u8(..12) == 0)];
            let tracer =
                board.world.trace().stopped_by(if rng.u8(..8) == 0 { SIGHT } else { WALK });
            let [from, to] = [(); 2].map(|()| board.any_voxel(&mut rng));
            let ask = |navigator: &mut Navigator| {
                let field = navigator.field(tracer, [to], 9.0 * board.size.x);
                let steps: Vec<_> = field.iter().map(|it| (it, field.next(it.0))).collect();
                let path = navigator.path(tracer, from, to);
                (
                    path,
                    navigator.reaches(tracer, to, from),
                    navigator.path_toward(tracer, from, to),
                    steps,
                )
            };
            let answers = ask(&mut used);
            assert!(answers == ask(&mut fresh.clone()), "seed {seed}");
            match answers.0 {
                Ok(_) => outcomes[0] += 1,
                Err(PathError::NoRoute) => outcomes[1] += 1,
                Err(PathError::GaveUp) => outcomes[2] += 1,
                Err(_) => {}
            }
        }
    }
    assert!(outcomes.iter().all(|&count| count > 10), "{outcomes:?}");
}

#[test]
fn worlds_that_share_handles_and_versions_are_told_apart() {
    let (open, mut navigator) = (drawn(&["...", "..."]), Navigator::new());
    let (from, to) = (tile(&open, 0, 0), tile(&open, 2, 0));
    for (z, length) in [(0, 4.0), (1, 2.0), (0, 4.0)] {
        let mut world = open.clone();
        world.add_obstacle(tile(&open, 1, z), ROCK).unwrap();
        assert_eq!(navigator.path(world.trace(), from, to).unwrap().length(), length);
    }
}

#[test]
fn a_panic_in_the_costs_leaves_the_navigator_sound() {
    let (world, mut navigator) = (drawn(&["....", "...."]), Navigator::new());
    let (from, to) = (tile(&world, 0, 0), tile(&world, 3, 0));
    let cost = |voxel: WorldVoxelIndex| if voxel.index().x == 2 { panic!("no cost") } else { 1.0 };
    let search =
        std::panic::AssertUnwindSafe(|| navigator.weighted(cost).path(world.trace(), from, to));
    assert!(std::panic::catch_unwind(search).is_err());
    assert_eq!(navigator.weighted(|_| 2.0).path(world.trace(), from, to).unwrap().cost(), 6.0);
}
