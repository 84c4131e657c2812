//! The nearest hits: radius scans in growing rings, until one has found enough.

use glam::Vec3;
use gridforge_core::Aabb;
use gridforge_core::internal::{AabbMath, GridLookup, Periods};
use gridforge_trace::shape::{Shape, Sphere};

use super::ranking::SHORT;
use super::{Cursor, Space, Wanted, keep_nearest};
use crate::{Hit, Neighbor, Scan, ScanFilter, ScanRegion};

/// A distance to a body's surface is off by far less than this share of the distance to its centre.
const SURFACE_ROUNDING: f32 = 1e-5;

impl<'w, O, R: ScanRegion, F: ScanFilter<O>> Scan<'w, O, R, F> {
    /// The hit closest to the region's origin. Of several as close, the one with the lowest id.
    ///
    /// The search spreads outward and stops early, so an infinite radius is fine.
    pub fn nearest(mut self) -> Option<Hit<'w, F::Target>> {
        let mut best: Option<(Neighbor, _)> = None;
        self.search(1, |candidate, hit| {
            best.take_if(|(best, _)| candidate.rank() < best.rank());
            Some(best.get_or_insert((candidate, hit)).0.distance_squared)
        });
        best.map(|(_, hit)| hit)
    }

    /// Replaces the contents of `nearest` with the `k` hits closest to the region's origin, ordered
    /// by distance and then id. Filters apply before counting. It does not allocate once warm.
    pub fn k_nearest_into(mut self, k: usize, nearest: &mut Vec<Neighbor>) {
        nearest.clear();
        if k > 0 {
            let room = k.saturating_mul(2).saturating_add(SHORT);
            nearest.reserve(room.min(self.manager.values.len()));
            // Candidates gather unsorted, and are cut down to `k` whenever they fill the room.
            self.search(k, |candidate, _| {
                nearest.push(candidate);
                (nearest.len() == room).then(|| {
                    nearest.select_nth_unstable_by_key(k - 1, Neighbor::rank);
                    nearest.truncate(k);
                    nearest[k - 1].distance_squared
                })
            });
            keep_nearest(self.manager.store.simd, nearest, k, |&neighbor| neighbor);
        }
    }

    /// Offers candidates that include the `k` nearest. `offer` may return a squared distance beyond
    /// which it wants no more, so that filters need not run for those.
    #[inline]
    fn search(
        &mut self,
        k: usize,
        mut offer: impl FnMut(Neighbor, Hit<'w, F::Target>) -> Option<f32>,
    ) {
        let mut wanted = f32::INFINITY;
        let is_by_surface = self.region.measures_to_surfaces();
        let space = self.region.space();
        let finds_bodies = space.is_some_and(|space| space.wanted == Wanted::Bodies);
        let periods = space.and_then(|space| space.periods_in(self.world));
        // A shape may hold a far image and not the near one, so rings are no guide to it.
        if self.region.voxel().is_some() || periods.and(space).is_some_and(|it| it.sphere.is_none())
        {
            return self.visit(|hit| {
                let candidate = Neighbor::of(&hit, is_by_surface);
                if candidate.distance_squared <= wanted {
                    wanted = offer(candidate, hit).unwrap_or(wanted);
                }
            });
        }
        let Some(space) = space else { return };
        let origin =
            periods.map_or(self.index_filter.origin, |it| it.wrapped(self.index_filter.origin));
        self.index_filter.origin = origin;
        let Some(bounds) = self.searched_bounds(space, periods) else { return };
        let Self { manager, world, region, index_filter, filter } = self;
        let store = &manager.store;

        let reach = space.sphere.map_or(f32::INFINITY, |sphere| sphere.radius());
        let start = bounds.closest_point(origin);
        let gap = origin.distance(start);
        let width = bounds.min.distance(bounds.max);
        let Some(mut step) = store.rows.radius_holding(start, k) else { return };
        // The squared distance out to which earlier rings have looked.
        let mut covered = -1.0;
        let mut found = 0;
        loop {
            let is_last = !(step < width && gap + step * 1.5 < reach && step > 0.0);
            let radius = if is_last { reach } else { gap + step };
            // Bodies come from beyond a ring too, and must wait for their own.
            let limit = if is_last { f32::INFINITY } else { radius * radius };
            let rounding = (radius + store.sizes.margin()) * SURFACE_ROUNDING;
            let ring = Sphere::new(origin, if finds_bodies { radius + rounding } else { radius });
            let area = ring.bounds().clamped_to(&bounds).into();
            let ring = Space { bounds: area, sphere: Some(ring), ..space };
            let found_before = found;
            let mut cursor = Cursor::new(store, world, ring, index_filter.if_any());
            let source = manager.hit_source().wrapping(cursor.periods());
            cursor.drain(index_filter.if_any(), |lanes| {
                for hit in lanes.iter().map(|&lane| source.hit(lane, origin)) {
                    let candidate = Neighbor::of(&hit, is_by_surface);
                    let is_in_ring = if finds_bodies {
                        candidate.distance_squared <= limit
                    } else {
                        space.sphere.is_some() || bounds.contains(hit.position())
                    };
                    if candidate.distance_squared > covered
                        && is_in_ring
                        && candidate.distance_squared <= wanted
                        && region.confirm(hit, index_filter).is_some()
                        && let Some(hit) = filter.select(world, hit)
                    {
                        wanted = offer(candidate, hit).unwrap_or(wanted);
                        found += 1;
                    }
                }
            });
            if is_last || found >= k {
                return;
            }
            covered = limit;
            // If a ring added nobody, the crowd was no guide.
            step = if found == found_before {
                (step * 4.0).max(width * f32::EPSILON)
            } else {
                step * 1.6
            };
        }
    }

    /// The part of a space's bounds in which anyone can be.
    #[inline]
    fn searched_bounds(&self, space: Space, periods: Option<&Periods>) -> Option<Aabb> {
        let mut world = self.world.hull()?;
        let mut bounds = Aabb::from(space.bounds);
        if let Some((periods, sphere)) = periods.zip(space.sphere) {
            bounds = Sphere::new(self.index_filter.origin, sphere.radius()).bounds();
            // No offset is longer than a period.
            let images = periods.bounds().grown(periods.size());
            world.min = Vec3::select(periods.axes(), images.min, world.min);
            world.max = Vec3::select(periods.axes(), images.max, world.max);
        }
        if space.wanted == Wanted::Bodies {
            world = self.manager.store.sizes.bounds_of_bodies(world);
        }
        world.intersects(&bounds).then(|| bounds.clamped_to(&world))
    }
}
