use glam::IVec3;
use gridforge_core::internal::{BitTree, IndexBox, KeyTable, Within};
use gridforge_core::{Grid, GridId};

use super::split_cell;

/// Finds the occupied rows of one grid: by place, or all those in a range of places.
#[derive(Debug, Default)]
pub(crate) struct RowTable {
    /// `None` while the table is unused.
    pub grid: Option<GridId>,
    dimensions: IVec3,
    by_key: KeyTable,
    places: BitTree,
}

gridforge_core::impl_reusing_clone!(RowTable { grid, dimensions, by_key, places });

impl RowTable {
    /// Empties the table and gives it to `grid`.
    pub fn reset(&mut self, grid: &Grid) {
        self.grid = Some(grid.id());
        self.dimensions = Self::dimensions_for(grid);
        self.by_key.reset(IndexBox::below(self.dimensions).volume());
        self.places.reset(self.dimensions);
    }

    fn dimensions_for(grid: &Grid) -> IVec3 {
        split_cell(grid.overlay().cells() - 1).0 + 1
    }

    /// Whether the table was made for `grid`. Worlds that share an identity can give one handle to
    /// grids of different sizes.
    pub fn fits(&self, grid: &Grid) -> bool {
        self.grid == Some(grid.id()) && self.dimensions == Self::dimensions_for(grid)
    }

    /// The number of occupied rows.
    #[inline]
    pub fn len(&self) -> usize {
        self.by_key.len()
    }

    #[inline]
    fn key(&self, place: IVec3) -> u64 {
        let (width, height) = (self.dimensions.x as u64, self.dimensions.y as u64);
        place.x as u64 + width * (place.y as u64 + height * place.z as u64)
    }

    #[inline]
    pub fn get(&self, place: IVec3) -> Option<u32> {
        self.by_key.get(self.key(place))
    }

    pub fn insert(&mut self, place: IVec3, row: u32) {
        self.by_key.insert(self.key(place), row);
        self.places.insert(place);
    }

    pub fn remove(&mut self, place: IVec3) {
        self.by_key.remove(self.key(place));
        self.places.remove(place);
    }

    /// The places of the occupied rows in `range`.
    pub fn within(&self, range: IndexBox) -> Within<'_> {
        self.places.within(range)
    }

    /// The occupied rows, in an order that depends only on their places.
    pub fn rows(&self) -> impl Iterator<Item = u32> {
        self.within(IndexBox::below(self.dimensions)).filter_map(|place| self.get(place))
    }
}
