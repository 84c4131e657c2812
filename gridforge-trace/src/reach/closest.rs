//! The path to the reachable voxel that is nearest to a goal.
//!
//! A click on a wall is usually close to open ground, so the voxels around the goal are tried first,
//! from near to far. If none of those will do, a field from the start lists all that it can reach.

use gridforge_core::internal::GridIndexing;
use gridforge_core::{Voxel, WorldVoxelIndex};

use super::search::Search;
use super::{DistanceField, Path, PathError};
use crate::GridTracer;
use crate::metric::{narrow_side, squared_distance};
use crate::shape::Sphere;

/// The most voxels around a goal that are tried.
const NEAR: usize = 4096;

impl<'w> Search<'_, 'w> {
    pub fn path_toward(&mut self, ends: [WorldVoxelIndex; 2]) -> Result<Path, PathError> {
        let [from, goal] = self.ends(ends)?;
        if let Some(path) = self.try_around(from, goal)? {
            return Ok(path);
        }
        let (world, mut field) = (self.walker.world, DistanceField::default());
        self.field(&mut [ends[0]].into_iter(), f32::INFINITY, &mut field);
        if !field.is_complete() {
            return Err(PathError::GaveUp);
        }
        let reached = field.iter().filter_map(|(voxel, cost)| Some((world.voxel(voxel)?, cost)));
        // Only the start can be closed. It is the answer when it is walled in.
        let is_start_open = self.can_be_goal(&from);
        let open = reached.filter(|(voxel, _)| is_start_open || voxel.world_index() != ends[0]);
        let rank = |(it, cost): &(Voxel, f32)| {
            (squared_distance(world, it, &goal).to_bits(), cost.to_bits())
        };
        let (mut path, best) = (Path::default(), open.min_by_key(rank).ok_or(PathError::NoRoute)?);
        self.path([from, best.0], &mut path).map(|()| path)
    }

    fn try_around(&mut self, from: Voxel<'w>, goal: Voxel<'w>) -> Result<Option<Path>, PathError> {
        let world = self.walker.world;
        let (mut radius, mut tried) = (narrow_side(goal.grid().geometry().lattice()) / 2.0, -1.0);
        // Each round has at least twice the radius of the last, so these cross any lattice.
        for _ in 0..24 {
            let covered = GridTracer::new(world).covered_voxels(Sphere::new(goal.center(), radius));
            let with_distance =
                |voxel| world.voxel(voxel).map(|it| (squared_distance(world, &it, &goal), it));
            let mut near: Vec<_> = covered.take(NEAR + 1).filter_map(with_distance).collect();
            if near.len() > NEAR {
                break;
            }
            let reach = f64::from(radius) * f64::from(radius);
            near.retain(|&(distance, _)| tried < distance && distance <= reach);
            // Of equals, those on the start's side first, and then by position, so that seams have no say.
            let position = |voxel: &Voxel| voxel.center().to_array().map(f32::to_bits);
            let away = |voxel: &Voxel| squared_distance(world, &from, voxel).to_bits();
            near.sort_by_key(|(distance, voxel)| {
                (distance.to_bits(), away(voxel), position(voxel))
            });
            for equals in near.chunk_by(|a, b| a.0 == b.0) {
                let mut best: Option<Path> = None;
                for &(_, to) in equals {
                    let mut path = Path::default();
                    match self.path([from, to], &mut path) {
                        Ok(()) if best.as_ref().is_none_or(|best| path.cost < best.cost) => {
                            best = Some(path);
                        }
                        Ok(()) | Err(PathError::BlockedGoal) => {}
                        // Costs can wall in what the regions connect, and finding that takes a whole search.
                        Err(PathError::NoRoute) if self.connects([from, to])? => return Ok(None),
                        Err(PathError::NoRoute) => {}
                        // The far side of an endless wall is no nearer.
                        Err(PathError::GaveUp) if best.is_some() => break,
                        Err(error) => return Err(error),
                    }
                }
                if best.is_some() {
                    return Ok(best);
                }
            }
            (radius, tried) = (radius * 2.0, reach);
        }
        Ok(None)
    }
}
