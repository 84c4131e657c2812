//! The values of one type in one grid.
//!
//! A dense grid that was filled at once keeps them in a flat array. Any other keeps them in
//! [`Pages`], and the first removal moves the array there too. Only one of the two ever holds
//! values.

use either::Either;
use gridforge_core::{Grid, GridId, WorldVoxelIndex};

use crate::linear_index::Numbering;
use crate::page::Pages;

#[derive(Debug)]
pub(crate) struct Values<T> {
    numbering: Numbering,
    /// A value for every voxel, if the grid was filled and none has been removed since. Else empty.
    all: Vec<T>,
    /// `None` while `all` has the values. Boxed, so that a filled chunk does not pay for it.
    pages: Option<Box<Pages<T>>>,
}

gridforge_core::impl_reusing_clone!(Values<T> { numbering, all, pages });

impl<T> Values<T> {
    /// With a value for every voxel of a dense grid, or with none.
    pub fn new(grid: &Grid, all: Vec<T>) -> Self {
        let numbering = Numbering::of(grid);
        debug_assert!(all.is_empty() || all.len() as u64 == numbering.count());
        Self { numbering, all, pages: None }
    }

    pub fn grid(&self) -> GridId {
        self.numbering.grid
    }

    /// Makes them the values of another grid of the same size.
    pub fn move_to(&mut self, grid: GridId) {
        self.numbering.grid = grid;
    }

    /// Whether these are the values of `grid`, and not of an earlier one in its slot.
    pub fn belongs_to(&self, grid: &Grid) -> bool {
        self.numbering == Numbering::of(grid)
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty() && self.pages.as_deref().is_none_or(Pages::is_empty)
    }

    pub fn as_slice(&self) -> Option<&[T]> {
        (!self.all.is_empty()).then_some(&self.all)
    }

    pub fn as_mut_slice(&mut self) -> Option<&mut [T]> {
        (!self.all.is_empty()).then_some(&mut self.all)
    }

    #[inline]
    pub fn get(&self, voxel: WorldVoxelIndex) -> Option<&T> {
        let number = self.numbering.number(voxel)?;
        self.pages.as_ref().map_or_else(|| self.all.get(number as usize), |pages| pages.get(number))
    }

    #[inline]
    pub fn get_mut(&mut self, voxel: WorldVoxelIndex) -> Option<&mut T> {
        let number = self.numbering.number(voxel)?;
        self.pages
            .as_mut()
            .map_or_else(|| self.all.get_mut(number as usize), |pages| pages.get_mut(number))
    }

    /// Gives a value to a voxel of the grid that has none.
    pub fn insert(&mut self, voxel: WorldVoxelIndex, value: T) {
        let number = self.numbering.number(voxel).expect("the voxel is in the grid");
        self.paged().insert(number, value);
    }

    pub fn remove(&mut self, voxel: WorldVoxelIndex) -> Option<T> {
        let number = self.numbering.number(voxel)?;
        self.paged().remove(number)
    }

    /// The pages, into which it first moves any values of `all`.
    #[inline]
    pub fn paged(&mut self) -> &mut Pages<T> {
        self.pages.get_or_insert_with(|| {
            let mut pages = Box::new(Pages::new(self.numbering.count()));
            (0..)
                .zip(std::mem::take(&mut self.all))
                .for_each(|(number, value)| pages.insert(number, value));
            pages
        })
    }

    /// The voxels that have a value, along x, then y, then z, without borrowing the values.
    pub fn voxels(&self) -> impl Iterator<Item = WorldVoxelIndex> + use<T> {
        let numbering = self.numbering;
        if let Some(pages) = &self.pages {
            Either::Left(pages.numbers().map(move |number| numbering.voxel(number)))
        } else {
            Either::Right(
                numbering
                    .rows()
                    .flatten()
                    .map(move |index| WorldVoxelIndex::new(numbering.grid, index)),
            )
        }
    }

    /// The numbers of the [voxels](Self::voxels).
    pub fn numbers(&self) -> impl Iterator<Item = u64> {
        (0..self.all.len() as u64).chain(self.pages.iter().flat_map(|pages| pages.numbers()))
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.all.iter().chain(self.pages.iter().flat_map(|pages| pages.values()))
    }

    pub fn iter(&self) -> impl Iterator<Item = (WorldVoxelIndex, &T)> {
        self.voxels().zip(self.values())
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (WorldVoxelIndex, &mut T)> {
        self.voxels().zip(
            self.all.iter_mut().chain(self.pages.iter_mut().flat_map(|pages| pages.values_mut())),
        )
    }
}
