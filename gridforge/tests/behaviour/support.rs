use std::io::Write;
use std::sync::{Arc, Mutex};

use gridforge::glam::IVec3;
use gridforge::prelude::*;
use gridforge::{Scan, ScanFilter, ScanRegion};

pub const ROCK: ObstacleToken = ObstacleToken::new(1);

/// The seeds of a property test: `usual` of them, or as many as `GRIDFORGE_SEEDS` says.
pub fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("GRIDFORGE_SEEDS").map_or(usual, |count| count.parse().unwrap())
}

/// A point in the middle of the lowest layer.
pub fn at(x: f32, z: f32) -> Vec3 {
    Vec3::new(x, 0.5, z)
}

pub fn cube_config() -> GridConfiguration {
    GridConfiguration::new([0.0; 3], [16.0; 3]).with_scan_cell_size(4)
}

pub fn world_of<O>(config: GridConfiguration) -> (VoxelWorld<O>, GridId) {
    let mut world = VoxelWorld::new();
    let grid = world.add_grid(config).unwrap();
    (world, grid)
}

/// A grid from 0 to 16 on each axis, with scan cells of 4, and these occupants at `(x, z)`.
pub fn cube(occupants: &[(u64, f32, f32)]) -> (VoxelWorld, GridId) {
    let (mut world, grid) = world_of(cube_config());
    for &(id, x, z) in occupants {
        world.register(Occupant::new(id, at(x, z))).unwrap();
    }
    (world, grid)
}

pub fn voxel(grid: GridId, x: i32, z: i32) -> WorldVoxelIndex {
    WorldVoxelIndex::new(grid, VoxelIndex::new(x, 0, z))
}

/// Every index below `size`, along x, then y, then z.
pub fn cells(size: IVec3) -> impl Iterator<Item = IVec3> {
    (0..size.element_product()).map(move |n| IVec3::new(n, n / size.x, n / size.x / size.y) % size)
}

/// The place of a box voxel, which must exist.
pub fn place_of(world: &VoxelWorld, voxel: WorldVoxelIndex) -> IVec3 {
    let place = world.voxel(voxel).unwrap().place().unwrap();
    IVec3::new(place.x, place.y, place.z)
}

pub fn ids<O, R: ScanRegion, F: ScanFilter<O>>(scan: Scan<'_, O, R, F>) -> Vec<u64> {
    let mut ids = Vec::new();
    scan.ids_into(&mut ids);
    ids.into_iter().map(GlobalId::get).collect()
}

pub fn nearest<O, R: ScanRegion, F: ScanFilter<O>>(scan: Scan<'_, O, R, F>, k: usize) -> Vec<u64> {
    let mut found = Vec::new();
    scan.k_nearest_into(k, &mut found);
    found.iter().map(|neighbor| neighbor.id.get()).collect()
}

/// What `action` logs.
pub fn logged(action: impl FnOnce()) -> String {
    #[derive(Clone, Default)]
    struct Log(Arc<Mutex<Vec<u8>>>);

    impl Write for Log {
        fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
            self.0.lock().unwrap().write(bytes)
        }

        fn flush(&mut self) -> std::io::Result<()> {
            Ok(())
        }
    }

    // With a single subscriber, `tracing` would let another test's thread, which has none, decide
    // for good that a message is of no interest.
    static EVERYWHERE: std::sync::Once = std::sync::Once::new();
    EVERYWHERE.call_once(|| {
        tracing::subscriber::set_global_default(
            tracing_subscriber::fmt().with_writer(std::io::sink).finish(),
        )
        .unwrap();
    });

    let log = Log::default();
    let writer = log.clone();
    tracing::subscriber::with_default(
        tracing_subscriber::fmt().with_writer(move || writer.clone()).finish(),
        action,
    );
    String::from_utf8(log.0.lock().unwrap().clone()).unwrap()
}
