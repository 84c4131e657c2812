//! Single inputs at seams, faces and far places, each with its known answer.

use gridforge::ObstacleMask;
use gridforge::glam::IVec3;
use gridforge::prelude::*;
use gridforge::shape::{Cone, Shape, Sphere};
use rstest::rstest;

use crate::support::*;

fn chunked(min: [f32; 3], chunk: [f32; 3], counts: [i32; 3]) -> VoxelWorld {
    let mut world = VoxelWorld::new();
    for at in cells(counts.into()) {
        let min = Vec3::from(min) + at.as_vec3() * Vec3::from(chunk);
        world.add_grid(GridConfiguration::new(min, min + Vec3::from(chunk))).unwrap();
    }
    world
}

#[test]
fn sight_does_not_leak_along_a_seam() {
    let mut world = chunked([-32.0, 0.0, -32.0], [16.0, 1.0, 16.0], [4, 1, 4]);
    world.add_blocker(Aabb::new([-32.0, 0.0, -8.0], [32.0, 1.0, -4.0])).unwrap();
    let hit = world.trace().raycast(at(0.0, 10.0), [-8.742278e-8, 0.0, -1.0], 30.0);
    assert_eq!(hit.map(|hit| hit.distance), Some(14.0));
    assert!(!world.trace().line_of_sight(at(16.0, 10.0), at(15.999999, -20.0)));
}

#[test]
fn no_ray_leaves_a_closed_room_of_chunks() {
    let mut world = chunked([-4.0; 3], [2.0; 3], [4; 3]);
    for place in cells(IVec3::splat(8)).filter(|at| at.min_element() == 0 || at.max_element() == 7)
    {
        world.add_obstacle(world.voxel_at(place - 4).unwrap(), ROCK).unwrap();
    }
    for origin in cells(IVec3::splat(7)).map(|at| at.as_vec3() - 3.0) {
        for direction in
            cells(IVec3::splat(3)).map(|at| at.as_vec3() - 1.0).filter(|&it| it != Vec3::ZERO)
        {
            let hit = world.trace().raycast(origin, direction, 99.0).unwrap();
            assert!(hit.point.abs().max_element() == 3.0, "{origin} toward {direction}");
        }
    }
}

#[test]
fn a_line_beside_planes_has_only_voxels_that_exist_and_equals_its_reverse() {
    let (a, b) = ([6.0, 5.9999995, -5.9999995], [-5.9999995, 6.0, 0.0]);
    let [chunks, one] =
        [([6.0; 3], [6, 2, 6]), ([36.0, 12.0, 36.0], [1; 3])].map(|(chunk, counts)| {
            let world = chunked([-18.0, -6.0, -18.0], chunk, counts);
            world.trace().line(a, b).map(|voxel| place_of(&world, voxel)).collect::<Vec<_>>()
        });
    assert_eq!(chunks, one);

    let (world, a, b) =
        (chunked([0.0; 3], [8.0, 1.0, 8.0], [1; 3]), [-5.0, 0.999999, 7.25], [7.0, 1.0, 5.0]);
    assert_eq!([(a, b), (b, a)].map(|(a, b)| world.trace().line(a, b).count()), [9; 2]);
}

#[rstest]
fn a_floor_of_hexes_does_not_block_a_line_along_it(
    #[values(1.0, 0.7)] height: f32,
    #[values(0.0, 2.1)] y: f32,
) {
    let layer = |y| {
        GridConfiguration::hex(
            [0.0, y, 0.0],
            HexLayout::pointy(1.0).with_layer_height(height),
            [12, 1, 8],
        )
    };
    let (mut world, floor) = world_of::<Occupant>(layer(y - height));
    world.add_grid(layer(y)).unwrap();
    world.set_obstacles(floor, ROCK, ObstacleMask::ALL, |_| true).unwrap();
    for end in cells(IVec3::new(12, 1, 12)).map(|at| at.as_vec3().with_y(y)) {
        assert!(world.trace().line_of_sight([0.0, y, 0.0], end), "to {end}");
    }
}

#[test]
fn a_point_where_two_grids_meet_at_a_corner_covers_the_voxel_that_holds_it() {
    let mut world = chunked([0.0, 0.0, 4.0], [4.0, 1.0, 4.0], [1; 3]);
    world.add_grid(GridConfiguration::new([4.0, 0.0, 0.0], [8.0, 1.0, 4.0])).unwrap();
    let (point, holder) = (at(4.0, 4.0), world.locate(at(4.0, 4.0)).unwrap());
    assert!(world.trace().covered_voxels(Aabb::new(point, point)).eq([holder]));
    assert!(world.trace().line(point, point).eq([holder]));
}

#[test]
fn a_seam_that_is_off_its_plane_by_rounding_is_where_locate_has_it() {
    let layer = |low, high| {
        GridConfiguration::new([0.0, low, 0.0], [1.0, high, 1.0]).with_voxel_size([0.1; 3])
    };
    let (mut world, floor) = world_of::<Occupant>(layer(0.8, 0.9));
    let above = world.add_grid(layer(0.9, 1.0)).unwrap();
    world.set_obstacles(floor, ROCK, ObstacleMask::ALL, |_| true).unwrap();
    let eye = Vec3::new(0.05, 0.9, 0.05);
    assert_eq!(world.locate(eye).unwrap().grid(), above);
    assert!(
        world.trace().line_of_sight(eye, [0.95, 0.9, 0.75])
            && world.trace().line_of_sight(eye, [0.95, 0.95, 0.75])
    );
    assert!(world.trace().raycast(eye, [1.0, 0.1, 1.0], 9.0).is_none());
}

#[rstest]
fn a_cone_has_its_surface_at_every_angle(
    #[values((30, [1, 0, 1], [2, 1, 1]), (45, [1, 0, 0], [3, 3, 0]), (60, [1, 1, 0], [1, 0, 1]), (90, [1, 1, 0], [-2, 2, 5]), (120, [1, 1, 0], [-1, 0, 1]), (135, [1, 0, 0], [-3, 0, 3]), (150, [1, 1, 0], [-2, -1, -1]), (180, [0, 1, 0], [0, -4, 0]))]
    case: (u8, [i32; 3], [i32; 3]),
) {
    let (degrees, [direction, point]) =
        (f32::from(case.0), [case.1, case.2].map(|it| IVec3::from(it).as_vec3()));
    let holds =
        |degrees: f32| Cone::new(Vec3::ZERO, direction, 9.0, degrees.to_radians()).contains(point);
    assert!(holds(degrees) && !holds(degrees - 0.001));
}

#[rstest]
fn the_scan_cells_of_a_sphere_are_those_of_its_voxels(
    #[values(cube_config(), GridConfiguration::hex([0.0; 3], HexLayout::flat(0.6), [16; 3]))]
    config: GridConfiguration,
    #[values(1, 3, 8)] cell: u32,
) {
    let ((world, _), mut rng) =
        (world_of::<Occupant>(config.with_scan_cell_size(cell)), fastrand::Rng::with_seed(1));
    for _ in seeds(30) {
        let ball = Sphere::new(
            [(); 3].map(|()| rng.i32(-8..40) as f32 / 2.0),
            rng.i32(1..14) as f32 / 2.0,
        );
        let mut cells: Vec<_> = world
            .trace()
            .covered_voxels(ball)
            .map(|it| world.voxel(it).unwrap().scan_cell_key())
            .collect();
        cells.sort();
        cells.dedup();
        assert!(world.trace().covered_scan_cells(ball).map(|(_, key)| key).eq(cells));
    }
}

#[test]
fn places_and_offsets_cross_seams_and_gaps_but_not_lattices() {
    let mut world = chunked([-4.0, 0.0, 0.0], [4.0, 1.0, 4.0], [2, 1, 1]);
    let island = world
        .add_grid(
            GridConfiguration::new([100.0, 0.0, 0.0], [104.0, 1.0, 4.0])
                .with_sparse_voxels([[1, 0, 1].into()]),
        )
        .unwrap();
    let coarse = world
        .add_grid(
            GridConfiguration::new([4.0, 0.0, 0.0], [8.0, 2.0, 4.0]).with_voxel_size([2.0; 3]),
        )
        .unwrap();
    let start = world.voxel_at([-1, 0, 1]).unwrap();
    assert_eq!(Some(start), world.locate(at(-0.5, 1.5)));
    assert_eq!(world.offset_voxel(start, [2, 0, 2]), world.locate(at(1.5, 3.5)));
    assert_eq!(world.offset_voxel(start, [102, 0, 0]), Some(voxel(island, 1, 1)));
    for nowhere in
        [[5, 0, 0], [101, 0, 0], [0, 1, 0], [i32::MAX; 3], [i32::MIN; 3], [i32::MAX - 3, 0, 0]]
    {
        assert_eq!((world.offset_voxel(start, nowhere), world.voxel_at(nowhere)), (None, None));
    }

    let place = world.voxel(voxel(coarse, 1, 0)).unwrap().place().unwrap();
    assert_eq!(
        (place.x, place.voxel_size(), world.voxel_at(place)),
        (3, Some(Vec3::splat(2.0)), Some(voxel(coarse, 1, 0)))
    );
    for size in [0.0, -1.0, f32::NAN, f32::INFINITY, 3.0] {
        assert_eq!(world.voxel_at(place.with_voxel_size([size; 3])), None);
    }
}

#[rstest::rstest]
fn bare_coordinates_count_the_smallest_boxes(#[values(0.1, 1.0, 16.0)] size: f32) {
    let boxes = |from: f32, size: f32| {
        GridConfiguration::new([from, 0.0, 0.0], [from + size * 4.0, 0.0, size * 4.0])
            .with_voxel_size([size; 3])
    };
    let (mut world, _) = world_of::<Occupant>(GridConfiguration::hex(
        [-9.0, 0.0, 0.0],
        HexLayout::flat(0.01),
        [2, 1, 2],
    ));
    assert_eq!(world.voxel_at([0, 0, 0]), None);
    let coarse = world.add_grid(boxes(size * 4.0, size * 2.0)).unwrap();
    assert_eq!(world.voxel_at([3, 0, 1]), Some(voxel(coarse, 1, 1)));
    let fine = world.add_grid(boxes(0.0, size)).unwrap();
    assert_eq!(world.voxel_at([3, 0, 1]), Some(voxel(fine, 3, 1)));
}
