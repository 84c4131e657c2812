//! Blocked voxels as shapes in space.

use std::ops::ControlFlow;

use glam::{DVec3, IVec3, Vec3, Vec3Swizzles};
use gridforge_core::internal::{
    AabbMath, GridIndexing, GridLookup, GridWrapping, IndexBox, Prism, WideBox, widen,
};
use gridforge_core::{Aabb, Grid, GridWorld, ObstacleMask};

/// A voxel, or an image of one.
#[derive(Clone, Debug)]
pub(super) struct Solid<'w> {
    pub world: &'w GridWorld,
    pub grid: &'w Grid,
    pub index: IVec3,
    pub bounds: Aabb,
    /// Its shape, if it is a hex.
    pub prism: Option<Prism>,
    /// From the voxel to this image of it.
    pub shift: DVec3,
}

impl<'w> Solid<'w> {
    #[inline]
    pub fn new(world: &'w GridWorld, grid: &'w Grid, index: IVec3, shift: DVec3) -> Self {
        let geometry = grid.geometry();
        let prism = geometry.is_hex().then(|| geometry.prism(index));
        Self { world, grid, index, bounds: geometry.voxel_bounds(index), prism, shift }
    }

    #[inline]
    pub fn closest_point(&self, point: DVec3) -> DVec3 {
        match &self.prism {
            None => point.max(self.bounds.min.as_dvec3()).min(self.bounds.max.as_dvec3()),
            Some(prism) => prism.closest_point(point),
        }
    }

    /// For each two opposite faces: the normal of one, and how far along it both are.
    pub fn face_pairs(&self) -> impl Iterator<Item = (DVec3, [f64; 2])> {
        let axes = if self.prism.is_some() { 1..2 } else { 0..3 };
        let ends = |axis| [self.bounds.min[axis], self.bounds.max[axis]].map(f64::from);
        axes.map(move |axis| (DVec3::AXES[axis], ends(axis))).chain(self.hex_sides())
    }

    /// Those of the pairs that are the sides of a hex.
    pub fn hex_sides(&self) -> impl Iterator<Item = (DVec3, [f64; 2])> {
        self.prism.iter().flat_map(|prism| {
            prism.side_normals().map(|it| (it.extend(0.0).xzy(), prism.extent_along(it)))
        })
    }

    /// For a centre inside: the nearest face that it moves to or from and how far that is, if it moves
    /// away from it. A floor that it stays level with has no say, so that flat maps are like any other.
    pub fn face_behind(&self, center: DVec3, heading: DVec3) -> Option<(DVec3, f64)> {
        let pairs = self.face_pairs().filter(|(axis, _)| axis.dot(heading).abs() > super::PARALLEL);
        let faces = pairs.flat_map(|(axis, [low, high])| {
            [(-axis, axis.dot(center) - low), (axis, high - axis.dot(center))]
        });
        let is_behind = |normal: DVec3| normal.dot(heading) < 0.0;
        let nearest =
            faces.min_by(|a, b| a.1.total_cmp(&b.1).then(is_behind(a.0).cmp(&is_behind(b.0))));
        nearest.filter(|&(normal, _)| is_behind(normal))
    }

    /// Whether `locate` gives it the points of its maximum face on an axis.
    pub fn holds_max_face(&self, axis: usize) -> bool {
        let mut point = self.bounds.center();
        point[axis] = self.bounds.max[axis];
        self.world.locate(point) == Some(self.grid.handle(self.index))
    }

    /// Orders the solids that are met at the same time, by where they are and not by their grids.
    pub fn tie_breaker(&self) -> [f64; 3] {
        (self.bounds.center().as_dvec3() + self.shift).to_array()
    }
}

/// What stops one mask.
#[derive(Clone, Copy, Debug)]
pub(super) struct Terrain<'w> {
    pub world: &'w GridWorld,
    pub mask: ObstacleMask,
}

/// A box of floats around one of doubles.
#[inline]
fn around(min: DVec3, max: DVec3) -> Aabb {
    let area = Aabb { min: min.as_vec3(), max: max.as_vec3() };
    let area = area.clamped_to(&Aabb { min: Vec3::MIN, max: Vec3::MAX });
    area.grown(area.magnitude() / (1 << 21) as f32 + f32::MIN_POSITIVE)
}

impl<'w> Terrain<'w> {
    /// `None` where there is no voxel.
    pub fn is_open(self, point: Vec3) -> Option<bool> {
        Some(!self.world.voxel(self.world.locate(point)?)?.blocks(self.mask))
    }

    /// Calls `f` with the solids that reach into a box, and perhaps a few more, in no useful order.
    #[inline]
    pub fn each_solid(self, [min, max]: [DVec3; 2], mut f: impl FnMut(Solid<'w>)) {
        let (world, whole) = (self.world, around(min, max));
        let periods = world.periods_near(&whole.into());
        let [first, last] = [whole.min, whole.max]
            .map(|corner| periods.map_or(IVec3::ZERO, |it| it.laps_of(corner).as_ivec3()));
        for laps in (IndexBox { min: first, max: last }).points() {
            let shift = periods.map_or(DVec3::ZERO, |periods| periods.span(laps.as_dvec3()));
            let area = if laps == IVec3::ZERO { whole } else { around(min - shift, max - shift) };
            for grid in world.grids_touching(area) {
                let range = grid.geometry().indices_near(&area);
                let _ = grid.planes(self.mask).try_each_blocked(range, |index| {
                    f(Solid::new(world, grid, index, shift));
                    ControlFlow::Continue(())
                });
            }
        }
    }

    /// The shortest side of a voxel among the grids under a box that have obstacles, if there are any.
    pub fn finest_side(self, [min, max]: [DVec3; 2]) -> Option<f32> {
        let grids = self.world.grids_under(around(min, max));
        let grids = grids.filter(|grid| !grid.planes(self.mask).is_empty());
        grids.map(|grid| grid.geometry().voxel_size().min_element()).reduce(f32::min)
    }

    /// A quick look for the usual motion: `true` only if the centre stays in one dense grid of boxes, and
    /// the shape comes near no obstacle.
    #[inline(always)]
    pub fn is_wide_open(self, shape: WideBox, center: Vec3, motion: Vec3) -> bool {
        let (center, motion) = (widen(center), widen(motion));
        let Some(grid) = self.world.likely_owner(center) else { return false };
        let geometry = grid.geometry();
        let (min, max) = (shape.min.min(shape.min + motion), shape.max.max(shape.max + motion));
        let is_short =
            (max - min).cmplt(widen(geometry.voxel_size()) * 16.0) & shape.min.cmple(shape.max);
        let stays = geometry.surely_holds(center) & geometry.surely_holds(center + motion);
        if !(is_short.all() & stays) | grid.is_sparse() | geometry.is_hex() {
            return false;
        }
        let slack = min.abs().max(max.abs()) / (1 << 21) as f32;
        let way = WideBox { min: min - slack, max: max + slack };
        if self.world.periods_near(&way).is_some() {
            return false;
        }
        // On a flat map it often sticks out above or below, where the world has no grid.
        let hull = self.world.hull().map_or(way, WideBox::from);
        if geometry.holds_box(&WideBox { min: way.min.max(hull.min), max: way.max.min(hull.max) }) {
            grid.planes(self.mask).is_clear(geometry.slabs_of(&way))
        } else {
            self.is_clear(way.into())
        }
    }

    #[inline(never)]
    fn is_clear(self, area: Aabb) -> bool {
        let mut grids = self.world.grids_touching(area);
        grids.all(|grid| grid.planes(self.mask).is_clear(grid.geometry().indices_near(&area)))
    }
}
