//! The nearest hits: radius scans in growing rings, until one has found enough.

use std::f32::consts::PI;

use glam::{IVec3, Vec3};
use gridforge_core::GridWorld;
use gridforge_trace::shape::{Shape, Sphere};

use super::cursor::{Cursor, Test};
use super::region::Area;
use super::scan::{Sieve, for_each_lane};
use crate::kernel::{Probe, SimdLevel, count_smaller};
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

    fn finish(mut self, level: SimdLevel) {
        if self.list.len() > SMALL && self.list.len() > self.k {
            self.cut();
        }
        let is_sorted = match self.list.len() {
            ..=16 => sort_by_counting::<16>(level, self.list, self.k),
            17..=SMALL => sort_by_counting::<SMALL>(level, self.list, self.k),
            _ => false,
        };
        if !is_sorted {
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

/// Puts the `k` nearest of at most `N` first, in order. Returns `false`, with the list untouched, if
/// there is a tie.
#[inline]
fn sort_by_counting<const N: usize>(level: SimdLevel, list: &mut [Neighbor], k: usize) -> bool {
    let (mut keys, mut ids) = ([i32::MAX; N], [GlobalId::new(0); N]);
    for ((key, id), neighbor) in keys.iter_mut().zip(&mut ids).zip(&*list) {
        (*key, *id) = (neighbor.distance_squared.to_bits().cast_signed(), neighbor.id);
    }
    let (ranks, len) = (count_smaller(level, &keys, list.len()), list.len());
    let (mut order, mut total) = ([0u8; N], 0);
    for (nth, &rank) in ranks[..len].iter().enumerate() {
        order[rank as usize % N] = nth as u8;
        total += rank as usize;
    }
    // Each two that differ add one to the total.
    let has_no_ties = 2 * total + len == len * len;
    for (neighbor, nth) in list.iter_mut().zip(order).take(if has_no_ties { k } else { 0 }) {
        let nth = usize::from(nth) % N;
        *neighbor =
            Neighbor { id: ids[nth], distance_squared: f32::from_bits(keys[nth].cast_unsigned()) };
    }
    has_no_ties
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
            best.finish(self.sieve.manager.store.level);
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
                return for_each_lane(&self.region, &self.rules, &mut self.sieve, |sieve, lane| {
                    offer(sieve, lane, -1.0, best);
                });
            }
        };
        let Some(hull) = world.hull().filter(|hull| hull.intersects(&bounds)) else { return };
        let bounds = bounds.clamped_to(&hull);
        let Self { region, rules, sieve } = self;

        let gap = origin.distance(bounds.closest_point(origin));
        let width = bounds.min.distance(bounds.max);
        let (mut step, cell_width) = first_step(store, world, bounds.closest_point(origin), k)
            .unwrap_or((width / 1024.0, 0.0));
        let mut covered = -1.0;
        loop {
            let is_last = !(step < width && gap + step * 1.5 < reach && step > 0.0);
            let ring = Sphere::new(origin, if is_last { reach } else { gap + step });
            let probe = Probe { target: origin, limit: ring.radius() * ring.radius() };
            let before = best.len();
            let mut cursor = Cursor::new(store.level, Test::Near(probe));
            cursor.start(store, world, &ring.bounds().clamped_to(&bounds).into(), rules);
            cursor.drain(rules, |lane| {
                if is_sphere || bounds.contains(lane.position()) && region.confirms(lane.position())
                {
                    offer(sieve, lane, covered, best);
                }
            });
            if is_last || best.len() >= k {
                return;
            }
            covered = probe.limit;
            // If filters refused everyone, the crowd was no guide, and a ring within a cell saves little.
            step = if best.len() == before { cell_width.max(step * 4.0) } else { step * 1.6 };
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

/// A radius that should hold somewhat more than `k`, going by the crowd in the cells near `point`,
/// and the width of those cells.
#[inline]
fn first_step(store: &Store, world: &GridWorld, point: Vec3, k: usize) -> Option<(f32, f32)> {
    let (grid, index) = world.owner(point)?;
    let overlay = grid.overlay();
    let (place, cell) = split_cell(overlay.cell_of(index));
    let (table, first) = (store.rows.table(grid.id())?, cell.saturating_sub(1).min(ROW_CELLS - 3));
    let crowd = table
        .get(place)
        .map_or(0, |row| (first..first + 3).map(|cell| store.rows[row].cell_len(cell)).sum());
    // How many cells one occupant has to itself.
    let room = match crowd {
        0 | 1 => {
            let side = table.spacing_around(place) as f32;
            side * side
        }
        _ => 3.0 / (crowd as f32 + 1.0),
    };
    let cells_needed = (1.7 * k as f32 + 2.0) * room;
    // Square roots only: they are the same on every platform, and a cube root is not.
    let radius = if overlay.cells().min_element() == 1 {
        (cells_needed / PI).sqrt()
    } else {
        let fourth_root = (cells_needed / (PI * 4.0 / 3.0)).sqrt().sqrt();
        fourth_root * fourth_root.sqrt()
    };
    let geometry = grid.geometry();
    let cell_width = (geometry.voxel_size()
        * geometry.dimensions().min(IVec3::splat(overlay.size())).as_vec3())
    .max_element();
    Some((radius * cell_width, cell_width))
}
