//! Any bytes are refused, or load as a world that works. Seed it with `tests/fixtures`.
#![no_main]

use gridforge::GridContents;
use gridforge::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
struct Terrain(String);

impl VoxelPartition for Terrain {}

#[derive(Clone, Serialize, Deserialize)]
struct Trigger(u8);

impl VoxelPartition for Trigger {}

/// Takes whatever a layout describes.
#[derive(Clone, Serialize, Deserialize)]
struct Anything(serde_json::Value);

impl VoxelPartition for Anything {}

/// Skips whatever a layout describes.
#[derive(Clone, Serialize, Deserialize)]
struct Loot(#[serde(deserialize_with = "skip")] ());

impl VoxelPartition for Loot {}

fn skip<'de, D: serde::Deserializer<'de>>(input: D) -> Result<(), D::Error> {
    serde::de::IgnoredAny::deserialize(input).map(drop)
}

#[derive(Clone, Serialize, Deserialize)]
struct Height(u8);

impl VoxelPartition for Height {}

type World = VoxelWorld<Occupant<i32>>;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let limited = SnapshotSchema::new().with_max_expansion(1 << 22).with_max_depth(64);
    let limited = limited.partition::<Height>("height").partition::<Loot>("loot");
    let loose = limited.clone().partition::<Anything>("terrain").partition::<Trigger>("trigger");
    let schema = limited.partition::<Terrain>("terrain").partition::<Trigger>("trigger");
    let roomy = schema.clone().with_max_expansion(1 << 30);
    for bytes in [bytes, &resealed(bytes, 1), &resealed(bytes, 2), &resealed(bytes, 3)] {
        let _ = VoxelWorld::<Occupant<serde_json::Value>>::load(&loose, bytes);
        if let Ok(contents) = GridContents::load(&schema, bytes) {
            let mut world = World::new();
            world.put_grid(contents).unwrap();
            exercise(world);
        }
        if let Ok(world) = World::load(&schema, bytes) {
            let mut again = Vec::new();
            world.save(&schema, &mut again).unwrap();
            assert_eq!(World::load(&roomy, &again[..]).unwrap().checksum(), world.checksum());
            exercise(world);
        }
    }
});

/// The same body in a valid envelope, so that mutations get past the integrity check.
fn resealed(bytes: &[u8], version: u32) -> Vec<u8> {
    let body = bytes.get(24..bytes.len().saturating_sub(4)).unwrap_or(&[]);
    let header =
        [&b"GRIDFORG"[..], &version.to_le_bytes(), &(body.len() as u64).to_le_bytes()].concat();
    [&header[..], body]
        .iter()
        .flat_map(|part| [part, &crc32fast::hash(part).to_le_bytes()[..]].concat())
        .collect()
}

fn exercise(mut world: World) {
    let everyone = world.scan_radius(Vec3::ZERO, f32::INFINITY).into_iter();
    let everyone: Vec<_> = everyone.map(|hit| (hit.id(), hit.position())).collect();
    assert_eq!(everyone.len(), world.occupants().len());
    for &(id, position) in &everyone {
        assert!(world.scan_radius(position, 0.0).into_iter().any(|hit| hit.id() == id));
        assert_eq!(
            world.scan_radius(position, f32::INFINITY).nearest().unwrap().distance_squared(),
            0.0
        );
        let home = world.occupied_indices(id).next().unwrap();
        assert!(world.scan_voxel(home).into_iter().any(|hit| hit.id() == id));
        assert!(world.neighbors(home).take(30).all(|other| world.voxel(other).is_some()));
        assert!(
            world
                .trace()
                .line(position, everyone[0].1)
                .take(100)
                .all(|voxel| world.voxel(voxel).is_some())
        );
    }
    assert_eq!(world.neighborhoods(3.0).map(|_, hits| hits.len()).len(), everyone.len());
    world.update_all(|it| it.position.x += 1.0);
    let grids: Vec<_> = world.grids().map(|grid| grid.id()).collect();
    let evicted: usize =
        grids.into_iter().map(|grid| world.remove_grid(grid).unwrap().occupants.len()).sum();
    assert_eq!((evicted, world.occupants().len()), (everyone.len(), 0));
}
