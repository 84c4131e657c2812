//! Packing the candidates of some subjects, and finding each one's neighbours among them.
//!
//! Most surroundings are clear of a wrapped world's edges, and are measured as in any other. The rest
//! are gathered piece by piece, and measured the short way round.

use glam::Vec3;
use gridforge_core::Aabb;
use gridforge_core::internal::{AabbMath, GridWrapping, Pieces};
use gridforge_trace::shape::{Shape, Sphere};

use super::pass::Pass;
use super::query::Reach;
use crate::kernel::{Candidates, Probe, SimdLevel, Subject, Wrapped};
use crate::store::{LISTED, Lane, Walk};

/// How distances are measured around one patch.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Surroundings {
    simd: SimdLevel,
    /// The radius that the candidates were packed for.
    pub radius: f32,
    /// The lengths of the periods, if an edge is in reach.
    period: Option<Vec3>,
}

impl Surroundings {
    /// Packs all who can be a neighbour of anyone in `area`.
    #[inline]
    pub fn gather(pass: &Pass, area: Aabb, radius: f32, candidates: &mut Candidates) -> Self {
        let (Pass { store, world, query, .. }, blocks) = (*pass, pass.store.lanes.blocks());
        let groups = query.radius.map_or(0, |_| query.others.summary());
        candidates.clear(blocks);
        let mut gather = |bounds: Aabb, probe| {
            let (mut walk, mut list) =
                (Walk::new(store, world, bounds.into(), groups), [0; LISTED]);
            while !walk.is_done() {
                let len = walk.list(&mut list);
                candidates.gather(store.simd, probe, blocks, &list[..len]);
            }
        };
        let mut bounds = area.grown(Sphere::new(Vec3::ZERO, radius).bounds().max);
        let periods = world.periods_near(&bounds.into());
        if let Some(periods) = periods {
            Pieces::new(periods, bounds).for_each(|piece| gather(piece, Probe::new(piece, 0.0)));
        } else {
            if query.reach == Reach::Ahead {
                bounds.min.z = area.min.z;
            }
            gather(bounds, Probe::new(area, radius));
        }
        if !query.others.is_all() {
            candidates.retain(|lane| query.others.contains(blocks.group(lane)));
        }
        Self { simd: store.simd, radius, period: periods.map(|periods| periods.size()) }
    }

    /// Packs those of `whole` who can be a neighbour of anyone in a smaller `area`.
    pub fn narrow(&self, area: Aabb, whole: &Candidates, part: &mut Candidates) {
        let Self { simd, radius, period } = *self;
        match period {
            None => part.gather_from(simd, Probe::new(area, radius), whole),
            Some(period) => {
                part.gather_from(simd, Probe::new(Wrapped { target: area, period }, radius), whole);
            }
        }
    }

    /// As `Candidates::neighbors`, within the radius.
    #[inline]
    pub fn neighbors<const ONLY_AHEAD: bool>(
        &self,
        candidates: &Candidates,
        subjects: &[Subject],
        found: &mut Vec<Lane>,
        ends: &mut [usize],
    ) {
        let Self { simd, radius, period } = *self;
        if let Some(period) = period {
            let probe = move |target| Probe::new(Wrapped { target, period }, radius);
            candidates.neighbors::<ONLY_AHEAD, _>(simd, subjects, probe, found, ends);
        } else {
            let probe = move |target| Probe::new(target, radius);
            candidates.neighbors::<ONLY_AHEAD, _>(simd, subjects, probe, found, ends);
        }
    }
}
