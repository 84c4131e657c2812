use gridforge::prelude::*;
use rstest::rstest;

use crate::support::*;

#[test]
fn many_equal_coordinates_are_all_found() {
    let line = (0..40).map(|id| (id, 3.0, 0.25 * id as f32));
    let (world, grid) = cube(&line.chain((100..400).map(|id| (id, 9.5, 9.5))).collect::<Vec<_>>());
    assert!(ids(world.scan_radius(at(3.0, 5.0), 1.0)).into_iter().eq(16..=24));
    assert_eq!(world.scan_radius(at(9.5, 9.5), 0.0).count(), 300);
    assert_eq!(world.voxel(voxel(grid, 9, 9)).unwrap().occupant_count(), 300);
    assert_eq!(nearest(world.scan_radius(at(9.0, 9.0), 5.0), 3), [100, 101, 102]);
}

#[test]
fn an_empty_index_finds_nothing() {
    let (mut world, _) = cube(&[]);
    for _ in 0..2 {
        let all = || world.scan_radius(at(1.0, 1.0), f32::INFINITY);
        assert!(all().count() == 0 && all().nearest().is_none() && nearest(all(), 3).is_empty());
        world.register(Occupant::new(1, at(9.0, 9.0))).unwrap();
        assert_eq!(
            [0, 3].map(|k| nearest(world.scan_radius(at(1.0, 1.0), 99.0), k)),
            [vec![], vec![1]]
        );
        world.deregister(1);
    }
}

#[rstest]
fn the_answer_is_exact_for_any_shift_and_cell_size(
    #[values(0.0, -3.0, -16.25, 1000.5)] shift: f32,
    #[values(1, 3, 4, 33, u32::MAX)] cell: u32,
) {
    let (mut world, _) =
        world_of(GridConfiguration::new([shift; 3], [shift + 16.0; 3]).with_scan_cell_size(cell));
    for (id, x, z) in [(1, 4.25, 4.25), (2, 2.25, 3.75), (3, 3.75, 5.5), (4, 5.25, 5.25)] {
        world.register(Occupant::new(id, at(x, z) + shift)).unwrap();
    }
    assert_eq!(ids(world.scan_radius(at(3.75, 3.75) + shift, 2.0)), [1, 2, 3]);
}

#[test]
fn ties_go_to_the_lower_id_in_any_order_of_arrival() {
    let around = [(1, 9.0, 8.0), (2, 7.0, 8.0), (3, 8.0, 9.0), (4, 8.0, 7.0)];
    for order in 0..24 {
        let mut left = around.to_vec();
        let (world, _) =
            cube(&[order / 6, order / 2 % 3, order % 2, 0].map(|nth| left.remove(nth)));
        assert_eq!(nearest(world.scan_radius(at(8.0, 8.0), f32::INFINITY), 2), [1, 2]);
        assert_eq!(world.scan_radius(at(8.0, 8.0), 1.0).nearest().unwrap().id().get(), 1);
    }
}

#[test]
fn work_follows_the_world_and_not_the_query() {
    let (world, _) = cube(&[(1, 1.0, 1.0), (2, 9.0, 9.0), (3, 15.0, 2.0)]);
    assert_eq!(
        [1e30, f32::INFINITY].map(|radius| world.scan_radius(at(0.0, 0.0), radius).count()),
        [3, 3]
    );

    let (mut thin, _) =
        world_of(GridConfiguration::new([-6e5, 0.0, -1e3], [6e5, 0.0, 1e3]).with_scan_cell_size(1));
    thin.register(Occupant::new(1, at(-5e5, 0.0))).unwrap();
    thin.register(Occupant::new(2, at(5e5, 0.0))).unwrap();
    for _ in 0..1000 {
        assert_eq!(nearest(thin.scan_radius(at(5e5, 0.0), f32::INFINITY), 2), [2, 1]);
        assert_eq!(thin.scan_radius(at(0.0, 0.0), 1e6).count(), 2);
    }
}

#[rstest]
#[case(at(1.0, 1.0), -3.0, "negative")]
#[case(at(1.0, 1.0), f32::NAN, "radius is NaN")]
#[case(at(f32::NAN, 1.0), 3.0, "centre is NaN")]
fn unusable_input_matches_nothing_and_says_why(
    #[case] center: Vec3,
    #[case] radius: f32,
    #[case] cause: &str,
) {
    let (world, _) = cube(&[(1, 1.0, 1.0)]);
    let log = logged(|| assert_eq!(world.scan_radius(center, radius).count(), 0));
    assert!(log.contains("WARN") && log.contains(cause), "{log}");
}

#[test]
fn a_predicate_runs_once_for_each_in_range_and_repeated_filters_narrow() {
    let (mut world, _) = cube(&[(1, 0.5, 0.5), (2, 1.0, 0.5), (3, 1.5, 0.5), (4, 3.5, 3.5)]);
    world.update_all(|it| it.group = it.global_id().get() as u8);
    let mut asked = Vec::new();
    let scan = world.scan_radius(at(0.5, 0.5), 1.0).filter(|it| {
        asked.push(it.group);
        it.group != 1
    });
    assert_eq!(ids(scan.filter(|it| it.group != 2)), [3]);
    assert_eq!(asked, [1, 2, 3]);
    let all = || world.scan_radius(at(0.5, 0.5), 9.0);
    assert_eq!(
        (ids(all().groups([1, 2]).groups([2, 3])), ids(all().except(1).except(4))),
        (vec![2], vec![2, 3])
    );
    assert_eq!(ids(all().min_range(1.0).min_range(0.5)), [3, 4]);
}

#[rstest]
fn a_voxel_scan_is_not_its_scan_cells(#[values(4, 64)] cell: u32) {
    let (mut world, grid) =
        world_of(GridConfiguration::new([0.0; 3], [64.0; 3]).with_scan_cell_size(cell));
    for (id, x) in [(1, 1.2), (2, 1.8), (3, 2.5), (4, 33.5)] {
        world.register(Occupant::new(id, at(x, 1.5))).unwrap();
    }
    let scan = || world.scan_voxel(voxel(grid, 1, 1));
    assert_eq!((ids(scan()), ids(scan().filter(|it| it.position.x > 1.5))), (vec![1, 2], vec![2]));
    assert_eq!(nearest(scan().except(1), 5), [2]);
    assert!(scan().into_iter().all(|hit| hit.offset() == hit.position() - at(1.5, 1.5)));
}

#[test]
fn of_type_sees_through_boxes_and_enums() {
    let (mut boxes, grid) = world_of::<Box<dyn VoxelOccupant>>(cube_config());
    boxes.register(Box::new(Occupant::new(1, at(1.0, 1.0)).with_data("wolf"))).unwrap();
    boxes.register(Box::new(Box::new(Occupant::new(2, at(1.0, 1.0)).with_data(7u8)))).unwrap();
    let wolf = boxes.scan_radius(at(0.0, 0.0), 5.0).of_type::<Occupant<&str>>().nearest().unwrap();
    assert_eq!(wolf.occupant().data, "wolf");
    assert_eq!(
        ids(boxes
            .scan_voxel(voxel(grid, 1, 1))
            .of_type::<Occupant<u8>>()
            .filter(|it| it.data == 7)),
        [2]
    );

    struct Wrapper(Occupant<u8>);

    impl VoxelOccupant for Wrapper {
        fn global_id(&self) -> GlobalId {
            self.0.global_id()
        }

        fn position(&self) -> Vec3 {
            self.0.position
        }

        fn set_position(&mut self, position: Vec3) {
            self.0.position = position;
        }

        fn as_any(&self) -> &dyn std::any::Any {
            &self.0.data
        }
    }

    let (mut world, _) = world_of(cube_config());
    world.register(Wrapper(Occupant::new(1, at(1.0, 1.0)).with_data(9))).unwrap();
    let all = || world.scan_radius(at(0.0, 0.0), 5.0);
    assert_eq!(all().of_type::<u8>().nearest().map(|hit| *hit.occupant()), Some(9));
    assert_eq!((all().of_type::<Wrapper>().count(), all().of_type::<u16>().count()), (1, 0));
}

#[test]
fn the_nearest_visible_is_not_the_one_behind_the_wall() {
    let (mut world, grid) = cube(&[(1, 6.5, 4.5), (2, 4.5, 12.5)]);
    world.add_obstacle(voxel(grid, 5, 4), ROCK).unwrap();
    let eye = at(4.5, 4.5);
    assert_eq!(nearest(world.scan_radius(eye, 20.0).visible_from(eye), 1), [2]);
}
