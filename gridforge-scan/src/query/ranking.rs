//! Ordering hits by distance, and then by id.

use crate::kernel::{SimdLevel, count_smaller};
use crate::{GlobalId, Hit};

/// One of the nearest occupants. Unlike a [`Hit`], it does not borrow the world.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Neighbor {
    /// The occupant.
    pub id: GlobalId,
    /// Its squared distance from the region's origin, or after `by_surface`, that of its body.
    pub distance_squared: f32,
}

impl Neighbor {
    #[inline]
    pub(crate) fn of<T>(hit: &Hit<T>, is_by_surface: bool) -> Self {
        let gap = hit.surface_distance();
        Self {
            id: hit.id(),
            distance_squared: if is_by_surface { gap * gap } else { hit.distance_squared() },
        }
    }

    /// Squared distances are never negative, so their bits sort as they do.
    #[inline]
    pub(crate) fn rank(&self) -> (u32, GlobalId) {
        (self.distance_squared.to_bits(), self.id)
    }
}

/// Lists up to this long use a branch-free rank sort.
pub(super) const MAX_RANK_SORT_LEN: usize = 32;

/// Leaves the `k` nearest in `list`, in order. `k` is above 0.
#[inline]
pub(crate) fn keep_nearest<T: Copy>(
    level: SimdLevel,
    list: &mut Vec<T>,
    k: usize,
    neighbor: impl Fn(&T) -> Neighbor,
) {
    if list.len() > MAX_RANK_SORT_LEN && list.len() > k {
        list.select_nth_unstable_by_key(k - 1, |item| neighbor(item).rank());
        list.truncate(k);
    }
    let distance = |item: &T| neighbor(item).distance_squared;
    let is_sorted = match list.len() {
        0 => true,
        1..=16 => rank_sort::<16, T>(level, list, distance),
        17..=MAX_RANK_SORT_LEN => rank_sort::<MAX_RANK_SORT_LEN, T>(level, list, distance),
        _ => false,
    };
    if !is_sorted {
        list.sort_unstable_by_key(|item| neighbor(item).rank());
    }
    list.truncate(k);
}

/// Sorts from 1 to `N` items. Returns `false`, with the list untouched, if there is a tie.
#[inline]
fn rank_sort<const N: usize, T: Copy>(
    level: SimdLevel,
    list: &mut [T],
    distance: impl Fn(&T) -> f32,
) -> bool {
    let len = list.len();
    let mut keys = [i32::MAX; N];
    let mut items = [list[0]; N];
    for ((key, copy), item) in keys.iter_mut().zip(&mut items).zip(&*list) {
        *key = distance(item).to_bits().cast_signed();
        *copy = *item;
    }
    let places = &count_smaller(level, &keys, len)[..len];
    // Each pair of distinct keys adds 1 to the sum of ranks, so without ties it is `len * (len - 1)
    // / 2`.
    let has_no_ties = 2 * places.iter().sum::<u32>() as usize + len == len * len;
    if has_no_ties {
        places.iter().zip(&items).for_each(|(&place, &item)| list[place as usize] = item);
    }
    has_no_ties
}
