//! A scripted world of 600 ticks folds every result, in order, into one pinned digest.
//! `.ci/determinism` runs this unoptimised, optimised, on aarch64 and on WebAssembly.
//!
//! A release may change an unspecified order, and so `DIGEST`. What may never change is in
//! `released/`, and here only `CHECKSUM`, which has a test of its own.

mod script;

use gridforge::gridforge_scan::internal::{ManagerTesting, SimdLevel};
use script::{DIGEST, Script, TICKS, World};

const CHECKSUM: u64 = 0xf2c7_017e_6da4_f716;

impl Script {
    fn assert_pinned(&self) {
        assert_eq!(self.digest, DIGEST, "{:#x}", self.digest);
    }
}

#[test]
fn the_script_ends_at_the_released_checksum() {
    assert_eq!(Script::new(0).run(0..TICKS).world.checksum(), CHECKSUM);
}

#[test]
fn the_digest_is_the_same_at_every_simd_level_and_for_any_identity() {
    for (identity, level) in (0..).zip(SimdLevel::available(fearless_simd::Level::fallback())) {
        let mut script = Script::new(identity);
        for world in script.worlds() {
            world.layers_mut().occupants.use_simd_level(level);
        }
        script.run(0..TICKS).assert_pinned();
    }
}

#[cfg(feature = "rayon")]
#[test]
fn the_digest_is_the_same_on_1_2_and_8_threads() {
    for threads in [1, 2, 8] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| Script::new(0).run(0..TICKS).assert_pinned());
    }
}

/// Handles are part of the digest, so this also shows that copies issue the same ones.
#[test]
fn a_copy_taken_at_every_tick_goes_on_to_the_same_digest() {
    let (mut script, mut spare) = (Script::new(0), World::new());
    for tick in 0..TICKS {
        script = script.run(tick..tick + 1);
        for world in script.worlds() {
            spare.clone_from(world);
            std::mem::swap(&mut spare, world);
        }
        script = script.clone();
    }
    script.assert_pinned();
}

#[cfg(feature = "serde")]
#[test]
fn a_snapshot_taken_at_every_tick_goes_on_to_the_same_digest() {
    let schema = script::schema();
    let mut script = Script::new(0);
    for tick in 0..TICKS {
        script = script.run(tick..tick + 1);
        for world in script.worlds() {
            let mut bytes = Vec::new();
            world.save(&schema, &mut bytes).unwrap();
            *world = World::load(&schema, &bytes[..]).unwrap();
        }
    }
    script.assert_pinned();
}
