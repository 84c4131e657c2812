use gridforge::shape::{Capsule, Sphere};

use super::*;

#[test]
fn offsets_go_the_short_way() {
    let (world, _) = torus(20.0);
    for (from, to, offset) in [
        (11.0, 9.0, -2.0),
        (19.0, 1.0, 2.0),
        (0.0, 10.0, 10.0),
        (10.0, 0.0, -10.0),
        (-41.0, 61.0, 2.0),
    ] {
        assert_eq!(world.offset([from, 1.0, 0.0], [to, 99.0, 0.0]), Vec3::new(offset, 98.0, 0.0));
    }
    assert_eq!(cube(&[]).0.offset([19.0; 3], [1.0; 3]), Vec3::splat(-18.0));
}

#[test]
fn occupants_are_told_their_wrapped_position_unless_refused() {
    let (mut world, grid) = torus(64.0);
    world.register(Occupant::new(1, at(-1e-9, 64.0))).unwrap();
    assert_eq!(world.occupant(1).unwrap().position, at(0.0, 0.0));
    assert_eq!(world.move_to(1, at(6_400_003.5, -1e30)), Ok(voxel(grid, 3, 0)));
    world.update(1, |it| it.position.x -= 4.0).unwrap();
    assert_eq!(world.occupant(1).unwrap().position, at(63.5, 0.0));
    for lost in [at(f32::INFINITY, 0.0), at(f32::NAN, 0.0), Vec3::Y * 65.0] {
        assert!(matches!(world.move_to(1, lost), Err(OccupantError::OutsideGrids { .. })));
    }
    let twin = Occupant::new(1, at(-5.0, 0.0));
    assert_eq!(world.register(twin).unwrap_err().occupant, twin);
    assert_eq!(
        world.register_at(voxel(grid, 59, 0), Occupant::new(2, twin.position)).unwrap().voxel,
        voxel(grid, 59, 0)
    );
    assert_eq!(world.voxel_at([-1, 0, 128]), Some(voxel(grid, 63, 0)));
}

#[test]
fn what_cannot_wrap_is_refused_by_name() {
    let mut world: VoxelWorld = VoxelWorld::new();
    for (min, max) in
        [(1.0, 1.0), (2.0, 1.0), (0.0, f32::NAN), (0.0, f32::INFINITY), (f32::MIN, f32::MAX)]
    {
        let error = world.set_wrap(Wrap::new().z(min, max)).unwrap_err();
        assert!(
            error.to_string().contains("period along z must be finite and not empty"),
            "{error}"
        );
    }
    world.set_wrap(Wrap::new().x(0.0, 10.0)).unwrap();
    let boxes = |min, max| GridConfiguration::new([min, 0.0, 0.0], [max, 1.0, 99.0]);
    for (config, cause) in [
        (
            boxes(0.0, 9.0).with_voxel_size([3.0; 3]),
            "period of 10 along x is not a whole number of voxels of 3",
        ),
        (boxes(0.0, 1.0).with_voxel_size([30.0; 3]), "not a whole number"),
        (boxes(-0.5, 9.0), "sticks out of the period from 0 to 10 along x"),
        (boxes(1.0, 10.5), "sticks out"),
        (GridConfiguration::hex([5.0; 3], HexLayout::flat(1.0), [1; 3]), "cannot have a hex grid"),
    ] {
        let error = world.add_grid(config).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
    let (grid, before) = (world.add_grid(boxes(0.0, 10.0)).unwrap(), world.checksum());
    assert_eq!(world.set_wrap(Wrap::new()), Err(GridError::WrapTooLate { grid }));
    assert_eq!(world.checksum(), before);
}

#[test]
fn a_blocker_from_before_the_wrap_follows_it() {
    let mut world: VoxelWorld = VoxelWorld::new();
    let blocker = world.add_blocker(Aabb::new([99.0, 0.0, 0.0], [101.0, 1.0, 1.0])).unwrap();
    world.set_wrap(Wrap::new().x(0.0, 10.0)).unwrap();
    let grid = world.add_grid(GridConfiguration::new([0.0; 3], [10.0, 1.0, 1.0])).unwrap();
    assert!(world.blocked_voxels(grid).map(|it| it.index().x).eq([0, 9]));
    assert!(world.remove_blocker(blocker) && world.blocked_voxels(grid).count() == 0);
}

#[test]
fn what_has_no_end_stops_and_says_so() {
    let (mut world, _) = torus(64.0);
    let trace = world.trace();
    let log =
        logged(|| assert_eq!(trace.raycast(at(0.5, 0.5), [1.0, 0.0, 0.3], f32::INFINITY), None));
    assert!(log.contains("ends after 64 periods"), "{log}");
    for start in [0.5, -6.4e6] {
        let log = logged(|| {
            assert_eq!(trace.line(at(start, 0.5), at(f32::MAX, 0.5)).count(), 64 * 64 + 1);
        });
        assert!(log.contains("ends after 64 periods"), "{log}");
    }
    assert_eq!(
        logged(|| assert!(trace.raycast(at(0.5, 0.5), [1.0, 0.01, 0.0], f32::MAX).is_none())),
        ""
    );
    assert_eq!(
        trace.covered_voxels(Aabb::new(Vec3::NEG_INFINITY, Vec3::INFINITY)).count(),
        64 * 64
    );
    assert_eq!(trace.covered_voxels(Sphere::new(at(-1e9, 3.0), f32::INFINITY)).count(), 64 * 64);

    (0..2).for_each(|id| {
        assert!(world.register(Occupant::new(id, at(0.0, id as f32 * 9.0))).is_ok());
    });
    assert_eq!(ids(world.scan(Aabb::new(Vec3::NEG_INFINITY, Vec3::INFINITY))), [0, 1]);
    assert_eq!(ids(world.scan(Capsule::new(at(0.0, 0.0), at(1e9, 1e9), 1.0))), [0]);
}

#[test]
fn the_wrap_is_cloned_saved_and_checksummed() {
    let ((mut world, _), (mut plain, grid)) =
        (torus(16.0), world_of(GridConfiguration::new([0.0; 3], [16.0, 0.0, 16.0])));
    assert_ne!(world.checksum(), plain.checksum());

    // On the plain world's maximum face, which the wrapped one does not have.
    plain.register(Occupant::new(1, at(16.0, 16.0))).unwrap();
    world.remove_grid(world.closest_grid(Vec3::ZERO).unwrap());
    let grid = world.put_grid(plain.take_grid(grid).unwrap()).unwrap();
    assert_eq!(world.locate(world.occupant(1).unwrap().position), Some(voxel(grid, 15, 15)));

    plain.clone_from(&world);
    let mut copies = vec![plain];
    #[cfg(feature = "serde")]
    {
        let (schema, mut bytes) = (SnapshotSchema::new(), Vec::new());
        world.save(&schema, &mut bytes).unwrap();
        copies.push(VoxelWorld::load(&schema, &bytes[..]).unwrap());
    }
    for copy in copies.drain(..) {
        assert_eq!(copy.checksum(), world.checksum());
        assert_eq!(ids(copy.scan_radius(at(0.0, 0.0), 0.1)), [1]);
        assert_eq!(copy.neighbors(voxel(grid, 0, 0)).count(), 8);
    }
}
