//! The pages that a navigator has read, and a search's way from one to the next.
//!
//! A search *visits* a page to read its bits, and *enters* it to take steps there, which needs its exits too.
//! Either brings it up to date, once for each search.

use glam::IVec3;
use gridforge_core::internal::{
    GridIndexing, GridWrapping, Lattice, MapReader, TerrainDigest, push_compact,
};
use gridforge_core::{Aabb, Grid, ObstacleMask, Voxel, Wrap};
use hashbrown::HashMap;

use super::directions::Direction;
use super::layout::{Layout, PageKey};
use super::page::Page;
use super::read::read;
use crate::GridTracer;
use crate::metric::place_of;
use crate::reach::walker::Walker;

const UNLINKED: u32 = u32::MAX;
/// After this many changes, all pages are read again.
const MAX_CHANGES: usize = 2048;

/// A cell that is a page's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::reach) struct Cell {
    pub page: u32,
    pub x: u32,
    pub z: u32,
}

/// The first four are numbered as the straight directions are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    PosX,
    NegX,
    PosZ,
    NegZ,
    Above,
    Below,
}

impl Side {
    pub const VERTICAL: [Self; 2] = [Self::Above, Self::Below];

    /// 1 for above and -1 for below.
    #[inline]
    pub fn rise(self) -> i32 {
        if self == Self::Above { 1 } else { -1 }
    }
}

impl Page {
    #[inline]
    pub(super) fn has_layer_on(&self, side: Side) -> bool {
        self.has_layer[usize::from(side == Side::Below)]
    }
}

/// What the cache knows about a page.
#[derive(Clone, Copy, Debug, Default)]
struct Entry {
    /// The page on each side, once that was needed.
    links: [u32; 6],
    /// The numbers of the last searches that visited it, entered it, found it changed, and found its exits.
    visited: u64,
    entered: u64,
    changed: u64,
    exits_found: u64,
    /// How many layers above and below those exits depend on.
    layers: [u32; 2],
    /// How many changes there had been when it was last known to be right.
    changes_seen: u64,
}

#[derive(Clone, Debug, Default)]
pub(in crate::reach) struct PageCache {
    /// What it was last used with.
    terrain: Option<(TerrainDigest, ObstacleMask, Wrap)>,
    pub(super) layouts: Vec<Layout>,
    layout_numbers: HashMap<(Lattice, bool), u32>,
    pages: Vec<Page>,
    entries: Vec<Entry>,
    numbers: HashMap<PageKey, u32>,
    /// The boxes around the latest changes, and how many there were before those.
    changes: Vec<Aabb>,
    earlier_changes: u64,
    searches: u64,
    /// The steps from irregular cells that a ball has room for. Any change clears it.
    pub(super) swept: HashMap<Cell, u32>,
}

impl PageCache {
    /// Catches up with a world, and starts over if it holds more than about `max_bytes`. Returns whether
    /// anything that was worked out from its pages may no longer hold.
    pub fn follow(&mut self, GridTracer { world, mask }: GridTracer, max_bytes: u64) -> bool {
        let now = (TerrainDigest::of(world), mask, world.wrap());
        let is_full = self.pages.len() as u64 * Page::BYTES > max_bytes;
        let Some(before) = self.terrain.replace(now).filter(|it| it.2 == now.2 && !is_full) else {
            *self = Self { terrain: Some(now), earlier_changes: 1, ..Self::default() };
            return true;
        };
        if before == now {
            return false;
        }
        self.swept.clear();
        match before.0.changes_since(world) {
            Some(changes) if before.1 == mask && self.changes.len() < MAX_CHANGES => {
                self.changes.extend(changes);
            }
            _ => {
                self.earlier_changes = self.change_count() + 1;
                self.changes.clear();
            }
        }
        true
    }

    fn change_count(&self) -> u64 {
        self.earlier_changes + self.changes.len() as u64
    }
}

/// The pages, as one call of a navigator sees them.
pub(in crate::reach) struct Pages<'a, 'w> {
    pub tracer: GridTracer<'w>,
    pub walker: Walker,
    /// How many pages the current search has come to, and about how much memory they take.
    pub count: u64,
    pub bytes: u64,
    /// Whether a cell had more steps than can be listed, so that no answer is sure.
    pub has_lost_steps: bool,
    pub(super) cache: &'a mut PageCache,
    is_upright: bool,
    /// A reader of the lattice that the call began on, and the number of that one's layout.
    pub(super) reader: MapReader<'w>,
    pub(super) home: u32,
}

impl<'a, 'w> Pages<'a, 'w> {
    /// The cache must have [followed](PageCache::follow) the tracer.
    pub fn new(
        tracer: GridTracer<'w>,
        walker: Walker,
        cache: &'a mut PageCache,
        start: Voxel<'w>,
    ) -> Self {
        let has_neighbor = |axis: IVec3| {
            let exists = |step| tracer.world.offset_voxel(start.world_index(), step).is_some();
            start.grid().geometry().period().length().dot(axis) != 1
                && (exists(axis) || exists(-axis))
        };
        let is_upright =
            walker.ground.is_none() && !has_neighbor(IVec3::Z) && has_neighbor(IVec3::Y);
        let reader = MapReader::new(tracer.world, start.grid());
        let mut pages = Self {
            tracer,
            walker,
            count: 0,
            bytes: 0,
            has_lost_steps: false,
            cache,
            is_upright,
            reader,
            home: 0,
        };
        pages.home = pages.layout_of(start.grid());
        pages.begin_search();
        pages
    }

    /// Starts to count anew.
    pub fn begin_search(&mut self) {
        self.cache.searches += 1;
        self.count = 0;
        self.bytes = 0;
    }

    pub fn layouts(&self) -> &[Layout] {
        &self.cache.layouts
    }

    #[inline]
    pub fn layout(&self, page: u32) -> &Layout {
        &self.cache.layouts[self.page(page).layout as usize]
    }

    #[inline]
    pub fn page(&self, page: u32) -> &Page {
        &self.cache.pages[page as usize]
    }

    #[inline]
    pub fn page_mut(&mut self, page: u32) -> &mut Page {
        &mut self.cache.pages[page as usize]
    }

    /// The number of the layout that this call reads a grid in.
    pub fn layout_of(&mut self, grid: &Grid) -> u32 {
        let PageCache { layouts, layout_numbers, .. } = self.cache;
        let geometry = grid.geometry();
        let is_upright = self.is_upright && !geometry.is_hex();
        *layout_numbers.entry((*geometry.lattice(), is_upright)).or_insert_with(|| {
            layouts.push(Layout::new(*geometry.lattice(), *geometry.period(), is_upright));
            layouts.len() as u32 - 1
        })
    }

    /// Enters a voxel's page.
    pub fn cell_of(&mut self, voxel: &Voxel) -> Cell {
        let is_home = voxel.grid().geometry().lattice() == self.reader.lattice();
        let layout = if is_home { self.home } else { self.layout_of(voxel.grid()) };
        self.cell_at(layout, self.cache.layouts[layout as usize].swizzle(place_of(voxel)))
    }

    /// Enters a point's page.
    pub fn cell_at(&mut self, layout: u32, point: IVec3) -> Cell {
        let (corner, cell) = self.cache.layouts[layout as usize].split(point);
        let page = self.number_of((layout, corner));
        self.enter(page);
        Cell { page, x: cell.x, z: cell.y }
    }

    #[inline]
    pub fn point_of(&self, Cell { page, x, z }: Cell) -> IVec3 {
        self.page(page).corner + IVec3::new(x as i32, 0, z as i32)
    }

    #[inline]
    pub fn is_open(&self, Cell { page, x, z }: Cell) -> bool {
        self.page(page).open[0].has(x, z)
    }

    /// Enters the page next to one, in a straight direction.
    #[inline]
    pub fn beside(&mut self, page: u32, direction: usize) -> u32 {
        let next = self.cache.entries[page as usize].links[direction];
        match self.cache.entries.get(next as usize) {
            Some(entry) if entry.entered == self.cache.searches => next,
            _ => self.first_beside(page, direction),
        }
    }

    /// Visits the page above or below one.
    #[inline]
    pub(super) fn peek(&mut self, page: u32, side: Side) -> u32 {
        let next = self.cache.entries[page as usize].links[side as usize];
        match self.cache.entries.get(next as usize) {
            Some(entry) if entry.visited == self.cache.searches => next,
            _ => self.first_peek(page, side),
        }
    }

    /// Where the level part of a direction leads.
    #[inline(always)]
    pub fn step(&mut self, Cell { mut page, x, z }: Cell, direction: Direction) -> Cell {
        let IVec3 { x: along_x, z: along_z, .. } = direction.step();
        let mut cell = [x.wrapping_add_signed(along_x), z.wrapping_add_signed(along_z)];
        let size = self.page(page).size;
        if (cell[0].wrapping_sub(1) < size.x) & (cell[1].wrapping_sub(1) < size.y) {
            return Cell { page, x: cell[0], z: cell[1] };
        }
        for (axis, at) in cell.iter_mut().enumerate() {
            if *at == 0 {
                page = self.beside(page, 2 * axis + 1);
                *at = self.page(page).size[axis];
            } else if *at > self.page(page).size[axis] {
                page = self.beside(page, 2 * axis);
                *at = 1;
            }
        }
        Cell { page, x: cell[0], z: cell[1] }
    }

    #[cold]
    fn first_beside(&mut self, page: u32, direction: usize) -> u32 {
        let next = self.link(page, [Side::PosX, Side::NegX, Side::PosZ, Side::NegZ][direction]);
        self.enter(next);
        next
    }

    #[cold]
    fn first_peek(&mut self, page: u32, side: Side) -> u32 {
        let next = self.link(page, side);
        self.visit(next);
        next
    }

    fn link(&mut self, page: u32, side: Side) -> u32 {
        if self.cache.entries[page as usize].links[side as usize] == UNLINKED {
            let Page { layout, corner, size, .. } = *self.page(page);
            let beyond = match side {
                Side::PosX => [size.x as i32 + 1, 0, 1],
                Side::NegX => [0, 0, 1],
                Side::PosZ => [1, 0, size.y as i32 + 1],
                Side::NegZ => [1, 0, 0],
                Side::Above => [1, 1, 1],
                Side::Below => [1, -1, 1],
            };
            let next =
                self.number_of((layout, self.layout(page).split(corner + IVec3::from(beyond)).0));
            self.cache.entries[page as usize].links[side as usize] = next;
        }
        self.cache.entries[page as usize].links[side as usize]
    }

    fn number_of(&mut self, key: PageKey) -> u32 {
        let PageCache { layouts, pages, entries, numbers, .. } = self.cache;
        *numbers.entry(key).or_insert_with(|| {
            push_compact(pages, Page::new(key, &layouts[key.0 as usize], &self.walker), 1024);
            entries.push(Entry { links: [UNLINKED; 6], ..Entry::default() });
            pages.len() as u32 - 1
        })
    }

    #[inline]
    fn visit(&mut self, page: u32) {
        let searches = self.cache.searches;
        let entry = &mut self.cache.entries[page as usize];
        if std::mem::replace(&mut entry.visited, searches) == searches {
            return;
        }
        self.count += 1;
        self.bytes += Page::BYTES;
        if self.cache.entries[page as usize].changes_seen != self.cache.change_count() {
            self.refresh(page);
        }
    }

    /// Reads a page again if a change that it has not seen touches it.
    #[inline(never)]
    fn refresh(&mut self, number: u32) {
        let change_count = self.cache.change_count();
        let PageCache { layouts, pages, entries, changes, earlier_changes, searches, .. } =
            self.cache;
        let entry = &mut entries[number as usize];
        let page = &mut pages[number as usize];
        let touches_it = |change| self.tracer.world.pieces_of(page.sources).intersects(change);
        let is_stale = std::mem::replace(&mut entry.changes_seen, change_count)
            .checked_sub(*earlier_changes)
            .is_none_or(|seen| changes[seen as usize..].iter().any(touches_it));
        let layout = &layouts[page.layout as usize];
        if is_stale && page.update(&read(self.tracer, layout, &self.walker, page.corner)) {
            entry.changed = *searches;
        }
    }

    #[inline]
    pub fn enter(&mut self, page: u32) {
        if self.cache.entries[page as usize].entered != self.cache.searches {
            self.first_enter(page);
        }
    }

    fn first_enter(&mut self, page: u32) {
        let searches = self.cache.searches;
        self.cache.entries[page as usize].entered = searches;
        self.visit(page);
        if self.has_stale_exits(page) {
            let layers = self.find_exits(page);
            let entry = &mut self.cache.entries[page as usize];
            entry.layers = layers;
            entry.exits_found = searches;
        }
        self.bytes += self.page(page).exits.as_ref().map_or(0, |_| Page::EXITS_BYTES);
    }

    /// It visits only pages that finding the exits would, so the count is the same either way.
    fn has_stale_exits(&mut self, page: u32) -> bool {
        let Entry { changed, exits_found, layers, .. } = self.cache.entries[page as usize];
        changed > exits_found
            || layers != [0; 2]
                && Side::VERTICAL.into_iter().zip(layers).any(|(side, layers)| {
                    let mut next = page;
                    (0..layers).any(|_| {
                        next = self.peek(next, side);
                        self.cache.entries[next as usize].changed > exits_found
                    })
                })
    }
}
