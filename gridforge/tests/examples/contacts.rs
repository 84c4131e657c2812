use std::collections::HashSet;
use std::fmt::Write;

use rstest::rstest;

use crate::program::{Run, Scratch, data, run};

/// 1 and 2 are exactly 2 apart, and later closer. 3 meets 1, who stays after 2 has left.
const WALK: &str = "0 1 0 0\n0 2 2 0\n0 3 -9.5 4\n1 1 0.5 0\n1 2 1.5 1\n2 1 -8 4\n2 3 -9 4\n";
const WALK_COUNTS: [usize; 4] = [3, 3, 3, 2];

fn contacts(contents: impl AsRef<[u8]>, options: &[&str]) -> Run {
    run("contacts", &[&[&*Scratch::new(contents).path], options].concat())
}

fn summary([frames, people, contacts, pairs]: [usize; 4]) -> String {
    format!("frames: {frames}\npeople: {people}\ncontacts: {contacts}\ndistinct pairs: {pairs}\n")
}

/// [`WALK`] under `header`, with each row rewritten.
fn walk_as(header: &str, row: fn([&str; 4]) -> String) -> String {
    let rows =
        WALK.lines().map(|line| row(line.split(' ').collect::<Vec<_>>().try_into().unwrap()));
    format!("{header}{}", rows.collect::<Vec<_>>().join("\n"))
}

#[rstest]
#[case::plain(WALK.into())]
#[case::crlf_and_bom(format!("\u{FEFF}{}", WALK.replace('\n', "\r\n")))]
#[case::carriage_returns(WALK.replace('\n', "\r"))]
#[case::blank_lines_and_comments(WALK.replace('\n', "\n \n# a \"note\n"))]
#[case::commas(WALK.replace(' ', ", "))]
#[case::semicolons(WALK.replace(' ', ";").replace('\n', ";;\n;;;\n"))]
#[case::tabs_and_spaces(WALK.replace(' ', "\t  "))]
#[case::typographic_minus(WALK.replace('-', "\u{2212}"))]
#[case::out_of_order(WALK.lines().rev().collect::<Vec<_>>().join("\n"))]
#[case::ids_as_floats(walk_as("", |[f, id, x, y]| format!("{f}.0 {id}.0e+00 {x} {y}")))]
#[case::header(walk_as("Y (m)\tnote\tID\tx\tFrame\n", |[f, id, x, y]| format!("{y}\t\t{id}\t{x}\t{f}")))]
#[case::estimates(walk_as("id,frame,vx_est,x_est,y_est\n", |[f, id, x, y]| format!("{id},{f},9,{x},{y}")))]
#[case::quotes(walk_as("\"frame\",who,id,x,y\n", |[f, id, x, y]| format!("{f},\"a, b\",\"{id}\",{x},{y}")))]
#[case::titles(walk_as("A walk\n\nid;frame;x;y\n", |[f, id, x, y]| format!("{id};{f};{x};{y}")))]
#[case::header_in_a_comment(walk_as("# x y id frame\n", |[f, id, x, y]| format!("{x} {y} {id} {f}")))]
#[case::prose_in_a_comment(format!("# The x and y of each id in each frame\n{WALK}"))]
#[case::four_words_of_prose(format!("# x y in metres\n{WALK}"))]
#[case::a_title_alone(format!("Walkers 2024\n\n{WALK}"))]
#[case::spaces_before_quotes(walk_as("frame, who, id, x, y\n", |[f, id, x, y]| format!("{f}, \"a, \"\"b\"\"\", \"{id}\", '{x}', {y}")))]
#[case::units(walk_as("t,id,x,y\ns,,m,m\n", |row| row.join(",")))]
#[case::names_and_units(walk_as("t id x y\nwhen who east north\n[s] [-] [m] [m]\n", |row| row.join(" ")))]
#[case::seconds(walk_as("time_s,id,x,y\n", |[f, id, x, y]| format!("{},{id},{x},{y}", f.parse::<f64>().unwrap() * 0.4 - 0.5)))]
#[case::nanoseconds(walk_as("timestamp,id,x,y\n", |[f, id, x, y]| format!("170000000000000000{f},{id},{x},{y}")))]
#[case::an_inch_mark(walk_as("frame,id,x,y,height\n", |[f, id, x, y]| format!("{f},{id},{x},{y},70\"")))]
fn ordinary_files_read_alike(#[case] file: String) {
    assert_eq!(contacts(file, &["--radius", "2"]).summary(), summary(WALK_COUNTS));
}

/// Read in the plain order, these rows would give other counts and no error.
fn id_first(header: &str) -> String {
    walk_as(&format!("{header}\n"), |[f, id, x, y]| format!("{id} {f} {x} {y}"))
}

#[rstest]
fn named_columns_are_used(
    #[values(
        "# id frame x/m y/m",
        "id frame x [m] y [m]",
        "% ID\tFR\tX (m)\tY (m)",
        "// columns: agent_id, time/s, pos_x_m, pos_y_m",
        "# The columns are id, frame, x, y",
        "# id frame x y in metres",
        "# id moment x y",
        "# id frame east north",
        "# x y z unit\n# framerate: 25\n\n# PersID Frame X Y"
    )]
    header: &str,
) {
    assert_eq!(contacts(id_first(header), &[]).summary(), summary(WALK_COUNTS));
}

#[rstest]
fn doubtful_columns_must_be_given(
    #[values(
        "# who when x y",
        "who when x y",
        "a b c d",
        "# id frame note x y",
        "# id frame x y\n# frame id x y"
    )]
    header: &str,
) {
    contacts(id_first(header), &[]).assert_error("--columns id,frame,x,y");
    let run = contacts(id_first(header), &["--columns", "id,frame,x,y"]);
    assert_eq!(run.summary(), summary(WALK_COUNTS));
}

#[test]
fn given_columns_skip_others_and_override_a_header() {
    let file = walk_as("frame,id,x,y,a,b\n", |[f, id, x, y]| format!("{id},9,{f},{x},{y},9"));
    assert_eq!(contacts(&file, &["--columns", "id,_,frame,x,y"]).summary(), summary(WALK_COUNTS));
    contacts(&file, &["--columns", "id,x,y"]).assert_error("list frame, id, x and y");
    contacts(WALK, &["--columns", "_,id,frame,x,y"]).assert_error("line 1: expected 5 fields");
}

#[test]
fn utf16_reads_like_utf8() {
    let text = format!("\u{FEFF}{WALK}");
    let bytes: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(contacts(bytes, &[]).summary(), summary(WALK_COUNTS));
}

#[rstest]
fn decimal_commas_are_never_guessed(#[values(";", "\t", " ")] separator: &str) {
    let file = walk_as("", |[f, id, x, y]| format!("{f}.0 {id}.0 {x} {y}.0"));
    let file = file.replace('.', ",").replace(' ', separator);
    contacts(&file, &[]).assert_error("line 1: frame: \"0,0\" has a comma");
    assert_eq!(contacts(&file, &["--decimal-comma"]).summary(), summary(WALK_COUNTS));
    contacts(WALK, &["--decimal-comma"]).assert_error("line 3: x: \"-9.5\" has a point");
}

#[rstest]
#[case::word("0 1 0 0\n\n0 2 left 0", "line 3: x: \"left\" is not a finite number")]
#[case::nan("0 1 NaN 0", "line 1: x: \"NaN\" is not a finite number")]
#[case::infinite("0 1 0 -inf", "line 1: y: \"-inf\" is not a finite number")]
#[case::huge("0 1 1e300 0", "line 1: x: 1e300 is beyond the limit")]
#[case::fractional_id("0 1.5 0 0", "line 1: id: \"1.5\" is not a whole number")]
#[case::fractional_frame(
    "0.5 1 0 0",
    "line 1: frame: \"0.5\" is not a whole number; if it is a time"
)]
#[case::time_twice(
    "t id x y\n0.5 1 0 0\n0.50 1 5 5",
    "line 3: person 1 is already in frame 0.5, on line 2"
)]
#[case::broken_first_row(
    "t,id,x,y\n#N/A,#N/A,#N/A,#N/A\n0,1,0,0",
    "line 2: frame: \"#N/A\" is not"
)]
#[case::units_among_rows("t,id,x,y\n0,1,0,0\ns,,m,m", "line 3: frame: \"s\" is not")]
#[case::short_row("0 1 0 0\r\n0 2 0", "line 2: expected 4 fields")]
#[case::unnamed_column("0 1 0 0 0", "line 1: expected 4 fields")]
#[case::broken_cell("0,1,0,0\n#N/A,2,0,0", "line 2: frame: \"#N/A\" is not")]
#[case::open_quote("frame,id,x,y,note\n0,1,0,0,\"a\n0,2,0,0,b", "line 2: a quote is not closed")]
#[case::twice("0 1 0 0\n1 1 0 0\n0 1 5 5", "line 3: person 1 is already in frame 0, on line 1")]
#[case::missing_column("frame,id,x\n0,1,0", "line 1: the header has no y column")]
#[case::repeated_column("frame,id,x,y,x\n0,1,0,0,0", "line 1: the header has two x columns")]
#[case::empty("", "no rows of data")]
#[case::header_only("frame id x y\n", "no rows of data")]
#[case::binary("PK\0\0", "not a text file")]
fn bad_files_are_explained(#[case] file: &str, #[case] message: &str) {
    contacts(file, &[]).assert_error(message);
}

#[test]
fn a_missing_file_is_named() {
    run("contacts", &["no-such-walk.txt"]).assert_error("no-such-walk.txt: ");
}

#[rstest]
fn a_bad_radius_is_refused(#[values("0", "-1", "nan", "inf", "two")] radius: &str) {
    contacts(WALK, &["--radius", radius]).assert_error("must be a finite number above 0");
}

#[rstest]
#[case("1e-300", [3, 3, 0, 0])]
#[case("1.999999999", [3, 3, 2, 2])]
#[case("1e300", [3, 3, 5, 3])]
fn any_radius_is_exact(#[case] radius: &str, #[case] counts: [usize; 4]) {
    assert_eq!(contacts(WALK, &["--radius", radius]).summary(), summary(counts));
}

#[test]
fn a_crush_is_refused_instead_of_filling_memory() {
    let file: String = (0..50_000).map(|id| format!("7 {id} 1 1\n")).collect();
    contacts(file, &[]).assert_error("frame 7: over 10000000 pairs");
}

/// Far from the origin, and with someone far from the rest, where `f32` alone would go wrong.
#[rstest]
fn random_walks_match_brute_force(#[values(0.0, 6e4, -5e11)] outlier: f64) {
    let mut rng = fastrand::Rng::with_seed(3);
    let mut file = format!("0 -1 {outlier} {outlier}\n");
    let (mut count, mut pairs) = (0, HashSet::new());
    for frame in 0..30 {
        let mut present: Vec<(u32, f64, f64)> = Vec::new();
        for id in (0..60).filter(|id| (id + frame) % 7 != 0) {
            let (x, y) = (5e4 + rng.f64() * 15.0, 5e4 + rng.f64() * 15.0);
            writeln!(file, "{frame} {id} {x} {y}").unwrap();
            for other in present.iter().filter(|other| (other.1 - x).hypot(other.2 - y) <= 2.0) {
                count += 1;
                pairs.insert((other.0, id));
            }
            present.push((id, x, y));
        }
    }
    assert_eq!(contacts(file, &[]).summary(), summary([30, 61, count, pairs.len()]));
}

#[rstest]
#[case("crowds_zara02.txt", [1052, 204, 10467, 872])]
#[case("students003.txt", [541, 434, 30900, 3216])]
#[case("students001-trajnet.txt", [444, 891, 38334, 5306])]
#[case("biwi_hotel.txt", [1168, 389, 3859, 703])]
#[case("dut_intersection_01.csv", [262, 13, 433, 8])]
#[case("traj_UNI_CORR_500_01.txt", [1889, 148, 35723, 336])]
#[ignore = "needs GRIDFORGE_DATA"]
fn recordings_match_scipy(#[case] file: &str, #[case] counts: [usize; 4]) {
    let file = data(&format!("pedestrians/{file}"));
    assert_eq!(run("contacts", &[&file, "--radius", "2"]).summary(), summary(counts));
}
