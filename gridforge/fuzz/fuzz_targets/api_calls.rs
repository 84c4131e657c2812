//! Sequences of calls with hostile floats, checked against the model of the tests.
#![no_main]

#[path = "../../tests/model/harness/mod.rs"]
mod harness;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    harness::Harness::run(harness::Dice::new(bytes, true));
});
