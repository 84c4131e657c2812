//! Views and searches.

use gridforge::prelude::*;
use gridforge::{Navigator, ObstacleMask, Wrap};

use super::{Script, World, note};

impl Script {
    /// On the world, on the torus, and on a flat cylinder in chunks, where searches jump.
    pub(super) fn navigate(&mut self, round: u64) {
        let (mut flat, digest) = (World::with_identity(0), &mut self.digest);
        flat.set_wrap(Wrap::new().x(0.0, 49.0)).unwrap();
        for x in [0.0, 24.5] {
            let config = GridConfiguration::new([x, 0.0, 0.0], [x + 24.5, 0.0, 21.0]);
            let grid = flat.add_grid(config.with_voxel_size([0.7, 1.0, 0.3])).unwrap();
            let is_wall = |at: VoxelIndex| {
                (at.x * at.x * 7 + at.z * at.z * 3 + at.x * at.z + round as i32) % 31 < 2
            };
            flat.set_obstacles(grid, ObstacleToken::new(0), ObstacleMask::ALL, is_wall).unwrap();
        }
        let mut navigator = match round % 3 {
            0 => Navigator::new(),
            1 => Navigator::new().with_radius(0.2),
            _ => Navigator::new().without_diagonals(),
        };
        for (world, far) in [(&self.world, 4.0), (&self.torus, 2.0), (&flat, 19.0)] {
            let spots =
                [Vec3::new(-1.0, 0.5, round as f32), Vec3::new(far, 0.5, round as f32 + far)];
            let ([from, to], tracer) =
                (spots.map(|it| world.closest_voxel(it).unwrap()), world.trace());
            tracer.field_of_view(from, far / 2.0).for_each(|voxel| note(digest, voxel));
            let path = navigator.path_toward(tracer, from, to).unwrap_or_default();
            note(
                digest,
                (navigator.waypoints(tracer, &path), path, navigator.reaches(tracer, to, from)),
            );
            let mut weighted = navigator
                .weighted(|it| 0.3 + (it.index().x * it.index().z % 5) as f32)
                .at_least(0.3);
            note(digest, weighted.path(tracer, from, to));
            for field in
                [weighted.field(tracer, [to], far), navigator.field(tracer, [from, to], far / 2.0)]
            {
                field.iter().for_each(|it| note(digest, (it, field.next(it.0))));
            }
        }
    }

    /// Walkers on terraces with ladders, of boxes and of hexes.
    pub(super) fn roam(&mut self, round: u64) {
        const LADDER: ObstacleMask = ObstacleMask::bit(1);
        let digest = &mut self.digest;
        let boxes =
            GridConfiguration::new([0.0; 3], [14.0, 8.0, 14.0]).with_voxel_size([0.7, 1.0, 0.7]);
        let hexes = GridConfiguration::hex([0.0; 3], HexLayout::flat(0.4), [20, 8, 20]);
        for (config, width) in [(boxes, 1 + round as u32 % 2), (hexes, 1)] {
            let mut world = World::with_identity(0);
            let grid = world.add_grid(config).unwrap();
            let height = |at: VoxelIndex| 1 + (at.x / 3 * (at.z / 4) + round as i32) % 4;
            world
                .set_obstacles(grid, ObstacleToken::new(0), ObstacleMask::ALL, |at| {
                    at.y < height(at)
                })
                .unwrap();
            world
                .set_obstacles(grid, ObstacleToken::new(1), LADDER, |at| {
                    at.x % 6 == 2 && at.z % 5 == 1
                })
                .unwrap();
            let tracer = world.trace().stopped_by(!LADDER);
            let [from, to] =
                [1, 17].map(|it| WorldVoxelIndex::new(grid, VoxelIndex::new(it, 5, it)));
            tracer.field_of_view(from, 4.0).for_each(|voxel| note(digest, voxel));

            let mut navigator =
                Navigator::new().with_size(width, 2).on_ground(1, 2).held_by(LADDER);
            let path = navigator.path_toward(tracer, from, to).unwrap();
            note(
                digest,
                (navigator.waypoints(tracer, &path), path, navigator.reaches(tracer, to, from)),
            );
            let mut uphill = navigator.weighted_steps(|it| {
                it.length() + (it.to().index().y - it.from().index().y).max(0) as f32
            });
            uphill.range(tracer, from, 6.0).iter().for_each(|it| note(digest, it));

            let field = navigator.field(tracer, [to], f32::INFINITY);
            let half = Vec3::new(0.2, 0.9, 0.2) + Vec3::new(0.3, 0.0, 0.3) * (width - 1) as f32;
            let mut center = navigator.feet_at(tracer, from).unwrap() + Vec3::Y * half.y;
            for _ in 0..100 {
                let feet = center - Vec3::Y * half.y;
                let heading = field.heading(tracer, feet);
                note(digest, (heading, navigator.locate(tracer, feet)));
                let motion = heading.unwrap_or_default() * 0.15 - Vec3::Y * 0.1;
                center =
                    tracer.walk(Aabb::new(center - half, center + half), motion, 1.0).position();
            }
        }
    }
}
