//! The nearest hits: radius scans in growing rings, until one has found enough.

use glam::Vec3;
use gridforge_core::Aabb;
use gridforge_core::internal::{AabbMath, GridLookup, GridWrapping};
use gridforge_trace::shape::{Shape, Sphere};

use super::ranking::SHORT;
use super::scan::drain;
use super::{Space, keep_nearest};
use crate::{Hit, Neighbor, Scan, ScanFilter, ScanRegion};

/// Keeps the best of the candidates that it is offered.
trait Shortlist<'w, T> {
    /// Whether a candidate can still make the list. Filters are not run for one that cannot.
    fn wants(&self, candidate: &Neighbor) -> bool;
    fn add(&mut self, candidate: Neighbor, hit: Hit<'w, T>);
    fn len(&self) -> usize;
}

impl<'w, T> Shortlist<'w, T> for Option<(Neighbor, Hit<'w, T>)> {
    #[inline]
    fn wants(&self, candidate: &Neighbor) -> bool {
        self.as_ref().is_none_or(|(best, _)| candidate.rank() < best.rank())
    }

    #[inline]
    fn add(&mut self, candidate: Neighbor, hit: Hit<'w, T>) {
        *self = Some((candidate, hit));
    }

    fn len(&self) -> usize {
        self.is_some().into()
    }
}

/// Gathers candidates unsorted, and cuts them down to `k` whenever they reach `room`.
struct Best<'a> {
    list: &'a mut Vec<Neighbor>,
    k: usize,
    room: usize,
    /// The squared distance of the last of the `k` that were kept.
    limit: f32,
}

impl<'w, T> Shortlist<'w, T> for Best<'_> {
    #[inline]
    fn wants(&self, candidate: &Neighbor) -> bool {
        candidate.distance_squared <= self.limit
    }

    #[inline]
    fn add(&mut self, candidate: Neighbor, _: Hit<'w, T>) {
        self.list.push(candidate);
        if self.list.len() == self.room {
            self.limit =
                self.list.select_nth_unstable_by_key(self.k - 1, Neighbor::rank).1.distance_squared;
            self.list.truncate(self.k);
        }
    }

    fn len(&self) -> usize {
        self.list.len()
    }
}

impl<'w, O, R: ScanRegion, F: ScanFilter<O>> Scan<'w, O, R, F> {
    /// The hit closest to the region's origin. Of several as close, the one with the lowest id.
    ///
    /// The search spreads outward and stops early, so an infinite radius is fine.
    pub fn nearest(mut self) -> Option<Hit<'w, F::Target>> {
        let mut best = None;
        self.search(1, &mut best);
        best.map(|(_, hit)| hit)
    }

    /// Replaces the contents of `nearest` with the `k` hits closest to the region's origin, ordered
    /// by distance and then id. Filters apply before counting. It does not allocate once warm.
    pub fn k_nearest_into(mut self, k: usize, nearest: &mut Vec<Neighbor>) {
        nearest.clear();
        if k > 0 {
            let room = k.saturating_mul(2).saturating_add(SHORT);
            nearest.reserve(room.min(self.manager.values.len()));
            self.search(k, &mut Best { list: nearest, k, room, limit: f32::INFINITY });
            keep_nearest(self.manager.store.simd, nearest, k, |&neighbor| neighbor);
        }
    }

    #[inline]
    fn search(&mut self, k: usize, best: &mut impl Shortlist<'w, F::Target>) {
        let space = self.region.space();
        let (finds_bodies, is_by_surface) = (R::finds_bodies(), self.region.measures_to_surfaces());
        let periods = space.and_then(|space| self.world.periods_near(&space.bounds));
        let periods = if finds_bodies { self.world.periods() } else { periods };
        // A shape may hold a far image and not the near one, so rings are no guide to it.
        if self.region.voxel().is_some() || periods.and(space).is_some_and(|it| it.sphere.is_none())
        {
            return self.visit(|hit| {
                let candidate = Neighbor::of(&hit, is_by_surface);
                if best.wants(&candidate) {
                    best.add(candidate, hit);
                }
            });
        }
        let Some(Space { bounds, sphere }) = space else { return };
        let (bounds, reach) = (Aabb::from(bounds), sphere.map_or(f32::INFINITY, |it| it.radius()));
        let Self { manager, world, region, index_filter, filter } = self;
        let (store, world, source, origin) =
            (&manager.store, *world, manager.hit_source(), index_filter.origin);
        let Some(mut hull) = world.hull() else { return };
        let (origin, mut bounds) = (periods.map_or(origin, |it| it.wrapped(origin)), bounds);
        index_filter.origin = origin;
        if let Some(periods) = periods {
            // No offset is longer than a period.
            bounds = Sphere::new(origin, reach).bounds();
            hull.min =
                Vec3::select(periods.axes(), periods.bounds().min - periods.size(), hull.min);
            hull.max =
                Vec3::select(periods.axes(), periods.bounds().max + periods.size(), hull.max);
        }
        if finds_bodies {
            hull = store.hull_of_bodies(hull);
        }
        if !hull.intersects(&bounds) {
            return;
        }
        let bounds = bounds.clamped_to(&hull);

        let (start, width) = (bounds.closest_point(origin), bounds.min.distance(bounds.max));
        let gap = origin.distance(start);
        let (mut step, bucket_width) =
            store.radius_holding(world, start, k).unwrap_or((width / 1024.0, 0.0));
        // The squared distance out to which earlier rings have looked.
        let mut covered = -1.0;
        loop {
            let is_last = !(step < width && gap + step * 1.5 < reach && step > 0.0);
            let radius = if is_last { reach } else { gap + step };
            // Bodies come from beyond a ring too, and must wait for their own. One whose surface is
            // within it may miss it by rounding.
            let limit = if is_last { f32::INFINITY } else { radius * radius };
            let ring = Sphere::new(
                origin,
                if finds_bodies {
                    radius + (radius + store.sizes.overhang()) * 1e-5
                } else {
                    radius
                },
            );
            let (area, before) = (ring.bounds().clamped_to(&bounds), best.len());
            let space = Space { bounds: area.into(), sphere: Some(ring) };
            drain::<R, _>(store, world, space, index_filter, source, |lanes, source| {
                for hit in lanes.iter().map(|&lane| source.hit(lane, origin)) {
                    let candidate = Neighbor::of(&hit, is_by_surface);
                    let is_found = || region.confirm(hit, index_filter).is_some();
                    if candidate.distance_squared > covered
                        && if finds_bodies {
                            candidate.distance_squared <= limit && is_found()
                        } else {
                            sphere.is_some() || bounds.contains(hit.position()) && is_found()
                        }
                        && best.wants(&candidate)
                        && let Some(hit) = filter.select(world, hit)
                    {
                        best.add(candidate, hit);
                    }
                }
            });
            if is_last || best.len() >= k {
                return;
            }
            covered = limit;
            // If filters refused everyone, the crowd was no guide, and a ring within a bucket saves little.
            step = if best.len() == before { bucket_width.max(step * 4.0) } else { step * 1.6 };
        }
    }
}
