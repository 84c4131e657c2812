use std::ops::{Index, IndexMut};

use glam::IVec3;
use gridforge_core::{Grid, GridId, GridWorld};

use super::{Row, RowTable};
use crate::kernel::prefetch;

/// How many emptied rows, and how many emptied tables, keep their memory for the next use.
const POOL_SIZE: usize = 64;

/// The occupied rows of all grids, and the pools that emptied storage goes back to.
#[derive(Debug, Default)]
pub(crate) struct Rows {
    rows: Vec<Row>,
    free_rows: Vec<u32>,
    /// By grid slot. A newer grid takes over its slot's table, which leaves the rows of a grid that
    /// was never evicted reachable only through their occupants.
    tables: Vec<RowTable>,
    free_tables: Vec<RowTable>,
    /// How many occupied rows are in no table.
    leftovers: usize,
}

gridforge_core::impl_reusing_clone!(Rows { rows, free_rows, tables, free_tables, leftovers });

impl Rows {
    /// The table of a grid that has occupants.
    #[inline]
    pub fn table(&self, grid: GridId) -> Option<&RowTable> {
        self.tables.get(grid.slot()).filter(|table| table.grid == Some(grid))
    }

    /// Starts loading what a scan reads of a grid's table.
    #[inline(always)]
    pub fn prefetch_table(&self, grid: GridId) {
        let table = self.tables.as_ptr().wrapping_add(grid.slot());
        prefetch(table);
        prefetch(table.wrapping_byte_add(64));
    }

    /// All rows, by their index.
    #[inline]
    pub fn as_slice(&self) -> &[Row] {
        &self.rows
    }

    #[inline]
    pub fn as_mut_slice(&mut self) -> &mut [Row] {
        &mut self.rows
    }

    /// The row at a place in a grid, if it is occupied.
    #[inline]
    pub fn find(&self, grid: GridId, place: IVec3) -> Option<&Row> {
        self.table(grid)?.get(place).map(|row| &self[row])
    }

    /// The occupied rows of a grid.
    pub fn of_grid(&self, grid: GridId) -> impl Iterator<Item = &Row> {
        self.table(grid).into_iter().flat_map(RowTable::rows).map(|row| &self[row])
    }

    /// The occupied rows of the world's grids, in an order that depends only on their places.
    pub fn live<'w>(&'w self, world: &'w GridWorld) -> impl Iterator<Item = &'w Row> {
        world.grids().flat_map(|grid| self.of_grid(grid.id()))
    }

    /// Whether any row has lost its table to a newer grid.
    pub fn has_leftovers(&self) -> bool {
        self.leftovers > 0
    }

    /// Every occupied row, leftovers included, in no useful order.
    pub fn all(&self) -> impl Iterator<Item = &Row> {
        self.rows.iter().filter(|row| !row.is_empty())
    }

    /// The row at a place in a grid, which the caller is about to add a lane to.
    #[inline]
    pub fn open(&mut self, grid: &Grid, place: IVec3) -> u32 {
        let found = self.table(grid.id()).and_then(|table| table.get(place));
        found.unwrap_or_else(|| self.create(grid, place))
    }

    fn create(&mut self, grid: &Grid, place: IVec3) -> u32 {
        let id = grid.id();
        if self.tables.len() <= id.slot() {
            self.tables.resize_with(id.slot() + 1, RowTable::default);
        }
        let table = &mut self.tables[id.slot()];
        if !table.fits(grid) {
            self.leftovers += table.len();
            *table = self.free_tables.pop().unwrap_or_default();
            table.reset(grid);
        }
        let index = self.free_rows.pop().unwrap_or_else(|| {
            self.rows.push(Row::new(id, place));
            self.rows.len() as u32 - 1
        });
        let row = &mut self.rows[index as usize];
        (row.grid, row.place) = (id, place);
        table.insert(place, index);
        index
    }

    /// Sends a row that has emptied back to the pool, and with a grid's last row, its table.
    pub fn release(&mut self, index: u32) {
        let row = &mut self.rows[index as usize];
        if self.free_rows.len() >= POOL_SIZE {
            row.blocks = Vec::new();
        }
        self.free_rows.push(index);
        let table = &mut self.tables[row.grid.slot()];
        if table.grid != Some(row.grid) || table.get(row.place) != Some(index) {
            self.leftovers -= 1;
            return;
        }
        table.remove(row.place);
        if table.len() == 0 {
            let table = std::mem::take(table);
            if self.free_tables.len() < POOL_SIZE {
                self.free_tables.push(table);
            }
        }
    }
}

impl Index<u32> for Rows {
    type Output = Row;

    #[inline]
    fn index(&self, row: u32) -> &Row {
        &self.rows[row as usize]
    }
}

impl IndexMut<u32> for Rows {
    #[inline]
    fn index_mut(&mut self, row: u32) -> &mut Row {
        &mut self.rows[row as usize]
    }
}

#[cfg(test)]
mod tests {
    use gridforge_core::GridConfiguration;

    use super::*;

    #[test]
    fn an_emptied_grid_returns_its_storage_for_the_next_to_reuse() {
        let mut world = GridWorld::new();
        let [first, second] = [0.0, 8.0].map(|x| {
            world.add_grid(GridConfiguration::new([x, 0.0, 0.0], [x + 8.0, 0.0, 8.0])).unwrap()
        });
        let mut rows = Rows::default();
        let row = rows.open(world.grid(first).unwrap(), IVec3::ZERO);
        rows.release(row);
        assert!(rows.table(first).is_none());
        assert_eq!((rows.free_rows.len(), rows.free_tables.len()), (1, 1));

        assert_eq!(rows.open(world.grid(second).unwrap(), IVec3::ZERO), row);
        assert_eq!((rows.free_rows.len(), rows.free_tables.len()), (0, 0));
    }
}
