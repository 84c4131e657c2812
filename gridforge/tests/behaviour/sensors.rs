use gridforge::prelude::*;

use crate::support::*;

#[test]
fn a_margin_stops_flicker_on_both_edges_but_not_filters() {
    let (mut world, _) = cube(&[(1, 15.0, 0.0)]);
    let mut sensor = Sensor::new().with_margin(1.0);
    let steps = [
        (5.5, 0, false),
        (5.0, 0, true),
        (6.0, 0, true),
        (6.25, 0, false),
        (5.5, 0, false),
        (2.0, 0, true),
        (1.0, 0, true),
        (0.75, 0, false),
        (3.0, 0, true),
        (5.5, 1, false),
    ];
    let mut was_in = false;
    for (x, group, is_in) in steps {
        world.update(1, |it| (it.position.x, it.group) = (x, group)).unwrap();
        sensor
            .update(world.scan_radius(at(0.0, 0.0), 5.0).min_range(2.0).filter(|it| it.group == 0));
        let lens = [sensor.members(), sensor.entered(), sensor.left()].map(<[_]>::len);
        assert_eq!(lens, [is_in, is_in && !was_in, was_in && !is_in].map(usize::from), "at {x}");
        was_in = is_in;
    }
}

#[test]
fn the_evicted_have_left_whatever_the_margin() {
    let (mut world, grid) = cube(&[(9, 1.0, 1.0), (3, 2.0, 1.0)]);
    let mut sensor = Sensor::new().with_margin(f32::INFINITY);
    sensor.update(world.scan_radius(at(0.0, 0.0), 5.0));
    world.remove_grid(grid);
    sensor.update(world.scan_radius(at(0.0, 0.0), 5.0));
    assert_eq!(sensor.left(), [3, 9].map(GlobalId::new));
}

#[test]
fn sensors_update_in_parallel() {
    use rayon::prelude::*;

    let (world, _) =
        cube(&(0..256).map(|id| (id, (id % 16) as f32, (id / 16) as f32)).collect::<Vec<_>>());
    let scan = |nth: usize| world.scan_radius(at(nth as f32 / 128.0, 8.0), 3.0);
    let mut sensors = vec![Sensor::new(); 2000];
    sensors.par_iter_mut().enumerate().for_each(|(nth, sensor)| sensor.update(scan(nth)));
    assert!(
        sensors.iter().enumerate().all(|(nth, sensor)| sensor
            .entered()
            .iter()
            .map(|id| id.get())
            .eq(ids(scan(nth))))
    );
}
