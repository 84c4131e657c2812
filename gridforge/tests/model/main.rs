//! Random calls against a brute-force model, with every invariant checked after each.
//! The fuzz target `api_calls` drives the same model from raw bytes.

mod harness;

use harness::{Dice, Harness};

fn run(seed: u64, is_hostile: bool) {
    let mut rng = fastrand::Rng::with_seed(seed);
    let bytes: Vec<u8> = std::iter::repeat_with(|| rng.u8(..)).take(12_000).collect();
    let outcome = std::panic::catch_unwind(|| Harness::run(Dice::new(&bytes, is_hostile)));
    assert!(outcome.is_ok(), "seed {seed}");
}

/// `usual` of them, or as many as `GRIDFORGE_SEEDS` says.
fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("GRIDFORGE_SEEDS").map_or(usual, |count| count.parse().unwrap())
}

#[test]
fn the_world_agrees_with_the_model() {
    seeds(64).for_each(|seed| run(seed, false));
}

#[test]
fn the_world_agrees_with_the_model_on_hostile_floats() {
    seeds(64).for_each(|seed| run(seed, true));
}
