//! Snapshots that are made to harm. Each must end within a cap on memory, and on a small stack.
#![cfg(feature = "serde")]

#[path = "support/heap.rs"]
mod heap;

use gridforge::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

const MAX_HEAP: isize = 64 << 20;
/// Half of what a thread gets by default.
const STACK: usize = 1 << 20;

fn varint(mut number: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    while number >= 128 {
        bytes.push(number as u8 | 128);
        number >>= 7;
    }
    bytes.push(number as u8);
    bytes
}

fn frame(version: u32, body: &[u8]) -> Vec<u8> {
    let header =
        [&b"GRIDFORG"[..], &version.to_le_bytes(), &(body.len() as u64).to_le_bytes()].concat();
    [&header, body].map(|part| [part, &crc32fast::hash(part).to_le_bytes()].concat()).concat()
}

fn body_of<O: VoxelOccupant + Serialize>(world: &VoxelWorld<O>) -> Vec<u8> {
    let mut bytes = Vec::new();
    world.save(&SnapshotSchema::new(), &mut bytes).unwrap();
    bytes[24..bytes.len() - 4].to_vec()
}

/// An occupant that is nothing but a `T`.
#[derive(Serialize, Deserialize)]
#[serde(transparent)]
struct Bare<T>(T);

impl<T: 'static> VoxelOccupant for Bare<T> {
    fn global_id(&self) -> GlobalId {
        GlobalId::new(0)
    }

    fn position(&self) -> Vec3 {
        Vec3::ZERO
    }

    fn set_position(&mut self, _: Vec3) {}

    fn group_id(&self) -> GroupId {
        0
    }
}

/// What loading says, which must be a refusal.
fn refusal<T: DeserializeOwned + 'static>(schema: SnapshotSchema, bytes: Vec<u8>) -> SnapshotError {
    let load = move || {
        let (error, peak) =
            heap::peak(|| VoxelWorld::<Bare<T>>::load(&schema, &bytes[..]).unwrap_err());
        assert!(peak < MAX_HEAP, "{peak}");
        error
    };
    std::thread::scope(|scope| {
        std::thread::Builder::new()
            .stack_size(STACK)
            .spawn_scoped(scope, load)
            .unwrap()
            .join()
            .unwrap()
    })
}

/// A world of version 1 with no grids, and one occupant with these bytes.
fn version_1<T: DeserializeOwned + 'static>(schema: SnapshotSchema, value: &[u8]) -> SnapshotError {
    refusal::<T>(schema, frame(1, &[&[0, 0, 0, 0, 0, 0, 1, 0], value].concat()))
}

/// The same in version 2 for as many occupants as the first batch has, with `nodes` as the layout, whose last is the root. It has the lists of nodes
/// given, and one field name.
fn version_2<T: DeserializeOwned + 'static>(
    nodes: &[Vec<u8>],
    lists: &[Vec<u8>],
    name: &str,
    values: &[u8],
) -> SnapshotError {
    let list = |items: &[Vec<u8>]| [varint(items.len() as u64), items.concat()].concat();
    let text = |text: &[u8]| [&varint(text.len() as u64), text].concat();
    let lists: Vec<_> = lists.iter().map(|it| text(it)).collect();
    let body = [
        vec![0; 8],
        values[..=values.iter().position(|&byte| byte < 128).unwrap()].to_vec(),
        vec![0],
        varint(nodes.len() as u64),
        list(nodes),
        list(&lists),
        vec![0, 1, 1, 0],
        list(&[text(name.as_bytes())]),
        vec![0, 0],
        values.to_vec(),
    ];
    refusal::<T>(SnapshotSchema::new().with_max_expansion(16 << 20), frame(2, &body.concat()))
}

const U8: u8 = 6;
const SOME: u8 = 17;
const UNIT: u8 = 18;
const NEWTYPE: u8 = 21;
const LIST: u8 = 23;
const TUPLE: u8 = 25;
const STRUCT: u8 = 28;
const ONE_OF: u8 = 30;

#[derive(Serialize, Deserialize)]
struct Chain<T = ()>(Option<Box<Chain<T>>>, T);

fn chain(links: usize) -> Chain {
    (1..links).fold(Chain(None, ()), |rest, _| Chain(Some(Box::new(rest)), ()))
}

#[test]
fn absurd_nesting_is_refused() {
    #[derive(Deserialize)]
    #[allow(dead_code, reason = "it is only loaded")]
    enum Tree {
        Leaf,
        Branch { twigs: Vec<Tree> },
    }
    #[derive(Deserialize)]
    struct Endless(#[allow(dead_code, reason = "it is only loaded")] Option<Box<Endless>>);

    let (deep, plain) = (vec![1; 2_000_000], SnapshotSchema::new);
    let nested = |kind: &[u8], levels: u64| {
        let nodes = (1..levels).map(|inner| [kind, &varint(inner)].concat());
        let root = [vec![LIST], varint(levels)].concat();
        [vec![U8]].into_iter().chain(nodes).chain([root]).collect::<Vec<_>>()
    };
    for error in [
        version_1::<Chain>(plain(), &deep),
        version_1::<Tree>(plain(), &deep),
        version_1::<Chain<[[u64; 32]; 4]>>(plain(), &deep),
        // Each level claims a long list.
        version_1::<Tree>(plain(), &[&[1][..], &varint(100_000)].concat().repeat(100_000)),
        version_2::<Value>(&nested(&[LIST], 100_000), &[], "", &deep),
        version_2::<u8>(&nested(&[NEWTYPE, 0], 100_000), &[], "", &deep),
        // A plain number can pass for `Some` of itself, for ever.
        version_2::<Endless>(&nested(&[], 1), &[], "", &deep),
    ] {
        assert!(matches!(error, SnapshotError::TooDeep { limit: 4096 }), "{error}");
    }
    // Just within the limit, these are read to the bottom.
    for kind in [&[LIST][..], &[SOME]] {
        let error = version_2::<Value>(&nested(kind, 4096), &[], "", &deep[..5000]);
        assert!(matches!(error, SnapshotError::Invalid { .. }), "{error}");
    }
}

#[test]
fn a_layout_that_leads_in_a_circle_is_refused() {
    for (first, list) in [(vec![NEWTYPE, 0, 1], 1), (vec![ONE_OF, 1], 1), (vec![TUPLE, 1], 2)] {
        let error = version_2::<u8>(&[first, vec![LIST, 1]], &[vec![list]], "", &[1, 0]);
        assert!(error.to_string().contains("malformed"), "{error}");
    }
}

#[test]
fn what_is_saved_can_be_loaded_and_the_depth_can_be_raised() {
    let mut world = VoxelWorld::new();
    world.add_grid(GridConfiguration::new([0.0; 3], [1.0; 3])).unwrap();
    let mut round_trip = |links, schema: &SnapshotSchema| {
        world.deregister(0);
        assert!(world.register(Bare(chain(links))).is_ok());
        let mut bytes = Vec::new();
        world.save(schema, &mut bytes)?;
        Ok(VoxelWorld::<Bare<Chain>>::load(schema, &bytes[..]).unwrap().occupants().len())
    };
    assert_eq!(round_trip(2048, &SnapshotSchema::new()).unwrap(), 1);
    assert!(matches!(round_trip(2049, &SnapshotSchema::new()), Err(SnapshotError::TooDeep { .. })));
    assert_eq!(round_trip(2500, &SnapshotSchema::new().with_max_depth(5000)).unwrap(), 1);
}

#[test]
fn items_of_no_size_cannot_take_for_ever() {
    #[derive(Deserialize)]
    struct Skipped {
        #[serde(skip)]
        _cache: [u64; 32],
    }

    let (many, small) = (varint(1 << 60), || SnapshotSchema::new().with_max_expansion(16 << 20));
    for error in [
        version_1::<Vec<()>>(SnapshotSchema::new(), &many),
        version_1::<std::collections::BTreeMap<(), ()>>(small(), &many),
        version_1::<Vec<Skipped>>(small(), &many),
    ] {
        assert!(matches!(error, SnapshotError::TooLarge { .. }), "{error}");
    }
    let error = version_2::<()>(&[vec![UNIT], vec![LIST, 1]], &[], "", &many);
    assert!(matches!(error, SnapshotError::Invalid { .. }), "{error}");
}

#[test]
fn a_layout_cannot_make_much_of_few_bytes() {
    let values = [varint(1 << 20), vec![0; 10_000]].concat();
    // Each byte is a hundred lists, one inside the other.
    let tuples = (1..100).map(|list| vec![TUPLE, list]);
    let nodes: Vec<_> = [vec![U8]].into_iter().chain(tuples).chain([vec![LIST, 100]]).collect();
    let lists: Vec<_> = (1..100).map(|node| vec![node]).collect();
    let towers = version_2::<Value>(&nodes, &lists, "", &values);
    // Each byte is a map with one very long key.
    let nodes = [vec![U8], vec![STRUCT, 0, 0, 0, 1], vec![LIST, 2]];
    let names = version_2::<Value>(&nodes, &[vec![1]], &"n".repeat(50_000), &values);
    for error in [towers, names] {
        assert!(matches!(error, SnapshotError::TooLarge { .. }), "{error}");
    }
}

#[test]
fn blockers_are_counted_before_any_is_placed() {
    let mut world: VoxelWorld = VoxelWorld::new();
    world.add_grid(GridConfiguration::new([0.0; 3], [65_536.0, 0.0, 65_536.0])).unwrap();
    world.add_blocker(Aabb::new([0.0; 3], [1.0, 1.0, 65_536.0])).unwrap();
    let body = body_of(&world);
    let thin = |x: f32| [x, 0.0, 0.0, x + 1.0, 1.0, 65_536.0].map(f32::to_le_bytes).concat();
    let at = body.windows(24).rposition(|it| it == thin(0.0)).unwrap();
    let with_blockers = |count: u64| {
        let each =
            (0..count).flat_map(|nth| [varint(nth), thin(nth as f32 * 16.0), vec![0]].concat());
        // After the kind, the extras, an identity of five bytes and the count of grids.
        let parts = [
            &body[..8],
            &varint(count),
            &body[9..at - 2],
            &varint(count),
            &each.collect::<Vec<_>>(),
            &body[at + 25..],
        ];
        frame(3, &parts.concat())
    };
    let error = refusal::<()>(SnapshotSchema::new(), with_blockers(4096));
    assert!(error.to_string().contains("tiles"), "{error}");
    let error =
        refusal::<()>(SnapshotSchema::new().with_max_expansion(16 << 20), with_blockers(200));
    assert!(matches!(error, SnapshotError::TooLarge { .. }), "{error}");
}

#[test]
fn grids_that_all_touch_are_counted() {
    let mut world: VoxelWorld = VoxelWorld::new();
    for at in (0..100).map(|nth| nth as f32) {
        world.add_grid(GridConfiguration::new([at, 0.0, 0.0], [at + 1.0, 1.0, 100.0])).unwrap();
        world.add_grid(GridConfiguration::new([0.0, 1.0, at], [100.0, 2.0, at + 1.0])).unwrap();
    }
    let (schema, bytes) = (SnapshotSchema::new(), frame(3, &body_of(&world)));
    assert!(VoxelWorld::<Occupant>::load(&schema, &bytes[..]).is_ok());
    let error = refusal::<()>(schema.with_max_expansion(100_000), bytes);
    assert!(matches!(error, SnapshotError::TooLarge { .. }), "{error}");
}

/// Other tests make worlds meanwhile, so it loads a wide range of identities.
#[test]
fn no_new_world_gets_a_loaded_identity() {
    let next = VoxelWorld::<Occupant>::new().identity();
    let taken: Vec<_> =
        [u32::MAX - 1, 0, 1, u32::MAX].into_iter().chain(next..next + 1000).collect();
    for &identity in &taken {
        let bytes = frame(3, &body_of(&VoxelWorld::<Occupant>::with_identity(identity)));
        let loaded = VoxelWorld::<Occupant>::load(&SnapshotSchema::new(), &bytes[..]).unwrap();
        assert_eq!(loaded.identity(), identity);
    }
    assert!((0..2000).all(|_| !taken.contains(&VoxelWorld::<Occupant>::new().identity())));
}
