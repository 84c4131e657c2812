//! Random calls against a brute-force model, with every invariant checked after each.
//! The fuzz target `api_calls` drives the same model from raw bytes.

mod harness;

use harness::{Dice, Harness};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn run(seed: u64, is_hostile: bool) {
    let mut rng = fastrand::Rng::with_seed(seed);
    let bytes: Vec<u8> = std::iter::repeat_with(|| rng.u8(..)).take(12_000).collect();
    Harness::run(Dice::new(&bytes, is_hostile));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_world_agrees_with_the_model(seed: u64) {
        run(seed, false);
    }

    #[test]
    fn the_world_agrees_with_the_model_on_hostile_floats(seed: u64) {
        run(seed, true);
    }
}
