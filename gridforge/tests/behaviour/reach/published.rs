//! The Moving AI Lab's scenarios. With `GRIDFORGE_SEEDS` set, all of the 3D ones run, and not a sample.

use rstest::rstest;

use super::*;

fn read(name: &str) -> String {
    let folder = std::env::var("GRIDFORGE_DATA").expect("GRIDFORGE_DATA must name the data folder");
    std::fs::read_to_string(format!("{folder}/maps/{name}")).unwrap()
}

fn numbers(line: &str, skip: usize) -> Vec<f32> {
    line.split_whitespace().skip(skip).map(|it| it.parse().unwrap()).collect()
}

fn assert_length(world: &VoxelWorld, navigator: &mut Navigator, ends: [[f32; 3]; 2], length: f32) {
    let [from, to] = ends.map(|end| world.locate(end).unwrap());
    let found = navigator.path(world.trace(), from, to).unwrap().length();
    assert!((found - length).abs() <= 0.001, "{ends:?}: {found} for {length}");
}

#[rstest]
#[ignore = "needs GRIDFORGE_DATA"]
fn flat_maps_give_their_lengths(
    #[values("16room_000", "AR0011SR", "Berlin_0_256", "den312d", "den520d")] name: &str,
) {
    let map = read(&format!("{name}.map")).replace(['@', 'O', 'T'], "#");
    let (world, mut navigator) =
        (drawn(&map.lines().skip(4).collect::<Vec<_>>()), Navigator::new());
    let scenarios = read(&format!("{name}.map.scen"));
    let rows: Vec<_> = scenarios
        .lines()
        .skip(1)
        .map(|line| numbers(line, 4))
        .filter(|it| !it.is_empty())
        .collect();
    assert!(rows.len() > 300);
    for row in &rows {
        assert_length(
            &world,
            &mut navigator,
            [[row[0], 0.0, row[1]], [row[2], 0.0, row[3]]],
            row[4],
        );
    }
    let [x, z, goal_x, goal_z, length] = rows[rows.len() - 1][..] else {
        panic!("a row has five numbers")
    };
    let field = navigator.field(world.trace(), world.locate([goal_x, 0.0, goal_z]), f32::INFINITY);
    assert!((field.distance(world.locate([x, 0.0, z]).unwrap()).unwrap() - length).abs() <= 0.001);
}

#[test]
#[ignore = "needs GRIDFORGE_DATA"]
fn the_voxel_map_gives_its_lengths() {
    let map = read("Simple.3dmap");
    let size = Vec3::from_slice(&numbers(map.lines().next().unwrap(), 1));
    let (mut world, _) = world_of(GridConfiguration::new([0.0; 3], size));
    for line in map.lines().skip(1) {
        world
            .add_obstacle(world.locate(Vec3::from_slice(&numbers(line, 0))).unwrap(), ROCK)
            .unwrap();
    }
    let (scenarios, mut navigator) = (read("Simple.3dmap.3dscen"), Navigator::new());
    let rows: Vec<_> = scenarios.lines().skip(2).map(|line| numbers(line, 0)).collect();
    assert_eq!(rows.len(), 10_000);
    for row in rows.iter().step_by(if seeds(0).is_empty() { 40 } else { 1 }) {
        assert_length(
            &world,
            &mut navigator,
            [[row[0], row[1], row[2]], [row[3], row[4], row[5]]],
            row[6],
        );
    }
}
