//! Finding the neighbours of everyone in a patch.
//!
//! The patch's subjects are listed, and the candidates in range of the box around them are packed.
//! Then the subjects are tested against them, a chunk at a time.

use std::ops::{ControlFlow, Range};

use gridforge_core::GridWorld;
use gridforge_core::internal::GridWrapping;

use super::gather::PatchMetric;
use super::k_nearest::Ranking;
use super::query::Selection;
use super::{BatchQuery, NearbyHits};
use crate::kernel::{Candidates, Subject};
use crate::query::{GroupSet, HitSource};
use crate::rows::{Lane, Lanes, Patch, bounds_of};
use crate::scratch::ScratchPool;
use crate::store::Store;
use crate::{Hit, OccupantManager};

/// How many subjects are tested before any is visited. Knowing the lengths of their lists early
/// lets the processor resolve the visiting loops' branches sooner.
pub(super) const CHUNK: usize = 18;

/// A query, and what it runs on.
#[derive(Clone, Copy)]
pub(super) struct Pass<'w> {
    pub store: &'w Store,
    pub world: &'w GridWorld,
    pub pool: &'w ScratchPool,
    pub query: BatchQuery,
    /// Whether the rows hold occupants of a removed grid, which must be filtered out.
    pub has_removed_grid: bool,
}

/// One thread's progress through a patch, in memory that it reuses.
#[derive(Debug, Default)]
struct Scratch {
    subjects: Vec<Subject>,
    metric: PatchMetric,
    candidates: Candidates,
    /// The current chunk's lists of neighbours, concatenated, and the end of each list.
    found: Vec<Lane>,
    ends: [usize; CHUNK],
    /// For pairs: beside each of `found`, the subject that found it.
    finders: Vec<Lane>,
    ranking: Ranking,
}

impl<'w> Pass<'w> {
    pub fn new<O>(
        manager: &'w OccupantManager<O>,
        world: &'w GridWorld,
        query: BatchQuery,
    ) -> Self {
        let has_removed_grid = manager.store.grids.has_removed(world);
        Self { store: &manager.store, world, pool: &manager.scratch, query, has_removed_grid }
    }

    #[inline]
    pub fn lanes(&self) -> &'w Lanes {
        &self.store.rows.lanes
    }

    /// Whether a lane's occupant is in one of `groups`, and its grid in the world.
    #[inline]
    pub fn is_among(&self, groups: GroupSet, lane: Lane) -> bool {
        let is_in_world = || self.store.is_in_world(self.lanes().ordinal(lane), self.world);
        groups.contains(self.lanes().group(lane)) && (!self.has_removed_grid || is_in_world())
    }

    /// Calls `f` with each subject of `patches` and its neighbours. Only this much is generic.
    #[inline]
    pub fn visit<O, B>(
        &self,
        patches: impl Iterator<Item = Patch>,
        source: HitSource<'w, O>,
        mut f: impl FnMut(Hit<'w, O>, NearbyHits<'_, 'w, O>) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        self.each_chunk(patches, source, |Scratch { subjects, found, ends, .. }, chunk, source| {
            let mut start = 0;
            for (&Subject { position, lane, .. }, &end) in subjects[chunk].iter().zip(&*ends) {
                f(
                    source.hit(lane, position),
                    NearbyHits::new(source, position, &found[start..end]),
                )?;
                start = end;
            }
            ControlFlow::Continue(())
        })
    }

    /// Calls `f` with each subject of `patches` and each of its neighbours, that way
    /// round unless `is_reversed`. The loop is over a flat list, so that it has no short runs to mispredict.
    #[inline]
    pub fn visit_pairs<O, B>(
        &self,
        patches: impl Iterator<Item = Patch>,
        source: HitSource<'w, O>,
        is_reversed: bool,
        mut f: impl FnMut(Hit<'w, O>, Hit<'w, O>) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        self.each_chunk(patches, source, |scratch, chunk, source| {
            let [first, second] = self.list_pairs(scratch, chunk);
            let (first, second) = if is_reversed { (second, first) } else { (first, second) };
            first.iter().zip(second).try_for_each(|(&first, &second)| {
                let hit = |lane, other| source.hit(lane, source.lanes().position(other));
                f(hit(first, second), hit(second, first))
            })
        })
    }

    #[inline(always)]
    fn each_chunk<O, B>(
        &self,
        mut patches: impl Iterator<Item = Patch>,
        source: HitSource<'w, O>,
        mut f: impl FnMut(&mut Scratch, Range<usize>, HitSource<'w, O>) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let mut scratch = self.pool.take::<Scratch>();
        let source = source.wrapping(self.world.periods());
        let mut flow = ControlFlow::Continue(());
        while let Some(patch) = flow.is_continue().then(|| patches.next()).flatten() {
            let source = source.prefetching(self.load_patch(patch, &mut scratch).iter().copied());
            let mut start = 0;
            while start < scratch.subjects.len() && flow.is_continue() {
                let chunk = start..scratch.subjects.len().min(start + CHUNK);
                start = chunk.end;
                self.find_neighbors(&mut scratch, chunk.clone());
                flow = f(&mut scratch, chunk, source);
            }
        }
        self.pool.put_back(scratch);
        flow
    }

    /// For each neighbour that a chunk found, its subject's lane and its own.
    #[inline(never)]
    fn list_pairs<'s>(&self, scratch: &'s mut Scratch, chunk: Range<usize>) -> [&'s [Lane]; 2] {
        const STRIDE: usize = 24;

        let Scratch { subjects, found, finders, ends, .. } = scratch;
        finders.resize(finders.len().max(found.len() + STRIDE), 0);
        let mut len = 0;
        for (subject, &end) in subjects[chunk].iter().zip(&*ends) {
            // A fill of fixed length is faster than an exact one. The next subject overwrites the
            // excess.
            finders[len..len + STRIDE].fill(subject.lane);
            if end > len + STRIDE {
                finders[len..end].fill(subject.lane);
            }
            len = end;
        }
        let BatchQuery { subjects, others, selection, .. } = self.query;
        let lanes = self.lanes();
        if selection != Selection::Ahead && subjects.intersects(others) {
            // If both occupants qualify for both sides, each has found the other. Keep the pair
            // whose subject has the lower id.
            let mut kept = 0;
            for at in 0..len {
                let me = finders[at];
                let other = found[at];
                let is_mutual =
                    others.contains(lanes.group(me)) && subjects.contains(lanes.group(other));
                finders[kept] = me;
                found[kept] = other;
                kept += usize::from(!is_mutual || lanes.id(me) < lanes.id(other));
            }
            len = kept;
        }
        [&finders[..len], &found[..len]]
    }

    /// Lists the subjects of a patch and packs their candidates. Returns the candidates' ordinals.
    #[inline(never)]
    fn load_patch<'s>(&self, patch: Patch, scratch: &'s mut Scratch) -> &'s [u32] {
        let Scratch { subjects, candidates, ranking, .. } = scratch;
        let lanes = self.lanes();
        let query = &self.query;
        ranking.forget();
        subjects.clear();
        self.store.rows.runs_of(patch, |run| list_subjects(lanes, run, subjects));
        if !query.subjects.is_all() || self.has_removed_grid {
            subjects.retain(|subject| self.is_among(query.subjects, subject.lane));
        }
        let Some(first) = subjects.first() else { return &[] };

        let area = bounds_of(subjects.iter().map(|subject| subject.position.into())).into();
        scratch.metric = match (query.radius, query.selection) {
            (Some(radius), Selection::Nearest(k)) => {
                let trial = self.trial_radius(first.position, k).min(radius);
                PatchMetric::gather(self, area, trial, candidates)
            }
            (Some(gap), _) if query.is_touching && !lanes.radii.is_empty() => {
                PatchMetric::gather_bodies(self, (area, subjects), gap, candidates)
            }
            (radius, _) => PatchMetric::gather(self, area, radius.unwrap_or(0.0), candidates),
        };
        candidates.ordinals()
    }

    /// Finds the neighbours of some of the patch's subjects.
    #[inline(never)]
    fn find_neighbors(&self, scratch: &mut Scratch, chunk: Range<usize>) {
        let Scratch { subjects, metric, candidates, found, ends, ranking, .. } = scratch;
        let subjects = &subjects[chunk];
        match self.query.selection {
            Selection::All => {
                metric.neighbors::<false>(self, candidates, subjects, (found, ends));
            }
            Selection::Ahead => {
                metric.neighbors::<true>(self, candidates, subjects, (found, ends));
            }
            Selection::Nearest(k) => {
                found.clear();
                for (subject, end) in subjects.iter().zip(ends) {
                    found.extend(ranking.nearest(self, subject, k, candidates, metric));
                    *end = found.len();
                }
            }
        }
    }
}

/// Adds the occupants of a run. It does not branch on which lanes are holes.
#[inline]
fn list_subjects(lanes: &Lanes, run: Range<Lane>, subjects: &mut Vec<Subject>) {
    let mut len = subjects.len();
    subjects.resize(len + run.len(), Subject::default());
    for lane in run {
        subjects[len] =
            Subject { position: lanes.position(lane), lane, ordinal: lanes.ordinal(lane) as u32 };
        len += usize::from(!lanes.is_hole(lane));
    }
    subjects.truncate(len);
}
