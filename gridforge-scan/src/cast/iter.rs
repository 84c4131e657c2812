//! Merges the bodies that a cast hits with the wall that stops it, in order of distance.
//!
//! Both are searched lazily. Before a body is returned, walls have been swept for at least as far
//! as that body, so that a nearer wall, or one that ties with it, comes first and ends the cast.

use std::fmt;
use std::iter::FusedIterator;

use glam::Vec3;
use gridforge_core::internal::GridWrapping;
use gridforge_trace::RayHit;
use gridforge_trace::internal::{Travel, sweep};
use gridforge_trace::shape::Sphere;

use super::body_sweep::BodySweep;
use super::{Cast, Impact, ImpactTarget};
use crate::query::Unfiltered;
use crate::tolerance::{MIN_WALL_SWEEP, WALL_SWEEP_OVERSHOOT};
use crate::{Body, ScanFilter};

/// All that a [`Cast`] meets, in order: the bodies that it passes through, and last the wall that stops it.
#[must_use = "iterators are lazy"]
pub struct Impacts<'w, O, F = Unfiltered> {
    cast: Cast<'w, O, F>,
    /// `None` once it has ended.
    bodies: Option<BodySweep>,
    /// How far walls have been swept for, and the first wall if one was found.
    clear: f64,
    wall: Option<RayHit>,
}

impl<'w, O: 'static, F: ScanFilter<O, Target = O>> IntoIterator for Cast<'w, O, F> {
    type Item = Impact<'w, O>;
    type IntoIter = Impacts<'w, O, F>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        let from = self.index_filter.origin;
        let radius = self.radius;
        let is_usable = from.is_finite() && Body::ball(radius).check().is_ok();
        if !is_usable {
            tracing::warn!(%from, radius, "a cast needs a finite start, and a finite radius of 0 or more");
        }
        let travel = Travel::new(self.world, self.motion).filter(|_| is_usable);
        let bodies = travel.map(|travel| BodySweep::new(self.world, from, radius, travel));
        Impacts { cast: self, bodies, clear: 0.0, wall: None }
    }
}

impl<'w, O: 'static, F: ScanFilter<O, Target = O>> Iterator for Impacts<'w, O, F> {
    type Item = Impact<'w, O>;

    fn next(&mut self) -> Option<Impact<'w, O>> {
        let Cast { manager, world, radius, mask, ref index_filter, ref mut filter, .. } = self.cast;
        let bodies = self.bodies.as_mut()?;
        let from = index_filter.origin;
        loop {
            let body = bodies.next_pending();
            if body.is_none()
                && !bodies.is_done()
                && self.wall.is_none_or(|wall| bodies.reached() <= wall.distance.into())
            {
                bodies.advance(&manager.store, world, index_filter);
                if bodies.has_pending() {
                    continue;
                }
            }
            // Each sweep for walls restarts from the origin, so that its result is that of a single
            // long sweep. It at least doubles in length, which keeps the total cost linear.
            let travel = bodies.travel;
            let wanted = body.map_or(bodies.reached(), |it| it.distance.next_up().into());
            if self.wall.is_none() && self.clear < wanted.min(travel.length) {
                self.clear = (wanted * WALL_SWEEP_OVERSHOOT)
                    .max(self.clear * 2.0)
                    .max(MIN_WALL_SWEEP)
                    .min(travel.length);
                self.wall = sweep(
                    world,
                    mask,
                    Sphere::new(from, radius),
                    Travel { length: self.clear, ..travel },
                );
            }
            let comes_first = |wall: &RayHit| match body {
                Some(body) => wall.distance <= body.distance,
                None => bodies.is_done() || bodies.reached() > wall.distance.into(),
            };
            if let Some(RayHit { voxel, distance, point, normal, .. }) =
                self.wall.filter(comes_first)
            {
                self.bodies = None;
                return Some(Impact {
                    distance,
                    point,
                    normal,
                    target: ImpactTarget::Voxel(voxel),
                });
            }
            let Some(body) = body else {
                if bodies.is_done() {
                    self.bodies = None;
                    return None;
                }
                continue;
            };
            let hit = manager.hit_source().wrapping(world.periods()).hit(body.lane, from);
            if let Some(hit) = filter.select(world, hit) {
                let normal = body.normal;
                let point = if normal == Vec3::ZERO {
                    from
                } else {
                    hit.position() + normal * hit.radius()
                };
                let point = world.wrapped(point);
                let target = ImpactTarget::Occupant(hit);
                return Some(Impact { distance: body.distance, point, normal, target });
            }
        }
    }
}

impl<O: 'static, F: ScanFilter<O, Target = O>> FusedIterator for Impacts<'_, O, F> {}

impl<O, F> fmt::Debug for Impacts<'_, O, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Impacts").field(&self.cast).finish()
    }
}
