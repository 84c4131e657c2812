//! The bodies that a cast meets.
//!
//! It takes its way a stretch at a time, asks for the bodies that may reach into the box around that, and
//! keeps those that it meets within the stretch. Stretches grow in empty space and shrink in a crowd.

use glam::{DVec3, IVec3, Vec3};
use gridforge_core::internal::{GridIndexing, GridLookup, GridWrapping, IndexBox};
use gridforge_core::{Aabb, GridWorld};
use gridforge_trace::internal::{Travel, tolerance};
use hashbrown::HashSet;
use smallvec::SmallVec;

use crate::GlobalId;
use crate::kernel::Found;
use crate::query::{Cursor, IndexFilter, Space, Wanted};
use crate::rows::Lane;
use crate::store::{Store, widened};

/// A stretch with fewer candidates is followed by a longer one, and one with more is given up for a shorter.
const FEW: usize = 16;
const MANY: usize = 256;
/// A point on a body's surface, rounded to `f32`, is off by less than this share of the radius.
const SURFACE_ROUNDING: f64 = 1e-6;

/// A body that is met.
#[derive(Clone, Copy, Debug)]
pub(super) struct Contact {
    pub distance: f32,
    id: GlobalId,
    pub lane: Lane,
    /// Out of the body, or zero if the cast starts inside.
    pub normal: Vec3,
}

pub(super) struct BodySweep {
    from: DVec3,
    radius: f32,
    pub travel: Travel,
    /// How deep a graze may be.
    tolerance: f64,
    /// Every contact at less than this distance has been found. After the last stretch it is infinite.
    reached: f32,
    stretch: f64,
    /// Those that have not been read, the next last.
    known: SmallVec<[Contact; 16]>,
    /// Where the world wraps, all that have been.
    seen: Option<HashSet<GlobalId>>,
}

impl BodySweep {
    #[inline]
    pub fn new(world: &GridWorld, from: Vec3, radius: f32, travel: Travel) -> Self {
        let cell = world.sure_owner(from).map(|(grid, _)| {
            grid.overlay().size() as f32 * grid.geometry().voxel_size().max_element()
        });
        let stretch = cell.map_or(travel.length / 64.0, |cell| f64::from(cell) * 0.6);
        let from = from.as_dvec3();
        let tolerance = tolerance(from, DVec3::splat(radius.into())).max_element();
        Self {
            from,
            radius,
            travel,
            tolerance,
            reached: 0.0,
            stretch,
            known: SmallVec::new(),
            seen: None,
        }
    }

    #[inline]
    pub fn reached(&self) -> f64 {
        self.reached.into()
    }

    #[inline]
    pub fn is_done(&self) -> bool {
        self.reached == f32::INFINITY
    }

    #[inline]
    pub fn has_known(&self) -> bool {
        !self.known.is_empty()
    }

    /// The next of the contacts in the stretches so far.
    #[inline]
    pub fn next_known(&mut self) -> Option<Contact> {
        self.known.pop()
    }

    /// Takes the next stretch. All contacts so far must have been read.
    pub fn advance(&mut self, store: &Store, world: &GridWorld, filter: &IndexFilter) {
        let start = self.reached();
        let Travel { heading, length, .. } = self.travel;
        // Within one period, a body has few images that matter.
        let one_period =
            world.periods().map(|it| (it.size().as_dvec3() / heading.abs()).min_element());
        // In a pile, or beside a wide ball, a shorter stretch would have no fewer.
        let shortest = f64::from(self.radius + store.sizes.margin()).max(self.stretch / 64.0);
        self.stretch = self
            .stretch
            .max(self.radius.into())
            .min(one_period.unwrap_or(f64::MAX))
            .min(length - start);
        loop {
            let end = ((start + self.stretch) as f32).next_up();
            let end = if f64::from(end) >= length { f32::INFINITY } else { end };
            let most = if self.stretch > shortest { MANY } else { usize::MAX };
            if let Some(candidates) = self.search(store, world, filter, end, most) {
                self.stretch *= if candidates < FEW { 2.0 } else { 1.0 };
                self.reached = end;
                break;
            }
            self.stretch /= 4.0;
        }
        self.known.sort_unstable_by_key(|it| std::cmp::Reverse((it.distance.to_bits(), it.id)));
        if world.periods().is_some() && !self.known.is_empty() && !(self.is_done() && start == 0.0)
        {
            let seen = self.seen.get_or_insert_default();
            self.known.retain(|it| seen.insert(it.id));
        }
    }

    /// Lists the contacts from where it has reached to before `end`, and returns how many candidates there
    /// were. It gives up at more than `most`.
    fn search(
        &mut self,
        store: &Store,
        world: &GridWorld,
        filter: &IndexFilter,
        end: f32,
        most: usize,
    ) -> Option<usize> {
        let lanes = &store.rows.lanes;
        let periods = world.periods();
        let Travel { heading, length, .. } = self.travel;
        let ends = [self.reached.next_down().max(0.0), end]
            .map(|at| self.from + heading * f64::from(at).min(length));
        let bounds = widened(Aabb::new(ends[0].as_vec3(), ends[1].as_vec3()).into(), self.radius);
        let mut cursor =
            Cursor::new(store, world, Space::in_box(bounds, Wanted::Bodies), filter.if_any());
        let mut found = Found::new();
        let mut candidates = 0;
        // Most candidates are well off the line, and which is a coin toss.
        let Self { from, radius, .. } = *self;
        let is_in_line = |lane| {
            let ahead = lanes.position(lane).as_dvec3() - from;
            let reach = f64::from(radius) + f64::from(lanes.radius(lane));
            (ahead - heading * ahead.dot(heading)).length_squared() <= reach * reach
        };
        self.known.clear();
        while cursor.advance(filter.if_any(), &mut found) {
            candidates += found.len();
            if candidates > most {
                return None;
            }
            if periods.is_none() {
                found.retain(is_in_line);
            }
            for &lane in found.iter() {
                let position = lanes.position(lane).as_dvec3();
                let radius = lanes.radius(lane);
                let within = |image| {
                    self.meet(image, radius).filter(|it| (self.reached..end).contains(&it.0))
                };
                let contact = match periods {
                    None => within(position),
                    Some(periods) => {
                        // Of wide balls, it can be leaving the nearest image and about to meet the next.
                        let reach =
                            periods.size().min(Vec3::splat(self.radius + radius)).as_dvec3() / 2.0;
                        let [first, last] =
                            [ends[0].min(ends[1]) - reach, ends[0].max(ends[1]) + reach]
                                .map(|end| periods.laps(end - position).as_ivec3());
                        let image = |laps: IVec3| position + periods.span(laps.as_dvec3());
                        let contacts =
                            IndexBox::around(first, last).points().map(image).filter_map(within);
                        contacts.min_by(|a, b| a.0.total_cmp(&b.0))
                    }
                };
                if let Some((distance, normal)) = contact {
                    self.known.push(Contact { distance, id: lanes.id(lane), lane, normal });
                }
            }
        }
        Some(candidates)
    }

    /// How far it goes before it meets a ball, and the normal of a [`Contact`].
    #[inline]
    fn meet(&self, center: DVec3, radius: f32) -> Option<(f32, Vec3)> {
        let Travel { heading, length, .. } = self.travel;
        let ahead = center - self.from;
        let along = ahead.dot(heading);
        let reach = f64::from(self.radius) + f64::from(radius);
        let aside = ahead - heading * along;
        let spare = reach * reach - aside.length_squared();
        if spare < 0.0 {
            return None;
        }
        // On the surface, give or take rounding, is not inside: a shot can bounce from there.
        let inside = (f64::from(radius) * (1.0 - SURFACE_ROUNDING) - self.tolerance).max(0.0);
        if ahead.length_squared() < inside * inside {
            return Some((0.0, Vec3::ZERO));
        }
        let distance = (along - spare.sqrt()).max(0.0);
        let core = (reach - self.tolerance).max(reach / 2.0);
        let is_met = along > 0.0
            && if self.radius == 0.0 {
                distance <= length
            } else {
                distance < length && aside.length_squared() < core * core
            };
        let normal = (heading * distance - ahead).try_normalize().unwrap_or(-heading);
        // Adding zero turns -0.0 into 0.0.
        is_met.then_some((distance.min(f32::MAX.into()) as f32, normal.as_vec3() + 0.0))
    }
}
