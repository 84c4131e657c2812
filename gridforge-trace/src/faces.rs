//! A shape that lies in a grid's maximum face belongs to the grids beyond, where there are any.
//!
//! The edges of those grids cut the shape into pieces that each have one owner, so asking about the
//! middle of every piece finds any part that is left to the grid.

use glam::{BVec3, DVec3};
use gridforge_core::internal::GridLookup;
use gridforge_core::{Aabb, Grid, GridWorld};

/// Pieces under this share of the whole come from rounding.
const SLIVER: f64 = 1.0 / 4096.0;

/// The maximum faces of `grid` along `axes`.
#[derive(Clone, Copy)]
pub(crate) struct Faces<'w> {
    pub world: &'w GridWorld,
    pub grid: &'w Grid,
    pub axes: BVec3,
}

impl Faces<'_> {
    /// Whether some of the segment has no other grid beyond it.
    pub fn keep_some_of_segment(self, a: DVec3, b: DVec3) -> bool {
        // The same samples in both directions.
        let (a, b) = if a.to_array() < b.to_array() { (a, b) } else { (b, a) };
        self.middles(a, b, BVec3::TRUE).any(|share| self.keep(a + (b - a) * share))
    }

    /// Whether some of the box has no other grid beyond it.
    pub fn keep_some_of_box(self, area: Aabb) -> bool {
        let (a, b) = (area.min.as_dvec3(), area.max.as_dvec3());
        let along = |axis| self.middles(a, b, BVec3::from([0, 1, 2].map(|other| other == axis)));
        along(0).any(|x| {
            along(1).any(|y| along(2).any(|z| self.keep(a + (b - a) * DVec3::new(x, y, z))))
        })
    }

    fn keep(self, point: DVec3) -> bool {
        !self.world.is_ceded(self.grid, self.axes, point.as_vec3())
    }

    /// The middle of each piece, as a share of the way from `a` to `b`, when cut along `axes`.
    fn middles(self, a: DVec3, b: DVec3, axes: BVec3) -> impl Iterator<Item = f64> {
        let next_cut = move |after: f64| {
            let near = self.world.grids_touching(Aabb::new(a.as_vec3(), b.as_vec3()));
            near.flat_map(|other| [other.bounds().min, other.bounds().max])
                .map(|planes| DVec3::select(axes, (planes.as_dvec3() - a) / (b - a), DVec3::ONE))
                .flat_map(|shares| shares.to_array())
                .filter(|&share| after + SLIVER < share && share < 1.0 - SLIVER)
                .fold(1.0, f64::min)
        };
        let mut start = 0.0;
        std::iter::from_fn(move || {
            let end = (start < 1.0).then(|| next_cut(start))?;
            Some((std::mem::replace(&mut start, end) + end) * 0.5)
        })
    }
}
