//! The connected components of a page.
//!
//! A diagonal step needs the two straight ways round it, so cells are connected exactly when steps across
//! faces connect them. The open *runs* of each row are joined to those of the row before that they touch.
//! An irregular cell is a component by itself.

use glam::IVec3;

use super::bitboard::Bitboard;
use super::cache::{Cell, Pages, Side};
use super::directions::Direction;
use super::layout::{DEEP_PAGE_WEIGHT, PAGE_WEIGHT};
use super::page::Page;
use super::steps::{Edge, Way};
use crate::bit_rows::ones;

/// A component is named after its first run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::reach) struct Component {
    page: u32,
    run: u16,
}

/// Steps that may leave a component. Of those that lead to one other, not all are listed.
#[derive(Clone, Copy, Debug)]
struct Portal {
    component: u16,
    x: u8,
    z: u8,
    directions: u32,
}

/// They are worked out when they are first needed.
#[derive(Clone, Debug, Default)]
pub(super) struct Components {
    /// The number of the first run of each row.
    first_runs: Vec<u16>,
    /// The component of each run.
    components: Vec<u16>,
    /// Sorted by component.
    portals: Vec<Portal>,
}

#[inline]
fn starts(line: u64) -> u64 {
    line & !(line << 1)
}

impl Page {
    /// The open cells of a row that are its own and not irregular, and the first cell of each run.
    #[inline]
    fn runs(&self, z: u32) -> (u64, u64) {
        let open = self.open[0].0[z as usize % 64] & self.own[0];
        let irregular = self.irregular.as_ref().map_or(0, |cells| cells.0[z as usize % 64]);
        let regular = open & !irregular;
        (regular, starts(regular) | open & irregular)
    }
}

impl Components {
    pub fn clear(&mut self) {
        self.first_runs.clear();
        self.components.clear();
        self.portals.clear();
    }

    /// The run that holds an open cell.
    #[inline]
    fn run_at(&self, page: &Page, x: u32, z: u32) -> usize {
        let begun = page.runs(z).1 << (63 - x);
        usize::from(self.first_runs[z as usize - 1]) + begun.count_ones() as usize - 1
    }

    fn join_runs(&mut self, page: &Page) {
        let mut before = 0;
        for z in 1..=page.size.y {
            let (row, firsts) = page.runs(z);
            let first = self.components.len() as u16;
            self.first_runs.push(first);
            self.components.extend(first..first + firsts.count_ones() as u16);
            for skew in 0..=u32::from(page.is_hex) {
                for x in ones(starts(row & before >> skew)) {
                    let a = self.root(self.run_at(page, x + skew, z - 1));
                    let b = self.root(self.run_at(page, x, z));
                    self.components[a.max(b)] = a.min(b) as u16;
                }
            }
            before = row;
        }
        // Each run points to an earlier one, which by then points to their component.
        for run in 0..self.components.len() {
            self.components[run] = self.components[usize::from(self.components[run])];
        }
    }

    #[inline]
    fn root(&mut self, mut run: usize) -> usize {
        while usize::from(self.components[run]) != run {
            self.components[run] = self.components[usize::from(self.components[run])];
            run = self.components[run].into();
        }
        run
    }

    fn add_portal(&mut self, page: &Page, x: u32, z: u32, directions: u32) {
        let component = self.components[self.run_at(page, x, z)];
        self.portals.push(Portal { component, x: x as u8, z: z as u8, directions });
    }

    /// `pick` tells which of a row's cells to add, given those that are open and marked.
    fn add_portals(
        &mut self,
        page: &Page,
        marks: &Bitboard,
        pick: fn(u64) -> u64,
        directions: u32,
    ) {
        for z in 1..=page.size.y {
            let cells = marks.0[z as usize] & page.open[0].0[z as usize] & page.own[0];
            ones(pick(cells)).for_each(|x| self.add_portal(page, x, z, directions));
        }
    }

    fn add_portals_at_edges(&mut self, page: &Page) {
        for nth in 0..4 {
            let axis = nth / 2;
            let side = page.size[axis] as usize;
            let [edge, border] = if nth % 2 == 0 { [side, side + 1] } else { [1, 0] };
            let lines = &page.open[1 - axis].0;
            let cells = lines[edge] & page.own[1 - axis];
            let (cells, directions) = if page.is_hex {
                (cells, Direction::LEVEL)
            } else {
                (starts(cells & lines[border]), Direction::new(nth as u32).bit())
            };
            for along in ones(cells) {
                let [x, z] = if axis == 0 { [edge as u32, along] } else { [along, edge as u32] };
                self.add_portal(page, x, z, directions);
            }
        }
    }
}

impl Pages<'_, '_> {
    /// The component that holds an open cell.
    pub fn component_of(&mut self, Cell { page: number, x, z }: Cell) -> Component {
        self.enter(number);
        if self.page(number).components.first_runs.is_empty() {
            self.find_components(number);
        }
        let page = self.page(number);
        Component {
            page: number,
            run: page.components.components[page.components.run_at(page, x, z)],
        }
    }

    #[inline(never)]
    fn find_components(&mut self, number: u32) {
        let mut found = std::mem::take(&mut self.page_mut(number).components);
        found.join_runs(self.page(number));
        found.add_portals_at_edges(self.page(number));
        let mut irregular = self.page(number).irregular.as_deref().copied();
        for (side, direction) in [(Side::Above, Direction::UP), (Side::Below, Direction::DOWN)] {
            if self.walker.ground.is_none() && self.page(number).has_layer_on(side) {
                let next = self.peek(number, side);
                found.add_portals(
                    self.page(number),
                    &self.page(next).open[0],
                    starts,
                    direction.bit(),
                );
                if let Some(&more) = self.page(next).irregular.as_deref() {
                    irregular = Some(irregular.map_or(more, |own| own | more));
                }
            }
        }
        let page = self.page(number);
        if let Some(irregular) = irregular {
            found.add_portals(page, &irregular.dilated(), |cells| cells, u32::MAX);
        }
        if let Some(exits) = page.exits.as_ref().filter(|_| self.walker.ground.is_some()) {
            found.add_portals(page, &exits[0], |cells| cells, !Direction::LEVEL);
        }
        found.portals.sort_unstable_by_key(|it| (it.component, it.directions, it.x, it.z));
        self.page_mut(number).components = found;
    }

    /// Calls `f` with the components that one has a step to, some of them more than once.
    pub fn each_neighbor(
        &mut self,
        Component { page, run }: Component,
        way: Way,
        edges: &mut Vec<Edge>,
        mut f: impl FnMut(&Self, Component),
    ) {
        let mut nth = self.page(page).components.portals.partition_point(|it| it.component < run);
        let mut last = Component { page, run };
        while let Some(&portal) =
            self.page(page).components.portals.get(nth).filter(|it| it.component == run)
        {
            let cell = Cell { page, x: portal.x.into(), z: portal.z.into() };
            self.list_steps(cell, way, portal.directions, edges);
            for edge in &*edges {
                let next = self.component_of(edge.to);
                if std::mem::replace(&mut last, next) != next {
                    f(self, next);
                }
            }
            nth += 1;
        }
    }

    /// The open cells of a row, as bits that count from `first`, and how many of the `count` wanted are in its
    /// page. Given a point, it leaves out those that have a nearer one in their run.
    pub fn nearest_in_row(&self, first: Cell, count: i32, center: Option<IVec3>) -> (u64, i32) {
        let page = self.page(first.page);
        let count = count.min((page.size.x - first.x) as i32 + 1);
        let within = |row: u64| row >> first.x & u64::MAX >> (64 - count);
        let open = within(page.open[0].0[first.z as usize]);
        let Some(center) = center else { return (open, count) };
        let regular = within(page.runs(first.z).0);
        let inner = regular & regular << 1 & regular >> 1;
        // Each row of hexes is shifted by half of one.
        let way = center - self.point_of(first);
        let twice = 2 * way.x + if page.is_hex { way.z } else { 0 };
        let bit = |x: i32| 1u64.unbounded_shl(x.cast_unsigned());
        (open & (!inner | bit(twice >> 1) | bit((twice + 1) >> 1)), count)
    }

    /// A number that grows with the distance between two components' pages.
    pub fn separation(&self, a: Component, b: Component) -> f32 {
        let layout = self.layout(a.page);
        let [from, to] = [a, b].map(|it| self.page(it.page));
        if from.layout == to.layout {
            return layout.gap(from.corner, to.corner).as_vec3().length_squared();
        }
        let [a, b] = [a, b].map(|it| {
            let layout = self.layout(it.page);
            layout.lattice.center(layout.swizzle(self.page(it.page).corner))
        });
        let offset = self.tracer.world.offset(a, b);
        (offset / layout.lattice.size()).length_squared()
    }

    /// What a component counts for in a limit of voxels.
    pub fn weight_of(&self, component: Component) -> u64 {
        let is_deep = self.walker.ground.is_none() && self.page(component.page).exits.is_some();
        if is_deep { DEEP_PAGE_WEIGHT } else { PAGE_WEIGHT }
    }
}
