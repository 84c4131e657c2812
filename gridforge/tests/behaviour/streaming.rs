//! Filling partitions, and taking and putting grids.

use std::sync::Arc;
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

use gridforge::glam::IVec3;
use gridforge::prelude::*;
use gridforge::{Body, GridContents, ObstacleMask, PutGridError};
use rstest::rstest;
use serde::{Deserialize, Serialize};

use crate::support::*;

const WALK: ObstacleMask = ObstacleMask::bit(0);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Heat(i32);

impl VoxelPartition for Heat {}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Marker;

impl VoxelPartition for Marker {}

/// Knows its voxel, and counts its callbacks.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Door(Option<WorldVoxelIndex>, u8);

impl VoxelPartition for Door {
    fn set_parent_index(&mut self, voxel: WorldVoxelIndex) {
        self.0 = Some(voxel);
    }

    fn on_add_to_voxel(&mut self, _: Voxel<'_>) -> Result<(), CallbackError> {
        self.1 += 1;
        Ok(())
    }

    fn on_remove_from_voxel(&mut self, _: Voxel<'_>) -> Result<(), CallbackError> {
        self.1 += 10;
        Ok(())
    }
}

fn number(index: VoxelIndex) -> i32 {
    index.x + 5 * (index.y + 2 * index.z)
}

fn slab() -> GridConfiguration {
    GridConfiguration::new([0.0; 3], [5.0, 2.0, 9.0])
}

fn sparse_slab() -> GridConfiguration {
    slab().with_sparse_voxels(cells(IVec3::new(5, 2, 9)).filter(|at| at.z != 7).map(Into::into))
}

#[test]
fn a_filled_grid_is_one_slice_until_a_value_is_removed() {
    let (mut world, grid) = world_of::<Occupant>(slab());
    world.fill_partition(grid, |index| Heat(number(index))).unwrap();
    world.partition_view_mut::<Heat>().as_mut_slice(grid).unwrap()[12].0 = -1;
    let expected = |n| Heat(if n == 12 { -1 } else { n });
    assert!(
        world
            .clone()
            .partition_view::<Heat>()
            .as_slice(grid)
            .unwrap()
            .iter()
            .copied()
            .eq((0..90).map(expected))
    );
    assert_eq!(world.partition(voxel(grid, 2, 1)), Some(&Heat(-1)));
    assert!(world.add_partition(voxel(grid, 0, 0), Heat(0)).is_err());
    assert!(matches!(
        world.fill_partition(grid, |_| Heat(0)),
        Err(PartitionError::AlreadyAttached { .. })
    ));

    for left in [90, 89] {
        let view = world.partition_view::<Heat>();
        assert_eq!(
            view.iter().filter(|&(voxel, &heat)| heat == expected(number(voxel.index()))).count(),
            left
        );
        assert_eq!(view.as_slice(grid).is_some(), left == 90);
        world.remove_partition::<Heat>(voxel(grid, 4, 4));
    }
}

#[rstest]
fn a_fill_that_fails_leaves_nothing(#[values(slab(), sparse_slab())] config: GridConfiguration) {
    /// Counts those that are on a voxel.
    #[derive(Clone)]
    struct Tree(Arc<AtomicI32>);

    impl VoxelPartition for Tree {
        fn on_add_to_voxel(&mut self, voxel: Voxel<'_>) -> Result<(), CallbackError> {
            if voxel.is_blocked() {
                return Err("rock".into());
            }
            self.0.fetch_add(1, Relaxed);
            Ok(())
        }

        fn on_remove_from_voxel(&mut self, _: Voxel<'_>) -> Result<(), CallbackError> {
            self.0.fetch_sub(1, Relaxed);
            Ok(())
        }
    }

    let ((mut world, grid), count) = (world_of::<Occupant>(config), Arc::new(AtomicI32::new(0)));
    for rock in [voxel(grid, 0, 0), voxel(grid, 3, 4), voxel(grid, 4, 8)] {
        world.add_obstacle(rock, ROCK).unwrap();
        let error = world.fill_partition(grid, |_| Tree(count.clone())).unwrap_err();
        assert!(matches!(error, PartitionError::CallbackFailed { voxel, .. } if voxel == rock));
        assert_eq!((count.load(Relaxed), world.partition_view::<Tree>().iter().count()), (0, 0));
        world.remove_obstacle(rock, ROCK);
    }
    world.fill_partition(grid, |_| Door::default()).unwrap();
    let doors = world.partition_view::<Door>();
    assert_eq!(
        doors.iter().filter(|&(voxel, door)| *door == Door(Some(voxel), 1)).count(),
        world.voxels(grid).count()
    );

    let vast =
        world.add_grid(GridConfiguration::new([99.0; 3], [65_000.0, 99.0, 65_000.0])).unwrap();
    assert!(world.fill_partition(vast, |_| Marker).unwrap_err().to_string().contains("2^30"));
    world.remove_grid(grid);
    assert!(matches!(
        world.fill_partition(grid, |_| Marker),
        Err(PartitionError::NoSuchGrid { .. })
    ));
}

#[test]
fn one_type_is_written_while_another_is_read() {
    let (mut world, grid) = world_of::<Occupant>(slab());
    world.fill_partition(grid, |_| Heat(0)).unwrap();
    world.add_partition(voxel(grid, 1, 1), Marker).unwrap();
    let (mut heat, markers) = world.partition_views::<Heat, Marker>().unwrap();
    heat.iter_mut().for_each(|(voxel, heat)| heat.0 += i32::from(markers.get(voxel).is_some()));
    assert!(
        world
            .partition_view::<Heat>()
            .iter()
            .filter(|it| it.1.0 == 1)
            .map(|it| it.0)
            .eq([voxel(grid, 1, 1)])
    );
    assert!(
        world.partition_views::<Heat, Heat>().is_none()
            && world.partition_views::<Door, Heat>().is_some()
    );
}

fn furnished(config: GridConfiguration) -> (VoxelWorld, GridId) {
    let (mut world, grid) = world_of(config.with_voxel_capacity(1));
    let center = |world: &VoxelWorld, x| world.voxel(voxel(grid, x, 1)).unwrap().center();
    for (id, x) in [(9, 0), (4, 1), (1 << 40, 2)] {
        let body = if id == 4 { Body::POINT.stopped_by(WALK) } else { Body::POINT };
        world
            .register_with(Occupant::new(id, center(&world, x)).with_group(x as u8), body)
            .unwrap();
    }
    world.add_to_voxel(9, voxel(grid, 4, 4)).unwrap();
    // Those in the first row now stand in blocked voxels.
    world.set_obstacles(grid, ROCK, WALK, |index| index.z == 1 || index.z == 4).unwrap();
    world.add_obstacle(voxel(grid, 0, 1), ObstacleToken::new(2)).unwrap();
    world.fill_partition(grid, |index| Heat(number(index))).unwrap();
    world.fill_partition(grid, |_| Marker).unwrap();
    world.remove_partition::<Marker>(voxel(grid, 2, 2));
    world.add_partition(voxel(grid, 3, 3), Door::default()).unwrap();
    (world, grid)
}

#[cfg(feature = "serde")]
fn schema() -> SnapshotSchema {
    SnapshotSchema::new()
        .partition::<Heat>("heat")
        .partition::<Door>("door")
        .partition::<Marker>("marker")
}

#[cfg(feature = "serde")]
fn bytes_of(contents: &GridContents) -> Vec<u8> {
    let mut bytes = Vec::new();
    contents.save(&schema(), &mut bytes).unwrap();
    bytes
}

#[rstest]
fn a_taken_grid_comes_back_whole_in_any_world(
    #[values(slab(), sparse_slab(), GridConfiguration::hex([0.3, 0.0, 0.1], HexLayout::flat(0.7), [5, 2, 9]))]
    config: GridConfiguration,
) {
    let (mut world, old) = furnished(config);
    let (original, contents) = (world.clone(), world.take_grid(old).unwrap());
    assert!(
        world.checksum() == VoxelWorld::<Occupant>::new().checksum()
            && world.take_grid(old).is_none()
    );
    assert!(contents.occupants().map(|it| it.id().get()).eq([4, 9, 1 << 40]));
    #[cfg(feature = "serde")]
    let contents = GridContents::load(&schema(), &bytes_of(&contents)[..]).unwrap();
    for mut world in [world, VoxelWorld::new()] {
        let (events, grid) =
            (world.subscribe_occupants(), world.put_grid(contents.clone()).unwrap());
        assert!(
            grid != old && world.checksum() == original.checksum() && events.drain().len() == 4
        );
        assert_eq!(world.partition(voxel(grid, 3, 3)), Some(&Door(Some(voxel(grid, 3, 3)), 1)));
        let describe = |world: &VoxelWorld, grid| {
            let (heat, markers) =
                (world.partition_view::<Heat>(), world.partition_view::<Marker>());
            let values: Vec<_> = world
                .voxels(grid)
                .map(|it| {
                    (heat.get(it.world_index()).copied(), markers.get(it.world_index()).is_some())
                })
                .collect();
            (values, heat.as_slice(grid).is_some(), world.body(4))
        };
        assert_eq!(describe(&world, grid), describe(&original, old));
    }
}

#[test]
fn blockers_and_registrations_across_the_border_stay_behind() {
    let (mut world, grid) = furnished(slab());
    let east = world.add_grid(GridConfiguration::new([5.0, 0.0, 0.0], [9.0, 1.0, 9.0])).unwrap();
    world.register(Occupant::new(7, at(6.0, 6.0))).unwrap();
    world.add_to_voxel(7, voxel(grid, 4, 6)).unwrap();
    world.add_to_voxel(4, voxel(east, 0, 0)).unwrap();
    world.add_blocker(Aabb::new([0.0, 0.0, 8.0], [1.0, 1.0, 9.0])).unwrap();
    let contents = world.take_grid(grid).unwrap();
    assert!(world.occupied_voxels(east).count() == 1 && world.occupied_indices(7).count() == 1);

    let mut other: VoxelWorld = VoxelWorld::new();
    other.add_blocker(Aabb::new([1.0, 0.0, 8.0], [2.0, 1.0, 9.0])).unwrap();
    let grid = other.put_grid(contents).unwrap();
    assert_eq!([0, 1].map(|x| other.voxel(voxel(grid, x, 8)).unwrap().is_blocked()), [false, true]);
    assert_eq!([4, 7, 9].map(|id| other.occupied_indices(id).count()), [1, 0, 2]);
}

/// The two worlds' lattices differ by rounding, which could move someone on a corner to another hex.
#[rstest]
fn a_hex_grid_tiles_in_another_world_and_everyone_keeps_their_home(
    #[values(false, true)] is_on_corners: bool,
) {
    let (layout, origin) = (HexLayout::pointy(0.7), Vec3::new(0.3, 0.0, 0.1));
    let chunk =
        |q| GridConfiguration::hex(origin + layout.offset([q, 0, 0].into()), layout, [6, 1, 6]);
    let ((mut from, grid), (mut to, west)) = (world_of(chunk(6)), world_of::<Occupant>(chunk(0)));
    let points =
        |it: VoxelRef| if is_on_corners { it.corners().collect() } else { vec![it.center()] };
    for (id, point) in (0..).zip(from.voxels(grid).flat_map(points).collect::<Vec<_>>()) {
        from.register(Occupant::new(id, point)).ok();
    }
    let homes = |world: &VoxelWorld| -> Vec<_> {
        world.occupants().map(|it| world.home(it.id()).unwrap().index()).collect()
    };
    let (before, positions): (_, Vec<_>) =
        (homes(&from), from.occupants().map(|it| it.position).collect());
    let east = to.put_grid(from.take_grid(grid).unwrap()).unwrap();
    assert!(before.len() >= 36 && homes(&to) == before);
    assert!(
        to.occupants().all(|it| ids(to.scan_radius(it.position, 0.0)).contains(&it.id().get()))
    );
    assert!(to.occupants().zip(positions).all(|(it, old)| it.position.distance(old) < 1e-5));
    assert!(to.trace().steps(voxel(west, 5, 3)).any(|it| it == voxel(east, 0, 3)));
    #[cfg(feature = "serde")]
    {
        let mut bytes = Vec::new();
        to.save(&schema(), &mut bytes).unwrap();
        assert_eq!(homes(&VoxelWorld::load(&schema(), &bytes[..]).unwrap()), before);
    }
}

#[test]
fn a_refused_grid_names_the_cause_and_is_handed_back() {
    let (mut world, grid) = furnished(slab());
    let contents = world.take_grid(grid).unwrap();
    let squatter =
        world.add_grid(GridConfiguration::new([4.0, 0.0, 0.0], [9.0, 1.0, 9.0])).unwrap();
    world.add_grid(GridConfiguration::new([20.0; 3], [21.0; 3])).unwrap();
    world.register(Occupant::new(9, [20.0; 3])).unwrap();
    let refusal = world.put_grid(contents).unwrap_err();
    assert_eq!(refusal.reason, PutGridError::Grid(GridError::Overlap { other: squatter }));

    world.remove_grid(squatter);
    let (checksum, events) = (world.checksum(), world.subscribe_grids());
    let mut refusal = world.put_grid(refusal.contents).unwrap_err();
    assert_eq!(refusal.reason, PutGridError::DuplicateId { id: 9.into() });
    assert!(world.checksum() == checksum && events.drain().len() == 0);
    assert!(
        refusal.contents.remove_occupant(9).is_some()
            && refusal.contents.remove_occupant(9).is_none()
    );
    let grid = world.put_grid(refusal.contents).unwrap();
    assert_eq!(
        (world.occupied_voxels(grid).count(), world.partition_view::<Heat>().iter().count()),
        (2, 90)
    );
}

#[cfg(feature = "serde")]
#[test]
fn a_tampered_grid_is_refused_or_sound_and_is_no_world() {
    use gridforge::gridforge_scan::internal::ManagerTesting;

    let (mut world, grid) = furnished(slab());
    let (mut whole, bytes) = (Vec::new(), bytes_of(&world.clone().take_grid(grid).unwrap()));
    world.save(&schema(), &mut whole).unwrap();
    assert!(
        GridContents::<Occupant>::load(&schema(), &whole[..])
            .unwrap_err()
            .to_string()
            .contains("whole world")
    );
    assert!(
        VoxelWorld::<Occupant>::load(&schema(), &bytes[..])
            .unwrap_err()
            .to_string()
            .contains("one grid")
    );

    let (end, mut reasons) = (bytes.len() - 4, String::new());
    for (at, flip) in (24..end).flat_map(|at| [1, 2, 0x10, 0x40, 0x80, 0xff].map(|flip| (at, flip)))
    {
        let mut bytes = bytes.clone();
        bytes[at] ^= flip;
        let check = crc32fast::hash(&bytes[24..end]).to_le_bytes();
        bytes[end..].copy_from_slice(&check);
        match GridContents::load(&schema(), &bytes[..]) {
            Err(error) => reasons += &error.to_string(),
            Ok(contents) => {
                world = VoxelWorld::new();
                let grid = world.put_grid(contents).unwrap();
                world.layers().occupants.assert_well_formed();
                assert!(
                    world.blocked_voxels(grid).all(|it| world.voxel(it.world_index()).is_some())
                );
            }
        }
    }
    for reason in
        ["number of words", "does not exist", "outside its grid", "an occupant that is not there"]
    {
        assert!(reasons.contains(reason), "no tampering was refused for: {reason}");
    }
}
