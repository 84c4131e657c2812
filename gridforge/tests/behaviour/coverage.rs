use gridforge::prelude::*;
use gridforge::shape::Sphere;
use rstest::rstest;

use crate::support::*;

#[rstest]
#[case([0.0; 3], [2.0; 3], 8, 1)]
#[case([3.5, 0.0, 0.0], [4.5, 0.0, 2.0], 4, 2)]
#[case([16.0; 3], [16.0; 3], 1, 1)]
#[case([16.0; 3], [17.0; 3], 0, 0)]
#[case([-1e30; 3], [1e30; 3], 4096, 64)]
#[case([f32::NEG_INFINITY; 3], [f32::INFINITY; 3], 4096, 64)]
#[case([f32::NAN; 3], [4.0; 3], 0, 0)]
fn a_box_covers_what_it_overlaps(
    #[case] a: [f32; 3],
    #[case] b: [f32; 3],
    #[case] voxels: usize,
    #[case] cells: usize,
) {
    let (world, _) = cube(&[]);
    assert_eq!(
        (
            world.trace().covered_voxels(Aabb::new(a, b)).count(),
            world.trace().covered_scan_cells(Aabb::new(b, a)).count()
        ),
        (voxels, cells)
    );
}

#[test]
fn decimal_bounds_cover_no_slivers() {
    let (world, _) = world_of::<Occupant>(
        GridConfiguration::new([0.0; 3], [10.0, 0.0, 0.0]).with_voxel_size([0.1; 3]),
    );
    for tenths in 0..97 {
        let [min, max] = [tenths, tenths + 3].map(|n| [(f64::from(n) / 10.0) as f32, 0.0, 0.0]);
        assert!(
            world
                .trace()
                .covered_voxels(Aabb::new(min, max))
                .map(|it| it.index().x)
                .eq(tenths..tenths + 3)
        );
    }
}

#[test]
fn a_sphere_covers_what_it_reaches_into() {
    let (world, _) = cube(&[]);
    let count = |center: [f32; 3], radius| {
        world.trace().covered_voxels(Sphere::new(center, radius)).count()
    };
    assert_eq!(
        [0.0, 0.5, 0.6, 0.8, 0.9, 1e30, -1.0].map(|radius| count([4.5; 3], radius)),
        [1, 1, 7, 19, 27, 4096, 0]
    );
}

#[test]
fn a_face_is_covered_exactly_when_the_grids_beyond_leave_a_gap_in_it() {
    for gap in 0..=8 {
        let (mut world, large) = world_of::<Occupant>(
            GridConfiguration::new([0.0; 3], [8.0; 3]).with_voxel_size([8.0; 3]),
        );
        for x in (0..8).filter(|&x| x != gap).map(|x| x as f32) {
            world.add_grid(GridConfiguration::new([x, 8.0, 0.0], [x + 1.0, 9.0, 8.0])).unwrap();
        }
        let (a, b, is_large) = ([0.5, 8.0, 1.0], [7.5, 8.0, 4.0], |it| it == voxel(large, 0, 0));
        let found = [
            world.trace().line(a, b).any(is_large),
            world.trace().line(b, a).any(is_large),
            world.trace().covered_voxels(Aabb::new(a, b)).any(is_large),
        ];
        assert_eq!(found, [gap < 8; 3], "gap at {gap}");
    }
}

#[test]
fn coverage_is_lazy_and_a_graze_is_quick() {
    let (world, _) =
        world_of::<Occupant>(GridConfiguration::new([0.0; 3], [65_536.0, 0.0, 65_536.0]));
    assert_eq!(world.trace().covered_voxels(Aabb::new([-1e9; 3], [1e9; 3])).take(5).count(), 5);
    assert_eq!(world.trace().covered_voxels(Sphere::new([-3e5, 0.5, -4e5], 500_000.5)).count(), 1);
}
