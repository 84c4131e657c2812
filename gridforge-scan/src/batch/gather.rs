//! Packing the candidates of some subjects, and finding each one's neighbours among them.
//!
//! Most patches are clear of a wrapped world's edges, and are measured as in any other. The rest
//! are gathered piece by piece, and measured the short way round. Between bodies, the candidates are the
//! small ones that a wider walk finds, and then the large ones.

use glam::Vec3;
use gridforge_core::Aabb;
use gridforge_core::internal::{AabbMath, GridWrapping, Pieces};
use gridforge_trace::shape::{Shape, Sphere};

use super::pass::Pass;
use super::query::Selection;
use crate::kernel::{Candidates, DistanceTest, Inside, Limit, Search, Subject, Touch, Wrapped};
use crate::rows::Lane;
use crate::store::LargeBodies;
use crate::tolerance::widened;

/// How distances are measured around one patch.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct PatchMetric {
    /// The radius that the candidates were packed for.
    pub radius: f32,
    /// Whether the radius is a gap between bodies, not a distance between centres.
    is_touching: bool,
    /// The lengths of the periods, if an edge is in reach.
    period: Option<Vec3>,
}

impl PatchMetric {
    /// Packs all whose position is within `radius` of a point of `area`.
    #[inline]
    pub fn gather(pass: &Pass, area: Aabb, radius: f32, candidates: &mut Candidates) -> Self {
        let bounds = area.grown(Sphere::new(Vec3::ZERO, radius).bounds().max);
        let period = pass.pack(area, bounds, (radius * radius, 0.0), candidates);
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
        let Pass { store, world, .. } = *pass;
        let radii = subjects.iter().map(|subject| pass.lanes().radius(subject.lane));
        let touch = Touch {
            own: radii.fold(0.0, |most, radius| if radius > most { radius } else { most }),
            gap,
        };
        let reach = widened(area.into(), touch.own + gap);
        let bounds = widened(reach, store.sizes.margin()).into();
        let mut period = pass.pack(area, bounds, (touch, Inside), candidates);
        for lane in LargeBodies::near(store, world, reach).into_iter().flatten() {
            candidates.push(&store.rows.lanes, lane);
            period = world.periods().map(|periods| periods.size());
        }
        pass.keep_others(candidates);
        Self { radius: gap, is_touching: true, period }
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
        let radius = self.radius;
        if self.is_touching {
            let touch = move |lane| Touch { own: pass.lanes().radius(lane), gap: radius };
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
            let test = move |it: Subject| DistanceTest {
                target: Wrapped { target: it.position, period },
                limit: limit(it.lane),
            };
            candidates.neighbors::<ONLY_AHEAD, _, _>(simd, subjects, test, found, ends);
        } else {
            let test =
                move |it: Subject| DistanceTest { target: it.position, limit: limit(it.lane) };
            candidates.neighbors::<ONLY_AHEAD, _, _>(simd, subjects, test, found, ends);
        }
    }
}

impl Pass<'_> {
    /// Packs the lanes in `bounds` that pass the limit `near`, measured from `area`.
    ///
    /// If `bounds` crosses a wrapped edge, it instead packs those that pass `inside` for each piece
    /// of `bounds`, and returns the lengths of the periods.
    #[inline]
    fn pack(
        &self,
        area: Aabb,
        mut bounds: Aabb,
        (near, inside): (impl Limit, impl Limit),
        candidates: &mut Candidates,
    ) -> Option<Vec3> {
        candidates.clear(self.lanes());
        self.query.radius?;
        let search =
            |bounds: Aabb| Search::new(self.store, bounds.into(), self.query.others.summary());
        let periods = self.world.periods_near(&bounds.into());
        if let Some(periods) = periods {
            for piece in Pieces::new(periods, bounds) {
                candidates.gather(search(piece), DistanceTest { target: piece, limit: inside });
            }
        } else {
            if self.query.selection == Selection::Ahead {
                bounds.min.z = area.min.z;
            }
            candidates.gather(search(bounds), DistanceTest { target: area, limit: near });
        }
        periods.map(|periods| periods.size())
    }

    fn keep_others(&self, candidates: &mut Candidates) {
        if !self.query.others.is_all() || self.has_removed_grid {
            candidates.retain(|lane| self.is_among(self.query.others, lane));
        }
    }
}
