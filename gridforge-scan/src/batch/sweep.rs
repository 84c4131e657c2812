//! The pass that `neighborhoods` and `pairs` share.

use std::ops::Range;

use glam::{Vec3, Vec3A};
use gridforge_core::{Aabb, GridWorld};
use gridforge_trace::shape::{Shape, Sphere};

use super::NearbyHits;
use crate::Hit;
use crate::kernel::{Crowd, LANES, Probe, prefetch};
use crate::query::{GroupSet, Search, warn_unusable};
use crate::store::{Block, LaneRef, ROW_CELLS, Row, RowTable, Store};

/// How many subjects are tested before any is visited, so that the visits' lengths are known early.
/// A larger group is halved, like a k-d tree, for as long as that makes its surroundings smaller.
const CHUNK: usize = 24;

/// An occupant to visit: its lane, counted through the blocks of its cells, and its position.
type Subject = (u32, Vec3);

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

/// One thread's progress through a row, in memory that it reuses.
#[derive(Debug, Default)]
pub(super) struct Scratch<'w> {
    next_cell: usize,
    /// The current cells' blocks, then those around it.
    blocks: Vec<&'w Block>,
    subjects: Vec<Subject>,
    /// Who is in range of all the subjects, then of the half being visited, and so on.
    crowds: Vec<Crowd>,
    /// Subjects still to visit, with the depth of their crowd, and whether that is gathered yet.
    tasks: Vec<(Range<usize>, usize, bool)>,
    /// The neighbours of the current chunk, as places in its crowd, and where each one's end.
    found: Vec<u32>,
    ends: [usize; CHUNK],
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

    /// Calls `f` with each subject in `rows` and its neighbours. Only this much is generic.
    #[inline(always)]
    pub fn visit<O>(
        &self,
        rows: &[&'w Row],
        values: &'w [O],
        mut f: impl FnMut(Hit<'w, O>, NearbyHits<'_, 'w, O>),
    ) {
        let mut scratch = Scratch::default();
        for row in rows {
            scratch.next_cell = 0;
            while let Some((chunk, depth)) = self.next_chunk(row, &mut scratch) {
                let (blocks, mut start) = (&scratch.blocks[..], 0);
                let nobody = NearbyHits::new(&scratch.crowds[depth], blocks, values);
                for (&(number, position), &end) in scratch.subjects[chunk].iter().zip(&scratch.ends)
                {
                    f(
                        Hit::new(LaneRef::among(blocks, number), position, values),
                        nobody.around(position, &scratch.found[start..end]),
                    );
                    start = end;
                }
            }
        }
    }

    fn probe<T>(&self, target: T) -> Probe<T> {
        Probe { target, limit: self.radius.map_or(-1.0, |radius| radius * radius) }
    }

    /// Finds the neighbours of the next subjects of `row`, and returns those with their crowd's depth.
    #[inline(never)]
    fn next_chunk(&self, row: &'w Row, scratch: &mut Scratch<'w>) -> Option<(Range<usize>, usize)> {
        loop {
            let Some((mut range, depth, is_gathered)) = scratch.tasks.pop() else {
                let cell = (scratch.next_cell..ROW_CELLS).find(|&cell| row.cell_len(cell) > 0)?;
                let cells = self.run_of_cells(row, cell);
                scratch.next_cell = cells.end;
                self.open_cells(row, cells, scratch);
                continue;
            };
            let Scratch { subjects, crowds, tasks, found, ends, .. } = scratch;
            if !is_gathered {
                let area = around(&subjects[range.clone()]);
                if depth > 0 {
                    crowds.resize_with(crowds.len().max(depth + 1), Crowd::default);
                    let [whole, part] =
                        crowds.get_disjoint_mut([depth - 1, depth]).expect("both exist");
                    part.gather(self.store.level, self.probe(area), whole.blocks());
                }
                let size = area.size();
                if range.len() > CHUNK
                    && self.radius.is_some_and(|radius| size.max_element() > radius * 0.5)
                {
                    let middle =
                        range.start + halve(&mut subjects[range.clone()], size.max_position());
                    tasks.extend([
                        (middle..range.end, depth + 1, false),
                        (range.start..middle, depth + 1, false),
                    ]);
                    continue;
                }
                if depth > 0 {
                    subjects[range.clone()].sort_unstable_by_key(|subject| subject.0);
                }
            }
            if range.len() > CHUNK {
                tasks.push((range.start + CHUNK..range.end, depth, true));
                range.end = range.start + CHUNK;
            }
            let (crowd, limit) = (&crowds[depth], self.probe(()).limit);
            found.resize(found.len().max(range.len() * (crowd.len + LANES)), 0);
            let centers = subjects[range.clone()].iter().copied().zip(ends);
            if self.is_one_way {
                crowd.neighbors::<true>(self.store.level, centers, limit, found);
            } else {
                crowd.neighbors::<false>(self.store.level, centers, limit, found);
            }
            return Some((range, depth));
        }
    }

    /// The cells from `first` on that can share a crowd: they hold few, and are narrow for the radius.
    #[inline]
    fn run_of_cells(&self, row: &Row, first: usize) -> Range<usize> {
        let cells_per_unit = self.store.rows.table(row.grid).map_or(0.0, RowTable::cells_per_unit);
        let widest = (2.0 * self.radius.unwrap_or(0.0) * cells_per_unit) as usize;
        let (mut end, mut count) = (first + 1, row.cell_len(first));
        while end < ROW_CELLS && end - first < widest && count + row.cell_len(end) <= CHUNK {
            (end, count) = (end + 1, count + row.cell_len(end));
        }
        first..end
    }

    /// Lists the subjects of some cells and gathers their crowd.
    #[inline]
    fn open_cells(&self, row: &'w Row, cells: Range<usize>, scratch: &mut Scratch<'w>) {
        let Scratch { blocks, subjects, crowds, tasks, .. } = scratch;
        let own = row.span(cells.start, cells.end - 1);
        let own_blocks = &row.blocks[own.clone()];
        let lane =
            |number: u32| LaneRef::new(&own_blocks[number as usize / LANES], number as usize);
        // Most callers go on to ask for each subject's slot or group.
        own_blocks.iter().for_each(|block| prefetch(&block.owners));
        subjects.clear();
        for cell in cells {
            let first = ((row.span(cell, cell).start - own.start) * LANES) as u32;
            let numbers = first..first + row.cell_len(cell) as u32;
            subjects.extend(numbers.map(|number| (number, lane(number).position())));
        }
        if self.store.entries.has_extras() || !self.subjects.is_all() {
            subjects.retain(|&(it, _)| {
                lane(it).owner().is_home() && self.subjects.contains(lane(it).group())
            });
        }
        if subjects.is_empty() {
            return;
        }
        let area = around(subjects);
        self.surround(row, own, area, blocks);
        crowds.resize_with(crowds.len().max(2), Crowd::default);
        let [crowd, unfiltered] = crowds.first_chunk_mut().expect("both exist");
        let candidates = blocks.iter().enumerate().map(|(nth, block)| block.candidates(nth));
        if self.others.is_all() {
            crowd.gather(self.store.level, self.probe(area), candidates);
        } else {
            unfiltered.gather(self.store.level, self.probe(area), candidates);
            for (x, &number) in
                unfiltered.axes[0].iter_mut().zip(&unfiltered.numbers[..unfiltered.len])
            {
                *x = if self.others.contains(LaneRef::among(blocks, number).group()) {
                    *x
                } else {
                    f32::NAN
                };
            }
            crowd.gather(self.store.level, self.probe(area), unfiltered.blocks());
        }
        tasks.push((0..subjects.len(), 0, subjects.len() <= CHUNK));
    }

    /// Lists the blocks `own` of `home`, then all others that can be in range of `area`.
    #[inline]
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
        let mut add = |row: &'w Row, span: Range<usize>| {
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
        if !search.each_if_small(&mut add) {
            search.spans().for_each(|(row, span)| add(row, span));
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
fn around(subjects: &[Subject]) -> Aabb {
    let points = subjects.iter().map(|subject| Vec3A::from(subject.1));
    let (min, max) = points.fold((Vec3A::INFINITY, Vec3A::NEG_INFINITY), |(min, max), point| {
        (min.min(point), max.max(point))
    });
    Aabb { min: min.into(), max: max.into() }
}

/// Moves the lower half along `axis` to the front, and returns its size. With no ties, who is in
/// which half does not depend on the standard library's algorithm.
fn halve(subjects: &mut [Subject], axis: usize) -> usize {
    let middle = subjects.len() / 2;
    subjects
        .select_nth_unstable_by(middle, |a, b| a.1[axis].total_cmp(&b.1[axis]).then(a.0.cmp(&b.0)));
    middle
}
