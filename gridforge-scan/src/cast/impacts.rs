use std::fmt;
use std::iter::FusedIterator;

use glam::Vec3;
use gridforge_core::internal::GridWrapping;
use gridforge_trace::RayHit;
use gridforge_trace::internal::{Travel, sweep};
use gridforge_trace::shape::Sphere;

use super::bodies::BodySweep;
use super::{Cast, Impact};
use crate::query::Unfiltered;
use crate::{Body, ScanFilter};

/// A look for walls goes a little past the body that is next, so that it finds one which ties with it.
const OVERSHOOT: f64 = 1.001;
/// And it has some length, so that it finds one which the cast starts in.
const SHORTEST: f64 = 1e-30;

/// All that a [`Cast`] meets, in order: the bodies that it passes through, and last the wall that stops it.
#[must_use = "iterators are lazy"]
pub struct Impacts<'w, O, F = Unfiltered> {
    cast: Cast<'w, O, F>,
    /// `None` once it has ended.
    bodies: Option<BodySweep>,
    /// How far it has looked for a wall, and the first if it found one.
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
            let body = bodies.next_known();
            if body.is_none()
                && !bodies.is_done()
                && self.wall.is_none_or(|wall| bodies.reached() <= wall.distance.into())
            {
                bodies.advance(&manager.store, world, index_filter);
                if bodies.has_known() {
                    continue;
                }
            }
            // Each look starts over, so that the answer is that of one sweep, and goes at least twice as far.
            let travel = bodies.travel;
            let wanted = body.map_or(bodies.reached(), |it| it.distance.next_up().into());
            if self.wall.is_none() && self.clear < wanted.min(travel.length) {
                self.clear =
                    (wanted * OVERSHOOT).max(self.clear * 2.0).max(SHORTEST).min(travel.length);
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
                    occupant: None,
                    voxel: Some(voxel),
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
                let occupant = Some(hit);
                return Some(Impact {
                    distance: body.distance,
                    point,
                    normal,
                    occupant,
                    voxel: None,
                });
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
