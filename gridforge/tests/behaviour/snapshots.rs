use gridforge::prelude::*;
use serde::{Deserialize, Serialize};

use crate::support::*;

/// Written by format version 1 from [`showcase`]. It must open in every release: never rewrite it.
const VERSION_1: &[u8] = include_bytes!("../fixtures/version-1.gridforge");

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Terrain(String);

impl VoxelPartition for Terrain {}

/// Counts its callbacks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Trigger(u8);

impl VoxelPartition for Trigger {
    fn on_add_to_voxel(&mut self, _: Voxel<'_>) -> Result<(), CallbackError> {
        self.0 += 1;
        Ok(())
    }
}

pub type World = VoxelWorld<Occupant<i32>>;

pub fn schema() -> SnapshotSchema {
    SnapshotSchema::new().partition::<Terrain>("terrain").partition::<Trigger>("trigger")
}

/// A world that uses every feature of version 1.
pub fn showcase() -> World {
    let mut world = World::with_identity(77);
    let scrap = world.add_grid(GridConfiguration::new([90.0; 3], [91.0; 3])).unwrap();
    let dense = world
        .add_grid(
            GridConfiguration::new([-2.1, 0.0, 0.0], [7.0, 1.4, 7.0])
                .with_voxel_size([0.7; 3])
                .with_voxel_capacity(2),
        )
        .unwrap();
    let islands = [VoxelIndex::new(0, 0, 0), VoxelIndex::new(5, 0, 5)];
    let sparse = world
        .add_grid(
            GridConfiguration::new([7.0, 0.0, 0.0], [15.0, 0.0, 8.0])
                .with_scan_cell_size(2)
                .with_sparse_voxels(islands),
        )
        .unwrap();
    let (layout, origin) =
        (HexLayout::pointy(1.5).with_layer_height(2.0), Vec3::new(30.1, 0.0, 0.2));
    world.add_grid(GridConfiguration::hex(origin, layout, [4, 2, 4])).unwrap();
    world
        .add_grid(GridConfiguration::hex(
            origin + layout.offset([4, 0, 0].into()),
            layout,
            [4, 1, 4],
        ))
        .unwrap();
    world
        .add_grid(
            GridConfiguration::hex([0.0, 9.0, 0.0], HexLayout::flat(1.0), [6, 1, 6])
                .with_sparse_voxels(islands),
        )
        .unwrap();
    world.remove_grid(scrap);
    world.add_voxel(voxel(sparse, 1, 0)).unwrap();

    let places = [
        at(1.0, 1.0),
        at(1.1, 1.1),
        at(7.0, 0.5),
        at(31.0, 1.0),
        at(41.0, 1.0),
        Vec3::Y * 9.5,
        at(2.0, 2.0),
    ];
    for (id, position) in (1..).zip(places) {
        world
            .register(
                Occupant::new(id, position).with_group(id as u8 % 3).with_data(id as i32 * -10),
            )
            .unwrap();
    }
    world.deregister(1);
    world.add_to_voxel(2, voxel(sparse, 5, 5)).unwrap();
    world.update(7, |it| *it = Occupant::new(700, it.position).with_data(0)).unwrap_err();

    world.add_obstacle(voxel(dense, 0, 0), ObstacleToken::new(u64::MAX)).unwrap();
    let lifted = world.add_blocker(Aabb::new([0.0; 3], [1.0; 3])).unwrap();
    world.add_blocker(Aabb::new([6.5, 0.0, 0.0], [9.0, 0.5, 1.0])).unwrap();
    world.remove_blocker(lifted);
    world.add_partition(voxel(dense, 3, 3), Trigger(0)).unwrap();
    world.add_partition(voxel(sparse, 5, 5), Terrain("marsh".into())).unwrap();
    world
}

fn save(world: &World) -> Vec<u8> {
    let mut bytes = Vec::new();
    world.save(&schema(), &mut bytes).unwrap();
    bytes
}

/// Everything that can be seen of a world, and the handles that it issues next.
pub fn describe(mut world: World) -> impl PartialEq + std::fmt::Debug {
    let grids: Vec<_> = world
        .grids()
        .map(|it| (it.id(), it.version(), it.bounds(), it.blocked_voxels().count()))
        .collect();
    let tickets = |id| {
        world
            .occupied_indices(id)
            .map(|voxel| (voxel, world.occupancy_ticket(id, voxel)))
            .collect::<Vec<_>>()
    };
    // Sorted, since the order of hits may differ from that of the release which saved them.
    let hits: Vec<_> =
        ids(world.scan_radius(Vec3::ZERO, 99.0)).into_iter().map(|id| (id, tickets(id))).collect();
    let terrain: Vec<_> =
        world.partition_view::<Terrain>().iter().map(|(at, it)| (at, it.clone())).collect();
    let triggers: Vec<_> =
        world.partition_view::<Trigger>().iter().map(|(at, it)| (at, it.clone())).collect();
    let contents = (
        world.checksum(),
        grids,
        world.occupants().copied().collect::<Vec<_>>(),
        hits,
        terrain,
        triggers,
    );
    let grid = world.add_grid(GridConfiguration::new([90.0; 3], [91.0; 3])).ok();
    (
        contents,
        grid,
        world.register(Occupant::new(9, [90.0; 3]).with_data(0)).ok(),
        world.add_blocker(Aabb::new([0.0; 3], [1.0; 3])).ok(),
    )
}

#[test]
fn the_committed_version_1_snapshot_opens_whole() {
    let world = World::load(&schema(), VERSION_1).unwrap();
    assert_eq!(world.checksum(), 15_658_156_178_487_518_199);
    assert_eq!(describe(world), describe(showcase()));
}

#[test]
fn loading_reads_one_snapshot_and_no_further() {
    let twice = [save(&showcase()), save(&World::new())].concat();
    let mut reader = &twice[..];
    assert_eq!(describe(World::load(&schema(), &mut reader).unwrap()), describe(showcase()));
    assert!(World::load(&schema(), &mut reader).unwrap().grids().count() == 0 && reader.is_empty());
}

#[test]
fn a_type_missing_from_the_schema_is_named() {
    let (partial, mut bytes) = (SnapshotSchema::new().partition::<Trigger>("trigger"), Vec::new());
    assert!(
        showcase().save(&partial, &mut bytes).unwrap_err().to_string().contains("Terrain")
            && bytes.is_empty()
    );
    assert!(World::load(&partial, VERSION_1).unwrap_err().to_string().contains("`terrain`"));
    let ambiguous = partial.partition::<Terrain>("trigger");
    assert!(matches!(
        showcase().save(&ambiguous, &mut bytes),
        Err(SnapshotError::AmbiguousSchema { .. })
    ));
    assert!(matches!(
        VoxelWorld::<Occupant<String>>::load(&schema(), VERSION_1),
        Err(SnapshotError::Invalid { .. })
    ));
}

#[test]
fn every_truncation_and_flipped_bit_is_refused() {
    for at in 0..VERSION_1.len() {
        assert!(matches!(World::load(&schema(), &VERSION_1[..at]), Err(SnapshotError::Truncated)));
        for bit in 0..8 {
            let mut bytes = VERSION_1.to_vec();
            bytes[at] ^= 1 << bit;
            match (at, World::load(&schema(), &bytes[..]).unwrap_err()) {
                (..8, SnapshotError::NotASnapshot)
                | (8..12, SnapshotError::UnsupportedVersion { .. })
                | (8.., SnapshotError::Corrupted) => {}
                (_, error) => panic!("byte {at}: {error}"),
            }
        }
    }
}

/// Wraps a body as the format's documentation says.
pub fn frame(version: u32, length: u64, body: &[u8]) -> Vec<u8> {
    let header = [&b"GRIDFORG"[..], &version.to_le_bytes(), &length.to_le_bytes()].concat();
    [
        &header,
        &crc32fast::hash(&header).to_le_bytes()[..],
        body,
        &crc32fast::hash(body).to_le_bytes(),
    ]
    .concat()
}

#[test]
fn no_length_is_trusted() {
    assert!(matches!(
        World::load(&schema(), &frame(1, u64::MAX, &[])[..]),
        Err(SnapshotError::Truncated)
    ));
    for fields in 4..10 {
        let body = [&vec![0; fields][..], &[0xff; 8], &[0x7f]].concat();
        assert!(matches!(
            World::load(&schema(), &frame(1, body.len() as u64, &body)[..]),
            Err(SnapshotError::Invalid { .. })
        ));
    }
}

#[rstest::rstest]
fn a_tampered_body_with_a_valid_check_is_refused_or_sound(#[values(1, 3)] version: u32) {
    let mut reasons = String::new();
    let bytes = if version == 1 { VERSION_1.to_vec() } else { save(&showcase()) };
    let original = &bytes[24..bytes.len() - 4];
    let bodies = (0..original.len() - 3).flat_map(|at| {
        let word = u32::from_le_bytes(*original[at..].first_chunk().unwrap());
        let floats = [f32::NAN, -f32::NAN, f32::INFINITY, f32::MIN, 1e-40].map(f32::to_bits);
        let words = [1, 2, 4, 0x40, 0x80]
            .map(|flip| word ^ flip)
            .into_iter()
            .chain(floats)
            .chain([u32::MAX]);
        words.map(move |word| [&original[..at], &word.to_le_bytes(), &original[at + 4..]].concat())
    });
    for body in bodies {
        match World::load(&schema(), &frame(version, body.len() as u64, &body)[..]) {
            Err(error) => reasons += &error.to_string(),
            Ok(mut world) => {
                assert!(world.grids().all(|grid| grid.bounds().min.cmplt(grid.bounds().max).all()));
                let hits: Vec<_> = world
                    .scan_radius(Vec3::ZERO, f32::INFINITY)
                    .into_iter()
                    .map(|hit| (hit.id(), hit.position()))
                    .collect();
                assert!(hits.iter().all(|&(id, position)| {
                    ids(world.scan_radius(position, 0.0)).contains(&id.get())
                }));
                assert!(
                    hits.iter().all(|&(id, _)| world.deregister(id).is_some())
                        && world.occupants().len() == 0
                );
            }
        }
    }
    for reason in [
        "overlaps",
        "two occupants",
        "outside its home",
        "two homes",
        "no home",
        "does not exist",
        "out of order",
        "scan cell size",
    ] {
        assert!(reasons.contains(reason), "no tampering was refused for: {reason}");
    }
}

#[test]
fn handles_and_configurations_go_through_serde() {
    let (mut world, grid) = cube(&[]);
    let registration = world.register(Occupant::new(1, at(1.0, 1.0))).unwrap();
    let blocker = world.add_blocker(Aabb::new([0.0; 3], [1.0; 3])).unwrap();
    let hexes = GridConfiguration::hex([0.0; 3], HexLayout::flat(2.0), [1, 2, 3])
        .with_sparse_voxels([VoxelIndex::default()]);
    let values = (
        grid,
        registration.voxel,
        registration.ticket,
        blocker,
        GlobalId::new(1),
        ROCK,
        cube_config(),
        hexes,
    );
    assert_eq!(values, serde_json::from_str(&serde_json::to_string(&values).unwrap()).unwrap());
}
