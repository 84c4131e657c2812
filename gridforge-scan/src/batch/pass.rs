//! Finding the neighbours of everyone in a patch.
//!
//! The patch's subjects are listed, and the candidates in range of the box around them are packed.
//! If the subjects are many and spread out, they are halved like a k-d tree, and each half packs
//! its own candidates from those of the whole. Then they are tested a chunk at a time.

use std::ops::{ControlFlow, Range};

use glam::Vec3A;
use gridforge_core::internal::GridWrapping;
use gridforge_core::{Aabb, GridWorld};

use super::nearest::Ranking;
use super::patches::Patch;
use super::query::Reach;
use super::surroundings::Surroundings;
use super::{BatchQuery, NearbyHits};
use crate::kernel::{Candidates, Subject};
use crate::query::HitSource;
use crate::scratch::ScratchPool;
use crate::store::{Lane, Store};
use crate::{Hit, OccupantManager};

/// How many subjects are tested before any is visited, so that the visits' lengths are known early.
pub(super) const CHUNK: usize = 18;

/// A query, and what it runs on.
#[derive(Clone, Copy)]
pub(super) struct Pass<'w> {
    pub store: &'w Store,
    pub world: &'w GridWorld,
    pub pool: &'w ScratchPool,
    pub query: BatchQuery,
}

/// Some subjects that are still to be tested.
#[derive(Debug)]
struct Part {
    subjects: Range<usize>,
    /// How many times the patch was halved to get them, which is the place of their candidates.
    depth: usize,
    /// Whether those are packed, and the subjects will not be halved again.
    is_ready: bool,
}

/// One thread's progress through a patch, in memory that it reuses.
#[derive(Debug, Default)]
struct Scratch {
    subjects: Vec<Subject>,
    surroundings: Surroundings,
    candidates: Vec<Candidates>,
    parts: Vec<Part>,
    /// The neighbours of the current chunk, and where each subject's end.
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
        Self { store: &manager.store, world, pool: &manager.scratch, query }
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
                let hit = |lane, other| source.hit(lane, source.blocks.position(other));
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
        let (mut scratch, mut flow) = (self.pool.take::<Scratch>(), ControlFlow::Continue(()));
        let mut source = source.wrapping(self.world.periods());
        scratch.parts.clear();
        while flow.is_continue() {
            if let Some(chunk) = self.next_chunk(&mut scratch) {
                flow = f(&mut scratch, chunk, source);
            } else {
                let Some(patch) = patches.next() else { break };
                let candidates = self.open(patch, &mut scratch);
                source = source.loading(candidates.iter().copied());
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
            // The next subject overwrites the surplus.
            finders[len..len + STRIDE].fill(subject.lane);
            if end > len + STRIDE {
                finders[len..end].fill(subject.lane);
            }
            len = end;
        }
        let (BatchQuery { subjects, others, reach, .. }, blocks) =
            (self.query, self.store.lanes.blocks());
        if reach != Reach::Ahead && subjects.intersects(others) {
            // Two who fit either side have found each other, and only the lower id reports it.
            let mut kept = 0;
            for at in 0..len {
                let (me, other) = (finders[at], found[at]);
                let is_mutual =
                    others.contains(blocks.group(me)) && subjects.contains(blocks.group(other));
                (finders[kept], found[kept]) = (me, other);
                kept += usize::from(!is_mutual || blocks.id(me) < blocks.id(other));
            }
            len = kept;
        }
        [&finders[..len], &found[..len]]
    }

    /// Lists the subjects of a patch, and packs their candidates. Returns the ordinals of those.
    #[inline(never)]
    fn open<'s>(&self, patch: Patch, scratch: &'s mut Scratch) -> &'s [u32] {
        let Scratch { subjects, candidates, parts, ranking, .. } = scratch;
        let (tree, blocks, query) =
            (&self.store.trees[patch.tree], self.store.lanes.blocks(), &self.query);
        subjects.clear();
        ranking.forget();
        for leaf in tree.leaves_of(patch.buckets) {
            let subject = |lane| Subject {
                position: blocks.position(lane),
                lane,
                ordinal: blocks.owner(lane).bits(),
            };
            subjects.extend(tree[leaf].lanes().map(subject));
        }
        if !self.store.entries.extras.is_empty() || !query.subjects.is_all() {
            subjects.retain(|it| {
                blocks.owner(it.lane).is_home() && query.subjects.contains(blocks.group(it.lane))
            });
        }
        let Some(first) = subjects.first() else { return &[] };

        let area = around(subjects);
        candidates.resize_with(candidates.len().max(1), Candidates::default);
        let whole = &mut candidates[0];
        scratch.surroundings = match (query.radius, query.reach) {
            (Some(radius), Reach::Nearest(k)) => Surroundings::gather(
                self,
                area,
                self.trial_radius(first.position, k).min(radius),
                whole,
            ),
            (Some(gap), _) if query.is_touching && blocks.has_radii => {
                Surroundings::gather_bodies(self, (area, subjects), gap, whole)
            }
            (radius, _) => Surroundings::gather(self, area, radius.unwrap_or(0.0), whole),
        };
        parts.push(Part {
            subjects: 0..subjects.len(),
            depth: 0,
            is_ready: subjects.len() <= CHUNK,
        });
        candidates[0].ordinals()
    }

    /// Finds the neighbours of the patch's next subjects, and returns which those are.
    #[inline(never)]
    fn next_chunk(&self, scratch: &mut Scratch) -> Option<Range<usize>> {
        let Part { subjects: mut chunk, depth, .. } = self.next_ready_part(scratch)?;
        let Scratch { subjects, surroundings, candidates, parts, found, ends, ranking, .. } =
            scratch;
        if chunk.len() > CHUNK {
            parts.push(Part { subjects: chunk.start + CHUNK..chunk.end, depth, is_ready: true });
            chunk.end = chunk.start + CHUNK;
        }
        let (candidates, subjects) = (&candidates[depth], &subjects[chunk.clone()]);
        match self.query.reach {
            Reach::All => {
                surroundings.neighbors::<false>(self, candidates, subjects, (found, ends));
            }
            Reach::Ahead => {
                surroundings.neighbors::<true>(self, candidates, subjects, (found, ends));
            }
            Reach::Nearest(k) => {
                found.clear();
                for (subject, end) in subjects.iter().zip(ends) {
                    found.extend(ranking.nearest(self, subject, k, candidates, surroundings));
                    *end = found.len();
                }
            }
        }
        Some(chunk)
    }

    /// Halves the next part for as long as that makes its surroundings smaller.
    fn next_ready_part(&self, scratch: &mut Scratch) -> Option<Part> {
        let Scratch { subjects, surroundings, candidates, parts, .. } = scratch;
        loop {
            let part = parts.pop()?;
            if part.is_ready {
                return Some(part);
            }
            let (Range { start, end }, depth) = (part.subjects.clone(), part.depth);
            let area = around(&subjects[start..end]);
            if depth > 0 {
                candidates.resize_with(candidates.len().max(depth + 1), Candidates::default);
                let [whole, half] =
                    candidates.get_disjoint_mut([depth - 1, depth]).expect("both exist");
                surroundings.narrow(self, (area, &subjects[start..end]), whole, half);
            }
            if end - start <= CHUNK || area.size().max_element() <= surroundings.radius * 0.5 {
                if depth > 0 {
                    // Halving leaves them in an order that depends on the standard library.
                    subjects[start..end].sort_unstable_by_key(|subject| subject.ordinal);
                }
                return Some(part);
            }
            let middle = start + halve(&mut subjects[start..end], area.size().max_position());
            parts.extend([middle..end, start..middle].map(|subjects| Part {
                subjects,
                depth: depth + 1,
                is_ready: false,
            }));
        }
    }
}

/// The box around some subjects.
#[inline]
fn around(subjects: &[Subject]) -> Aabb {
    let points = subjects.iter().map(|subject| Vec3A::from(subject.position));
    let (min, max) = points.fold((Vec3A::INFINITY, Vec3A::NEG_INFINITY), |(min, max), point| {
        (min.min(point), max.max(point))
    });
    Aabb { min: min.into(), max: max.into() }
}

/// Moves the lower half along `axis` to the front, and returns its size. With no ties, who is in
/// which half does not depend on the standard library's algorithm.
fn halve(subjects: &mut [Subject], axis: usize) -> usize {
    let middle = subjects.len() / 2;
    subjects.select_nth_unstable_by(middle, |a, b| {
        a.position[axis].total_cmp(&b.position[axis]).then(a.ordinal.cmp(&b.ordinal))
    });
    middle
}
