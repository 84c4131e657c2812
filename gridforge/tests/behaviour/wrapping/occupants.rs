use gridforge::shape::{Capsule, Cone, Cylinder, Shape};

use super::*;

fn crowd(seed: u64) -> (Ring, VoxelWorld, fastrand::Rng) {
    let mut rng = fastrand::Rng::with_seed(seed);
    let ring = Ring::random(&mut rng, &[1.0, 1.0, 0.1, 0.7]);
    let (mut world, cell) = (ring.empty(), rng.choice([1, 3, 8, 64]).unwrap());
    for chunk in ring.chunks() {
        world.add_grid(ring.config(chunk).with_scan_cell_size(cell)).unwrap();
    }
    let inside = |point: Vec3| Vec3::select(ring.wraps, point, ring.bounds().closest_point(point));
    let height = rng.bool().then_some(ring.bounds().min.y);
    for id in 0..rng.choice([5, 60, 200]).unwrap() {
        let point = inside(ring.point(&mut rng, 2, false));
        let point = point.with_y(height.unwrap_or(point.y));
        world.register(Occupant::new(id, point).with_group(id as u8 % 3)).unwrap();
    }
    let step = ring.period() * rng.choice([0.0, 0.03, 1000.4]).unwrap();
    let step = step.with_y(if height.is_some() { 0.0 } else { step.y });
    assert_eq!(world.update_all(|it| it.position -= step), []);
    for it in world.occupants() {
        assert!(ring.bounds().contains(it.position));
        assert!(!(ring.wraps & it.position.cmpeq(ring.bounds().max)).any());
        assert_eq!(world.home(it.id()), world.locate(it.position));
    }
    (ring, world, rng)
}

/// Sometimes exactly the distance to someone, or half a period.
fn radius(ring: Ring, world: &VoxelWorld, center: Vec3, rng: &mut fastrand::Rng) -> f32 {
    let other = world.occupant(rng.u64(..5)).unwrap().position;
    let choices = [0.0, ring.size, rng.f32() * 4.0, ring.period().x / 2.0, 100.0, f32::INFINITY];
    rng.choice(choices).filter(|_| rng.bool()).unwrap_or(ring.offset(center, other).length())
}

type Found = (u32, u64, [u32; 3]);

fn found(id: GlobalId, offset: Vec3) -> Found {
    (offset.length_squared().to_bits(), id.get(), (offset + 0.0).to_array().map(f32::to_bits))
}

fn of_hit(hit: Hit<Occupant>) -> Found {
    found(hit.id(), hit.offset())
}

fn within(ring: Ring, world: &VoxelWorld, center: Vec3, radius: f32) -> Vec<Found> {
    let offsets = world.occupants().map(|it| (it.id(), ring.offset(center, it.position)));
    let offsets = offsets.filter(|it| it.1.length_squared() <= radius * radius);
    sorted(offsets.map(|(id, offset)| found(id, offset)))
}

#[test]
fn radius_scans_and_sensors_find_each_once_the_short_way() {
    for seed in seeds(150) {
        let ((ring, world, mut rng), mut sensor) = (crowd(seed), Sensor::new().with_margin(0.25));
        for _ in 0..20 {
            let given = ring.point(&mut rng, 3, false);
            let center = world.wrapped(given);
            let (radius, least) =
                (radius(ring, &world, center, &mut rng), rng.choice([0.0, 1.0]).unwrap());
            let scan = || world.scan_radius(given, radius).min_range(least).except(3);
            let brute = |radius, least: f32| {
                let mut all = within(ring, &world, center, radius);
                all.retain(|it| it.1 != 3 && f32::from_bits(it.0) >= least * least);
                all
            };
            let (expected, mut hits) = (brute(radius, least), Vec::new());
            scan().for_each(|hit| hits.push(of_hit(hit)));
            assert!(scan().into_iter().map(of_hit).eq(hits.iter().copied()));
            assert_eq!(sorted(hits), expected, "seed {seed}: {given} {radius}");
            assert_eq!(scan().nearest().map(of_hit).as_ref(), expected.first(), "seed {seed}");
            assert!(
                nearest(scan(), 7).into_iter().eq(expected.iter().take(7).map(|it| it.1)),
                "seed {seed}"
            );

            let mut members = brute(radius + 0.25, (least - 0.25f32).max(0.0));
            members.retain(|it| expected.contains(it) || sensor.members().contains(&it.1.into()));
            sensor.update(scan());
            assert_eq!(
                sensor.members(),
                sorted(members.iter().map(|it| GlobalId::new(it.1))),
                "seed {seed}"
            );
        }
    }
}

#[test]
fn batches_find_each_once_the_short_way() {
    for seed in seeds(150) {
        let (ring, world, mut rng) = crowd(seed);
        let radius = radius(ring, &world, world.occupant(0).unwrap().position, &mut rng);
        let all = world.neighborhoods(radius).map(|_, hits| sorted(hits.map(of_hit)));
        let closest = world
            .neighborhoods(radius)
            .k_nearest(4)
            .map(|_, hits| Vec::from_iter(hits.map(of_hit)));
        let mut expected_pairs = Vec::new();
        for ((me, all), closest) in world.occupants().zip(all).zip(closest) {
            let mut expected = within(ring, &world, me.position, radius);
            expected.retain(|it| it.1 != me.id().get());
            assert_eq!(all, expected, "seed {seed}");
            assert_eq!(closest, expected[..expected.len().min(4)], "seed {seed}");
            expected_pairs.extend(expected.into_iter().map(|it| (me.id().get(), it)));
        }
        let (mut pairs, mut between) = (Vec::new(), Vec::new());
        world
            .pairs(radius)
            .for_each(|a, b| pairs.extend([(a.id().get(), of_hit(b)), (b.id().get(), of_hit(a))]));
        world
            .pairs(radius)
            .between([0], [1])
            .for_each(|a, b| between.push((a.id().get(), of_hit(b))));
        assert_eq!(sorted(pairs), sorted(expected_pairs.clone()), "seed {seed}");
        expected_pairs.retain(|(a, b)| (a % 3, b.1 % 3) == (0, 1));
        assert_eq!(sorted(between), sorted(expected_pairs), "seed {seed}");
    }
}

#[test]
fn a_shape_finds_the_nearest_image_that_is_inside() {
    for seed in seeds(100) {
        let (ring, world, mut rng) = crowd(seed);
        let shortest = Vec3::select(ring.wraps, ring.period(), Vec3::MAX).min_element();
        for _ in 0..8 {
            let [a, b] = [(); 2].map(|()| ring.point(&mut rng, 1, false));
            let (width, least) = (rng.f32() * shortest, rng.choice([0.0, ring.size]).unwrap());
            let shape: Box<dyn Shape> = match rng.u8(..4) {
                0 => Box::new(Aabb::new(a, b)),
                1 => Box::new(Capsule::new(a, b, width / 4.0)),
                2 => Box::new(Cone::new(a, b - a, shortest * 2.0, 0.4)),
                _ => Box::new(Cylinder::new(a, width).with_height(shortest)),
            };
            let distance = |it: &Occupant| {
                let span = Vec3::select(ring.wraps, ring.bounds().max, Vec3::ZERO).as_dvec3()
                    - Vec3::select(ring.wraps, ring.bounds().min, Vec3::ZERO).as_dvec3();
                let images = ring
                    .laps(4)
                    .map(|laps| (it.position.as_dvec3() + laps.as_dvec3() * span).as_vec3());
                let inside = images.filter(|&image| shape.contains(image));
                inside.map(|image| image.distance(shape.origin())).reduce(f32::min)
            };
            let scan = || world.scan(&shape).min_range(least);
            let hits: Vec<_> = scan().into_iter().collect();
            assert_eq!(ids(scan()), sorted(hits.iter().map(|hit| hit.id().get())));
            for it in world.occupants() {
                let own: Vec<_> = hits.iter().filter(|hit| hit.id() == it.id()).collect();
                match (distance(it), &own[..]) {
                    (None, []) => {}
                    (Some(distance), []) => {
                        assert!(distance < least + 1e-4 && least > 0.0, "seed {seed}: {it:?}");
                    }
                    (Some(distance), [hit]) => {
                        assert!(
                            (hit.offset().length() - distance).abs() < 1e-4
                                && distance > least - 1e-4,
                            "seed {seed}"
                        );
                        assert!(
                            world.offset(shape.origin() + hit.offset(), it.position).length()
                                < 1e-4
                        );
                    }
                    other => panic!("seed {seed}: {other:?}"),
                }
            }
            assert_eq!(
                scan().nearest().map(of_hit),
                hits.iter().copied().map(of_hit).min(),
                "seed {seed}"
            );
        }
    }
}

#[test]
fn a_sensor_on_a_shape_or_a_voxel_keeps_its_margin_across_the_edge() {
    let (mut world, grid) = torus(16.0);
    world.register(Occupant::new(1, at(0.5, 4.5))).unwrap();
    let (area, mut sensors) = (
        Aabb::new([0.0, 0.0, 4.0], [1.0, 1.0, 5.0]),
        [(); 2].map(|()| Sensor::new().with_margin(1.0)),
    );
    for (x, is_member) in [(0.5, true), (-0.5, true), (-1.5, false)] {
        world.move_to(1, at(x, 4.5)).unwrap();
        sensors[0].update(world.scan(area));
        sensors[1].update(world.scan_voxel(voxel(grid, 0, 4)));
        assert_eq!(sensors.each_ref().map(|it| it.members().len() == 1), [is_member; 2]);
    }
}

#[test]
fn sight_looks_the_short_way() {
    let (mut world, grid) = torus(64.0);
    world.register(Occupant::new(1, at(1f32.next_down(), 0.5))).unwrap();
    let sees = |world: &VoxelWorld| {
        world.scan_radius(at(60.0, 0.5), 9.0).visible_from(at(-68.0, 0.5)).count()
    };
    // A period on, its position would round into this wall.
    world.add_obstacle(voxel(grid, 1, 0), ROCK).unwrap();
    assert_eq!(sees(&world), 1);
    world.add_obstacle(voxel(grid, 63, 0), ROCK).unwrap();
    assert_eq!(sees(&world), 0);
}

/// Reference configurations from NIST's Standard Reference Simulation Website.
#[rstest::rstest]
#[case("lj_sample_config_periodic4.xyz", 3.0, 129, Some(-16.790))]
#[case("spce_sample_config_periodic1.xyz", 10.0, 3433, None)]
#[ignore = "needs GRIDFORGE_DATA"]
fn published_configurations_give_their_pairs_and_energy(
    #[case] file: &str,
    #[case] cutoff: f32,
    #[case] pairs: usize,
    #[case] energy: Option<f64>,
) {
    let folder = std::env::var("GRIDFORGE_DATA").expect("GRIDFORGE_DATA must name the data folder");
    let text = std::fs::read_to_string(format!("{folder}/periodic/{file}")).unwrap();
    let mut rows = text.lines().skip(1).filter(|row| !row.trim_end().ends_with('H')).map(|row| {
        Vec3::from_slice(&Vec::from_iter(row.split_whitespace().skip(1).flat_map(str::parse)))
    });
    let (half, mut world): (_, VoxelWorld) = (rows.next().unwrap() / 2.0, VoxelWorld::new());
    world.set_wrap(Wrap::new().x(-half.x, half.x).y(-half.y, half.y).z(-half.z, half.z)).unwrap();
    world.add_grid(GridConfiguration::new(-half, half)).unwrap();
    (0..).zip(rows).for_each(|(id, at)| assert!(world.register(Occupant::new(id, at)).is_ok()));

    let mut squares = Vec::new();
    world.pairs(cutoff).for_each(|a, _| squares.push(f64::from(a.distance_squared())));
    let sum: f64 = squares.iter().map(|square| 4.0 * (square.powi(-6) - square.powi(-3))).sum();
    assert_eq!(squares.len(), pairs);
    assert!(energy.is_none_or(|energy| (sum - energy).abs() < 0.0005), "{sum}");
}
