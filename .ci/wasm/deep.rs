//! Deep values on WebAssembly, whose stack for calls cannot grow. An overflow traps, which fails the run.

use gridforge::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Serialize, Deserialize)]
struct Chain(Option<Box<Chain>>);

#[derive(Serialize, Deserialize)]
enum Term {
    Zero,
    Next(Box<Term>),
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Folder {
    inside: Vec<Folder>,
    name: String,
    tags: Vec<String>,
    sizes: std::collections::BTreeMap<String, u64>,
    owner: Option<String>,
    place: [f32; 3],
    times: (u64, u64, u64),
}

fn load<T: DeserializeOwned + 'static>(bytes: &[u8]) -> Result<(), SnapshotError> {
    // Dropping a value recurses too, which is not under test.
    VoxelWorld::<Occupant<T>>::load(&SnapshotSchema::new(), bytes).map(std::mem::forget)
}

fn save<T: Serialize + 'static>(value: T, max_depth: u32) -> Result<Vec<u8>, SnapshotError> {
    let world = Box::leak(Box::new(VoxelWorld::new()));
    world.add_grid(GridConfiguration::new([0.0; 3], [1.0; 3])).unwrap();
    assert!(world.register(Occupant::new(0, [0.0; 3]).with_data(value)).is_ok());
    let mut bytes = Vec::new();
    world.save(&SnapshotSchema::new().with_max_depth(max_depth), &mut bytes).map(|()| bytes)
}

/// Release 0.2 loaded so many `links` under Node, so they must still load.
fn check<T: Serialize + DeserializeOwned + 'static>(
    links: usize,
    end: fn() -> T,
    link: fn(T) -> T,
) {
    let nested = |links| (0..links).fold(end(), |inner, _| link(inner));
    load::<T>(&save(nested(links), 16_384).unwrap()).unwrap();
    assert!(matches!(save(nested(50_000), 4096), Err(SnapshotError::TooDeep { .. })));
}

fn frame(version: u32, body: &[u8]) -> Vec<u8> {
    let header =
        [&b"GRIDFORG"[..], &version.to_le_bytes(), &(body.len() as u64).to_le_bytes()].concat();
    [&header, body].map(|part| [part, &crc32fast::hash(part).to_le_bytes()].concat()).concat()
}

/// A varint, always of two bytes.
fn number(value: usize) -> [u8; 2] {
    [value as u8 | 128, (value >> 7) as u8]
}

/// An occupant whose `data` is as deep as the default limit allows, which `save` cannot write here. Each level's
/// node is `start` and the number of the one inside, or of a list that has just that.
fn deepest(starts: &[&[u8]]) -> Vec<u8> {
    const LEVELS: usize = 4094;
    let levels =
        (1..=LEVELS).flat_map(|inner| [starts[inner % starts.len()], &number(inner)].concat());
    let body = [
        &[0, 0, 0, 0, 0, 0, 0, 0, 1, 0][..],
        &number(LEVELS + 3),
        &number(LEVELS + 3),
        &[18],
        &Vec::from_iter(levels),
        &[28, 0, 0, 0],
        &number(LEVELS + 1),
        &[23],
        &number(LEVELS + 2),
        &number(LEVELS + 1),
        &Vec::from_iter((1..=LEVELS + 1).flat_map(|node| [&[1][..], &number(node)].concat())),
        b"\0\x02\x01\0\x01\x01\x02\x04data\x06inside\x01\x04Next\0",
        &[1; 5000],
    ];
    frame(2, &body.concat())
}

fn main() {
    check(1500, || Chain(None), |inner| Chain(Some(Box::new(inner))));
    check(1450, || Term::Zero, |inner| Term::Next(Box::new(inner)));
    check(450, Folder::default, |inner| Folder { inside: vec![inner], ..Folder::default() });
    check(1830, || Value::Null, |inner| Value::Array(vec![inner]));

    let [list, variant, fields] = [&[23][..], &[22, 0, 0], &[28, 0, 1, 0]];
    let endless = frame(1, &[&[0, 0, 0, 0, 0, 0, 1, 0][..], &[0; 14], &[1; 100_000]].concat());
    for outcome in [
        load::<Value>(&deepest(&[list])),
        load::<Value>(&deepest(&[variant])),
        load::<Term>(&deepest(&[variant])),
        load::<Folder>(&deepest(&[fields, list])),
        load::<Chain>(&deepest(&[list])),
        load::<Chain>(&endless),
        load::<Term>(&endless),
        load::<Folder>(&endless),
    ] {
        assert!(matches!(outcome, Err(SnapshotError::TooDeep { .. })), "{outcome:?}");
    }
}
