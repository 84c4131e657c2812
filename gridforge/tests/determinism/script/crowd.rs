//! A crowd with every kind of intent.

use gridforge::crowd::{Crowd, Intent};
use gridforge::prelude::*;
use gridforge::{Body, Navigator, ObstacleMask, Wrap};

use super::{Script, World, mix, note};

impl Script {
    pub(super) fn march(&mut self, round: u64) {
        let mut world = World::with_identity(0);
        let config = if round.is_multiple_of(2) {
            world.set_wrap(Wrap::new().x(0.0, 14.0)).unwrap();
            GridConfiguration::new([0.0; 3], [14.0, 0.0, 14.0]).with_voxel_size([0.7; 3])
        } else {
            GridConfiguration::hex([0.0; 3], HexLayout::flat(0.5), [20, 1, 20])
        };
        let grid = world.add_grid(config).unwrap();
        world
            .set_obstacles(grid, ObstacleToken::new(0), ObstacleMask::ALL, |at| {
                at.x == 10 && at.z % 8 < 4
            })
            .unwrap();
        let voxel =
            |x: u64, z: u64| WorldVoxelIndex::new(grid, VoxelIndex::new(x as i32, 0, z as i32));
        let center = |world: &World, x, z| world.voxel(voxel(x, z)).unwrap().center();
        for id in 0..40 {
            let unit = Occupant::new(
                id,
                center(&world, 6 + id % 4 + id / 20 * 5, 4 + (id * 7 + round) % 9),
            );
            world
                .register_with(unit.with_data([0.0; 3]), Body::ball(0.15 + (id % 3) as f32 * 0.08))
                .unwrap();
        }
        let field =
            Navigator::new().field(world.trace(), [voxel(13, 6 + round % 5)], f32::INFINITY);
        let point = center(&world, 7, 6);
        let mut crowd = Crowd::new();
        for step in 0..60 {
            let intent = |unit: &Occupant<[f32; 3]>| match unit.id().get() {
                0..20 => Intent::follow(&field, 0.15),
                20..34 => Intent::toward(point, 0.11),
                34 => Intent::steer([-0.1, 0.0, 0.02]),
                35..38 => Intent::HOLD,
                _ => Intent::IDLE,
            };
            match step % 2 {
                #[cfg(feature = "rayon")]
                0 => crowd.par_step(&mut world, intent),
                _ => crowd.step(&mut world, intent),
            }
            mix(&mut self.digest, world.checksum());
        }
        (0..40).for_each(|id| note(&mut self.digest, (crowd.status(id), crowd.velocity(id))));
    }
}
