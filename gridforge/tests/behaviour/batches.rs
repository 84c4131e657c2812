//! Crowds too large for the model test: long rows, full batches, split cells and many grids.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use gridforge::prelude::*;
use rstest::rstest;

use crate::support::*;

/// A clumped crowd with duplicates, after some churn, over `tiles` x `tiles` grids and a hex grid.
fn crowd(tiles: u8, cell: u32) -> VoxelWorld {
    let (mut world, mut rng) = (VoxelWorld::new(), fastrand::Rng::with_seed(5));
    let side = 180.0 / f32::from(tiles);
    for tile in 0..tiles * tiles {
        let min = Vec3::new(
            f32::from(tile % tiles) * side - 90.0,
            0.0,
            f32::from(tile / tiles) * side - 90.0,
        );
        world
            .add_grid(
                GridConfiguration::new(min, min + Vec3::new(side, 6.0, side))
                    .with_scan_cell_size(cell),
            )
            .unwrap();
    }
    let roof = GridConfiguration::hex([-60.0, 6.0, -40.0], HexLayout::flat(1.0), [80, 1, 40]);
    world.add_grid(roof.with_scan_cell_size(cell)).unwrap();
    for id in 0..1500 {
        let spread = [1.0, 12.0, 180.0][id as usize % 3];
        let position =
            Vec3::new((rng.f32() - 0.5) * spread, rng.f32() * 6.9, (rng.f32() - 0.5) * spread);
        let position = if id % 10 == 0 { position.floor() } else { position };
        // Those above the boxes and beside the hexes are refused.
        let _ = world.register(Occupant::new(id, position).with_group(if id % 97 == 0 {
            200
        } else {
            id as u8 % 2
        }));
    }
    for _ in 0..5 {
        world.update_all(|it| {
            it.position +=
                Vec3::new(rng.f32() - 0.5, 0.0, rng.f32() - 0.5) * f32::from(it.group == 1) * 9.0;
        });
    }
    world
}

#[rstest]
fn batches_scans_and_nearest_agree_with_brute_force(
    #[values(1, 6)] tiles: u8,
    #[values(1, 8, 100)] cell: u32,
    #[values(0.0, 0.3, 5.0, 70.0)] radius: f32,
) {
    let world = crowd(tiles, cell);
    let all: Vec<_> = world.occupants().copied().collect();
    let sorted = |hits: &mut dyn Iterator<Item = Hit<Occupant>>| {
        let mut ids: Vec<_> = hits.map(|hit| hit.id().get()).collect();
        ids.sort_unstable();
        ids
    };
    let neighborhoods = world.neighborhoods(radius).map(|_, mut hits| sorted(&mut hits));
    let rare = world.neighborhoods(radius).groups([200]).map(|_, mut hits| sorted(&mut hits));
    for (nth, me) in all.iter().enumerate().step_by(7) {
        let mut near: Vec<_> = all
            .iter()
            .map(|it| (it.position.distance_squared(me.position), it.global_id().get()))
            .collect();
        near.retain(|&(distance, id)| distance <= radius * radius && id != me.global_id().get());
        let expected: Vec<_> = near.iter().map(|it| it.1).collect();
        let scan = || world.scan_radius(me.position, radius).except(me.global_id());
        assert_eq!(
            (&neighborhoods[nth], &ids(scan()), &sorted(&mut scan().into_iter())),
            (&expected, &expected, &expected)
        );
        assert!(
            rare[nth].iter().eq(expected.iter().filter(|&id| id % 97 == 0))
                && rare[nth] == ids(scan().groups([200]))
        );
        near.sort_by(|a, b| a.partial_cmp(b).unwrap());
        for k in [1, 8, 50] {
            assert!(nearest(scan(), k).into_iter().eq(near.iter().take(k).map(|it| it.1)));
        }
    }

    let mut degrees = vec![0; 1500];
    world
        .pairs(radius)
        .for_each(|a, b| [a, b].into_iter().for_each(|hit| degrees[hit.id().get() as usize] += 1));
    assert!(
        all.iter()
            .zip(&neighborhoods)
            .all(|(it, near)| degrees[it.global_id().get() as usize] == near.len())
    );
    let mut rare_pairs = BTreeSet::new();
    world
        .pairs(radius)
        .groups([200])
        .for_each(|a, b| assert!(rare_pairs.insert((a.id().min(b.id()), a.id().max(b.id())))));
    assert_eq!(
        rare_pairs.len() * 2,
        all.iter()
            .zip(&rare)
            .filter(|(it, _)| it.group == 200)
            .map(|(_, near)| near.len())
            .sum::<usize>()
    );
}

#[test]
fn an_unusable_radius_still_visits_everyone() {
    let (world, _) = cube(&[(1, 1.0, 1.0), (2, 1.0, 1.0)]);
    assert_eq!(
        [f32::NAN, -1.0, f32::INFINITY]
            .map(|radius| world.neighborhoods(radius).map(|_, hits| hits.len())),
        [[0, 0], [0, 0], [1, 1]]
    );
}

#[test]
fn ids_of_any_width_come_back_from_every_query() {
    let widths = [0, (1 << 32) - 2, (1 << 32) - 1, 1 << 32, u64::MAX];
    let (mut world, grid) = cube(&widths.map(|id| (id, 1.5, 1.5)));
    // Moving to another cell copies each of them to a new lane.
    world.update_all(|it| it.position.x += 8.0);
    assert_eq!(ids(world.scan_radius(at(9.0, 1.0), 2.0)), widths);
    assert_eq!(ids(world.scan_voxel(voxel(grid, 9, 1))), widths);
    assert_eq!(nearest(world.scan_radius(at(9.0, 1.0), 2.0).except(0), 9), widths[1..]);
    world.neighborhoods(1.0).for_each(|me, hits| {
        let everyone: BTreeSet<_> = hits.chain([me]).map(|hit| hit.id().get()).collect();
        assert!(everyone.into_iter().eq(widths));
    });
}

#[cfg(feature = "rayon")]
#[rstest]
fn par_map_puts_every_result_of_a_large_crowd_in_its_place(#[values(1, 3, 8)] threads: usize) {
    let (mut world, _) = world_of(GridConfiguration::new([0.0; 3], [400.0, 0.0, 400.0]));
    let mut rng = fastrand::Rng::with_seed(6);
    for id in 0..20_000 {
        world.register(Occupant::new(id, at(rng.f32() * 400.0, rng.f32() * 400.0))).unwrap();
    }
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    let found = pool.install(|| world.neighborhoods(3.0).par_map(|me, hits| (me.id(), hits.len())));
    let scanned = |it: &Occupant| (it.id(), world.scan_radius(it.position, 3.0).count() - 1);
    assert!(found.into_iter().eq(world.occupants().map(scanned)));
}

#[test]
fn a_batch_stops_where_it_is_told_to_and_the_next_starts_afresh() {
    let world = crowd(6, 8);
    let (mut visits, mut pairs) = (Vec::new(), Vec::new());
    world.neighborhoods(1.0).for_each(|me, hits| visits.push((me.id(), hits.len())));
    world.pairs(1.0).for_each(|a, b| pairs.push((a.id(), b.id())));
    for stop in [0, 17, 18, 700] {
        let mut calls = 0..;
        let last = world.neighborhoods(1.0).try_for_each(|me, hits| {
            if calls.next() == Some(stop) {
                ControlFlow::Break((me.id(), hits.len()))
            } else {
                ControlFlow::Continue(())
            }
        });
        assert_eq!((last, calls.next()), (ControlFlow::Break(visits[stop]), Some(stop + 1)));

        let mut calls = 0..;
        let last = world.pairs(1.0).try_for_each(|a, b| {
            if calls.next() == Some(stop) {
                ControlFlow::Break((a.id(), b.id()))
            } else {
                ControlFlow::Continue(())
            }
        });
        assert_eq!((last, calls.next()), (ControlFlow::Break(pairs[stop]), Some(stop + 1)));
    }
}

#[cfg(feature = "rayon")]
#[rstest]
fn parallel_pairs_come_in_the_order_of_plain_ones(
    #[values(1, 8)] threads: usize,
    #[values([0, 1], [1, 200], [200, 200])] second: [GroupId; 2],
) {
    let (world, mut expected) = (crowd(6, 8), Vec::new());
    let pairs = || world.pairs(3.0).between([0, 1], second);
    let keep = |a: Hit<_>, b: Hit<_>| (a.id().get() % 3 != 1).then(|| (a.id(), b.id(), b.offset()));
    pairs().for_each(|a, b| expected.extend(keep(a, b)));
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    assert!(!expected.is_empty() && pool.install(|| pairs().par_filter_map(keep)) == expected);
}

/// So many that their values are loaded ahead, which must not change what a hit shows.
#[test]
fn hits_in_a_large_crowd_show_their_own_occupant_and_index() {
    let (mut world, _) = world_of(GridConfiguration::new([0.0; 3], [100.0, 0.0, 100.0]));
    for id in 0..10_000 {
        let position = at((id % 100) as f32, (id / 100) as f32);
        world.register(Occupant::new(id, position).with_data([id; 6])).unwrap();
    }
    world.retain(|it| it.data[0] % 9 != 0);
    let (all, mut seen): (Vec<_>, _) = (world.occupants().collect(), 0);
    let mut check = |hit: Hit<Occupant<[u64; 6]>>| {
        assert!(
            std::ptr::eq(hit.occupant(), all[hit.index()])
                && hit.occupant().data[5] == hit.id().get()
        );
        seen += 1;
    };
    world.scan_radius(Vec3::ZERO, 999.0).for_each(&mut check);
    world.scan_radius(Vec3::ZERO, 999.0).of_type().for_each(&mut check);
    world.neighborhoods(1.0).for_each(|me, _| check(me));
    assert_eq!(seen, 3 * all.len());
}
