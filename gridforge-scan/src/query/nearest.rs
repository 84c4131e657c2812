//! The nearest hits: radius scans in growing rings, until one has found enough.

use std::f32::consts::PI;

use glam::Vec3;
use gridforge_core::GridWorld;
use gridforge_trace::shape::{Shape, Sphere};

use super::region::Area;
use super::scan::Sieve;
use super::visit::visit;
use crate::kernel::Probe;
use crate::store::{LaneRef, ROW_CELLS, Store, split_cell};
use crate::{GlobalId, Hit, Scan, ScanFilter, ScanRegion};

/// One of the nearest occupants. Unlike a [`Hit`], it does not borrow the world.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Neighbor {
    /// The occupant.
    pub id: GlobalId,
    /// Its squared distance from the region's origin.
    pub distance_squared: f32,
}

impl Neighbor {
    /// Squared distances are never negative, so their bits sort as they do.
    #[inline]
    fn rank(&self) -> (u32, GlobalId) {
        (self.distance_squared.to_bits(), self.id)
    }
}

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

impl Best<'_> {
    fn cut(&mut self) {
        self.limit =
            self.list.select_nth_unstable_by_key(self.k - 1, Neighbor::rank).1.distance_squared;
        self.list.truncate(self.k);
    }

    fn finish(mut self) {
        if self.list.len() > SMALL && self.list.len() > self.k {
            self.cut();
        }
        if !sort_by_counting(self.list) {
            self.list.sort_unstable_by_key(Neighbor::rank);
        }
        self.list.truncate(self.k);
    }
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
            self.cut();
        }
    }

    fn len(&self) -> usize {
        self.list.len()
    }
}

const SMALL: usize = 32;

/// Sorts a short list with no ties by counting, for each, how many are nearer. That has no branch
/// to mispredict, and vectorises. Returns `false`, with the list untouched, for any other list.
#[inline]
fn sort_by_counting(list: &mut [Neighbor]) -> bool {
    fn sort<const N: usize>(list: &mut [Neighbor]) -> bool {
        let mut keys = [i32::MAX; N];
        for (key, neighbor) in keys.iter_mut().zip(&*list) {
            *key = neighbor.distance_squared.to_bits().cast_signed();
        }
        let mut ranks = [0u32; N];
        for &key in &keys[..list.len()] {
            for (rank, &other) in ranks.iter_mut().zip(&keys) {
                *rank += u32::from(key < other);
            }
        }
        let (mut sorted, mut taken) =
            ([Neighbor { id: GlobalId::new(0), distance_squared: 0.0 }; N], 0u64);
        for (&rank, &neighbor) in ranks.iter().zip(&*list) {
            sorted[rank as usize % N] = neighbor;
            taken |= 1 << rank;
        }
        let has_no_ties = taken == (1 << list.len()) - 1;
        if has_no_ties {
            list.copy_from_slice(&sorted[..list.len()]);
        }
        has_no_ties
    }
    list.len() <= SMALL && sort::<SMALL>(list)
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
            let room = k.saturating_mul(2).saturating_add(SMALL);
            nearest.reserve(room.min(self.sieve.manager.values.len()));
            let mut best = Best { list: nearest, k, room, limit: f32::INFINITY };
            self.search(k, &mut best);
            best.finish();
        }
    }

    #[inline(always)]
    fn search(&mut self, k: usize, best: &mut impl Shortlist<'w, F::Target>) {
        let (store, world, origin) =
            (&self.sieve.manager.store, self.sieve.world, self.sieve.origin);
        let (bounds, reach, is_sphere) = match self.region.area() {
            None => return,
            Some(Area::Sphere(sphere)) => (sphere.bounds(), sphere.radius(), true),
            Some(Area::Box(bounds)) => (bounds, f32::INFINITY, false),
            Some(Area::Voxel(_)) => {
                return self.for_each_lane(|sieve, lane| offer(sieve, lane, -1.0, best));
            }
        };
        let Some(hull) = world.hull().filter(|hull| hull.intersects(&bounds)) else { return };
        let bounds = bounds.clamped_to(&hull);
        let Self { region, groups, sieve } = self;

        let gap = origin.distance(bounds.closest_point(origin));
        let width = bounds.min.distance(bounds.max);
        let mut step =
            first_step(store, world, bounds.closest_point(origin), k).unwrap_or(width / 1024.0);
        let mut covered = -1.0;
        loop {
            let is_last = !(step < width && gap + step < reach && step > 0.0);
            let ring = Sphere::new(origin, if is_last { reach } else { gap + step });
            let probe = Probe { target: origin, limit: ring.radius() * ring.radius() };
            let before = best.len();
            visit(store, world, ring.bounds().clamped_to(&bounds), probe, groups, |lane| {
                if is_sphere || bounds.contains(lane.position()) && region.confirms(lane.position())
                {
                    offer(sieve, lane, covered, best);
                }
            });
            if is_last || best.len() >= k {
                return;
            }
            covered = probe.limit;
            step *= if best.len() == before { 3.0 } else { 1.6 };
        }
    }
}

/// Offers a candidate, unless a ring out to the squared distance `covered` already has.
#[inline(always)]
fn offer<'w, O, F: ScanFilter<O>>(
    sieve: &mut Sieve<'w, O, F>,
    lane: LaneRef<'w>,
    covered: f32,
    best: &mut impl Shortlist<'w, F::Target>,
) {
    let candidate = Neighbor {
        id: lane.id(),
        distance_squared: lane.position().distance_squared(sieve.origin),
    };
    if candidate.distance_squared > covered
        && best.wants(&candidate)
        && let Some(hit) = sieve.pass(lane)
    {
        best.add(candidate, hit);
    }
}

/// A radius that should hold somewhat more than `k`, going by the crowd in the cells near `point`.
#[inline]
fn first_step(store: &Store, world: &GridWorld, point: Vec3, k: usize) -> Option<f32> {
    let (grid, index) = world.owner(point)?;
    let overlay = grid.overlay();
    let (place, cell) = split_cell(overlay.cell_of(index));
    let first = cell.saturating_sub(1).min(ROW_CELLS - 3);
    let crowd =
        store.rows.find(grid.id(), place).map_or(0, |row| row.offsets(first, first + 2).len());
    let cells_needed = (1.7 * k as f32 + 2.0) * 3.0 / (crowd as f32 + 1.0);
    // Square roots only: they are the same on every platform, and a cube root is not.
    let radius = if overlay.cells().min_element() == 1 {
        (cells_needed / PI).sqrt()
    } else {
        let fourth_root = (cells_needed / (PI * 4.0 / 3.0)).sqrt().sqrt();
        fourth_root * fourth_root.sqrt()
    };
    Some(
        radius
            * grid.geometry().voxel_size().x
            * overlay.size().min(grid.geometry().dimensions().x) as f32,
    )
}
