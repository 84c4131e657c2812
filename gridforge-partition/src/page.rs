//! The values of one type in one grid, in pages of 64 consecutive voxels.

use gridforge_core::internal::{GridIndexing, KeyTable};
use gridforge_core::{Grid, GridId, VoxelIndex, WorldVoxelIndex};

/// Only the values that exist are stored, so a large type on a few voxels wastes nothing.
#[derive(Debug)]
struct Page<T> {
    number: u64,
    /// A bit for each voxel that has a value.
    present: u64,
    values: Vec<T>,
}

gridforge_core::impl_reusing_clone!(Page<T> { number, present, values });

/// How many values come before that of voxel `bit`.
#[inline]
fn rank(present: u64, bit: u32) -> usize {
    // Counting bits takes a dozen instructions on baseline x86-64, and full pages are common.
    if present == u64::MAX {
        bit as usize
    } else {
        (present & !(u64::MAX << bit)).count_ones() as usize
    }
}

/// Numbers the voxels of a grid along x, then y, then z.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Numbering {
    grid: GridId,
    dimensions: [u32; 3],
}

impl Numbering {
    fn of(grid: &Grid) -> Self {
        Self { grid: grid.id(), dimensions: grid.dimensions() }
    }

    /// The page of a voxel and its bit there, if the voxel is within this grid.
    #[inline]
    fn locate(&self, voxel: WorldVoxelIndex) -> Option<(u64, u32)> {
        let ([width, height, depth], VoxelIndex { x, y, z }) = (self.dimensions, voxel.index());
        let (x, y, z) = (x.cast_unsigned(), y.cast_unsigned(), z.cast_unsigned());
        (voxel.grid() == self.grid && x < width && y < height && z < depth).then(|| {
            let number =
                u64::from(x) + u64::from(width) * (u64::from(y) + u64::from(height) * u64::from(z));
            (number / 64, (number % 64) as u32)
        })
    }

    fn voxels(self, page: u64, mut present: u64) -> impl Iterator<Item = WorldVoxelIndex> {
        let [width, height, _] = self.dimensions.map(u64::from);
        std::iter::from_fn(move || {
            let number = page * 64 + u64::from(std::num::NonZero::new(present)?.trailing_zeros());
            present &= present - 1;
            let index = [number % width, number / width % height, number / width / height];
            Some(WorldVoxelIndex::new(self.grid, index.map(|v| v as i32).into()))
        })
    }
}

#[derive(Debug)]
pub(crate) struct Pages<T> {
    numbering: Numbering,
    by_number: KeyTable,
    pages: Vec<Page<T>>,
}

gridforge_core::impl_reusing_clone!(Pages<T> { numbering, by_number, pages });

impl<T> Pages<T> {
    pub fn new(grid: &Grid) -> Self {
        let mut by_number = KeyTable::default();
        by_number.reset(grid.geometry().indices().volume().div_ceil(64));
        Self { numbering: Numbering::of(grid), by_number, pages: Vec::new() }
    }

    pub fn grid(&self) -> GridId {
        self.numbering.grid
    }

    /// Whether these are the pages of `grid`, and not of an earlier one in its slot.
    pub fn fits(&self, grid: &Grid) -> bool {
        self.numbering == Numbering::of(grid)
    }

    pub fn is_empty(&self) -> bool {
        self.pages.is_empty()
    }

    /// The page that has the voxel's value, and the voxel's bit.
    #[inline]
    fn find(&self, voxel: WorldVoxelIndex) -> Option<(usize, u32)> {
        let (number, bit) = self.numbering.locate(voxel)?;
        let page = self.by_number.get(number)? as usize;
        (self.pages[page].present >> bit & 1 != 0).then_some((page, bit))
    }

    #[inline]
    pub fn get(&self, voxel: WorldVoxelIndex) -> Option<&T> {
        let (page, bit) = self.find(voxel)?;
        let page = &self.pages[page];
        page.values.get(rank(page.present, bit))
    }

    #[inline]
    pub fn get_mut(&mut self, voxel: WorldVoxelIndex) -> Option<&mut T> {
        let (page, bit) = self.find(voxel)?;
        let page = &mut self.pages[page];
        page.values.get_mut(rank(page.present, bit))
    }

    /// Gives a value to a voxel of the grid that has none.
    pub fn insert(&mut self, voxel: WorldVoxelIndex, value: T) {
        let (number, bit) = self.numbering.locate(voxel).expect("the voxel is in the grid");
        let at = self.by_number.get(number).unwrap_or_else(|| {
            self.by_number.insert(number, self.pages.len() as u32);
            self.pages.push(Page { number, present: 0, values: Vec::with_capacity(1) });
            self.pages.len() as u32 - 1
        });
        let page = &mut self.pages[at as usize];
        if page.values.len() == page.values.capacity() {
            // Stays on powers of two, so that a full page has no room to spare.
            page.values
                .reserve_exact((page.values.len() + 1).next_power_of_two() - page.values.len());
        }
        page.values.insert(rank(page.present, bit), value);
        page.present |= 1 << bit;
    }

    pub fn remove(&mut self, voxel: WorldVoxelIndex) -> Option<T> {
        let (at, bit) = self.find(voxel)?;
        let page = &mut self.pages[at];
        let value = page.values.remove(rank(page.present, bit));
        page.present &= !(1 << bit);
        if page.present == 0 {
            self.by_number.remove(self.pages.swap_remove(at).number);
            if let Some(moved) = self.pages.get(at) {
                self.by_number.remove(moved.number);
                self.by_number.insert(moved.number, at as u32);
            }
        }
        Some(value)
    }

    /// The voxels that have a value, in the order of [`iter`](Self::iter), without borrowing them.
    pub fn voxels(&self) -> impl Iterator<Item = WorldVoxelIndex> + use<T> {
        let mut masks: Vec<_> = self.pages.iter().map(|page| (page.number, page.present)).collect();
        masks.sort_unstable();
        let numbering = self.numbering;
        masks.into_iter().flat_map(move |(number, present)| numbering.voxels(number, present))
    }

    /// The values along x, then y, then z, whatever order they came in.
    pub fn iter(&self) -> impl Iterator<Item = (WorldVoxelIndex, &T)> {
        let mut pages: Vec<_> = self.pages.iter().collect();
        pages.sort_unstable_by_key(|page| page.number);
        self.voxels().zip(pages.into_iter().flat_map(|page| &page.values))
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (WorldVoxelIndex, &mut T)> {
        let voxels = self.voxels();
        let mut pages: Vec<_> = self.pages.iter_mut().collect();
        pages.sort_unstable_by_key(|page| page.number);
        voxels.zip(pages.into_iter().flat_map(|page| &mut page.values))
    }
}
