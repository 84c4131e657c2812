//! A user's first program. The packaging script builds it outside the checkout.

use gridforge::prelude::*;

#[derive(Clone, Debug, PartialEq)]
struct Mud(f32);

impl VoxelPartition for Mud {}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut world: VoxelWorld = VoxelWorld::new();
    world.add_grid(GridConfiguration::new([0.0, 0.0, 0.0], [32.0, 0.0, 32.0]))?;
    let home = world.register(Occupant::new(1, [3.0, 0.0, 4.0]))?.voxel;
    world.register(Occupant::new(2, [30.0, 0.0, 4.0]))?;

    let mut found = Vec::new();
    world.scan_radius(Vec3::ZERO, 5.0).ids_into(&mut found);
    assert_eq!(found, [GlobalId::new(1)]);

    world.add_partition(home, Mud(0.5))?;
    assert_eq!(world.partition(home), Some(&Mud(0.5)));

    println!("registered, scanned and attached a partition");
    Ok(())
}
