//! The jobs whose instructions `.ci/instructions` counts. It runs the one that is named, or lists them.

use std::hint::black_box;
use std::process::ExitCode;

use gridforge::Navigator;
use gridforge::crowd::{Crowd, Intent};
use gridforge::prelude::*;
use gridforge::shape::Sphere;
use gridforge_benches::{Game, GameWorld, Scene, TileMap, Walkers};

const CROWD: usize = 10_000;
const RADIUS: f32 = 8.0;

const JOBS: [(&str, fn()); 16] = [
    ("update_all", update_all),
    ("move_to", move_to),
    ("scan_radius", scan_radius),
    ("neighborhoods", neighborhoods),
    ("pairs", pairs),
    ("k_nearest", k_nearest),
    ("deregister_register", deregister_register),
    ("scan_voxel", scan_voxel),
    ("locate", locate),
    ("line_of_sight", line_of_sight),
    ("slide", slide),
    ("walk", walk),
    ("path", path),
    ("field_of_view", field_of_view),
    ("walker_range", walker_range),
    ("crowd_step", crowd_step),
];

fn main() -> ExitCode {
    let Some(wanted) = std::env::args().nth(1) else {
        JOBS.iter().for_each(|(name, _)| println!("{name}"));
        return ExitCode::SUCCESS;
    };
    let Some((_, job)) = JOBS.iter().find(|(name, _)| *name == wanted) else {
        eprintln!("no job is named {wanted}");
        return ExitCode::FAILURE;
    };
    job();
    ExitCode::SUCCESS
}

/// Does `work` twice and counts the second time, when its buffers and caches are there. It returns
/// how much it did, so that a job which finds nothing cannot pass as a quick one.
fn count(mut work: impl FnMut() -> usize) {
    work();
    assert!(counted(black_box(&mut work)) > 0, "the job did nothing");
}

/// Callgrind is told this name, and counts only inside it.
#[inline(never)]
fn counted(work: &mut dyn FnMut() -> usize) -> usize {
    black_box(work())
}

fn game() -> (Scene, GameWorld, Subscription<OccupantEvent>) {
    let game = Game::new(CROWD, 2);
    let (world, trigger) = game.world(|unit| unit);
    (game.scene, world, trigger)
}

fn update_all() {
    let (scene, mut world, _trigger) = game();
    count(|| {
        let refused = world.update_all(|it| {
            it.position = scene.bounds.closest_point(it.position + it.data.velocity);
        });
        CROWD - refused.len()
    });
}

fn move_to() {
    let (mut scene, mut world, _trigger) = game();
    count(|| {
        for (nth, position) in scene.positions.iter_mut().enumerate() {
            *position = scene.bounds.closest_point(*position + scene.velocities[nth]);
            world.move_to(Game::id(nth), *position).expect("nobody walks into a wall");
        }
        CROWD
    });
}

fn scan_radius() {
    let (scene, world, _trigger) = game();
    count(|| {
        let mut threat = 0;
        for &center in &scene.positions {
            world.scan_radius(center, RADIUS).for_each(|hit| threat += hit.occupant().data.threat);
        }
        threat as usize
    });
}

fn neighborhoods() {
    let (_, world, _trigger) = game();
    count(|| {
        let mut threat = 0;
        world
            .neighborhoods(RADIUS)
            .for_each(|_, hits| hits.for_each(|hit| threat += hit.occupant().data.threat));
        threat as usize
    });
}

fn pairs() {
    let world = Scene::plane(CROWD).world();
    count(|| {
        let mut sum = 0;
        world.pairs(RADIUS).for_each(|a, b| sum += a.id().get() ^ b.id().get());
        sum as usize
    });
}

fn k_nearest() {
    let scene = Scene::plane(CROWD);
    let world = scene.world();
    let mut found = Vec::new();
    count(|| {
        let nearest = |&center: &Vec3| {
            world.scan_radius(center, f32::INFINITY).k_nearest_into(8, &mut found);
            found.len()
        };
        scene.positions.iter().map(nearest).sum()
    });
}

fn deregister_register() {
    let scene = Scene::plane(CROWD);
    let mut world = scene.world();
    let ids = (0..CROWD).step_by(10);
    count(|| {
        let removed = ids.clone().filter_map(|id| world.deregister(id as u64)).count();
        for id in ids.clone() {
            world.register(scene.occupant(id)).expect("it was removed");
        }
        removed
    });
}

fn scan_voxel() {
    let scene = Scene::plane(CROWD);
    let world = scene.world();
    let homes: Vec<_> = scene.positions.iter().filter_map(|&at| world.locate(at)).collect();
    count(|| {
        let mut sum = 0;
        for &home in &homes {
            world.scan_voxel(home).for_each(|hit| sum += hit.id().get());
        }
        sum as usize
    });
}

fn locate() {
    let scene = Scene::tiled(CROWD);
    let world: Walkers = scene.empty_world();
    count(|| scene.positions.iter().filter_map(|&at| black_box(world.locate(at))).count());
}

/// A map of 128 x 128 in 16 chunks with a wall on one tile in 20, and 1,000 points on open tiles.
fn map() -> (VoxelWorld, Vec<Vec3>) {
    let mut rng = fastrand::Rng::with_seed(31);
    let walls = (0..128 * 128).map(|_| rng.u8(..20) == 0).collect();
    let map = TileMap { width: 128, depth: 128, walls };
    let open = map.open_tiles();
    let point = |_| {
        let [x, z] = open[rng.u32(..open.len() as u32) as usize];
        Vec3::new(x as f32 + 0.4 + rng.f32() * 0.2, 0.5, z as f32 + 0.4 + rng.f32() * 0.2)
    };
    (map.world(32), (0..1000).map(point).collect())
}

fn line_of_sight() {
    let (world, points) = map();
    count(|| points.windows(2).filter(|it| world.trace().line_of_sight(it[0], it[1])).count());
}

fn slide() {
    let (world, points) = map();
    let moves = |ends: &&[Vec3]| {
        let motion = (ends[1] - ends[0]).clamp_length_max(0.5);
        world.trace().slide(Sphere::new(ends[0], 0.35), motion).position() != ends[0]
    };
    count(|| points.windows(2).filter(moves).count());
}

fn walk() {
    const HALF: Vec3 = Vec3::new(0.3, 0.9, 0.3);

    let world = gridforge_benches::Hills::generate().world();
    let stride = |center: Vec3, _| {
        let body = Aabb::new(center - HALF, center + HALF);
        world.trace().walk(body, [0.2, -0.3, 0.07], 1.0).position()
    };
    let starts = (0..10).map(|nth| Vec3::new(20.5 + nth as f32 * 20.0, 40.0, 100.5));
    count(|| starts.clone().map(|start| (0..200).fold(start, stride).x as usize).sum());
}

fn path() {
    let (world, points) = map();
    let ends: Vec<_> = points[..50].iter().filter_map(|&at| world.locate(at)).collect();
    let mut navigator = Navigator::new();
    count(|| {
        let paths =
            ends.windows(2).filter_map(|it| navigator.path(world.trace(), it[0], it[1]).ok());
        paths.map(|path| path.voxels().len()).sum()
    });
}

fn field_of_view() {
    let (world, points) = map();
    let eyes: Vec<_> = points[..100].iter().filter_map(|&at| world.locate(at)).collect();
    count(|| {
        let mut sum = 0;
        for &eye in &eyes {
            world.trace().field_of_view(eye, 16.0).for_each(|seen| sum += seen.index().x as usize);
        }
        sum
    });
}

fn walker_range() {
    let world = gridforge_benches::Hills::generate().world();
    let start = world.voxel_at([128, 60, 112]).expect("it is inside");
    let mut navigator = Navigator::new().with_size(1, 2).on_ground(1, 3);
    count(|| usize::from(navigator.range(world.trace(), start, 40.0).is_complete()));
}

fn crowd_step() {
    let scene = Scene::plane(CROWD);
    let mut world = scene.world();
    (0..CROWD as u64)
        .for_each(|id| world.set_body(id, gridforge::Body::ball(0.4)).expect("it is there"));
    let mut crowd = Crowd::new();
    count(|| {
        crowd.step(&mut world, |unit| {
            Intent::toward(scene.positions[CROWD - 1 - unit.id().get() as usize], 0.1)
        });
        usize::from(crowd.velocity(0).is_some_and(|it| it != Vec3::ZERO))
    });
}
