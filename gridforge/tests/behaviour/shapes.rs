//! Shapes against textbook formulas, and their degenerate forms.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, PI};

use gridforge::prelude::*;
use gridforge::shape::{Capsule, Cone, Cylinder, Shape, Sphere};
use rstest::rstest;

use crate::support::*;

#[test]
fn shapes_agree_with_their_definitions_and_bounds() {
    let mut rng = fastrand::Rng::with_seed(6);
    for _ in 0..20_000 {
        let [a, b, point] = [(); 3].map(|()| Vec3::from([(); 3].map(|()| rng.f32() * 10.0 - 5.0)));
        let (radius, angle) = (rng.f32() * 8.0, rng.f32() * 3.5);
        let on_axis = a.lerp(b, ((point - a).dot(b - a) / a.distance_squared(b)).clamp(0.0, 1.0));
        let offset = point - a;
        let cases: [(&dyn Shape, f32); 3] = [
            (&Capsule::new(a, b, radius), point.distance(on_axis) - radius),
            (
                &Cone::new(a, b, radius, angle),
                (offset.angle_between(b) - angle).max(offset.length() - radius),
            ),
            (
                &Cylinder::new(a, radius).with_height(angle),
                (offset.with_y(0.0).length() - radius).max(offset.y.abs() - angle / 2.0),
            ),
        ];
        for (shape, outside) in cases.into_iter().filter(|(_, outside)| outside.abs() > 1e-3) {
            assert_eq!(
                (shape.contains(point), shape.is_near(point, 0.0)),
                (outside < 0.0, outside < 0.0)
            );
            assert!(outside > 0.0 || shape.bounds().contains(point));
            assert!(outside > 0.0 || shape.is_near(point + b.with_y(0.0).normalize() * 0.99, 1.0));
        }
    }
}

#[test]
fn boundaries_are_included_and_degenerate_shapes_are_what_remains() {
    let (world, _) =
        cube(&[(1, 4.0, 4.0), (2, 6.0, 4.0), (3, 6.0, 6.0), (4, 4.0, 6.0), (5, 2.0, 4.0)]);
    let (origin, east) = (at(4.0, 4.0), at(6.0, 4.0));
    let cone = |range, angle| Cone::new(origin, Vec3::X, range, angle);
    let cases: [(&dyn Shape, &[u64]); 18] = [
        (&Aabb::new(origin, east), &[1, 2]),
        (&Aabb::new(Vec3::NEG_INFINITY, Vec3::INFINITY), &[1, 2, 3, 4, 5]),
        (&Capsule::new(origin, east, 0.0), &[1, 2]),
        (&Capsule::new(origin, origin, 2.0), &[1, 2, 4, 5]),
        (&Cylinder::new(origin + Vec3::Y * 99.0, 2.0), &[1, 2, 4, 5]),
        (&Cylinder::new(origin, 0.0).with_height(0.0), &[1]),
        (&cone(9.0, 0.0), &[1, 2]),
        (&cone(9.0, FRAC_PI_4), &[1, 2, 3]),
        (&cone(2.0, FRAC_PI_2), &[1, 2, 4]),
        (&cone(f32::INFINITY, PI), &[1, 2, 3, 4, 5]),
        (&cone(0.0, 1.0), &[1]),
        (&cone(9.0, -1.0), &[]),
        (&Cone::new(origin, Vec3::ZERO, 9.0, 1.0), &[]),
        (&Capsule::new(origin, Vec3::NAN, 9.0), &[]),
        (&Capsule::new(origin, east, -1.0), &[]),
        (&Cylinder::new(origin, 9.0).with_height(-1.0), &[]),
        (&Sphere::new(origin, f32::NAN), &[]),
        (&Aabb::new(origin, Vec3::NAN), &[]),
    ];
    for (nth, (shape, expected)) in cases.into_iter().enumerate() {
        let log = logged(|| assert_eq!(ids(world.scan(shape)), expected, "case {nth}"));
        assert_eq!(
            (log.is_empty(), nearest(world.scan(shape), 9).len()),
            (!expected.is_empty(), expected.len()),
            "case {nth}"
        );
    }
}

#[test]
fn a_layer_holds_its_floor_but_not_its_ceiling() {
    let (mut world, _) = cube(&[]);
    for (id, y) in [(1, 0.9), (2, 1.0), (3, 1.9), (4, 2.0)] {
        world.register(Occupant::new(id, [4.0, y, 4.0])).unwrap();
    }
    let here = world.voxel(world.locate([3.0, 1.0, 3.0]).unwrap()).unwrap();
    assert_eq!(ids(world.scan(Cylinder::new(here.center(), 5.0).in_layer_of(&here))), [2, 3]);
}

#[rstest]
fn a_beam_keeps_its_width_however_far_away_its_ends_are(
    #[values(20.0, 1e9, 1e19, 1e38)] before: f32,
    #[values(20.0, 1e9, 1e19, 1e38)] after: f32,
) {
    let (world, _) = cube(&[(1, 4.0, 4.0), (2, 4.0, 5.0), (3, 4.0, 6.0), (4, 9.0, 2.0)]);
    let along = Vec3::new(1.0, 0.0, 1.0);
    assert_eq!(ids(world.scan(Capsule::new(along * -before, along * after, 1.0))), [1, 2]);
}
