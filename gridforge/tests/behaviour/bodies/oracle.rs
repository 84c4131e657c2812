//! What parry3d says of a moving shape, asked about every blocked voxel in turn.

use parry3d_f64::math::Pose;
use parry3d_f64::query::{ShapeCastOptions, cast_shapes};
use parry3d_f64::shape::SharedShape;

use super::*;

/// parry's tolerances are absolute, so all is in voxels and near the origin.
pub struct Oracle {
    walls: Vec<(DVec3, SharedShape)>,
    origin: DVec3,
    size: f64,
}

impl Oracle {
    pub fn new(stage: &Stage) -> Self {
        let (world, origin, size) =
            (&stage.world, stage.bounds.min.as_dvec3(), f64::from(stage.size));
        let all = world.trace().covered_voxels(Aabb::new(Vec3::NEG_INFINITY, Vec3::INFINITY));
        let mut walls = Vec::new();
        for voxel in all.map(|it| world.voxel(it).unwrap()).filter(|it| it.blocks(WALK)) {
            let center = voxel.center().as_dvec3();
            let corners: Vec<_> =
                voxel.corners().map(|it| (it.as_dvec3() - center) / size).collect();
            let shape = SharedShape::convex_hull(&corners).unwrap();
            walls.extend(
                stage
                    .shifts(1)
                    .into_iter()
                    .map(|shift| ((center + shift - origin) / size, shape.clone())),
            );
        }
        Self { walls, origin, size }
    }

    /// How far a shape goes before it touches a wall, or infinity.
    pub fn wall(&self, body: Solid, from: Vec3, motion: Vec3) -> f64 {
        let start = (from.as_dvec3() - self.origin) / self.size;
        let near = self.walls.iter().filter(|(center, _)| {
            let way = motion.as_dvec3() / self.size;
            let along = ((*center - start).dot(way) / way.length_squared()).clamp(0.0, 1.0);
            center.distance(start + way * along) < 4.0
        });
        near.map(|(center, shape)| self.cast(body, from, motion, *center, shape))
            .fold(f64::INFINITY, f64::min)
    }

    /// The same for one ball.
    pub fn ball(&self, body: Solid, from: Vec3, motion: Vec3, center: DVec3, radius: f32) -> f64 {
        let ball = SharedShape::ball(f64::from(radius) / self.size);
        self.cast(body, from, motion, (center - self.origin) / self.size, &ball)
    }

    fn cast(
        &self,
        body: Solid,
        from: Vec3,
        motion: Vec3,
        center: DVec3,
        other: &SharedShape,
    ) -> f64 {
        let shape = match body {
            Solid::Ball(radius) => SharedShape::ball(f64::from(radius) / self.size),
            Solid::Box(half) => {
                let half = half.as_dvec3() / self.size;
                SharedShape::cuboid(half.x, half.y, half.z)
            }
        };
        let start = Pose::from_translation((from.as_dvec3() - self.origin) / self.size);
        let options =
            ShapeCastOptions::with_max_time_of_impact(motion.as_dvec3().length() / self.size);
        let (heading, there) = (motion.as_dvec3().normalize(), Pose::from_translation(center));
        let hit = cast_shapes(&start, heading, &*shape.0, &there, DVec3::ZERO, &*other.0, options)
            .unwrap();
        hit.map_or(f64::INFINITY, |hit| hit.time_of_impact * self.size)
    }
}
