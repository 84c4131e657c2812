//! Masks, bulk obstacles, steps and vacancy, against a plain map of what each voxel holds.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use gridforge::glam::IVec3;
use gridforge::gridforge_core::internal::TerrainDigest;
use gridforge::prelude::*;
use gridforge::{Body, ObstacleMask};
use rstest::rstest;

use crate::support::*;

const WALK: ObstacleMask = ObstacleMask::bit(0);
const SIGHT: ObstacleMask = ObstacleMask::bit(31);
const MASKS: [ObstacleMask; 4] = [ObstacleMask::ALL, WALK, SIGHT, WALK.union(SIGHT)];

/// For each voxel and token, its mask.
type Plain = BTreeMap<(WorldVoxelIndex, u64), ObstacleMask>;

/// Grids of unequal sizes on one lattice, with some left out and some sparse.
fn patchwork(size: IVec3, is_hex: bool, rng: &mut Rng) -> VoxelWorld {
    let mut world = VoxelWorld::new();
    for column in 0..3 {
        let mut z = rng.i32(-2..=0);
        for _ in 0..3 {
            let (min, depth) = (IVec3::new((column - 1) * size.x, 0, z), rng.i32(1..=size.z));
            let (size, layout) = (size.with_z(depth), HexLayout::flat(0.8));
            let config = match is_hex {
                true => GridConfiguration::hex(
                    layout.offset(min.into()),
                    layout,
                    size.as_uvec3().into(),
                ),
                false => GridConfiguration::new(min.as_vec3(), (min + size).as_vec3()),
            };
            let config = match rng.u8(..4) {
                0 => config
                    .with_sparse_voxels(cells(size).filter(|_| rng.u8(..8) > 0).map(Into::into)),
                _ => config,
            };
            world.add_grid(config).unwrap();
            z += depth;
        }
    }
    let gone = world.grids().nth(rng.usize(..9)).unwrap().id();
    world.remove_grid(gone);
    world
}

fn all_voxels(world: &VoxelWorld) -> Vec<WorldVoxelIndex> {
    world.grids().flat_map(|grid| grid.voxels()).map(|voxel| voxel.world_index()).collect()
}

fn edit(world: &mut VoxelWorld, plain: &mut Plain, voxels: &[WorldVoxelIndex], rng: &mut Rng) {
    let (voxel, number, mask) =
        (*rng.choice(voxels).unwrap(), rng.u64(..3), rng.choice(MASKS).unwrap());
    let token = ObstacleToken::new(number);
    match rng.u8(..40) {
        0 => {
            let odds = rng.choice([0, 20, 200, 256]).unwrap();
            plain.retain(|&(other, held), _| (other.grid(), held) != (voxel.grid(), number));
            let mut is_blocked = |index| {
                let is_blocked = rng.u16(..256) < odds;
                plain.extend(
                    is_blocked
                        .then_some(((WorldVoxelIndex::new(voxel.grid(), index), number), mask)),
                );
                is_blocked
            };
            world.set_obstacles(voxel.grid(), token, mask, &mut is_blocked).unwrap();
        }
        1..20 => assert_eq!(
            world.add_obstacle_with(voxel, token, mask),
            Ok(plain.insert((voxel, number), mask) != Some(mask))
        ),
        _ => {
            let (voxel, number) =
                plain.range((voxel, number)..).next().map_or((voxel, number), |(&key, _)| key);
            assert_eq!(
                world.remove_obstacle(voxel, ObstacleToken::new(number)),
                plain.remove(&(voxel, number)).is_some()
            );
        }
    }
}

#[rstest]
fn obstacles_neighbours_and_steps_agree_with_a_plain_map(
    #[values([40, 1, 20], [10, 9, 10], [3, 2, 3], [1, 30, 4])] size: [i32; 3],
    #[values(false, true)] is_hex: bool,
) {
    for seed in seeds(2) {
        let mut rng = Rng::with_seed(seed);
        let mut world = patchwork(size.into(), is_hex, &mut rng);
        let (mut fresh, mut plain, voxels) = (world.clone(), Plain::new(), all_voxels(&world));
        let digests =
            |world: &VoxelWorld| (world.checksum(), TerrainDigest::of(world.layers().grids));
        // Asking now makes them follow each change from here on.
        let before = digests(&world);
        (0..600).for_each(|_| edit(&mut world, &mut plain, &voxels, &mut rng));
        for (&(voxel, number), &mask) in &plain {
            fresh.add_obstacle_with(voxel, ObstacleToken::new(number), mask).unwrap();
        }
        assert!(
            digests(&world) == digests(&fresh)
                && (plain.is_empty() || digests(&world).1 != before.1)
        );

        let held = |voxel| plain.range((voxel, 0)..=(voxel, 9));
        let blocked: BTreeSet<_> =
            world.grids().flat_map(|it| it.blocked_voxels()).map(|it| it.world_index()).collect();
        assert_eq!(blocked, plain.keys().map(|&(voxel, _)| voxel).collect());
        for &voxel in voxels.iter().filter(|_| rng.usize(..voxels.len()) < 700) {
            let view = world.voxel(voxel).unwrap();
            assert!(
                view.obstacles()
                    .eq(held(voxel).map(|(&(_, number), _)| ObstacleToken::new(number)))
            );
            // The voxel a step away, by position and so without a look at seams.
            let after = |step: IVec3| {
                let offset =
                    view.grid().hex_layout().map_or(step.as_vec3(), |it| it.offset(step.into()));
                world.locate(view.center() + offset)
            };
            let around = || {
                cells(IVec3::splat(3))
                    .map(|it| it - 1)
                    .filter(|it| *it != IVec3::ZERO && !(is_hex && it.x * it.z > 0))
            };
            assert!(world.neighbors(voxel).eq(around().filter_map(after)));
            assert!(around().all(|step| world.offset_voxel(voxel, step) == after(step)));
            for mask in MASKS.into_iter().chain([ObstacleMask::NONE]) {
                let stops = |voxel| held(voxel).any(|(_, other)| other.intersects(mask));
                assert_eq!(view.blocks(mask), stops(voxel));
                let is_free = |step: &IVec3| {
                    let parts = cells(IVec3::splat(2))
                        .filter(|it| !is_hex || it.x == it.z)
                        .map(|it| it * step);
                    parts
                        .filter(|&it| it != IVec3::ZERO)
                        .all(|it| after(it).is_some_and(|it| !stops(it)))
                };
                assert!(
                    world
                        .trace()
                        .stopped_by(mask)
                        .steps(voxel)
                        .eq(around().filter(is_free).filter_map(after))
                );
            }
        }
    }
}

#[test]
fn a_step_to_another_lattice_needs_a_shared_face() {
    let (mut world, coarse) =
        world_of::<Occupant>(GridConfiguration::new([0.0; 3], [2.0; 3]).with_voxel_size([2.0; 3]));
    let fine = world.add_grid(GridConfiguration::new([2.0, 0.0, -1.0], [4.0, 1.0, 3.0])).unwrap();
    world.add_obstacle_with(voxel(fine, 0, 1), ROCK, WALK).unwrap();
    let steps = |from, mask| world.trace().stopped_by(mask).steps(from).collect::<Vec<_>>();
    assert_eq!(steps(voxel(coarse, 0, 0), WALK), [voxel(fine, 0, 2)]);
    assert_eq!(steps(voxel(coarse, 0, 0), SIGHT).len(), 2);
    assert!(
        steps(voxel(fine, 0, 1), WALK).contains(&voxel(coarse, 0, 0))
            && !steps(voxel(fine, 0, 0), WALK).contains(&voxel(coarse, 0, 0))
    );
}

#[test]
fn the_digest_changes_with_the_terrain_and_comes_back_with_it() {
    let (mut world, grid) = cube(&[]);
    world.set_obstacles(grid, ROCK, WALK, |index| index.y % 8 == 0).unwrap();
    let digest = |world: &VoxelWorld| TerrainDigest::of(world.layers().grids);
    let before = digest(&world);
    let door = world.add_blocker_with(Aabb::new([1.0; 3], [2.0; 3]), SIGHT).unwrap();
    assert_ne!(digest(&world), before);
    world.remove_blocker(door);
    assert_eq!(digest(&world), before);
    let annex = world.add_grid(GridConfiguration::new([99.0; 3], [101.0; 3])).unwrap();
    assert_ne!(digest(&world), before);
    assert_eq!(
        before.changes_since(world.layers().grids).unwrap().collect::<Vec<_>>(),
        [Aabb::new([99.0; 3], [101.0; 3])]
    );
    world.remove_grid(annex);
    assert_eq!(digest(&world), before);
}

#[test]
fn setting_obstacles_is_one_change_and_a_refusal_or_panic_is_none() {
    let (mut world, grid) = cube(&[]);
    let vast =
        world.add_grid(GridConfiguration::new([99.0; 3], [65_000.0, 99.0, 65_000.0])).unwrap();
    let (blocker, stale) = (world.add_blocker(Aabb::new([0.0; 3], [1.0; 3])).unwrap(), cube(&[]).1);
    let (events, version) = (world.subscribe_grids(), world.grid(grid).unwrap().version());
    world.set_obstacles(grid, ROCK, WALK, |index| index.y == 0).unwrap();
    let checksum = world.checksum();

    let mut set = |grid, token, mask| world.set_obstacles(grid, token, mask, |_| true).unwrap_err();
    assert_eq!(set(stale, ROCK, WALK), GridError::NoSuchGrid { grid: stale });
    assert_eq!(set(grid, blocker.token(), WALK), GridError::BlockerToken);
    assert_eq!(set(grid, ROCK, ObstacleMask::bit(32)), GridError::EmptyMask);
    assert!(set(vast, ROCK, WALK).to_string().contains("2^30"));
    assert_eq!(
        world.add_obstacle_with(voxel(grid, 0, 0), ROCK, ObstacleMask::NONE),
        Err(GridError::EmptyMask)
    );
    assert_eq!(
        world.add_blocker_with(Aabb::new([0.0; 3], [1.0; 3]), ObstacleMask::NONE),
        Err(GridError::EmptyMask)
    );
    let panicking = std::panic::AssertUnwindSafe(|| {
        world.set_obstacles(grid, ROCK, SIGHT, |index| index.z < 15 || panic!())
    });
    assert!(std::panic::catch_unwind(panicking).is_err());

    assert!(matches!(
        events.drain().collect::<Vec<_>>()[..],
        [GridEvent::ObstaclesSet { token: ROCK, .. }]
    ));
    assert_eq!((world.grid(grid).unwrap().version(), world.checksum()), (version + 1, checksum));
    assert_eq!(world.add_obstacle_with(voxel(grid, 3, 3), ROCK, SIGHT), Ok(true));
    assert!(
        events.drain().len() == 1
            && world.grid(grid).unwrap().version() == version + 2
            && world.checksum() != checksum
    );
}

#[test]
fn water_stops_feet_but_not_boats_or_sight() {
    let (mut world, grid) = cube(&[(1, 0.5, 0.5), (2, 9.5, 0.5)]);
    world.add_blocker_with(Aabb::new([4.0, 0.0, 0.0], [6.0, 16.0, 16.0]), WALK).unwrap();
    let (river, boat, checksum) =
        (voxel(grid, 4, 0), Body::POINT.stopped_by(!WALK), world.checksum());
    assert_eq!(world.move_to(1, at(4.5, 0.5)), Err(OccupantError::Blocked { voxel: river }));
    assert!(
        world
            .voxel(river)
            .is_some_and(|it| it.is_blocked() && !it.has_vacancy() && it.has_vacancy_with(SIGHT))
    );
    let seen =
        |mask| ids(world.scan_radius(Vec3::ZERO, 20.0).visible_from_with(at(0.5, 0.5), mask));
    assert_eq!([seen(WALK), seen(SIGHT)], [vec![1], vec![1, 2]]);
    assert!(world.trace().stopped_by(SIGHT).raycast(at(0.5, 0.5), Vec3::X, 20.0).is_none());
    assert!(world.trace().stopped_by(SIGHT).sight_between(voxel(grid, 0, 0), voxel(grid, 9, 0)));

    world.set_body(1, boat).unwrap();
    assert!(world.checksum() != checksum && world.set_body(9, boat).is_err());
    assert!(world.update_all(|it| it.position.x = 4.5).iter().map(|(id, _)| id.get()).eq([2]));
    world.register_with(Occupant::new(3, at(5.5, 0.5)), boat).unwrap();
    world.deregister(1);
    assert_eq!([1, 2, 3].map(|id| world.body(id)), [None, Some(Body::POINT), Some(boat)]);
}

#[rstest]
fn vacant_voxels_come_from_near_to_far_and_none_is_left_out(
    #[values(1, 4, 64)] cell: u32,
    #[values(1, 2)] capacity: u32,
) {
    for seed in seeds(2) {
        let (mut world, mut rng): (VoxelWorld, _) = (VoxelWorld::new(), Rng::with_seed(seed));
        for min in cells(IVec3::new(3, 1, 2)).map(|at| at.as_vec3() * 13.0) {
            let config = GridConfiguration::new(min, min + Vec3::new(13.0, 0.0, 13.0));
            world.add_grid(config.with_scan_cell_size(cell).with_voxel_capacity(capacity)).unwrap();
        }
        let gate = at(rng.i32(-4..60) as f32 / 2.0, rng.f32() * 26.0);
        for id in 0..300 {
            let center = world.voxel(world.closest_vacant_voxel(gate).unwrap()).unwrap().center();
            world.register(Occupant::new(id, center)).unwrap();
        }
        world.add_blocker_with(Aabb::new(gate, gate + 15.0), WALK).unwrap();
        world.deregister(rng.u64(..300));
        for mask in [WALK, SIGHT] {
            let found: Vec<_> = world.vacant_voxels(gate, mask).collect();
            let mut vacant = all_voxels(&world);
            vacant.retain(|&voxel| world.voxel(voxel).unwrap().has_vacancy_with(mask));
            assert_eq!(
                (found.len(), found.iter().collect::<BTreeSet<_>>()),
                (vacant.len(), vacant.iter().collect())
            );
            let distance = |&voxel| {
                world
                    .voxel(voxel)
                    .unwrap()
                    .bounds()
                    .closest_point(gate)
                    .as_dvec3()
                    .distance(gate.as_dvec3())
            };
            assert!(found.iter().map(distance).is_sorted_by(|a, b| *a <= b + 1e-9));
        }
    }
}
