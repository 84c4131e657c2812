use std::collections::BTreeSet;

use gridforge::gridforge_scan::internal::ManagerTesting;
use gridforge::shape::{Capsule, Cone, Cylinder, Shape};
use parry3d_f64::math::Pose;
use parry3d_f64::shape::SharedShape;

use super::*;

/// Runs `check` on crowds whose bodies move, change size, come and go.
fn on_changing_crowds(usual: u64, mut check: impl FnMut(&Stage, &mut Rng, u64)) {
    for seed in seeds(usual) {
        let (mut stage, mut rng) = Stage::random(seed);
        for round in 0..3 {
            stage.populate(&mut rng, round * 1000, [3, 40, 40, 90, 500][seed as usize % 5]);
            let ids: Vec<_> = stage.world.occupants().map(Occupant::id).collect();
            for &id in ids.iter().step_by(2) {
                stage.world.set_body(id, stage.body(&mut rng)).unwrap();
            }
            let step = stage.motion(&mut rng, &[0.01, 0.7]);
            stage.world.update_all(|it| it.position += step);
            stage.world.layers_mut().occupants.assert_well_formed();
            check(&stage, &mut rng, seed);
            stage.world.retain(|_| rng.u8(..3) == 0);
        }
    }
}

/// Each occupant's id, position and radius.
fn bodies(world: &VoxelWorld) -> Vec<(u64, Vec3, f32)> {
    world
        .occupants()
        .map(|it| (it.id().get(), it.position, world.body(it.id()).unwrap().radius()))
        .collect()
}

fn ranked(mut found: Vec<(f32, u64)>, k: usize) -> Vec<u64> {
    found.sort_by(|a, b| a.partial_cmp(b).unwrap());
    found.into_iter().map(|it| it.1).take(k).collect()
}

#[test]
fn a_ball_finds_what_brute_force_does_with_every_ending() {
    on_changing_crowds(90, |stage, rng, seed| {
        let (world, all) = (&stage.world, bodies(&stage.world));
        for _ in 0..15 {
            let center = stage.point(rng) + stage.motion(rng, &[0.0, 0.0, 15.0]);
            let radius = rng.choice([0.0, 0.25, 0.5, 3.0, f32::INFINITY]).unwrap() * stage.size;
            let (min_range, k) = (rng.choice([0.0, stage.size]).unwrap(), rng.usize(1..9));
            let scan = || {
                world
                    .scan_radius(center, radius)
                    .touching()
                    .groups([0, 1])
                    .except(1)
                    .min_range(min_range)
            };
            let (mut by_position, mut by_surface) = (Vec::new(), Vec::new());
            for &(id, position, body) in all.iter().filter(|it| it.0 as u8 % 3 != 2 && it.0 != 1) {
                let squared = world.offset(center, position).length_squared();
                if (min_range * min_range..=(radius + body) * (radius + body)).contains(&squared) {
                    by_position.push((squared, id));
                    by_surface.push(((squared.sqrt() - body).max(0.0), id));
                }
            }
            assert_eq!(
                ids(scan()),
                ranked(by_position.iter().map(|it| (0.0, it.1)).collect(), usize::MAX),
                "seed {seed}"
            );
            assert_eq!(nearest(scan(), k), ranked(by_position, k), "seed {seed}");
            assert_eq!(
                scan().by_surface().nearest().map(|it| it.id().get()),
                ranked(by_surface.clone(), 1).pop()
            );
            assert_eq!(nearest(scan().by_surface(), k), ranked(by_surface, k), "seed {seed}");
            let mut lazy = scan().into_iter();
            scan().for_each(|hit| {
                assert_eq!(lazy.next().unwrap().id(), hit.id());
                assert_eq!(
                    (hit.radius(), hit.offset()),
                    (world.body(hit.id()).unwrap().radius(), world.offset(center, hit.position()))
                );
            });
            assert!(lazy.next().is_none());
        }
    });
}

/// How far a point is from a shape.
type Distance<'a> = &'a dyn Fn(DVec3) -> f64;

/// A user's shape, whose margin is measured along each axis alone.
struct Cube(Vec3, f32);

impl Shape for Cube {
    fn bounds(&self) -> Aabb {
        Aabb::new(self.0 - self.1, self.0 + self.1)
    }

    fn contains(&self, point: Vec3) -> bool {
        self.is_near(point, 0.0)
    }

    fn is_near(&self, point: Vec3, margin: f32) -> bool {
        (point - self.0).abs().max_element() <= self.1 + margin
    }
}

#[test]
fn other_shapes_find_the_bodies_that_parry_says_they_share_a_point_with() {
    on_changing_crowds(60, |stage, rng, seed| {
        let (world, a, b, radius) =
            (&stage.world, stage.point(rng), stage.point(rng), rng.f32() * 2.0 * stage.size);
        let ([from, to], wide) = ([a, b].map(|it| it.as_dvec3()), f64::from(radius));
        let parry = |shape: SharedShape, center| {
            move |point| shape.distance_to_point(&Pose::from_translation(center), point, true)
        };
        let (half, heading, angle) =
            ((to - from).abs() / 2.0, (to - from).normalize_or(DVec3::X), rng.f32() * 3.0);
        // parry has no cone with a round end. Its nearest point is in the plane of the axis and the point.
        let cone = |point: DVec3| {
            let off = ((point - from).angle_between(heading) - f64::from(angle)).max(0.0);
            let along = (point.distance(from) * off.cos()).clamp(0.0, wide);
            (point.distance(from) * off.cos() - along).hypot(point.distance(from) * off.sin())
        };
        let cases: [(&dyn Shape, Distance); 5] = [
            (
                &Aabb::new(a, b),
                &parry(SharedShape::cuboid(half.x, half.y, half.z), from.midpoint(to)),
            ),
            (
                &Capsule::new(a, b, radius),
                &parry(SharedShape::capsule(from, to, wide), DVec3::ZERO),
            ),
            (
                &Cylinder::new(a, radius).with_height(radius / 2.0),
                &parry(SharedShape::cylinder(wide / 4.0, wide), from),
            ),
            (&Cone::new(a, heading.as_vec3(), radius, angle), &|point| {
                if point == from { 0.0 } else { cone(point) }
            }),
            (&Cube(a, radius), &|point| ((point - from).abs().max_element() - wide).max(0.0)),
        ];
        for (nth, (shape, distance)) in cases.into_iter().enumerate() {
            let found = ids(world.scan(shape).touching());
            assert!(found.is_sorted_by(|a, b| a < b));
            for (id, position, body) in bodies(world) {
                let images =
                    stage.shifts(1).into_iter().map(|shift| distance(position.as_dvec3() + shift));
                let gap = images.fold(f64::INFINITY, f64::min) - f64::from(body);
                assert!(
                    gap.abs() < stage.slack().into() || found.contains(&id) == (gap < 0.0),
                    "seed {seed}, shape {nth}, id {id}: {gap}"
                );
            }
            let hits = || world.scan(shape).touching().into_iter();
            assert_eq!(
                nearest(world.scan(shape).touching(), 3),
                ranked(hits().map(|it| (it.distance_squared(), it.id().get())).collect(), 3),
                "seed {seed}"
            );
            assert_eq!(
                nearest(world.scan(shape).touching().by_surface(), 3),
                ranked(hits().map(|it| (it.surface_distance(), it.id().get())).collect(), 3),
                "seed {seed}"
            );
        }
    });
}

#[test]
fn batches_find_what_brute_force_does() {
    on_changing_crowds(60, |stage, rng, seed| {
        let (world, all, gap) =
            (&stage.world, bodies(&stage.world), rng.choice([0.0, 0.0, 0.5]).unwrap() * stage.size);
        let neighbors = |&(me, here, own): &(u64, Vec3, f32)| -> Vec<_> {
            let others = all
                .iter()
                .map(|it| (world.offset(here, it.1).length_squared(), it.0, (own + it.2) + gap));
            others.filter(|it| it.1 != me && it.0 <= it.2 * it.2).map(|it| (it.0, it.1)).collect()
        };
        let expected: Vec<_> = all.iter().map(neighbors).collect();
        let list = |_: Hit<_>, hits: gridforge::NearbyHits<_>| {
            hits.map(|it| (it.distance_squared(), it.id().get())).collect::<Vec<_>>()
        };
        let found = world.neighborhoods(gap).touching().map(list);
        let closest = world.neighborhoods(gap).touching().k_nearest(3).groups([1, 2]).map(list);
        #[cfg(feature = "rayon")]
        assert_eq!(world.neighborhoods(gap).touching().par_map(list), found);
        assert_eq!(
            world
                .clone()
                .neighborhoods_mut(gap)
                .touching()
                .update(|_, me, hits| assert_eq!(list(me, hits), found[me.index()]), |_, ()| {}),
            []
        );
        for ((found, closest), expected) in found.into_iter().zip(closest).zip(&expected) {
            assert_eq!(
                ranked(found, usize::MAX),
                ranked(expected.clone(), usize::MAX),
                "seed {seed}"
            );
            let wanted =
                expected.iter().copied().filter(|it| !(it.1 as u8).is_multiple_of(3)).collect();
            assert!(closest.into_iter().map(|it| it.1).eq(ranked(wanted, 3)), "seed {seed}");
        }

        for [first, second] in [[&[0, 1, 2][..]; 2], [&[0], &[1]], [&[0, 1], &[1, 2]]] {
            let is_in = |groups: &[u8], id: u64| groups.contains(&(id as u8 % 3));
            let pairs = all
                .iter()
                .zip(&expected)
                .flat_map(|(me, others)| others.iter().map(|it| (me.0, it.1)));
            let mut pairs: BTreeSet<_> = pairs
                .filter(|&(a, b)| is_in(first, a) && is_in(second, b))
                .map(|(a, b)| (a.min(b), a.max(b)))
                .collect();
            world.pairs(gap).touching().between(first.to_vec(), second.to_vec()).for_each(
                |a, b| {
                    let (a, b) = (a.id().get(), b.id().get());
                    assert!(
                        is_in(first, a) && is_in(second, b) && pairs.remove(&(a.min(b), a.max(b))),
                        "seed {seed}"
                    );
                },
            );
            assert_eq!(pairs, BTreeSet::new(), "seed {seed}");
        }
    });
}

#[test]
fn a_blast_finds_a_large_body_and_a_sensor_keeps_it_within_its_margin() {
    let (mut world, _) = cube(&[]);
    world.register_with(Occupant::new(1, at(10.0, 10.0)), Body::ball(3.0)).unwrap();
    let mut sensor = Sensor::new().with_margin(1.0);
    for (x, is_touching, is_member) in
        [(13.75, false, false), (13.25, true, true), (14.5, false, true), (14.6, false, false)]
    {
        let blast = || world.scan_radius(at(x, 10.0), 0.5).touching();
        sensor.update(blast());
        assert_eq!(
            (blast().count() == 1, sensor.members().len() == 1),
            (is_touching, is_member),
            "at {x}"
        );
    }
    // The margin of a cylinder adds no height.
    for (y, is_member) in [(3.5, true), (3.6, false)] {
        sensor.update(world.scan(Cylinder::new([10.0, y, 10.0], 1.0).with_height(0.0)).touching());
        assert_eq!(sensor.members().len() == 1, is_member);
    }
}

#[test]
fn a_radius_that_is_negative_or_not_finite_is_refused_by_name() {
    let (mut world, _) = cube(&[(1, 4.0, 4.0)]);
    let before = world.checksum();
    for radius in [-1e-30, f32::NAN, f32::INFINITY] {
        let rejected =
            world.register_with(Occupant::new(2, at(1.0, 1.0)), Body::ball(radius)).unwrap_err();
        for error in [rejected.reason, world.set_body(1, Body::ball(radius)).unwrap_err()] {
            assert!(
                error.to_string().contains("radius")
                    && error.to_string().contains(&radius.to_string())
            );
        }
    }
    world.set_body(1, Body::ball(-0.0)).unwrap();
    assert_eq!((world.checksum(), world.body(1)), (before, Some(Body::POINT)));
    world.set_body(1, Body::ball(f32::MAX)).unwrap();
    assert_ne!(world.checksum(), before);
    assert_eq!(ids(world.scan_radius([1e38; 3], 0.0).touching()), [1]);
}

#[test]
fn the_bodies_of_a_grid_that_was_removed_but_not_evicted_are_nobodys_hits() {
    let (mut grids, mut units) = (GridWorld::new(), OccupantManager::new());
    let grid = grids.add_grid(cube_config()).unwrap();
    units.register_with(&grids, Occupant::new(1, at(4.0, 4.0)), Body::ball(50.0)).unwrap();
    assert!(grids.remove_grid(grid));
    assert_eq!(units.scan_radius(&grids, Vec3::ZERO, 1.0).touching().count(), 0);
}
