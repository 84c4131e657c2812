//! How deep a shape is in the blocked voxels, worked out in `f64` from their corners alone.

use gridforge::glam::{DVec2, Vec3Swizzles};

use super::*;

/// An upright prism, with its floor's corners in order.
struct Column {
    middle: DVec3,
    outline: Vec<DVec2>,
    heights: [f64; 2],
}

pub struct Walls {
    columns: Vec<Column>,
    /// The furthest that a corner is from its voxel's middle.
    reach: f64,
}

impl Walls {
    pub fn of(stage: &Stage) -> Self {
        let world = &stage.world;
        let all = world.trace().covered_voxels(Aabb::new(Vec3::NEG_INFINITY, Vec3::INFINITY));
        let mut columns = Vec::new();
        for voxel in all.map(|it| world.voxel(it).unwrap()).filter(|it| it.blocks(WALK)) {
            let Aabb { min, max } = voxel.bounds();
            let middle = voxel.center().as_dvec3();
            let floor = voxel.corners().filter(|it| it.y == min.y);
            let mut outline: Vec<_> = floor.map(|it| it.xz().as_dvec2()).collect();
            let angle = |corner: &DVec2| (*corner - middle.xz()).to_angle();
            outline.sort_by(|a, b| angle(a).total_cmp(&angle(b)));
            columns.extend(stage.shifts(1).into_iter().map(|shift| Column {
                middle: middle + shift,
                outline: outline.iter().map(|&corner| corner + shift.xz()).collect(),
                heights: [min.y.into(), max.y.into()],
            }));
        }
        Self { columns, reach: stage.size.into() }
    }

    /// How far a shape would have to move to leave the voxel that it is deepest in. It is below 0 for a gap.
    pub fn depth(&self, body: Solid, center: DVec3) -> f64 {
        let own = match body {
            Solid::Ball(radius) => radius,
            Solid::Box(half) => half.length(),
        };
        let reach = self.reach * 1.1 + f64::from(own);
        let near =
            self.columns.iter().filter(|it| it.middle.distance_squared(center) < reach * reach);
        near.map(|column| column.depth(body, center)).fold(-self.reach / 10.0, f64::max)
    }

    /// The deepest that it is at any of many small steps along a straight way.
    pub fn depth_along(&self, body: Solid, from: Vec3, motion: Vec3, steps: u32) -> f64 {
        let at = |step| from.as_dvec3() + motion.as_dvec3() * f64::from(step) / f64::from(steps);
        (0..=steps).map(|step| self.depth(body, at(step))).fold(f64::MIN, f64::max)
    }
}

impl Column {
    fn sides(&self) -> impl Iterator<Item = (DVec2, DVec2)> {
        self.outline.iter().copied().zip(self.outline.iter().copied().cycle().skip(1))
    }

    fn depth(&self, body: Solid, center: DVec3) -> f64 {
        let [floor, ceiling] = self.heights;
        let rise = (floor - center.y).max(center.y - ceiling);
        let flat = center.xz();
        match body {
            Solid::Ball(radius) => {
                let to_side = |(a, b): (DVec2, DVec2)| {
                    let along = ((flat - a).dot(b - a) / a.distance_squared(b)).clamp(0.0, 1.0);
                    flat.distance(a.lerp(b, along))
                };
                let is_inside = self.sides().all(|(a, b)| (b - a).perp_dot(flat - a) >= 0.0);
                let aside = self.sides().map(to_side).fold(f64::MAX, f64::min);
                f64::from(radius) - rise.max(0.0).hypot(if is_inside { 0.0 } else { aside })
            }
            Solid::Box(half) => {
                let half = half.as_dvec3();
                let normals = self.sides().map(|(a, b)| (a - b).perp().normalize());
                let axes = [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y];
                let overlap = |axis: DVec2| {
                    let far = self.outline.iter().map(|it| it.dot(axis)).fold(f64::MIN, f64::max);
                    far - flat.dot(axis) + half.xz().dot(axis.abs())
                };
                normals.chain(axes).map(overlap).fold(half.y - rise, f64::min)
            }
        }
    }
}
