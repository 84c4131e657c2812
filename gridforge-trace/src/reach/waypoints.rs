//! Path smoothing by string pulling.
//!
//! From each waypoint, a galloping search finds a later voxel of the path that the walker can go straight to
//! at no more cost. That becomes the next waypoint.

use glam::{IVec3, Vec3};
use gridforge_core::internal::{GridIndexing, GridWrapping, IndexBox};
use gridforge_core::{Voxel, WorldVoxelIndex};
use smallvec::SmallVec;

use super::Path;
use super::costs::IMPASSABLE;
use super::search::{COST_TOLERANCE, Request, Search};
use crate::metric::{ROUNDING_MARGIN, offset, place_of, squared_distance};
use crate::motion::stays_on_map;
use crate::shape::Sphere;

/// A voxel of a line must be a step from one of this many before it: as many as share a corner of a box.
const LOOK_BACK: usize = 8;

/// A voxel of the path, and the cost of the path up to it.
type Stop<'w> = (Voxel<'w>, f64);

impl Request<'_, '_> {
    pub fn waypoints(self, path: &Path) -> Vec<WorldVoxelIndex> {
        let start = path.voxels.first().and_then(|&first| self.tracer.world.voxel(first));
        let search = start.and_then(|start| self.begin(start).ok());
        search.and_then(|mut search| search.waypoints(path)).unwrap_or_else(|| path.voxels.clone())
    }
}

impl<'w> Search<'_, 'w> {
    fn waypoints(&mut self, path: &Path) -> Option<Vec<WorldVoxelIndex>> {
        let stops = self.stops(path)?;
        let mut waypoints = vec![stops[0]];
        let mut at = 0;
        while at + 1 < stops.len() {
            // Strides that double and then halve take a logarithm of the lines that single steps would.
            let from = stops[at];
            let mut stride = 1;
            let mut is_growing = true;
            at += 1;
            while stride > 0 {
                let ahead = (at + stride).min(stops.len() - 1);
                if ahead > at && self.is_shortcut(from, stops[ahead]) {
                    at = ahead;
                } else {
                    is_growing = false;
                }
                stride = if is_growing { stride * 2 } else { stride / 2 };
            }
            while let [.., before, _] = waypoints[..]
                && self.is_shortcut(before, stops[at])
            {
                waypoints.pop();
            }
            waypoints.push(stops[at]);
        }
        Some(waypoints.iter().map(|(voxel, _)| voxel.world_index()).collect())
    }

    /// `None` if a voxel is gone, or the walker does not suit it.
    fn stops(&mut self, path: &Path) -> Option<Vec<Stop<'w>>> {
        let world = self.pages.tracer.world;
        let mut stops = Vec::<Stop>::with_capacity(path.voxels.len());
        for &handle in &path.voxels {
            let voxel = world.voxel(handle)?;
            self.pages.walker.check(voxel.grid().geometry().lattice()).ok()?;
            let total = stops.last().map_or(0.0, |(before, paid)| {
                let length = squared_distance(world, before, &voxel).sqrt();
                paid + self.costs.of_step(before.world_index(), handle, length)
            });
            stops.push((voxel, total));
        }
        Some(stops)
    }

    /// Whether the walker can go straight from one stop to a later one, and surely pays no more.
    fn is_shortcut(&mut self, (from, paid): Stop<'w>, (to, total): Stop<'w>) -> bool {
        let tracer = self.pages.tracer;
        let walker = self.pages.walker;
        let motion = tracer.world.offset(from.center(), to.center());
        let ball = Sphere::new(from.center(), walker.radius());
        let has_room = (walker.changes_lattice() || self.has_room_all_along(from, to))
            && tracer.sight_between(from.world_index(), to.world_index())
            && (walker.radius() == 0.0 || tracer.sweep(ball, motion).is_none())
            && self.grazes_no_hole(from, to, motion);
        let length = squared_distance(tracer.world, &from, &to).sqrt();
        has_room
            && self
                .highest_rate(from, to, motion)
                .is_some_and(|rate| length * rate <= (total - paid) * (1.0 + COST_TOLERANCE))
    }

    /// Whether a walker with a size fits, or one on the ground stands, at each voxel that it passes.
    fn has_room_all_along(&mut self, from: Voxel<'w>, to: Voxel<'w>) -> bool {
        let pages = &mut self.pages;
        let Some(way) =
            offset(&from, &to).filter(|way| way.y == 0 || pages.walker.ground.is_none())
        else {
            return false;
        };
        if from.grid().geometry().is_hex() {
            let tracer = pages.tracer;
            let mut line =
                tracer.line(from.center(), to.center()).filter_map(|it| tracer.world.voxel(it));
            return line.all(|voxel| {
                let cell = pages.cell_of(&voxel);
                offset(&from, &voxel).is_some() && pages.is_open(cell)
            });
        }
        // Between places it covers as much as it would at all those around it together.
        let layout = pages.layout_of(from.grid());
        let [start, way] =
            [place_of(&from), way].map(|it| pages.layouts()[layout as usize].swizzle(it));
        let steps = i64::from(way.abs().max_element());
        let around = |nth: i64| {
            let floor = |way: IVec3| way.map(|it| (i64::from(it) * nth).div_euclid(steps) as i32);
            IndexBox { min: floor(way), max: -floor(-way) }
        };
        (0..steps).all(|nth| {
            let [a, b] = [around(nth), around(nth + 1)];
            IndexBox { min: a.min.min(b.min), max: a.max.max(b.max) }.points().all(|point| {
                let cell = pages.cell_at(layout, start + point);
                pages.is_open(cell)
            })
        })
    }

    /// A missing voxel stops a centre that so much as touches its corner, so the lines just beside this one
    /// must stay on the map too.
    fn grazes_no_hole(&self, from: Voxel, to: Voxel, motion: Vec3) -> bool {
        let world = self.pages.tracer.world;
        let grid = from.grid();
        let is_hex = grid.geometry().is_hex();
        if grid.id() == to.grid().id() && !grid.is_sparse() && !is_hex && world.periods().is_none()
        {
            return true;
        }
        let size = grid.voxel_size().min(to.grid().voxel_size());
        let error = grid.geometry().rounding_error(from.center().abs() + motion.abs());
        let nudge = (error * ROUNDING_MARGIN).clamp(size / 256.0, size / 8.0);
        let axes = (0..3).filter(|&axis| motion[axis] != 0.0 || is_hex && axis != 1);
        let mut shifts =
            axes.flat_map(|axis| [1.0, -1.0].map(|sign| Vec3::AXES[axis] * nudge * sign));
        shifts.all(|shift| stays_on_map(world, from.center() + shift, motion))
    }

    /// The most that a unit of length costs along a line, if each of its voxels is a step from just before it.
    fn highest_rate(&mut self, from: Voxel, to: Voxel, motion: Vec3) -> Option<f64> {
        let tracer = self.pages.tracer;
        // With room to spare, the old ones are dropped many at a time.
        let mut recent = SmallVec::<[Voxel; 4 * LOOK_BACK]>::new();
        let mut highest = 0f64;
        for handle in tracer.line(from.center(), from.center() + motion) {
            let voxel = tracer.world.voxel(handle)?;
            let leads_here = |before: &&Voxel| {
                // Most are across a face in one grid, where there is no corner to cut. Indices tell that
                // sooner than `offset`, which also handles seams and wrapping.
                let step = IVec3::from(voxel.index()) - IVec3::from(before.index());
                if std::ptr::eq(before.grid(), voxel.grid()) && step.abs().element_sum() == 1 {
                    return !voxel.blocks(tracer.mask);
                }
                tracer.steps(before.world_index()).any(|it| it == handle)
            };
            let mut steps = recent.iter().rev().take(LOOK_BACK).filter(leads_here).peekable();
            if !recent.is_empty() {
                steps.peek()?;
            }
            if self.costs.is_by_step() {
                for before in steps {
                    let length = squared_distance(tracer.world, before, &voxel).sqrt();
                    highest = highest
                        .max(self.costs.of_step(before.world_index(), handle, length) / length);
                }
            } else {
                let cost = self.costs.of_voxel(handle);
                if !(recent.is_empty() && cost == IMPASSABLE) {
                    highest = highest.max(cost.into());
                }
            }
            if recent.len() == recent.inline_size() {
                recent.drain(..recent.len() - LOOK_BACK);
            }
            recent.push(voxel);
        }
        (recent.last()?.world_index() == to.world_index()).then_some(highest)
    }
}
