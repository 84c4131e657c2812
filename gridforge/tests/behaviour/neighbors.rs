use gridforge::prelude::*;
use rstest::rstest;

use crate::support::*;

fn directions() -> impl Iterator<Item = VoxelDirection> {
    (0..27).filter_map(|n| VoxelDirection::new(n % 3 - 1, n / 3 % 3 - 1, n / 9 - 1))
}

#[rstest]
#[case(|at: [f32; 3]| GridConfiguration::new(at, Vec3::from(at) + 1.0), 26, 6)]
#[case(|at: [f32; 3]| {
    let layout = HexLayout::pointy(0.7).with_layer_height(0.3);
    GridConfiguration::hex(layout.offset(at.map(|v| v as i32).into()), layout, [1; 3])
}, 20, 8)]
fn a_voxel_among_grids_of_one_voxel_has_all_its_neighbours(
    #[case] cell: fn([f32; 3]) -> GridConfiguration,
    #[case] all: usize,
    #[case] faces: usize,
) {
    let (mut world, middle) = world_of::<Occupant>(cell([0.0; 3]));
    let around: Vec<_> = directions()
        .map(|step| (step, world.add_grid(cell(step.steps().map(|v| v as f32))).unwrap()))
        .collect();
    let middle = voxel(middle, 0, 0);
    assert_eq!(
        (world.neighbors(middle).count(), world.face_neighbors(middle).count()),
        (all, faces)
    );
    let is_only = |&(step, grid): &(VoxelDirection, GridId)| {
        world.neighbors_toward(middle, step).eq([voxel(grid, 0, 0)])
    };
    assert_eq!(around.iter().copied().filter(is_only).count(), all);
    assert_eq!(directions().flat_map(|step| world.neighbors_toward(middle, step)).count(), all);
}

#[rstest]
#[case(cube_config(), 26, 6)]
#[case(GridConfiguration::hex([0.0; 3], HexLayout::flat(1.0), [3; 3]), 20, 8)]
fn neighbours_inside_a_grid_include_blocked_ones(
    #[case] config: GridConfiguration,
    #[case] all: usize,
    #[case] faces: usize,
) {
    let (mut world, grid) = world_of::<Occupant>(config);
    world.add_obstacle(voxel(grid, 1, 1), ROCK).unwrap();
    let middle = WorldVoxelIndex::new(grid, VoxelIndex::new(1, 1, 1));
    assert_eq!(
        (world.neighbors(middle).count(), world.face_neighbors(middle).count()),
        (all, faces)
    );
    assert!(world.neighbors_toward(middle, VoxelDirection::NEG_Y).eq([voxel(grid, 1, 1)]));
}

#[test]
fn a_coarse_voxel_meets_several_fine_ones_or_hexes() {
    let (mut world, coarse) =
        world_of::<Occupant>(GridConfiguration::new([0.0; 3], [2.0; 3]).with_voxel_size([2.0; 3]));
    world.add_grid(GridConfiguration::new([2.0, 0.0, -1.0], [4.0, 2.0, 3.0])).unwrap();
    let coarse = voxel(coarse, 0, 0);
    assert_eq!((world.neighbors(coarse).count(), world.face_neighbors(coarse).count()), (8, 4));
    assert_eq!(world.neighbors_toward(coarse, VoxelDirection::POS_X).count(), 4);
    assert_eq!(world.neighbors_toward(coarse, VoxelDirection::POS_X_NEG_Z).count(), 2);

    // A pointy hexagon has a side toward +x, and a flat one a corner toward it.
    let beside = world
        .add_grid(GridConfiguration::hex(
            [-(0.75f32.sqrt()), 0.0, 1.0],
            HexLayout::pointy(1.0),
            [1; 3],
        ))
        .unwrap();
    assert!(world.face_neighbors(voxel(beside, 0, 0)).eq([coarse]));
    world.remove_grid(beside);
    let beside = world
        .add_grid(GridConfiguration::hex([-1.0, 0.0, 1.0], HexLayout::flat(1.0), [1; 3]))
        .unwrap();
    assert!(
        world.neighbors(voxel(beside, 0, 0)).eq([coarse])
            && world.face_neighbors(voxel(beside, 0, 0)).count() == 0
    );
}
