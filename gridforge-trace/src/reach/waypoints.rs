//! Straightening a path.

use gridforge_core::internal::GridIndexing;
use gridforge_core::{Voxel, WorldVoxelIndex};
use smallvec::SmallVec;

use super::Path;
use super::costs::{IMPASSABLE, rate};
use super::search::Search;
use crate::GridTracer;
use crate::metric::squared_distance;
use crate::motion::stays_on_map;
use crate::shape::Sphere;

/// A voxel of the path, and the cost of the path up to it.
type Stop<'w> = (Voxel<'w>, f64);

impl<'w> Search<'_, 'w> {
    pub fn waypoints(&mut self, path: &Path) -> Vec<WorldVoxelIndex> {
        let Some(stops) = self.stops(path) else { return path.voxels.clone() };
        let (mut waypoints, mut at): (Vec<Stop>, _) =
            (stops.first().copied().into_iter().collect(), 0);
        while at + 1 < stops.len() {
            // Strides that double and then halve take a logarithm of the lines that single steps would.
            let (from, mut stride, mut is_growing) = (stops[at], 1, true);
            at += 1;
            while stride > 0 {
                let ahead = (at + stride).min(stops.len() - 1);
                let is_clear = ahead > at && self.is_shortcut(from, stops[ahead]);
                (at, is_growing) = (if is_clear { ahead } else { at }, is_growing && is_clear);
                stride = if is_growing { stride * 2 } else { stride / 2 };
            }
            while let [.., before, _] = waypoints[..]
                && self.is_shortcut(before, stops[at])
            {
                waypoints.pop();
            }
            waypoints.push(stops[at]);
        }
        waypoints.iter().map(|(voxel, _)| voxel.world_index()).collect()
    }

    /// `None` if a voxel is gone, or the radius does not suit it.
    fn stops(&mut self, path: &Path) -> Option<Vec<Stop<'w>>> {
        let (world, mut last, mut total) = (self.walker.world, None, 0.0);
        let stop = |&handle: &WorldVoxelIndex| {
            let (voxel, cost) = (world.voxel(handle)?, self.costs.of(handle));
            self.walker.gait.suits(voxel.grid().geometry().lattice()).then_some(())?;
            if let Some((before, paid)) = last.replace((voxel, cost)) {
                total += squared_distance(world, &before, &voxel).sqrt() * rate(paid, cost);
            }
            Some((voxel, total))
        };
        path.voxels.iter().map(stop).collect()
    }

    /// Whether the walker can go straight from one stop to a later one, and surely pays no more.
    fn is_shortcut(&mut self, (from, paid): Stop, (to, total): Stop) -> bool {
        let (world, radius) = (self.walker.world, self.walker.gait.radius);
        let tracer = GridTracer::new(world).stopped_by(self.walker.mask);
        let (start, motion) = (from.center(), world.offset(from.center(), to.center()));
        if !tracer.sight_between(from.world_index(), to.world_index())
            || radius > 0.0 && tracer.sweep(Sphere::new(start, radius), motion).is_some()
            || !stays_on_map(world, start, motion)
        {
            return false;
        }
        // Touching the corner of a hole is no step either, so each voxel must be one from just before it.
        let (mut recent, mut dearest) = (SmallVec::<[_; 8]>::new(), 0.0f32);
        for voxel in tracer.line(start, start + motion) {
            let follows = |&before: &WorldVoxelIndex| tracer.steps(before).any(|it| it == voxel);
            let cost = self.costs.of(voxel);
            if !recent.is_empty() && !recent.iter().rev().any(follows) {
                return false;
            }
            if !(recent.is_empty() && cost == IMPASSABLE) {
                dearest = dearest.max(cost);
            }
            if recent.len() == recent.inline_size() {
                recent.remove(0);
            }
            recent.push(voxel);
        }
        let cost = squared_distance(world, &from, &to).sqrt() * f64::from(dearest);
        recent.last() == Some(&to.world_index()) && cost <= (total - paid) * (1.0 + 1e-6)
    }
}
