use gridforge::Impact;

use super::oracle::Oracle;
use super::*;

fn summary(impact: Impact<Occupant>) -> (f32, Option<u64>) {
    assert_ne!(impact.occupant().is_some(), impact.voxel().is_some());
    (impact.distance(), impact.occupant().map(|hit| hit.id().get()))
}

#[test]
fn a_cast_meets_what_parry_says_in_order_up_to_the_wall_that_a_sweep_meets() {
    let mut met = 0;
    for seed in seeds(120) {
        let (mut stage, mut rng) = Stage::random(seed);
        stage.populate(&mut rng, 0, [30, 30, 30, 30, 400][seed as usize % 5]);
        let (oracle, world, slack) =
            (Oracle::new(&stage), &stage.world, stage.slack() + stage.size * 1e-4);
        for _ in 0..12 {
            let (radius, mask) = (
                rng.choice([0.0, 0.0, 0.1, 0.6]).unwrap() * stage.size,
                rng.choice([WALK, ObstacleMask::NONE]).unwrap(),
            );
            let (from, motion) =
                (world.wrapped(stage.point(&mut rng)), stage.motion(&mut rng, &[0.5, 4.0, 20.0]));
            let cast = || {
                world
                    .cast(from, motion)
                    .with_radius(radius)
                    .stopped_by(mask)
                    .groups([0, 1])
                    .except(4)
                    .filter(|it| it.id().get() % 7 != 0)
            };
            let all: Vec<_> = cast().into_iter().map(summary).collect();
            let case = format!("seed {seed}: {radius} from {from} by {motion}");
            assert_eq!(cast().first().map(summary), all.first().copied(), "{case}");
            let wall = world
                .trace()
                .stopped_by(mask)
                .sweep(Sphere::new(from, radius), motion)
                .map(|it| it.distance);
            let bodies = &all[..all.len() - usize::from(wall.is_some())];
            assert_eq!(
                all.get(bodies.len()).copied(),
                wall.map(|distance| (distance, None)),
                "{case}"
            );
            assert!(
                bodies.is_sorted_by(|a, b| a < b)
                    && bodies.iter().all(|it| wall.is_none_or(|wall| it.0 < wall)),
                "{case}"
            );
            if motion == Vec3::ZERO {
                assert_eq!(all, []);
                continue;
            }

            for unit in world.occupants() {
                let (id, own) = (unit.id().get(), world.body(unit.id()).unwrap().radius());
                let found: Vec<_> =
                    bodies.iter().filter(|it| it.1 == Some(id)).map(|it| f64::from(it.0)).collect();
                if unit.group == 2 || id == 4 || id % 7 == 0 {
                    assert!(found.is_empty(), "{case}");
                    continue;
                }
                let [early, late] = [slack, -slack].map(|margin| {
                    let images =
                        stage.shifts(3).into_iter().map(|shift| unit.position.as_dvec3() + shift);
                    let reach = radius + own + margin;
                    let time = |center| {
                        oracle.ball(Solid::Ball(reach / 2.0), from, motion, center, reach / 2.0)
                    };
                    images.filter(|_| reach > 0.0).map(time).fold(f64::INFINITY, f64::min)
                });
                // One that it only overlaps at the start, it may leave.
                let is_leaving =
                    early == 0.0 && world.offset(from, unit.position).length() > own - slack;
                let must_meet = late < wall.map_or(f64::INFINITY, f64::from) && !is_leaving;
                assert!(
                    found.len() == 1 || found.is_empty() && !must_meet,
                    "{case}: {unit:?}, {found:?}"
                );
                assert!(
                    found.iter().all(|&it| early <= it && (it <= late || is_leaving)),
                    "{case}: {unit:?}, {found:?}"
                );
            }
            for (impact, hit) in cast()
                .into_iter()
                .filter_map(|it| Some((it, it.occupant()?)))
                .filter(|it| it.0.distance() > 0.0)
            {
                let center = from + motion.normalize() * impact.distance();
                assert!(
                    world
                        .offset(hit.position() + impact.normal() * hit.radius(), impact.point())
                        .length()
                        < slack,
                    "{case}"
                );
                assert!(
                    world.offset(impact.point() + impact.normal() * radius, center).length()
                        < slack * 2.0,
                    "{case}"
                );
                met += 1;
            }
        }
    }
    assert!(met > 500);
}

fn range(bodies: &[(u64, f32, f32)]) -> VoxelWorld {
    let mut world = room(1.0, |place| place.x == 8);
    for &(id, x, radius) in bodies {
        world
            .register_with(
                Occupant::new(id, at(x, 0.5)),
                Body::ball(radius).stopped_by(ObstacleMask::NONE),
            )
            .unwrap();
    }
    world
}

#[test]
fn a_tie_goes_to_the_wall_and_then_to_the_lower_id() {
    let world = range(&[(7, 4.0, 1.0), (3, 5.0, 2.0), (5, 3.0, 0.0), (1, 9.0, 1.0)]);
    let mut asked = Vec::new();
    let shot = world.cast(at(0.0, 0.5), Vec3::X * 20.0).filter(|it| {
        asked.push(it.id().get());
        true
    });
    assert!(shot.into_iter().map(summary).eq([
        (3.0, Some(3)),
        (3.0, Some(5)),
        (3.0, Some(7)),
        (8.0, None)
    ]));
    assert_eq!(asked, [3, 5, 7]);
}

#[test]
fn a_cast_meets_the_body_that_it_starts_in_and_bounces_off_one_that_it_starts_on() {
    let world = range(&[(1, 0.0, 2.0)]);
    let first = |x, by: f32, radius| {
        let impact = world.cast(at(x, 0.5), Vec3::X * by).with_radius(radius).first();
        impact.map(|it| (it.distance(), it.point().x, it.normal().x))
    };
    assert_eq!([first(1.0, 1.0, 0.0), first(1.0, 1.0, 0.5)], [Some((0.0, 1.0, 0.0)); 2]);
    assert_eq!([first(2.0, 1.0, 0.0), first(2.2, 1.0, 0.5)], [None; 2]);
    assert_eq!([first(2.0, -1.0, 0.0), first(2.2, -1.0, 0.5)], [Some((0.0, 2.0, 1.0)); 2]);
    assert_eq!([first(5.0, -3.0, 0.0), first(5.0, -2.5, 0.5)], [Some((3.0, 2.0, 1.0)), None]);
}

#[test]
fn an_unusable_cast_meets_nothing_and_an_endless_one_ends() {
    let world = range(&[(1, 0.0, 2.0)]);
    let (from, motion) = (at(-5.0, 0.5), Vec3::X * 9.0);
    let bad = [
        (Vec3::NAN, motion, 0.0),
        (from, Vec3::INFINITY, 0.0),
        (from, motion, -1.0),
        (from, motion, f32::INFINITY),
    ];
    for (from, motion, radius) in bad {
        assert!(
            logged(|| assert!(world.cast(from, motion).with_radius(radius).first().is_none()))
                .contains("finite")
        );
    }
    assert_eq!(world.cast(at(-1e6, 0.5), Vec3::X * f32::MAX).into_iter().count(), 2);
    assert_eq!(world.cast(from, Vec3::MIN).into_iter().count(), 0);
}
