//! The connected parts of a page.
//!
//! A diagonal step needs the two straight ways round it, so voxels are connected exactly when straight
//! steps connect them. The open *runs* of each row are joined to those of the row before that they overlap.

use std::ops::ControlFlow;

use glam::IVec2;

use super::atlas::{Flat, PAGE_WORTH, Spot};
use super::page::Page;
use crate::flat::ones;
use crate::reach::regions::Graph;

/// A part is named after its first run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::reach) struct Part {
    page: u32,
    run: u16,
}

/// A stretch of a page's edge that can be crossed.
#[derive(Clone, Copy, Debug)]
struct Exit {
    part: u16,
    direction: u8,
    /// Its first cell.
    cell: [u8; 2],
}

/// They are worked out when they are first needed.
#[derive(Clone, Debug, Default)]
pub(super) struct Parts {
    /// The number of the first run of each row.
    first_runs: Vec<u16>,
    /// The part of each run.
    parts: Vec<u16>,
    /// Sorted by part.
    exits: Vec<Exit>,
}

#[inline]
fn starts(line: u64) -> u64 {
    line & !(line << 1)
}

impl Parts {
    pub fn clear(&mut self) {
        self.first_runs.clear();
        self.parts.clear();
        self.exits.clear();
    }

    fn work_out(page: &mut Page) {
        if page.parts.first_runs.is_empty() {
            let mut parts = std::mem::take(&mut page.parts);
            parts.join_runs(page);
            parts.list_exits(page);
            page.parts = parts;
        }
    }

    /// The run that holds an open cell.
    #[inline]
    fn run_at(&self, page: &Page, [x, z]: [u32; 2]) -> usize {
        let begun = starts(page.lines[0][z as usize] & page.own[0]) << (63 - x);
        usize::from(self.first_runs[z as usize - 1]) + begun.count_ones() as usize - 1
    }

    fn join_runs(&mut self, page: &Page) {
        let mut before = 0;
        for z in 1..=page.size.y as u32 {
            let row = page.lines[0][z as usize] & page.own[0];
            let first = self.parts.len() as u16;
            self.first_runs.push(first);
            self.parts.extend(first..first + starts(row).count_ones() as u16);
            for x in ones(starts(row & before)) {
                let [a, b] = [z - 1, z].map(|z| self.root(self.run_at(page, [x, z])));
                self.parts[a.max(b)] = a.min(b) as u16;
            }
            before = row;
        }
        // Each run points to an earlier one, which by then points to their part.
        for run in 0..self.parts.len() {
            self.parts[run] = self.parts[usize::from(self.parts[run])];
        }
    }

    #[inline]
    fn root(&mut self, mut run: usize) -> usize {
        while usize::from(self.parts[run]) != run {
            self.parts[run] = self.parts[usize::from(self.parts[run])];
            run = self.parts[run].into();
        }
        run
    }

    fn list_exits(&mut self, page: &Page) {
        for direction in 0..4 {
            let (axis, side) = (direction / 2, page.size[direction / 2] as usize);
            let [edge, rim] = if direction % 2 == 0 { [side, side + 1] } else { [1, 0] };
            let lines = &page.lines[1 - axis];
            for along in ones(starts(lines[edge] & lines[rim] & page.own[1 - axis])) {
                let mut cell = [along; 2];
                cell[axis] = edge as u32;
                let part = self.parts[self.run_at(page, cell)];
                self.exits.push(Exit {
                    part,
                    direction: direction as u8,
                    cell: cell.map(|it| it as u8),
                });
            }
        }
        self.exits.sort_unstable_by_key(|exit| (exit.part, exit.direction, exit.cell));
    }
}

impl Flat<'_, '_> {
    /// The part that holds an open place.
    pub fn part_at(&mut self, place: IVec2) -> Part {
        let spot = self.spot_at(place);
        self.part_of(spot)
    }

    fn part_of(&mut self, Spot { page, cell }: Spot) -> Part {
        Parts::work_out(self.page_mut(page));
        let parts = &self.page(page).parts;
        Part { page, run: parts.parts[parts.run_at(self.page(page), cell)] }
    }
}

impl Graph for Flat<'_, '_> {
    type Node = Part;

    const WORTH: u64 = PAGE_WORTH;

    fn try_each_neighbor(
        &mut self,
        Part { page, run }: Part,
        target: Part,
        mut f: impl FnMut(Part, f32) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let mut nth = self.page(page).parts.exits.partition_point(|exit| exit.part < run);
        while let Some(&exit) = self.page(page).parts.exits.get(nth).filter(|exit| exit.part == run)
        {
            let beyond =
                self.step(Spot { page, cell: exit.cell.map(u32::from) }, exit.direction.into());
            let gap = self.layout.gap(self.page(beyond.page).corner, self.page(target.page).corner);
            f(self.part_of(beyond), gap.as_vec2().length_squared())?;
            nth += 1;
        }
        ControlFlow::Continue(())
    }
}
