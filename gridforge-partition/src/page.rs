//! A sparse array of values, in pages of 64 voxels.
//!
//! A page has a bit for each voxel, and packs the values of the set bits in order. So a value's
//! position is the count of set bits below its own. An empty page is removed.

use gridforge_core::internal::KeyTable;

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

#[derive(Debug)]
pub(crate) struct Pages<T> {
    by_number: KeyTable,
    pages: Vec<Page<T>>,
}

gridforge_core::impl_reusing_clone!(Pages<T> { by_number, pages });

impl<T> Pages<T> {
    /// For the numbers below `count`.
    pub fn new(count: u64) -> Self {
        let mut by_number = KeyTable::default();
        by_number.reset(count.div_ceil(64));
        Self { by_number, pages: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.pages.is_empty()
    }

    /// The page that has a number's value, and its bit.
    #[inline]
    fn find(&self, number: u64) -> Option<(usize, u32)> {
        let bit = number as u32 % 64;
        let page_number = number / 64;
        let page = self.by_number.get(page_number)? as usize;
        (self.pages[page].present >> bit & 1 != 0).then_some((page, bit))
    }

    #[inline]
    pub fn get(&self, number: u64) -> Option<&T> {
        let (page, bit) = self.find(number)?;
        let page = &self.pages[page];
        page.values.get(rank(page.present, bit))
    }

    #[inline]
    pub fn get_mut(&mut self, number: u64) -> Option<&mut T> {
        let (page, bit) = self.find(number)?;
        let page = &mut self.pages[page];
        page.values.get_mut(rank(page.present, bit))
    }

    /// Gives a value to a number that has none.
    pub fn insert(&mut self, number: u64, value: T) {
        let bit = number as u32 % 64;
        let page_number = number / 64;
        let at = self.by_number.get(page_number).unwrap_or_else(|| {
            self.by_number.insert(page_number, self.pages.len() as u32);
            self.pages.push(Page {
                number: page_number,
                present: 0,
                values: Vec::with_capacity(1),
            });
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

    pub fn remove(&mut self, number: u64) -> Option<T> {
        let (at, bit) = self.find(number)?;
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

    /// The numbers that have a value, in ascending order, without borrowing the values.
    pub fn numbers(&self) -> impl Iterator<Item = u64> + use<T> {
        let masks = self.pages.iter().map(|page| (page.number, page.present));
        sorted(masks.collect()).into_iter().flat_map(|(page, mut present)| {
            std::iter::from_fn(move || {
                let bit = std::num::NonZero::new(present)?.trailing_zeros();
                present &= present - 1;
                Some(page * 64 + u64::from(bit))
            })
        })
    }

    /// In the order of their numbers.
    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.order().flat_map(|at| &self.pages[at].values)
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        let order = self.order();
        let mut values: Vec<_> = self.pages.iter_mut().map(|page| &mut page.values[..]).collect();
        order.flat_map(move |at| std::mem::take(&mut values[at]))
    }

    /// The pages' positions, in the order of their numbers.
    fn order(&self) -> impl Iterator<Item = usize> + use<T> {
        let numbers = self.pages.iter().enumerate().map(|(at, page)| (page.number, at as u64));
        sorted(numbers.collect()).into_iter().map(|(_, at)| at as usize)
    }
}

/// It is not generic, or a sort would be compiled for each partition type.
fn sorted(mut pairs: Vec<(u64, u64)>) -> Vec<(u64, u64)> {
    pairs.sort_unstable();
    pairs
}
