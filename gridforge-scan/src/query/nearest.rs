//! The nearest hits, found by radius scans in growing rings.
//!
//! The first radius is guessed from the local density. Each ring offers only the candidates beyond
//! the previous one, so filters run once for each occupant. The search ends with the first ring
//! that brings the total to `k`, since everyone outside it is further away.

use glam::Vec3;
use gridforge_core::Aabb;
use gridforge_core::internal::{AabbMath, GridLookup, Periods};
use gridforge_trace::shape::{Shape, Sphere};

use super::ranking::MAX_RANK_SORT_LEN;
use super::{Cursor, Space, Wanted, keep_nearest};
use crate::tolerance::SURFACE_DISTANCE_ROUNDING;
use crate::{Hit, Neighbor, Scan, ScanFilter, ScanRegion};

/// How much wider each ring is than the last, which about quadruples the volume searched.
pub(crate) const RING_GROWTH: f32 = 1.6;

/// The same after a ring that found nobody new.
const EMPTY_RING_GROWTH: f32 = 4.0;

/// The least that a ring grows to in an area this wide, so that a tiny first guess costs few rings.
#[inline]
pub(crate) fn min_ring_radius(width: f32) -> f32 {
    width * f32::EPSILON
}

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
            let capacity = k.saturating_mul(2).saturating_add(MAX_RANK_SORT_LEN);
            nearest.reserve(capacity.min(self.manager.values.len()));
            // Collect candidates unsorted, and cut them down to the best `k` whenever the buffer
            // fills.
            self.search(k, |candidate, _| {
                nearest.push(candidate);
                (nearest.len() == capacity).then(|| {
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
        // Rings do not apply to a voxel, or to a wrapped shape, which may contain a far image of an
        // occupant and not the near one. Offer every hit instead.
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
            // A ring that would cover most of the region is replaced by the whole region.
            let is_last = !(step < width && gap + step * 1.5 < reach && step > 0.0);
            let radius = if is_last { reach } else { gap + step };
            // A search for bodies also returns some from beyond the ring. Leave those to a later
            // ring.
            let limit = if is_last { f32::INFINITY } else { radius * radius };
            let rounding = (radius + store.sizes.margin()) * SURFACE_DISTANCE_ROUNDING;
            let ring = Sphere::new(origin, if finds_bodies { radius + rounding } else { radius });
            let area = ring.bounds().clamped_to(&bounds).into();
            let ring = Space { bounds: area, sphere: Some(ring), ..space };
            let found_before = found;
            let mut cursor = Cursor::new(store, world, ring, index_filter.if_active());
            let source = manager.hit_source().wrapping(cursor.periods());
            cursor.drain(index_filter.if_active(), |lanes| {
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
            // An empty ring means that the guess at the density was far off, so grow faster.
            step = if found == found_before {
                (step * EMPTY_RING_GROWTH).max(min_ring_radius(width))
            } else {
                step * RING_GROWTH
            };
        }
    }

    /// The part of a space's bounds in which anyone can be.
    #[inline]
    fn searched_bounds(&self, space: Space, periods: Option<&Periods>) -> Option<Aabb> {
        let mut world = self.world.bounding_box()?;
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
