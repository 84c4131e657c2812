//! A panic at every point where the library runs user code, each followed by a check of the world.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use gridforge::prelude::*;

use crate::support::*;

thread_local! {
    /// How many more calls into user code go well.
    static FUSE: Cell<Option<u32>> = const { Cell::new(None) };
}

fn user_code() {
    if FUSE.replace(FUSE.get().and_then(|left| left.checked_sub(1))) == Some(0) {
        // Unlike `panic!`, this prints nothing.
        resume_unwind(Box::new("the fuse blew"));
    }
}

fn after_user_code<T>(value: T) -> T {
    user_code();
    value
}

struct Bomb(Occupant);

impl Clone for Bomb {
    fn clone(&self) -> Self {
        after_user_code(Self(self.0))
    }
}

impl VoxelOccupant for Bomb {
    fn global_id(&self) -> GlobalId {
        after_user_code(self.0.global_id())
    }

    fn position(&self) -> Vec3 {
        after_user_code(self.0.position)
    }

    fn set_position(&mut self, position: Vec3) {
        user_code();
        self.0.position = position;
        user_code();
    }

    fn group_id(&self) -> GroupId {
        after_user_code(self.0.group)
    }
}

impl VoxelPartition for Bomb {
    fn set_parent_index(&mut self, _: WorldVoxelIndex) {
        user_code();
    }

    fn on_add_to_voxel(&mut self, _: Voxel<'_>) -> Result<(), CallbackError> {
        after_user_code(Ok(()))
    }

    fn on_remove_from_voxel(&mut self, _: Voxel<'_>) -> Result<(), CallbackError> {
        after_user_code(Ok(()))
    }
}

fn bomb(id: u64) -> Bomb {
    Bomb(Occupant::new(id, at(id as f32 * 2.0, 1.5)))
}

fn populated() -> (VoxelWorld<Bomb>, GridId) {
    let (mut world, grid) = world_of(cube_config());
    for id in 0..4 {
        let home = world.register(bomb(id)).unwrap().voxel;
        world.add_partition(home, bomb(id)).unwrap();
    }
    world.add_obstacle(voxel(grid, 9, 1), ROCK).unwrap();
    (world, grid)
}

fn assert_sound(world: &VoxelWorld<Bomb>) {
    assert_eq!(world.scan_radius(Vec3::ZERO, f32::INFINITY).count(), world.occupants().len());
    for Bomb(it) in world.occupants() {
        assert_eq!(world.occupied_indices(it.global_id()).next(), world.locate(it.position));
        assert!(
            ids(world.scan_radius(it.position, 0.0).groups([it.group]))
                .contains(&it.global_id().get())
        );
    }
    for (voxel, _) in world.partition_view::<Bomb>().iter() {
        assert!(world.voxel(voxel).unwrap().partition::<Bomb>().is_some());
    }
}

#[test]
fn every_invariant_survives_a_panic_anywhere() {
    let step = |Bomb(it): &mut Bomb| {
        user_code();
        (it.position.x, it.group) = (it.position.x + 5.0, 1);
        user_code();
    };
    let (source, _) = populated();
    type Action<'a> = &'a dyn Fn(&mut VoxelWorld<Bomb>, GridId);
    let actions: [Action; 14] = [
        &|world, _| drop(world.register(bomb(5))),
        &|world, _| world.move_to(1, at(14.0, 14.0)).map_or((), drop),
        &|world, _| drop(world.update(1, step)),
        &|world, _| drop(world.update(2, step)),
        &|world, _| drop(world.update_all(step)),
        &|world, _| {
            drop(world.neighborhoods_mut(3.0).update(|_, _, _| user_code(), |it, ()| step(it)));
        },
        &|world, _| world.retain(|it| it.global_id().get() != 1),
        &|world, _| _ = world.swap_positions(0, 3),
        &|world, grid| drop(world.add_partition(voxel(grid, 7, 7), bomb(0))),
        &|world, grid| _ = world.remove_partition::<Bomb>(voxel(grid, 0, 1)),
        &|world, grid| drop(world.remove_grid(grid)),
        &|world, _| world.clone_from(&source),
        &|world, _| world.pairs(9.0).for_each(|_, _| user_code()),
        &|world, _| {
            Sensor::new()
                .update(world.scan_radius(Vec3::ZERO, 9.0).filter(|_| after_user_code(true)));
        },
    ];
    for (nth, action) in actions.into_iter().enumerate() {
        for fuse in 0.. {
            let (mut world, grid) = populated();
            FUSE.set(Some(fuse));
            let finished = catch_unwind(AssertUnwindSafe(|| action(&mut world, grid))).is_ok();
            assert_eq!(FUSE.take().is_some(), finished, "action {nth} swallowed a panic");
            assert_sound(&world);
            action(&mut world, grid);
            assert_sound(&world);
            if finished {
                assert!(fuse > 0, "action {nth} ran no user code");
                break;
            }
        }
    }
}
