//! The crate used without the facade: crops that grow.

use gridforge_core::{GridConfiguration, GridWorld};
use gridforge_partition::{PartitionProvider, VoxelPartition};

#[derive(Clone)]
struct Crop(u32);

impl VoxelPartition for Crop {}

#[test]
fn crops_grow_and_go_with_their_grid() {
    let mut world = GridWorld::new();
    let mut partitions = PartitionProvider::new();
    let grid = world.add_grid(GridConfiguration::new([0.0; 3], [10.0, 0.0, 10.0])).unwrap();
    for voxel in world.grid(grid).unwrap().voxels() {
        partitions.add(&world, voxel.world_index(), Crop(1)).unwrap();
    }
    partitions.view_mut::<Crop>(&world).iter_mut().for_each(|(_, crop)| crop.0 += 2);
    assert_eq!(partitions.view::<Crop>(&world).iter().map(|(_, crop)| crop.0).sum::<u32>(), 300);
    partitions.detach_grid(&world, grid);
    assert_eq!(partitions.view::<Crop>(&world).iter().count(), 0);
}
