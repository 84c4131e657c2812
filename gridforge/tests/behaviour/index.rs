//! Crowds in the shapes that strain an index, edited one occupant at a time. Answers stay exact, and a world
//! that was saved or cloned along the way goes on to list its hits in the same order.

use fastrand::Rng;
use gridforge::Body;
use gridforge::gridforge_scan::internal::{ManagerTesting, SimdLevel};
use gridforge::prelude::*;
use rstest::rstest;

use crate::support::*;

const SIDE: f32 = 100_000.0;

/// Where the `nth` edit puts an occupant.
type Pattern = fn(u64, &mut Rng) -> Vec3;

fn along_a_line(nth: u64, _: &mut Rng) -> Vec3 {
    Vec3::new(nth as f32 * 0.37, 0.0, 5.0)
}

fn row_by_row(nth: u64, _: &mut Rng) -> Vec3 {
    Vec3::new((nth % 40) as f32, 0.0, (nth / 40) as f32)
}

/// It nests deeper than tables can.
fn ever_closer(_: u64, rng: &mut Rng) -> Vec3 {
    Vec3::new(f32::from_bits(rng.u32(..SIDE.to_bits())), 0.0, 0.0)
}

fn on_three_spots(_: u64, rng: &mut Rng) -> Vec3 {
    Vec3::new(rng.choice([0.0, 8.0, 8f32.next_down()]).unwrap(), 0.0, -0.0)
}

fn in_far_towns(_: u64, rng: &mut Rng) -> Vec3 {
    let town = rng.choice([-90_000.0, 0.0, 90_000.0]).unwrap();
    Vec3::new(town + rng.f32() * 30.0, 0.0, rng.f32() * 30.0 - town)
}

/// Now and then one leaves the level, if only to the other zero.
fn nearly_level(_: u64, rng: &mut Rng) -> Vec3 {
    let y = [-0.0, 0.5].get(rng.usize(..3000)).copied().unwrap_or(0.0);
    Vec3::new(rng.f32() * 60.0, y, rng.f32() * 60.0)
}

fn upright(_: u64, rng: &mut Rng) -> Vec3 {
    Vec3::new(3.0, rng.f32() * 50.0, rng.f32() * 50.0)
}

fn edit(world: &mut VoxelWorld, nth: u64, seed: u64, pattern: Pattern) {
    let rng = &mut Rng::with_seed(seed << 32 | nth);
    let position = pattern(nth, rng);
    let id = rng.u64(..=nth.min(1500));
    // It grows, churns, and at last dies out.
    match (nth, rng.u8(..10)) {
        (..1500, _) => {
            _ = world.register(Occupant::new(nth, position).with_group(nth as u8 % 20)).unwrap();
        }
        (9000.., _) | (_, 0) => _ = world.deregister(id),
        (_, 1..3) => _ = world.register(Occupant::new(id, position)),
        (_, 3) => {
            _ = world.set_body(id, Body::ball(rng.choice([0.0, 0.01, 0.4, 0.4, 70.0]).unwrap()));
        }
        _ => _ = world.move_to(id, position),
    }
}

fn order_of_hits(world: &VoxelWorld) -> Vec<GlobalId> {
    let mut order = Vec::new();
    world.scan_radius(Vec3::ZERO, f32::INFINITY).touching().for_each(|hit| order.push(hit.id()));
    world.neighborhoods(0.0).k_nearest(1).for_each(|me, _| order.push(me.id()));
    order
}

fn check(world: &VoxelWorld, rng: &mut Rng) {
    world.layers().occupants.assert_well_formed();
    let all: Vec<_> = world.occupants().copied().collect();
    let those = |keep: &dyn Fn(&Occupant) -> bool| {
        let mut ids: Vec<_> = all.iter().filter(|it| keep(it)).map(|it| it.id().get()).collect();
        ids.sort_unstable();
        ids
    };
    let company = world.neighborhoods(1.0).map(|_, hits| hits.len());
    for (me, &company) in all.iter().zip(&company).step_by(all.len() / 4 + 1) {
        assert_eq!(
            company + 1,
            those(&|it| it.position.distance_squared(me.position) <= 1.0).len()
        );
        let radius = rng.choice([0.0, 1e-30, 1e-6, 1.0, 9.0, SIDE]).unwrap();
        let is_within =
            |it: &Occupant, reach: f32| it.position.distance_squared(me.position) <= reach * reach;
        let scan = || world.scan_radius(me.position, radius);
        assert_eq!(ids(scan()), those(&|it| is_within(it, radius)));
        assert_eq!(
            ids(scan().groups([3, 16])),
            those(&|it| is_within(it, radius) && [3, 16].contains(&it.group))
        );
        let body = |it: &Occupant| world.body(it.id()).unwrap().radius();
        assert_eq!(ids(scan().touching()), those(&|it| is_within(it, radius + body(it))));
        let home = world.home(me.id());
        assert_eq!(ids(world.scan_voxel(home.unwrap())), those(&|it| world.home(it.id()) == home));
    }
}

/// Its holes are in other places than the original's, if it went through a snapshot.
fn copy_of(world: &VoxelWorld) -> VoxelWorld {
    #[cfg(feature = "serde")]
    {
        let mut bytes = Vec::new();
        world.save(&SnapshotSchema::new(), &mut bytes).unwrap();
        VoxelWorld::load(&SnapshotSchema::new(), &bytes[..]).unwrap()
    }
    #[cfg(not(feature = "serde"))]
    world.clone()
}

#[rstest]
fn single_edits_keep_answers_exact_and_copies_in_step(
    #[values(
        along_a_line,
        row_by_row,
        ever_closer,
        on_three_spots,
        in_far_towns,
        nearly_level,
        upright
    )]
    pattern: Pattern,
) {
    for seed in seeds(1) {
        let space = GridConfiguration::new([-SIDE, 0.0, -SIDE], [SIDE, 64.0, SIDE]);
        let (mut world, _) = world_of(space.with_voxel_size([8.0, 16.0, 8.0]));
        let mut copy = world.clone();
        let rng = &mut Rng::with_seed(seed);
        for nth in 0..14_000 {
            edit(&mut world, nth, seed, pattern);
            edit(&mut copy, nth, seed, pattern);
            if rng.u16(..300) == 0 {
                assert!(order_of_hits(&world) == order_of_hits(&copy), "seed {seed}, edit {nth}");
                check(&copy, rng);
                if rng.bool() {
                    copy = copy_of(&world);
                }
            }
        }
    }
}

/// On a face, a float to either side, and on the grid's own faces, for voxels that `f32` cannot hold exactly.
#[rstest]
fn a_voxel_has_exactly_those_whose_home_it_is(
    #[values(1.0, 0.1, 1e-12, 7e11)] size: f32,
    #[values(-3.0, 1_000_000.0)] first: f32,
    #[values(1, 2)] grids: u8,
) {
    let mut world: VoxelWorld = VoxelWorld::new();
    let mut next_id = 0..;
    // The second comes after the first has occupants on the face between them.
    for nth in 0..grids {
        let corner = Vec3::new(first + 6.0 * f32::from(nth), 0.0, -2.0);
        let config =
            GridConfiguration::new(corner * size, (corner + Vec3::new(6.0, 1.0, 4.0)) * size);
        world.add_grid(config.with_voxel_size([size; 3])).unwrap();
        for plane in cells([7, 2, 5].into()).map(|cell| (corner + cell.as_vec3()) * size) {
            for position in [plane.map(f32::next_down), plane, plane.map(f32::next_up)] {
                // Those outside are refused.
                let _ = world.register(Occupant::new(next_id.next().unwrap(), position));
            }
        }
    }
    assert!(world.occupants().len() > 80);
    for voxel in world.grids().flat_map(|grid| grid.voxels()).map(|voxel| voxel.world_index()) {
        let at_home = world.occupants().filter(|it| world.home(it.id()) == Some(voxel));
        assert_eq!(ids(world.scan_voxel(voxel)), Vec::from_iter(at_home.map(|it| it.id().get())));
    }
}

#[test]
fn every_simd_level_rounds_as_scalar_code_does() {
    let mut rng = Rng::with_seed(3);
    for height in [0.0, 8.0].repeat(20) {
        let (mut world, _) = world_of(cube_config());
        let mut point = || Vec3::new(rng.f32() * 8.0, 3.3 + rng.f32() * height, rng.f32() * 8.0);
        let points: Vec<_> = (0..300).map(|_| point()).collect();
        for (id, &position) in (0..).zip(&points) {
            world.register(Occupant::new(id, position).with_group(id as u8)).unwrap();
        }
        // A radius that one point meets within a float shows any difference in rounding.
        let center = point() + Vec3::Y;
        let radius = points[0].distance(center);
        for level in SimdLevel::available(fearless_simd::Level::fallback()) {
            world.layers_mut().occupants.use_simd_level(level);
            for radius in [radius.next_down(), radius, radius.next_up()] {
                let is_near =
                    |&id: &u64| points[id as usize].distance_squared(center) <= radius * radius;
                let near = (0..300).filter(is_near);
                assert_eq!(
                    ids(world.scan_radius(center, radius)),
                    Vec::from_iter(near.clone()),
                    "{level:?}"
                );
                let few = near.filter(|&id| [0, 41, 255].contains(&(id as u8)));
                assert_eq!(
                    ids(world.scan_radius(center, radius).groups([0, 41, 255])),
                    Vec::from_iter(few)
                );
            }
        }
    }
}
