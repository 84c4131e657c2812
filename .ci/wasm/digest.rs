//! The determinism script as a program for WebAssembly, where the test harness can report nothing.

#[path = "../../tests/determinism/script/mod.rs"]
mod script;

use script::{DIGEST, Script, TICKS, World};

fn main() {
    let schema = script::schema();
    let mut script = Script::new(0).run(0..TICKS / 2);
    for world in script.worlds() {
        let mut bytes = Vec::new();
        world.save(&schema, &mut bytes).unwrap();
        *world = World::load(&schema, &bytes[..]).unwrap();
    }
    assert_eq!(script.run(TICKS / 2..TICKS).digest, DIGEST);
}
