//! The bodies that a cast meets.
//!
//! The cast's path is searched one *segment* at a time, so that a shot that hits early pays little.
//! For each segment, the index gives the bodies near its bounding box, and an exact ray-sphere test
//! in `f64` keeps those that are first touched within it. So each contact belongs to one segment,
//! and sorting within segments orders them all. Segments grow in empty space and shrink in a crowd.

use glam::{DVec3, IVec3, Vec3};
use gridforge_core::internal::{GridIndexing, GridLookup, GridWrapping, IndexBox};
use gridforge_core::{Aabb, GridWorld};
use gridforge_trace::internal::{Travel, tolerance};
use hashbrown::HashSet;
use smallvec::SmallVec;

use crate::GlobalId;
use crate::kernel::LaneBuffer;
use crate::query::{Cursor, IndexFilter, Space, Wanted};
use crate::rows::Lane;
use crate::store::Store;
use crate::tolerance::{SURFACE_POINT_ROUNDING, widened};

/// After a segment with fewer candidates than this, the next is twice as long.
const FEW_CANDIDATES: usize = 16;
/// A segment with more candidates than this is abandoned for a shorter one.
const MANY_CANDIDATES: usize = 256;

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
    /// How far a ball may overlap a body in passing without hitting it.
    tolerance: f64,
    /// All contacts nearer than this have been found. It is infinite after the last segment.
    reached: f32,
    segment: f64,
    /// The unread contacts, sorted so that `pop` gives the nearest.
    pending: SmallVec<[Contact; 16]>,
    /// In a wrapping world, the bodies already met, so that each is reported once.
    seen: Option<HashSet<GlobalId>>,
}

impl BodySweep {
    #[inline]
    pub fn new(world: &GridWorld, from: Vec3, radius: f32, travel: Travel) -> Self {
        let cell = world.sure_owner(from).map(|(grid, _)| {
            grid.cell_layout().size() as f32 * grid.geometry().voxel_size().max_element()
        });
        let segment = cell.map_or(travel.length / 64.0, |cell| f64::from(cell) * 0.6);
        let from = from.as_dvec3();
        let tolerance = tolerance(from, DVec3::splat(radius.into())).max_element();
        Self {
            from,
            radius,
            travel,
            tolerance,
            reached: 0.0,
            segment,
            pending: SmallVec::new(),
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
    pub fn has_pending(&self) -> bool {
        !self.pending.is_empty()
    }

    /// The next contact of the current segment.
    #[inline]
    pub fn next_pending(&mut self) -> Option<Contact> {
        self.pending.pop()
    }

    /// Searches the next segment. All pending contacts must have been read.
    pub fn advance(&mut self, store: &Store, world: &GridWorld, filter: &IndexFilter) {
        let start = self.reached();
        let Travel { heading, length, .. } = self.travel;
        // A segment is at most one period long, which limits how many images of a body must be
        // tested.
        let one_period =
            world.periods().map(|it| (it.size().as_dvec3() / heading.abs()).min_element());
        // Stop shrinking at some point: in a pile, or with a wide ball, a shorter segment has no
        // fewer candidates.
        let shortest = f64::from(self.radius + store.sizes.margin()).max(self.segment / 64.0);
        self.segment = self
            .segment
            .max(self.radius.into())
            .min(one_period.unwrap_or(f64::MAX))
            .min(length - start);
        loop {
            let end = ((start + self.segment) as f32).next_up();
            let end = if f64::from(end) >= length { f32::INFINITY } else { end };
            let max_candidates = if self.segment > shortest { MANY_CANDIDATES } else { usize::MAX };
            if let Some(candidates) = self.search(store, world, filter, end, max_candidates) {
                self.segment *= if candidates < FEW_CANDIDATES { 2.0 } else { 1.0 };
                self.reached = end;
                break;
            }
            self.segment /= 4.0;
        }
        self.pending.sort_unstable_by_key(|it| std::cmp::Reverse((it.distance.to_bits(), it.id)));
        if world.periods().is_some()
            && !self.pending.is_empty()
            && !(self.is_done() && start == 0.0)
        {
            let seen = self.seen.get_or_insert_default();
            self.pending.retain(|it| seen.insert(it.id));
        }
    }

    /// Lists the contacts at distances in `reached..end`, and returns the number of candidates, or
    /// `None` if that exceeds `max_candidates`.
    fn search(
        &mut self,
        store: &Store,
        world: &GridWorld,
        filter: &IndexFilter,
        end: f32,
        max_candidates: usize,
    ) -> Option<usize> {
        let lanes = &store.rows.lanes;
        let periods = world.periods();
        let Travel { heading, length, .. } = self.travel;
        let ends = [self.reached.next_down().max(0.0), end]
            .map(|at| self.from + heading * f64::from(at).min(length));
        let bounds = widened(Aabb::new(ends[0].as_vec3(), ends[1].as_vec3()).into(), self.radius);
        let mut cursor =
            Cursor::new(store, world, Space::in_box(bounds, Wanted::Bodies), filter.if_active());
        let mut found = LaneBuffer::new();
        let mut candidates = 0;
        // Most candidates are far from the line, unpredictably, so drop those without branching
        // first.
        let Self { from, radius, .. } = *self;
        let is_in_line = |lane| {
            let ahead = lanes.position(lane).as_dvec3() - from;
            let reach = f64::from(radius) + f64::from(lanes.radius(lane));
            (ahead - heading * ahead.dot(heading)).length_squared() <= reach * reach
        };
        self.pending.clear();
        while cursor.advance(filter.if_active(), &mut found) {
            candidates += found.len();
            if candidates > max_candidates {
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
                        // With wide balls, the cast can be leaving the nearest image while it is
                        // about to hit the next, so test all within reach.
                        let reach =
                            periods.size().min(Vec3::splat(self.radius + radius)).as_dvec3() / 2.0;
                        let [first, last] =
                            [ends[0].min(ends[1]) - reach, ends[0].max(ends[1]) + reach]
                                .map(|end| periods.nearest_wraps(end - position).as_ivec3());
                        let image = |shift: IVec3| position + periods.span(shift.as_dvec3());
                        let contacts =
                            IndexBox::around(first, last).points().map(image).filter_map(within);
                        contacts.min_by(|a, b| a.0.total_cmp(&b.0))
                    }
                };
                if let Some((distance, normal)) = contact {
                    self.pending.push(Contact { distance, id: lanes.id(lane), lane, normal });
                }
            }
        }
        Some(candidates)
    }

    /// The distance at which the cast hits a ball, and the normal of the [`Contact`].
    #[inline]
    fn meet(&self, center: DVec3, radius: f32) -> Option<(f32, Vec3)> {
        let Travel { heading, length, .. } = self.travel;
        let ahead = center - self.from;
        let along = ahead.dot(heading);
        let reach = f64::from(self.radius) + f64::from(radius);
        let aside = ahead - heading * along;
        let half_chord_squared = reach * reach - aside.length_squared();
        if half_chord_squared < 0.0 {
            return None;
        }
        // On the surface, give or take rounding, is not inside: a shot can bounce from there.
        let inside = (f64::from(radius) * (1.0 - SURFACE_POINT_ROUNDING) - self.tolerance).max(0.0);
        if ahead.length_squared() < inside * inside {
            return Some((0.0, Vec3::ZERO));
        }
        let distance = (along - half_chord_squared.sqrt()).max(0.0);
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
