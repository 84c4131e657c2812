//! Runs the example programs as a user would.
//!
//! The ignored tests need public data sets, in the folder that `GRIDFORGE_DATA` names.

mod contacts;
mod flock;
mod interest;
mod mobs;
mod pathfinding;
mod program;
mod skirmish;

use program::{EXAMPLES, run};

#[test]
fn every_example_has_help() {
    for example in EXAMPLES {
        assert!(run(example, &["--help"]).summary().contains(&format!("Usage: {example}")));
    }
}

#[test]
fn the_march_comes_to_rest() {
    let run = run("march", &[]);
    assert!(
        run.numbers("units")[0] > 400 && run.numbers("at rest after")[0] < 3000,
        "{}",
        run.summary()
    );
}
