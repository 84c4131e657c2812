use std::fs::File;
use std::io::BufReader;

use rstest::rstest;

use crate::program::{Run, Scratch, data, run};

const ROOMS: [&str; 3] = [".T..@.", "...W@.", "....@."];

/// Runs rows of `start_x start_y goal_x goal_y length` on a map.
fn check(map: &[&str], routes: &[&str]) -> Run {
    let (width, height) = (map[0].len(), map.len());
    let rows =
        routes.iter().map(|route| format!("0\tmy maps/a.map\t{width}\t{height}\t{route}\r\n"));
    let scen = Scratch::new(format!("version 1\r\n{}", rows.collect::<String>()));
    run("pathfinding", &[&Scratch::map(map).path, &scen.path])
}

#[test]
fn routes_cut_no_corners_and_stay_out_of_water() {
    let run = check(&ROOMS, &["0 0 2 0 4", "0 1 1 2 1.41421", "3 0 3 2 4", "5 1 5 1 0"]);
    assert_eq!(run.value("lengths matched"), "4 of 4");
}

#[test]
fn official_files_have_short_lengths_zeros_and_blocked_ends() {
    let run =
        check(&ROOMS, &["0 1 1 2 1.41", "0 0 5 0 0", "1 0 0 0 0", "0 0 1 0 0.00", "1 0 0 0 1"]);
    assert_eq!((run.value("lengths matched"), run.value("no route")), ("4 of 5", "4"));
    assert!(run.value("route").starts_with("[0, 1] to [1, 2]"));
    assert_eq!(check(&ROOMS, &["0 0 5 0 0"]).value("no route"), "1");
}

#[test]
fn routes_cross_seams_and_the_corners_where_grids_meet() {
    let row = "G".repeat(70);
    let run = check(&[&*row; 40], &["31 31 32 32 1.41421", "0 0 69 39 85.15433"]);
    assert_eq!(run.value("grids"), "6");
    assert_eq!(run.value("route"), "[0, 0] to [69, 39], length 85.154");
}

#[rstest]
#[case::wrong(
    "0 0 2 0 4.002",
    "1 of 2 lengths differ; line 3 gives 4.002, but the shortest is 4.0"
)]
#[case::cut_off("0 0 5 0 5", "line 3 gives 5, but there is no route")]
#[case::two_decimals("0 1 1 2 1.42", "line 3 gives 1.42, but the shortest is 1.41421")]
#[case::zero_with_a_route("0 0 2 0 0", "line 3 gives 0, but the shortest is 4.0")]
#[case::outside("0 0 -1 0 1", "line 3: tile [-1, 0] is off the map")]
#[case::nan("0 0 0 1 NaN", "line 3: the length \"NaN\" is not a finite number")]
#[case::word("0 0 x 1 1", "line 3: \"x\" is not a whole number")]
#[case::short("0 0", "line 3: expected \"bucket map")]
fn bad_scenarios_are_explained(#[case] route: &str, #[case] message: &str) {
    check(&ROOMS, &["0 0 0 1 1", route]).assert_error(message);
}

#[test]
fn a_map_needs_its_own_scenarios() {
    let map = Scratch::map(&ROOMS);
    let mixed = Scratch::new("version 1\n0 b.map 6 3 0 0 0 1 1\n0 b.map 9 9 0 0 0 1 1");
    run("pathfinding", &[&map.path]).assert_error("<SCEN>");
    run("pathfinding", &[&map.path, &mixed.path])
        .assert_error("line 3: it is for another size of map");
    check(&ROOMS, &[]).assert_error("no scenarios");
}

#[rstest]
fn generated_maps_have_a_route_to_draw(#[values("1", "2", "3")] seed: &str) {
    let picture = Scratch::new("");
    let run = run("pathfinding", &["--seed", seed, "--png", &picture.path]);
    assert!(run.value("route").starts_with("[4, 4] to [195, 107], length 2"));

    let decoder = png::Decoder::new(BufReader::new(File::open(&picture.path).unwrap()));
    let mut reader = decoder.read_info().unwrap();
    let mut pixels = vec![0; 800 * 448];
    assert_eq!(reader.next_frame(&mut pixels).unwrap().width, 800);
    let (colors, _) = reader.info().palette.as_ref().unwrap().as_chunks();
    let goal = usize::from(pixels[107 * 4 * 800 + 195 * 4]);
    assert_eq!(colors[goal], [208, 44, 44]);
}

#[rstest]
#[case("den312d", 320)]
#[case("den520d", 888)]
#[case("Berlin_0_256", 930)]
#[ignore = "needs GRIDFORGE_DATA"]
fn published_lengths_are_reproduced(#[case] name: &str, #[case] count: u64) {
    let map = data(&format!("maps/{name}.map"));
    let run = run("pathfinding", &[&map, &format!("{map}.scen")]);
    assert_eq!(run.numbers("lengths matched"), [count, count]);
}

#[test]
fn a_map_is_scaled_to_the_size_that_its_scenarios_give() {
    let scen = Scratch::new("version 1\n0 a.map 6 4 0 0 5 0 7.82843");
    let run = run("pathfinding", &[&Scratch::map(&[".@.", "..."]).path, &scen.path]);
    assert_eq!((run.value("scaled to"), run.value("lengths matched")), ("6 x 4", "1 of 1"));
}

fn check_voxels(map: &str, scenarios: &str) -> Run {
    run("pathfinding", &[&Scratch::new(map).path, &Scratch::new(scenarios).path])
}

#[test]
fn voxel_maps_have_26_steps_that_cut_no_corner() {
    let scenarios =
        "version 1\r\nmy 2 maps/a.3dmap\r\n0 0 0 39 2 2 40.46410 1\r\n\r\n33 0 0 35 0 0 4 2\r\n";
    let run = check_voxels("\u{feff}voxel 40 3 3\r\n34 0 0\r\n", scenarios);
    assert_eq!((run.value("map"), run.value("lengths matched")), ("40 x 3 x 3", "2 of 2"));
    assert!(run.value("route").starts_with("[0, 0, 0] to [39, 2, 2]"));
}

#[rstest]
#[case::vast("voxel 2000 2000 2000", "0 0 0 1 1 1 1 1", "line 1: each side must be")]
#[case::outside("voxel 2 2 2\n0 2 0", "0 0 0 1 1 1 1 1", "line 2: voxel [0, 2, 0] is off the map")]
#[case::short("voxel 2 2 2\n0 1", "0 0 0 1 1 1 1 1", "line 2: expected \"x y z\"")]
#[case::flat("voxel 2 2 2", "0 a.map 2 2 0 0 1 1 1.41", "line 1: expected \"start_x")]
fn bad_voxel_files_are_explained(
    #[case] map: &str,
    #[case] scenarios: &str,
    #[case] message: &str,
) {
    check_voxels(map, scenarios).assert_error(message);
}

#[test]
#[ignore = "needs GRIDFORGE_DATA"]
fn published_lengths_among_voxels_are_reproduced() {
    let map = data("maps/Simple.3dmap");
    assert_eq!(
        run("pathfinding", &[&map, &format!("{map}.3dscen")]).numbers("lengths matched"),
        [10_000; 2]
    );
}
