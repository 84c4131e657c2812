//! Finding the neighbours of everyone in a patch.
//!
//! The patch's subjects are listed, and the candidates in range of the box around them are packed.
//! If the subjects are many and spread out, they are halved like a k-d tree, and each half packs
//! its own candidates from those of the whole. Then they are tested a chunk at a time.

use std::ops::{ControlFlow, Range};

use glam::{Vec3, Vec3A};
use gridforge_core::internal::AabbMath;
use gridforge_core::{Aabb, GridWorld};
use gridforge_trace::shape::{Shape, Sphere};

use super::nearest::Ranking;
use super::patches::Patch;
use super::query::Reach;
use super::{BatchQuery, NearbyHits};
use crate::kernel::{Candidates, Probe, Subject};
use crate::query::HitSource;
use crate::scratch::ScratchPool;
use crate::store::{BlockList, Lane, Store, Walk};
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
    blocks: Vec<u32>,
    /// The radius that the candidates were packed for.
    radius: f32,
    candidates: Vec<Candidates>,
    parts: Vec<Part>,
    /// The neighbours of the current chunk, and where each subject's end.
    found: Vec<Lane>,
    ends: [usize; CHUNK],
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
        let (mut scratch, mut flow) = (self.pool.take::<Scratch>(), ControlFlow::Continue(()));
        'all: for patch in patches {
            self.open(patch, &mut scratch);
            while let Some(chunk) = self.next_chunk(&mut scratch) {
                let mut start = 0;
                for (&Subject { position, lane, .. }, &end) in
                    scratch.subjects[chunk].iter().zip(&scratch.ends)
                {
                    flow = f(
                        source.hit(lane, position),
                        NearbyHits::new(source, position, &scratch.found[start..end]),
                    );
                    if flow.is_break() {
                        break 'all;
                    }
                    start = end;
                }
            }
        }
        self.pool.put_back(scratch);
        flow
    }

    /// Lists the subjects of a patch, and packs their candidates.
    #[inline(never)]
    fn open(&self, patch: Patch, scratch: &mut Scratch) {
        let Scratch { subjects, blocks, candidates, parts, ranking, .. } = scratch;
        let (tree, columns, query) =
            (&self.store.trees[patch.tree], self.store.lanes.columns(), &self.query);
        subjects.clear();
        parts.clear();
        ranking.forget();
        for leaf in tree.leaves_of(patch.buckets) {
            let subject = |lane| Subject {
                position: columns.position(lane),
                lane,
                ordinal: columns.owner(lane).bits(),
            };
            subjects.extend(tree[leaf].lanes().map(subject));
        }
        if !self.store.entries.extras.is_empty() || !query.subjects.is_all() {
            subjects.retain(|it| {
                columns.owner(it.lane).is_home() && query.subjects.contains(columns.group(it.lane))
            });
        }
        let Some(first) = subjects.first() else { return };

        let area = around(subjects);
        scratch.radius = query.radius.map_or(0.0, |radius| match query.reach {
            Reach::Nearest(k) => self.trial_radius(first.position, k).min(radius),
            Reach::All | Reach::Ahead => radius,
        });
        blocks.clear();
        if query.radius.is_some() {
            self.list_blocks(area, scratch.radius, blocks);
        }
        candidates.resize_with(candidates.len().max(1), Candidates::default);
        candidates[0].gather(self.store.simd, probe(area, scratch.radius), columns.blocks, blocks);
        if !query.others.is_all() {
            candidates[0].retain(|lane| query.others.contains(columns.group(lane)));
        }
        parts.push(Part {
            subjects: 0..subjects.len(),
            depth: 0,
            is_ready: subjects.len() <= CHUNK,
        });
    }

    /// Lists the blocks that can have a neighbour of anyone in `area`.
    fn list_blocks(&self, area: Aabb, radius: f32, blocks: &mut Vec<u32>) {
        let mut bounds = area.grown(Sphere::new(Vec3::ZERO, radius).bounds().max);
        if self.query.reach == Reach::Ahead {
            bounds.min.z = area.min.z;
        }
        let mut walk =
            Walk::new(self.store, self.world, bounds.into(), self.query.others.summary());
        let mut list: BlockList = [0; _];
        while !walk.is_done() {
            let len = walk.list_blocks(&mut list);
            blocks.extend_from_slice(&list[..len]);
        }
    }

    /// Finds the neighbours of the patch's next subjects, and returns which those are.
    #[inline(never)]
    fn next_chunk(&self, scratch: &mut Scratch) -> Option<Range<usize>> {
        let Part { subjects: mut chunk, depth, .. } = self.next_ready_part(scratch)?;
        let Scratch { subjects, radius, candidates, parts, found, ends, ranking, .. } = scratch;
        if chunk.len() > CHUNK {
            parts.push(Part { subjects: chunk.start + CHUNK..chunk.end, depth, is_ready: true });
            chunk.end = chunk.start + CHUNK;
        }
        let (candidates, subjects, simd) =
            (&candidates[depth], &subjects[chunk.clone()], self.store.simd);
        match self.query.reach {
            Reach::All => {
                candidates.neighbors::<false>(simd, subjects, *radius * *radius, found, ends)
            }
            Reach::Ahead => {
                candidates.neighbors::<true>(simd, subjects, *radius * *radius, found, ends)
            }
            Reach::Nearest(k) => {
                found.clear();
                for (subject, end) in subjects.iter().zip(ends) {
                    found.extend(ranking.nearest(self, subject, k, candidates, *radius));
                    *end = found.len();
                }
            }
        }
        Some(chunk)
    }

    /// Halves the next part for as long as that makes its surroundings smaller.
    fn next_ready_part(&self, scratch: &mut Scratch) -> Option<Part> {
        let Scratch { subjects, radius, candidates, parts, .. } = scratch;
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
                half.gather_from(self.store.simd, probe(area, *radius), whole);
            }
            if end - start <= CHUNK || area.size().max_element() <= *radius * 0.5 {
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

fn probe(target: Aabb, radius: f32) -> Probe<Aabb> {
    Probe { target, limit: radius * radius }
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
