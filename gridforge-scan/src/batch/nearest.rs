//! The nearest few of each subject.
//!
//! The patch packs its candidates for a trial radius, guessed to hold somewhat more than are wanted.
//! The few subjects for which it does not go on alone, with scans of growing radius.

use glam::Vec3;
use gridforge_core::internal::{GridLookup, GridWrapping};
use gridforge_trace::shape::Sphere;

use super::pass::Pass;
use super::surroundings::Surroundings;
use crate::Neighbor;
use crate::kernel::{Candidates, Subject};
use crate::query::{Cursor, IndexFilter, Space, keep_nearest};
use crate::store::Lane;

/// The occupants nearest to one position, whoever stands there included. Subjects on one spot share
/// it, so that a pile takes no longer than its length.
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
        trial: &Surroundings,
    ) -> impl Iterator<Item = Lane> {
        if self.position.replace(subject.position) != Some(subject.position) {
            self.rank(pass, subject.position, k.saturating_add(1), candidates, trial);
        }
        self.nearest.iter().map(|&(_, lane)| lane).filter(move |&lane| lane != subject.lane).take(k)
    }

    fn rank(
        &mut self,
        pass: &Pass,
        position: Vec3,
        count: usize,
        candidates: &Candidates,
        trial: &Surroundings,
    ) {
        let (Pass { store, world, query, .. }, mut found) = (*pass, [0]);
        let nobody = Subject { position, lane: Lane::MAX, ordinal: 0 };
        trial.neighbors::<false>(candidates, &[nobody], &mut self.lanes, &mut found);
        let mut radius = trial.radius;

        let blocks = store.lanes.blocks();
        let offset = |long| world.periods().map_or(long, |periods| periods.shorten(long));
        let describe = |lane| {
            (
                Neighbor {
                    id: blocks.id(lane),
                    distance_squared: offset(blocks.position(lane) - position).length_squared(),
                },
                lane,
            )
        };
        self.nearest.clear();
        self.nearest.extend(self.lanes[..found[0]].iter().copied().map(describe));
        while let Some(limit) =
            query.radius.filter(|&limit| radius < limit && self.nearest.len() < count)
        {
            radius = pass.next_radius(radius).min(limit);
            let mut filter = IndexFilter::new(position);
            filter.set_groups(query.others);
            self.nearest.clear();
            Cursor::new(store, world, Space::around(Sphere::new(position, radius)), &filter)
                .drain(&filter, |lanes| self.nearest.extend(lanes.iter().copied().map(describe)));
        }
        keep_nearest(store.simd, &mut self.nearest, count, |&(neighbor, _)| neighbor);
    }
}

impl Pass<'_> {
    pub(super) fn trial_radius(&self, position: Vec3, k: usize) -> f32 {
        let guess = self.store.radius_holding(self.world, position, k.saturating_add(2));
        guess.map_or(0.0, |(radius, _)| radius)
    }

    /// A larger radius, which is infinite once `radius` spans the world.
    fn next_radius(&self, radius: f32) -> f32 {
        let width = self.world.hull().map_or(0.0, |hull| hull.size().length());
        if radius < width { (radius * 1.6).max(width / (1 << 24) as f32) } else { f32::INFINITY }
    }
}
