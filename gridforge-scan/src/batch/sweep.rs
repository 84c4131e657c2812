//! The pass that `neighborhoods` and `pairs` share.

use std::ops::Range;

use glam::{Vec3, Vec3A};
use gridforge_core::{Aabb, GridWorld};
use gridforge_trace::shape::{Shape, Sphere};

use super::NearbyHits;
use super::split::{LEAF, Splitter};
use crate::Hit;
use crate::kernel::{LANES, sift_each};
use crate::query::{GroupSet, Search, warn_unusable};
use crate::store::{Block, LaneRef, ROW_CELLS, Row, Store};

/// How many subjects are tested before any is visited, so that the visits' lengths are known early.
const CHUNK: usize = 16;

/// What a pass is looking for.
#[derive(Clone, Copy)]
pub(super) struct Sweep<'w> {
    pub store: &'w Store,
    world: &'w GridWorld,
    /// `None` if it is unusable.
    radius: Option<f32>,
    /// Who is visited.
    pub subjects: GroupSet,
    /// Who they can find.
    pub others: GroupSet,
    /// Whether of each two only one finds the other: the one that is stored first.
    pub is_one_way: bool,
}

/// An occupant to visit.
#[derive(Clone, Copy, Debug)]
pub(super) struct Subject {
    /// Its lane, counted through the blocks of its surroundings.
    pub number: usize,
    pub position: Vec3,
}

/// One thread's progress through a row, in memory that it reuses.
#[derive(Debug, Default)]
pub(super) struct Scratch<'w> {
    next_cell: usize,
    /// The current cell's blocks, then those around it, then empty ones up to a multiple of 8.
    blocks: Vec<&'w Block>,
    /// How many of `blocks` are real.
    block_count: usize,
    /// For each of `blocks`, the lanes in a group that may be found. Empty if all may.
    allowed: Vec<u8>,
    subjects: Vec<Subject>,
    /// The subjects being visited.
    chunk: Range<usize>,
    /// For each of those, a mask for each of `blocks`.
    masks: Vec<u8>,
    splitter: Splitter<'w>,
}

impl<'w> Sweep<'w> {
    pub fn new(store: &'w Store, world: &'w GridWorld, radius: f32) -> Self {
        let flaw = Sphere::new(Vec3::ZERO, radius).flaw().inspect(|flaw| warn_unusable(flaw));
        let radius = flaw.is_none().then_some(radius);
        Self {
            store,
            world,
            radius,
            subjects: GroupSet::ALL,
            others: GroupSet::ALL,
            is_one_way: false,
        }
    }

    /// The rows that have subjects.
    pub fn rows(&self) -> Vec<&'w Row> {
        self.store
            .rows
            .live(self.world)
            .filter(|row| row.groups & self.subjects.row_mask() != 0)
            .collect()
    }

    /// Calls `f` with each subject in `rows` and its neighbours.
    #[inline(always)]
    pub fn visit<O>(
        &self,
        rows: &[&'w Row],
        values: &'w [O],
        scratch: &mut Scratch<'w>,
        mut f: impl FnMut(Hit<'w, O>, NearbyHits<'_, 'w, O>),
    ) {
        for row in rows {
            scratch.next_cell = 0;
            while self.next_chunk(row, scratch) {
                let (blocks, mut masks) = (&scratch.blocks[..], &scratch.masks[..]);
                for &Subject { number, position } in &scratch.subjects[scratch.chunk.clone()] {
                    let me = Hit::new(LaneRef::among(blocks, number), position, values);
                    f(me, NearbyHits::new(blocks, masks, position, values));
                    masks = &masks[blocks.len()..];
                }
            }
        }
    }

    /// Works out the masks of the next subjects of `row`, and returns whether there were any.
    #[inline(never)]
    fn next_chunk(&self, row: &'w Row, scratch: &mut Scratch<'w>) -> bool {
        let (level, limit) = (self.store.level, self.radius.map_or(-1.0, |radius| radius * radius));
        while scratch.chunk.end == scratch.subjects.len() {
            if !scratch.splitter.next_leaf(level, limit, &mut scratch.subjects, &mut scratch.blocks)
            {
                let Some(cell) =
                    (scratch.next_cell..ROW_CELLS).find(|&cell| row.cell_len(cell) > 0)
                else {
                    return false;
                };
                scratch.next_cell = cell + 1;
                self.open_cell(row, cell, scratch);
            }
            self.prepare(scratch);
        }
        let Scratch { blocks, block_count, allowed, subjects, chunk, masks, .. } = scratch;
        *chunk = chunk.end..subjects.len().min(chunk.end + CHUNK);
        let subjects = &subjects[chunk.clone()];
        masks.clear();
        masks.resize(subjects.len() * blocks.len(), 0);
        let centers = subjects.iter().map(|subject| subject.position);
        sift_each(
            level,
            centers.zip(masks.chunks_mut(blocks.len())),
            limit,
            &blocks[..*block_count],
        );
        for (subject, masks) in subjects.iter().zip(masks.chunks_mut(blocks.len())) {
            let (block, lane) = (subject.number / LANES, subject.number % LANES);
            if self.is_one_way {
                masks[..block].iter_mut().for_each(|mask| *mask = 0);
            }
            masks[block] &= if self.is_one_way { 0xfe << lane } else { !(1 << lane) };
            masks.iter_mut().zip(&*allowed).for_each(|(mask, allowed)| *mask &= allowed);
        }
        true
    }

    #[inline]
    fn open_cell(&self, row: &'w Row, cell: usize, scratch: &mut Scratch<'w>) {
        let Scratch { blocks, subjects, splitter, .. } = scratch;
        let own = row.span(cell, cell);
        let lane = |number| LaneRef::new(&row.blocks[own.start + number / LANES], number);
        subjects.clear();
        subjects.extend(
            (0..row.cell_len(cell))
                .map(|number| Subject { number, position: lane(number).position() }),
        );
        if self.store.entries.has_extras() || !self.subjects.is_all() {
            subjects.retain(|it| {
                lane(it.number).owner().is_home() && self.subjects.contains(lane(it.number).group())
            });
        }
        if subjects.is_empty() {
            return;
        }
        let area = around(subjects);
        self.surround(row, own, area, blocks);
        if subjects.len() > 4 * LEAF
            && self.radius.is_some_and(|radius| (area.max - area.min).max_element() > 4.0 * radius)
        {
            splitter.start(subjects, blocks);
        }
    }

    /// Readies new subjects and blocks for their first chunk.
    #[inline]
    fn prepare(&self, scratch: &mut Scratch<'w>) {
        (scratch.chunk, scratch.block_count) = (0..0, scratch.blocks.len());
        scratch.allowed.clear();
        if !self.others.is_all() {
            scratch.allowed.resize(scratch.block_count, u8::MAX);
            self.others.narrow(&scratch.blocks, &mut scratch.allowed);
        }
        scratch.blocks.extend([&Block::EMPTY; 8]);
        scratch.blocks.truncate(scratch.block_count.next_multiple_of(8));
    }

    /// Lists the blocks `own` of `home`, then all others that can be in range of `area`.
    fn surround(&self, home: &'w Row, own: Range<usize>, area: Aabb, blocks: &mut Vec<&'w Block>) {
        blocks.clear();
        blocks.extend(&home.blocks[own.clone()]);
        let Some(radius) = self.radius else { return };
        let bounds = area.grown(Sphere::new(Vec3::ZERO, radius).bounds().max).into();
        let search = Search {
            rows: &self.store.rows,
            world: self.world,
            bounds,
            groups: self.others.row_mask(),
        };
        let order = |row: &Row| (row.grid.slot(), row.place.z, row.place.y, row.place.x);
        let add = |blocks: &mut Vec<_>, row: &'w Row, span: Range<usize>| {
            if std::ptr::eq(row, home) {
                let before = if self.is_one_way { own.start } else { span.start.min(own.start) };
                blocks.extend(&row.blocks[before..own.start]);
                blocks.extend(&row.blocks[own.end..span.end.max(own.end)]);
            } else if !self.is_one_way || order(row) > order(home) {
                blocks.extend(&row.blocks[span.clone()]);
            }
            // The next cell's surroundings reach a little further along each row.
            Block::prefetch_first(&row.blocks[span.end..]);
        };
        if !search.each_if_small(
            #[inline(always)]
            |row, span| add(blocks, row, span),
        ) {
            blocks.truncate(own.len());
            search.spans().for_each(|(row, span)| add(blocks, row, span));
        }
    }
}

impl std::fmt::Debug for Sweep<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Sweep").field("radius", &self.radius).finish_non_exhaustive()
    }
}

/// The box around some subjects.
#[inline]
pub(super) fn around(subjects: &[Subject]) -> Aabb {
    let (min, max) = subjects
        .iter()
        .map(|subject| Vec3A::from(subject.position))
        .fold((Vec3A::INFINITY, Vec3A::NEG_INFINITY), |(min, max), point| {
            (min.min(point), max.max(point))
        });
    Aabb { min: min.into(), max: max.into() }
}
