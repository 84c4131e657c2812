use std::fs::{self, File};

use rstest::rstest;

use crate::program::{Run, Scratch, data, run};

/// The armies can meet only by winding round both walls.
const MAZE: [&str; 6] = [
    "........@.......SS......",
    "........@.......SS......",
    "........@...WW..T.......",
    "........@...WW..T.......",
    "........@.......T.......",
    "................T.......",
];

#[track_caller]
fn assert_fought_to_the_end(run: &Run) {
    let (army, survivors) = (run.numbers("armies")[0], run.numbers("survivors"));
    assert!(survivors.contains(&0) && !survivors.contains(&army), "{}", run.summary());
    assert!(run.value("time per tick").ends_with(" ms"));
}

#[test]
fn armies_find_their_way_round_walls() {
    let run = run("skirmish", &[&Scratch::map(&MAZE).path]);
    assert_eq!(run.value("armies"), "32 red, 32 blue");
    assert_fought_to_the_end(&run);
}

#[test]
fn nobody_shoots_through_a_wall() {
    // They start on either side of the wall, in range, but 40 tiles from its end.
    let (end, side, start) = (["@...@"], ["@.@.@"; 40], ["..@.."]);
    let map = Scratch::map(&[&start[..], &side, &end].concat());
    let after = |ticks| run("skirmish", &[&map.path, "--units", "1", "--ticks", ticks]);
    assert_eq!(after("100").value("survivors"), "1 red, 1 blue");
    assert!(after("1000").numbers("survivors").contains(&0));
}

#[test]
fn arrows_cross_water_and_feet_do_not() {
    // As above, with a river for the wall.
    let map = Scratch::map(&[&["..W.."][..], &["@.W.@"; 40], &["@...@"]].concat());
    assert!(
        run("skirmish", &[&map.path, "--units", "1", "--ticks", "100"])
            .numbers("survivors")
            .contains(&0)
    );
    let divided = run("skirmish", &[&Scratch::map(&["...W............"; 5]).path]);
    assert_eq!(divided.value("field"), "60 of 75 open tiles, the largest connected area");
}

#[test]
fn the_seed_decides_the_battle() {
    let battle = |seed| run("skirmish", &["--units", "100", "--seed", seed]);
    let [first, again, other] = ["5", "5", "6"].map(battle);
    assert_fought_to_the_end(&first);
    assert_eq!(first.value("checksum"), again.value("checksum"));
    assert_ne!(first.value("checksum"), other.value("checksum"));
}

#[test]
fn a_windows_map_gives_the_same_battle() {
    let clean = Scratch::map(&MAZE);
    let text = fs::read_to_string(&clean.path).unwrap().replace('\n', " \r\n");
    let windows = Scratch::new(format!("\u{FEFF}{text}\r\n"));
    let [clean, windows] = [clean, windows].map(|map| run("skirmish", &[&map.path]));
    assert_eq!(clean.value("checksum"), windows.value("checksum"));
}

#[test]
fn a_divided_map_is_fought_in_its_largest_part() {
    let run = run("skirmish", &[&Scratch::map(&["...@............"; 5]).path]);
    assert_eq!(run.value("field"), "60 of 75 open tiles, the largest connected area");
    assert_fought_to_the_end(&run);
}

#[rstest]
#[case::tiny(&["."], "largest area has 1")]
#[case::walls(&["@T", "O@"], "every tile of the map is blocked")]
#[case::islands(&["..@..@..@..@..@..", "..@..@..@..@..@.."], "largest area has 4")]
#[case::ragged(&["...", ".."], "line 6: 2 tiles, but the width is 3")]
#[case::unknown(&["...", ".x."], "line 6: 'x' is not a terrain")]
fn useless_maps_are_explained(#[case] rows: &[&str], #[case] message: &str) {
    run("skirmish", &[&Scratch::map(rows).path]).assert_error(message);
}

#[rstest]
#[case::empty("", "not a Moving AI map")]
#[case::vast("height 99999999999\nwidth 1\nmap\n.", "line 1: height must be from 1 to 2048")]
#[case::flat("height 1\nwidth 0\nmap\n", "line 2: width must be from 1 to 2048")]
#[case::cut_short("height 2048\nwidth 1\nmap\n.\n.", "ends after 2 rows")]
#[case::too_long("height 1\nwidth 1\nmap\n.\n.", "line 5: more rows than the height of 1")]
#[case::no_width("height 1\nmap\n.", "lacks a width")]
fn lying_headers_are_explained(#[case] text: &str, #[case] message: &str) {
    run("skirmish", &[&Scratch::new(text).path]).assert_error(message);
}

#[test]
fn the_animation_has_a_frame_for_each_tick_of_a_small_map() {
    let (map, film) = (Scratch::map(&MAZE), Scratch::new(""));
    let run = run("skirmish", &[&map.path, "--ticks", "9", "--gif", &film.path]);
    assert_eq!(run.value("result"), "undecided after 9 ticks");
    let decoder = gif::Decoder::new(File::open(&film.path).unwrap()).unwrap();
    assert_eq!((decoder.width(), decoder.height()), (24 * 16, 6 * 16));
    let frames: Vec<_> = decoder.into_iter().map(Result::unwrap).collect();
    assert_eq!(frames.len(), 9 + 1);
    assert_ne!(frames[1].buffer, frames[2].buffer);
}

#[test]
fn an_unwritable_animation_is_named() {
    run("skirmish", &["--gif", "no-such/a.gif"]).assert_error("cannot write no-such/a.gif");
}

#[rstest]
#[ignore = "needs GRIDFORGE_DATA"]
fn published_maps_are_fought_to_the_end(#[values("battleground", "Berlin_0_256")] name: &str) {
    assert_fought_to_the_end(&run("skirmish", &[&data(&format!("maps/{name}.map"))]));
}
