//! The pages that a navigator has read, and a search's way from one to the next.

use glam::IVec2;
use hashbrown::HashMap;

use super::layout::Layout;
use super::moves::{Moves, STEPS, moves};
use super::page::Page;
use crate::flat::FlatMap;
use crate::reach::walker::Gait;

/// How many voxels of the limit a page counts for: one for each row.
pub(super) const PAGE_WORTH: u64 = 64;
const UNLINKED: u32 = u32::MAX;

/// A cell that is a page's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Spot {
    pub page: u32,
    /// Its x and z.
    pub cell: [u32; 2],
}

#[derive(Clone, Copy, Debug)]
struct Tab {
    /// The page in each straight direction, once that was needed.
    links: [u32; 4],
    /// The last search that came to the page.
    visited: u64,
}

#[derive(Clone, Debug, Default)]
pub(in crate::reach) struct Atlas {
    layout: Layout,
    pages: Vec<Page>,
    tabs: Vec<Tab>,
    numbers: HashMap<IVec2, u32>,
    searches: u64,
    /// How many searches there had been when the terrain last changed.
    changed: u64,
}

impl Atlas {
    /// Gets ready for a map. Returns whether it has dropped its pages: they were cut for another, or it
    /// has more than one search may read.
    pub fn adopt(&mut self, map: &FlatMap, has_changed: bool, max_voxels: u32) -> bool {
        let layout = Layout::of(map);
        let most = (u64::from(max_voxels) / PAGE_WORTH).max(1024);
        let starts_over = layout != self.layout || self.pages.len() as u64 > most;
        if starts_over {
            *self = Self { layout, ..Self::default() };
        } else if has_changed {
            self.changed = self.searches;
        }
        starts_over
    }

    /// What all pages of a map count for.
    pub fn worth_of(map: &FlatMap) -> u64 {
        let [first, last] = map.corners().map(|corner| Layout::of(map).split(corner).0);
        (last - first + 1).as_dvec2().element_product() as u64 * PAGE_WORTH
    }
}

/// One search of a flat map.
pub(in crate::reach) struct Flat<'a, 'w> {
    pub(super) map: FlatMap<'w>,
    pub(super) gait: Gait,
    pub(super) moves: &'static Moves,
    pub(super) layout: Layout,
    /// How many pages it has come to.
    pub(super) visited: u64,
    atlas: &'a mut Atlas,
}

impl<'a, 'w> Flat<'a, 'w> {
    pub fn new(map: FlatMap<'w>, gait: Gait, atlas: &'a mut Atlas) -> Self {
        atlas.searches += 1;
        Self {
            map,
            gait,
            moves: moves(gait.has_diagonals),
            layout: atlas.layout,
            visited: 0,
            atlas,
        }
    }

    #[inline(always)]
    pub(super) fn page(&self, page: u32) -> &Page {
        &self.atlas.pages[page as usize]
    }

    pub(super) fn page_mut(&mut self, page: u32) -> &mut Page {
        &mut self.atlas.pages[page as usize]
    }

    pub(super) fn spot_at(&mut self, place: IVec2) -> Spot {
        let (key, cell) = self.layout.split(place);
        let page = self.number_of(key);
        self.visit(page);
        Spot { page, cell: cell.as_uvec2().into() }
    }

    #[inline(always)]
    pub(super) fn place_of(&self, Spot { page, cell: [x, z] }: Spot) -> IVec2 {
        self.page(page).corner + IVec2::new(x as i32, z as i32)
    }

    /// The directions worth taking from a spot, as bits.
    #[inline(always)]
    pub(super) fn moves_at(&self, Spot { page, cell: [x, z] }: Spot, arrival: u8) -> u8 {
        self.moves[usize::from(arrival)][self.page(page).around(x, z)]
    }

    /// The page next to one, in a straight direction.
    #[inline(always)]
    pub(super) fn beside(&mut self, page: u32, direction: usize) -> u32 {
        let next = self.atlas.tabs[page as usize].links[direction];
        match self.atlas.tabs.get(next as usize) {
            Some(tab) if tab.visited == self.atlas.searches => next,
            _ => self.first_beside(page, direction),
        }
    }

    #[inline(always)]
    pub(super) fn step(&mut self, Spot { mut page, mut cell }: Spot, direction: usize) -> Spot {
        for axis in 0..2 {
            cell[axis] = cell[axis].wrapping_add_signed(STEPS[direction][axis]);
            if cell[axis] == 0 {
                page = self.beside(page, 2 * axis + 1);
                cell[axis] = self.page(page).size[axis] as u32;
            } else if cell[axis] > self.page(page).size[axis] as u32 {
                (page, cell[axis]) = (self.beside(page, 2 * axis), 1);
            }
        }
        Spot { page, cell }
    }

    #[cold]
    fn first_beside(&mut self, page: u32, direction: usize) -> u32 {
        let mut next = self.atlas.tabs[page as usize].links[direction];
        if next == UNLINKED {
            next = self.number_of(self.layout.beside(self.page(page).key, direction));
            self.atlas.tabs[page as usize].links[direction] = next;
        }
        self.visit(next);
        next
    }

    fn number_of(&mut self, key: IVec2) -> u32 {
        let Atlas { layout, pages, tabs, numbers, .. } = self.atlas;
        *numbers.entry(key).or_insert_with(|| {
            pages.push(Page::new(layout, key));
            tabs.push(Tab { links: [UNLINKED; 4], visited: 0 });
            pages.len() as u32 - 1
        })
    }

    /// Makes sure that a page is up to date, and counts it once.
    fn visit(&mut self, page: u32) {
        let Atlas { pages, tabs, searches, changed, .. } = self.atlas;
        let visited = std::mem::replace(&mut tabs[page as usize].visited, *searches);
        self.visited += u64::from(visited != *searches);
        if visited <= *changed {
            pages[page as usize].refresh(&self.map, self.gait);
        }
    }
}
