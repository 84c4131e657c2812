use glam::{IVec3, Vec3A};
use gridforge_core::internal::{BitTree, IndexBox, KeyTable, WideBox, Within, nearest};
use gridforge_core::{Grid, GridId, GridWorld};

use super::split_cell;

/// Finds the occupied rows of one grid: by place, or all those in a range of places.
#[derive(Debug, Default)]
#[repr(C, align(64))]
pub(crate) struct RowTable {
    /// A position times `scale`, plus `low` or `high`, rounds to its cell or errs outward. Having
    /// this here saves a scan the cache misses of a visit to the grid.
    scale: Vec3A,
    low: Vec3A,
    high: Vec3A,
    last_cell: Vec3A,
    /// `None` while the table is unused.
    pub grid: Option<GridId>,
    dimensions: IVec3,
    is_hex: bool,
    by_key: KeyTable,
    places: BitTree,
}

gridforge_core::impl_reusing_clone!(RowTable {
    scale,
    low,
    high,
    last_cell,
    grid,
    dimensions,
    is_hex,
    by_key,
    places
});

impl RowTable {
    /// Empties the table and gives it to `grid`.
    pub fn reset(&mut self, grid: &Grid) {
        self.grid = Some(grid.id());
        self.dimensions = Self::dimensions_for(grid);
        self.by_key.reset(IndexBox::below(self.dimensions).volume());
        self.places.reset(self.dimensions);

        let (geometry, overlay) = (grid.geometry(), grid.overlay());
        let scale = (geometry.voxel_size() * overlay.size() as f32).recip();
        let error = 4.0 * geometry.rounding_error(grid.bounds().magnitude());
        // Less a half, so that rounding to the nearest rounds down, even when that subtraction rounds.
        let [low, high] = [-1.0, 1.0].map(|side| {
            ((side * error - grid.bounds().min) * scale + (side / 65_536.0 - 0.5)).into()
        });
        (self.scale, self.low, self.high) = (scale.into(), low, high);
        (self.last_cell, self.is_hex) =
            ((overlay.cells() - 1).as_vec3a(), geometry.hex().is_some());
    }

    /// A range with every scan cell that holds a point of `area`.
    #[inline(always)]
    pub fn cells_near(&self, world: &GridWorld, area: &WideBox) -> Option<IndexBox> {
        let cell = |corner: Vec3A, offset: Vec3A| {
            nearest((corner * self.scale + offset).max(Vec3A::ZERO).min(self.last_cell))
        };
        if self.is_hex {
            return self.hex_cells_near(world, area);
        }
        Some(IndexBox { min: cell(area.min, self.low), max: cell(area.max, self.high) })
    }

    #[inline(never)]
    fn hex_cells_near(&self, world: &GridWorld, area: &WideBox) -> Option<IndexBox> {
        let grid = world.grid(self.grid?)?;
        Some(grid.overlay().cells_of(grid.geometry().indices_near(&(*area).into())))
    }

    /// How many rows away from `place` the next occupied ones are, very roughly.
    pub fn spacing_around(&self, place: IVec3) -> i32 {
        self.places.spacing_around(place)
    }

    fn dimensions_for(grid: &Grid) -> IVec3 {
        split_cell(grid.overlay().cells() - 1).0 + 1
    }

    /// Whether the table was made for `grid`. Worlds that share an identity can give one handle to
    /// grids of different sizes.
    pub fn fits(&self, grid: &Grid) -> bool {
        self.grid == Some(grid.id()) && self.dimensions == Self::dimensions_for(grid)
    }

    /// How many cells make a world unit along a row.
    #[inline]
    pub fn cells_per_unit(&self) -> f32 {
        self.scale.x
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

    /// Calls `f` with the x and the row of each occupied place in `range`: along z, then y, then x.
    #[inline(always)]
    pub fn each_in(&self, range: IndexBox, mut f: impl FnMut(i32, u32)) {
        let (get, stride) = (self.by_key.reader(), self.key(IVec3::Z));
        let (mut place, mut key) = (range.min, self.key(range.min));
        // One counted loop: the compiler sets up nested ones at more cost than a few turns repay.
        for _ in 0..range.volume() {
            if let Some(row) = get(key) {
                f(place.x, row);
            }
            if place.z < range.max.z {
                (place.z, key) = (place.z + 1, key + stride);
            } else if let Some(next) = Self::place_after(range, place) {
                (place, key) = (next, self.key(next));
            } else {
                break;
            }
        }
    }

    /// The place after `place`, in the order of [`each_in`](Self::each_in).
    #[inline(always)]
    pub fn place_after(range: IndexBox, place: IVec3) -> Option<IVec3> {
        if place.z < range.max.z {
            Some(place.with_z(place.z + 1))
        } else if place.y < range.max.y {
            Some(IVec3::new(place.x, place.y + 1, range.min.z))
        } else {
            (place.x < range.max.x).then(|| range.min.with_x(place.x + 1))
        }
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
