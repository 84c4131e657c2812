//! Times this checkout against earlier commits.
//!
//! Today's benchmarks are built on each commit's library. Every side, this checkout too, then runs
//! as a process of its own, and only one of them is awake while anything is timed.

mod build;
mod side;
pub mod turns;

use anyhow::ensure;

use crate::tables::Tables;
pub use build::build;
use side::Side;
use turns::Outcome;

/// A row is slower when it takes over this many times as long as in the fastest commit.
const TOLERANCE: f64 = 1.1;

/// Prints a table of the rows that `arguments` select, and then a list of the slower ones.
pub fn compare(commits: &[String], arguments: &[String], runs: usize) -> anyhow::Result<()> {
    let mut programs = vec![std::env::current_exe()?];
    for commit in commits {
        programs.push(build(commit)?);
    }

    let mut header = vec!["ns each", "this checkout"];
    header.extend(commits.iter().map(String::as_str));
    header.push("this / fastest");
    let mut tables = Tables::new(runs);
    tables.table(&header);

    let mut slower = Vec::new();
    let mut differing = std::collections::BTreeSet::new();
    for _ in 0..runs {
        tables.start_run();
        let start = |program| Side::start(program, arguments);
        let mut sides = programs.iter().map(start).collect::<anyhow::Result<Vec<_>>>()?;
        // A commit has some of this checkout's races, in the same order.
        while let Some(race) = sides[0].next_race().map(str::to_owned) {
            let outcomes = play(&mut sides, &race)?;
            let ours = outcomes[0].as_ref().expect("this checkout has the race");
            for (commit, theirs) in commits.iter().zip(&outcomes[1..]) {
                if theirs.as_ref().is_some_and(|theirs| theirs.answers != ours.answers) {
                    differing.insert(format!("{race} ({commit})"));
                }
            }
            for nth in 0..ours.times.len() {
                let name = entrant_name(&race, nth, ours.times.len());
                let time = |it: &Option<Outcome>| it.as_ref().map_or(f64::NAN, |it| it.times[nth]);
                let times: Vec<_> = outcomes.iter().map(time).collect();
                let fastest = times[1..].iter().copied().fold(f64::NAN, f64::min);
                let ratio = tables.row(&name, &times, &[times[0] / fastest]).map(|it| it[0]);
                slower.extend(ratio.filter(|&it| it > TOLERANCE).map(|it| (it, name)));
            }
        }
    }
    ensure!(!tables.is_empty(), "no row's name contains any of the filters");

    list(slower);
    ensure!(differing.is_empty(), "answers differ from this checkout's: {differing:#?}");
    Ok(())
}

/// Gives turns to the sides that have `race` until all are through it.
fn play(sides: &mut [Side], race: &str) -> anyhow::Result<Vec<Option<Outcome>>> {
    while sides.iter().any(|side| side.is_playing(race)) {
        for side in sides.iter_mut().filter(|side| side.is_playing(race)) {
            side.give_turn()?;
        }
    }
    sides.iter_mut().map(Side::leave_race).collect()
}

fn entrant_name(race: &str, nth: usize, entrants: usize) -> String {
    if entrants == 1 { race.to_owned() } else { format!("{race} [{}]", nth + 1) }
}

fn list(mut slower: Vec<(f64, String)>) {
    println!("\nRows that take over {TOLERANCE} times as long: {}", slower.len());
    slower.sort_by(|a, b| b.0.total_cmp(&a.0));
    for (ratio, name) in slower {
        println!("- {ratio:.2}: {name}");
    }
}
