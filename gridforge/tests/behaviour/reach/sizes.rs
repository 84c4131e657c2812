//! Walkers on small maps with known answers, and settings that are out of range.

use rstest::rstest;

use super::*;

#[rstest]
fn a_unit_passes_a_gate_of_its_own_width_on_a_flat_or_an_upright_map(
    #[values(1, 2, 3, 4, 63, 64)] gate: i32,
    #[values(false, true)] is_upright: bool,
) {
    let turn = |place: IVec3| if is_upright { place.xzy() } else { place };
    let (mut world, grid) = world_of::<Occupant>(GridConfiguration::new(
        [0.0; 3],
        turn(IVec3::new(230, 1, 230)).as_vec3(),
    ));
    let is_wall = |at: IVec3| at.x == 100 && !(59..59 + gate).contains(&at.z);
    world.set_obstacles(grid, ROCK, WALK, |index| is_wall(turn(index.into()))).unwrap();
    let [from, to] = [40, 160].map(|it| world.voxel_at(turn(IVec3::new(it, 0, it))).unwrap());
    for width in [gate, gate + 1].into_iter().filter(|&it| it <= 64) {
        let mut navigator =
            Navigator::new().with_dimensions(turn(IVec3::new(width, 1, width)).as_uvec3().into());
        assert_eq!(
            navigator.path(world.trace(), from, to).err(),
            (width > gate).then_some(PathError::NoRoute)
        );
    }
}

#[test]
fn settings_that_are_out_of_range_are_refused_by_name_or_logged() {
    let flat = drawn(&["....."; 5]);
    let (hexes, _) = world_of(GridConfiguration::hex([0.0; 3], HexLayout::flat(1.0), [5, 1, 5]));
    let new = Navigator::new;
    for (world, mut navigator, error) in [
        (&flat, new().with_size(0, 1), PathError::InvalidSize),
        (&flat, new().with_size(1, 65), PathError::InvalidSize),
        (&flat, new().with_size(u32::MAX, u32::MAX).on_ground(1, 1), PathError::InvalidSize),
        (&flat, new().on_ground(4097, 0), PathError::InvalidClimbOrDrop),
        (&flat, new().on_ground(0, u32::MAX), PathError::InvalidClimbOrDrop),
        (&flat, new().with_size(1, 1).with_radius(-1.0), PathError::InvalidRadius),
        (&hexes, new().with_size(2, 1), PathError::WideOnHexes),
    ] {
        let [from, to] = [1, 3].map(|it| voxel(world.grids().next().unwrap().id(), it, it));
        assert_eq!(navigator.path(world.trace(), from, to), Err(error));
        assert_eq!(navigator.path_toward(world.trace(), from, to), Err(error));
        assert_eq!(navigator.reaches(world.trace(), from, to), Err(error));
        assert_eq!(
            (navigator.feet_at(world.trace(), from), navigator.locate(world.trace(), [1.5; 3])),
            (None, None)
        );
        let log = logged(|| {
            for field in
                [navigator.field(world.trace(), [to], 9.0), navigator.range(world.trace(), to, 9.0)]
            {
                assert_eq!((field.iter().count(), field.is_complete()), (0, false));
                assert_eq!(field.heading(world.trace(), at(1.5, 1.5)), None);
            }
        });
        assert!(log.contains(&error.to_string()));
    }
    let [from, to] = [1, 3].map(|it| tile(&flat, it, it));
    assert_eq!(new().with_size(1, 2).path(flat.trace(), from, to), Err(PathError::NoRoomAtStart));
    assert_eq!(new().on_ground(1, 3).path(flat.trace(), from, to), Err(PathError::NoFloor));
    assert!(new().with_radius(-1.0).with_size(1, 1).path(flat.trace(), from, to).is_ok());
    assert!(
        logged(|| drop(new().on_ground(1, 3).held_by(SIGHT).range(flat.trace(), to, 1.0)))
            .contains("held_by")
    );
}

#[test]
fn a_walker_with_a_size_keeps_to_its_lattice() {
    let (mut world, grid) = world_of::<Occupant>(GridConfiguration::new([0.0; 3], [4.0, 1.0, 4.0]));
    let fine =
        GridConfiguration::new([4.0, 0.0, 0.0], [8.0, 1.0, 4.0]).with_voxel_size([0.5, 1.0, 0.5]);
    let (from, to) = (voxel(grid, 0, 0), voxel(world.add_grid(fine).unwrap(), 3, 0));
    assert_eq!(Navigator::new().reaches(world.trace(), from, to), Ok(true));
    let mut sized = Navigator::new().with_size(1, 1);
    assert_eq!(sized.path(world.trace(), from, to), Err(PathError::NoRoute));
    assert_eq!(sized.path_toward(world.trace(), from, to).unwrap().length(), 3.0);
    assert_eq!(sized.field(world.trace(), [from, to], 99.0).iter().count(), 16 + 64);
}

#[test]
fn a_walker_on_a_vast_floor_jumps_and_finds_a_plateau_out_of_reach() {
    let (mut world, _) =
        world_of::<Occupant>(GridConfiguration::new([0.0; 3], [3000.0, 8.0, 3000.0]));
    world.add_blocker(Aabb::new([0.0; 3], [3000.0, 1.0, 3000.0])).unwrap();
    world.add_blocker(Aabb::new([1000.0, 1.0, 1000.0], [1300.0, 3.0, 1300.0])).unwrap();
    let [a, b, top] =
        [[5, 1, 5], [2995, 1, 5], [1100, 3, 1010]].map(|it| world.voxel_at(it).unwrap());
    let mut navigator = Navigator::new().with_size(1, 2).on_ground(1, 3);
    assert_eq!(navigator.path(world.trace(), a, b).unwrap().length(), 2990.0);
    assert_eq!(navigator.path(world.trace(), a, top), Err(PathError::NoRoute));
    assert_eq!(
        [[a, top], [top, a]].map(|[from, to]| navigator.reaches(world.trace(), from, to)),
        [Ok(false), Ok(true)]
    );
    let below = navigator.path_toward(world.trace(), a, top).unwrap();
    assert_eq!(below.voxels().last().copied(), world.voxel_at([1100, 1, 999]));
}
