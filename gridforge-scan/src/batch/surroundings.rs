//! Packing the candidates of some subjects, and finding each one's neighbours among them.
//!
//! Most surroundings are clear of a wrapped world's edges, and are measured as in any other. The rest
//! are gathered piece by piece, and measured the short way round. Between bodies, the candidates are the
//! small ones that a wider walk finds, and then the large ones.

use glam::Vec3;
use gridforge_core::Aabb;
use gridforge_core::internal::{AabbMath, GridWrapping, Pieces};
use gridforge_trace::shape::{Shape, Sphere};

use super::pass::Pass;
use super::query::Reach;
use crate::kernel::{Candidates, Inside, Limit, Probe, Subject, Touch, Wrapped};
use crate::store::{LISTED, Lane, LargeNear, Walk, widened};

/// How distances are measured around one patch.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Surroundings {
    /// The radius that the candidates were packed for.
    pub radius: f32,
    /// Whether that is a gap between bodies.
    is_touching: bool,
    /// The lengths of the periods, if an edge is in reach.
    period: Option<Vec3>,
}

impl Surroundings {
    /// Packs all whose position is within `radius` of a point of `area`.
    #[inline]
    pub fn gather(pass: &Pass, area: Aabb, radius: f32, candidates: &mut Candidates) -> Self {
        let bounds = area.grown(Sphere::new(Vec3::ZERO, radius).bounds().max);
        let period = pass.pack(area, bounds, 0.0, (radius * radius, 0.0), candidates);
        pass.keep_others(candidates);
        Self { radius, is_touching: false, period }
    }

    /// Packs all whose body can be within `gap` of that of one of `subjects`, who are in `area`.
    pub fn gather_bodies(
        pass: &Pass,
        (area, subjects): (Aabb, &[Subject]),
        gap: f32,
        candidates: &mut Candidates,
    ) -> Self {
        let (Pass { store, world, .. }, touch) = (*pass, pass.widest_touch(subjects, gap));
        let (reach, overhang) = (widened(area.into(), touch.own + gap), store.sizes.overhang());
        let bounds = widened(reach, overhang).into();
        let mut period = pass.pack(area, bounds, overhang, (touch, Inside), candidates);
        for lane in LargeNear::new(store, world, reach) {
            candidates.push(store.lanes.blocks(), lane);
            period = world.periods().map(|periods| periods.size());
        }
        pass.keep_others(candidates);
        Self { radius: gap, is_touching: true, period }
    }

    /// Packs those of `whole` who can be a neighbour of one of a few `subjects`, who are in `area`.
    pub fn narrow(
        &self,
        pass: &Pass,
        (area, subjects): (Aabb, &[Subject]),
        whole: &Candidates,
        part: &mut Candidates,
    ) {
        if self.is_touching {
            self.narrow_to(pass, area, pass.widest_touch(subjects, self.radius), whole, part);
        } else {
            self.narrow_to(pass, area, self.radius * self.radius, whole, part);
        }
    }

    fn narrow_to(
        &self,
        pass: &Pass,
        target: Aabb,
        limit: impl Limit,
        whole: &Candidates,
        part: &mut Candidates,
    ) {
        let simd = pass.store.simd;
        match self.period {
            None => part.gather_from(simd, Probe { target, limit }, whole),
            Some(period) => {
                part.gather_from(simd, Probe { target: Wrapped { target, period }, limit }, whole);
            }
        }
    }

    /// As `Candidates::neighbors`, within the radius.
    #[inline]
    pub fn neighbors<const ONLY_AHEAD: bool>(
        &self,
        pass: &Pass,
        candidates: &Candidates,
        subjects: &[Subject],
        lists: (&mut Vec<Lane>, &mut [usize]),
    ) {
        let (radius, blocks) = (self.radius, pass.store.lanes.blocks());
        if self.is_touching {
            let touch = move |lane| Touch { own: blocks.radius(lane), gap: radius };
            self.list::<ONLY_AHEAD, _>(pass, candidates, subjects, touch, lists);
        } else {
            self.list::<ONLY_AHEAD, _>(pass, candidates, subjects, move |_| radius * radius, lists);
        }
    }

    #[inline]
    fn list<const ONLY_AHEAD: bool, L: Limit>(
        &self,
        pass: &Pass,
        candidates: &Candidates,
        subjects: &[Subject],
        limit: impl Fn(Lane) -> L,
        (found, ends): (&mut Vec<Lane>, &mut [usize]),
    ) {
        let simd = pass.store.simd;
        if let Some(period) = self.period {
            let probe = move |it: Subject| Probe {
                target: Wrapped { target: it.position, period },
                limit: limit(it.lane),
            };
            candidates.neighbors::<ONLY_AHEAD, _, _>(simd, subjects, probe, found, ends);
        } else {
            let probe = move |it: Subject| Probe { target: it.position, limit: limit(it.lane) };
            candidates.neighbors::<ONLY_AHEAD, _, _>(simd, subjects, probe, found, ends);
        }
    }
}

impl Pass<'_> {
    /// Packs those in `bounds` who are `near` to `area`, or over an edge all who are `inside` a piece of
    /// the bounds. In that case it returns the lengths of the periods.
    #[inline]
    fn pack(
        &self,
        area: Aabb,
        mut bounds: Aabb,
        overhang: f32,
        (near, inside): (impl Limit, impl Limit),
        candidates: &mut Candidates,
    ) -> Option<Vec3> {
        candidates.clear(self.store.lanes.blocks());
        let periods = self.world.periods_near(&bounds.into());
        if let Some(periods) = periods {
            for piece in Pieces::new(periods, bounds) {
                self.pack_box(piece, overhang, Probe { target: piece, limit: inside }, candidates);
            }
        } else {
            if self.query.reach == Reach::Ahead {
                bounds.min.z = area.min.z;
            }
            self.pack_box(bounds, overhang, Probe { target: area, limit: near }, candidates);
        }
        periods.map(|periods| periods.size())
    }

    #[inline]
    fn pack_box(
        &self,
        bounds: Aabb,
        overhang: f32,
        probe: Probe<Aabb, impl Limit>,
        candidates: &mut Candidates,
    ) {
        let Self { store, world, query, .. } = *self;
        let groups = query.radius.map_or(0, |_| query.others.summary());
        let mut walk = Walk::new(store, world, bounds.into(), groups);
        walk.allow_for(overhang, query.reach == Reach::Ahead);
        let mut list = [0; LISTED];
        while !walk.is_done() {
            let len = walk.list(&mut list);
            candidates.gather(store.simd, probe, store.lanes.blocks(), &list[..len]);
        }
    }

    fn keep_others(&self, candidates: &mut Candidates) {
        let (others, blocks) = (self.query.others, self.store.lanes.blocks());
        if !others.is_all() {
            candidates.retain(|lane| others.contains(blocks.group(lane)));
        }
    }

    fn widest_touch(&self, subjects: &[Subject], gap: f32) -> Touch {
        let radii = subjects.iter().map(|subject| self.store.lanes.blocks().radius(subject.lane));
        Touch {
            own: radii.fold(0.0, |most, radius| if radius > most { radius } else { most }),
            gap,
        }
    }
}
