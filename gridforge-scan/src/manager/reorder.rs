//! Putting the occupants in order of place.

use crate::{OccupantError, OccupantManager};

impl<O> OccupantManager<O> {
    /// Reorders [`occupants`](Self::occupants), and so [`Hit::index`](crate::Hit::index), so that neighbours
    /// in space are neighbours in memory. From tens of thousands of occupants on, that spares scans in that
    /// order most of their waiting. Call it every second or so; it costs less than a tick.
    ///
    /// Ids, tickets, homes and the checksum stay, and no event is sent. The order of hits may change. Arrays
    /// of your own that are in the order of `occupants()` follow with the [`Reordering`] that it returns.
    pub fn sort_by_place(&mut self) -> Reordering {
        let _span = tracing::trace_span!("sort_by_place", occupants = self.values.len()).entered();
        let reordering = Reordering::to_order(self.store.rows.ordinals(), self.values.len());
        reordering.permute(&mut self.values);
        self.store.reorder(&reordering);
        reordering
    }
}

/// How [`sort_by_place`](OccupantManager::sort_by_place) changed the order of the occupants.
///
/// ```
/// # use gridforge_core::*;
/// # use gridforge_scan::*;
/// # let mut grids = GridWorld::new();
/// # let mut units = OccupantManager::new();
/// # grids.add_grid(GridConfiguration::new([0.0; 3], [100.0, 0.0, 1.0]))?;
/// let mut names = Vec::new();
/// for id in 0..100 {
///     units.register(&grids, Occupant::new(id, [(id * 37 % 100) as f32, 0.0, 0.0]))?;
///     names.push(format!("unit {id}"));
/// }
/// units.sort_by_place().apply(&mut names)?;
///
/// let hit = units.scan_radius(&grids, [74.0, 0.0, 0.0], 0.1).nearest().unwrap();
/// assert_eq!(names[hit.index()], "unit 2");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Reordering {
    /// By old ordinal.
    new_ordinals: Vec<u32>,
    /// Swapping each item in turn with the one named here reorders a list in place.
    swaps: Vec<u32>,
}

impl Reordering {
    /// `order` has each of `len` old ordinals once.
    fn to_order(order: impl Iterator<Item = usize>, len: usize) -> Self {
        // The permutation after the swaps so far, and its inverse: `places` is by old ordinal, and
        // `held` by place.
        let mut places: Vec<_> = (0..len as u32).collect();
        let mut held = places.clone();
        order.enumerate().for_each(|(new, old)| {
            let from = places[old];
            let displaced = held[new];
            places[displaced as usize] = from;
            held[from as usize] = displaced;
            places[old] = new as u32;
            // This place is settled, so it is free to record its swap.
            held[new] = from;
        });
        Self { new_ordinals: places, swaps: held }
    }

    /// Reorders a list that has an item for each occupant, in the same way.
    ///
    /// # Errors
    ///
    /// If it has more or fewer items. It is left as it was.
    pub fn apply<T>(&self, items: &mut [T]) -> Result<(), OccupantError> {
        if items.len() != self.swaps.len() {
            return Err(OccupantError::WrongLength {
                items: items.len(),
                occupants: self.swaps.len(),
            });
        }
        self.permute(items);
        Ok(())
    }

    /// The [index](crate::Hit::index) that the occupant with index `old` has now, if there was one.
    pub fn new_index(&self, old: usize) -> Option<usize> {
        self.new_ordinals.get(old).map(|&new| new as usize)
    }

    pub(crate) fn permute<T>(&self, items: &mut [T]) {
        for (place, &other) in self.swaps.iter().enumerate() {
            items.swap(place, other as usize);
        }
    }

    pub(crate) fn new_ordinals(&self) -> &[u32] {
        &self.new_ordinals
    }
}
