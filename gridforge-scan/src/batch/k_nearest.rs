//! The nearest few of each subject.
//!
//! The patch gathers candidates for a trial radius, guessed to hold somewhat more than `k`
//! occupants. A subject that finds too few within it falls back to its own scans of growing radius.

use glam::Vec3;
use gridforge_core::Aabb;
use gridforge_core::internal::{GridLookup, GridWrapping};
use gridforge_trace::shape::Sphere;

use super::gather::PatchMetric;
use super::pass::Pass;
use crate::Neighbor;
use crate::kernel::{Candidates, Subject};
use crate::query::{
    Cursor, IndexFilter, RING_GROWTH, Space, Wanted, keep_nearest, min_ring_radius,
};
use crate::rows::Lane;
use crate::tolerance::widened;

/// The occupants nearest to one position, including any at that position. Consecutive subjects on
/// one spot reuse it, which keeps a pile from taking quadratic time.
#[derive(Debug, Default)]
pub(super) struct Ranking {
    position: Option<Vec3>,
    lanes: Vec<Lane>,
    nearest: Vec<(Neighbor, Lane)>,
}

impl Ranking {
    pub fn forget(&mut self) {
        self.position = None;
    }

    /// The lanes of the `k` others nearest to `subject`, given its candidates for a trial radius.
    pub fn nearest(
        &mut self,
        pass: &Pass,
        subject: &Subject,
        k: usize,
        candidates: &Candidates,
        trial: &PatchMetric,
    ) -> impl Iterator<Item = Lane> {
        let count = k.saturating_add(1);
        if self.position.replace(subject.position) != Some(subject.position) {
            self.rank(pass, subject.position, count, candidates, trial);
        }
        // Anyone whose centre is within the gap is touching, and is nearer than any other touching
        // body. So radii matter only if there are too few of those.
        if let Some(gap) =
            pass.query.radius.filter(|_| pass.query.is_touching && self.nearest.len() < count)
        {
            self.rank_bodies(pass, subject, gap, count);
        }
        self.nearest.iter().map(|&(_, lane)| lane).filter(move |&lane| lane != subject.lane).take(k)
    }

    fn rank(
        &mut self,
        pass: &Pass,
        position: Vec3,
        count: usize,
        candidates: &Candidates,
        trial: &PatchMetric,
    ) {
        let Pass { store, world, query, .. } = *pass;
        let mut found = [0];
        let nobody = Subject { position, lane: Lane::MAX, ordinal: 0 };
        trial.neighbors::<false>(pass, candidates, &[nobody], (&mut self.lanes, &mut found));
        let mut radius = trial.radius;

        let describe = |lane| pass.neighbor(position, lane);
        self.nearest.clear();
        self.nearest.extend(self.lanes[..found[0]].iter().copied().map(describe));
        while let Some(limit) =
            query.radius.filter(|&limit| radius < limit && self.nearest.len() < count)
        {
            radius = pass.next_radius(radius).min(limit);
            let filter = pass.filter(position);
            self.nearest.clear();
            Cursor::new(
                store,
                world,
                Space::in_sphere(Sphere::new(position, radius)),
                filter.if_active(),
            )
            .drain(filter.if_active(), |lanes| {
                self.nearest.extend(lanes.iter().copied().map(describe));
            });
        }
        keep_nearest(store.simd, &mut self.nearest, count, |&(neighbor, _)| neighbor);
    }

    /// Ranks all bodies that touch one subject. That depends on the subject's radius, so the result
    /// is not reused.
    fn rank_bodies(
        &mut self,
        pass: &Pass,
        &Subject { position, lane, .. }: &Subject,
        gap: f32,
        count: usize,
    ) {
        let Pass { store, world, .. } = *pass;
        let own = pass.lanes().radius(lane);
        let filter = pass.filter(position);
        let is_in_touch = |&(neighbor, lane): &(Neighbor, Lane)| {
            let reach = (own + pass.lanes().radius(lane)) + gap;
            neighbor.distance_squared <= reach * reach
        };
        let bounds = widened(Aabb::new(position, position).into(), own + gap);
        self.forget();
        self.nearest.clear();
        Cursor::new(store, world, Space::in_box(bounds, Wanted::Bodies), filter.if_active()).drain(
            filter.if_active(),
            |lanes| {
                self.nearest.extend(
                    lanes.iter().map(|&lane| pass.neighbor(position, lane)).filter(is_in_touch),
                );
            },
        );
        keep_nearest(store.simd, &mut self.nearest, count, |&(neighbor, _)| neighbor);
    }
}

impl Pass<'_> {
    #[inline]
    fn neighbor(&self, position: Vec3, lane: Lane) -> (Neighbor, Lane) {
        let long = self.lanes().position(lane) - position;
        let offset = self.world.periods().map_or(long, |periods| periods.shorten(long));
        (Neighbor { id: self.lanes().id(lane), distance_squared: offset.length_squared() }, lane)
    }

    fn filter(&self, origin: Vec3) -> IndexFilter {
        let mut filter = IndexFilter::new(origin);
        if !self.query.others.is_all() {
            filter.set_groups(self.query.others);
        }
        filter
    }

    pub(super) fn trial_radius(&self, position: Vec3, k: usize) -> f32 {
        self.store.rows.radius_holding(position, k.saturating_add(2)).unwrap_or(0.0)
    }

    /// A larger radius, which is infinite once `radius` spans the world.
    fn next_radius(&self, radius: f32) -> f32 {
        let width = self.world.bounding_box().map_or(0.0, |bounds| bounds.size().length());
        if radius < width {
            (radius * RING_GROWTH).max(min_ring_radius(width))
        } else {
            f32::INFINITY
        }
    }
}
